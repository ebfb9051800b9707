"""Repeated rows, which would be each other's only neighbours and leave a gap around them."""

import math
from typing import Any

import numpy as np

from clustevo.kit.arrays import Floats, Ints, is_sparse
from clustevo.kit.discrete import variables

_MOST_COPIES = 3
_CELLS_PER_ROW = 20  # In a finer grid, rows rarely meet by chance.
_SHARED_VALUES = 0.7


def first_duplicate(X: Any) -> Ints:
    """For each row of a dense or CSR matrix, the first row that is identical to it."""
    if not is_sparse(X):
        rows = np.ascontiguousarray(X + 0.0)  # Adding zero turns -0.0 into 0.0.
        whole = rows.view(f"V{rows[0].nbytes}").ravel()
        _, firsts, copy_of = np.unique(whole, return_index=True, return_inverse=True)
        return firsts[copy_of]
    X = X.sorted_indices()
    X.eliminate_zeros()
    parts = (np.split(part, X.indptr[1:-1]) for part in (X.indices, X.data))
    keys = (columns.tobytes() + values.tobytes() for columns, values in zip(*parts, strict=True))
    first: dict[bytes, int] = {}
    return np.array([first.setdefault(key, row) for row, key in enumerate(keys)])


def thin_repeats(X: Any, most_copies: int = _MOST_COPIES) -> Ints:
    """The rows to keep, so that the typical row occurs once and none more than `most_copies` times.

    On a coarse grid, as of ratings, rows meet by chance and their numbers are all that shows the
    density. There they keep their proportions.

    >>> thin_repeats(np.array([[0.3], [1.0], [4.2]]).repeat([2, 2, 4], axis=0)).tolist()
    [0, 2, 4, 5]
    """
    firsts = first_duplicate(X)
    distinct, codes, counts = np.unique(firsts, return_inverse=True, return_counts=True)
    if len(distinct) == len(firsts):
        return distinct
    if not is_sparse(X) and _is_coarse_grid(X[distinct], len(firsts)):
        copies = counts // math.gcd(*counts)
    else:
        copies = np.rint(counts / np.quantile(counts, 0.5, method="lower")).clip(1, most_copies)
    order = np.argsort(codes, kind="stable")
    occurrence = np.arange(len(codes)) - (counts.cumsum() - counts)[codes[order]]
    return np.sort(order[occurrence < copies[codes[order]]])


def _is_coarse_grid(distinct: Floats, n_rows: int) -> bool:
    """Whether every column is rounded, and together they leave few cells for `n_rows` rows."""
    n_cells = 1
    for group in variables(distinct):
        values = np.unique(distinct[:, group] @ np.arange(1, len(group) + 1))
        steps = np.diff(values)
        evenly_spaced = len(steps) < 2 or np.isclose(steps, steps.min(), 1e-3, 0).mean() > 0.5
        n_cells *= len(values)
        if n_cells > _CELLS_PER_ROW * n_rows or not (
            evenly_spaced or len(values) < _SHARED_VALUES * len(distinct)
        ):
            return False
    return True
