"""Where an optimizer searches, and what it finds."""

import functools

import attrs
import numpy as np
from numpy.random import Generator

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, frozen_floats, frozen_ints
from clustevo.kit.centres import fill_empty
from clustevo.kit.compiled import kernel
from clustevo.kit.matching import narrowed, translations, votes
from clustevo.values.ensemble import Ensemble
from clustevo.values.tags import tagged


@attrs.frozen(eq=False)
class SearchSpace:
    """Vectors of integers, and how to draw, mix and repair them.

    Attributes
    ----------
    n_genes : The length of a vector.
    n_values : A gene runs from 0 to `n_values` − 1.
    seeds : (seeds, genes) array of candidates to start from; or None.
    """

    n_genes: int
    n_values: int = 2
    seeds: Ints | None = attrs.field(default=None, converter=attrs.converters.optional(frozen_ints))

    def __attrs_post_init__(self) -> None:
        if self.n_genes < 1 or self.n_values < 1:
            raise InputError(
                f"n_genes and n_values must be at least 1, not {self.n_genes} and {self.n_values}."
            )
        seeds = self.seeds
        if seeds is not None and (
            seeds.shape[1:] != (self.n_genes,) or ((seeds < 0) | (seeds >= self.n_values)).any()
        ):
            raise InputError(
                f"Each seed must be a row of {self.n_genes} integers from 0 to {self.n_values - 1}."
            )

    def populate(self, size: int, rng: Generator) -> Ints:
        """Make a feasible first population.

        Parameters
        ----------
        size : How many candidates are wanted.
        rng : Draws those that are not seeds.

        Returns
        -------
        Every seed, then random candidates up to `size`.
        """
        seeds = np.empty((0, self.n_genes), np.int64) if self.seeds is None else self.seeds
        drawn = rng.integers(self.n_values, size=(max(size - len(seeds), 0), self.n_genes))
        return self.repair(np.concatenate([seeds, drawn]))

    def align(self, candidates: Ints, references: Ints) -> Ints:
        """Rewrite candidates so that their genes can mix with those of others.

        Parameters
        ----------
        candidates : (population, genes) array.
        references : One row for each candidate, or one for all.

        Returns
        -------
        The same candidates, each written as like its reference as it can be.
        """
        return candidates

    def repair(self, candidates: Ints) -> Ints:
        """Make candidates feasible.

        Parameters
        ----------
        candidates : (population, genes) array.

        Returns
        -------
        An array of the same shape, in which the feasible ones are unchanged.
        """
        return candidates

    def leads(self, candidate: Ints) -> Ints:
        """Propose where to go next.

        Parameters
        ----------
        candidate : One vector of genes.

        Returns
        -------
        A (leads, genes) array of feasible candidates that are likely to be better. It may be empty.
        """
        return np.empty((0, self.n_genes), np.int64)


@attrs.frozen(eq=False)
class PartitionSpace(SearchSpace):
    """Partitions of `n_genes` rows into exactly `n_values` clusters.

    Given an `ensemble`, its members' vote on a candidate is that candidate's lead.

    >>> PartitionSpace(4, 2).align(np.array([[1, 1, 1, 0]]), np.array([[0, 0, 1, 1]])).tolist()
    [[0, 0, 0, 1]]
    """

    ensemble: Ensemble | None = None

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.n_values > self.n_genes:
            raise InputError(f"Cannot make {self.n_values} clusters from {self.n_genes} rows.")

    def align(self, candidates: Ints, references: Ints) -> Ints:
        rows = np.atleast_2d(candidates)
        names = translations(rows, np.atleast_2d(references), self.n_values)
        return np.take_along_axis(names, rows, axis=1).reshape(candidates.shape)

    def repair(self, candidates: Ints) -> Ints:
        repaired = np.array(candidates, np.int64)
        for labels in np.atleast_2d(repaired):
            sizes = np.bincount(labels, minlength=self.n_values)
            if not sizes.all():
                fill_empty(labels, sizes[labels].astype(np.float64), self.n_values)
        return repaired

    @functools.cached_property
    def _members(self) -> Ints:
        assert self.ensemble is not None
        return narrowed(self.ensemble.labels, self.ensemble.cluster_counts.max())

    def leads(self, candidate: Ints) -> Ints:
        if self.ensemble is None:
            return super().leads(candidate)
        tally = votes(self._members, self.ensemble.weights, candidate, self.n_values)
        labels, doubts = np.array(candidate, np.int64), np.empty(self.n_genes)
        _follow_votes(tally, labels, doubts)
        fill_empty(labels, doubts, self.n_values)
        return labels[None]


@kernel
def _follow_votes(tally: Floats, labels: Ints, doubts: Floats) -> None:
    """Move each row to the cluster with most votes, unless its own has as many."""
    for row in range(len(labels)):
        best = labels[row]
        most = tally[row, best]
        for cluster in range(tally.shape[1]):
            more = tally[row, cluster] > most
            best, most = cluster if more else best, tally[row, cluster] if more else most
        labels[row], doubts[row] = best, -most


@tagged("SearchResult")
@attrs.frozen(eq=False)
class SearchResult:
    """What an optimizer found.

    Attributes
    ----------
    best : The best candidate.
    cost : Its cost.
    history : The best cost after each step of the search. It may be empty.
    """

    best: Ints = attrs.field(converter=frozen_ints)
    cost: float = attrs.field(converter=float)
    history: Floats = attrs.field(factory=lambda: np.empty(0), converter=frozen_floats)
