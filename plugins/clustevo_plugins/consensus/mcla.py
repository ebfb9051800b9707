"""The meta-clustering algorithm."""

from typing import Any

import attrs
import numpy as np
from numpy.random import Generator
from scipy import linalg

from clustevo import Ensemble
from clustevo.kit.arrays import Floats, Labels
from clustevo.kit.centres import fill_empty
from clustevo_plugins.consensus.hypergraph import Hypergraph, leading_eigenvectors, scaled


@attrs.frozen
class MetaClustering:
    """MCLA: groups the members' clusters by Jaccard index; a row joins the group it is in most.

    The paper cuts the graph of clusters with METIS, into parts of equal size. Here the cut is a
    normalised one, found by pivoted QR. Two clusters are compared on the rows that both their
    members saw, and a group that wins no row takes the least certain one.

    References
    ----------
    Strehl and Ghosh (2002), "Cluster ensembles: a knowledge reuse framework for combining
    multiple partitions".
    Damle, Minden and Ying (2019), "Simple, direct and efficient multi-way spectral clustering".
    """

    def combine(self, ensemble: Ensemble, n_clusters: int, rng: Generator) -> Labels:
        graph = Hypergraph.of(ensemble)
        groups = _normalised_cut(_jaccard(graph), graph.weights, n_clusters, rng)
        by_edge, by_member = (np.zeros((n, n_clusters)) for n in (len(groups), len(ensemble)))
        by_edge[np.arange(len(groups)), groups] = graph.weights
        np.add.at(by_member, graph.owners, by_edge)
        association = (graph.incidence @ by_edge) / (graph.seen @ by_member).clip(1e-300)
        labels: Labels = association.argmax(axis=1)
        fill_empty(labels, -association.max(axis=1), n_clusters)
        return labels


def _jaccard(graph: Hypergraph) -> Any:
    shared = (graph.incidence.T @ graph.incidence).tocoo()
    sizes = graph.incidence.T @ graph.seen  # Of each hyperedge, within the rows each member saw.
    first, second = shared.coords
    union = sizes[first, graph.owners[second]] + sizes[second, graph.owners[first]] - shared.data
    shared.data /= union
    return shared.tocsr()


def _normalised_cut(similarity: Any, weights: Floats, n_parts: int, rng: Generator) -> Labels:
    """A vertex of weight 2 counts as two vertices."""
    factors = np.sqrt(weights / (similarity @ weights))
    vectors = leading_eigenvectors(scaled(similarity, factors, factors), n_parts, rng)[1]
    pivots = linalg.qr(vectors.T, mode="r", pivoting=True)[1][: vectors.shape[1]]
    rotation = linalg.polar(vectors[pivots].T)[0]
    return np.asarray(np.abs(vectors @ rotation).argmax(axis=1))
