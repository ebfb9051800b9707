"""Cluster centres: seeding them, finding the nearest, and Lloyd's iteration."""

import math

import numpy as np
from numpy.random import Generator

from clustevo.kit.arrays import Floats, Labels, frozen_floats, frozen_ints
from clustevo.kit.compiled import kernel

_BLOCK = 128  # Rows whose distances are computed side by side, in vector registers.
_PRODUCT_SIDE, _PRODUCT_CELLS = 6, 160  # From here, a matrix product is quicker.
_WORK_PER_CALL = 500_000_000  # Multiplications: a call returns soon enough to heed Ctrl-C.


def nearest_centres(X: Floats, centres: Floats) -> tuple[Labels, Floats]:
    """Each row's nearest centre, and its squared distance from it."""
    _check_fit(X, centres)
    labels, errors = np.zeros(len(X), np.int64), np.empty(len(X))
    scratch = np.empty((X.shape[1] + 1, _BLOCK))
    _assign(frozen_floats(X), np.array(centres, np.float64, order="C"), scratch, labels, errors)
    return labels, errors


def cluster_means(X: Floats, labels: Labels, n_clusters: int) -> Floats:
    """The mean row of each cluster; zero for an empty one. Negative labels are left out."""
    if len(labels) != len(X) or labels.max(initial=-1) >= n_clusters:
        raise ValueError(f"Expected {len(X)} labels below {n_clusters}.")
    sums = np.empty((n_clusters, X.shape[1] + 1))
    _accumulate(frozen_floats(X), frozen_ints(labels), sums)
    return sums[:, :-1] / np.maximum(sums[:, -1:], 1)


def seed_centres(X: Floats, n_clusters: int, rng: Generator) -> Floats:
    """Greedy k-means++: each centre is the best of a few rows drawn by squared distance."""
    draws = rng.random((n_clusters, 2 + int(math.log(n_clusters))))
    chosen = np.zeros(n_clusters, np.int64)
    _seed(np.array(X.T, np.float64, order="C"), draws, np.full((4, len(X)), np.inf), chosen)
    return X[chosen]


def fill_empty(labels: Labels, errors: Floats, n_clusters: int) -> None:
    """Give each empty cluster, in place, the worst-fitting row that another can spare."""
    sizes = np.bincount(labels, minlength=n_clusters)
    for empty in np.flatnonzero(sizes == 0):
        row = np.argmax(np.where(sizes[labels] > 1, errors, -np.inf))
        sizes[labels[row]] -= 1
        labels[row] = empty


