"""Cells as numbers and as labels, however people write them."""

import functools
import re
from collections.abc import Iterable

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustevo.errors import InputError
from clustevo.files.tables.sheet import Column, Sheet, as_mask, float_text
from clustevo.kit.arrays import ABSENT, Bools, Floats, Labels

_UNKNOWN = ("", "na", "n/a", "#n/a", "nan", "null", "<na>", "?")
NO_NUMBER = frozenset({*_UNKNOWN, "none", "-", "--", "–", "."})
"""What people write, in any case, where a number is missing."""

UNCALCULATED = "#UNCALCULATED!"
"""Stands in a workbook's cell for a formula whose value was never stored."""

_FORMULA_ERROR = r"^#([A-Z][A-Z/0_]+[!?]|####+)$"  # As #DIV/0!, in any language.
_TRUTHS, _FALSEHOODS = ("true", "wahr", "vrai"), ("false", "falsch", "faux")
_NUMBER_KINDS = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)
_OTHER_MARK = {".": ",", ",": "."}
_GAPS = " \u00a0\u202f'’"  # Between thousands.


def _digits(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_OTHER_MARK[decimal]}{_GAPS}]\d{{3}})+"
    return rf"(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


def _written(digits: str) -> str:
    """The pattern of `digits` with a sign, and a currency or per cent sign."""
    unit = f"[{_GAPS}]?[$€£¥%][{_GAPS}]?"
    return rf"^[-+−]?(?:{unit}[-−]?{digits}|{digits}(?:{unit})?|(?i:inf|infinity))$"


_NUMBER = {decimal: _written(_digits(decimal)) for decimal in _OTHER_MARK}
_EITHER = f"(?:{_digits('.')}|{_digits(',')})"
# Meant as a number, though perhaps not one that can be used: "(5)", "5-", "<5".
_MEANT_AS_NUMBER = _written(f"[(<>~]?{_EITHER}[-)]?")
_WITH_UNIT = rf"^[-+−]?{_EITHER}[{_GAPS}]?(?P<unit>[\pL°][\pL/²³]{{0,5}})$"
_meant_as_number = re.compile(_MEANT_AS_NUMBER).match


def looks_like_number(cell: str) -> bool:
    return _meant_as_number(cell) is not None


@attrs.frozen(eq=False)
class Numbers:
    """A column's values, NaN where a cell is empty or `mistyped`."""

    values: Floats
    mistyped: Bools | None = None


class NumberReader:
    """Reads a sheet's columns. A cell such as "1,234" takes its meaning from the others."""

    def __init__(self, sheet: Sheet, names: Iterable[str], decimal: str | None = None) -> None:
        self._sheet = sheet
        self._given_decimal = decimal
        texts = [sheet.columns[name] for name in names if sheet.columns[name].type == pa.string()]
        self._cells = pa.chunked_array(texts, pa.string())
        self._has_commas = _any(_with_commas(self._cells), _MEANT_AS_NUMBER)

    def read(self, name: str) -> Numbers | None:
        """The column's numbers, or None if most of it is text."""
        column = self._sheet.columns[name]
        if any(is_kind(column.type) for is_kind in _NUMBER_KINDS):
            return Numbers(_floats(column))
        if pa.types.is_decimal(column.type) or pa.types.is_null(column.type):
            return Numbers(_floats(column.cast(pa.string())))
        if column.type != pa.string():
            return None
        if (values := _plain_floats(column)) is not None and self._decimal(name, column) == ".":
            return Numbers(values)
        empty, true = _is_one_of(column, NO_NUMBER), _is_one_of(column, _TRUTHS)
        if (empty | true | _is_one_of(column, _FALSEHOODS)).all():
            return Numbers(np.where(empty, np.nan, true))
        meant = as_mask(pc.match_substring_regex(column, f"{_MEANT_AS_NUMBER}|{_FORMULA_ERROR}"))
        if 2 * meant.sum() < (~empty).sum():
            return None
        decimal = self._decimal(name, column)
        valid = pc.match_substring_regex(column, _NUMBER[decimal])
        values = _written_floats(pc.if_else(valid, column, None), decimal)
        return Numbers(values, ~empty & ~as_mask(valid))

    def numbers(self, name: str, read: Numbers | None = None) -> Floats:
        """The column's values, NaN where empty. Text and infinities are errors."""
        read = read or self.read(name)
        if read is None:
            raise InputError(
                f"{self._sheet.source}: column {name!r} holds text, not numbers. Leave it out, or "
                "name it in --categories."
            )
        if read.mistyped is not None and read.mistyped.any():
            row, count = int(read.mistyped.argmax()), int(read.mistyped.sum())
            advice = "Correct the cell." if count == 1 else f"Correct the {count} such cells."
            _refuse_formula_errors(self._sheet, name)
            if row == 0 and self._sheet.line_word == "line":
                advice += " If this line holds units, delete it; if names, give --header-line."
            raise self._sheet.cell_error(row, name, f"is not a number. {advice}")
        infinite = np.isinf(read.values)
        if infinite.any():
            raise self._sheet.cell_error(int(infinite.argmax()), name, "is not a finite number.")
        return read.values

    def refuse_units(self, name: str) -> None:
        """Measurements such as "5.3 mm" must not be left out as text."""
        column = self._sheet.columns[name]
        if column.type != pa.string():
            return
        filled = ~_is_one_of(column, NO_NUMBER)
        found = pc.extract_regex(column.filter(pa.array(filled)), _WITH_UNIT)
        if not found.null_count and len(units := found.field("unit").unique()) == 1:
            advice = f"Remove {units[0].as_py()!r} from each cell, or --exclude the column."
            raise self._sheet.cell_error(int(filled.argmax()), name, f"has a unit. {advice}")

    @functools.cached_property
    def _file_decimal(self) -> str | None:
        return _decimal_shown_by(self._cells)

    def _decimal(self, name: str, column: Column) -> str:
        if self._given_decimal:
            return self._given_decimal
        points_are_unclear = self._may_group_with_points(column)
        if not (self._has_commas or points_are_unclear):
            return "."
        if decimal := _decimal_shown_by(column) or self._file_decimal:
            return decimal
        marks = "[.,]" if points_are_unclear else ","
        unclear = as_mask(pc.match_substring_regex(column, rf"\d{marks}\d"))
        if not unclear.any():
            return "."
        row = int(unclear.argmax())
        mark = "comma" if "," in column[row].as_py() else "point"
        raise self._sheet.cell_error(
            row,
            name,
            f"may have a decimal {mark} or a thousands {mark}. Say which mark is the decimal one "
            "with --decimal , or --decimal .",
        )

    def _may_group_with_points(self, column: Column) -> bool:
        """Whether "1.200" may be 1200: among semicolons, or where no program would write it so."""
        separator = self._sheet.separator
        if separator in (None, ",") or _decimal_shown_by(column[:100]) == ".":
            return False
        if separator == ";":
            return _any(column, r"\d\.\d")
        return _any(column, r"\.\d\d0$") and _any(column, r"^\d{3}$")


