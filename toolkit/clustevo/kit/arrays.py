"""The array types that clustevo passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int64]
Nodes: TypeAlias = NDArray[np.int32]
Bools: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = Ints

ABSENT = -1
"""The label of a row that a member never saw, or whose partial label is unknown."""


def read_only(values: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    """A C-ordered view that cannot be written to. The caller's array keeps its own flags."""
    view = np.ascontiguousarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view


def frozen_floats(values: ArrayLike) -> Floats:
    return read_only(values, np.float64)


def frozen_ints(values: ArrayLike) -> Ints:
    return read_only(values, np.int64)


def frozen_bools(values: ArrayLike) -> Bools:
    return read_only(values, np.bool_)


def count_distinct(X: Floats, enough: int) -> int:
    """The number of distinct rows, counted no further than `enough`."""
    seen = set()
    for row in X:
        seen.add((row + 0.0).tobytes())  # Adding zero turns -0.0 into 0.0.
        if len(seen) == enough:
            break
    return len(seen)


def is_sparse(X: object) -> bool:
    # scipy's own test narrows `X` to a type that declares no attribute.
    return sparse.issparse(X)


def dense(X: Any) -> Floats:
    return np.asarray(X.toarray() if is_sparse(X) else X)
