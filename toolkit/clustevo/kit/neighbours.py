"""Exact nearest neighbours and distances."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from clustevo.kit.arrays import Floats, Ints, frozen_floats, frozen_ints

TREE_COLUMNS = 8
"""Up to this many columns a k-d tree beats matrix products."""

_BLOCK_CELLS = 1 << 20


class Neighbours(NamedTuple):
    """For each row, its nearest rows and their distances, nearest first."""

    indices: Ints
    distances: Floats


def distances_between(queries: Floats, points: Floats) -> Floats:
    """The Euclidean distance from each query to each point."""
    origin = points.mean(axis=0)  # Far from the origin, the expansion below loses every digit.
    queries, points = queries - origin, points - origin
    squared: Floats = queries @ (-2 * points.T)
    squared += np.einsum("ij,ij->i", queries, queries)[:, None]
    squared += np.einsum("ij,ij->i", points, points)
    return np.sqrt(np.maximum(squared, 0, out=squared), out=squared)


def smallest(distances: Floats, count: int) -> Neighbours:
    """The `count` least entries in each row of a matrix of distances."""
    indices = np.argpartition(distances, count - 1, axis=1)[:, :count]
    least = np.take_along_axis(distances, indices, axis=1)
    order = np.argsort(least, axis=1, kind="stable")
    return Neighbours(*(np.take_along_axis(part, order, axis=1) for part in (indices, least)))


def nearest(queries: Floats, points: Floats, count: int) -> Neighbours:
    """The `count` points nearest to each query, in memory linear in the rows."""
    if points.shape[1] <= TREE_COLUMNS:
        distances, indices = KDTree(points).query(queries, range(1, count + 1))
        return Neighbours(np.asarray(indices, np.int64), np.asarray(distances))
    step = max(256, _BLOCK_CELLS // len(points))
    blocks = [
        smallest(distances_between(queries[start : start + step], points), count)
        for start in range(0, len(queries), step)
    ]
    return Neighbours(*map(np.concatenate, zip(*blocks, strict=True)))


def without_self(found: Neighbours) -> Neighbours:
    """Drop each row from its own neighbours. Among duplicates it need not come first."""
    n_rows, count = found.indices.shape
    others = found.indices != np.arange(n_rows)[:, None]
    others[others.all(axis=1), -1] = False
    return Neighbours(
        frozen_ints(found.indices[others].reshape(n_rows, count - 1)),
        frozen_floats(found.distances[others].reshape(n_rows, count - 1)),
    )
