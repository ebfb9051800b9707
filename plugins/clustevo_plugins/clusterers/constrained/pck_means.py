"""Pairwise constrained k-means (Basu, Banerjee and Mooney, 2004)."""

import math

import attrs
import numpy as np
from numpy.random import Generator
from scipy import sparse

from clustevo import ClusterFit, Mixture, Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.centres import cluster_means, fill_empty, kmeans
from clustevo.kit.compiled import kernel
from clustevo.kit.neighbours import distances_between
from clustevo_plugins.clusterers.constrained.base import ConstrainedClusterer


@attrs.frozen
class PCKMeans(ConstrainedClusterer):
    """k-means that pays a fixed price for each violated pair.

    The price is `penalty` times the mean squared error of the k-means result that it starts from,
    so that it does not depend on the data's units.
    """

    penalty: float = fields.real(1.0, low=0)
    n_starts: int = fields.integer(3, low=1)
    max_iterations: int = fields.integer(100, low=1)
    tolerance: float = fields.real(1e-4, low=0)

    def fit_model(self, sample: Sample, n_clusters: int, rng: Generator) -> ClusterFit:
        X, n_rows = sample.X, len(sample)
        labels, centres, error = kmeans(X, n_clusters, rng, self.n_starts)
        links, votes, _ = sample.constraints.as_pairs(n_clusters).distinct_links()
        prices = votes * self.penalty * error / n_rows
        arcs = (links.ravel(), links[:, ::-1].ravel())
        graph = sparse.csr_array((prices.repeat(2), arcs), shape=(n_rows, n_rows))
        starts, partners = graph.indptr.astype(np.int64), graph.indices.astype(np.int64)
        objective = math.inf
        for _ in range(self.max_iterations):
            squared = distances_between(X, centres) ** 2
            before = labels.copy()
            _assign(squared.copy(), rng.permutation(n_rows), starts, partners, graph.data, labels)
            if np.array_equal(before, labels):
                break
            errors = squared[np.arange(n_rows), labels]
            fill_empty(labels, errors, n_clusters)
            centres = cluster_means(X, labels, n_clusters)
            violated = (labels[links[:, 0]] == labels[links[:, 1]]) != (votes > 0)
            previous, objective = objective, errors.sum() + abs(prices[violated]).sum()
            if objective >= previous * (1 - self.tolerance):
                break
        return ClusterFit(labels, Mixture.round(X, labels, n_clusters))


@kernel
def _assign(
    costs: Floats, order: Ints, starts: Ints, partners: Ints, prices: Floats, labels: Labels
) -> None:
    """Give each row in turn its cheapest cluster, with its partners where they are now."""
    for row in order:
        for arc in range(starts[row], starts[row + 1]):
            costs[row, labels[partners[arc]]] -= prices[arc]
        for cluster in range(costs.shape[1]):
            if costs[row, cluster] < costs[row, labels[row]]:
                labels[row] = cluster
