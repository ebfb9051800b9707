"""Rows by cluster, and a weighted sample in which every cluster is well represented."""

from typing import NamedTuple, Self

import numpy as np

from clustevo.kit.arrays import Floats, Ints, Labels

_SAMPLED_ROWS = 20_000
_LEAST_PER_CLUSTER = 100


class Strata(NamedTuple):
    """A partition's rows.

    Attributes
    ----------
    labels, members : Each row's cluster, and each cluster's rows in random order.
    sample : The first of each cluster's `members`: all of them, if the data is small.
    weights : How many rows each of `sample` stands for.
    """

    labels: Labels
    members: list[Ints]
    sample: Ints
    weights: Floats

    @classmethod
    def of(cls, labels: Labels) -> Self:
        """The same labels give the same strata."""
        sizes, shuffled = np.bincount(labels), np.random.default_rng(0).permutation(len(labels))
        members = np.split(shuffled[np.argsort(labels[shuffled], kind="stable")], sizes.cumsum())
        most = max(_SAMPLED_ROWS // len(sizes), _LEAST_PER_CLUSTER)
        taken = sizes if len(labels) <= _SAMPLED_ROWS else sizes.clip(max=most)
        sample = np.concatenate([rows[:n] for rows, n in zip(members, taken, strict=False)])
        return cls(labels, members[:-1], sample, np.repeat(sizes / taken.clip(1), taken))
