"""Genie (Gagolewski, Bartoszuk and Cena)."""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Ints
from clustevo.kit.compiled import kernel
from clustevo.kit.trees import cut, root_of
from clustevo_plugins.clusterers.hierarchy import Hierarchy


@attrs.frozen
class Genie(Hierarchy):
    """Single linkage that joins a smallest cluster whenever the sizes grow too unequal.

    They are too unequal while their normalised Gini index is above `threshold`.
    """

    threshold: float = fields.real(0.3, low=0, high=1)

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        return cut(sample.shared(self, lambda: self._merges(sample)), cluster_counts)

    def _merges(self, sample: Sample) -> Ints:
        edges, n_rows = sample.spanning_tree.edges, len(sample)
        order = np.empty(n_rows - 1, np.int64)
        following = np.roll(np.arange(n_rows), -1)
        parents, sizes = np.arange(n_rows), np.ones(n_rows, np.int64)
        census = np.zeros((2, n_rows + 1), np.int64)
        _order_edges(edges, float(self.threshold), following, parents, sizes, census, order)
        return edges[order]


@kernel
def _order_edges(
    edges: Ints,
    threshold: float,
    following: Ints,
    parents: Ints,
    sizes: Ints,
    census: Ints,
    order: Ints,
) -> None:
    # `following` links the unused edges, shortest first, from a spare last entry.
    n_rows, head = len(parents), len(edges)
    counts, distinct = census[0], census[1]  # Clusters of each size, and the sizes that occur.
    counts[1], distinct[0], n_distinct = n_rows, 1, 1
    inequality, smallest, searched = 0, 1, head
    for step in range(len(edges)):
        before = head
        if inequality > threshold * (n_rows - step - 1) * n_rows:
            # No edge up to `searched` touches a smallest cluster, until that size runs out.
            while True:
                edge = following[searched]
                first, second = root_of(parents, edges[edge, 0]), root_of(parents, edges[edge, 1])
                if sizes[first] == smallest or sizes[second] == smallest:
                    break
                searched = edge
            before = searched
        edge = order[step] = following[before]
        following[before] = following[edge]
        if searched == edge:
            searched = head

        first, second = root_of(parents, edges[edge, 0]), root_of(parents, edges[edge, 1])
        a, b = sizes[first], sizes[second]
        parents[first], sizes[second] = second, a + b
        counts[a] -= 1
        counts[b] -= 1
        inequality -= abs(a - b)
        n_left = 0
        for index in range(n_distinct):
            size = distinct[index]
            if counts[size]:
                inequality += counts[size] * (abs(a + b - size) - abs(a - size) - abs(b - size))
                distinct[n_left] = size
                n_left += 1
        distinct[n_left], n_distinct = a + b, n_left + (counts[a + b] == 0)
        counts[a + b] += 1
        while counts[smallest] == 0:
            smallest, searched = smallest + 1, head
