"""The columns step: any input as a finite matrix, and a record of what it lacked."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from clustevo.errors import ClustevoWarning, InputError
from clustevo.kit.arrays import Floats, Ints, is_sparse
from clustevo.methods.frames import column_names, read_columns, read_numbers
from clustevo.methods.metrics import blank_rows, suited
from clustevo.models.columns import Column, Columns
from clustevo.models.donors import Donors

_LARGEST_VALUE = 1e150  # Squares of larger values overflow.
_BLOCK_CELLS = 1 << 16


class Table(NamedTuple):
    """All of the user's rows.

    Attributes
    ----------
    X : A finite array of float32 or float64, or a CSR matrix.
    missing : The share of each row that is unknown: of its cells, or 1 if its metric has no use
        for it.
    incomplete : The rows that had empty cells.
    unfilled : Those rows, with NaN in these cells.
    """

    X: Any
    missing: Floats
    incomplete: Ints
    unfilled: Floats


def fit_table(X: Any, metric: object) -> tuple[Table, Columns, Donors | None]:
    """The table, and what reads further rows in the same way."""
    matrix = read_numbers(X)
    if matrix is None:
        names, cells = read_columns(X)
    else:
        names, cells = list(map(str, column_names(X) or range(matrix.shape[1]))), []
        incomplete = _rows_with_gaps(matrix, names)
        if len(incomplete) == matrix.shape[0] and np.isnan(matrix).all(axis=0).any():
            cells = [Column("number", values) for values in matrix.T]
    columns = Columns.of(names, cells) if cells else Columns.numbers(names)
    if cells:
        matrix = columns.encode(cells)
        incomplete = _rows_with_gaps(matrix, columns.output_names)
    if unused := [n for n, kind in zip(names, columns.kinds, strict=True) if kind == "unused"]:
        message = f"Left out, as ids, free text or empty: {', '.join(map(repr, unused))}."
        warnings.warn(message, ClustevoWarning, stacklevel=4)
    fillable = not is_sparse(matrix) and metric != "precomputed"
    donors = Donors.of(matrix, columns.indicators) if fillable else None
    return _table(matrix, incomplete, columns, donors, metric, fitting=True), columns, donors


def read_table(X: Any, columns: Columns, donors: Donors | None, metric: object, by: str) -> Table:
    """New rows, read as those were that the estimator named `by` was fitted on."""
    matrix = read_numbers(X)
    if matrix is not None and columns.all_numbers:
        cells, width = [], matrix.shape[1]
    else:
        cells = read_columns(X)[1]
        width = len(cells)
    if width != len(columns.names):
        raise InputError(
            f"X has {width} features, but {by} is expecting {len(columns.names)} features as input."
        )
    if cells:
        matrix = columns.encode(cells)
    incomplete = _rows_with_gaps(matrix, columns.names if not cells else columns.output_names)
    return _table(matrix, incomplete, columns, donors, metric, fitting=False)


def _table(
    X: Any,
    incomplete: Ints,
    columns: Columns,
    donors: Donors | None,
    metric: object,
    *,
    fitting: bool,
) -> Table:
    missing, unfilled = np.zeros(X.shape[0]), np.empty((0, X.shape[1]))
    if len(incomplete):
        unfilled = np.array(X[incomplete], np.float64)
        if donors is None:
            raise InputError(
                f"X holds NaN at row {incomplete[0]}, column {np.isnan(unfilled[0]).argmax()}. "
                "Empty cells can be filled only from a dense table of features."
            )
        firsts = np.unique(columns.sources, return_index=True)[1]
        missing[incomplete] = np.isnan(unfilled[:, firsts]).mean(axis=1)
        X = np.array(X)
        X[incomplete] = donors.fill(unfilled)
    missing[blank_rows(X, metric)] = 1
    return Table(suited(X, metric, fitting=fitting), missing, incomplete, unfilled)


def _rows_with_gaps(X: Any, names: Any) -> Ints:
    """The rows that hold NaN, found in one pass. Infinity is an error, as is NaN if sparse."""
    if is_sparse(X):
        if not _is_finite(X.data):
            cells = sparse.coo_array(X)
            first = np.argmin(np.abs(cells.data, dtype=float) < _LARGEST_VALUE)
            raise _not_finite(cells.data[first], cells.row[first], names[cells.col[first]])
        return np.empty(0, np.int64)
    step, found = max(_BLOCK_CELLS // X.shape[1], 256), [np.empty(0, np.int64)]
    for start in range(0, len(X), step):
        if not _is_finite(block := X[start : start + step]):
            if (huge := np.abs(block, dtype=float) >= _LARGEST_VALUE).any():
                row, column = np.argwhere(huge)[0]
                raise _not_finite(block[row, column], start + row, names[column])
            found.append(start + np.flatnonzero(np.isnan(block).any(axis=1)))
    return np.concatenate(found)


def _is_finite(values: Any) -> bool:
    least, greatest = float(values.min(initial=0)), float(values.max(initial=0))
    return least > -_LARGEST_VALUE and greatest < _LARGEST_VALUE


def _not_finite(value: float, row: int, column: str) -> InputError:
    return InputError(
        f"X holds {'NaN' if np.isnan(value) else value} at row {row}, column "
        f"{column if column.isdigit() else repr(column)}. Every value must be a finite number "
        f"below {_LARGEST_VALUE:g} in size: correct it, or drop that row."
    )
