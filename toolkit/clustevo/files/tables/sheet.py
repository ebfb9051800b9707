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

ROW_INDEX = "row index"

_NAMED_ROWS = 10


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
    """Columns by name, the line that each row came from, and notes on how they were read.

    Attributes
    ----------
    untrimmed : The columns that had blanks around a cell, as they were written.
    set_aside : Why the format itself marks a column as no feature, such as a data frame's index.
    separator : That of delimited text.
    """

    source: str
    columns: dict[str, Column]
    lines: Ints
    has_header: bool = True
    line_word: str = "line"
    notes: tuple[str, ...] = ()
    untrimmed: dict[str, Column] = attrs.field(factory=dict)
    set_aside: dict[str, str] = attrs.field(factory=dict)
    separator: str | None = None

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
        """A sheet with trimmed text and distinct names. Without `lines`, rows count from 0."""
        if not columns:
            raise InputError(f"{source} is empty.")
        named = dict(zip(_distinct(names or [""] * len(columns)), columns, strict=True))
        untrimmed = {}
        for name, column in named.items():
            if (
                column.type == pa.string()
                and (trimmed := pc.utf8_trim_whitespace(column)) != column
            ):
                named[name], untrimmed[name] = trimmed, column
        # Data frames, in pandas and in R, leave the columns of their index unnamed.
        n_unnamed = next((position for position, name in enumerate(names or ()) if name), 0)
        index = dict.fromkeys(list(named)[:n_unnamed], ROW_INDEX)
        lines = np.arange(len(columns[0])) if lines is None else lines
        has_header = names is not None
        return cls(source, named, lines, has_header, line_word, tuple(notes), untrimmed, index)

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
        column = self.columns[name]
        try:
            text = float_text(column) if pa.types.is_floating(column.type) else column
            return text.cast(pa.string()).fill_null("")
        except pa.ArrowException as error:
            raise InputError(f"{self.source}: column {name!r} is not text: {error}") from error

    def verbatim(self, name: str) -> Column:
        """A column as strings, with the blanks that were written around them."""
        return self.untrimmed[name] if name in self.untrimmed else self.text(name)

    def place(self, row: int, name: str | None = None) -> str:
        """Where a row or a cell is, for a message."""
        return f"{self.line_word} {self.lines[row]}" + (f", column {name!r}" if name else "")

    def cell_error(self, row: int, name: str, complaint: str) -> InputError:
        """An error that names a cell and quotes it."""
        cell = self.columns[name][int(row)].as_py()
        return InputError(f"{self.source}, {self.place(row, name)}: {cell!r:.80} {complaint}")

    def take(self, rows: Bools, *notes: str) -> Self:
        """The sheet with only these rows, and with more notes."""
        if rows.all():
            return self
        keep = pa.array(rows)
        return attrs.evolve(
            self,
            columns={name: column.filter(keep) for name, column in self.columns.items()},
            untrimmed={name: column.filter(keep) for name, column in self.untrimmed.items()},
            lines=self.lines[rows],
            notes=(*self.notes, *notes),
        )

    def places(self, rows: Bools) -> str:
        """Where the first few of these rows are, for a message."""
        lines = self.lines[rows]
        more = f" and {len(lines) - _NAMED_ROWS:,} more" if len(lines) > _NAMED_ROWS else ""
        listed = ", ".join(map(str, lines[:_NAMED_ROWS]))
        return f"{self.line_word}{'s' * (len(lines) > 1)} {listed}{more}"

    def blank_rows(self, first_column: int = 0) -> Bools:
        """Whether each row is empty from that column on. Only cells of text count as empty."""
        blank = np.ones(len(self), bool)
        for column in list(self.columns.values())[first_column:]:
            blank &= column.type == pa.string() and as_mask(pc.equal(column, ""))
            if not blank.any():
                break
        return blank


def float_text(numbers: Column) -> Column:
    """Floats as strings. Whole ones, which may be ids, are written out in full; NaN is null."""
    values = np.asarray(numbers.cast(pa.float64()))
    whole = (np.abs(values) < 2**63) & (values == np.trunc(values))
    digits = pa.array(np.where(whole, values, 0).astype(np.int64), mask=np.isnan(values))
    plain = pa.array(whole | np.isnan(values))
    return pc.if_else(plain, digits.cast(pa.string()), numbers.cast(pa.string()))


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
