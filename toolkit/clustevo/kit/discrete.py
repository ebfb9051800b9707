"""Columns that hold few values: categories, ratings, counts and rounded measurements."""

import numpy as np
from numpy.random import Generator

from clustevo.kit.arrays import Bools, Floats, Ints
from clustevo.kit.neighbours import nearest

MOST_VARIABLES = 200
"""Beyond this many variables, no single one can make or hide a cluster."""

_FEW_VALUES = 12
_COMMON_SHARE = 0.2
_HOLE = 3.0  # A hole is this many times wider than the gaps beside it.
_LEAST_SIDE = 0.1
_NEIGHBOUR, _PROBES = 8, 200


def binary_columns(X: Floats) -> Bools:
    """Which columns hold both 0 and 1, and nothing else."""
    ones = X == 1
    return np.asarray((ones | (X == 0)).all(axis=0) & ones.any(axis=0) & ~ones.all(axis=0))


def variables(X: Floats) -> list[Ints]:
    """The columns of each variable. Adjacent 0/1 columns that exclude each other are one category.

    >>> [each.tolist() for each in variables(np.array([[1, 0, 1, 2.5], [0, 1, 0, 0.5]]))]
    [[0, 1], [2], [3]]
    """
    is_binary, starts, taken = binary_columns(X), [], None
    for column in range(X.shape[1]):
        ones = X[:, column] == 1 if is_binary[column] else None
        if ones is None or taken is None or (taken & ones).any():
            starts.append(column)
            taken = ones
        else:
            taken |= ones
    return np.split(np.arange(X.shape[1]), starts[1:])


def level_codes(columns: Floats) -> Ints:
    """For each row, the rank of its value among the distinct values of one variable."""
    values = columns @ np.arange(1, columns.shape[1] + 1)
    return np.unique(values, return_inverse=True)[1]


def is_few_valued(column: Floats) -> bool:
    """Whether a column has few values, or one that is common, as zero is among amounts.

    Two runs of values with a hole between them are rounded clusters, and do not count.

    >>> is_few_valued(np.tile([1.0, 2, 3, 4], 5)), is_few_valued(np.tile([1.0, 2, 8, 9], 5))
    (True, False)
    """
    values, counts = np.unique(column, return_counts=True)
    n_rows = len(column)
    if len(values) > min(_FEW_VALUES, n_rows / 2):
        return bool(counts.max() > max(_COMMON_SHARE * n_rows, 3))
    gaps, below = _gaps(values), counts.cumsum()[:-1] / n_rows
    holes = gaps[1:-1] > _HOLE * np.maximum(gaps[:-2], gaps[2:])
    return not (holes & (np.minimum(below, 1 - below) > _LEAST_SIDE)).any()


def jittered(column: Floats, rng: Generator) -> Floats:
    """`column` with each repeated value spread evenly, half way to the nearest other value."""
    values, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    gaps = _gaps(values)
    steps = np.where((counts > 1) & (len(values) > 1), np.minimum(gaps[:-1], gaps[1:]), 0)
    # Equal spacing in a random order, as chance would leave gaps.
    order = np.lexsort((rng.random(len(column)), codes))
    places = np.empty(len(column))
    places[order] = np.arange(len(column)) - (counts.cumsum() - counts)[codes[order]]
    return np.asarray(column + steps[codes] * ((places + 0.5) / counts[codes] - 0.5))


def spread_ties(X: Floats, rng: Generator) -> Floats:
    """`X` with its coarsely rounded columns `jittered`, or `X` itself if it has none.

    Rounding is coarse if a step is wider than the way to a row's neighbours, so that it would pass
    for a gap. Columns of two values are categories, and stay as they are.
    """
    if X.shape[1] > MOST_VARIABLES or len(X) <= _NEIGHBOUR:
        return X
    spreads, gaps = X.std(axis=0).clip(1e-300), np.diff(np.sort(X, axis=0), axis=0)
    n_steps = np.count_nonzero(gaps, axis=0)
    rounded = np.flatnonzero((n_steps > 1) & (n_steps < len(X) / 2))
    if not len(rounded):
        return X
    scores = X / spreads
    probes = scores[:: max(len(X) // _PROBES, 1)]
    reach = np.median(nearest(probes, scores, _NEIGHBOUR + 1).distances[:, -1])
    coarse = [c for c in rounded if np.median(gaps[gaps[:, c] > 0, c]) / spreads[c] > 0.9 * reach]
    spread = X.copy() if coarse else X
    for column in coarse:
        spread[:, column] = jittered(X[:, column], rng)
    return spread


def _gaps(values: Floats) -> Floats:
    """The gaps before, between and after rising values."""
    return np.diff(values, prepend=-np.inf, append=np.inf)
