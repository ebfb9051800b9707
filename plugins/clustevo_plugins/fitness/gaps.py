"""Criteria of the space between clusters. Each counts every cluster alike, large or small."""

import math

import attrs
import numpy as np

from clustevo import Evidence, Objective
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.compiled import kernel
from clustevo_plugins.fitness.criterion import criterion, smaller_sides


@attrs.frozen
class Valley:
    """Minus how much sparser the borders are than the clusters, from −1 to 1.

    For each cluster it takes the mean log mutual reachability of the edges that leave it, less the
    mean log spacing of its rows. The merit is the tanh of the mean of these.
    """

    n_neighbours: int = fields.integer(10, low=3)

    def bind(self, evidence: Evidence) -> Objective:
        sample = evidence.need_sample("valley")
        tails, heads, lengths = sample.graph(self.n_neighbours)
        spacing = np.log(sample.spacing(self.n_neighbours - 2))
        reach = np.maximum(np.log(lengths), np.maximum(spacing[tails], spacing[heads]))

        def merit(labels: Labels) -> float:
            sizes = np.bincount(labels)
            borders = np.zeros((2, len(sizes)))
            _sum_borders(labels, tails, heads, reach, borders)
            depths = borders[1] / borders[0] - np.bincount(labels, spacing) / sizes
            return math.tanh(depths.mean())

        return criterion(merit, len(sample))


@attrs.frozen
class Isolation:
    """Minus how far each cluster is set off by a gap wider than any within it, from 0 to 1.

    Gaps are edges of the minimum spanning tree. One that is exp(`clear_gap`) times the widest
    inside counts in full. A cluster of s rows counts 1 − 1/√s, and one in pieces not at all.
    """

    clear_gap: float = fields.real(0.25, low=0, above=True)

    def bind(self, evidence: Evidence) -> Objective:
        sample = evidence.need_sample("isolation")
        edges, lengths = sample.spanning_tree
        lengths = np.log(lengths.clip(sample.resolution))

        def merit(labels: Labels) -> float:
            sizes, (here, there) = np.bincount(labels), labels[edges.T]
            inside = here == there
            widest, narrowest = np.full(len(sizes), -np.inf), np.full(len(sizes), np.inf)
            np.maximum.at(widest, here[inside], lengths[inside])
            for ends in (here, there):
                np.minimum.at(narrowest, ends[~inside], lengths[~inside])
            whole = np.bincount(here[inside], minlength=len(sizes)) == sizes - 1
            gaps = ((narrowest - widest) / self.clear_gap).clip(0, 1)
            return float((gaps * whole * (1 - 1 / np.sqrt(smaller_sides(labels)))).mean())

        return criterion(merit, len(sample))


@kernel
def _sum_borders(labels: Labels, tails: Ints, heads: Ints, reach: Floats, borders: Floats) -> None:
    for edge in range(len(tails)):
        here, there = labels[np.uint64(tails[edge])], labels[np.uint64(heads[edge])]
        if here != there:
            for cluster in (here, there):
                borders[0, cluster] += 1
                borders[1, cluster] += reach[edge]
