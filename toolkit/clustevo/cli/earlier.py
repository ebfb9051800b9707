"""What a fit takes from a saved run: `--rerun` and `--align-to`."""

from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustevo.cli.options import was_given
from clustevo.errors import InputError
from clustevo.files.runs.archive import Run, current_versions, hash_of
from clustevo.files.tables.sheet import Layout
from clustevo.files.tables.table import Table
from clustevo.kit.arrays import ABSENT, Ints
from clustevo.methods.alignment import Reference, digest
from clustevo.values.constraints import Constraints


def reading_like(run: Run, reading: dict[str, Any]) -> dict[str, Any]:
    """The run's arguments of `read_table`, under those that the command line gives."""
    given = {name: value for name, value in reading.items() if was_given(name)}
    if run.reading is None:  # It was saved from Python, or in version 1.
        features = list(getattr(run.model, "feature_names_in_", ()))
        named = features and features[0] != "column1" and "exclude" not in given
        saved = {"columns": features, "categories": _categories_of(run.model)} if named else {}
        return reading | saved | given
    layout = {n: v for n, v in attrs.asdict(reading["layout"]).items() if v is not None}
    return run.reading | given | {"layout": Layout(**run.reading["layout"] | layout)}


def _categories_of(model: Any) -> list[str]:
    columns = model.columns_
    return [n for n, kind in zip(columns.names, columns.kinds, strict=True) if kind == "category"]


def take_settings(model: Any, run: Run, path: Path, table: Table) -> list[str]:
    """Give `model` a saved run's settings, and say why its labels might come out otherwise."""
    if type(run.model) is not type(model):
        raise InputError(f"{path} was made by the other command: use that to run it again.")
    model.set_params(**run.model.get_params(deep=False))
    differences = {
        "data": run.data_hash not in (None, hash_of(table.X)),
        "library versions": run.versions != current_versions(),
    }
    return [f"The saved run had other {what}." for what, holds in differences.items() if holds]


def hints_of(run: Run, path: Path, table: Table) -> Constraints:
    """The run's hints on the rows of `table`. Its partial labels yield to a column of them."""
    hints: Constraints = run.model.constraints_
    if table.partial_labels is not None:
        hints = Constraints(hints.pairs, hints.must, hints.weights)
    if not hints:
        return hints
    rows = _earlier_rows(run, table)
    if rows is None or len(np.intersect1d(rows, hints.pairs)) < len(np.unique(hints.pairs)):
        raise InputError(
            f"The hints in {path} name rows that cannot be found in {table.source}, as the data "
            "has changed. Give the pairs again."
        )
    now = np.zeros(len(run.model.labels_), np.int64)
    now[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
    classes = hints.partial_labels
    classes = None if classes is None else np.append(classes, ABSENT)[rows]
    return attrs.evolve(hints, pairs=now[hints.pairs], partial_labels=classes)


def reference_of(run: Run, path: Path, table: Table) -> Reference:
    """Where the run puts the rows of `table`: as it had them, or else as it predicts."""
    model, rows = run.model, _earlier_rows(run, table)
    features = list(getattr(model, "feature_names_in_", table.features))
    can_predict = sorted(features) == sorted(table.features)
    if rows is None and not can_predict:
        if table.ids is not None or not _has_same_positions(run, table):
            raise InputError(
                f"{table.source} has other features than {path}, and no rows that it is known to "
                "share. Use the same columns, or give both runs an --id."
            )
        rows = np.arange(len(model.labels_))
    own = Reference.of(model, None, len(model.labels_), model.data_digest_)
    rows = np.full(table.kept.sum(), ABSENT) if rows is None else rows
    labels, far = np.append(own.labels, ABSENT)[rows], np.zeros(len(rows), bool)
    if can_predict and (new := rows == ABSENT).any():
        X = _in_order(table, features)
        placed = Reference.of(model, X, len(rows), data_digest="other rows")
        labels, far = np.where(new, placed.labels, labels), new & placed.far
    return own._replace(labels=labels, far=far)


def _in_order(table: Table, features: list[str]) -> Any:
    if features == list(table.features):
        return table.X
    if isinstance(table.X, pa.Table):
        return table.X.select(features)
    return table.X[:, list(map(table.features.index, features))]


def _earlier_rows(run: Run, table: Table) -> Ints | None:
    """Each row's number in the run, or ABSENT; None unless the data or some ids are the same."""
    n_rows = int(table.kept.sum())
    if n_rows == len(run.model.labels_) and _is_same_data(run, table):
        return np.arange(n_rows)
    if table.ids is None or not isinstance(run.row_names, list):
        return None
    earlier, now = pa.array(run.row_names, pa.string()), table.kept_names()
    if any(len(ids.unique()) < len(ids) for ids in (earlier, now)):
        return None
    rows = np.asarray(pc.index_in(now, earlier).fill_null(ABSENT), np.int64)
    return rows if rows.max() >= 0 else None


def _is_same_data(run: Run, table: Table) -> bool:
    if run.data_hash is not None:
        return run.data_hash == hash_of(table.X)
    return not isinstance(table.X, pa.Table) and run.model.data_digest_ == digest(table.X)


def _has_same_positions(run: Run, table: Table) -> bool:
    return run.row_names is not None and np.array_equal(run.row_names, np.flatnonzero(table.kept))
