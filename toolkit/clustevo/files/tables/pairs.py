"""Must-link and cannot-link pairs from a file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustevo.errors import InputError
from clustevo.files.source import StrPath, name_of
from clustevo.files.tables.cells import defused
from clustevo.files.tables.formats import parse_sheet, read_content
from clustevo.files.tables.links import CANNOT, MUST, UNANSWERED, json_sheet, link_of, plain
from clustevo.files.tables.numbers import NumberReader, whole_numbers_plain
from clustevo.files.tables.sheet import Column, Layout, Sheet, as_mask
from clustevo.files.tables.table import Table
from clustevo.kit.arrays import ABSENT, Bools, Floats, Ints
from clustevo.values.constraints import Constraints

_COLUMN_NAMES = {
    "a": re.compile(r"a|i|from|first|left|source|(id|row|index|item|point)[a1]"),
    "b": re.compile(r"b|j|to|second|right|target|(id|row|index|item|point)[b2]"),
    "link": re.compile(r"(link|constraint)(type)?|type|kind|relation|label"),
    "weight": re.compile(r"w|weights?"),
}
_FORMS = "Write each pair as 'a,b,must' or 'a,b,cannot', as 'ML a b' or 'CL a b', or as 'a b 1'."


class PairFile(NamedTuple):
    """A file's pairs, numbered by row of the table's `X`, and notes on how they were read."""

    constraints: Constraints
    notes: tuple[str, ...] = ()


def read_pairs(path: StrPath, table: Table, layout: Layout | None = None) -> PairFile:
    """Read pairs that name the rows of `table` by id, or else by position from 0.

    Each pair in the file is used, or named in a note or an error.
    """
    source, layout = name_of(path), layout or Layout()
    content = read_content(path, layout)
    if not content.strip():
        return PairFile(Constraints(), (f"{source} holds no pairs.",))
    sheet = _pair_sheet(content, source, layout, table)
    sheet = sheet.take(~sheet.blank_rows())
    if not len(sheet):
        return PairFile(Constraints(), (*sheet.notes, f"{source} holds no pairs."))

    roles, notes = _roles(sheet)
    links = _links(sheet, roles["link"])
    if (unanswered := links == UNANSWERED).any():
        notes.append(
            f"Pairs without an answer are not used: {unanswered.sum():,} in {source}, "
            f"on {sheet.places(unanswered)}."
        )
    sheet, must = sheet.take(~unanswered), links[~unanswered] == MUST
    if not len(sheet):
        return PairFile(Constraints(), tuple(notes))
    rows = _rows(sheet, (roles["a"], roles["b"]), table)
    weights = _weights(sheet, roles["weight"], layout) if "weight" in roles else np.ones(len(must))
    reflexive = (rows[:, 0] == rows[:, 1]) & ~must
    if reflexive.any():
        raise sheet.cell_error(int(reflexive.argmax()), roles["a"], "cannot be apart from itself.")
    if (dropped := ~(table.kept[rows[:, 0]] & table.kept[rows[:, 1]])).any():
        notes.append(
            f"Pairs that name a dropped row are not used: {dropped.sum():,} in {source}, "
            f"on {sheet.places(dropped)}."
        )
    order = np.argsort(~must, kind="stable")
    given = Constraints(rows[order], must[order], weights[order])
    return PairFile(given.take(np.flatnonzero(table.kept), len(table.kept)), tuple(notes))


def read_every_pair(path: StrPath, table: Table) -> tuple[Ints, NDArray[np.str_], Floats]:
    """Each pair's rows of `X`, link and weight, in the file's order and answered or not.

    The file may be written anew from them: whatever they would leave out is an error.
    """
    source, layout = name_of(path), Layout()
    content = read_content(path, layout)
    if content.strip() in (b"", b"a,b,link"):
        return np.empty((0, 2), np.int64), np.empty(0, str), np.empty(0)
    sheet = _pair_sheet(content, source, layout, table)
    sheet = sheet.take(~sheet.blank_rows())
    roles, notes = _roles(sheet)
    if notes:
        raise InputError(f"{notes[0]} Take it out of the file, or it would be lost.")
    # clustevo wrote these names, so no other column that numbers the rows is meant.
    rows = _rows(sheet, (roles["a"], roles["b"]), attrs.evolve(table, others=None))
    if (dropped := ~(table.kept[rows[:, 0]] & table.kept[rows[:, 1]])).any():
        raise InputError(f"{source} names rows that are dropped, on {sheet.places(dropped)}.")
    weights = _weights(sheet, roles["weight"], layout) if "weight" in roles else np.ones(len(rows))
    return (table.kept.cumsum() - 1)[rows], _links(sheet, roles["link"]), weights


def _pair_sheet(content: bytes, source: str, layout: Layout, table: Table) -> Sheet:
    if re.match(rb"\s*(\{|\[|```json|//)", content):
        return json_sheet(content, source)
    sheet = parse_sheet(content, source, layout, lambda cell: bool(cell and link_of(cell)))
    names = list(sheet.columns)
    if not sheet.has_header or _named_roles(sheet) or names[:3] == ["0", "1", "2"]:
        return sheet
    # A first pair whose link is blank or misspelt looks like a header, but it names rows.
    cells = pa.array(names[:3])
    rows = _positions(cells, len(table.kept))
    if table.ids is not None:
        rows = np.maximum(rows, _rows_by_id(cells, table.ids)[0])
    if (rows != ABSENT).sum() > 1:
        return parse_sheet(content, source, attrs.evolve(layout, header_line=0))
    return sheet


def _named_roles(sheet: Sheet) -> dict[str, str]:
    """The columns whose names say that they are a, b, link and weight; none, if not enough do."""
    roles = {
        role: name
        for name in reversed(sheet.columns)
        for role, pattern in _COLUMN_NAMES.items()
        if pattern.fullmatch(plain(name))
    }
    return roles if {"a", "b", "link"} <= roles.keys() else {}


def _roles(sheet: Sheet) -> tuple[dict[str, str], list[str]]:
    """The column of each of a, b, link and weight: by name if all have one, else by position."""
    names = [name for name in sheet.columns if name not in sheet.set_aside]
    while len(names) > 3 and not _is_filled(sheet, names[-1]):
        names.pop()
    while len(names) > 3 and not _is_filled(sheet, names[0]):
        del names[0]
    if not (roles := _named_roles(sheet)):
        if len(names) not in (3, 4):
            raise InputError(
                f"{sheet.source} has {len(names)} columns, where pairs need 3, or 4 with "
                f"weights. {_FORMS}"
            )
        first = plain(sheet.text(names[0])[0].as_py())
        link_first = _COLUMN_NAMES["link"].fullmatch(plain(names[0])) or (
            len(first) > 1 and link_of(first) in (MUST, CANNOT)
        )
        order = ("link", "a", "b", "weight") if link_first else ("a", "b", "link", "weight")
        weighted = not sheet.has_header or _COLUMN_NAMES["weight"].fullmatch(plain(names[-1]))
        roles = dict(zip(order if weighted else order[:3], names, strict=False))
    ignored = [name for name in names if name not in roles.values() and _is_filled(sheet, name)]
    skipped = [f"{sheet.source}: {note}" for note in sheet.notes if not note.startswith("Found no")]
    return roles, [*skipped, *(f"Column {n!r} of {sheet.source} is not used." for n in ignored)]


def _is_filled(sheet: Sheet, name: str) -> bool:
    return bool(pc.any(pc.not_equal(sheet.text(name), "")).as_py())


def _links(sheet: Sheet, name: str) -> NDArray[np.str_]:
    """MUST, CANNOT or UNANSWERED for each pair."""
    coded = pc.utf8_normalize(whole_numbers_plain(sheet.text(name)), "NFKC").dictionary_encode()
    words, codes = coded.dictionary.to_pylist(), np.asarray(coded.indices)
    meanings = list(map(link_of, words))
    if None in meanings:
        row = int((codes == meanings.index(None)).argmax())
        raise sheet.cell_error(row, name, f"is neither must nor cannot. {_FORMS}")
    if "0" in words and "-1" in words:
        row = int((codes == words.index("0")).argmax())
        raise sheet.cell_error(row, name, "is unclear, as -1 marks the cannot-links in this file.")
    return np.asarray(np.array(meanings)[codes])


def _rows(sheet: Sheet, names: tuple[str, str], table: Table) -> Ints:
    """The (pairs, 2) rows of the data file that two columns name."""
    cells = pa.concat_arrays([sheet.text(name) for name in names])
    rows = positions = _positions(cells, len(table.kept))
    complaint = f"is not a row of {table.source}: they count from 0 to {len(table.kept) - 1}."
    if table.ids is None:
        complaint += " To name rows by a column's values, give --id."
    else:
        written = pa.concat_arrays([sheet.verbatim(name) for name in names])
        by_id, repeated = _rows_by_id(written, table.ids)
        if repeated.any():
            column, row = divmod(int(repeated.argmax()), len(sheet))
            raise sheet.cell_error(row, names[column], f"names several rows of {table.source}.")
        # Positions stand in only where no cell is an id: a mix would be a guess.
        if (by_id != ABSENT).any() or (positions == ABSENT).all():
            rows, complaint = by_id, f"is not an id in {table.source}."
    pairs = rows.reshape(2, -1).T
    if (pairs == ABSENT).any():
        row, column = np.argwhere(pairs == ABSENT)[0]
        raise sheet.cell_error(row, names[column], complaint)
    if rows is positions:
        _refuse_rival_numbering(positions, table, sheet.source)
    return pairs


def _refuse_rival_numbering(positions: Ints, table: Table, source: str) -> None:
    for name, values in table.row_numberings().items():
        if np.isin(positions, values).all() and (values[positions] != positions).any():
            raise InputError(
                f"{source} may name the rows of {table.source} by their column {name!r}, or by "
                f"position from 0. Say which: --id {name!r} for that column, or --exclude {name!r} "
                "for positions."
            )


def _positions(cells: Column, n_rows: int) -> Ints:
    cells = whole_numbers_plain(cells)
    digits = pc.match_substring_regex(cells, r"^\d{1,18}$")
    positions = np.asarray(pc.if_else(digits, cells, str(ABSENT)).cast(pa.int64()))
    return np.where(positions < n_rows, positions, ABSENT)


def _rows_by_id(cells: Column, ids: Column) -> tuple[Ints, Bools]:
    """Each cell's row or ABSENT, and whether several rows have that id."""
    first = last = pa.nulls(len(cells), pa.int32())
    for spelt, known in _spellings(cells, ids):
        first = pc.coalesce(first, pc.index_in(spelt, known))
        last = pc.coalesce(last, pc.subtract(len(ids) - 1, pc.index_in(spelt, known[::-1])))
        if not first.null_count:
            break
    repeated = as_mask(pc.not_equal(first, last).fill_null(False))
    return np.asarray(first.fill_null(ABSENT), np.int64), repeated


def _spellings(cells: Column, ids: Column) -> Iterator[tuple[Column, Column]]:
    """Both as they are, and then as clustevo's own output, an editor or an export leaves them."""
    yield cells, ids
    yield cells, defused(ids)
    cells, ids = (pc.utf8_trim_whitespace(pc.utf8_normalize(each, "NFC")) for each in (cells, ids))
    yield cells, ids
    yield whole_numbers_plain(cells), whole_numbers_plain(ids)


def _weights(sheet: Sheet, name: str, layout: Layout) -> Floats:
    weights = NumberReader(sheet, [name], layout.decimal).numbers(name)
    if (weights < 0).any():
        raise sheet.cell_error(int((weights < 0).argmax()), name, "is a negative weight.")
    return np.nan_to_num(weights, nan=1.0)
