"""The tables that a run writes."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustevo.files.tables.sheet import Column
from clustevo.files.tables.table import Table

RUN_FILE = "run.clustevo"
"""The saved run's name in an output folder."""

_DECIMALS = 4


def row_columns(table: Table, **results: NDArray[Any]) -> dict[str, Column]:
    """A row for each row of the file: its name, then `results`, which a dropped row lacks."""
    rows = pa.array(np.cumsum(table.kept) - 1, mask=~table.kept)
    columns = {"id": table.row_names()}
    for name, values in results.items():
        rounded = values.astype(np.float64).round(_DECIMALS) if values.dtype.kind == "f" else values
        columns[name] = pa.array(rounded).take(rows)
    return columns


def label_columns(table: Table, model: Any, *, outlier_scores: bool = False) -> dict[str, Column]:
    """Each row's name, its cluster's name, and the confidence in that."""
    results = {"cluster": model.cluster_names_[model.labels_], "confidence": model.confidence_}
    if outlier_scores:
        results["outlier_score"] = model.outlier_score_
    return row_columns(table, **results)


def level_columns(table: Table, model: Any) -> dict[str, Column]:
    """Each row's name, and its cluster at each of the model's levels, from coarse to fine."""
    levels = enumerate(getattr(model, "levels_", ()))
    results = {f"level_{i}": level_names(model, i)[level.labels] for i, level in levels}
    return row_columns(table, **results)


def level_names(model: Any, index: int) -> NDArray[Any]:
    """The name of each cluster of a level. The level that is `labels_` has the model's names."""
    n_clusters = model.levels_[index].n_clusters
    return np.asarray(
        model.cluster_names_ if n_clusters == model.n_clusters_ else range(n_clusters)
    )


def pair_columns(table: Table, model: Any) -> dict[str, Column]:
    """A row for each pair, the most suspect first. It can be corrected and read back as pairs."""
    hints, names = model.constraints_, table.kept_names()
    columns = {
        "a": names.take(hints.pairs[:, 0]),
        "b": names.take(hints.pairs[:, 1]),
        "link": pc.if_else(hints.must, "must", "cannot"),
        "weight": pa.array(hints.weights),
        "suspicion": pa.array(model.suspicion_.round(_DECIMALS)),
        "violated": pc.if_else(model.violated_, "yes", "no"),
    }
    if hasattr(model, "selected_"):
        columns["selected"] = pc.if_else(model.selected_, "yes", "no")
    order = np.argsort(-model.suspicion_, kind="stable")
    return {name: column.take(order) for name, column in columns.items()}
