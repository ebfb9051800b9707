"""Exact nearest neighbours and distances."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from clustevo.kit.arrays import Floats, Ints, frozen_floats, frozen_ints
from clustevo.kit.compiled import kernel

TREE_COLUMNS = 8
"""Up to this many columns a k-d tree beats matrix products."""

_BLOCK_CELLS = 1 << 20
_LANES = 128
_RESOLVED, _FAR = 1e-3, 1e6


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
    keep_smallest(distances[rows].take(columns, axis=1), np.arange(len(columns)), *found)
    return found


def nearest(queries: Floats, points: Floats, count: int) -> Neighbours:
    """The points nearest to each query, in memory linear in the rows.

    Parameters
    ----------
    queries, points : Arrays with the same columns.
    count : How many points for each query.

    Returns
    -------
    Their positions in `points` and their distances, nearest first.
    """
    if points.shape[1] <= TREE_COLUMNS:
        distances, indices = KDTree(points).query(queries, range(1, count + 1))
        return Neighbours(np.asarray(indices, np.int64), np.asarray(distances))
    origin = points.mean(axis=0)
    unit = np.abs(points - origin).max() or 1.0
    queries, points = (queries - origin) / unit, (points - origin) / unit
    indices, squared = _by_products(queries, points, min(count, len(points)), np.float32)
    # Single precision cannot rank neighbours that are very close for their length.
    lengths = np.einsum("ij,ij->i", queries, queries)
    if len(close := np.flatnonzero(~(squared[:, -1] > _RESOLVED * lengths) | (lengths > _FAR))):
        indices[close], squared[close] = _by_products(queries[close], points, count, np.float64)
    return Neighbours(indices, np.sqrt(squared) * unit)


def _by_products(queries: Floats, points: Floats, count: int, dtype: type) -> tuple[Ints, Floats]:
    """A matrix product picks the points. Their distances are then measured without its rounding."""
    shape = (len(queries), min(count, len(points)))
    indices, squared = np.zeros(shape, np.int64), np.full(shape, np.inf)
    with np.errstate(over="ignore", invalid="ignore"):
        left, right = with_ones(queries, dtype), with_lengths(points, dtype).T
        step, names = max(_BLOCK_CELLS // len(points), 64), np.arange(len(points))
        for start in range(0, len(queries), step):
            block = slice(start, start + step)
            keep_smallest(left[block] @ right, names, indices[block], squared[block])
    _measure(frozen_floats(queries), frozen_floats(points), indices, squared)
    return indices, squared


def with_ones(queries: NDArray[Any], dtype: type) -> NDArray[Any]:
    """Rows whose products with `with_lengths` are squared distances, less their own length."""
    return np.concatenate([queries, np.ones((len(queries), 1))], axis=1, dtype=dtype)


def with_lengths(points: NDArray[Any], dtype: type) -> NDArray[Any]:
    """The other side of `with_ones`."""
    lengths = np.einsum("ij,ij->i", points, points)[:, None]
    return np.concatenate([-2 * points, lengths], axis=1, dtype=dtype)


def keep_smallest(values: NDArray[Any], names: Ints, indices: Ints, least: Floats) -> None:
    """Merge each row of `values`, whose columns have `names`, into its rising list `least`."""
    if len(names) != values.shape[1] or not len(values) == len(indices) == len(least):
        raise ValueError("Expected a name for each column, and a list for each row.")
    _keep_smallest(values, names, indices, least, np.empty(_LANES, values.dtype))


def without_self(found: Neighbours, rows: Ints | None = None) -> Neighbours:
    """Drop each of `rows`, or of all, from its own neighbours. It need not come first."""
    n_rows, count = found.indices.shape
    others = found.indices != (np.arange(n_rows) if rows is None else rows)[:, None]
    others[others.all(axis=1), -1] = False
    return Neighbours(
        frozen_ints(found.indices[others].reshape(n_rows, count - 1)),
        frozen_floats(found.distances[others].reshape(n_rows, count - 1)),
    )


@kernel
def _keep_smallest(
    values: NDArray[Any], names: Ints, indices: Ints, least: Floats, lows: NDArray[Any]
) -> None:
    # The least value of each lane is found with vector instructions. The k-th lowest of those
    # bounds the k-th smallest value, so few lanes need a closer look.
    n_columns, last = values.shape[1], least.shape[1] - 1
    n_lanes = min(len(lows), n_columns)
    for row in range(len(values)):
        line, best, places = values[row], least[row], indices[row]
        for lane in range(n_lanes):
            lows[lane] = line[lane]
        for start in range(n_lanes, n_columns, n_lanes):
            part = line[start : start + n_lanes]
            for lane in range(len(part)):
                lows[lane] = part[lane] if part[lane] < lows[lane] else lows[lane]
        bound = best[last]
        if last < n_lanes and bound == np.inf:
            for lane in range(n_lanes):
                if lows[lane] < bound:
                    low, n_below = lows[lane], np.int32(0)
                    for other in range(n_lanes):
                        n_below += np.int32(lows[other] <= low)
                    bound = low if n_below > last else bound
        for lane in range(n_lanes):
            if lows[lane] <= bound:
                for column in range(lane, n_columns, n_lanes):
                    value = line[column]
                    if value <= bound and value < best[last]:
                        slot = last
                        while slot > 0 and best[slot - 1] > value:
                            best[slot], places[slot] = best[slot - 1], places[slot - 1]
                            slot -= 1
                        best[slot], places[slot] = value, names[column]


@kernel
def _measure(queries: Floats, points: Floats, indices: Ints, squared: Floats) -> None:
    """Fill in the squared distances, and mend their order."""
    for row in range(len(queries)):
        query, found, places = queries[row], squared[row], indices[row]
        for slot in range(len(places)):
            place, total = places[slot], 0.0
            point = points[place]
            for column in range(len(query)):
                total += (query[column] - point[column]) ** 2
            while slot > 0 and found[slot - 1] > total:
                found[slot], places[slot] = found[slot - 1], places[slot - 1]
                slot -= 1
            found[slot], places[slot] = total, place
