"""Finding the row of column names, if any, among a file's first rows."""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from clustevo.errors import InputError
from clustevo.files.tables.numbers import NO_NUMBER, looks_like_number

Row: TypeAlias = Sequence[str]
CellTest: TypeAlias = Callable[[str], bool]

HEAD_ROWS = 100
"""The table must start within this many rows."""

_JUDGED_COLUMNS = 200
_FEW_ROWS = 10
_YEARS = range(1800, 2101)


class Start(NamedTuple):
    """The column names or None, the index of the first row of data, and what to tell the user."""

    names: list[str] | None
    first_row: int
    notes: list[str]


def find_start(
    source: str,
    rows: Sequence[Row],
    width: int,
    header_line: int | None,
    n_lines: int,
    is_value: CellTest | None = None,
) -> Start:
    """Where a table of `width` columns starts in `rows`, the first of `n_lines`, all trimmed.

    A row is never the header if a cell passes `is_value`, as all below it do, in words or
    numbers alike.
    """
    if header_line == 0:
        return Start(None, 0, [])
    if header_line is not None:
        if header_line > len(rows) or not any(rows[header_line - 1]):
            raise InputError(f"{source} has no column names on line {header_line}.")
        return Start(_names(rows, header_line - 1, width), header_line, [])

    notes = []
    if gives_size := _gives_size(rows[0], width, n_lines - 1):
        notes.append("Skipped line 1, which gives the table's size.")
        rows = [[], *rows[1:]]
    top, is_header = _top_row(source, rows, width, is_value)
    if skipped := [row for row in rows[:top] if any(row)]:
        title = " ".join(skipped[0]).strip()
        notes.append(f"Skipped the text above the table, which starts {title!r:.60}.")
    elif not (is_header or gives_size) and any(len(row) == width for row in rows[:top]):
        notes.append("Skipped the empty rows above the table (--header-line 0 keeps them).")
    if not is_header:
        return Start(None, top, [*notes, "Found no header, so the first row is data."])
    if any(map(looks_like_number, rows[top])):
        notes.append(f"Read line {top + 1} as column names (--header-line 0 makes it data).")
    return Start(_names(rows, top, width), top + 1, notes)


def _gives_size(row: Row, width: int, n_below: int) -> bool:
    """Whether `row` is like "150 4 3": the numbers of rows, of columns, and perhaps of classes."""
    cells = [cell for cell in row if cell]
    if not (2 <= len(cells) <= 4 and all(map(_is_whole, cells))):
        return False
    n_rows, n_columns = map(int, cells[:2])
    by_chance = len(cells) == width and n_rows < _FEW_ROWS
    return n_below - n_rows in (0, 1) and width - n_columns in (0, 1, 2) and not by_chance


