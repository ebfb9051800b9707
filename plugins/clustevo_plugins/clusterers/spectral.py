"""Self-tuning spectral clustering (Zelnik-Manor and Perona) on a sparse neighbour graph."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np
from numpy.random import Generator
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.centres import cluster_means, lloyd
from clustevo.kit.projection import top_eigenpairs
from clustevo_plugins.clusterers.hierarchy import Hierarchy

_FAR = 10.0  # Beyond this, affinity falls slowly, so that no row is cut loose by underflow.
_LEAST_GROUPS, _GROUPS_PER_CLUSTER = 150, 6
_SPARE_VECTORS = 6
_SMOOTHING_STEPS = 12


@attrs.frozen
class Spectral(Hierarchy):
    """Cuts the neighbour graph where a random walk seldom crosses. It follows any shape.

    Each row's scale is the distance to its `scale_neighbour`-th neighbour. The eigenvectors are
    exact for small samples; for others they come from a coarsened graph and are then refined.
    """

    scan_limit: ClassVar[int] = 50

    n_neighbours: int = fields.integer(10, low=1)
    scale_neighbour: int = fields.integer(7, low=1)

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        if len(sample) == 1:
            return np.zeros((len(cluster_counts), 1), np.int64)
        vectors, groups = leading_eigenvectors(self.affinities(sample), max(cluster_counts))
        return np.array([discretise(vectors[:, :count], groups) for count in cluster_counts])

    def affinities(self, sample: Sample) -> sparse.csr_array:
        tails, heads, lengths = sample.graph(self.n_neighbours)
        scales = sample.neighbours(self.scale_neighbour).distances[:, -1].clip(sample.resolution)
        spans = (lengths / scales[tails]) * (lengths / scales[heads])
        weights = np.exp(-np.minimum(spans, _FAR)) / np.maximum(spans / _FAR, 1)
        directed = sparse.csr_array((weights, (tails, heads)), shape=(len(sample), len(sample)))
        return sparse.csr_array(directed + directed.T)


def leading_eigenvectors(graph: sparse.csr_array, count: int) -> tuple[Floats, Labels]:
    """The random walk's `count` slowest modes, and the groups of rows that they were solved on."""
    coarse, groups = _coarsen(graph, max(_LEAST_GROUPS, _GROUPS_PER_CLUSTER * count))
    size, roots = coarse.shape[0], np.sqrt(coarse.sum(axis=1))
    vectors = top_eigenpairs(coarse.toarray() / np.outer(roots, roots), count + _SPARE_VECTORS)[1]
    vectors = (vectors / roots[:, None])[groups]
    if size < len(groups):
        degrees = graph.sum(axis=1)[:, None]
        for _ in range(_SMOOTHING_STEPS):
            vectors = 0.25 * vectors + (graph @ vectors) * (0.75 / degrees)
        rayleigh_ritz = vectors.T @ (graph @ vectors), vectors.T @ (vectors * degrees)
        vectors = vectors @ linalg.eigh(*rayleigh_ritz)[1]
    return vectors[:, ::-1][:, :count], groups


def _coarsen(graph: sparse.csr_array, size: int) -> tuple[sparse.csr_array, Labels]:
    """Merge the nodes that pull hardest on each other, in rounds, until about `size` are left."""
    groups = np.arange(graph.shape[0])
    while (n_nodes := graph.shape[0]) > size:
        volumes = graph.sum(axis=1)
        tails, heads = np.repeat(np.arange(n_nodes), np.diff(graph.indptr)), graph.indices
        pulls = np.where(tails == heads, 0, graph.data / (volumes[tails] * volumes[heads]))
        strongest = np.maximum.reduceat(pulls, graph.indptr[:-1])
        partners, is_strongest = np.empty(n_nodes, np.int64), pulls == strongest[tails]
        partners[tails[is_strongest]] = heads[is_strongest]
        eager = np.argsort(-strongest)[: min(n_nodes * 7 // 10, 2 * (n_nodes - size) + 1)]
        links = sparse.csr_array((strongest[eager], (eager, partners[eager])), shape=graph.shape)
        n_left, merged = connected_components(links, directed=False)
        graph = sparse.csr_array((graph.data, (merged[tails], merged[heads])), (n_left, n_left))
        groups = merged[groups].astype(np.int64)
    return graph, groups


def discretise(vectors: Floats, groups: Labels) -> Labels:
    """k-means on the rows' directions, started from the most nearly orthogonal groups."""
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-300)
    means = cluster_means(directions, groups, groups.max() + 1)
    # A slight preference for large groups keeps stray rows from becoming starts.
    pivots = linalg.qr(means.T * np.bincount(groups) ** 0.1, pivoting=True, mode="r")[1]
    centres = lloyd(means, means[pivots[: vectors.shape[1]]])[1]
    return lloyd(directions, centres, max_iterations=3)[0]
