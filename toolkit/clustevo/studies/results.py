"""The table that a study gives, and its means and intervals."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import attrs
import numpy as np
from scipy.special import stdtrit

from clustevo.errors import unknown_name

Row: TypeAlias = dict[str, Any]

SCORES = ("ari", "nmi", "davies_bouldin", "violations", "n_clusters", "seconds")
_NOT_MEASURES = ("dataset", "method", "seed", "failed", "error")


class Estimate(NamedTuple):
    """A mean with its 95% Student's t interval. What too few values cannot tell is NaN."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Iterable[float]) -> Self:
        """The estimate from those of `values` that are not NaN."""
        known = np.array([value for value in values if not math.isnan(value)], np.float64)
        if len(known) < 2 or not np.isfinite(known).all():
            return cls(float(known.mean()) if len(known) else math.nan, math.nan, math.nan)
        margin = stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / math.sqrt(len(known))
        mean = float(known.mean())
        return cls(mean, mean - float(margin), mean + float(margin))

    def __str__(self) -> str:
        if math.isnan(self.mean):
            return "-"
        margin = self.high - self.mean
        return f"{self.mean:.3f}" if math.isnan(margin) else f"{self.mean:.3f} ± {margin:.3f}"


@attrs.frozen(repr=False)
class Study:
    """One row for each data set, method and seed. `pandas.DataFrame(study.rows)` takes them.

    A row holds `dataset`, `method`, `seed`, `ari`, `nmi`, `davies_bouldin`, `violations` (the share
    of the pairs), `n_clusters`, `seconds`, `failed`, `error`, and any measures of your own.
    """

    rows: list[Row]

    @property
    def columns(self) -> list[str]:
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
        """One value for each run, NaN where it has none."""
        return [row.get(name, math.nan) for row in self.rows]

    def where(self, **values: object) -> Self:
        """The runs that have these values, as in `study.where(method="kmeans")`."""
        self._check_columns(values)
        return type(self)([row for row in self.rows if values.items() <= row.items()])

    def estimate(self, measure: str) -> Estimate:
        """The mean of `measure` over the runs that have it, with its interval.

        Runs of one data set are not independent of each other. So where there are several data
        sets, each counts once, by its own mean.
        """
        groups = self._groups(["dataset"]).values()
        if len(groups) == 1:
            return Estimate.of(self.column(measure))
        return Estimate.of(group.estimate(measure).mean for group in groups)

    def mean(self, measure: str, **values: object) -> float:
        """The mean of `measure` over the runs with these values. Failed runs do not count."""
        self._check_columns([measure])
        return self.where(**values).estimate(measure).mean

    def summary(self, by: Sequence[str] = ("dataset", "method")) -> list[Row]:
        """A row for each group: `runs`, `failures`, and each measure's mean, `_low` and `_high`."""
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
        """The summary as a Markdown table, each mean with half the width of its interval."""
        shown = self.measures if measures is None else measures
        lines: list[list[object]] = [[*by, *shown, "failures"]]
        for key, group in self._groups(by).items():
            failures = f"{sum(group.column('failed'))} of {len(group.rows)}"
            lines.append([*key, *map(group.estimate, shown), failures])
        return markdown_table(lines)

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


def markdown_table(lines: Sequence[Sequence[object]]) -> str:
    """A header and rows, aligned so that they also read well on a terminal."""
    cells = [[_printable(cell) for cell in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells)


def _printable(cell: object) -> str:
    text = str(cell)
    return (text if text.isprintable() else repr(text)).replace("|", r"\|")
