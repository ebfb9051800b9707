"""Must-link and cannot-link pairs from a file."""

import json
import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustevo.errors import InputError
from clustevo.files.source import StrPath, name_of, reading
from clustevo.files.tables.cells import defused
from clustevo.files.tables.formats import parse_sheet, read_content
from clustevo.files.tables.numbers import NumberReader, whole_numbers_plain
from clustevo.files.tables.sheet import Column, Layout, Sheet, as_mask
from clustevo.files.tables.table import Table
from clustevo.kit.arrays import ABSENT, Bools, Floats, Ints
from clustevo.values.constraints import Constraints

# Compared in lower case, without spaces, hyphens, underscores and apostrophes.
_MUST = {"must", "mustlink", "ml", "same", "together", "similar", "yes", "true"}
_CANNOT = {"cannot", "cannotlink", "cant", "cantlink", "mustnot", "mustnotlink", "cl"}
_CANNOT |= {"different", "apart", "dissimilar", "no", "false"}
_MUST_OF_NUMBER = {"1": True, "-1": False, "0": False}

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
    """Read pairs that name the rows of `table` by id, or else by position from 0."""
    source, layout = name_of(path), layout or Layout()
    content = read_content(path, layout)
    if re.match(rb"\s*(\{|\[|```json|//)", content):
        sheet = _json_sheet(content, source)
    elif content.strip():
        sheet = parse_sheet(content, source, layout, lambda cell: _must(cell) is not None)
    else:
        sheet = None
    if sheet is None or not len(sheet):
        return PairFile(Constraints(), (f"{source} holds no pairs.",))

    roles, notes = _roles(sheet)
    must = _links(sheet, roles["link"])
    rows = _rows(sheet, (roles["a"], roles["b"]), table)
    weights = _weights(sheet, roles["weight"], layout) if "weight" in roles else np.ones(len(must))
    reflexive = (rows[:, 0] == rows[:, 1]) & ~must
    if reflexive.any():
        raise sheet.cell_error(int(reflexive.argmax()), roles["a"], "cannot be apart from itself.")

    order = np.argsort(~must, kind="stable")
    given = Constraints(rows[order], must[order], weights[order])
    usable = given.take(np.flatnonzero(table.kept), len(table.kept))
    if len(usable) < len(given):
        notes.append(f"Pairs that name a dropped row are not used: {len(given) - len(usable)}.")
    return PairFile(usable, tuple(notes))


def _plain(word: str) -> str:
    return re.sub(r"[\s_'’.-]", "", word).casefold()


def _must(cell: str) -> bool | None:
    """True for a must-link, False for a cannot-link, and None for any other word."""
    word = _plain(cell)
    return word in _MUST if word in _MUST | _CANNOT else _MUST_OF_NUMBER.get(cell.lstrip("+"))


def _json_sheet(content: bytes, source: str) -> Sheet:
    with reading(source, "JSON"):
        document = json.loads(content)
    keys = document if isinstance(document, dict) else ()
    lists = {key: document[key] for key in keys if _plain(key) in _MUST | _CANNOT}
    if not lists or not all(isinstance(pairs, list) for pairs in lists.values()):
        raise InputError(f'{source} must look like {{"ml": [[0, 1]], "cl": [[0, 2]]}}.')
    rows = []
    for key, pairs in lists.items():
        for pair in pairs:
            if not (isinstance(pair, list) and len(pair) == 2):
                raise InputError(f"{source}: {pair!r:.80} in {key!r} is not a pair of rows.")
            rows.append([str(pair[0]), str(pair[1]), key])
    columns = [pa.array([row[index] for row in rows], pa.string()) for index in range(3)]
    return Sheet.of(source, ["a", "b", "link"], columns, np.arange(len(rows)) + 1, (), "pair")


