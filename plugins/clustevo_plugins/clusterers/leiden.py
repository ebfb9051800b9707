"""Leiden communities (Traag, Waltman and van Eck, 2019) at a given number of clusters."""

import functools
import math
from collections.abc import Sequence

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Ints, Labels
from clustevo.kit.communities import Network, leiden, merges_by_modularity, moved
from clustevo.kit.embedding import fuzzy_graph
from clustevo.kit.partitions import canonical
from clustevo.kit.trees import cut
from clustevo_plugins.clusterers.hierarchy import Hierarchy

_LOWEST_OCTAVE, _HIGHEST_OCTAVE = -2, 14
_MOST_MERGED = 5_000  # The merges take memory quadratic in the communities.


@attrs.frozen
class Leiden(Hierarchy):
    """Communities of the neighbour graph, for clusters of any shape in many dimensions.

    The resolution doubles until there are enough communities. Those that modularity would join
    first are then merged, down to the number asked for, and single rows move once more.
    """

    n_neighbours: int = fields.integer(24, low=1)
    regularisation: float = fields.real(0.002, low=0)
    n_passes: int = fields.integer(1, low=1)

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        if len(sample) == 1:
            return np.zeros((len(cluster_counts), 1), np.int64)
        network = Network.of(fuzzy_graph(sample.neighbours(self.n_neighbours)))
        seed, order = int(rng.integers(2**62)), rng.permutation(len(sample))

        @functools.cache
        def communities(octave: int) -> tuple[Labels, Ints]:
            own_rng = np.random.default_rng(seed)
            labels = leiden(network, 2.0**octave, own_rng, self.n_passes)
            if octave == _HIGHEST_OCTAVE:
                labels = np.arange(len(sample))
            return labels, merges_by_modularity(network.contracted(labels), self.regularisation)

        def partition(count: int) -> Labels:
            octave = min(max(round(math.log2(count / 12)), _LOWEST_OCTAVE), _HIGHEST_OCTAVE)
            while communities(octave)[0].max() + 1 < count:
                octave += 1
            labels, merges = communities(octave)
            price = 2.0**octave * count / (labels.max() + 1) / network.volumes.sum()
            return moved(network, cut(merges, [count])[0][labels], price, order, count)

        return canonical([partition(count) for count in cluster_counts])
