"""The index of Davies and Bouldin (1979)."""

import attrs
import numpy as np

from clustevo import Evidence, Objective
from clustevo.kit.arrays import Floats, Ints
from clustevo.kit.compiled import kernel
from clustevo_plugins.fitness.spread import Spread, spread_objective

_ONE_CLUSTER = 1e12  # The index is undefined there, and no search should end there.
_ROUNDING = 1e-12


@attrs.frozen
class DaviesBouldin:
    """The mean over the clusters of the worst ratio of two clusters' scatter to their distance.

    As in scikit-learn, two clusters with the same mean are not compared.
    """

    def bind(self, evidence: Evidence) -> Objective:
        return spread_objective(evidence.need_X("davies-bouldin"), _index)


def _index(spread: Spread) -> Floats:
    counts = np.count_nonzero(spread.sizes, axis=1)
    scatter = spread.total_distances / np.maximum(spread.sizes, 1)
    worst = np.zeros_like(scatter)
    _worst_ratios(spread.means, scatter, counts, worst)
    return np.where(counts > 1, worst.sum(axis=1) / counts, _ONE_CLUSTER)


@kernel
def _worst_ratios(means: Floats, scatter: Floats, counts: Ints, worst: Floats) -> None:
    for index in range(len(counts)):
        for i in range(counts[index]):
            for j in range(counts[index]):
                squared = 0.0
                for column in range(means.shape[2]):
                    squared += (means[index, i, column] - means[index, j, column]) ** 2
                both, apart = scatter[index, i] + scatter[index, j], np.sqrt(squared)
                if apart > _ROUNDING * both:
                    worst[index, i] = max(worst[index, i], both / apart)
