"""From a data file to the table that is clustered."""

import re
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import pyarrow as pa

from clustevo.errors import InputError
from clustevo.files.source import StrPath, reading
from clustevo.files.tables.columns import (
    chosen_features,
    class_hints,
    ends_in_totals,
    find_features,
)
from clustevo.files.tables.formats import read_sheet
from clustevo.files.tables.numbers import label_codes
from clustevo.files.tables.sheet import Column, Layout, Sheet
from clustevo.kit.arrays import Bools, Floats, Labels

_CLASS_NAME = re.compile(r"class|label|target|cluster|truth", re.IGNORECASE)
_NAMED_GAPS = 3


@attrs.frozen(eq=False)
class Table:
    """A data file, ready to cluster.

    Attributes
    ----------
    source : The file's name.
    X : The features of the rows that are kept. It is sparse if the file is.
    features : The name of each column of `X`.
    kept : For each row of the file, whether it is in `X`.
    ids : For each row of the file, its id (an Arrow array of strings); or None.
    truth, partial_labels : A class for each row of `X`, −1 where unknown; or None.
    unused : Why each other column is not a feature.
    notes : What else the user should know about the reading.
    """

    source: str
    X: Floats
    features: tuple[str, ...]
    kept: Bools
    ids: Column | None = None
    truth: Labels | None = None
    partial_labels: Labels | None = None
    unused: dict[str, str] = attrs.field(factory=dict)
    notes: tuple[str, ...] = ()

    def row_names(self) -> Column:
        """What the output calls each row of the file: its id, or else its position."""
        return pa.array(np.arange(len(self.kept))) if self.ids is None else self.ids

    def kept_names(self) -> Column:
        """The name of each row of `X`."""
        return self.row_names().filter(pa.array(self.kept))


def read_table(
    path: StrPath,
    *,
    id: str | None = None,
    truth: str | None = None,
    partial_labels: str | None = None,
    columns: Sequence[str] = (),
    exclude: Sequence[str] = (),
    missing: str = "error",
    layout: Layout | None = None,
) -> Table:
    """Read a data file in any format, or standard input for "-".

    Parameters
    ----------
    id, truth, partial_labels : The columns with those roles. They are never features.
    columns : The features. By default, every column of numbers that does not just name rows.
    exclude : Columns to leave out.
    missing : For empty cells: "error", "drop" the row, or "impute" the column's median.
    layout : How the file is written, where that cannot be worked out.
    """
    if _is_sparse(path):
        if any((id, truth, partial_labels, columns, exclude)):
            raise InputError(f"{path} is a sparse matrix, so it has no named columns to choose.")
        return _sparse_table(path)
    layout = layout or Layout()
    sheet = _data_sheet(path, layout)
    roles = {"id": id, "truth": truth, "partial labels": partial_labels}
    found = {role: sheet.find(name) for role, name in roles.items() if name is not None}
    unused = dict.fromkeys(sheet.find_all(exclude), "excluded")
    unused |= {name: role for role, name in found.items()}
    chosen = sheet.find_all(columns)
    names = [name for name in chosen or sheet.columns if name not in unused]
    if chosen:
        values = chosen_features(sheet, names, layout)
    else:
        values, rejected = find_features(sheet, names, layout)
        unused |= rejected
    unused = {name: unused.get(name, "not chosen") for name in sheet.columns if name not in values}
    if not values:
        left_out = ", ".join(f"{name!r:.40} ({why})" for name, why in list(unused.items())[:8])
        raise InputError(
            f"{sheet.source} has no column of numbers to cluster: {left_out}. Encode categories "
            "as numbers, or give --separator if the cells were split wrongly."
        )

    table = _complete(sheet, values, found.get("id"), missing)
    if truth is not None:
        classes = label_codes(sheet, found["truth"], minus_one_is_unknown=False)
        table = attrs.evolve(table, truth=classes[table.kept])
    if partial_labels is not None:
        classes = class_hints(sheet, found["partial labels"])
        table = attrs.evolve(table, partial_labels=classes[table.kept])
    hints = [
        f"Column {name!r} is a feature. If it holds the known answer, pass it to --truth."
        for name in values
        if not chosen and _CLASS_NAME.fullmatch(name)
    ]
    return attrs.evolve(table, unused=unused, notes=(*table.notes, *hints))


