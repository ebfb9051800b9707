"""The metrics that the estimators take, and what each requires of the data."""

from typing import Any

import numpy as np
from scipy import sparse

from clustevo.errors import InputError, unknown_name
from clustevo.kit.arrays import Bools, dense, is_sparse

METRICS = ("euclidean", "cosine", "manhattan", "haversine", "precomputed")

_BLOCK_ROWS = 256


def check_metric(metric: object) -> None:
    """Raise unless `metric` is a known name or a function."""
    if not callable(metric) and not (isinstance(metric, str) and metric in METRICS):
        raise unknown_name("metric", metric, METRICS)


def suited(X: Any, metric: object, *, fitting: bool) -> Any:
    """`X`, provided that `metric` is defined for it. A fitted graph lists each row as its own."""
    if metric == "haversine":
        _check_positions(X)
    if metric != "precomputed":
        return X
    if X.min() < 0:
        row, column = np.unravel_index(X.argmin(), X.shape)
        raise InputError(f"Negative values in data: the distance at row {row}, column {column}.")
    if not fitting:
        return X
    if X.shape[0] != X.shape[1]:
        raise InputError(f"Precomputed distances must be a square matrix, not shape {X.shape}.")
    tolerance = 1e-3 * X.max()
    if X.diagonal().max() > tolerance:
        raise InputError(
            f"Row {X.diagonal().argmax()} is not at distance 0 from itself. "
            "If these are similarities, turn them into distances first."
        )
    if is_sparse(X):
        return _with_diagonal(X)
    for start in range(0, len(X), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        if (uneven := np.abs(X[block] - X[:, block].T) > tolerance).any():
            row, column = np.argwhere(uneven)[0] + (start, 0)
            raise InputError(f"The distances from row {row} to {column} and back differ.")
    return X


def blank_rows(X: Any, metric: object) -> Bools:
    """The rows of which `metric` can say nothing: with no direction, or with no neighbour."""
    if metric == "cosine" and is_sparse(X):
        return np.ravel((X != 0).sum(axis=1) == 0)
    if metric == "precomputed" and is_sparse(X):
        return np.asarray(np.diff(X.indptr) == 0)
    blank = np.zeros(X.shape[0], bool)
    if metric == "cosine":
        suspects = np.flatnonzero(X[:, 0] == 0)
        for start in range(0, len(suspects), _BLOCK_ROWS):
            rows = suspects[start : start + _BLOCK_ROWS]
            blank[rows] = ~X[rows].any(axis=1)
    return blank


def _check_positions(X: Any) -> None:
    if X.shape[1] != 2:
        raise InputError(
            f"metric='haversine' takes latitude and longitude, not {X.shape[1]} columns."
        )
    if (outside := np.abs(dense(X)) > (np.pi / 2 + 1e-6, 2 * np.pi + 1e-6)).any():
        raise InputError(
            f"Row {outside.any(axis=1).argmax()} is no latitude and longitude in radians. "
            "Convert degrees with numpy.radians."
        )


def _with_diagonal(graph: Any) -> Any:
    """Stores a zero from each row to itself, and puts its twins just beyond that."""
    edges, own = sparse.coo_array(graph), np.arange(graph.shape[0])
    others = edges.row != edges.col
    lengths = np.append(edges.data[others].astype(float).clip(1e-100), np.zeros(len(own)))
    ends = np.append(edges.row[others], own), np.append(edges.col[others], own)
    return sparse.csr_array((lengths, ends), shape=graph.shape)