def category_cells(sheet: Sheet, name: str, unknown: Iterable[str] = ()) -> Column:
    """A column of classes as strings, null where it is empty or one of the `unknown` words."""
    _refuse_formula_errors(sheet, name)
    cells = whole_numbers_plain(sheet.text(name))
    normal = pc.utf8_normalize(cells, "NFKC")
    cells = cells.take(pc.index_in(normal, normal))  # Text that looks alike is spelt as at first.
    return pc.if_else(pa.array(_is_one_of(cells, (*_UNKNOWN, *unknown))), None, cells)


def ids_in(sheet: Sheet, name: str) -> Column:
    """A column of ids, as they were written."""
    _refuse_formula_errors(sheet, name)
    return sheet.verbatim(name)


def _refuse_formula_errors(sheet: Sheet, name: str) -> None:
    cells = sheet.text(name)
    broken = as_mask(pc.match_substring_regex(cells, _FORMULA_ERROR))
    if not broken.any():
        return
    if cells[row := int(broken.argmax())].as_py() != UNCALCULATED:
        raise sheet.cell_error(row, name, "is a formula's error. Correct the cell, or empty it.")
    raise InputError(
        f"{sheet.source}, {sheet.place(row, name)}: the formula has no stored value. "
        "Open the workbook in a spreadsheet, recalculate it and save it."
    )


def label_codes(sheet: Sheet, name: str, *, minus_one_is_unknown: bool = True) -> Labels:
    """A column of classes as 0, 1, ... in order of first appearance, with ABSENT for unknown."""
    cells = category_cells(sheet, name, ["-1"] if minus_one_is_unknown else [])
    return np.asarray(cells.dictionary_encode().indices.fill_null(ABSENT), np.int64)


def whole_numbers_plain(cells: Column) -> Column:
    """Strings with "12.0" and "1.2e+01", as programs export whole numbers, written "12"."""
    cells = pc.replace_substring_regex(cells, r"^([-+]?\d+)\.0+$", r"\1")
    dressed = pc.match_substring_regex(cells, r"^[-+]?\d+(\.\d+[eE][-+]?|[eE][-+])\d{1,2}$")
    if not pc.any(dressed).as_py():
        return cells
    return pc.if_else(dressed, float_text(pc.if_else(dressed, cells, None).cast("float64")), cells)


def _any(cells: Column, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _is_one_of(cells: Column, words: Iterable[str]) -> Bools:
    return as_mask(pc.is_in(pc.ascii_lower(cells), pa.array(words)))


def _with_commas(cells: Column) -> Column:
    return cells.filter(pc.match_substring(cells, ","))


def _decimal_shown_by(cells: Column) -> str | None:
    """The decimal mark of most cells that make sense with only one of the two."""
    point, comma = (as_mask(pc.match_substring_regex(cells, _NUMBER[mark])).sum() for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def _floats(column: Column) -> Floats:
    return np.asarray(column.cast(pa.float64(), safe=False))


def _plain_floats(cells: Column) -> Floats | None:
    try:
        cells[:1].cast(pa.float64())  # Arrow tries every cell before it reports the first failure.
        return _floats(cells)
    except pa.ArrowInvalid:
        return None


def _written_floats(cells: Column, decimal: str) -> Floats:
    bare = pc.replace_substring_regex(cells, f"[{_OTHER_MARK[decimal]}{_GAPS}$€£¥%]", "")
    bare = pc.replace_substring(pc.replace_substring(bare, "−", "-"), ",", ".")
    bare = pc.replace_substring_regex(bare, r"^[-+]-", "-")
    per_cent = as_mask(pc.match_substring(cells, "%").fill_null(False))
    return _floats(bare) / np.where(per_cent, 100, 1)
