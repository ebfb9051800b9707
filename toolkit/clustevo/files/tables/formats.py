"""Telling a file's format by its content, and the formats that are not delimited text."""

import io
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustevo.errors import InputError, unknown_name
from clustevo.files.source import StrPath, as_utf8, check_size, name_of, read_bytes, reading
from clustevo.files.tables.delimited import read_delimited
from clustevo.files.tables.header import HEAD_ROWS, CellTest, find_start
from clustevo.files.tables.sheet import Column, Layout, Sheet, without_blank_rows

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARFF = re.compile(rb"(?:\s|%[^\n]*\n)*+@relation", re.IGNORECASE)


def read_sheet(path: StrPath, layout: Layout) -> Sheet:
    """The cells of a file in any format."""
    return parse_sheet(read_content(path, layout), name_of(path), layout)


def read_content(path: StrPath, layout: Layout) -> bytes:
    """A binary format's bytes, or else the file's text as UTF-8."""
    content = read_bytes(path)
    if content.startswith((*_WORKBOOK_MAGIC, b"\x93NUMPY")) or _is_parquet(content):
        return content
    return as_utf8(content, name_of(path), layout.encoding)


def parse_sheet(
    content: bytes, source: str, layout: Layout, is_value: CellTest | None = None
) -> Sheet:
    """The cells in what `read_content` returned."""
    if content.startswith(_WORKBOOK_MAGIC):
        return _workbook(content, source, layout, is_value)
    if content.startswith(b"\x93NUMPY"):
        return _npy(content, source)
    if _is_parquet(content):
        return _parquet(content, source)
    if _ARFF.match(content):
        return _arff(content, source)
    return read_delimited(content, source, layout, is_value)


def _is_parquet(content: bytes) -> bool:
    return content.startswith(b"PAR1") and not content[4:5].decode("latin-1").isprintable()


def _workbook(content: bytes, source: str, layout: Layout, is_value: CellTest | None) -> Sheet:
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
        cells = page.to_python()
    rows = [[""] * page.width] * page.start[0]
    rows += [list(map(_cell_text, row)) for row in cells]
    head = rows[: (layout.header_line or page.start[0]) + HEAD_ROWS]
    start = find_start(source, head, page.width, layout.header_line, is_value)
    if layout.sheet is None and len(names) > 1:
        start.notes.append(f"Read the sheet {page.name!r} (--sheet chooses another).")
    body = rows[start.first_row :]
    columns = [pa.array([row[index] for row in body], pa.string()) for index in range(page.width)]
    filled = without_blank_rows(columns, np.arange(start.first_row, len(rows)) + 1)
    return Sheet.of(source, start.names, *filled, start.notes, "line")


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


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell).strip()
    return repr(cell).removesuffix(".0")


def _npy(content: bytes, source: str) -> Sheet:
    with reading(source, ".npy"):
        array = np.load(io.BytesIO(content), allow_pickle=False)
        if array.dtype.names:
            return _typed(source, array.dtype.names, [array[name] for name in array.dtype.names])
        if array.ndim not in (1, 2):
            raise InputError(f"{source} must have rows and columns, not shape {array.shape}.")
        return _typed(source, None, list(np.atleast_2d(array.T)))


def _parquet(content: bytes, source: str) -> Sheet:
    import pyarrow.parquet

    with reading(source, "Parquet"):
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        check_size(8 * file.metadata.num_rows * file.metadata.num_columns, source)
        table = file.read()
        columns = [_trimmed(column.combine_chunks()) for column in table.columns]
    return Sheet.of(source, table.column_names, columns)


def _arff(content: bytes, source: str) -> Sheet:
    from scipy.io import arff

    with reading(source, "dense ARFF with numeric, nominal and date attributes"):
        records, meta = arff.loadarff(io.StringIO(content.decode(), newline=None))
    names = meta.names()
    sheet = _typed(source, names, [records[name] for name in names])
    for name, kind in zip(sheet.columns, meta.types(), strict=True):
        if kind == "nominal":  # These stay categories even if they are written as numbers.
            sheet.columns[name] = sheet.columns[name].dictionary_encode()
    return sheet


def _typed(source: str, names: Any, arrays: list[Any]) -> Sheet:
    native = (array.astype(array.dtype.newbyteorder("="), copy=False) for array in arrays)
    return Sheet.of(source, names, [_trimmed(pa.array(array)) for array in native])


def _trimmed(column: Column) -> Column:
    """Strings of any of Arrow's kinds, as the text formats give them."""
    if str(column.type) not in ("string", "large_string", "string_view", "binary"):
        return column
    try:
        return pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))
    except pa.ArrowInvalid:  # Bytes that are not text.
        return column
