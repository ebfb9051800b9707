"""Refusing, before any work, data that does not suit the metric or fit in memory."""

from typing import Any

import numpy as np
import psutil

from clustevo.errors import InputError
from clustevo.methods.robust.recipe import Recipe
from clustevo.methods.robust.views import WIDE_COLUMNS

_FLOAT_BYTES = 8


def check_metric(X: Any, metric: str, *, fitting: bool) -> None:
    """Raise unless `metric` is defined for `X`."""
    if metric == "cosine":
        empty = np.asarray((X != 0).sum(axis=1)).ravel() == 0
        if empty.any():
            raise InputError(
                f"Row {empty.argmax()} is all zeros, so it has no cosine distance. Leave it out."
            )
    if metric != "precomputed":
        return
    if X.min() < 0:
        row, column = np.unravel_index(X.argmin(), X.shape)
        raise InputError(f"Negative values in data: the distance at row {row}, column {column}.")
    if fitting:
        _check_distances(X)


def check_memory(X: Any, most_clusters: int, recipe: Recipe) -> None:
    """Raise if the fit would need more memory than is free."""
    n_rows, n_columns = X.shape
    drawn = min(n_rows, max(recipe.max_rows, 2 * most_clusters))
    for clusterer in recipe.clusterers:
        if drawn > (limit := clusterer.traits.max_rows or drawn):
            raise InputError(
                f"The clusterer {clusterer.name!r} takes at most {limit} rows, not {drawn}. "
                f"Set max_rows={limit * 9 // 10} or less, or leave that clusterer out."
            )
    n_copies, n_clusterers = len(recipe.perturbers), len(recipe.clusterers)
    per_drawn_row = (
        2 * n_copies * (min(n_columns, WIDE_COLUMNS) + 100)  # Both views' copies and geometry.
        + 6 * n_copies * n_clusterers  # The members.
        + (10 + 2 * n_clusterers) * min(most_clusters, drawn)  # Memberships; a partition each k.
    )
    needed = _FLOAT_BYTES * (drawn * per_drawn_row + 10 * n_rows)
    if needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"This fit needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            f"free. Lower max_rows (now {recipe.max_rows}), n_copies or n_clusters."
        )


def _check_distances(X: Any) -> None:
    if X.shape[0] != X.shape[1]:
        raise InputError(f"Precomputed distances must be a square matrix, not shape {X.shape}.")
    tolerance = 1e-3 * X.max()
    if X.diagonal().max() > tolerance:
        raise InputError(
            f"Row {X.diagonal().argmax()} is not at distance 0 from itself. "
            "If these are similarities, turn them into distances first."
        )
    for start in range(0, len(X), 256):
        uneven = np.abs(X[start : start + 256] - X[:, start : start + 256].T) > tolerance
        if uneven.any():
            row, column = np.argwhere(uneven)[0] + (start, 0)
            raise InputError(f"The distances from row {row} to {column} and back differ.")
