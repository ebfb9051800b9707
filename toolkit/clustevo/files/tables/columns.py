"""What a column is good for: a feature, a name for the rows, or hints."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustevo.files.tables.numbers import NumberReader, label_codes
from clustevo.files.tables.sheet import Column, Layout, Sheet
from clustevo.kit.arrays import Floats, Labels

_ID_NAME = re.compile(
    r"(?i:(.*[_ .-])?id|index|row|no\.?|nr\.?|#|unnamed: 0|__index_level_0__)|.*[a-z](ID|Id)"
)
_DATE_NAME = re.compile(r"(?<![a-z])(date|datum)(?![a-z])", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)


def ends_in_totals(sheet: Sheet, layout: Layout) -> bool:
    """Whether the last row is called a total, and is one."""
    names = list(sheet.columns)[:20]
    if not any(_TOTAL.fullmatch(str(sheet.columns[name][-1])) for name in names):
        return False
    reader = NumberReader(sheet, names, layout.decimal)
    columns = [numbers.values for name in names if (numbers := reader.read(name))]
    return any(
        values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3)
        for values in columns
    )


def chosen_features(sheet: Sheet, names: Sequence[str], layout: Layout) -> dict[str, Floats]:
    """The values of columns that must all be numbers."""
    reader = NumberReader(sheet, names, layout.decimal)
    return {name: reader.numbers(name) for name in names}


def find_features(
    sheet: Sheet, names: Sequence[str], layout: Layout
) -> tuple[dict[str, Floats], dict[str, str]]:
    """The values of the columns that are features, and why the others are not."""
    reader = NumberReader(sheet, names, layout.decimal)
    values, rejected = {}, {}
    alone = len(sheet.columns) == 1
    for name in names:
        read = reader.read(name)
        if read is None:
            reader.refuse_units(name)
            rejected[name] = "text"
        elif np.isnan(column := reader.numbers(name, read)).all():
            rejected[name] = "empty"
        elif _numbers_rows(name, column) and not alone:
            rejected[name] = "row counter"
        elif _DATE_NAME.search(name) and _is_serial_date(column):
            rejected[name] = "dates"
        elif _is_code(sheet.columns[name], column):
            rejected[name] = "codes with leading zeros"
        else:
            values[name] = column
    return values, rejected


def _is_serial_date(values: Floats) -> bool:
    """Whether a spreadsheet would show every value as a day from 1927 to 2119."""
    return bool(np.nanmin(values) > 10_000 and np.nanmax(values) < 80_000)


def _is_code(column: Column, values: Floats) -> bool:
    """Whether the cells are digits of one length, padded with zeros like "007"."""
    if column.type != pa.string() or not column[0].as_py().isdigit():
        return False
    shortest, longest = pc.min_max(pc.utf8_length(column)).as_py().values()
    padded = shortest == longest > 1 and values.min() < 10.0 ** min(longest - 1, 99)
    return bool(padded and pc.all(pc.utf8_is_digit(column)).as_py())


def _numbers_rows(name: str, values: Floats) -> bool:
    """Whether the column counts the rows, or is called an id and differs in each."""
    if len(values) < 3 or not values[0].is_integer():
        return False
    if _ID_NAME.fullmatch(name):
        return bool((values % 1 == 0).all()) and len(np.unique(values)) == len(values)
    return bool((np.diff(values) == 1).all())


def class_hints(sheet: Sheet, name: str) -> Labels:
    """A column of partial labels. Two spellings of one class would be kept apart, so they fail."""
    codes = label_codes(sheet, name)
    _, firsts = np.unique(codes, return_index=True)
    spellings: dict[str, str] = {}
    cells = sheet.text(name)
    for row in firsts[codes[firsts] >= 0]:
        cell = cells[int(row)].as_py()
        if (earlier := spellings.setdefault(cell.casefold().rstrip("."), cell)) != cell:
            raise sheet.cell_error(
                row, name, f"is almost {earlier!r}. Spell them alike, or clearly differently."
            )
    return codes