def _top_row(
    source: str, rows: Sequence[Row], width: int, is_value: CellTest | None
) -> tuple[int, bool]:
    """The index of the table's top row, and whether that row is a header."""
    fitting = {
        index: row[: min(width, _JUDGED_COLUMNS)]
        for index, row in enumerate(rows)
        if any(row) and len(row) >= width and not any(row[width:])
    }
    if not fitting:
        return 0, False
    first, *others = fitting
    if first == 0 and _numbers_columns(source, fitting[0], [fitting[index] for index in others]):
        return 0, True
    body = list(fitting.values())[len(fitting) // 2 :]
    columns = list(zip(*body, strict=True))
    used = [index for index, cells in enumerate(columns) if any(cells)]
    numeric = [index for index, cells in enumerate(columns) if _is_numeric(cells)]

    # Titles leave most of their row empty. A header may leave out only its first name.
    needed = used[1:] or used
    top = next((i for i, row in fitting.items() if all(row[c] for c in needed)), max(fitting))
    below = [row for index, row in fitting.items() if index > top]
    from_top = zip(fitting[top], *below, strict=True)
    plainly_data = is_value and any(
        all(map(is_value, cells)) and len(set(map(looks_like_number, cells))) == 1
        for cells in from_top
    )
    if numeric == [0] and not fitting[top][0] and used[1:] and not plainly_data:
        return top, True  # Text, beside a data frame's index.
    if not numeric:
        first = min((i for i, row in fitting.items() if sum(map(bool, row)) > 1), default=top)
        return first, first < top or not (plainly_data or _recurs(fitting[top], below))
    if _names_numbers(fitting[top], below, numeric) and not plainly_data:
        return top, True

    # That row is data, and so are those above it that have gaps, up to a header with gaps.
    for index in reversed(range(top)):
        row = rows[index]
        if not any(row):
            continue
        if index in fitting and _is_data(row, body, numeric):
            top = index
        elif (index in fitting and any(row[1:])) or _omits_first_name(row, width):
            return index, True
        else:
            break
    return top, False


def _numbers_columns(source: str, row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` is the header 0, 1, 2, ... of a data frame whose columns have no names."""
    names = row if row[0] else row[1:]
    if not below or list(names) != [str(position) for position in range(len(names))]:
        return False
    columns = [[cell for cell in cells if cell] for cells in zip(*below, strict=True)]
    if len(names) > 2 or not row[0] or not all(any(map(_is_whole, cells)) for cells in columns):
        return True
    if len(below) < _FEW_ROWS or columns[0] == [str(n + 1) for n in range(len(below))]:
        return False
    raise InputError(
        f"{source}, line 1 may be column names, as pandas numbers them, or a row of data. "
        "Say which with --header-line 1 or --header-line 0."
    )


def _omits_first_name(row: Row, width: int) -> bool:
    """Whether `row` is a header as R writes it, with nothing above the names of the rows."""
    numbers = all(map(looks_like_number, row)) and not _even_steps(row, range(len(row)))
    return len(row) == width - 1 > 1 and all(row) and not numbers


def _is_data(row: Row, body: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Whether a row with gaps is data. A lone first cell is a title, unless it is like the ids."""
    if any(looks_like_number(row[index]) for index in numeric):
        return True
    if any(row[index].lower() not in NO_NUMBER for index in numeric):
        return False
    shapes = {re.sub(r"\d+", "0", other[0]) for other in body}
    return any(row[1:]) or re.sub(r"\d+", "0", row[0]) in shapes


def _is_numeric(cells: Row) -> bool:
    given = [cell for cell in cells if cell.lower() not in NO_NUMBER]
    return bool(given) and 2 * sum(map(looks_like_number, given)) >= len(given)


def _recurs(row: Row, below: Sequence[Row]) -> bool:
    """Whether a cell comes again in its column, as values of text do and names do not."""
    return any(
        cell and cell == again for other in below for cell, again in zip(row, other, strict=True)
    )


def _names_numbers(row: Row, below: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Whether `row` heads the `numeric` columns, with words or with a scale such as years."""
    given = [index for index in numeric if row[index].lower() not in NO_NUMBER]
    numbers = [index for index in given if looks_like_number(row[index])]
    if len(given) > 2 * len(numbers):
        return True
    scale = _even_steps(row, numbers)
    if not (scale and below):
        return False
    others = [[other[index] for index in numbers] for other in below]
    if scale[0] in (0, 1) and scale[1] == scale[0] + 1:  # The columns may just be counted.
        return not row[0] or not any(all(map(_is_whole, cells)) for cells in others)
    if scale[0] in _YEARS and scale[-1] in _YEARS:
        return not any(all(_is_whole(c) and int(c) in _YEARS for c in cells) for cells in others)
    return len(scale) >= 5 and not any(_even_steps(other, numbers) for other in below)


def _even_steps(row: Row, columns: Sequence[int]) -> list[int]:
    """The cells in `columns`, if they are whole numbers that rise in equal steps."""
    scale = [int(row[index]) for index in columns if _is_whole(row[index])]
    steps = {later - earlier for earlier, later in itertools.pairwise(scale)}
    return scale if len(scale) == len(columns) and len(steps) == 1 and min(steps) > 0 else []


def _is_whole(cell: str) -> bool:
    return re.fullmatch(r"-?\d{1,18}", cell) is not None


def _names(rows: Sequence[Row], header: int, width: int) -> list[str]:
    names = [rows[header][0].removeprefix("# "), *rows[header][1:width]]
    unnamed = [""] * (width - len(names))
    # R leaves out the name of its first column. A trailing separator adds a last, empty one.
    last_is_used = any(any(row[width - 1 :]) for row in rows[header + 1 :])
    return unnamed + names if last_is_used else names + unnamed
