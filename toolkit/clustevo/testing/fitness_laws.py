"""What every fitness function must do."""

from collections.abc import Callable
from functools import partial

import attrs
import numpy as np
from hypothesis import strategies as st

from clustevo.kit.arrays import ABSENT, Floats, Ints
from clustevo.kit.partitions import canonical
from clustevo.registry.guards import GuardedFitness
from clustevo.testing import strategies
from clustevo.testing.law import Law, require, require_repeatable, require_unchanged
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence


@attrs.frozen(eq=False)
class Example:
    """Evidence of every sort, as a fitness function may need any, and partitions to score."""

    evidence: Evidence
    candidates: Ints

    def costs(self, fitness: GuardedFitness) -> Floats:
        return fitness.bind(self.evidence)(self.candidates)


@attrs.frozen(eq=False)
class Twins:
    """An example, and the same written in another way."""

    original: Example
    rewritten: Example


@st.composite
def _examples(draw: st.DrawFn, n_clusters: int | None = None) -> Example:
    n_clusters = n_clusters or draw(st.integers(2, 4))
    n_rows = n_clusters + draw(st.integers(1, 10))
    candidates = draw(st.lists(strategies.partitions(n_rows, n_clusters), min_size=1, max_size=4))
    evidence = Evidence(
        draw(strategies.data(n_rows)),
        draw(strategies.ensembles(n_rows, draw(st.sampled_from([n_clusters, None])))),
        draw(strategies.noisy_constraints(candidates[0])),
        draw(st.none() | strategies.ensembles(n_rows, n_clusters)),
    )
    return Example(evidence, np.array(candidates))


def _with_ensembles(example: Example, change: Callable[[Ensemble], Ensemble]) -> Example:
    evidence = example.evidence
    evidence = attrs.evolve(
        evidence,
        ensemble=change(evidence.need_ensemble("")),
        replicates=evidence.replicates and change(evidence.replicates),
    )
    return attrs.evolve(example, evidence=evidence)


def _inverted(example: Example) -> Twins:
    return Twins(example, attrs.evolve(example, candidates=1 - example.candidates))


@st.composite
def _renamed(draw: st.DrawFn) -> Twins:
    def rename(partitions: Ints) -> Ints:
        names = st.permutations(range(partitions.max() + 1))
        return np.array([np.append(draw(names), ABSENT)[labels] for labels in partitions])

    example = draw(_examples())
    rewritten = _with_ensembles(example, lambda old: attrs.evolve(old, labels=rename(old.labels)))
    return Twins(example, attrs.evolve(rewritten, candidates=rename(example.candidates)))


@st.composite
def _reordered(draw: st.DrawFn) -> Twins:
    def reorder(ensemble: Ensemble) -> Ensemble:
        return ensemble.take(draw(st.permutations(range(len(ensemble))))[::-1])

    example = draw(_examples())
    return Twins(example, _with_ensembles(example, reorder))


@st.composite
def _planted_and_shuffled(draw: st.DrawFn) -> Example:
    planted = draw(strategies.planted())
    labels = planted.labels
    shuffles = st.permutations(labels.tolist())
    shuffled = draw(shuffles.filter(lambda other: (canonical(other) != canonical(labels)).any()))
    members = [labels] * 3
    evidence = Evidence(planted.X, members, strategies.complete_constraints(labels), members)
    return Example(evidence, np.array([labels, shuffled]))


def inputs_unchanged(fitness: GuardedFitness, example: Example) -> None:
    """The evidence and the candidates are left as they were."""
    require_unchanged(example, partial(example.costs, fitness))


def valid_costs(fitness: GuardedFitness, example: Example) -> None:
    """Each candidate gets one cost, which is neither NaN nor minus infinity."""
    example.costs(fitness)


def repeatable(fitness: GuardedFitness, example: Example) -> None:
    """The same candidates get the same costs."""
    require_repeatable(partial(example.costs, fitness))
    require_repeatable(partial(fitness.bind(example.evidence), example.candidates))


def label_inversion(fitness: GuardedFitness, twins: Twins) -> None:
    """Exchanging the labels 0 and 1 changes no cost."""
    _require_equal_costs(fitness, twins)


def label_renaming(fitness: GuardedFitness, twins: Twins) -> None:
    """Renaming the labels of the candidates and of each member changes no cost."""
    _require_equal_costs(fitness, twins)


def member_order(fitness: GuardedFitness, twins: Twins) -> None:
    """Reordering the ensemble's members changes no cost."""
    _require_equal_costs(fitness, twins)


def batch_equals_single(fitness: GuardedFitness, example: Example) -> None:
    """A candidate costs the same in a population as on its own."""
    objective = fitness.bind(example.evidence)
    singly = np.concatenate([objective(candidate[None]) for candidate in example.candidates])
    _require_close(objective(example.candidates), singly)


def planted_beats_shuffled(fitness: GuardedFitness, example: Example) -> None:
    """The partition that all the evidence shows costs less than a shuffle of it.

    A criterion that judges only one aspect, such as the sizes, declares `auxiliary = True`.
    """
    if getattr(fitness.component, "auxiliary", False):
        return
    planted, shuffled = example.costs(fitness)
    require(planted < shuffled, f"The planted one costs {planted}, the shuffled one {shuffled}.")


def _require_equal_costs(fitness: GuardedFitness, twins: Twins) -> None:
    _require_close(twins.original.costs(fitness), twins.rewritten.costs(fitness))


def _require_close(first: Floats, second: Floats) -> None:
    close = np.allclose(first, second, rtol=1e-6, atol=1e-9)
    require(close, f"The costs {first.tolist()} became {second.tolist()}.")


_law = partial(Law, "fitness")

LAWS = (
    _law("inputs-unchanged", _examples(), inputs_unchanged),
    _law("valid-costs", _examples(), valid_costs),
    _law("repeatable", _examples(), repeatable),
    _law("label-inversion", _examples(2).map(_inverted), label_inversion),
    _law("label-renaming", _renamed(), label_renaming),
    _law("member-order", _reordered(), member_order),
    _law("batch-equals-single", _examples(), batch_equals_single),
    _law("planted-beats-shuffled", _planted_and_shuffled(), planted_beats_shuffled),
)
