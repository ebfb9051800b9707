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


def row_columns(table: Table, **results: NDArray[np.number]) -> dict[str, Column]:
    """A row for each row of the file: its name, then `results`, which a dropped row lacks."""
    columns = {"id": table.row_names()}
    for name, values in results.items():
        spread = np.zeros(len(table.kept), values.dtype)
        spread[table.kept] = values.round(_DECIMALS)
        columns[name] = pa.array(spread, mask=~table.kept)
    return columns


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
