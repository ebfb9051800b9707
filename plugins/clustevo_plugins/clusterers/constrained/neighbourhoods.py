"""What PCK-means and MPCK-means share: the pairs that given ones entail, and seeds from them.

A neighbourhood is a set of rows that must-links connect.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from clustevo import (
    Constraints,
    ImpossibleConstraintsError,
    LinkedGroups,
    Mixture,
    Sample,
    infer_beliefs,
)
from clustevo.kit.arrays import Bools, Floats, Ints, Labels
from clustevo.kit.centres import cluster_means, nearest_centres

_FEW_WRONG = 0.1  # With more wrong pairs, the closure multiplies them into more harm than help.
_MOST_LINKS = 500_000  # About here, the entailed pairs start to be sampled,
_FEWEST_PARTNERS = 8  # down to this many for each row and neighbourhood.


class Links(NamedTuple):
    """Pairs of rows, and the neighbourhoods that they form.

    Attributes
    ----------
    ends : (links, 2) array of rows.
    votes : Each link's weight, negative for a cannot-link.
    neighbourhoods : Each row's. A row without a must-link has its own.
    """

    ends: Ints
    votes: Floats
    neighbourhoods: Labels

    @classmethod
    def of(cls, sample: Sample, blind: Labels, closure: str, rng: Generator) -> Self:
        """The sample's pairs and all that they entail, unless that is a contradiction.

        An entailed pair weighs as much as the lightest given one. `blind` is a partition made
        without the pairs, by which `closure="auto"` judges them.
        """
        ends, votes, _ = sample.constraints.as_pairs(blind.max() + 1).distinct_links()
        ends, votes = ends[votes != 0], votes[votes != 0]
        given = cls(ends, votes, np.arange(len(sample)))
        if closure == "never" or not len(votes):
            return given
        if closure == "auto" and given.violated(blind).mean() > _FEW_WRONG:
            model = Mixture.round(sample.X, blind, blind.max() + 1)
            tempered = model.log_likelihoods(sample.X) / 2  # Round clusters are too sure.
            if infer_beliefs(tempered, sample.constraints).error_rate > _FEW_WRONG:
                return given
        try:
            groups = LinkedGroups.of(Constraints(ends, votes > 0, abs(votes)), len(sample), 1)
        except ImpossibleConstraintsError:
            return given
        entailed, counts = _entailed(groups, rng)
        least = abs(votes).min()
        heavier = abs(votes) > least
        return cls(
            np.concatenate([entailed, ends[heavier]]),
            np.concatenate([counts * least, (votes - np.sign(votes) * least)[heavier]]),
            groups.group_of_row,
        )

    def violated(self, labels: Labels) -> Bools:
        return np.asarray((labels[self.ends[:, 0]] == labels[self.ends[:, 1]]) != (self.votes > 0))

    def seeds(self, X: Floats, n_clusters: int) -> Floats | None:
        """Means of neighbourhoods, by weighted farthest-first traversal. None if too few exist."""
        sizes = np.bincount(self.neighbourhoods)
        linked = np.flatnonzero(sizes > 1)
        if len(linked) < n_clusters:
            return None
        means, sizes = cluster_means(X, self.neighbourhoods, len(sizes))[linked], sizes[linked]
        chosen = [sizes.argmax()]
        while len(chosen) < n_clusters:
            chosen.append((sizes * np.sqrt(nearest_centres(means, means[chosen])[1])).argmax())
        return means[chosen]


def _entailed(groups: LinkedGroups, rng: Generator) -> tuple[Ints, Floats]:
    """Pairs within each neighbourhood and between rival ones, and how many each stands for.

    Each row of the smaller of two neighbourhoods is paired with a run of rows of the larger.
    """
    sizes = np.bincount(groups.group_of_row)
    linked, rivals = np.flatnonzero(sizes > 1), groups.rivals.tocoo()
    apart = np.array(rivals.coords, np.int64)[:, rivals.row < rivals.col]
    first, second = np.append(linked, apart[0]), np.append(linked, apart[1])
    swap = sizes[first] > sizes[second]
    first, second = np.where(swap, second, first), np.where(swap, first, second)
    n_small, n_large = sizes[first], sizes[second]
    n_partners = n_large.clip(max=max(_MOST_LINKS // n_small.sum(), _FEWEST_PARTNERS))
    # Within a neighbourhood, each pair is met from both of its ends.
    counts = np.where(first == second, 0.5, -1) * n_large / n_partners

    n_links = n_small * n_partners
    block = np.repeat(np.arange(len(first)), n_links)
    step, here = np.divmod(
        np.arange(len(block)) - (n_links.cumsum() - n_links)[block], n_small[block]
    )
    there = rng.integers(n_large)[block] + here * n_large[block] // n_small[block] + step
    rows, starts = np.argsort(groups.group_of_row, kind="stable"), sizes.cumsum() - sizes
    positions = starts[first[block]] + here, starts[second[block]] + there % n_large[block]
    distinct = positions[0] != positions[1]
    return rows[np.column_stack(positions)[distinct]], counts[block[distinct]]
