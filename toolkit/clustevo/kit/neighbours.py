"""Exact nearest neighbours and distances."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from clustevo.kit.arrays import Floats, Ints, frozen_floats, frozen_ints
from clustevo.kit.compiled import kernel

TREE_COLUMNS = 8
"""Up to this many columns a k-d tree beats matrix products."""

_BLOCK_CELLS = 1 << 20


class Neighbours(NamedTuple):
    """For each row, its nearest rows and their distances, nearest first."""

    indices: Ints
    distances: Floats


class Graph(NamedTuple):
    """Edges from `tails` to `heads`, and their lengths."""

    tails: Ints
    heads: Ints
    lengths: Floats


def distances_between(queries: Floats, points: Floats) -> Floats:
    """The Euclidean distance from each query to each point."""
    origin = points.mean(axis=0)  # Far from the origin, the expansion below loses every digit.
    queries, points = queries - origin, points - origin
    squared: Floats = queries @ (-2 * points.T)
    squared += np.einsum("ij,ij->i", queries, queries)[:, None]
    squared += np.einsum("ij,ij->i", points, points)
    return np.sqrt(np.maximum(squared, 0, out=squared), out=squared)


def smallest(distances: Floats, rows: Ints, columns: Ints, count: int) -> Neighbours:
    """For each of `rows`, the `count` nearest of `columns`, by position in `columns`."""
    shape = (len(rows), min(count, len(columns)))
    found = Neighbours(np.zeros(shape, np.int64), np.full(shape, np.inf))
    rows, columns = np.arange(distances.shape[0])[rows], np.arange(distances.shape[1])[columns]
    _smallest(frozen_floats(distances), rows, columns, *found)
    return found


def nearest(queries: Floats, points: Floats, count: int) -> Neighbours:
    """The `count` points nearest to each query, in memory linear in the rows."""
    if points.shape[1] <= TREE_COLUMNS:
        distances, indices = KDTree(points).query(queries, range(1, count + 1))
        return Neighbours(np.asarray(indices, np.int64), np.asarray(distances))
    step = max(256, _BLOCK_CELLS // len(points))
    matrices = (
        distances_between(queries[i : i + step], points) for i in range(0, len(queries), step)
    )
    every_point = np.arange(len(points))
    blocks = [smallest(each, np.arange(len(each)), every_point, count) for each in matrices]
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


@kernel
def _smallest(distances: Floats, rows: Ints, columns: Ints, indices: Ints, least: Floats) -> None:
    last = least.shape[1] - 1
    for index in range(len(rows)):
        candidates, bound = distances[rows[index]], np.inf
        for position in range(len(columns)):
            distance = candidates[np.uint64(columns[position])]
            if distance < bound:
                slot = last
                while slot > 0 and least[index, slot - 1] > distance:
                    least[index, slot] = least[index, slot - 1]
                    indices[index, slot] = indices[index, slot - 1]
                    slot -= 1
                least[index, slot], indices[index, slot] = distance, position
                bound = least[index, last]
