"""Reading a table that may hold more than the features."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustevo.errors import ClustevoWarning, InputError
from clustevo.kit.arrays import Floats, Ints
from clustevo.methods.fitted import Fitted
from clustevo.methods.frames import column_names, read_columns, read_numbers
from clustevo.models.columns import Column, as_text


def named_columns(table: Any) -> Iterator[tuple[str, Column]]:
    """Each column of a frame, a dict or a 2-D array. One of lists, bytes or infinities is empty."""
    for name, single in _singles(table):
        try:
            [column] = read_columns(single)[1]
        except InputError:
            column = Column("number", np.full(single.shape[0], np.inf))
        if np.isinf(column.values).any():
            message = (
                f"Column {name!r} is not described: it must hold finite numbers, dates or text."
            )
            warnings.warn(message, ClustevoWarning, stacklevel=2)
            column = Column("number", np.full(single.shape[0], np.nan))
        yield name, column if isinstance(single, np.ndarray) else _as_shown(column, single)


def feature_names(model: Fitted) -> list[str]:
    """The names of the fitted columns: the user's, or else "column1" and so on."""
    return list(vars(model).get("feature_names_in_", numbered(model.n_features_in_)))


def features_of(model: Fitted, X: Any, rows: Ints) -> Any:
    """Those rows of the columns that `model` saw, in the kind of table that `X` is."""
    names, wanted = column_names(X), feature_names(model)
    if names is None:
        numbers = read_numbers(X)
        X = np.asarray(X, object) if numbers is None else numbers
    positions = {str(name): position for position, name in enumerate(names or ())}
    columns = [positions[name] for name in wanted if name in positions] or range(X.shape[1])
    if (X.shape[0], len(columns)) != (fitted := (len(model.labels_), len(wanted))):
        raise InputError(
            f"Pass the data that was fitted, of shape {fitted}, not {(X.shape[0], len(columns))}. "
            "Other columns can go in extra=."
        )
    return X[rows] if names is None else _select(X, columns, rows)


def _select(table: Any, columns: Sequence[int], rows: Ints | None = None) -> Any:
    """Those columns of a pandas, Arrow or polars table; and of them those rows, or all."""
    if isinstance(table, pa.Table | pa.RecordBatch):
        return table.select(columns) if rows is None else table.select(columns).take(rows)
    by_position = table if type(table).__module__.startswith("polars") else table.iloc
    return by_position[slice(None) if rows is None else rows, list(columns)]


def numbered(count: int) -> list[str]:
    """Names for columns that have none."""
    return [f"column{position + 1}" for position in range(count)]


def cells_as_text(column: Column, rows: Ints) -> list[str]:
    """Those cells of a column of text or numbers."""
    return [
        "" if np.isnan(cell) else column.levels[int(cell)] if column.levels else as_text(cell)
        for cell in column.values[rows].tolist()
    ]


def _singles(table: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(table, Mapping):
        for name, cells in table.items():
            array = np.asarray(cells, object if isinstance(cells, list | tuple) else None)
            if array.ndim != 1:
                raise InputError(f"Column {name!r} must hold one value for each row.")
            yield str(name), array[:, None]
    elif (names := column_names(table)) is not None:
        for position, name in enumerate(names):
            yield name if isinstance(name, str) else f"column {name}", _select(table, [position])
    elif np.ndim(table) == 2:
        array = np.asarray(table, object)
        yield from zip(numbered(array.shape[1]), array.T[:, :, None], strict=True)
    else:
        raise InputError("Expected a table, or a dict of columns by name.")


def _as_shown(column: Column, single: Any) -> Column:
    """Truth values as words, and times as the clock of their own zone shows them."""
    if column.levels or not (column.kind == "date" or holds_flags(column.values)):
        return column
    cells = pa.table(single).column(0)
    if pa.types.is_boolean(cells.type):
        return Column("category", column.values, ("false", "true"))
    if pa.types.is_timestamp(cells.type) and cells.type.tz:
        return read_columns(pa.table({"local": pc.local_timestamp(cells)}))[1][0]
    return column


def holds_flags(values: Floats) -> bool:
    """Whether there are values, and all are 0 or 1."""
    filled = values[~np.isnan(values)]
    return bool(len(filled) and ((filled == 0) | (filled == 1)).all())
