"""CSV, TSV and whitespace-separated text."""

import csv
import io
import itertools
import re
from collections import Counter, deque
from typing import Any, NamedTuple

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from clustevo.errors import InputError
from clustevo.files.tables.header import HEAD_ROWS, CellTest, find_start
from clustevo.files.tables.numbers import looks_like_number
from clustevo.files.tables.sheet import Column, Layout, Sheet
from clustevo.kit.arrays import Bools, Ints

_SEPARATORS = "\t;|, "  # On a tie, the first wins.
_HEAD_BYTES = 1 << 21
_BLOCK_BYTES = 1 << 20
_REMARKS = ("#", "```")
_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
_LINE_END = r"\r\n|\r|\n"


class _Split(NamedTuple):
    """The first rows as `separator` splits them, their usual width, and the padded columns."""

    separator: str
    rows: list[list[str]]
    width: int
    padded: set[int]


def read_delimited(
    content: bytes, source: str, layout: Layout, is_value: CellTest | None = None
) -> Sheet:
    """The table in UTF-8 `content`."""
    if re.match(rb"[^\r\n]*\r\r\n", content):  # As Python's csv module may write on Windows.
        content = content.replace(b"\r\r\n", b"\r\n")
    head = _head(content, layout.header_line or 0)
    if not head.strip():
        raise InputError(f"{source} is empty.")
    split = _split(head, layout.separator) if layout.separator else _best_split(head, source)
    n_lines = _count_lines(content)
    tail = content[-1000:]
    n_filled = n_lines - _count_lines(tail) + _count_lines(tail.rstrip())
    start = find_start(source, split.rows, split.width, layout.header_line, n_filled, is_value)
    if split.separator == " " or _unpadded(head, split.separator) != head:
        content = _unpadded(content, split.separator)
    columns, lines = _read_cells(content, source, split, start.first_row, n_lines)
    sheet = Sheet.of(source, start.names, columns, lines, start.notes, "line")
    # If another column has blanks around its numbers, blanks are layout and no part of an id.
    untrimmed = {
        name: sheet.untrimmed[name]
        for position, name in enumerate(sheet.columns)
        if name in sheet.untrimmed and split.padded <= {position}
    }
    sheet = attrs.evolve(sheet, separator=split.separator, untrimmed=untrimmed)
    return sheet.take(~_blank_lines(sheet, content)) if split.width > 1 else sheet


def _head(content: bytes, header_line: int) -> bytes:
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    lines, size = [], 0
    for line in itertools.islice(text, header_line + HEAD_ROWS):
        lines.append(line)
        size += len(line)
        if size > _HEAD_BYTES and len(lines) > header_line + 8:
            break
    return "".join(lines).encode()


def _count_lines(content: bytes) -> int:
    n_returns = content.count(b"\r")
    n_ends = content.count(b"\n") + (n_returns and n_returns - content.count(b"\r\n"))
    return n_ends + (not content.endswith((b"\n", b"\r")))


def _unpadded(content: bytes, separator: str) -> bytes:
    """`content` without the blanks that Arrow would take for cells, or that would hide a quote."""
    if separator != " ":
        at_start = rb"(?<![^%s\r\n])" % re.escape(separator).encode()
        return re.sub(rb"%s *(%s)" % (at_start, _QUOTED), rb"\1", content)
    pieces = re.split(rb"((?<!\S)%s)" % _QUOTED, content) if b'"' in content else [content]
    for index in range(0, len(pieces), 2):
        piece = re.sub(rb"  +", b" ", pieces[index].replace(b"\t", b" "))
        for end in (b"\n", b"\r"):
            piece = piece.replace(b" " + end, end).replace(end + b" ", end)
        pieces[index] = piece
    return b"".join(pieces).strip(b" ")


def _split(head: bytes, separator: str) -> _Split:
    lines = list(io.StringIO(_unpadded(head, separator).decode(), newline=""))
    try:
        written = list(csv.reader(lines, delimiter=separator))
    except csv.Error:  # A wide line without this separator is one cell, past the module's limit.
        written = [[line] for line in lines]
    rows = [[cell.strip() for cell in row] for row in written]
    widths = Counter(len(row) for row in rows if any(row) and not row[0].startswith("```"))
    width = max(widths, key=lambda w: (widths[w], w), default=1)
    padded = {
        position
        for row in written
        for position, cell in enumerate(row[:20])
        if cell != cell.strip() and looks_like_number(cell.strip())
    }
    return _Split(separator, rows, width, padded)