def _roles(sheet: Sheet) -> tuple[dict[str, str], list[str]]:
    """The column of each of a, b, link and weight: by name if all have one, else by position."""
    names = [name for name in sheet.columns if pc.any(pc.not_equal(sheet.text(name), "")).as_py()]
    roles = {
        role: name
        for name in reversed(sheet.columns)
        for role, pattern in _COLUMN_NAMES.items()
        if pattern.fullmatch(_plain(name))
    }
    if not {"a", "b", "link"} <= roles.keys():
        if len(names) not in (3, 4):
            raise InputError(
                f"{sheet.source} has {len(names)} columns, where pairs need 3, or 4 with "
                f"weights. {_FORMS}"
            )
        first = sheet.text(names[0])[0].as_py()
        link_first = roles.get("link") == names[0] or _plain(first) in _MUST | _CANNOT
        order = ("link", "a", "b", "weight") if link_first else ("a", "b", "link", "weight")
        weighted = "weight" in roles or not sheet.has_header
        roles = dict(zip(order if weighted else order[:3], names, strict=False))
    ignored = [name for name in names if name not in roles.values()]
    return roles, [f"Column {name!r} of {sheet.source} is not used." for name in ignored]


def _links(sheet: Sheet, name: str) -> Bools:
    coded = pc.utf8_normalize(whole_numbers_plain(sheet.text(name)), "NFKC").dictionary_encode()
    words, codes = coded.dictionary.to_pylist(), np.asarray(coded.indices)
    meanings = [_must(word) for word in words]
    if None in meanings:
        row = int((codes == meanings.index(None)).argmax())
        raise sheet.cell_error(row, name, f"is neither must nor cannot. {_FORMS}")
    if "0" in words and "-1" in words:
        row = int((codes == words.index("0")).argmax())
        raise sheet.cell_error(row, name, "is unclear, as -1 marks the cannot-links in this file.")
    return np.asarray(np.array(meanings, bool)[codes])


def _rows(sheet: Sheet, names: tuple[str, str], table: Table) -> Ints:
    """The (pairs, 2) rows of the data file that two columns name."""
    cells = pa.concat_arrays([sheet.text(name) for name in names])
    positions = _positions(cells, len(table.kept))
    rows = positions
    complaint = f"is not a row of {table.source}: they count from 0 to {len(table.kept) - 1}."
    if table.ids is None:
        complaint += " To name rows by a column's values, give --id."
    else:
        by_id, repeated = _rows_by_id(cells, table.ids)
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
    return pairs


def _positions(cells: Column, n_rows: int) -> Ints:
    cells = whole_numbers_plain(cells)
    digits = pc.match_substring_regex(cells, r"^\d{1,18}$")
    positions = np.asarray(pc.if_else(digits, cells, str(ABSENT)).cast(pa.int64()))
    return np.where(positions < n_rows, positions, ABSENT)


def _rows_by_id(cells: Column, ids: Column) -> tuple[Ints, Bools]:
    """Each cell's row or ABSENT, and whether several rows have that id."""
    cells, ids = pc.utf8_normalize(cells, "NFC"), pc.utf8_normalize(ids, "NFC")
    first = pc.index_in(cells, ids)
    if first.null_count:  # Ids may have been through clustevo's own output, or an export.
        first = pc.coalesce(
            first,
            pc.index_in(cells, defused(ids)),
            pc.index_in(whole_numbers_plain(cells), whole_numbers_plain(ids)),
        )
    last = pc.subtract(len(ids) - 1, pc.index_in(ids.take(first), ids[::-1]))
    repeated = as_mask(pc.not_equal(first, last).fill_null(False))
    return np.asarray(first.fill_null(ABSENT), np.int64), repeated


def _weights(sheet: Sheet, name: str, layout: Layout) -> Floats:
    weights = NumberReader(sheet, [name], layout.decimal).numbers(name)
    if (weights < 0).any():
        raise sheet.cell_error(int((weights < 0).argmax()), name, "is a negative weight.")
    return np.nan_to_num(weights, nan=1.0)
