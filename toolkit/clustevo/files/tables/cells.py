"""Writing tables, so that text from the user's file stays text."""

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
    # Arrow's writer quotes every string, and Python's leaves a carriage return unquoted.
    file.write(",".join(_csv_cells(pa.array(list(columns))).to_pylist()).encode() + b"\n")
    for block in pa.table(columns).to_batches(_BLOCK_ROWS):
        lines = pc.binary_join_element_wise(*map(_csv_cells, block.columns), ",")
        file.write("\n".join([*lines.to_pylist(), ""]).encode())


def _csv_cells(column: Column) -> Column:
    cells = column.cast(pa.string()).fill_null("")
    if pa.types.is_primitive(column.type):
        return cells
    cells = defused(cells)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, '[",\r\n]'), quoted, cells)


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
