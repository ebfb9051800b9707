"""The boundary around consensus functions, and plain functions in their place."""

from collections.abc import Callable

import attrs
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import ABSENT, Labels
from clustevo.kit.partitions import canonical
from clustevo.protocols.components import ConsensusFunction, FitnessFunction, Optimizer
from clustevo.protocols.consensus import Combination, SearchConsensus
from clustevo.registry.guards import Guard, described
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence
from clustevo.values.search import SearchResult


@attrs.frozen
class GuardedConsensus(Guard[ConsensusFunction]):
    """A consensus function whose labels come back canonical, in exactly `n_clusters` clusters."""

    role = "consensus function"

    def combine(self, ensemble: Ensemble, n_clusters: int, rng: Generator) -> Labels:
        """The component gets only the rows that some member saw. The others are labelled −1."""
        seen = (ensemble.labels != ABSENT).any(axis=0)
        if n_clusters > seen.sum():
            raise InputError(f"Cannot make {n_clusters} clusters from {seen.sum()} rows.")
        if not seen.all():
            ensemble = attrs.evolve(ensemble, labels=ensemble.labels[:, seen])
        labels = np.full(len(seen), ABSENT)
        returned = self.call(self.component.combine, ensemble, n_clusters, rng)
        labels[seen] = self._checked(returned, ensemble, n_clusters)
        return labels

    def search(
        self,
        evidence: Evidence,
        n_clusters: int,
        fitness: FitnessFunction,
        optimizer: Optimizer | None,
        rng: Generator,
    ) -> Combination:
        """The component's `search` if it has one, and otherwise its `combine`."""
        ensemble = evidence.need_ensemble(self.name)
        if not isinstance(self.component, SearchConsensus):
            return Combination(self.combine(ensemble, n_clusters, rng))
        found = self.call(self.component.search, evidence, n_clusters, fitness, optimizer, rng)
        if not (isinstance(found, Combination) and isinstance(found.search, SearchResult | None)):
            raise self.fault(
                "must return from search a Combination, with a SearchResult or None as its "
                f"search, not {described(found)}."
            )
        if not set(found.members) <= set(range(len(ensemble))):
            raise self.fault(f"named the members {found.members}, of {len(ensemble)} in all.")
        return found._replace(labels=self._checked(found.labels, ensemble, n_clusters))

    def _checked(self, returned: object, ensemble: Ensemble, n_clusters: int) -> Labels:
        labels = canonical(self.integers(returned, (ensemble.n_rows,)))
        if labels.max() + 1 != n_clusters:
            raise self.fault(f"returned {labels.max() + 1} clusters, not {n_clusters}.")
        return labels


@attrs.frozen
class RevisedMedian:
    """A function of the median partition and the ensemble, as a consensus function."""

    median: GuardedConsensus
    revise: Callable[[Labels, Ensemble], ArrayLike]

    def combine(self, ensemble: Ensemble, n_clusters: int, rng: Generator) -> Labels:
        """Revise the median under the default fitness function and optimizer."""
        return self._revised(self.median.combine(ensemble, n_clusters, rng), ensemble, n_clusters)

    def search(
        self,
        evidence: Evidence,
        n_clusters: int,
        fitness: FitnessFunction,
        optimizer: Optimizer | None,
        rng: Generator,
    ) -> Combination:
        """Revise the best candidate of the median's search."""
        labels, search, _ = self.median.search(evidence, n_clusters, fitness, optimizer, rng)
        best, ensemble = labels if search is None else search.best, evidence.need_ensemble("median")
        return Combination(self._revised(best, ensemble, n_clusters), search)

    def _revised(self, median: Labels, ensemble: Ensemble, n_clusters: int) -> Labels:
        labels = np.asarray(self.revise(median, ensemble))
        if (
            labels.shape != median.shape
            or labels.dtype.kind not in "iub"
            or canonical(labels).max() + 1 != n_clusters
        ):
            raise InputError(
                f"decision must return {len(median)} integer labels in {n_clusters} clusters."
            )
        return labels
