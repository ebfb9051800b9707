"""Spreadsheets: xlsx, xls and ods."""

import io
import re
import zipfile
from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa

from clustevo.errors import InputError, unknown_name
from clustevo.files.source import check_size, reading
from clustevo.files.tables.header import HEAD_ROWS, CellTest, find_start
from clustevo.files.tables.numbers import UNCALCULATED
from clustevo.files.tables.sheet import Layout, Sheet

_FORMULA = re.compile(
    rb'<c r="(?P<column>[A-Z]+)(?P<row>\d+)"(?P<type>[^<>]*)>\s*<f\b[^<>]*(?:/>|>[^<]*</f>)'
    rb"\s*(?:<v>(?P<value>[^<]*))?"
)


def read_workbook(content: bytes, source: str, layout: Layout, is_value: CellTest | None) -> Sheet:
    """The table on the worksheet that `layout` names, or else on the first that holds one."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with reading(source, "a workbook (xlsx, xls or ods)"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if layout.sheet is not None and layout.sheet not in book.sheet_names:
            raise unknown_name("sheet", layout.sheet, book.sheet_names)
        wanted = [layout.sheet] if layout.sheet else names
        page = _first_table(book.get_sheet_by_name(n, load_merged_cells=False) for n in wanted)
        if page is None:
            raise InputError(f"{source} is empty.")
        rows = _rows(page, _uncalculated(content, page.name, source))
    width = len(rows[0])
    first_rows = rows[: (layout.header_line or page.start[0]) + HEAD_ROWS]
    head = [[cell.strip() for cell in row] for row in first_rows]
    start = find_start(source, head, width, layout.header_line, len(rows), is_value)
    if layout.sheet is None and len(names) > 1:
        start.notes.append(f"Read the sheet {page.name!r} (--sheet chooses another).")
    body = rows[start.first_row :]
    columns = [pa.array([row[index] for row in body], pa.string()) for index in range(width)]
    lines = np.arange(start.first_row, len(rows)) + 1
    return Sheet.of(source, start.names, columns, lines, start.notes, "line")


def _first_table(pages: Iterable[Any]) -> Any:
    """The first worksheet that is more than a cover note, or else the first that is not empty."""
    notes = []
    for page in pages:
        head = page.to_python(nrows=HEAD_ROWS)
        if sum(any(isinstance(cell, float) for cell in row) for row in head) > 1:
            return page
        if head:
            notes.append(page)
    return next(iter(notes), None)


def _rows(page: Any, uncalculated: list[tuple[int, int]]) -> list[list[str]]:
    """The cells as text, from the first row of the worksheet and its first column in use."""
    corners = np.array([page.start, page.end, *uncalculated])
    left, (bottom, right) = corners[:, 1].min(), corners.max(axis=0)
    rows = [[""] * (right + 1 - left) for _ in range(bottom + 1)]
    filled = slice(page.start[1] - left, page.end[1] + 1 - left)
    for row, cells in enumerate(page.to_python(preserve_errors=True), page.start[0]):
        rows[row][filled] = map(_cell_text, cells)
    for row, column in uncalculated:
        rows[row][column - left] = UNCALCULATED
    return rows


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(getattr(cell, "value", cell))  # An error, such as #DIV/0!, has a value.


def _uncalculated(content: bytes, name: str, source: str) -> list[tuple[int, int]]:
    """The row and column of each xlsx formula with no stored value, which calamine reads as empty.

    XlsxWriter stores 0 for every formula, and asks the spreadsheet to calculate on opening.
    """
    if not content.startswith(b"PK"):
        return []
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return []
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        page = next(page for page in book.findall(".//{*}sheet") if page.get("name") == name)
        link = next(value for key, value in page.items() if key.endswith("}id"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        path = target[1:] if target.startswith("/") else f"xl/{target}"
        check_size(archive.getinfo(path).file_size, source)
        xml = archive.read(path)
    formulas = list(_FORMULA.finditer(xml)) if b"</f>" in xml else []
    postponed = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    if not (postponed and all(formula["value"] == b"0" for formula in formulas)):
        formulas = [each for each in formulas if not (each["value"] or b'"str"' in each["type"])]
    return [(int(each["row"]) - 1, _column_number(each["column"])) for each in formulas]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
