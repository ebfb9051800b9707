"""Greedy merging of a few hundred groups, by any score of their sums."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from clustevo.kit.arrays import Floats, Ints


class Merges(NamedTuple):
    """The two groups of each merge, as `trees.cut` takes them, and its score."""

    groups: Ints
    scores: Floats


def agglomerate(
    scores_with: Callable[[int], Floats], by_group: Sequence[Floats], by_pair: Sequence[Floats]
) -> Merges:
    """Merge the two groups of the highest score until one is left. The first stands for both.

    Parameters
    ----------
    scores_with : One group's finite score with every group, read from the arrays below.
    by_group : Arrays with a row for each group. A merge adds the rows up, in place.
    by_pair : Symmetric (groups, groups) arrays, which are added up likewise.

    Examples
    --------
    >>> sums, sizes = np.array([0.0, 1.0, 5.0]), np.ones(3)
    >>> agglomerate(lambda g: -abs(sums / sizes - sums[g] / sizes[g]), [sums, sizes], []).scores
    array([-1. , -4.5])
    """
    size = len(by_group[0])
    table = np.array([scores_with(group) for group in range(size)])
    np.fill_diagonal(table, -np.inf)
    merged = np.zeros(size, bool)
    merges = Merges(np.empty((size - 1, 2), np.int64), np.empty(size - 1))
    for step in range(size - 1):
        kept, gone = merges.groups[step] = divmod(int(table.argmax()), size)
        merges.scores[step], merged[gone] = table[kept, gone], True
        for sums in (*by_group, *by_pair):
            sums[kept] += sums[gone]
        for sums in by_pair:
            sums[:, kept] = sums[kept]
        table[kept] = table[:, kept] = np.where(merged, -np.inf, scores_with(kept))
        table[gone] = table[:, gone] = table[kept, kept] = -np.inf
    return merges


def pair_sums(ends: Ints, values: Floats, n_groups: int) -> Floats:
    """A symmetric (groups, groups) array: the sum of `values` over the pairs between each two."""
    flat = np.bincount(ends[:, 0] * n_groups + ends[:, 1], values, n_groups**2)
    sums = flat.reshape(n_groups, n_groups).astype(np.float64)
    return sums + sums.T
