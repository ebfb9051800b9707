"""Files that are a bare matrix, and may be too large to take apart into columns."""

from pathlib import Path
from typing import Any

import numpy as np

from clustevo.files.source import StrPath, name_of, reading
from clustevo.files.tables.table import Table


def is_npz(path: StrPath) -> bool:
    return str(path).lower().endswith(".npz")


def sparse_table(path: StrPath) -> Table:
    """The matrix that `scipy.sparse.save_npz` wrote."""
    from scipy import sparse

    with reading(name_of(path), "a SciPy sparse matrix"):
        stored: Any = sparse.load_npz(str(path))
        X: Any = sparse.csr_array(stored, dtype=np.float64)
        X.check_format(full_check=True)
    return _table(path, X)


def mapped_table(path: StrPath) -> Table | None:
    """A .npy matrix of floats, mapped into memory in its own precision.

    None for any other file, and for one whose columns need a closer look: it has gaps, or a
    column of whole numbers, which may be ids.
    """
    try:
        X = np.lib.format.open_memmap(path, mode="r") if Path(path).is_file() else None
    except (OSError, ValueError):
        return None
    if X is None or X.ndim != 2 or not X.size or X.dtype not in (np.float32, np.float64):
        return None
    if not np.isfinite([X.min(), X.max()]).all():
        return None
    head = X[:100]
    may_name_rows = (np.diff(head, axis=0) == 1).all(axis=0) | (np.median(head, axis=0) >= 1e5)
    return None if (may_name_rows & (head % 1 == 0).all(axis=0)).any() else _table(path, X)


def _table(path: StrPath, X: Any) -> Table:
    features = tuple(f"column{position + 1}" for position in range(X.shape[1]))
    return Table(name_of(path), X, features, np.ones(X.shape[0], bool))
