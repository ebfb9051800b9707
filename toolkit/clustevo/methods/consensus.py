"""Combining partitions that were made elsewhere, and how firmly an ensemble backs the result."""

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
from clustevo.registry.resolve import resolve_consensus, resolve_fitness, resolve_optimizer
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence
from clustevo.values.search import SearchResult


class Consensus(NamedTuple):
    """The partition that an ensemble agrees on best.

    Attributes
    ----------
    labels : Each row's cluster, numbered in order of first appearance.
    confidence : For each row, the share of the members that saw it which put it there.
    cluster_stability : For each cluster, the mean Jaccard index with each member's most similar.
    cost : The fitness function's value for `labels`.
    search : The optimizer's result, or None if the method does not search.
    """

    labels: Labels
    confidence: Floats
    cluster_stability: Floats
    cost: float
    search: SearchResult | None


def consensus(
    members: Any,
    n_clusters: int | None = None,
    *,
    weights: ArrayLike | None = None,
    method: object = "median",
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
    method : A consensus function, by name or instance: "median", "nearest", "co-association",
        "mcla", "hbgf" or a plugin's.
    fitness, optimizer : Names or instances, for the methods that search.
    random_state : The source of all randomness.

    Returns
    -------
    A `Consensus`: the labels, each row's confidence and each cluster's stability.

    Examples
    --------
    >>> consensus([["a", "a", "b", "b"], [1, 1, 0, None], [0, 1, 1, 1]]).labels.tolist()
    [0, 0, 1, 1]
    """
    ensemble = read_members(members, weights)
    seen = ensemble.labels.max(axis=0) != ABSENT
    if not seen.all():
        raise InputError(f"No member labels row {seen.argmin()}. Leave that row out, or label it.")
    if n_clusters is None:
        n_clusters = int(np.bincount(ensemble.cluster_counts, ensemble.shares).argmax())
    n_clusters = check_positive("n_clusters", n_clusters)
    evidence, judge = Evidence(ensemble=ensemble), resolve_fitness(fitness)
    labels, search, _ = resolve_consensus(method).search(
        evidence, n_clusters, judge, resolve_optimizer(optimizer), generator(random_state)
    )
    if (undecided := labels == ABSENT).any():
        labels = canonical(np.where(undecided, support(ensemble, labels).argmax(axis=1), labels))
    is_best = search is not None and np.array_equal(canonical(search.best), labels)
    cost = search.cost if search and is_best else float(judge.bind(evidence)(labels[None])[0])
    confidence = support(ensemble, labels)[np.arange(len(labels)), labels]
    return Consensus(labels, confidence, cluster_stability(ensemble, labels), cost, search)


def support(ensemble: Ensemble, labels: Labels) -> Floats:
    """A (rows, clusters) array: of the weight that saw each row, the share for each cluster."""
    tally = votes(ensemble.labels, ensemble.weights, labels, labels.max() + 1, spare_too=True)
    tally /= (tally @ np.ones(tally.shape[1])).clip(1e-300)[:, None]  # A sum is slow on short rows.
    return tally


def cluster_stability(ensemble: Ensemble, labels: Labels) -> Floats:
    """Each cluster's best Jaccard index in each member that saw it, averaged (Hennig, 2007)."""
    overlaps = cluster_overlaps(labels, ensemble.labels)
    weights = ensemble.shares[:, None] * ~np.isnan(overlaps)
    return np.asarray(np.nansum(overlaps * weights, axis=0) / weights.sum(axis=0).clip(1e-300))
