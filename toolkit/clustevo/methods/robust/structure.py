"""The test for structure: whether the rows are anything but one cloud.

One cloud may have single-peaked or U-shaped margins, rounding, repeats, correlations and bends. So
the test takes those out first, and then looks for what no such cloud has: a valley, a gap, or rows
far more clumped than reference rows like its own. `docs/tables.md` lists the signs.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np
from numpy.random import Generator

from clustevo.kit import valleys
from clustevo.kit.arrays import Bools, Floats, Ints, dense
from clustevo.kit.communities import leiden
from clustevo.kit.dependence import Dependence
from clustevo.kit.discrete import MOST_VARIABLES, binary_columns, is_few_valued, jittered
from clustevo.kit.margins import bell_shaped, normal_scores, straightened
from clustevo.kit.partitions import adjusted_rand
from clustevo.kit.projection import principal_components
from clustevo.methods.data import Data
from clustevo.methods.representations import Represented, is_wide
from clustevo.methods.robust.clumping import clumping_margin
from clustevo.methods.robust.repeats import thin_repeats
from clustevo.models.scaling import WIDE_COLUMNS
from clustevo.values.sample import Sample

_LEAST_ROWS, _ROWS_FOR_CLUMPING, _ROWS_FOR_STRANDS = 6, 50, 100
_ROWS_FOR_BELLS = range(15, 250)
_CELLS, _FEWEST_DRAWN = 300_000, 700  # Of wide data, a draw of rows is tested.
_VALLEY_ROWS, _CLUMPING_ROWS = 2_000, 1_000
_COMPONENTS = 10
_ROWS_FOR_COMMUNITIES, _COMMUNITY_NEIGHBOURS, _RESOLUTION = 1_500, 10, 4.0
_UNLIKE_SPREADS = 2.0
_ENOUGH_COMPLETE = 0.5
_HEAP = 0.04
_ANSWERS_PER_TOTAL = 8  # With fewer, a further total shows the gaps of single answers.

# The bars. `benchmarks.structure` measures how often tables without clusters pass one of them.
_VALLEY = 2.75
_VALLEY_IN_COLUMN, _VALLEY_IN_TOTAL = 3.6, 3.1
_ISOLATION = _STRANDS = 3.0
_SAME_COMMUNITIES = 0.8  # An adjusted Rand index.
_ASSOCIATION = 0.15  # A Cramér's V, which must also be significant.


def structure_score(X: Floats, rng: Generator) -> float:
    """Positive if the rows of a dense matrix fall into clusters, whatever their number.

    It is the margin by which the first sign of structure passes its bar or, if none does, by which
    the best falls short. A unit is about one standard error.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> amounts = rng.lognormal(size=(300, 2))
    >>> structure_score(amounts, rng) > 0, structure_score(np.r_[amounts, amounts + 30], rng) > 0
    (False, True)
    """
    best = -_VALLEY
    for _, margin in signs_of_structure(X, rng):
        best = max(best, float(margin))
        if best > 0:
            break
    return best


def signs_of_structure(X: Floats, rng: Generator) -> Iterator[tuple[str, float]]:
    """Each sign's name and its margin over the bar, the quickest first."""
    X = X[rng.permutation(thin_repeats(X, most_copies=1))]
    X = X[: max(_CELLS // X.shape[1], _FEWEST_DRAWN)]
    X = X[:, X.max(axis=0) > X.min(axis=0)]
    if len(X) < _LEAST_ROWS or not X.size:
        return
    dependence = Dependence.of(X)
    yield "association", 10 * (_association_of_categories(dependence) - _ASSOCIATION)
    X = X[:, ~dependence.unrelated]
    if not X.size:
        return
    n_rows, n_columns = X.shape
    spreads = X.std(axis=0)
    plain, measured = _without_ties(X, rng)
    bells = plain.copy()
    bells[:, measured] = bell_shaped(straightened(plain[:, measured]))
    units = [np.ones(n_columns), spreads][: 1 + (spreads.max() > _UNLIKE_SPREADS * spreads.min())]

    for unit in units:
        components = principal_components(bells[:_VALLEY_ROWS] * unit, _COMPONENTS)
        leading = np.ascontiguousarray(components[:, : np.clip(n_rows // 15, 2, 5)])
        for k, valley, gain in valleys.valleys_between_cells(leading, rng):
            yield "valley", valley - _valley_bar(n_rows, leading.shape[1], k, gain)
        turned = valleys.independent_components(
            components[:, : max(n_rows // 20, 2)], orthogonal=False
        )
        yield "direction", valleys.valley_in_columns(turned) - _VALLEY_IN_COLUMN
        if n_columns > 1 and n_rows >= _ROWS_FOR_CLUMPING:
            rows = slice(_CLUMPING_ROWS)
            yield "clumping", clumping_margin(bells[rows], plain[rows], unit, rng)
    if (n_few := int((~measured).sum())) > 1:
        totals = bell_shaped(_totals(X, bells, measured, rng))[:_VALLEY_ROWS]
        for count in range(min(totals.shape[1], 1 + n_few // _ANSWERS_PER_TOTAL)):
            found = valleys.valleys_between_cells(totals[:, : count + 1].copy(), rng)
            surest = max(valley for _, valley, _ in islice(found, 2 * count + 2))
            yield "total", surest - _VALLEY_IN_TOTAL - 0.5 * count
    yield "column", valleys.valley_in_columns(bells) - _VALLEY_IN_COLUMN - 0.1 * math.log(n_columns)
    for unit in units:
        components = principal_components(plain * unit, 5)
        for count in sorted({min(2, components.shape[1]), components.shape[1]}):
            yield "isolation", valleys.isolation(components[:, :count]) - _ISOLATION
        if components.shape[1] > 1 and n_rows >= _ROWS_FOR_STRANDS:
            yield "strands", valleys.strands(components[:, :2]) - _STRANDS


def _valley_bar(n_rows: int, n_components: int, n_cells: int, gain: float) -> float:
    """The z-score that k-means finds by chance, where it has more rows, room and cells to look in.

    A few rows can never show a valley surely, so cells that are compact bells need less of one.
    """
    luck = 0.7 * min(n_rows / _VALLEY_ROWS, 1) + 0.17 * n_components + 0.42 * math.log(n_cells)
    return _VALLEY + luck - 1.5 * min(max(gain, 0), 1) * (n_rows in _ROWS_FOR_BELLS)


def _association_of_categories(dependence: Dependence) -> float:
    """The strongest association of a category of three or more levels with another category.

    Numbers and yes/no columns may go together because they measure one thing, but unordered levels
    do so because there are kinds of row.
    """
    widths = np.array([len(group) for group in dependence.variables])
    nominal = widths[dependence.few_valued] > 2
    return float(dependence.strengths[nominal][:, dependence.categories].max(initial=0))


def _without_ties(X: Floats, rng: Generator) -> tuple[Floats, Bools]:
    """Z-scores with no two values alike, and which columns kept their shape.

    Rounded columns are jittered. Those with few values, or a heap on one, keep only their order.
    """
    untied, measured = X.copy(), np.ones(X.shape[1], bool)
    very_wide = X.shape[1] > MOST_VARIABLES  # No one column's shape can matter then.
    for column in np.flatnonzero((np.diff(np.sort(X, axis=0), axis=0) == 0).any(axis=0)):
        if very_wide or is_few_valued(X[:, column]) or _has_heap(X[:, column]):
            measured[column] = False
        else:
            untied[:, column] = jittered(X[:, column], rng)
    untied[:, ~measured] = normal_scores(X[:, ~measured], rng)
    return (untied - untied.mean(axis=0)) / untied.std(axis=0), measured


def _totals(X: Floats, bells: Floats, measured: Bools, rng: Generator) -> Floats:
    """The leading components, each jittered by the largest step that one answer makes in it.

    That blurs a total over many answers far less than jittering every answer does.
    """
    scores = np.where(measured, bells, (X - X.mean(axis=0)) / X.std(axis=0))
    steps = np.diff(np.sort(scores, axis=0), axis=0).max(axis=0) * ~measured
    totals = principal_components(scores, 3)
    loadings = scores.T @ totals / (totals**2).sum(axis=0)
    widths = np.abs(loadings.T * steps).max(axis=1)
    return np.asarray(totals + widths * (rng.random(totals.shape) - 0.5))


def _has_heap(column: Floats) -> bool:
    """Whether a value is far more common than those beside it, as a limit of measurement is."""
    counts = np.unique(column, return_counts=True)[1]
    beside = np.pad(counts, 1, "reflect")
    excess = counts - beside[:-2] - beside[2:]
    return bool(((excess > 2 * np.sqrt(counts)) & (counts > _HEAP * len(column))).any())


def structure_of(data: Data, representations: Mapping[str, Represented], seed: int) -> float:
    """`structure_score` of the representatives: by their columns, or else plainest coordinates."""
    sample = list(representations.values())[-1].sample
    rng = np.random.default_rng(seed)
    embedded = data.metric not in ("euclidean", "manhattan") or data.X.shape[1] > WIDE_COLUMNS
    X = sample.X if embedded else _without_donations(data, sample.rows, rng)
    if is_wide(data) and len(X) >= _ROWS_FOR_COMMUNITIES and not binary_columns(X).any():
        margin = _repeating_communities(next(iter(representations.values())).sample, rng)
        if margin > 0:
            return margin
    return structure_score(X, rng)


def _repeating_communities(sample: Sample, rng: Generator) -> float:
    """Positive if Leiden finds the same many communities twice, as it does in no single cloud.

    Hundreds of small clusters show in no few components, nor in a draw of the rows.
    """
    network = sample.network(_COMMUNITY_NEIGHBOURS)
    first, second = (leiden(network, _RESOLUTION, rng) for _ in range(2))
    return 10 * (adjusted_rand(first, second).item() - _SAME_COMMUNITIES)


def _without_donations(data: Data, rows: Ints, rng: Generator) -> Floats:
    """The complete rows or, if they are too few, all with their empty numbers drawn at random.

    A row that was filled from its nearest donor lies close to it, which would pass for clumping.
    """
    X, table = dense(data.X[rows]).astype(np.float64), data.table
    empty, incomplete = np.zeros(X.shape, bool), np.isin(data.origins[rows], table.incomplete)
    places = np.searchsorted(table.incomplete, data.origins[rows[incomplete]])
    empty[incomplete] = np.isnan(table.unfilled[places]) & ~data.columns.indicators
    complete = ~empty.any(axis=1)
    if complete.mean() >= _ENOUGH_COMPLETE:
        return X[complete]
    for column, gaps in zip(X.T, empty.T, strict=True):
        if not gaps.all():
            column[gaps] = rng.choice(column[~gaps], gaps.sum())
    return X
