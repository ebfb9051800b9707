"""Criteria of the space between clusters. Each counts every cluster alike, large or small."""

import attrs
import numpy as np

from clustevo import Evidence, Objective, Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.compiled import kernel
from clustevo_plugins.fitness.criterion import criterion, smaller_sides

_STEEPNESS = 2.5


@attrs.frozen
class Valley:
    """Minus how much sparser the borders are than the clusters, from −1 to 1.

    A cluster's depth is the log of the least mutual reachability of an edge that leaves it, less
    the mean log spacing of its rows. The merit is the mean tanh of the depths.
    """

    n_neighbours: int = fields.integer(10, low=1)

    def bind(self, evidence: Evidence) -> Objective:
        sample = evidence.need_sample("valley")
        tails, heads, lengths = sample.graph(self.n_neighbours)
        spacing = np.log(sample.spacing(self.n_neighbours))
        reach = np.maximum(np.log(lengths), np.maximum(spacing[tails], spacing[heads]))

        def merit(labels: Labels) -> float:
            inside = np.bincount(labels, spacing) / np.bincount(labels)
            return float(np.tanh(_shortest_exits(labels, tails, heads, reach) - inside).mean())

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
        tails, heads, lengths = _log_tree(sample)

        def merit(labels: Labels) -> float:
            sizes, inside = np.bincount(labels), labels[tails] == labels[heads]
            owners, widest = labels[tails][inside], np.full(len(sizes), -np.inf)
            np.maximum.at(widest, owners, lengths[inside])
            whole = np.bincount(owners, minlength=len(sizes)) == sizes - 1
            gaps = (_shortest_exits(labels, tails, heads, lengths) - widest) / self.clear_gap
            return _mean_by_size(gaps.clip(0, 1) * whole, labels)

        return criterion(merit, len(sample))


@attrs.frozen
class Separation:
    """Minus how far each cluster's narrowest gap stands out from the steps within it, from 0 to 1.

    Gaps and steps are log lengths of edges of the minimum spanning tree. The merit is the mean of
    tanh(2.5 e), where e is the gap's excess over the steps' mean plus `deviations` standard
    deviations. A cluster of s rows counts 1 − 1/√s. Unlike `isolation`, it bears a few wide steps.
    """

    deviations: float = fields.real(1.5, low=0)

    def bind(self, evidence: Evidence) -> Objective:
        sample = evidence.need_sample("separation")
        tails, heads, lengths = _log_tree(sample)

        def merit(labels: Labels) -> float:
            inside = labels[tails] == labels[heads]
            owners, exits = labels[tails][inside], _shortest_exits(labels, tails, heads, lengths)
            n_steps = np.bincount(owners, minlength=len(exits))
            means, squares = (
                np.bincount(owners, lengths[inside] ** power, len(exits)) / n_steps.clip(1)
                for power in (1, 2)
            )
            excess = exits - means - self.deviations * np.sqrt((squares - means**2).clip(0))
            return _mean_by_size(np.tanh(_STEEPNESS * excess.clip(0)) * (n_steps > 0), labels)

        return criterion(merit, len(sample))


def _log_tree(sample: Sample) -> tuple[Ints, Ints, Floats]:
    edges, lengths = sample.spanning_tree
    return edges[:, 0].copy(), edges[:, 1].copy(), np.log(lengths.clip(sample.resolution))


def _mean_by_size(merits: Floats, labels: Labels) -> float:
    return float((merits * (1 - 1 / np.sqrt(smaller_sides(labels)))).mean())


def _shortest_exits(labels: Labels, tails: Ints, heads: Ints, lengths: Floats) -> Floats:
    """For each cluster, the shortest of the edges that leave it."""
    exits = np.full(labels.max() + 1, np.inf)
    _lower_exits(labels, tails, heads, lengths, exits)
    return exits


@kernel
def _lower_exits(labels: Labels, tails: Ints, heads: Ints, lengths: Floats, exits: Floats) -> None:
    for edge in range(len(tails)):
        here, there = labels[np.uint64(tails[edge])], labels[np.uint64(heads[edge])]
        if here != there:
            exits[here] = min(exits[here], lengths[edge])
            exits[there] = min(exits[there], lengths[edge])
