"""Writing tables, so that text from the user's file stays text."""

import csv
import io
from collections.abc import Mapping
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from clustevo.files.tables.sheet import Column

_BLOCK_ROWS = 1 << 16


def defused(cells: Column) -> Column:
    """Strings with an apostrophe before each that a spreadsheet would run as a formula."""
    formula = pc.and_not(
        pc.match_substring_regex(cells, r"^\s*[=+@-]"),
        pc.match_substring_regex(cells, r"^[-+]?\d*\.?\d+$"),
    )
    return pc.if_else(formula, pc.binary_join_element_wise("'", cells, ""), cells)


def write_csv(columns: Mapping[str, Column], file: BinaryIO) -> None:
    """Write UTF-8 CSV, with an empty cell for each null."""
    # Arrow's own writer would put every string, and the header, in quotes.
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    for block in pa.table(columns).to_batches(_BLOCK_ROWS):
        cells = (defused(c) if c.type == pa.string() else c.cast(pa.string()) for c in block)
        writer.writerows(zip(*(column.to_pylist() for column in cells), strict=True))
    text.detach()  # Flushes, and leaves `file` open.


def write_xlsx(columns: Mapping[str, Column], file: BinaryIO) -> None:
    """Write a workbook, whose text cells keep an id such as 007 as CSV cannot."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        page = book.add_worksheet()
        for position, (name, column) in enumerate(columns.items()):
            page.write_string(0, position, name)
            write = page.write_string if column.type == pa.string() else page.write_number
            for row, cell in enumerate(column.to_pylist(), 1):
                if cell is not None:
                    write(row, position, cell)
    file.write(content.getvalue())
