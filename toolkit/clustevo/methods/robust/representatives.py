"""Which rows the ensemble works on, and their representations."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from clustevo.kit.arrays import Ints, count_distinct, dense
from clustevo.kit.discrete import spread_ties
from clustevo.kit.neighbours import nearest
from clustevo.methods.data import Data
from clustevo.methods.inputs import too_few_rows
from clustevo.methods.representations import (
    FittedSteps,
    Represented,
    candidates_for,
    is_wide,
    represent,
)
from clustevo.methods.robust.config import RobustConfig
from clustevo.methods.robust.hints import with_hinted_rows
from clustevo.methods.robust.repeats import first_duplicate, thin_repeats
from clustevo.models.landmarks import NeighbourIndex
from clustevo.models.outliers import stray_rows
from clustevo.protocols.components import Transform
from clustevo.values.sample import Sample

_POOL_PER_ROW = 25
_WIDE_CIRCLE, _NARROW_CIRCLE = 16, 8


def represent_rows(data: Data, config: RobustConfig, rng: Generator) -> dict[str, Represented]:
    """The same representative rows in each representation, by name.

    They are a draw with few repeats and no far outliers, and the rows of rare clusters. The last
    representation is the plainest, and shows an outlier in any column, whatever its units.
    """
    least_k = config.counts.allowed[0]
    size = max(config.max_rows, 2 * least_k)
    rows = with_hinted_rows(draw(len(data), size, rng), data.constraints, rng)
    rows = _with_distinct_rows(data.X, rows[thin_repeats(data.X[rows])], least_k)

    def fitted(rows: Ints) -> tuple[Represented, Callable[[], list[Represented]]]:
        *others, last = candidates_for(
            data, config.representations, config.scale, rows, learned=True
        )
        steps: FittedSteps = {}
        plainest = represent(last, data, rows, rng, steps)
        return plainest, lambda: [represent(each, data, rows, rng, steps) for each in others]

    plainest, others = fitted(rows)
    ordinary = ~stray_rows(plainest.sample)
    if not ordinary.all() and count_distinct(plainest.sample.X[ordinary], least_k) == least_k:
        plainest, others = fitted(rows := rows[ordinary])
    if (
        len(data) > size
        and not is_wide(data)
        and len(rare := rare_rows(data.X, plainest.transform, plainest.sample, rng))
    ):
        plainest, others = fitted(np.union1d(rows, rare))
    found = [*others(), plainest]
    if config.representations is None and config.scale:
        found = _without_rounding(found, data, rng)
    return {each.name: each for each in found}


def _without_rounding(found: list[Represented], data: Data, rng: Generator) -> list[Represented]:
    """The rows jittered within the steps of any coarse rounding, which would pass for gaps."""
    if data.metric != "euclidean" or is_wide(data):
        return found
    X = dense(data.X[found[0].sample.rows]).astype(np.float64)
    kept = np.setdiff1d(np.arange(X.shape[1]), data.profile.unrelated)
    if (spread := spread_ties(rounded := X[:, kept], rng)) is rounded:
        return found
    X[:, kept] = spread
    return [
        each._replace(sample=each.sample.with_X(each.transform.transform(X)), exact=each.sample)
        for each in found
    ]


def _with_distinct_rows(X: Any, rows: Ints, count: int) -> Ints:
    """A draw may have missed the few rows that differ."""
    if count == 1 or len(np.unique(first_duplicate(X[rows]))) >= count:
        return rows
    distinct = np.unique(first_duplicate(X))
    if len(distinct) < count:
        raise too_few_rows(count, len(distinct), X.shape[0])
    return np.union1d(rows, distinct[:count])


def draw(n_rows: int, size: int, rng: Generator) -> Ints:
    """`size` rows at random, in order, or all of them."""
    return np.arange(n_rows) if n_rows <= size else np.sort(rng.choice(n_rows, size, replace=False))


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
