"""What every optimizer must do."""

import math
from functools import partial

import attrs
import numpy as np
from hypothesis import strategies as st

from clustevo.kit.arrays import Floats, Ints
from clustevo.kit.partitions import canonical
from clustevo.protocols.components import Objective
from clustevo.registry.guards import GuardedOptimizer
from clustevo.testing import strategies
from clustevo.testing.law import Law, require, require_repeatable, require_unchanged
from clustevo.values.search import PartitionSpace, SearchResult, SearchSpace

_NEEDLE = 100.0


@attrs.frozen(eq=False)
class Example:
    """A candidate costs `offset` plus the number of its genes that are not 0.

    That leads away from the last seed, which gets a bonus that no search would stumble on, and in
    a space of partitions it leads to infeasible candidates.
    """

    space: SearchSpace
    offset: float
    seed: int

    def objective(self, candidates: Ints) -> Floats:
        # Aligning renames a partition's labels, so its cost must not depend on them.
        named = canonical if isinstance(self.space, PartitionSpace) else np.asarray
        genes = named(candidates)
        costs = self.offset + np.count_nonzero(genes, axis=1).astype(np.float64)
        if self.space.seeds is not None:
            costs -= _NEEDLE * (genes == named(self.space.seeds[-1])).all(axis=1)
        return np.asarray(costs)

    def solved(self, optimizer: GuardedOptimizer, spy: Objective | None = None) -> SearchResult:
        rng = np.random.default_rng(self.seed)
        return optimizer.minimize(spy or self.objective, self.space, rng)


@st.composite
def _examples(draw: st.DrawFn, min_seeds: int = 0) -> Example:
    n_values = draw(st.integers(2, 4))
    space = draw(st.sampled_from([SearchSpace, PartitionSpace]))
    n_genes = draw(st.integers(n_values if space is PartitionSpace else 1, 30))
    feasible = strategies.partitions(n_genes, min(n_values, n_genes))
    seeds = draw(st.lists(feasible, min_size=min_seeds, max_size=3))
    offset = draw(st.sampled_from([0.0, 0.5, -10.0]))
    return Example(space(n_genes, n_values, seeds or None), offset, draw(strategies.seeds))


def inputs_unchanged(optimizer: GuardedOptimizer, example: Example) -> None:
    """The space and its seeds are left as they were."""
    require_unchanged(example, partial(example.solved, optimizer))


def feasible_best(optimizer: GuardedOptimizer, example: Example) -> None:
    """Every candidate lies in the space, and the best needs no repair."""
    example.solved(optimizer)


def same_seed(optimizer: GuardedOptimizer, example: Example) -> None:
    """The same seed gives the same result."""
    require_repeatable(partial(example.solved, optimizer))


def reported_cost(optimizer: GuardedOptimizer, example: Example) -> None:
    """The reported cost is the cost of the best candidate."""
    result = example.solved(optimizer)
    cost = example.objective(result.best[None])[0]
    require(math.isclose(result.cost, cost), f"{result.best} costs {cost}, not {result.cost}.")


def no_worse_than_seeds(optimizer: GuardedOptimizer, example: Example) -> None:
    """The best is at least as good as every seed."""
    cost = example.objective(example.solved(optimizer).best[None])[0]
    least = example.objective(np.asarray(example.space.seeds)).min()
    require(cost <= least, f"Its best costs {cost}, and a seed only {least}.")


def keeps_best(optimizer: GuardedOptimizer, example: Example) -> None:
    """The best is at least as good as every feasible candidate that was scored."""
    scored = [np.empty((0, example.space.n_genes), np.int64)]

    def spy(candidates: Ints) -> Floats:
        scored.append(candidates.copy())
        return example.objective(candidates)

    cost = example.objective(example.solved(optimizer, spy).best[None])[0]
    seen = np.concatenate(scored)
    better = seen[example.objective(seen) < cost]
    lost = better[(example.space.repair(better) == better).all(axis=1)]
    require(not len(lost), f"Its best costs {cost}, though it saw the better {lost[:1].tolist()}.")


def history_never_rises(optimizer: GuardedOptimizer, example: Example) -> None:
    """The history, if there is one, never rises and ends at the reported cost."""
    result = example.solved(optimizer)
    history = result.history
    require((np.diff(history) <= 0).all(), f"It rises: {history}.")
    require(
        np.allclose(history[-1:], result.cost), f"It ends at {history[-1:]}, not {result.cost}."
    )


_law = partial(Law, "optimizer")

LAWS = (
    _law("inputs-unchanged", _examples(min_seeds=1), inputs_unchanged),
    _law("feasible-best", _examples(), feasible_best),
    _law("same-seed", _examples(), same_seed),
    _law("reported-cost", _examples(), reported_cost),
    _law("no-worse-than-seeds", _examples(min_seeds=1), no_worse_than_seeds),
    _law("keeps-best", _examples(), keeps_best),
    _law("history-never-rises", _examples(), history_never_rises),
)
