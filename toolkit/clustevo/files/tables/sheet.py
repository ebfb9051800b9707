"""A file's cells in named columns, before any of them is given a meaning."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any, Self, TypeAlias

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustevo.errors import InputError, unknown_name
from clustevo.kit.arrays import Bools, Ints

Column: TypeAlias = Any
"""An Arrow array. Those that come from text hold trimmed strings."""


@attrs.frozen
class Layout:
    """How a file is written. Whatever is None is worked out from the file.

    Attributes
    ----------
    separator : The character between cells; a space stands for any run of blanks.
    decimal : "." or ",".
    encoding : The name of a Python codec.
    header_line : The line of the column names, from 1; or 0 if there is none.
    sheet : The worksheet's name.
    """

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_line: int | None = None
    sheet: str | None = None


@attrs.frozen(eq=False)
class Sheet:
    """Columns by name, the line that each row came from, and notes on how they were read."""

    source: str
    columns: dict[str, Column]
    lines: Ints
    has_header: bool = True
    line_word: str = "line"
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        source: str,
        names: Sequence[str] | None,
        columns: Sequence[Column],
        lines: Ints | None = None,
        notes: Sequence[str] = (),
        line_word: str = "row",
    ) -> Self:
        """A sheet with distinct column names. Without `lines`, rows are counted from 0."""
        if not columns:
            raise InputError(f"{source} is empty.")
        named = dict(zip(_distinct(names or [""] * len(columns)), columns, strict=True))
        lines = np.arange(len(columns[0])) if lines is None else lines
        return cls(source, named, lines, names is not None, line_word, tuple(notes))

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> str:
        """The column that `name` stands for, if need be in another case."""
        if name in self.columns:
            return name
        alike = [known for known in self.columns if _folded(known) == _folded(name)]
        if len(alike) != 1:
            raise InputError(f"{self.source}: {unknown_name('column', name, self.columns)}")
        return alike[0]

    def find_all(self, lists: Sequence[str]) -> list[str]:
        """The columns in `lists`, each a name, or several names with commas between them."""
        parts = [[entry] if entry in self.columns else entry.split(",") for entry in lists]
        return list(dict.fromkeys(self.find(name) for names in parts for name in names))

    def text(self, name: str) -> Column:
        """A column as strings, with "" for an empty cell."""
        try:
            return self.columns[name].cast(pa.string()).fill_null("")
        except pa.ArrowException as error:
            raise InputError(f"{self.source}: column {name!r} is not text: {error}") from error

    def place(self, row: int, name: str | None = None) -> str:
        """Where a row or a cell is, for a message."""
        return f"{self.line_word} {self.lines[row]}" + (f", column {name!r}" if name else "")

    def cell_error(self, row: int, name: str, complaint: str) -> InputError:
        """An error that names a cell and quotes it."""
        cell = self.columns[name][int(row)].as_py()
        return InputError(f"{self.source}, {self.place(row, name)}: {cell!r:.80} {complaint}")

    def without_last_row(self, note: str) -> Self:
        columns = {name: column[:-1] for name, column in self.columns.items()}
        return attrs.evolve(self, columns=columns, lines=self.lines[:-1], notes=(*self.notes, note))


def without_blank_rows(columns: Sequence[Column], lines: Ints) -> tuple[list[Column], Ints]:
    """Columns of strings, less the rows in which every cell is empty."""
    filled = np.zeros(len(lines), bool)
    for column in columns:
        filled |= as_mask(pc.not_equal(column, ""))
        if filled.all():
            return list(columns), lines
    keep = pa.array(filled)
    return [column.filter(keep) for column in columns], lines[filled]


def as_mask(flags: Column) -> Bools:
    """Arrow's booleans as NumPy's."""
    return np.asarray(flags, bool)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _distinct(names: Sequence[str]) -> list[str]:
    distinct: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, name in enumerate(names, 1):
        stem = candidate = name or f"column{position}"
        while candidate in distinct:
            repeats[stem] += 1
            candidate = f"{stem}.{repeats[stem]}"
        distinct[candidate] = None
    return list(distinct)
