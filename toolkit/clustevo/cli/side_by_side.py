"""Two rows of a table, next to each other in the terminal."""

from typing import Any

import numpy as np
import pyarrow as pa
import rich.box
import rich.console
import rich.table
from rich.text import Text

from clustevo.files.printable import printable
from clustevo.files.tables.table import Table
from clustevo.kit.arrays import dense

_MOST_LINES, _MOST_CHARACTERS = 14, 300
_INSPECTED_ROWS = 500


class SideBySide:
    """Shows the columns that are not clustered, such as a text, and the features that differ most.

    The true classes are never shown.
    """

    def __init__(self, table: Table) -> None:
        self._table, self._names = table, table.kept_names()
        self._console = rich.console.Console(stderr=True)
        others = {} if table.others is None else table.others.take(table.kept).columns
        self._others = {n: column for n, column in others.items() if table.unused[n] != "truth"}
        step = -(-len(self._names) // _INSPECTED_ROWS)
        self._spreads = np.array(list(map(_spread, self._features(np.s_[::step]))))

    def show(self, title: str, first: int, second: int) -> None:
        """Print the two rows under `title`."""
        rows = [first, second]
        lines = [(name, *column.take(rows).to_pylist()) for name, column in self._others.items()]
        lines.sort(key=lambda line: not isinstance(line[1], str))
        features = self._features(rows)
        room = max(_MOST_LINES - len(lines), _MOST_LINES // 2)
        gaps = np.nan_to_num(np.array(list(map(_spread, features))) / self._spreads.clip(1e-300))
        shown = np.sort(np.argsort(-gaps, kind="stable")[:room])
        lines = lines[: _MOST_LINES - len(shown)]
        lines += [(self._table.features[column], *features[column]) for column in shown]

        grid = rich.table.Table(box=rich.box.SIMPLE_HEAD)
        prefix = "row " if self._table.ids is None else ""
        for header in (title, *(f"{prefix}{name}" for name in self._names.take(rows).to_pylist())):
            grid.add_column(_cell(header), overflow="fold")
        for line in lines:
            grid.add_row(*map(_cell, line))
        if n_hidden := len(features) + len(self._others) - len(lines):
            grid.caption = f"and {n_hidden:,} more columns"
        self._console.print(grid)

    def _features(self, rows: Any) -> list[Any]:
        """Each feature's cells in `rows`."""
        X = self._table.X
        if isinstance(X, pa.Table):
            return [column.to_pylist() for column in X.take(np.arange(len(X))[rows]).columns]
        return list(dense(X[rows]).T)


def _spread(cells: Any) -> float:
    """The standard deviation of numbers; for categories, 1 if they differ."""
    if isinstance(cells, list) and not all(isinstance(cell, int | float | None) for cell in cells):
        return float(len(set(cells)) > 1)
    numbers = np.array(cells, np.float64)
    return float(numbers[finite].std()) if (finite := np.isfinite(numbers)).any() else 0.0


def _cell(value: object) -> Text:
    """As plain text: neither markup nor a control character in it has any effect."""
    if isinstance(value, float | np.floating):
        value = None if np.isnan(value) else f"{value:.7g}"
    text = "" if value is None else " ".join(str(value).split())
    return Text(printable(text[:_MOST_CHARACTERS] + "…" * (len(text) > _MOST_CHARACTERS)))
