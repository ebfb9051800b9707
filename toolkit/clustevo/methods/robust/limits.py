"""Refusing, before any work, data that does not suit the metric or fit in memory."""

from typing import Any

import psutil

from clustevo.errors import InputError
from clustevo.methods.robust.recipe import Recipe
from clustevo.models.scaling import WIDE_COLUMNS

_FLOAT_BYTES = 8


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
