"""The consensus functions that search: the median partition, and the member nearest to it."""

from abc import ABC, abstractmethod

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import (
    Combination,
    Ensemble,
    Evidence,
    FitnessFunction,
    InputError,
    Optimizer,
    PartitionSpace,
    SearchResult,
    SearchSpace,
    create,
)
from clustevo.kit.arrays import ABSENT, Labels
from clustevo.kit.matching import agreements, votes

_SEED_CELLS = 500_000  # Seeds are limited to about this much work in matching labels,
_FEWEST_SEEDS, _MOST_SEEDS = 4, 32  # within these bounds.


class _Searching(ABC):
    __slots__ = ()

    @abstractmethod
    def search(
        self,
        evidence: Evidence,
        n_clusters: int,
        fitness: FitnessFunction,
        optimizer: Optimizer | None,
        rng: Generator,
    ) -> Combination: ...

    def combine(self, ensemble: Ensemble, n_clusters: int, rng: Generator) -> Labels:
        fitness, optimizer = create("fitness", "hamming"), create("optimizer", "local-search")
        return self.search(Evidence(ensemble=ensemble), n_clusters, fitness, optimizer, rng).labels


@attrs.frozen
class Median(_Searching):
    """The partition of least cost that the optimizer finds, starting from the members.

    Without an optimizer, the best of those starts is the answer.
    """

    def search(
        self,
        evidence: Evidence,
        n_clusters: int,
        fitness: FitnessFunction,
        optimizer: Optimizer | None,
        rng: Generator,
    ) -> Combination:
        ensemble = evidence.need_ensemble("median")
        members = _promising(ensemble, n_clusters)
        seeds = np.array([_as_seed(member, ensemble, n_clusters) for member in members])
        space = PartitionSpace(ensemble.n_rows, n_clusters, seeds, ensemble)
        objective = fitness.bind(evidence)
        if optimizer is None:
            candidates = space.repair(seeds)
            costs = objective(candidates)
            search = SearchResult(candidates[costs.argmin()], costs.min(), [costs.min()])
        else:
            search = optimizer.minimize(objective, space, rng)
        # The label of a row that no member saw is arbitrary, so it stays only to keep k clusters.
        seen, labels = ensemble.labels.max(axis=0) != ABSENT, search.best
        if seen.all():
            return Combination(labels, search)
        has_seen_rows = np.bincount(labels, seen) > 0
        return Combination(np.where(seen | ~has_seen_rows[labels], labels, ABSENT), search)


@attrs.frozen
class Nearest(_Searching):
    """The member nearest to the best candidate of a search from random ones.

    This is the rule of von der Gablentz, Köppen and Dimitriadou, "Robust clustering by
    evolutionary computation" (2000), for any number of clusters. Weights count in the search only.
    """

    def search(
        self,
        evidence: Evidence,
        n_clusters: int,
        fitness: FitnessFunction,
        optimizer: Optimizer | None,
        rng: Generator,
    ) -> Combination:
        ensemble = evidence.need_ensemble("nearest")
        eligible = ensemble.cluster_counts == n_clusters
        if not eligible.any():
            raise InputError(f"'nearest' needs a member with {n_clusters} clusters: none has.")
        if optimizer is None:
            search = Median().search(evidence, n_clusters, fitness, None, rng).search
            assert search is not None
        else:
            space = (SearchSpace if n_clusters == 2 else PartitionSpace)(
                ensemble.n_rows, n_clusters
            )
            search = optimizer.minimize(fitness.bind(evidence), space, rng)
        n_seen = (ensemble.labels != ABSENT).sum(axis=1)
        closeness = agreements(search.best[None], ensemble.labels)[0] / n_seen.clip(1)
        nearest = np.flatnonzero(eligible & (closeness == closeness[eligible].max()))
        return Combination(ensemble.labels[nearest[0]], search, tuple(nearest.tolist()))


def _promising(ensemble: Ensemble, n_clusters: int) -> list[Labels]:
    """The distinct members that are nearest in their number of clusters, and then heaviest."""
    misfit = np.abs(ensemble.cluster_counts - n_clusters)
    order = np.lexsort((-ensemble.weights, misfit, ensemble.shares < 1e-3 * ensemble.shares.max()))
    limit = min(
        max(_SEED_CELLS // (ensemble.n_rows + 8 * n_clusters**2), _FEWEST_SEEDS), _MOST_SEEDS
    )
    distinct = {labels.tobytes(): labels for labels in ensemble.labels[order[:limit]]}
    return list(distinct.values())


def _as_seed(member: Labels, ensemble: Ensemble, n_clusters: int) -> Labels:
    """A member's largest clusters, with all other rows placed by the ensemble's vote."""
    sizes = np.bincount(member + 1, minlength=2)[1:]
    largest = np.argsort(-sizes, kind="stable")[:n_clusters]
    names = np.full(len(sizes) + 1, ABSENT)
    names[largest] = np.arange(len(largest))
    seed = names[member]
    unplaced = seed == ABSENT
    if unplaced.any():
        tally = votes(ensemble.labels, ensemble.weights, seed, n_clusters, spare_too=True)
        seed[unplaced] = tally[unplaced].argmax(axis=1)
    return seed
