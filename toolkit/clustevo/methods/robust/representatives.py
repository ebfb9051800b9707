"""Which rows the ensemble works on."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from clustevo.kit.arrays import Bools, Ints, is_sparse
from clustevo.kit.neighbours import nearest
from clustevo.models.landmarks import NeighbourIndex
from clustevo.protocols.components import Transform
from clustevo.values.sample import Sample

_FEW_ROWS = 30  # Below this, no row is called a repeat.
_POOL_PER_ROW = 25
_WIDE_CIRCLE, _NARROW_CIRCLE = 16, 8


def draw(n_rows: int, size: int, rng: Generator) -> Ints:
    """`size` rows at random, in order, or all of them."""
    return np.arange(n_rows) if n_rows <= size else np.sort(rng.choice(n_rows, size, replace=False))


def first_twins(X: Any) -> Ints:
    """For each row, the first row that is identical to it."""
    if is_sparse(X):
        X = X.sorted_indices()
        X.eliminate_zeros()
        parts = (np.split(part, X.indptr[1:-1]) for part in (X.indices, X.data))
        keys = (
            columns.tobytes() + values.tobytes() for columns, values in zip(*parts, strict=True)
        )
    else:
        keys = (row.tobytes() for row in X + 0.0)  # Adding zero turns -0.0 into 0.0.
    first: dict[bytes, int] = {}
    return np.array([first.setdefault(key, row) for row, key in enumerate(keys)])


def thinned(twins: Ints) -> Bools:
    """Which rows to keep so that the typical row occurs once, and the others in proportion.

    Where every row has many twins, they would be its only neighbours.
    """
    counts = np.bincount(twins)
    if np.count_nonzero(counts) < _FEW_ROWS:
        return np.ones(len(twins), bool)
    order = np.argsort(twins, kind="stable")
    occurrence = np.empty_like(twins)
    occurrence[order] = np.arange(len(twins)) - (counts.cumsum() - counts)[twins[order]]
    return np.asarray(occurrence % int(np.median(counts[counts > 0])) == 0)


def rare_rows(X: Any, scaling: Transform, drawn: Sample, rng: Generator) -> Ints:
    """Rows of the small, distant clusters that a uniform draw leaves with too few to be seen.

    In a larger pool, such a row has many close neighbours, though its neighbours among the drawn
    rows are far away. Elsewhere the two distances keep a ratio that depends on the dimension.
    """
    pool = draw(X.shape[0], _POOL_PER_ROW * len(drawn), rng)
    points = scaling.transform(X[pool])
    circles = drawn.neighbours(_WIDE_CIRCLE).distances.clip(drawn.resolution)
    homes, distances = NeighbourIndex.of(drawn.X).locate(points)
    reach = np.maximum(distances, circles[homes, -1])
    suspects = np.argsort(-reach)[: max(len(pool) // 100, len(drawn) // 10)]
    if len(suspects) <= _NARROW_CIRCLE:
        return pool[:0]
    crowding = nearest(points[suspects], points[suspects], _NARROW_CIRCLE + 1).distances[:, -1]
    per_doubling = np.median(circles[:, -1] / circles[:, _NARROW_CIRCLE - 1])
    usual_ratio = per_doubling ** math.log2(2 * len(pool) / len(drawn))
    rare = pool[suspects[reach[suspects] > 2 * usual_ratio * crowding]]
    return np.asarray(rare[draw(len(rare), len(drawn) // 10, rng)])
