"""A nonlinear representation that keeps neighbours together."""

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats
from clustevo.kit.embedding import MOST_DIMENSIONS, embed
from clustevo.models.neighbour_map import NeighbourMap


@attrs.frozen
class NeighbourEmbedding:
    """A few dimensions in which neighbours lie close and other rows apart, as in UMAP.

    A new row goes to the weighted mean of its nearest fitted rows.

    References
    ----------
    McInnes, Healy and Melville (2018), "UMAP: Uniform Manifold Approximation and Projection for
    dimension reduction". `clustevo.kit.embedding` says where this departs from it.
    """

    n_dimensions: int = fields.integer(MOST_DIMENSIONS, low=1, high=MOST_DIMENSIONS)
    n_neighbours: int = fields.integer(14, low=1)
    epochs: int = fields.integer(60, low=1)

    def fit(self, data: Floats, rng: Generator) -> NeighbourMap:
        distinct = Sample(np.unique(data, axis=0))
        start = np.zeros((len(distinct), self.n_dimensions))
        if len(distinct) == 1:
            return NeighbourMap(distinct.X, start)
        components = distinct.principal_components(self.n_dimensions)
        start[:, : components.shape[1]] = components
        near = distinct.neighbours(self.n_neighbours)
        return NeighbourMap(distinct.X, embed(near, start, rng, self.epochs))