def read_like(
    path: StrPath,
    features: Sequence[str],
    medians: Floats | None = None,
    *,
    id: str | None = None,
    missing: str = "error",
    layout: Layout | None = None,
) -> Table:
    """Read new rows with an earlier table's `features`, whose `medians` fill any empty cells."""
    if _is_sparse(path) or not features:
        return read_table(path, id=id, missing=missing, layout=layout)
    layout = layout or Layout()
    sheet = _data_sheet(path, layout)
    id = None if id is None else sheet.find(id)
    names = [name for name in sheet.columns if name != id]
    by_position = not sheet.has_header and len(names) == len(features)
    if not by_position:
        names = [sheet.find(name) for name in features]
    return _complete(sheet, chosen_features(sheet, names, layout), id, missing, medians)


def read_members(
    path: StrPath,
    *,
    id: str | None = None,
    columns: Sequence[str] = (),
    exclude: Sequence[str] = (),
    layout: Layout | None = None,
) -> Table:
    """Read clusterings, one a column, as labels 0, 1, ... with −1 for a row left out."""
    sheet = _data_sheet(path, layout or Layout())
    id = None if id is None else sheet.find(id)
    unused = dict.fromkeys(sheet.find_all(exclude), "excluded") | ({id: "id"} if id else {})
    members = {}
    for name in sheet.find_all(columns) or sheet.columns:
        if name not in unused:
            labels = label_codes(sheet, name)
            if not columns and labels.max() in (-1, max(len(labels) - 1, 3)):
                unused[name] = "empty" if labels.max() < 0 else "every row differs"
            else:
                members[name] = labels
    if not members:
        raise InputError(f"{sheet.source} has no column of cluster labels.")
    X = np.array(list(members.values()), np.float64).T
    ids = None if id is None else sheet.text(id)
    kept = np.asarray((X >= 0).any(axis=1))
    return Table(sheet.source, X[kept], tuple(members), kept, ids, None, None, unused, sheet.notes)


def _is_sparse(path: StrPath) -> bool:
    return str(path).lower().endswith(".npz")


def _sparse_table(path: StrPath) -> Table:
    from scipy import sparse

    with reading(str(path), "a SciPy sparse matrix"):
        stored: Any = sparse.load_npz(str(path))
        X: Any = sparse.csr_array(stored, dtype=np.float64)
        X.check_format(full_check=True)
    features = tuple(f"column{position + 1}" for position in range(X.shape[1]))
    return Table(str(path), X, features, np.ones(X.shape[0], bool))


def _data_sheet(path: StrPath, layout: Layout) -> Sheet:
    sheet = read_sheet(path, layout)
    if not len(sheet):
        raise InputError(f"{sheet.source} has column names but no rows of data.")
    if ends_in_totals(sheet, layout):
        return sheet.without_last_row(f"Skipped the totals on {sheet.place(-1)}.")
    return sheet


def _complete(
    sheet: Sheet,
    values: dict[str, Floats],
    id: str | None,
    missing: str,
    medians: Floats | None = None,
) -> Table:
    """The table of `values`, with its empty cells dealt with as `missing` says."""
    if missing not in ("error", "drop", "impute"):
        raise InputError(f"missing must be 'error', 'drop' or 'impute', not {missing!r}.")
    features = tuple(values)
    X = np.stack(list(values.values()), axis=1)
    gaps = np.isnan(X)
    kept, notes = np.ones(len(X), bool), list(sheet.notes)
    if n_gaps := int(gaps.sum()):
        if missing == "error":
            raise _gaps_error(sheet, features, gaps)
        if missing == "drop":
            kept = np.asarray(~gaps.any(axis=1))
            X = X[kept]
            notes.append(f"Rows with empty cells get no cluster: {(~kept).sum()} of {len(kept)}.")
        elif medians is None and gaps.all(axis=0).any():
            raise InputError(f"Column {features[gaps.all(axis=0).argmax()]!r} is wholly empty.")
        else:
            X = np.where(gaps, np.nanmedian(X, axis=0) if medians is None else medians, X)
            notes.append(f"Empty cells are filled with their column's median: {n_gaps} in all.")
    if not len(X):
        raise InputError(f"Every row of {sheet.source} has an empty cell. Try --missing impute.")
    ids = None if id is None else sheet.text(id)
    return Table(sheet.source, X, features, kept, ids, notes=tuple(notes))


def _gaps_error(sheet: Sheet, features: Sequence[str], gaps: Bools) -> InputError:
    cells = np.flatnonzero(gaps)
    first = (divmod(int(cell), len(features)) for cell in cells[:_NAMED_GAPS])
    places = "; ".join(sheet.place(row, features[column]) for row, column in first)
    if len(cells) > _NAMED_GAPS:
        places += f"; and {len(cells) - _NAMED_GAPS} more"
    return InputError(
        f"{sheet.source} has empty cells: {places}. Fill them in, or pass --missing drop to "
        "leave those rows without a cluster, or --missing impute to use each column's median."
    )
