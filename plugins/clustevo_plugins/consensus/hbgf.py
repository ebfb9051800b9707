"""The hybrid bipartite graph formulation."""

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Ensemble
from clustevo.kit import fields
from clustevo.kit.arrays import Labels
from clustevo.kit.centres import kmeans
from clustevo_plugins.consensus.hypergraph import Hypergraph, leading_eigenvectors, scaled


@attrs.frozen
class BipartiteGraph:
    """HBGF: a spectral cut of the graph that joins each row to the members' clusters that hold it.

    An edge has its member's weight. The paper's k-means runs on both kinds of vertex; here it
    runs on the rows alone, `n_starts` times, so that a member counts only by its weight.

    References
    ----------
    Fern and Brodley (2004), "Solving cluster ensemble problems by bipartite graph partitioning".
    """

    n_starts: int = fields.integer(10, low=1)

    def combine(self, ensemble: Ensemble, n_clusters: int, rng: Generator) -> Labels:
        graph = Hypergraph.of(ensemble)
        row_degrees, sizes = graph.incidence @ graph.weights, graph.incidence.sum(axis=0)
        normalised = scaled(graph.incidence, row_degrees**-0.5, np.sqrt(graph.weights / sizes))
        values, vectors = leading_eigenvectors(normalised.T @ normalised, n_clusters, rng)
        embedding = normalised @ (vectors / np.sqrt(values))
        embedding /= np.linalg.norm(embedding, axis=1, keepdims=True).clip(1e-300)
        return kmeans(embedding, n_clusters, rng, self.n_starts)[0]
