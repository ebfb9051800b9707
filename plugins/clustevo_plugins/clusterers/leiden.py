"""Leiden communities (Traag, Waltman and van Eck, 2019) at a given number of clusters."""

import functools
import math
from collections.abc import Sequence

import attrs
import numpy as np
from numpy.random import Generator, default_rng

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Ints, Labels
from clustevo.kit.communities import leiden, merges_by_linkage, moved
from clustevo.kit.partitions import canonical
from clustevo.kit.trees import cut
from clustevo_plugins.clusterers.hierarchy import Hierarchy

_LOWEST_OCTAVE, _HIGHEST_OCTAVE = -2, 14
_COMMUNITIES_AT_ONE = 12  # About so many come of a resolution of 1.
_ROWS_PER_COMMUNITY = 4


@attrs.frozen
class Leiden(Hierarchy):
    """Communities of the neighbour graph: clusters of any shape, in any number of dimensions.

    The resolution doubles until there are `surplus` communities for each cluster. They are merged
    down to the number asked for, and then single rows move once more.

    Parameters
    ----------
    n_neighbours : The size of each row's neighbourhood.
    surplus : How many communities to start from, for each cluster.
    balance : At 1, merges follow modularity, which evens out the sizes. The lower, the more large
        clusters may grow beside small ones.
    regularisation : The higher, the sooner small islands of the graph are merged.
    """

    n_neighbours: int = fields.integer(24, low=1)
    surplus: int = fields.integer(1, low=1)
    balance: float = fields.real(1.0, low=0, high=1)
    regularisation: float = fields.real(0.002, low=0)

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        if len(sample) == 1:
            return np.zeros((len(cluster_counts), 1), np.int64)
        network = sample.network(self.n_neighbours)
        seed, order = int(rng.integers(2**62)), rng.permutation(len(sample))

        def communities(octave: int) -> Labels:
            if octave == _HIGHEST_OCTAVE:
                return np.arange(len(sample))
            key = ("communities", self.n_neighbours, seed, octave)
            return sample.shared(key, lambda: leiden(network, 2.0**octave, default_rng(seed)))

        @functools.cache
        def merges(octave: int) -> Ints:
            coarse = network.contracted(communities(octave))
            return merges_by_linkage(coarse, self.balance, self.regularisation)

        def partition(count: int) -> Labels:
            wanted = count + (self.surplus - 1) * (count + 5)
            wanted = max(min(wanted, len(sample) // _ROWS_PER_COMMUNITY), count)
            octave = round(math.log2(wanted / _COMMUNITIES_AT_ONE))
            octave = min(max(octave, _LOWEST_OCTAVE), _HIGHEST_OCTAVE)
            while (found := communities(octave).max() + 1) < wanted:
                octave += 1
            price = 2.0**octave * count / found / self.surplus / network.volumes.sum()
            labels = cut(merges(octave), [count])[0][communities(octave)]
            return moved(network, labels, price, order, count)

        return canonical([partition(count) for count in cluster_counts])


@attrs.frozen
class UnevenLeiden(Leiden):
    """Leiden communities merged for clusters of very unequal size, such as rare types of cell."""

    surplus: int = fields.integer(3, low=1)
    balance: float = fields.real(0.5, low=0, high=1)