def _best_split(head: bytes, source: str) -> _Split:
    """The split into several columns that makes the most rows alike, and most cells numbers."""

    def merit(split: _Split) -> float:
        alike = [row[:20] for row in split.rows if len(row) == split.width > 1]
        all_alike = all(len(row) == split.width for row in split.rows if any(row))
        return sum(0.1 + all_alike / 2 + _share_of_numbers(row) for row in alike)

    splits = {separator: _split(head, separator) for separator in _SEPARATORS}
    if _tabs_suffice(splits["\t"]):
        del splits[" "]  # Runs of blanks would swallow empty cells, and split names.
    best = max(splits.values(), key=merit)
    first, *others = [
        line.strip() for line in re.split(_LINE_END, head.decode()) if line.strip()
    ] or [""]
    halves = all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in others)
    if best.separator == "," and "," not in first and halves:
        raise InputError(
            f"{source} may be one column with decimal commas, or two columns under a title. "
            "Say which with --separator ';' or --separator ,"
        )
    return best


def _share_of_numbers(row: list[str]) -> float:
    return sum(map(looks_like_number, row)) / len(row)


def _tabs_suffice(split: _Split) -> bool:
    """Whether tabs make several columns, and leave no cell that is a row of numbers."""
    spaced = (cell for row in split.rows for cell in row[:20] if " " in cell)
    return split.width > 1 and not any(
        all(map(looks_like_number, cell.split())) and not looks_like_number(cell) for cell in spaced
    )


def _read_cells(
    content: bytes, source: str, split: _Split, first_row: int, n_lines: int
) -> tuple[list[Column], Ints]:
    """The cells from `first_row` on, and each row's line."""
    skipped: dict[int, str] = {}
    ragged: list[Any] = []

    def on_other_width(row: Any) -> str:
        text = row.text.strip(split.separator + " \t\x1a")
        if row.number > first_row and text and not text.startswith(_REMARKS):
            ragged.append(row)
            return "error"
        skipped[row.number] = row.text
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
            f"{source}, line {_line_of(ragged[0].number, content, split.separator)}: "
            f"{ragged[0].actual_columns} cells where the table has {split.width}, separated by "
            f"{split.separator!r}: {ragged[0].text!r:.80}. Correct or delete that line."
        ) from error

    records = np.delete(np.arange(len(table) + len(skipped) + 1), [0, *skipped])
    lines = records
    if b'"' in content and n_lines > len(table) + len(skipped):
        breaks = np.zeros(len(table) + len(skipped) + 1, np.int64)
        breaks[list(skipped)] = _line_breaks(pa.array(skipped.values(), pa.string()))
        breaks[records] = sum(map(_line_breaks, table.columns))
        lines = records + np.cumsum(breaks)[records - 1]
    if len(table) and content.count(b'"') % 2 and _line_breaks(table[-1][-1:]).any():
        raise InputError(f"{source}, line {lines[-1]}: a quote is never closed.")
    above = int(np.searchsorted(records, first_row + 1))
    columns = table.columns
    del table
    for index, column in enumerate(columns):  # In place, to hold one column twice and not all.
        columns[index] = column[above:].combine_chunks()
    return columns, lines[above:]


def _line_breaks(cells: Column) -> Ints:
    return np.asarray(pc.count_substring_regex(cells, _LINE_END), np.int64)


def _line_of(record: int, content: bytes, separator: str) -> int:
    """The line on which a record starts, both counted from 1."""
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    reader = csv.reader(text, delimiter=separator)
    try:
        deque(itertools.islice(reader, record - 1), maxlen=0)
    except csv.Error:
        return record
    return reader.line_num + 1


def _blank_lines(sheet: Sheet, content: bytes) -> Bools:
    """Which rows come from a line with nothing on it. One with separators is a row of gaps."""
    blank = sheet.blank_rows()
    if blank.any():
        lines = content.splitlines()
        blank[blank] = [not lines[line - 1].strip(b" ") for line in sheet.lines[blank]]
    return blank
