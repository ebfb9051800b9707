"""The estimator for clustering under constraints."""

from typing import Any, Self

import attrs
import numpy as np
from numpy.random import Generator, RandomState
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.outliers import far_outliers
from clustevo.kit.partitions import canonical_with_order
from clustevo.methods.constrained import selection
from clustevo.methods.constrained.guards import checked_fit, fit_mask
from clustevo.methods.constrained.hard import enforce
from clustevo.methods.estimator import ComposedEstimator
from clustevo.methods.inputs import check_cluster_count, check_scale, checked_data, generator
from clustevo.methods.parallel import one_blas_thread
from clustevo.methods.progress import Progress, silent
from clustevo.methods.suggestions import suggest_pairs
from clustevo.models.beliefs import infer_beliefs
from clustevo.models.mixture import ClusterFit, Mixture, NeighbourVote
from clustevo.models.scaling import LIKE_UNITS, Scaling, spread_ratio
from clustevo.registry.resolve import resolve_clusterer, resolve_fitness, resolve_optimizer
from clustevo.values.constraints import Constraints
from clustevo.values.groups import LinkedGroups
from clustevo.values.sample import Sample
from clustevo.values.search import SearchResult, SearchSpace

_MAX_VOTERS = 5_000
_SHARPNESS_KEPT = 0.15


