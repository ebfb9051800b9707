"""Refusing, before any work, a fit that a clusterer or the memory cannot take."""

from typing import Any

from clustevo.errors import InputError
from clustevo.methods.memory import available_memory
from clustevo.methods.robust.config import RobustConfig
from clustevo.models.scaling import WIDE_COLUMNS

_FLOAT_BYTES = 8


def check_memory(X: Any, config: RobustConfig) -> None:
    """Raise if the fit would need more memory than is free."""
    (n_rows, n_columns), most_clusters = X.shape, config.counts.allowed[-1]
    drawn = min(n_rows, max(config.max_rows, 2 * most_clusters))
    for clusterer in config.clusterers:
        if drawn > (limit := clusterer.traits.max_rows or drawn):
            raise InputError(
                f"The clusterer {clusterer.name!r} takes at most {limit} rows, not {drawn}. "
                f"Set max_rows={limit * 9 // 10} or less, or leave that clusterer out."
            )
    n_copies, n_clusterers = len(config.perturbers), len(config.clusterers)
    per_drawn_row = (
        3 * n_copies * (min(n_columns, WIDE_COLUMNS) + 100)  # The representations' copies.
        + 6 * n_copies * n_clusterers  # The members.
        + (10 + 2 * n_clusterers) * min(most_clusters, drawn)  # Memberships; a partition each k.
    )
    needed = _FLOAT_BYTES * (drawn * per_drawn_row + 10 * n_rows)
    if needed > (free := available_memory()):
        raise InputError(
            f"This fit needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            f"free. Lower max_rows (now {config.max_rows}), n_copies or n_clusters."
        )
