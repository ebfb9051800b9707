"""The table that a study gives, and its means and intervals."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Self, TypeAlias

import attrs
import numpy as np

from clustevo.errors import InputError, unknown_name
from clustevo.studies.estimates import Estimate
from clustevo.studies.markup import latex_table, markdown_table
from clustevo.studies.ranks import Ranks

Row: TypeAlias = dict[str, Any]

SCORES = ("ari", "nmi", "davies_bouldin", "violations", "n_clusters", "seconds")
CHANCE = {"ari": 0.0, "nmi": 0.0}
_NOT_MEASURES = ("dataset", "method", "seed", "failed", "error")
_HIGHER_IS_BETTER = {
    "ari": True,
    "nmi": True,
    "davies_bouldin": False,
    "violations": False,
    "seconds": False,
}


@attrs.frozen(repr=False)
class Study:
    """One row for each data set, method and seed. `pandas.DataFrame(study.rows)` takes them.

    A row holds `dataset`, `method`, `seed`, `ari`, `nmi`, `davies_bouldin`, `violations` (the share
    of the pairs), `n_clusters`, `seconds`, `failed`, `error`, and any measures of your own. A
    failed run has the `ari` and `nmi` of chance, 0, so that failing does not raise a mean.
    """

    rows: list[Row]

    @property
    def columns(self) -> list[str]:
        """The name of every column."""
        return list(dict.fromkeys(column for row in self.rows for column in row))

    @property
    def measures(self) -> list[str]:
        """The numeric columns that hold any value."""
        return [
            column
            for column in self.columns
            if column not in _NOT_MEASURES
            and not any(isinstance(value, str) for value in self.column(column))
            and not all(math.isnan(value) for value in self.column(column))
        ]

    def column(self, name: str) -> list[Any]:
        """One value for each run, NaN where it has none.

        Parameters
        ----------
        name : One of `columns`.

        Returns
        -------
        A list in the order of `rows`.
        """
        return [row.get(name, math.nan) for row in self.rows]

    def where(self, **values: object) -> Self:
        """The runs that have these values, as in `study.where(method="kmeans")`.

        Parameters
        ----------
        **values : A value for each of some columns.

        Returns
        -------
        A smaller study.
        """
        self._check_columns(values)
        return type(self)([row for row in self.rows if values.items() <= row.items()])

    def estimate(self, measure: str) -> Estimate:
        """The mean of `measure` over the runs that have it, with its interval.

        Runs of one data set are not independent of each other. So where there are several data
        sets, each counts once, by its own mean; and if failures leave one without a value, the
        estimate is NaN, since a mean of the others would flatter the method.

        Parameters
        ----------
        measure : One of `measures`.

        Returns
        -------
        The `mean`, and the `low` and `high` ends of its 95% Student's t interval.
        """
        groups = self._groups(["dataset"]).values()
        if len(groups) == 1:
            return Estimate.of(value for value in self.column(measure) if not math.isnan(value))
        means = ((group.estimate(measure).mean, any(group.column("failed"))) for group in groups)
        scored_anyway = measure in CHANCE  # So only a data set without its truth lacks a value.
        return Estimate.of(
            mean for mean, failed in means if not math.isnan(mean) or (failed and not scored_anyway)
        )

    def mean(self, measure: str, **values: object) -> float:
        """The mean of `measure` over the runs with these values, as `estimate` takes it.

        Parameters
        ----------
        measure : One of `measures`.
        **values : As for `where`.

        Returns
        -------
        The mean, or NaN.
        """
        self._check_columns([measure])
        return self.where(**values).estimate(measure).mean

    def ranks(
        self, measure: str = "ari", *, higher_is_better: bool | None = None, alpha: float = 0.05
    ) -> Ranks:
        """Rank the methods on each data set by their mean over the seeds, and test what differs.

        In a study of one data set the seeds are the blocks, and the result speaks of that set
        alone. A method without a value ranks last.

        Parameters
        ----------
        measure : The column to compare.
        higher_is_better : Needed for `n_clusters` and for a measure of your own.
        alpha : The level of the tests.

        Returns
        -------
        One row a method, best first, with the tests, tables and diagram.
        """
        if measure not in self.measures:
            raise unknown_name("measure", measure, self.measures)
        higher = _HIGHER_IS_BETTER.get(measure) if higher_is_better is None else higher_is_better
        if higher is None:
            raise InputError(f"To rank by {measure!r}, give higher_is_better=True or False.")
        if not 0 < alpha < 1:
            raise InputError(f"alpha must lie between 0 and 1, not {alpha!r}.")
        methods = list(dict.fromkeys(self.column("method")))
        if len(methods) < 2:
            raise InputError("Ranks need at least two methods.")
        block = "dataset" if len(set(self.column("dataset"))) > 1 else "seed"
        blocks = self._groups([block]).values()
        scores = np.array([[runs.mean(measure, method=m) for m in methods] for runs in blocks])
        scores = scores[~np.isnan(scores).all(axis=1)]
        plural = "data sets" if block == "dataset" else "seeds"
        return Ranks(scores, methods, measure, plural, higher_is_better=higher, alpha=alpha)

    def summary(self, by: Sequence[str] = ("dataset", "method")) -> list[Row]:
        """A row for each group: `runs`, `failures`, and each measure's mean, `_low` and `_high`.

        Parameters
        ----------
        by : The columns that define the groups.

        Returns
        -------
        A list of dicts, for `pandas.DataFrame`.
        """
        rows, measures = [], self.measures
        for key, group in self._groups(by).items():
            row: Row = dict(zip(by, key, strict=True))
            row |= {"runs": len(group.rows), "failures": sum(group.column("failed"))}
            for measure in measures:
                names = (measure, f"{measure}_low", f"{measure}_high")
                row |= zip(names, group.estimate(measure), strict=True)
            rows.append(row)
        return rows

    def table(
        self, by: Sequence[str] = ("dataset", "method"), measures: Sequence[str] | None = None
    ) -> str:
        """The summary as a Markdown table, each mean with half the width of its interval.

        Parameters
        ----------
        by : The columns that define the groups.
        measures : The columns to show; by default, all.

        Returns
        -------
        The table's text.
        """
        return markdown_table(self._lines(by, measures))

    def latex(
        self, by: Sequence[str] = ("dataset", "method"), measures: Sequence[str] | None = None
    ) -> str:
        """`table` as a LaTeX `tabular`, for the booktabs package.

        Parameters
        ----------
        by : The columns that define the groups.
        measures : The columns to show; by default, all.

        Returns
        -------
        The table's source.
        """
        return latex_table(self._lines(by, measures), n_names=len(by))

    def failures(self) -> list[str]:
        """A sentence for each method that failed on a data set, with the first cause."""
        return [
            f"{method} failed on {dataset} in {len(failed)} of {len(group.rows)} runs. "
            f"Seed {failed[0]['seed']}: {failed[0]['error']}"
            for (dataset, method), group in self._groups(["dataset", "method"]).items()
            if (failed := group.where(failed=True).rows)
        ]

    def __repr__(self) -> str:
        return self.table()

    def _lines(self, by: Sequence[str], measures: Sequence[str] | None) -> list[list[object]]:
        shown = self.measures if measures is None else measures
        lines: list[list[object]] = [[*by, *shown, "failures"]]
        for key, group in self._groups(by).items():
            failures = f"{sum(group.column('failed'))} of {len(group.rows)}"
            lines.append([*key, *map(group.estimate, shown), failures])
        return lines

    def _groups(self, by: Sequence[str]) -> dict[tuple[Any, ...], Self]:
        self._check_columns(by)
        groups = defaultdict(list)
        for row in self.rows:
            groups[tuple(row.get(column) for column in by)].append(row)
        return {key: type(self)(rows) for key, rows in groups.items()}

    def _check_columns(self, names: Iterable[str]) -> None:
        columns = self.columns
        for name in names:
            if columns and name not in columns:
                raise unknown_name("column", name, columns)