class ConstrainedClustering(ComposedEstimator):
    """Clustering with must-link and cannot-link pairs, some of which may be wrong.

    Parameters
    ----------
    n_clusters : int, default=2
        The number of clusters.
    clusterer : name or instance, default="constrained-gmm"
        The default learns the clusters' shapes and the constraints' error rate together.
    fitness : name or instance, default="likelihood"
        What `optimizer` minimises.
    optimizer : name, instance or None, default=None
        Searches for the pairs to keep. None keeps them all.
    hard : bool, default=False
        Keep every constraint, or raise an `UnmetConstraintsError` that names the rows in conflict:
        an `ImpossibleConstraintsError` if it is proven that no partition can.
    scale : "auto", True or False, default="auto"
        Whether to z-score the columns. "auto" does if their spreads differ, and leaves far
        outliers out of the reckoning.
    random_state : int, generator or None, default=None
        The source of all randomness.
    n_jobs : int or None, default=None
        Threads for the search. The result does not depend on it.

    Attributes
    ----------
    labels_ : Each row's cluster, numbered in order of first appearance.
    confidence_ : The probability of each row's label.
    probabilities_ : (rows, clusters) array: the probability of every label.
    constraints_ : The constraints as given.
    selected_ : Which pairs the clusterer was given. One entry a pair, must-links first.
    violated_ : Which pairs `labels_` breaks.
    suspicion_ : The probability that each pair is marked wrongly.
    error_rate_ : The estimated share of wrong constraints.
    search_ : The optimizer's `SearchResult`, or None.
    failures_ : Why each of the clusterer's failed attempts failed, as text.
    scaling_, predictor_ : What `predict` applies, in this order.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]]
    >>> model = ConstrainedClustering(2, random_state=0)
    >>> model.fit(X, must_link=[(0, 1), (2, 3)], cannot_link=[(0, 5)]).labels_.tolist()
    [0, 0, 0, 1, 1, 1]
    >>> model.violated_.tolist()
    [False, True, False]
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        clusterer: object = "constrained-gmm",
        fitness: object = "likelihood",
        optimizer: object = None,
        hard: bool = False,
        scale: bool | str = "auto",
        random_state: int | Generator | RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.clusterer = clusterer
        self.fitness = fitness
        self.optimizer = optimizer
        self.hard = hard
        self.scale = scale
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: object = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        partial_labels: ArrayLike | None = None,
        pair_weights: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Cluster the rows of `X`.

        Parameters
        ----------
        X : (rows, columns) array or data frame of numbers.
        y : Ignored.
        must_link, cannot_link : Pairs of row numbers, from 0.
        partial_labels : A class for each row, −1 where unknown.
        pair_weights : One for each pair, must-links first. 2 counts as two independent marks.
        progress : Called with a stage's name, the steps done and the steps in all.
        """
        check_scale(self.scale)
        if not isinstance(self.hard, bool | np.bool_):
            raise InputError(f"hard must be True or False, not {self.hard!r}.")
        rng, report = generator(self.random_state), progress or silent
        data = checked_data(self, X, reset=True)
        constraints = Constraints.of(
            len(data), must_link, cannot_link, partial_labels, pair_weights
        )
        scaling = _scaling(data, self.scale)
        sample = Sample(scaling.transform(data), constraints=constraints)
        n_clusters = check_cluster_count(self.n_clusters, sample.X)
        groups = LinkedGroups.of(constraints, len(sample), n_clusters) if self.hard else None

        with one_blas_thread():
            fit = self._cluster(sample, n_clusters, rng, report)
        model = fit.model or _model_of(sample.X, fit.labels, rng)
        beliefs = infer_beliefs(model.log_likelihoods(sample.X), constraints)
        labels = fit.labels
        if groups is not None:
            labels = enforce(groups, labels, beliefs.probabilities, rng)

        self.labels_, order = canonical_with_order(labels)
        self.n_clusters_ = len(order)
        self.probabilities_ = beliefs.probabilities.take(order, axis=1)
        self.confidence_ = beliefs.probabilities[np.arange(len(labels)), labels]
        self.constraints_ = constraints
        self.violated_ = constraints.violated(labels)
        self.suspicion_ = beliefs.suspicion.copy()
        self.error_rate_ = beliefs.error_rate
        self.failures_ = fit.failures
        self.scaling_, self.predictor_ = scaling, model.take(order)
        return self

    def predict(self, X: Any) -> Labels:
        """The cluster that each row fits best. No constraint applies to these rows."""
        check_is_fitted(self, "labels_")
        return self.predictor_.predict(self.scaling_.transform(checked_data(self, X, reset=False)))

    def suggest(self, n: int = 10) -> Ints:
        """An (n, 2) array: the pairs of fitted rows that are most worth asking about next."""
        check_is_fitted(self, "labels_")
        return suggest_pairs(self.probabilities_, self.constraints_, n)

    def _cluster(
        self, sample: Sample, n_clusters: int, rng: Generator, report: Progress
    ) -> ClusterFit:
        """Select the pairs, if there is an optimizer, and cluster with them."""
        clusterer, fitness = resolve_clusterer(self.clusterer), resolve_fitness(self.fitness)
        optimizer = None if self.optimizer is None else resolve_optimizer(self.optimizer)
        start = np.random.default_rng(rng.integers(2**63))
        n_pairs = len(sample.constraints)
        self.search_: SearchResult | None = None
        if optimizer is None or n_pairs == 0:
            report("clustering", 0, 1)
            self.selected_ = np.ones(n_pairs, bool)
            fit = checked_fit(clusterer, sample, n_clusters, start)
            report("clustering", 1, 1)
            return fit
        objective = selection.mask_objective(
            sample, n_clusters, clusterer, fitness, start, self.n_jobs, report
        )
        self.search_ = optimizer.minimize(objective, SearchSpace(n_pairs), rng)
        best = self.search_.best.astype(bool)
        self.selected_, fit = fit_mask(clusterer, sample, best, n_clusters, start)
        report(selection.STAGE, 1, 1)
        return fit


def _scaling(X: Floats, scale: bool | str) -> Scaling:
    if not scale or (scale == "auto" and spread_ratio(X) < LIKE_UNITS):
        return Scaling.none(X)
    scaling = Scaling.standard(X)
    if scale == "auto" and (far := far_outliers(scaling.transform(X))).any():
        ordinary = Scaling.standard(X[~far])
        return ordinary if len(ordinary.columns) == len(scaling.columns) else scaling
    return scaling


def _model_of(X: Floats, labels: Labels, rng: Generator) -> Mixture:
    """A model for a clusterer without one. Its clusters may have any shape, so neighbours lead."""
    n_clusters = int(labels.max()) + 1
    bells = Mixture.round(X, labels, n_clusters)
    voters = np.sort(rng.permutation(len(X))[:_MAX_VOTERS])
    vote = NeighbourVote(X[voters], np.eye(n_clusters)[labels[voters]])
    return attrs.evolve(bells, sharpness=_SHARPNESS_KEPT * bells.sharpness, neighbours=vote)
