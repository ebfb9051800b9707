"""The weighted median of an ensemble."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator, RandomState
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import ABSENT, Floats, Labels
from clustevo.kit.matching import votes
from clustevo.kit.partitions import canonical, cluster_overlaps
from clustevo.methods.inputs import check_positive, generator
from clustevo.methods.members import read_members
from clustevo.registry.guards import GuardedFitness, GuardedOptimizer
from clustevo.registry.resolve import resolve_fitness, resolve_optimizer
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence
from clustevo.values.search import PartitionSpace, SearchResult

_SEED_CELLS = 500_000  # Seeds are limited to about this many labels in all,
_FEWEST_SEEDS, _MOST_SEEDS = 4, 32  # within these bounds.


class Consensus(NamedTuple):
    """The partition that an ensemble agrees on best.

    Attributes
    ----------
    labels : Each row's cluster, numbered in order of first appearance.
    confidence : For each row, the share of the members that saw it which put it there.
    cluster_stability : For each cluster, the mean Jaccard index with each member's most similar.
    cost : The fitness function's value for `labels`.
    search : The optimizer's result.
    """

    labels: Labels
    confidence: Floats
    cluster_stability: Floats
    cost: float
    search: SearchResult


def consensus(
    members: Any,
    n_clusters: int | None = None,
    *,
    weights: ArrayLike | None = None,
    fitness: object = "hamming",
    optimizer: object = "local-search",
    random_state: int | Generator | RandomState | None = None,
) -> Consensus:
    """Combine partitions of the same rows, in memory linear in the rows.

    Parameters
    ----------
    members : One partition a row, or an `Ensemble`. Labels may be numbers or text, and members may
        differ in their number of clusters. −1, NaN, None and "" mark a row that was not seen.
    n_clusters : The number of clusters. By default, the one that is commonest among the members.
    weights : How much each member counts. By default, all alike.
    fitness, optimizer : Names or instances.
    random_state : The source of all randomness.

    Examples
    --------
    >>> consensus([["a", "a", "b", "b"], [1, 1, 0, None], [0, 1, 1, 1]]).labels.tolist()
    [0, 0, 1, 1]
    """
    ensemble = read_members(members, weights).in_canonical_order()
    seen = (ensemble.labels != ABSENT).any(axis=0)
    if not seen.all():
        raise InputError(f"No member labels row {seen.argmin()}. Leave that row out, or label it.")
    if n_clusters is None:
        n_clusters = int(np.bincount(ensemble.cluster_counts, ensemble.shares).argmax())
    n_clusters = check_positive("n_clusters", n_clusters)
    search = median_partition(
        Evidence(ensemble=ensemble),
        n_clusters,
        resolve_fitness(fitness),
        resolve_optimizer(optimizer),
        generator(random_state),
    )
    labels = canonical(search.best)
    confidence = support(ensemble, labels)[np.arange(len(labels)), labels]
    return Consensus(labels, confidence, cluster_stability(ensemble, labels), search.cost, search)


def median_partition(
    evidence: Evidence,
    n_clusters: int,
    fitness: GuardedFitness,
    optimizer: GuardedOptimizer | None,
    rng: Generator,
) -> SearchResult:
    """Search from the members as seeds. Without an optimizer, the best seed is the answer."""
    ensemble = evidence.need_ensemble(fitness.name)
    seeds = np.array(
        [_as_seed(labels, ensemble, n_clusters) for labels in _promising(ensemble, n_clusters)]
    )
    space = PartitionSpace(ensemble.n_rows, n_clusters, seeds, ensemble)
    objective = fitness.bind(evidence)
    if optimizer is not None:
        return optimizer.minimize(objective, space, rng)
    candidates = space.repair(seeds)
    costs = objective(candidates)
    return SearchResult(candidates[costs.argmin()], costs.min(), [costs.min()])


def support(ensemble: Ensemble, labels: Labels) -> Floats:
    """A (rows, clusters) array: of the weight that saw each row, the share for each cluster."""
    tally = votes(ensemble.labels, ensemble.weights, labels, labels.max() + 1, spare_too=True)
    return np.asarray(tally / tally.sum(axis=1, keepdims=True).clip(1e-300))


def cluster_stability(ensemble: Ensemble, labels: Labels) -> Floats:
    """Each cluster's weighted mean Jaccard index with its likeness in the members that saw it."""
    overlaps = cluster_overlaps(labels, ensemble.labels)
    weights = ensemble.shares[:, None] * ~np.isnan(overlaps)
    return np.asarray(np.nansum(overlaps * weights, axis=0) / weights.sum(axis=0).clip(1e-300))


def _promising(ensemble: Ensemble, n_clusters: int) -> list[Labels]:
    """The distinct members that are nearest in their number of clusters, and then heaviest."""
    misfit = np.abs(ensemble.cluster_counts - n_clusters)
    order = np.lexsort((-ensemble.weights, misfit, ensemble.shares < 1e-3 * ensemble.shares.max()))
    limit = min(max(_SEED_CELLS // ensemble.n_rows, _FEWEST_SEEDS), _MOST_SEEDS)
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
