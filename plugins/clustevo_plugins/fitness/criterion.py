"""What the criteria share."""

from collections.abc import Callable

import numpy as np

from clustevo import Objective
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.partitions import as_population, compact


def criterion(merit: Callable[[Labels], float], n_rows: int) -> Objective:
    """The objective whose cost is minus the `merit` of canonical labels. One cluster has none."""

    def objective(candidates: Ints) -> Floats:
        population = compact(as_population(candidates, n_rows))
        return np.array([-merit(labels) if labels.any() else 0.0 for labels in population])

    return objective


def smaller_sides(labels: Labels) -> Ints:
    """Each cluster's size, or that of the rest if it is less: splitting off one row is no feat."""
    sizes = np.bincount(labels)
    return np.minimum(sizes, len(labels) - sizes)
