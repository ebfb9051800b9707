"""CSV, TSV and whitespace-separated text."""

import csv
import io
import itertools
import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from clustevo.errors import InputError
from clustevo.files.tables.header import HEAD_ROWS, CellTest, find_start
from clustevo.files.tables.numbers import looks_like_number
from clustevo.files.tables.sheet import Column, Layout, Sheet, without_blank_rows
from clustevo.kit.arrays import Ints

_SEPARATORS = "\t;|, "  # On a tie, the first wins.
_HEAD_BYTES = 1 << 21
_BLOCK_BYTES = 1 << 20
_REMARKS = ("#", "```")


class _Split(NamedTuple):
    """The first rows as `separator` splits them, and their usual number of cells."""

    separator: str
    rows: list[list[str]]
    width: int


def read_delimited(
    content: bytes, source: str, layout: Layout, is_value: CellTest | None = None
) -> Sheet:
    """The table in UTF-8 `content`."""
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = _first_lines(content, layout.header_line or 0)
    if not any(line.strip() for line in lines):
        raise InputError(f"{source} is empty.")
    split = _split(lines, layout.separator) if layout.separator else _best_split(lines, source)
    start = find_start(source, split.rows, split.width, layout.header_line, is_value)
    if split.separator == " ":
        content = _single_spaced(content)
    elif _pads_quotes("".join(lines), split.separator):  # Arrow would take those quotes as text.
        content = re.sub(rb'(?<=[%s\n]) +"' % re.escape(split.separator).encode(), b'"', content)
    columns, line_numbers = _read_cells(content, source, split, start.first_row)
    return Sheet.of(source, start.names, columns, line_numbers, start.notes, "line")


def _first_lines(content: bytes, header_line: int) -> list[str]:
    lines, size = [], 0
    for line in itertools.islice(io.BytesIO(content), header_line + HEAD_ROWS):
        lines.append(line.decode())
        size += len(line)
        if size > _HEAD_BYTES and len(lines) > header_line + 8:
            break
    return lines


def _single_spaced(content: bytes) -> bytes:
    content = re.sub(rb"  +", b" ", content.replace(b"\t", b" "))
    return content.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")


def _pads_quotes(text: str, separator: str) -> bool:
    return f'{separator} "' in text and f'{separator}"' not in text


def _split(lines: list[str], separator: str) -> _Split:
    if separator == " ":
        lines = [_single_spaced(line.encode()).decode() for line in lines]
    padded = separator != " " and _pads_quotes("".join(lines), separator)
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded)
        rows = [[cell.strip() for cell in row] for row in reader]
    except csv.Error:  # A wide line without this separator is one cell, past the module's limit.
        rows = [[line.strip()] for line in lines]
    widths = Counter(len(row) for row in rows if any(row) and not row[0].startswith("```"))
    return _Split(separator, rows, max(widths, key=lambda w: (widths[w], w), default=1))


def _best_split(lines: list[str], source: str) -> _Split:
    """The split into several columns that makes the most rows alike, and most cells numbers."""

    def merit(split: _Split) -> float:
        alike = [row[:20] for row in split.rows if len(row) == split.width > 1]
        return sum(0.1 + sum(map(looks_like_number, row)) / len(row) for row in alike)

    splits = {separator: _split(lines, separator) for separator in _SEPARATORS}
    if _tabs_suffice(splits["\t"]):
        del splits[" "]  # Runs of blanks would swallow empty cells, and split names.
    best = max(splits.values(), key=merit)
    first, *others = [line.strip() for line in lines if line.strip()]
    halves = all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in others)
    if best.separator == "," and "," not in first and halves:
        raise InputError(
            f"{source} may be one column with decimal commas, or two columns under a title. "
            "Say which with --separator ';' or --separator ,"
        )
    return best


def _tabs_suffice(split: _Split) -> bool:
    """Whether tabs make several columns, and leave no cell that is a row of numbers."""
    spaced = (cell for row in split.rows for cell in row[:20] if " " in cell)
    return split.width > 1 and not any(
        all(map(looks_like_number, cell.split())) and not looks_like_number(cell) for cell in spaced
    )


def _read_cells(
    content: bytes, source: str, split: _Split, first_row: int
) -> tuple[list[Column], Ints]:
    """The trimmed cells from `first_row` on, and each row's line."""
    skipped: list[int] = []
    ragged: list[Any] = []

    def on_other_width(row: Any) -> str:
        text = row.text.strip(split.separator + " \t\x1a")
        if row.number > first_row and text and not text.startswith(_REMARKS):
            ragged.append(row)
            return "error"
        skipped.append(row.number)
        return "skip"

    names = list(map(str, range(split.width)))
    # Each block makes an array for every column, so a wide table needs large blocks.
    block_size = min(max(_BLOCK_BYTES, 4096 * split.width), 1 << 30)
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            # Only on one thread does Arrow know the line numbers.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
            pyarrow.csv.ParseOptions(
                delimiter=split.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_other_width,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InputError(f"{source} has an unclosed quote, or a huge cell.") from error
        raise InputError(
            f"{source}, line {ragged[0].number}: {ragged[0].actual_columns} cells where the table "
            f"has {split.width}, separated by {split.separator!r}: {ragged[0].text!r:.80}. "
            "Correct or delete that line."
        ) from error

    lines = np.delete(np.arange(len(table) + len(skipped) + 1), [0, *skipped])
    if len(table) and content.count(b'"') % 2 and "\n" in table[-1][-1].as_py():
        raise InputError(f"{source}, line {lines[-1]}: a quote is never closed.")
    above = int(np.searchsorted(lines, first_row + 1))
    columns = table.columns
    del table
    for index, column in enumerate(columns):  # In place, to hold one column twice and not all.
        columns[index] = pc.utf8_trim_whitespace(column[above:]).combine_chunks()
    return without_blank_rows(columns, lines[above:])
