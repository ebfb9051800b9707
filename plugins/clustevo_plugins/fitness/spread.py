"""How far rows lie from their clusters' means, for a whole population of partitions at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clustevo import InputError, Objective
from clustevo.kit.arrays import Floats, Ints, frozen_floats
from clustevo.kit.compiled import kernel
from clustevo.kit.partitions import canonical

_CELLS_PER_CALL = 1 << 24  # Bounds both memory and the wait for Ctrl-C.


class Spread(NamedTuple):
    """Arrays indexed by partition and cluster. A cluster that a partition lacks has size 0."""

    labels: Ints  # (partitions, rows), in canonical labelling.
    sizes: Floats
    means: Floats
    total_distances: Floats
    radii: Floats


def spread_objective(X: Floats, cost: Callable[[Spread], Floats]) -> Objective:
    """The objective that measures the spread of each partition of `X` and applies `cost`."""
    centred = frozen_floats(X - X.mean(axis=0))
    step = max(_CELLS_PER_CALL // X.size, 1)

    def measure(labels: Ints) -> Spread:
        shape = (len(labels), labels.max() + 1)
        sizes, *distances = np.zeros((3, *shape))
        spread = Spread(labels, sizes, np.zeros((*shape, X.shape[1])), *distances)
        _measure(centred, *spread)
        return spread

    def objective(population: Ints) -> Floats:
        labels = canonical(population)
        if labels.shape[1:] != (len(X),) or labels.min(initial=0) < 0:
            raise InputError(f"Each partition needs a label of at least 0 for all {len(X)} rows.")
        costs = np.empty(len(labels))
        for start in range(0, len(labels), step):
            costs[start : start + step] = cost(measure(labels[start : start + step]))
        return costs

    return objective


@kernel
def _measure(
    X: Floats,
    labels: Ints,
    sizes: Floats,
    means: Floats,
    total_distances: Floats,
    radii: Floats,
) -> None:
    n_rows, n_columns = X.shape
    for index in range(len(labels)):
        for row in range(n_rows):
            cluster = labels[index, row]
            sizes[index, cluster] += 1
            for column in range(n_columns):
                means[index, cluster, column] += X[row, column]
        for cluster in range(sizes.shape[1]):
            for column in range(n_columns):
                means[index, cluster, column] /= max(sizes[index, cluster], 1.0)
        for row in range(n_rows):
            cluster, squared = labels[index, row], 0.0
            for column in range(n_columns):
                squared += (X[row, column] - means[index, cluster, column]) ** 2
            distance = np.sqrt(squared)
            total_distances[index, cluster] += distance
            radii[index, cluster] = max(radii[index, cluster], distance)