def lloyd(
    X: Floats, centres: Floats, max_iterations: int = 100, tolerance: float = 1e-4
) -> tuple[Labels, Floats, float]:
    """Improve `centres` until the squared error falls by less than the share `tolerance`.

    Returns labels that use every cluster, the clusters' means, and the squared error.
    """
    _check_fit(X, centres)
    X, centres = frozen_floats(X), np.array(centres, np.float64, order="C")
    labels, errors = np.zeros(len(X), np.int64), np.empty(len(X))
    scratch, sums = np.empty((X.shape[1] + 1, _BLOCK)), np.empty((len(centres), X.shape[1] + 1))
    step = max(_WORK_PER_CALL // (X.size * len(centres)), 1)
    error, settled = math.inf, False
    while max_iterations > 0 and not settled:
        allowed = min(step, max_iterations)
        done, error, settled = _iterate(
            X, centres, allowed, float(tolerance), error, scratch, sums, labels, errors
        )
        max_iterations -= done
        if not sums[:, -1].all():
            fill_empty(labels, errors, len(centres))
            centres = cluster_means(X, labels, len(centres))

    return labels, centres, error


def kmeans(
    X: Floats, n_clusters: int, rng: Generator, n_starts: int = 1
) -> tuple[Labels, Floats, float]:
    """The best of `n_starts` runs of `lloyd` from `seed_centres`."""
    runs = (lloyd(X, seed_centres(X, n_clusters, rng)) for _ in range(n_starts))
    return min(runs, key=lambda run: run[2])


def _check_fit(X: Floats, centres: Floats) -> None:
    if centres.shape[1] != X.shape[1] or not len(centres):
        raise ValueError(f"Centres of shape {centres.shape} do not fit rows of shape {X.shape}.")


@kernel
def _assign(X: Floats, centres: Floats, scratch: Floats, labels: Labels, errors: Floats) -> None:
    n_rows, n_columns = X.shape
    if min(n_columns, len(centres)) >= _PRODUCT_SIDE and centres.size >= _PRODUCT_CELLS:
        _assign_by_products(X, centres, labels, errors)
        return
    squared = scratch[n_columns]
    for start in range(0, n_rows, _BLOCK):
        nearest, least = labels[start : start + _BLOCK], errors[start : start + _BLOCK]
        size = len(least)
        for row in range(size):
            least[row] = np.inf
            for column in range(n_columns):
                scratch[column, row] = X[start + row, column]
        for centre in range(len(centres)):
            for row in range(size):
                squared[row] = 0.0
            for column in range(n_columns):
                values, position = scratch[column], centres[centre, column]
                for row in range(size):
                    gap = values[row] - position
                    squared[row] += gap * gap
            for row in range(size):
                closer = squared[row] < least[row]
                nearest[row] = centre if closer else nearest[row]
                least[row] = squared[row] if closer else least[row]


@kernel
def _assign_by_products(X: Floats, centres: Floats, labels: Labels, errors: Floats) -> None:
    """A matrix product picks the centre. Its distance is then measured without that rounding."""
    offsets, thresholds = np.empty_like(centres), np.zeros(len(centres))
    for centre in range(len(centres)):
        for column in range(X.shape[1]):
            offsets[centre, column] = offset = centres[centre, column] - centres[0, column]
            thresholds[centre] += offset * (centres[0, column] + offset / 2)
    for start in range(0, len(X), _BLOCK):
        nearest, least = labels[start : start + _BLOCK], errors[start : start + _BLOCK]
        rows = X[start : start + _BLOCK]
        products = np.dot(offsets, rows.T)
        for row in range(len(rows)):
            least[row] = np.inf
        for centre in range(len(centres)):
            threshold, along = thresholds[centre], products[centre]
            for row in range(len(rows)):
                closer = threshold - along[row] < least[row]
                nearest[row] = centre if closer else nearest[row]
                least[row] = threshold - along[row] if closer else least[row]
        for row in range(len(rows)):
            error, chosen = 0.0, centres[nearest[row]]
            for column in range(X.shape[1]):
                error += (rows[row, column] - chosen[column]) ** 2
            least[row] = error


@kernel
def _accumulate(X: Floats, labels: Labels, sums: Floats) -> None:
    """Each cluster's sum of rows and, in a last column, its size."""
    n_columns = X.shape[1]
    for cluster in range(len(sums)):
        for column in range(n_columns + 1):
            sums[cluster, column] = 0.0
    for row in range(len(X)):
        if labels[row] >= 0:
            home = np.uint64(labels[row])
            sums[home, n_columns] += 1
            for column in range(n_columns):
                sums[home, column] += X[row, column]


@kernel
def _iterate(
    X: Floats,
    centres: Floats,
    n_iterations: int,
    tolerance: float,
    error: float,
    scratch: Floats,
    sums: Floats,
    labels: Labels,
    errors: Floats,
) -> tuple[int, float, bool]:
    """Stops early if a cluster is empty. Returns the iterations, the error, and if it settled."""
    for done in range(1, n_iterations + 1):
        _assign(X, centres, scratch, labels, errors)
        _accumulate(X, labels, sums)
        previous, error, gain = error, 0.0, 0.0
        for row in range(len(X)):
            error += errors[row]
        for cluster in range(len(centres)):
            size = sums[cluster, -1]
            if size == 0:
                return done, error, error >= previous
            for column in range(X.shape[1]):
                mean = sums[cluster, column] / size
                gain += size * (mean - centres[cluster, column]) ** 2
                centres[cluster, column] = mean
        error = max(error - gain, 0.0)
        if gain <= error * tolerance / 4 or error >= previous * (1 - tolerance):
            return done, error, True
    return n_iterations, error, False


@kernel
def _seed(columns: Floats, draws: Floats, scratch: Floats, chosen: Labels) -> None:
    n_rows = columns.shape[1]
    errors, trial, best, squared = scratch[0], scratch[1], scratch[2], scratch[3]
    total = 0.0
    for centre in range(len(chosen)):
        least = np.inf
        for draw in draws[centre, : 1 if centre == 0 else draws.shape[1]]:
            candidate = int(draw * n_rows)
            if total > 0:
                candidate, remaining = 0, draw * total - errors[0]
                while remaining >= 0 and candidate < n_rows - 1:
                    candidate += 1
                    remaining -= errors[candidate]
            for row in range(n_rows):
                squared[row] = 0.0
            for column in range(len(columns)):
                values, position = columns[column], columns[column, candidate]
                for row in range(n_rows):
                    gap = values[row] - position
                    squared[row] += gap * gap
            error = 0.0
            for row in range(n_rows):
                trial[row] = squared[row] if squared[row] < errors[row] else errors[row]
                error += trial[row]
            if error < least:
                least, chosen[centre] = error, candidate
                best, trial = trial, best
        errors, best, total = best, errors, least
