"""Clusters as hills of density, split at the most significant valleys."""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints
from clustevo.kit.compiled import kernel
from clustevo.kit.trees import cut, root_of
from clustevo_plugins.clusterers.hierarchy import Hierarchy


@attrs.frozen
class Density(Hierarchy):
    """Cuts the mutual-reachability tree at its deepest valleys: for noise and uneven density.

    A hill's significance is its mean height above the valley, on a log scale, times the square
    root of its size. An outlier makes no hill, and a sparse cluster counts like a dense one.
    """

    n_neighbours: int = fields.integer(10, low=1)

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        return cut(sample.shared(self, lambda: self._merges(sample)), cluster_counts)

    def _merges(self, sample: Sample) -> Ints:
        n_rows = len(sample)
        graph, spacing = sample.graph(self.n_neighbours), sample.spacing(self.n_neighbours)
        reach = np.maximum(graph.lengths, np.maximum(spacing[graph.tails], spacing[graph.heads]))
        order = np.argsort(reach + 1e-6 * graph.lengths)  # Of equal reaches, the shortest edge.
        merges, significance = np.empty((n_rows - 1, 2), np.int64), np.empty(n_rows - 1)
        hills = np.array([np.ones(n_rows), np.log(spacing)])
        _flood(
            graph.tails, graph.heads, reach, order, np.arange(n_rows), hills, merges, significance
        )
        return merges[np.argsort(significance, kind="stable")]


@kernel
def _flood(
    tails: Ints,
    heads: Ints,
    reach: Floats,
    order: Ints,
    parents: Ints,
    hills: Floats,
    merges: Ints,
    significance: Floats,
) -> None:
    """Kruskal's algorithm, noting at each merge the significance of the lesser hill."""
    sizes, log_spacings = hills[0], hills[1]
    step = 0
    for edge in order:
        first, second = root_of(parents, tails[edge]), root_of(parents, heads[edge])
        if first != second:
            valley = np.log(reach[edge])
            one = (valley * sizes[first] - log_spacings[first]) / np.sqrt(sizes[first])
            other = (valley * sizes[second] - log_spacings[second]) / np.sqrt(sizes[second])
            significance[step] = one if one < other else other
            merges[step, 0], merges[step, 1] = first, second
            parents[first] = second
            sizes[second] += sizes[first]
            log_spacings[second] += log_spacings[first]
            step += 1
