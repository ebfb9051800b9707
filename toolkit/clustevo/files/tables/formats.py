"""Telling a file's format by its content, and the formats whose columns have types."""

import io
import re
from typing import Any

import attrs
import numpy as np
import pyarrow as pa

from clustevo.errors import InputError
from clustevo.files.source import StrPath, as_utf8, check_size, name_of, read_bytes, reading
from clustevo.files.tables.arff import read_arff
from clustevo.files.tables.delimited import read_delimited
from clustevo.files.tables.header import CellTest
from clustevo.files.tables.sheet import ROW_INDEX, Column, Layout, Sheet
from clustevo.files.tables.workbook import read_workbook

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARFF = re.compile(rb"(?:\s|%[^\r\n]*)*+@relation", re.IGNORECASE)


def read_sheet(path: StrPath, layout: Layout) -> Sheet:
    """The cells of a file in any format."""
    return parse_sheet(read_content(path, layout), name_of(path), layout)


def read_content(path: StrPath, layout: Layout) -> bytes:
    """A binary format's bytes, or else the file's text as UTF-8."""
    content = read_bytes(path)
    if content.startswith((*_WORKBOOK_MAGIC, b"\x93NUMPY")) or _is_parquet(content):
        return content
    return as_utf8(content, layout.encoding)


def parse_sheet(
    content: bytes, source: str, layout: Layout, is_value: CellTest | None = None
) -> Sheet:
    """The cells in what `read_content` returned."""
    if content.startswith(_WORKBOOK_MAGIC):
        return read_workbook(content, source, layout, is_value)
    if content.startswith(b"\x93NUMPY"):
        return _npy(content, source)
    if _is_parquet(content):
        return _parquet(content, source)
    if _ARFF.match(content):
        return read_arff(content, source)
    if content.count(b"\0", 0, 64) > 1:
        raise InputError(
            f"{source} is not a table in text, xlsx, Parquet or .npy: it holds null characters. "
            "If it is text, name its encoding with --encoding, such as utf-16-le."
        )
    return read_delimited(content, source, layout, is_value)


def _is_parquet(content: bytes) -> bool:
    return content.startswith(b"PAR1") and not content[4:5].decode("latin-1").isprintable()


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
        columns = [_plain_text(column.combine_chunks()) for column in table.columns]
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    marked = {name: ROW_INDEX for name in table.column_names if name in index}
    return attrs.evolve(Sheet.of(source, table.column_names, columns), set_aside=marked)


def _typed(source: str, names: Any, arrays: list[Any]) -> Sheet:
    native = (array.astype(array.dtype.newbyteorder("="), copy=False) for array in arrays)
    return Sheet.of(source, names, [_plain_text(pa.array(array)) for array in native])


def _plain_text(column: Column) -> Column:
    """Strings of any of Arrow's kinds, as the text formats give them."""
    if str(column.type) not in ("string", "large_string", "string_view", "binary"):
        return column
    try:
        return column.cast(pa.string()).fill_null("")
    except pa.ArrowInvalid:  # Bytes that are not text.
        return column
