"""Descent from the best seeds."""

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Objective, SearchResult, SearchSpace
from clustevo.kit import fields
from clustevo.kit.arrays import Ints

_BATCH = 32
_MANY_GENES, _NEAR = 10_000, 0.01


@attrs.frozen
class LocalSearch:
    """Descends from the best `starts` seeds, by the space's leads and by changing single genes.

    Where the space gives leads and has more than `sweep_limit` single changes, only the leads are
    followed: for a partition, a lead moves every row at once. Seeds are not counted in
    `max_evaluations`. With over 10,000 genes, a descent stops if it comes within 1% of the genes of
    where an earlier one ended.
    """

    starts: int = fields.integer(3, low=1)
    max_evaluations: int = fields.integer(5_000, low=0)
    sweep_limit: int = fields.integer(200, low=0)

    def minimize(self, objective: Objective, space: SearchSpace, rng: Generator) -> SearchResult:
        first = space.populate(self.starts if space.seeds is None else 1, rng)
        costs = np.asarray(objective(first), np.float64)
        starts = np.unique(costs, return_index=True)[1][: self.starts]
        budget = self.max_evaluations // len(starts)
        ends: list[SearchResult] = []
        for i in starts:
            ends.append(self._descend(objective, space, first[i], costs[i], budget, ends, rng))
        best = min(ends, key=lambda end: end.cost)
        history = np.minimum.accumulate(np.concatenate([end.history for end in ends]))
        return SearchResult(best.best, best.cost, history)

    def _descend(
        self,
        objective: Objective,
        space: SearchSpace,
        current: Ints,
        cost: float,
        budget: int,
        ends: list[SearchResult],
        rng: Generator,
    ) -> SearchResult:
        n_changes = space.n_genes * (space.n_values - 1)
        trials = space.leads(current)
        sweeps = not len(trials) or n_changes <= self.sweep_limit
        changes = rng.permutation(n_changes if sweeps else 0)
        history, n_failed = [cost], 0
        while budget > 0 and (len(trials) or n_failed < len(changes)):
            if not sweeps and space.n_genes > _MANY_GENES and _all_near(trials, ends, space):
                break
            if not len(trials):
                batch, changes = changes[:_BATCH], np.roll(changes, -_BATCH)
                trials = space.repair(_changed(current, batch, space))
                n_failed += len(batch)
            costs = np.asarray(objective(trials[:budget]))
            budget -= len(costs)
            if costs.min() < cost:
                current, cost, n_failed = trials[costs.argmin()], costs.min(), 0
                trials = space.leads(current)
                trials = trials[(trials != current).any(axis=1)]
            else:
                trials = trials[:0]
            history.append(cost)
        return SearchResult(current, cost, history)


def _all_near(trials: Ints, ends: list[SearchResult], space: SearchSpace) -> bool:
    """Whether the trials all lie where one of the earlier descents ended, or nearly."""
    differences = (space.align(trials, end.best[None]) != end.best for end in ends)
    return any(differ.mean(axis=1).max() < _NEAR for differ in differences)


def _changed(candidate: Ints, changes: Ints, space: SearchSpace) -> Ints:
    """One copy of `candidate` for each change, which numbers a gene and how far to shift it."""
    shifts, genes = np.divmod(changes, space.n_genes)
    copies = np.tile(candidate, (len(changes), 1))
    copies[np.arange(len(changes)), genes] = (candidate[genes] + shifts + 1) % space.n_values
    return copies
