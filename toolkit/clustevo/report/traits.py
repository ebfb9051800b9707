"""How a cluster differs from all the rows in one variable."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from clustevo.kit.arrays import Floats, Ints, dense, is_sparse
from clustevo.methods import wording
from clustevo.report.strata import Strata
from clustevo.report.variables import Variable

_RANGE = (0.1, 0.9)
_ONE_SIDED = 0.4  # From this rank-biserial correlation on, a cluster is called high or low.
_LISTED_LEVELS = 20
_TELLING_COLUMNS = 8
_SCREENED_CELLS = 1 << 21
_SCREENED_ROWS = 2_000


class Trait(NamedTuple):
    """One cluster in one column, or in one category of it. What does not apply is None.

    Attributes
    ----------
    cluster : Its entry of `cluster_names_`.
    column, feature : The column's name, and whether the model saw it (None if that is unknown).
    kind : "number", "date", "category", "word" (in free text), or "empty" (its empty cells).
    category : The category or the word.
    contrast : From 0 to 1, how well this alone tells the cluster from the other rows. It is the
        difference of shares, or the rank-biserial correlation without its sign; for a cluster in
        the middle, the difference of the shares that lie from `low` to `high`.
    median, low, high, overall_median : For numbers. `low` and `high` leave a tenth of the cluster's
        values on each side.
    share, overall_share : The share of the cluster's rows, and of all, that have the category or
        word, or are empty; in a column that is mostly 0, the share that is not.
    heading, detail : The same in words. Dates are given only here.
    """

    cluster: int | str
    column: str
    feature: bool | None
    kind: str
    category: str | None = None
    contrast: float = 0.0
    median: float | None = None
    low: float | None = None
    high: float | None = None
    overall_median: float | None = None
    share: float | None = None
    overall_share: float | None = None
    heading: str = ""
    detail: str = ""


def traits_of(
    variable: Variable, strata: Strata, clusters: Iterable[int]
) -> Iterator[tuple[int, Trait]]:
    """Each of `clusters` with each of its traits in `variable`. The caller fills in `cluster`."""
    values, blank = variable.read(), Trait(0, variable.name, variable.feature, variable.kind)
    empty = np.isnan(values)
    if empty.all():
        return
    codes = values[~empty].astype(np.int64) if variable.levels else np.zeros(0, np.int64)
    totals = np.bincount(codes, minlength=max(len(variable.levels), 2))
    ordered = None if variable.levels else _Ordered(variable, values, strata)
    n_empty = int(empty.sum())
    for cluster in clusters:
        own = values[strata.members[cluster]]
        sizes, own = (len(own), len(values)), own[~np.isnan(own)]
        if ordered is not None:
            found = [ordered.trait(blank, cluster, own)] if len(own) else []
        elif variable.kind == "word":
            heading = f"{variable.name} mentions “{variable.levels[0]}”"
            word = blank._replace(category=variable.levels[0], heading=heading)
            found = [_with_shares(word, own.sum(), totals[1], *sizes)]
        else:
            found = _categories(blank, variable.levels, own, totals, sizes)
        if n_empty:
            gaps = blank._replace(kind="empty", heading=f"{variable.name} is empty")
            found.append(_with_shares(gaps, sizes[0] - len(own), n_empty, *sizes))
        yield from ((cluster, trait) for trait in found)


def telling_columns(matrix: Any, strata: Strata) -> list[Ints]:
    """For each cluster, the columns in which its mean is furthest from the overall one."""
    most = _SCREENED_ROWS
    if not is_sparse(matrix):
        most = int(np.clip(_SCREENED_CELLS // matrix.shape[1], 100, most))
    anywhere = np.random.default_rng(0).permutation(len(strata.labels))
    overall, variance = _moments(matrix[np.sort(anywhere[: 5 * most])])
    chosen = []
    for rows in strata.members:
        means, variances = _moments(matrix[np.sort(rows[:most])])
        gaps = (means - overall) / np.sqrt(variances + variance).clip(1e-300)
        gaps = gaps if is_sparse(matrix) else np.abs(gaps)  # An absent word says little.
        best = np.argpartition(-gaps, min(_TELLING_COLUMNS, len(gaps) - 1))[:_TELLING_COLUMNS]
        chosen.append(best[gaps[best] > 0] if len(strata.members) > 1 else best[:0])
    return chosen


def _moments(rows: Any) -> tuple[Floats, Floats]:
    rows = rows.astype(np.float64)
    if is_sparse(rows):
        means = dense(rows.mean(axis=0)).ravel()
        return means, (dense(rows.power(2).mean(axis=0)).ravel() - means**2).clip(0)
    cells = np.ma.masked_invalid(rows)
    return cells.mean(axis=0).filled(np.nan), cells.var(axis=0).filled(np.nan)


def _categories(
    blank: Trait, levels: tuple[str, ...], own: Floats, totals: Ints, sizes: tuple[int, int]
) -> list[Trait]:
    counts = np.bincount(own.astype(np.int64), minlength=len(totals))
    listed = np.flatnonzero(totals)
    if len(listed) > _LISTED_LEVELS:
        listed = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _LISTED_LEVELS)]
    return [
        _with_shares(
            blank._replace(category=levels[code], heading=f"{blank.column} is {levels[code]}"),
            counts[code],
            totals[code],
            *sizes,
        )
        for code in listed
    ]


def _with_shares(trait: Trait, count: float, total: float, size: int, n_rows: int) -> Trait:
    share, overall = float(count / size), float(total / n_rows)
    elsewhere = (total - count) / (n_rows - size) if n_rows > size else share
    return trait._replace(
        contrast=float(abs(share - elsewhere)),
        share=share,
        overall_share=overall,
        detail=f"in {wording.percent(share)} of its rows; {wording.percent(overall)} overall",
    )


class _Ordered:
    """A column of numbers or dates. Its figures are exact, and its contrasts from the sample."""

    def __init__(self, variable: Variable, values: Floats, strata: Strata) -> None:
        filled = values[~np.isnan(values)]
        self.is_date, self.n_filled = variable.kind == "date", len(filled)
        self.median, self.spread = float(np.median(filled)), float(filled.std())
        self.n_nonzero = int(np.count_nonzero(filled))
        known = ~np.isnan(values[strata.sample])
        self.values, self.weights = values[strata.sample[known]], strata.weights[known]
        self.labels = strata.labels[strata.sample[known]]
        codes = np.unique(self.values, return_inverse=True)[1]
        masses = np.bincount(codes, self.weights)
        self.midranks = (masses.cumsum() - masses / 2)[codes]

    def trait(self, blank: Trait, cluster: int, own: Floats) -> Trait:
        low, high = np.quantile(own, _RANGE, method="nearest").tolist()
        median, (lead, bunching) = float(np.median(own)), self._contrasts(cluster, low, high)
        side = "Middling"
        if abs(lead) >= min(_ONE_SIDED, bunching) and lead:
            side = (("Low", "High"), ("Early", "Late"))[self.is_date][lead > 0]
        figures = (self._text(x, high - low) for x in (median, low, high, self.median))
        form = (
            "typically {0} ({1} to {2}); {3} overall"
            if low < high
            else "typically {0}; {3} overall"
        )
        trait = blank._replace(heading=f"{side} {blank.column}", detail=form.format(*figures))
        if self.is_date:
            return trait._replace(contrast=max(abs(lead), bunching))
        if 2 * self.n_nonzero < self.n_filled:
            counts = int(np.count_nonzero(own)), self.n_nonzero, len(own), self.n_filled
            shares = _with_shares(trait, *counts)
            trait = shares._replace(detail=trait.detail if median else f"not 0 {shares.detail}")
        return trait._replace(
            contrast=max(abs(lead), bunching),
            median=median,
            low=low,
            high=high,
            overall_median=self.median,
        )

    def _contrasts(self, cluster: int, low: float, high: float) -> tuple[float, float]:
        """The rank-biserial correlation, and how much more of the cluster is in its range."""
        inside = self.labels == cluster
        if inside.all() or not inside.any():
            return 0.0, 0.0
        own, rest = self.weights[inside].sum(), self.weights[~inside].sum()
        lead = 2 * (self.midranks[inside].mean() - own / 2) / rest - 1
        within = (low <= self.values) & (self.values <= high)
        bunching = within[inside].mean() - self.weights[within & ~inside].sum() / rest
        return float(np.clip(lead, -1, 1).round(12)), max(float(bunching), 0.0)

    def _text(self, value: float, width: float) -> str:
        if self.is_date:
            return wording.date(value, with_time=0 < self.spread < 2)
        return wording.number(wording.rounded(value, min(width or self.spread, self.spread)))
