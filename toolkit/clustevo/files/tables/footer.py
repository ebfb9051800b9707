"""What people put below a table: empty rows, remarks and totals."""

import re

import numpy as np
import pyarrow as pa

from clustevo.files.tables.numbers import NumberReader, looks_like_number
from clustevo.files.tables.sheet import Sheet

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)
_JUDGED_COLUMNS = 20


def without_footer(sheet: Sheet, decimal: str | None) -> Sheet:
    """The sheet down to its last row of data. Empty rows among the data keep their place."""
    sheet = _without_empty_end(_without_remarks(sheet))
    if len(sheet) and _ends_in_totals(sheet, decimal):
        sheet = _without_empty_end(_above(sheet, len(sheet) - 1, "the totals"))
    return sheet


def _above(sheet: Sheet, row: int, what: str) -> Sheet:
    rows = np.arange(len(sheet)) < row
    return sheet.take(rows, f"Skipped {what} on {sheet.places(~rows)}.")


def _without_empty_end(sheet: Sheet) -> Sheet:
    filled = np.flatnonzero(~sheet.blank_rows())
    return _above(sheet, filled.max(initial=-1) + 1, "the empty rows below the table,")


def _without_remarks(sheet: Sheet) -> Sheet:
    """Less the text that stands alone in the first column, parted from the table by a gap."""
    full = np.flatnonzero(~sheet.blank_rows(first_column=1))
    if not len(full) or (end := full[-1] + 1) == len(sheet):
        return sheet
    cells = sheet.text(next(iter(sheet.columns)))[end:].to_pylist()
    parted = not cells[0] or sheet.lines[end] > sheet.lines[end - 1] + 1
    words = [cell for cell in cells if cell]
    if parted and words and all(" " in cell and not looks_like_number(cell) for cell in words):
        return _above(sheet, end, "the text below the table,")
    return sheet


def _ends_in_totals(sheet: Sheet, decimal: str | None) -> bool:
    """Whether the last row is called a total, and is one."""
    names = list(sheet.columns)[:_JUDGED_COLUMNS]
    texts = (sheet.columns[name] for name in names if sheet.columns[name].type == pa.string())
    if not any(_TOTAL.fullmatch(column[-1].as_py()) for column in texts):
        return False
    reader = NumberReader(sheet, names, decimal)
    columns = [numbers.values for name in names if (numbers := reader.read(name))]
    return any(
        values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3)
        for values in columns
    )
