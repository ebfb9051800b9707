"""From a table's columns to a matrix of numbers."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import attrs
import numpy as np

from clustevo.errors import InputError
from clustevo.kit.arrays import Bools, Floats, Ints
from clustevo.values.tags import tagged

MOST_LEVELS = 100
"""A category keeps this many levels, the most frequent. The others count as empty cells."""

_FEW_LEVELS = 10  # So few different texts are categories, however few the rows.


class Column(NamedTuple):
    """One column of a table, with NaN for an empty cell.

    Its kind is "number", "date" (in days), or else "category" or "text", whose values are
    positions in `levels`. A column is "text" unless its type says that it is a category.
    """

    kind: str
    values: Floats
    levels: tuple[str, ...] = ()

    def per_level(self, values: Sequence[float] | Floats) -> Floats:
        """For each cell, its level's entry of `values`."""
        codes = np.nan_to_num(self.values, nan=-1).astype(np.int64)
        return np.append(values, np.nan)[codes]


@tagged("Columns")
@attrs.frozen(eq=False)
class Columns:
    """How each column of the input becomes numbers. A category becomes 0/1 indicators.

    Attributes
    ----------
    names : Each column's name, or its position as text.
    kinds : For each, "number", "date", "category", or "unused" if it holds ids or nothing.
    levels : For each, the categories that have an indicator.
    """

    names: tuple[str, ...]
    kinds: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]

    @classmethod
    def numbers(cls, names: Sequence[str]) -> Self:
        """Columns that are all numbers."""
        return cls(tuple(names), ("number",) * len(names), ((),) * len(names))

    @classmethod
    def of(cls, names: Sequence[str], columns: Sequence[Column]) -> Self:
        """What `columns` are found to hold."""
        kinds = tuple(map(_kind, names, columns))
        if set(kinds) == {"unused"}:
            raise InputError("X has no column to cluster: all are empty, ids or free text.")
        levels = (
            _frequent_levels(column) if kind == "category" else ()
            for kind, column in zip(kinds, columns, strict=True)
        )
        return cls(tuple(names), kinds, tuple(levels))

    @property
    def all_numbers(self) -> bool:
        """Whether the matrix has the input's own columns."""
        return set(self.kinds) == {"number"}

    @property
    def sources(self) -> Ints:
        """For each column of the matrix, the column of the input that it comes from."""
        widths = [
            len(levels) or int(kind != "unused")
            for kind, levels in zip(self.kinds, self.levels, strict=True)
        ]
        return np.repeat(np.arange(len(widths)), widths)

    @property
    def indicators(self) -> Bools:
        """Which columns of the matrix stand for a level of a category."""
        return np.array([kind == "category" for kind in self.kinds])[self.sources]

    @property
    def output_names(self) -> list[str]:
        """A name for each column of the matrix, such as "age" or "island=Dream"."""
        return [
            f"{name}={level}" if levels else name
            for name, kind, levels in zip(self.names, self.kinds, self.levels, strict=True)
            if kind != "unused"
            for level in levels or [""]
        ]

    def encode(self, columns: Sequence[Column]) -> Floats:
        """The matrix. An empty cell or an unseen category is NaN in all of its columns."""
        parts = [
            _indicators(column, levels) if levels else _numbers(name, kind, column)
            for name, kind, levels, column in zip(
                self.names, self.kinds, self.levels, columns, strict=True
            )
            if kind != "unused"
        ]
        return np.column_stack(parts)


def as_text(value: Any) -> str:
    """A level's name, which is the same for 3 and 3.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _kind(name: str, column: Column) -> str:
    n_filled = np.count_nonzero(~np.isnan(column.values))
    if not n_filled:
        return "unused"
    if not column.levels:
        return column.kind
    n_levels = len(column.levels)
    mostly_distinct = n_levels > max(n_filled / 2, _FEW_LEVELS)
    parsed = _parsed(column.levels)
    n_numbers = np.count_nonzero(~np.isnan(parsed))
    codes = any(level[:1] == "0" and level[1:2].isdigit() for level in column.levels)
    if column.kind == "text" and not codes:
        ids = n_levels == n_filled > _FEW_LEVELS and (parsed == parsed.round()).all()
        if n_numbers == n_levels and not ids:
            return "number"
        if max(0.8 * n_levels, _FEW_LEVELS) < n_numbers < n_levels:
            _numbers(name, "number", column)  # Raises, and names the stray text.
    return "unused" if mostly_distinct else "category"


def _frequent_levels(column: Column) -> tuple[str, ...]:
    counts = np.bincount(column.values[~np.isnan(column.values)].astype(np.int64))
    by_count = sorted(zip(-counts, column.levels, strict=True))
    return tuple(sorted(level for _, level in by_count[:MOST_LEVELS]))


def _parsed(levels: Sequence[str]) -> Floats:
    """Each text as a number, or NaN."""
    numbers = np.full(len(levels), np.nan)
    for position, level in enumerate(levels):
        try:
            numbers[position] = float(level)
        except ValueError:
            continue
    return numbers


def _numbers(name: str, kind: str, column: Column) -> Floats:
    values = column.per_level(_parsed(column.levels)) if column.levels else column.values
    if (stray := np.isnan(values) & ~np.isnan(column.values)).any():
        raise InputError(
            f"Column {name!r} holds {kind}s, but row {stray.argmax()} holds "
            f"{column.levels[int(column.values[stray][0])]!r}. Correct that cell, or empty it."
        )
    if (kind == "date") != (column.kind == "date") and not np.isnan(values).all():
        raise InputError(f"Column {name!r} held {kind}s at fit, and now holds {column.kind}s.")
    return values


def _indicators(column: Column, levels: tuple[str, ...]) -> Floats:
    if not column.levels:  # Numbers, where the fit had a category of numbers.
        distinct, codes = np.unique(column.values, return_inverse=True)
        column = Column("category", codes.astype(float), tuple(map(as_text, distinct.tolist())))
    positions = {level: position for position, level in enumerate(levels)}
    found = column.per_level([positions.get(level, np.nan) for level in column.levels])[:, None]
    return np.where(np.isnan(found), np.nan, found == np.arange(len(levels)))
