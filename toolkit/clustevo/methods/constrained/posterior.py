"""What a constrained fit believes of each row and each pair, worked out on first use."""

import functools
from typing import Self

import attrs
import numpy as np

from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.models.beliefs import Beliefs, infer_beliefs
from clustevo.models.mixture import ClusterModel, Mixture, NeighbourVote
from clustevo.values.sample import Sample

_MOST_VOTERS, _MOST_REFERENCES = 5_000, 2_000
_SHARPNESS_KEPT = 0.15


@attrs.frozen(eq=False, slots=False)
class Posterior:
    """A partition of `sample`, and the clusterer's model of it if there is one.

    The names that end in an underscore stand in for the estimator's attributes.
    """

    sample: Sample
    labels: Labels
    model: ClusterModel | None

    def take(self, clusters: Ints) -> Self:
        """The same with its clusters in this order."""
        labels = np.argsort(clusters)[self.labels]
        return type(self)(self.sample, labels, self.model and self.model.take(clusters))

    @functools.cached_property
    def beliefs(self) -> Beliefs:
        log_likelihoods = self.predictor_.log_likelihoods(self.sample.X)
        return infer_beliefs(log_likelihoods, self.sample.constraints)

    @functools.cached_property
    def predictor_(self) -> ClusterModel:
        return self.model or model_of(self.sample.X, self.labels)

    @functools.cached_property
    def probabilities_(self) -> Floats:
        return self.beliefs.probabilities.copy()

    @functools.cached_property
    def confidence_(self) -> Floats:
        return self.beliefs.probabilities[np.arange(len(self.labels)), self.labels]

    @functools.cached_property
    def suspicion_(self) -> Floats:
        return self.beliefs.suspicion.copy()

    @property
    def error_rate_(self) -> float:
        return self.beliefs.error_rate

    @functools.cached_property
    def reference_rows_(self) -> Ints:
        return self.sample.rows[self._references]

    @functools.cached_property
    def reference_points_(self) -> Floats:
        return self.sample.X[self._references]

    @functools.cached_property
    def _references(self) -> Ints:
        """A draw, with the rows that hints name if they are few."""
        if len(self.sample) <= _MOST_REFERENCES:
            return np.arange(len(self.sample))
        named = self.sample.constraints.named_rows()
        named = named if 4 * len(named) <= _MOST_REFERENCES else named[:0]
        return np.union1d(named, _drawn(len(self.sample), _MOST_REFERENCES - len(named)))


def model_of(X: Floats, labels: Labels) -> Mixture:
    """A model for a clusterer without one. Its clusters may have any shape, so neighbours lead."""
    n_clusters = int(labels.max()) + 1
    mixture, voters = Mixture.round(X, labels, n_clusters), _drawn(len(X), _MOST_VOTERS)
    vote = NeighbourVote(X[voters], np.eye(n_clusters)[labels[voters]])
    return attrs.evolve(mixture, sharpness=_SHARPNESS_KEPT * mixture.sharpness, neighbours=vote)


def _drawn(n_rows: int, count: int) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(n_rows)[:count])
