"""From a data file to the table that is clustered."""

from collections.abc import Sequence

import attrs
import numpy as np
import pyarrow as pa

from clustevo.errors import InputError
from clustevo.files.source import StrPath, reading
from clustevo.files.tables import roles
from clustevo.files.tables.footer import without_footer
from clustevo.files.tables.formats import read_sheet
from clustevo.files.tables.gaps import Features, with_gaps_handled
from clustevo.files.tables.matrices import is_npz, mapped_table, sparse_table
from clustevo.files.tables.numbers import NumberReader, category_cells, ids_in, label_codes
from clustevo.files.tables.sheet import Column, Layout, Sheet
from clustevo.files.tables.table import NOT_CHOSEN, Table
from clustevo.kit.arrays import Floats


def read_table(
    path: StrPath,
    *,
    id: str | None = None,
    truth: str | None = None,
    partial_labels: str | None = None,
    columns: Sequence[str] = (),
    exclude: Sequence[str] = (),
    categories: Sequence[str] = (),
    missing: str = "error",
    layout: Layout | None = None,
) -> Table:
    """Read a data file in any format, or standard input for "-".

    Parameters
    ----------
    id, truth, partial_labels : The columns with those roles. They are never features.
    columns : The features. By default, every column of numbers that does not just name rows.
    exclude : Columns to leave out.
    categories : Columns to use as categories, or ["all"] for every column of text that holds some.
        That is the default where there are no numbers.
    missing : For empty cells: "error", "keep" them, "drop" the row, or "impute" the median.
    layout : How the file is written, where that cannot be worked out.
    """
    names_columns = any((id, truth, partial_labels, columns, exclude, categories))
    if is_npz(path):
        if names_columns:
            raise InputError(f"{path} is a sparse matrix, so it has no named columns to choose.")
        return sparse_table(path)
    if not names_columns and (mapped := mapped_table(path)):
        return mapped
    layout = layout or Layout()
    sheet = _data_sheet(path, layout)
    given = {"id": id, "truth": truth, "partial labels": partial_labels}
    found = {role: sheet.find(name) for role, name in given.items() if name is not None}
    taken = dict.fromkeys(sheet.find_all(exclude), "excluded")
    taken |= {name: role for role, name in found.items()}
    values, unused = _features(sheet, taken, sheet.find_all(columns), categories, layout)

    table = with_gaps_handled(sheet, values, found.get("id"), missing)
    if truth is not None:
        classes = label_codes(sheet, found["truth"], minus_one_is_unknown=False)
        table = attrs.evolve(table, truth=classes[table.kept])
    if partial_labels is not None:
        classes, names = roles.class_hints(sheet, found["partial labels"])
        table = attrs.evolve(table, partial_labels=classes[table.kept], class_names=names)
    others = {
        name: sheet.columns[name] for name in unused if unused[name] not in ("id", "excluded")
    }
    table = attrs.evolve(
        table,
        unused=unused,
        others=attrs.evolve(sheet, columns=others, untrimmed={}),
        decimal=layout.decimal,
    )
    return table.noting(*_advice(sheet, values, unused, were_chosen=bool(columns)))


def read_like(
    path: StrPath,
    features: Sequence[str],
    medians: Floats | None = None,
    *,
    kinds: Sequence[str] = (),
    id: str | None = None,
    missing: str = "error",
    layout: Layout | None = None,
) -> Table:
    """Read new rows with an earlier table's `features`, whose `kinds` are as in `Columns`."""
    kinds = kinds or ["number"] * len(features)
    all_numbers = set(kinds) <= {"number"}
    if is_npz(path) or not features:
        return read_table(path, id=id, missing=missing, layout=layout)
    mapped = mapped_table(path) if all_numbers and not id else None
    if mapped and len(mapped.features) == len(features):
        return attrs.evolve(mapped, features=tuple(features))
    layout = layout or Layout()
    sheet = _data_sheet(path, layout)
    id = None if id is None else sheet.find(id)
    names = [name for name in sheet.columns if name != id]
    by_position = not sheet.has_header and len(names) == len(features)
    if not by_position:
        names = [sheet.find(name) for name in features]
    reader = NumberReader(sheet, names, layout.decimal)
    values: Features = {}
    for name, kind in zip(names, kinds, strict=True):
        if kind == "number":
            values[name] = reader.numbers(name)
        else:
            values[name] = (_dates if kind == "date" else category_cells)(sheet, name)
    table = with_gaps_handled(sheet, values, id, missing, medians)
    X = table.X if all_numbers else table.X.rename_columns(list(features))
    return attrs.evolve(table, X=X, features=tuple(features))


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
    unused = {} if columns else dict(sheet.set_aside)
    unused |= dict.fromkeys(sheet.find_all(exclude), "excluded") | ({id: "id"} if id else {})
    members = {}
    for name in sheet.find_all(columns) or sheet.columns:
        if name not in unused:
            labels = label_codes(sheet, name)
            if not columns and labels.max() in (-1, max((labels >= 0).sum() - 1, 3)):
                unused[name] = "empty" if labels.max() < 0 else "every row differs"
            else:
                members[name] = labels
    if not members:
        raise InputError(f"{sheet.source} has no column of cluster labels.")
    X = np.array(list(members.values()), np.float64).T
    ids = None if id is None else ids_in(sheet, id)
    kept = np.asarray((X >= 0).any(axis=1))
    return Table(sheet.source, X[kept], tuple(members), kept, ids, None, None, unused, sheet.notes)


