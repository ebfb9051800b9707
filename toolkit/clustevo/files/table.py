"""From a data file to features: which columns count, and what happens to empty cells."""

import re
from collections.abc import Mapping, Sequence

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustevo.errors import InputError
from clustevo.files.formats import read_sheet
from clustevo.files.numbers import NumberReader, label_codes
from clustevo.files.sheet import Column, Layout, Sheet
from clustevo.files.source import StrPath
from clustevo.kit.arrays import Bools, Floats, Labels

_ID_NAME = re.compile(
    r"(?i:(.*[_ .-])?id|index|row|no\.?|nr\.?|#|unnamed: 0|__index_level_0__)|.*[a-z](ID|Id)"
)
_CLASS_NAME = re.compile(r"class|label|target|cluster|truth", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)
_NAMED_GAPS = 3


@attrs.frozen(eq=False)
class Table:
    """A data file, ready to cluster.

    Attributes
    ----------
    source : The file's name.
    X : The features of the rows that are kept.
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
    layout = layout or Layout()
    sheet = _data_sheet(path, layout)
    roles = {"id": id, "truth": truth, "partial labels": partial_labels}
    found = {role: sheet.find(name) for role, name in roles.items() if name is not None}
    unused = dict.fromkeys(sheet.find_all(exclude), "excluded")
    unused |= {name: role for role, name in found.items()}
    chosen = sheet.find_all(columns)
    if chosen:
        unused = dict.fromkeys(sorted(set(sheet.columns) - set(chosen)), "not chosen") | unused
    names = [name for name in chosen or sheet.columns if name not in unused]
    values, rejected = _features(sheet, names, layout, insist=bool(chosen))
    unused |= rejected
    unused = {name: unused[name] for name in sheet.columns if name in unused}
    if not values:
        left_out = ", ".join(f"{name!r:.40} ({why})" for name, why in list(unused.items())[:8])
        raise InputError(
            f"{sheet.source} has no column of numbers to cluster: {left_out}. Encode categories "
            "as numbers, or give --separator if the cells were split wrongly."
        )

    table = _complete(sheet, values, found.get("id"), missing)
    classes = {}
    if truth is not None:
        classes["truth"] = label_codes(sheet, found["truth"], minus_one_is_unknown=False)
    if partial_labels is not None:
        classes["partial"] = _partial_labels(sheet, found["partial labels"])
    hints = [
        f"Column {name!r} is a feature. If it holds the known answer, pass it to --truth."
        for name in values
        if not chosen and _CLASS_NAME.fullmatch(name)
    ]
    return attrs.evolve(
        table,
        truth=classes["truth"][table.kept] if "truth" in classes else None,
        partial_labels=classes["partial"][table.kept] if "partial" in classes else None,
        unused=unused,
        notes=(*table.notes, *hints),
    )


def read_like(
    path: StrPath,
    medians: Mapping[str, float],
    *,
    id: str | None = None,
    missing: str = "error",
    layout: Layout | None = None,
) -> Table:
    """Read new rows with the features that `medians` names. Those medians fill empty cells."""
    layout = layout or Layout()
    sheet = _data_sheet(path, layout)
    id = None if id is None else sheet.find(id)
    names = [name for name in sheet.columns if name != id]
    by_position = not sheet.has_header and len(names) == len(medians)
    if not by_position:
        names = [sheet.find(name) for name in medians]
    values, _ = _features(sheet, names, layout, insist=True)
    return _complete(sheet, values, id, missing, np.array(list(medians.values())))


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
    kept = (X >= 0).any(axis=1)
    return Table(sheet.source, X[kept], tuple(members), kept, ids, None, None, unused, sheet.notes)


def _data_sheet(path: StrPath, layout: Layout) -> Sheet:
    sheet = read_sheet(path, layout)
    if not len(sheet):
        raise InputError(f"{sheet.source} has column names but no rows of data.")
    if _ends_in_totals(sheet, layout):
        return sheet.without_last_row(f"Skipped the totals on {sheet.place(-1)}.")
    return sheet


def _ends_in_totals(sheet: Sheet, layout: Layout) -> bool:
    names = list(sheet.columns)[:20]
    if not any(_TOTAL.fullmatch(str(sheet.columns[name][-1])) for name in names):
        return False
    reader = NumberReader(sheet, names, layout.decimal)
    columns = [numbers.values for name in names if (numbers := reader.read(name))]
    return any(
        values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3)
        for values in columns
    )


def _features(
    sheet: Sheet, names: Sequence[str], layout: Layout, *, insist: bool
) -> tuple[dict[str, Floats], dict[str, str]]:
    """The values of the columns that are features, and why the others are not."""
    reader = NumberReader(sheet, names, layout.decimal)
    values, rejected = {}, {}
    counters = {}
    for name in names:
        numbers = reader.read(name, insist=insist)
        if numbers is None:
            rejected[name] = "text"
        elif insist:
            values[name] = reader.checked(name, numbers)
        elif _is_code(sheet.columns[name], numbers.values):
            rejected[name] = "codes with leading zeros"
        elif np.isnan(column := reader.checked(name, numbers)).all():
            rejected[name] = "empty"
        elif _numbers_rows(name, column):
            counters[name] = column
        else:
            values[name] = column
    if not values and len(sheet.columns) == 1:
        return counters, rejected
    return values, rejected | dict.fromkeys(counters, "row counter")


def _is_code(column: Column, values: Floats) -> bool:
    """Whether the cells are digits of one length, padded with zeros like "007"."""
    if column.type != pa.string() or not column[0].as_py().isdigit():
        return False
    shortest, longest = pc.min_max(pc.utf8_length(column)).as_py().values()
    padded = shortest == longest > 1 and values.min() < 10.0 ** min(longest - 1, 99)
    return bool(padded and pc.all(pc.utf8_is_digit(column)).as_py())


def _numbers_rows(name: str, values: Floats) -> bool:
    """Whether the column counts the rows, or is called an id and differs in each."""
    if len(values) < 3 or not values[0].is_integer():
        return False
    if _ID_NAME.fullmatch(name):
        return bool((values % 1 == 0).all()) and len(np.unique(values)) == len(values)
    return bool((np.diff(values) == 1).all())


def _partial_labels(sheet: Sheet, name: str) -> Labels:
    codes = label_codes(sheet, name)
    _, firsts = np.unique(codes, return_index=True)
    spellings: dict[str, str] = {}
    cells = sheet.text(name)
    for row in firsts[codes[firsts] >= 0]:
        cell = cells[int(row)].as_py()
        if (earlier := spellings.setdefault(cell.casefold().rstrip("."), cell)) != cell:
            raise sheet.cell_error(
                row, name, f"is almost {earlier!r}. Spell them alike, or clearly differently."
            )
    return codes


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
            kept = ~gaps.any(axis=1)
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
