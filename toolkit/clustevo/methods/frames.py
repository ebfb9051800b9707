"""Reading what users pass as `X`: arrays, sparse matrices, data frames and Arrow tables."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from clustevo.errors import InputError
from clustevo.kit.arrays import is_sparse
from clustevo.models.columns import Column, as_text

_FLOATS = [np.float64, np.float32]
_ONE_DAY = np.timedelta64(1, "D")


def column_names(X: Any) -> list[Any] | None:
    """The names of a frame's or a table's columns, or None for anything else."""
    if hasattr(type(X), "collect"):
        raise InputError("X is a lazy frame. Pass X.collect().")
    names = X.column_names if hasattr(type(X), "column_names") else getattr(X, "columns", None)
    return None if names is None else list(names)


def read_numbers(X: Any) -> Any:
    """`X` as a float array, with NaN in empty cells, or a CSR matrix. None if it needs encoding.

    An array of float32 or float64 is not copied.
    """
    if column_names(X) is not None:
        dtypes = getattr(X, "dtypes", [None])
        if not all(isinstance(dtype, np.dtype) and dtype.kind in "fiubc" for dtype in dtypes):
            return None
    elif isinstance(X, np.ma.MaskedArray):
        X = _unmasked(X)
    try:
        if not is_sparse(X) and (X := np.asarray(X)).dtype.kind in "mM":
            return None
        if isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype in _FLOATS:
            return X
        small = X.dtype.kind in "fiub" and X.dtype.itemsize <= 2  # float32 holds these exactly.
        dtypes = [np.float32] if small else _FLOATS
        return check_array(X, accept_sparse="csr", dtype=dtypes, ensure_all_finite=False)
    except (TypeError, ValueError) as error:
        if isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind in "OUT":
            return None
        raise InputError(str(error)) from error


def read_columns(X: Any) -> tuple[list[str], list[Column]]:
    """The name and the cells of each column of a frame, an Arrow table or a 2-D array."""
    names = column_names(X)
    if names is None:
        if isinstance(X, np.ma.MaskedArray):
            X = _unmasked(X)
        cells = list((X if isinstance(X, np.ndarray) else np.asarray(X, object)).T)
        names = list(range(len(cells)))
    elif hasattr(X, "iloc"):
        cells = [X.iloc[:, position] for position in range(len(names))]
    else:
        cells = X.columns if hasattr(X, "column_names") else X.to_arrow().columns
    if not names or not len(cells[0]):
        raise InputError("X needs at least one row and one column.")
    texts = list(map(str, names))
    return texts, list(map(_column, texts, cells))


def _unmasked(X: Any) -> Any:
    empty: Any = np.nan if X.dtype.kind in "fiub" else None
    return np.where(X.mask, empty, X.data)


def _column(name: str, cells: Any) -> Column:
    import pyarrow as pa  # Slow to import, and arrays of numbers do without it.

    if isinstance(cells, pa.ChunkedArray):
        array = cells.combine_chunks()
    elif isinstance(cells, pa.Array):
        array = cells
    else:
        try:
            array = pa.array(cells, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # Objects of several types.
            array = pa.array([_text(name, cell) for cell in cells], pa.string())
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    kind, types = array.type, pa.types
    if types.is_dictionary(kind):
        return _coded("category", array)
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        return _coded("text", array.cast(pa.large_string()).dictionary_encode())
    if types.is_timestamp(kind) or types.is_date(kind) or types.is_duration(kind):
        times = array.to_numpy(zero_copy_only=False)
        since = times if types.is_duration(kind) else times - np.datetime64(0, "s")
        return Column("number" if types.is_duration(kind) else "date", since / _ONE_DAY)
    try:
        numbers = array.cast(pa.float64(), safe=False)
    except pa.ArrowException as error:
        raise InputError(
            f"Column {name!r} holds {kind}, which is no number, date, text or category. "
            "Convert it, or leave it out."
        ) from error
    return Column("number", numbers.to_numpy(zero_copy_only=False))


def _coded(kind: str, array: Any) -> Column:
    """A dictionary array's cells, by the levels that occur. Blank text is an empty cell."""
    codes = array.indices.cast("int64").fill_null(-1).to_numpy()
    dictionary = array.dictionary
    if hasattr(dictionary, "storage"):  # Such as the intervals of `pandas.cut`.
        dictionary = dictionary.storage
    used = np.unique(codes[codes >= 0])
    levels: dict[str, int] = {}
    positions = np.full(len(dictionary) + 1, np.nan)
    for code, level in zip(used, dictionary.take(used).to_pylist(), strict=True):
        if not _is_empty(level) and (text := as_text(level).strip()):
            positions[code] = levels.setdefault(text, len(levels))
    return Column(kind, positions[codes], tuple(levels))


def _text(name: str, cell: object) -> str | None:
    if isinstance(cell, dict | list | set):
        raise TypeError(f"The argument must be a string or a number, but {name!r} holds {cell!r}.")
    return None if _is_empty(cell) else as_text(cell)


def _is_empty(cell: object) -> bool:
    return not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>", "NaT")
