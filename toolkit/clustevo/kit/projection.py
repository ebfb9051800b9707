"""Principal components."""

from contextlib import suppress

import numpy as np
from scipy.linalg import LinAlgError, eigh, lu
from scipy.sparse.linalg import eigsh

from clustevo.kit.arrays import Floats

_LANCZOS_SIZE = 1_000
_ITERATIONS = 5


def principal_components(X: Floats, count: int) -> Floats:
    """The centred rows along their widest directions.

    Parameters
    ----------
    X : A (rows, columns) array.
    count : How many directions are wanted.

    Returns
    -------
    A column for each of those directions that has any spread, and at least one.
    """
    centred: Floats = X - X.mean(axis=0)
    if len(X) < X.shape[1]:
        spreads, directions = leading_eigenpairs(centred @ centred.T, count)
        return np.asarray(directions * np.sqrt(spreads.clip(0)))
    return centred @ leading_eigenpairs(centred.T @ centred, count)[1]


def principal_axes(centred: Floats, count: int) -> Floats:
    """Nearly the widest directions of centred rows, several times sooner than exactly.

    Parameters
    ----------
    centred : A (rows, columns) array with a mean of 0.
    count : How many directions are wanted.

    Returns
    -------
    A (columns, directions) array of orthonormal axes, the widest first.

    References
    ----------
    Halko, Martinsson and Tropp (2011), "Finding structure with randomness": subspace iteration.
    """
    scaled = (centred / (max(centred.max(), -centred.min()) or 1.0)).astype(np.float32)
    scatter = (scaled.T @ scaled).astype(np.float64)
    size = count + count // 2
    if 3 * size > len(scatter):
        return leading_eigenpairs(scatter, count)[1]
    basis = np.random.default_rng(0).normal(size=(len(scatter), size))
    for _ in range(_ITERATIONS):
        basis = lu(scatter @ basis, permute_l=True)[0]
    basis = np.linalg.qr(scatter @ basis)[0]
    return np.asarray(basis @ leading_eigenpairs(basis.T @ scatter @ basis, count)[1])


def leading_eigenpairs(symmetric: Floats, count: int) -> tuple[Floats, Floats]:
    """The `count` largest eigenvalues and their vectors, less any that are not clearly positive."""
    size = len(symmetric)
    if size > _LANCZOS_SIZE and 10 * count < size and symmetric.any():
        start = np.random.default_rng(0).normal(size=size)
        values, vectors = eigsh(symmetric, count, which="LA", v0=start, tol=1e-6)
    else:
        values, vectors = top_eigenpairs(symmetric, count)
    n_real = max(int((values > 1e-12 * values[-1]).sum()), 1)
    return values[::-1][:n_real], vectors[:, ::-1][:, :n_real]


def top_eigenpairs(symmetric: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues of a dense symmetric matrix, however many of them are tied.

    Parameters
    ----------
    symmetric : A square array.
    count : How many are wanted.

    Returns
    -------
    That many eigenvalues (or all), rising as in `scipy.linalg.eigh`, and their vectors as columns.
    """
    size = len(symmetric)
    first = max(size - count, 0)
    with suppress(LinAlgError):
        values, vectors = eigh(symmetric, subset_by_index=(first, size - 1))
        if len(values) == size - first:
            return values, vectors
    # LAPACK's bisection fails, or finds too few, where the subset cuts through equal eigenvalues.
    values, vectors = eigh(symmetric, driver="evd")
    return values[first:], vectors[:, first:]
