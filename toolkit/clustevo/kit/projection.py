"""Principal components."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh

from clustevo.kit.arrays import Floats

_LANCZOS_SIZE = 1_000


def principal_components(X: Floats, count: int) -> Floats:
    """The centred rows along their `count` widest directions, or as many as have any spread."""
    centred: Floats = X - X.mean(axis=0)
    if len(X) < X.shape[1]:
        spreads, directions = leading_eigenpairs(centred @ centred.T, count)
        return np.asarray(directions * np.sqrt(spreads.clip(0)))
    return centred @ leading_eigenpairs(centred.T @ centred, count)[1]


def leading_eigenpairs(symmetric: Floats, count: int) -> tuple[Floats, Floats]:
    """The `count` largest eigenvalues and their vectors, less any that are not clearly positive."""
    size = len(symmetric)
    if size > _LANCZOS_SIZE and 10 * count < size and symmetric.any():
        start = np.random.default_rng(0).normal(size=size)
        values, vectors = eigsh(symmetric, count, which="LA", v0=start, tol=1e-6)
    else:
        values, vectors = eigh(symmetric, subset_by_index=(max(size - count, 0), size - 1))
    n_real = max(int((values > 1e-12 * values[-1]).sum()), 1)
    return values[::-1][:n_real], vectors[:, ::-1][:, :n_real]