def _data_sheet(path: StrPath, layout: Layout) -> Sheet:
    sheet = without_footer(read_sheet(path, layout), layout.decimal)
    if not len(sheet):
        raise InputError(f"{sheet.source} has column names but no rows of data.")
    first = {c[0].as_py() if c.type == pa.string() else 0 for c in sheet.columns.values()}
    if sheet.has_header and len(sheet.columns) > 1 and first - {""} == {"-"}:
        raise InputError(
            f"{sheet.source}, {sheet.place(0)} holds only dashes. If they are units, delete the "
            "line; if it is a row of data, empty its cells."
        )
    return sheet


def _dates(sheet: Sheet, name: str) -> Column:
    column = sheet.columns[name]
    with reading(f"column {name!r} of {sheet.source}", "dates such as 2024-01-31"):
        is_typed = pa.types.is_temporal(column.type)
        return column if is_typed else category_cells(sheet, name).cast(pa.timestamp("us"))


def _features(
    sheet: Sheet,
    taken: dict[str, str],
    chosen: Sequence[str],
    categories: Sequence[str],
    layout: Layout,
) -> tuple[Features, dict[str, str]]:
    """The values of the features, and why each other column is not one."""
    wants_all = list(categories) == ["all"] and "all" not in sheet.columns
    named = [] if wants_all else sheet.find_all(categories)
    names = [
        name for name in dict.fromkeys([*(chosen or sheet.columns), *named]) if name not in taken
    ]
    reader = NumberReader(sheet, names, layout.decimal)
    values: Features = {}
    reasons = dict(taken)
    for name in names:
        if name in named or (chosen and wants_all and reader.read(name) is None):
            values[name] = category_cells(sheet, name)
        elif chosen:
            values[name] = reader.numbers(name)
        elif name in sheet.set_aside:
            reasons[name] = sheet.set_aside[name]
        elif (read := reader.read(name)) is None:
            reader.refuse_units(name)
            reasons[name] = "dates" if pa.types.is_temporal(sheet.columns[name].type) else "text"
        elif reason := roles.why_no_feature(sheet, name, numbers := reader.numbers(name, read)):
            reasons[name] = reason
        else:
            values[name] = numbers
    if wants_all or not values:
        for name in (name for name in names if reasons.get(name) == "text"):
            if reason := roles.why_no_category(sheet, name):
                reasons[name] = reason
            else:
                values[name] = category_cells(sheet, name)

    unused = {name: reasons.get(name, NOT_CHOSEN) for name in sheet.columns if name not in values}
    if not values:
        left_out = ", ".join(f"{name!r:.40} ({why})" for name, why in list(unused.items())[:8])
        raise InputError(
            f"{sheet.source} has no column of numbers or categories to cluster: {left_out}. "
            "Choose some with --columns, or give --separator if the cells were split wrongly."
        )
    return {name: values[name] for name in names if name in values}, unused


def _advice(
    sheet: Sheet, values: Features, unused: dict[str, str], *, were_chosen: bool
) -> list[str]:
    notes = [
        f"Column {name!r} is a feature. If it holds the known answer, pass it to --truth."
        for name in values
        if not were_chosen and roles.CLASS_NAME.fullmatch(name)
    ]
    if categories := [name for name in values if not isinstance(values[name], np.ndarray)]:
        more = f" and {len(categories) - 30:,} more" if len(categories) > 30 else ""
        notes.append(f"Used as categories: {', '.join(categories[:30])}{more}.")
    elif any(why == "text" and not roles.why_no_category(sheet, n) for n, why in unused.items()):
        notes.append("To cluster on columns of text too, give --categories all, or their names.")
    return notes
