"""The genetic algorithm of von der Gablentz, Köppen and Dimitriadou."""

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Objective, SearchResult, SearchSpace
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, frozen_floats
from clustevo.kit.compiled import kernel

# What each of a child's random numbers decides.
_MOTHER, _FATHER, _CUT, _MUTATES, _METHOD, _GENE, _OTHER = range(_N_DRAWS := 7)


@attrs.frozen
class GeneticAlgorithm:
    """Fitness-proportionate mating, one-point crossover and survival of the best, as in the paper.

    With probability `mutation` a child has one gene changed, or two genes swapped.
    """

    parents: int = fields.integer(30, low=2)
    children: int = fields.integer(70, low=1)
    generations: int = fields.integer(300, low=0)
    mutation: float = fields.real(0.8, low=0, high=1)

    def minimize(self, objective: Objective, space: SearchSpace, rng: Generator) -> SearchResult:
        first = space.populate(self.parents, rng)
        first_costs = np.asarray(objective(first), np.float64)
        fittest = np.argsort(first_costs, kind="stable")[: self.parents]
        parents, costs, best = first[fittest], first_costs[fittest], 0
        history, wheel = [costs[best]], np.empty(self.parents)
        for _ in range(self.generations):
            parents = space.align(parents, parents[best : best + 1])
            children = np.empty((self.children, space.n_genes), np.int64)
            draws = rng.random((self.children, _N_DRAWS))
            _breed(parents, costs, draws, float(self.mutation), space.n_values, wheel, children)
            children = space.repair(children)
            best = _survive(parents, costs, children, frozen_floats(objective(children)))
            history.append(costs[best])
        return SearchResult(parents[best], costs[best], history)


@kernel
def _breed(
    parents: Ints,
    costs: Floats,
    draws: Floats,
    mutation: float,
    n_values: int,
    wheel: Floats,
    children: Ints,
) -> None:
    _build_wheel(costs, wheel)
    for index in range(len(children)):
        child, draw = children[index], draws[index]
        mother, father = parents[_spin(wheel, draw[_MOTHER])], parents[_spin(wheel, draw[_FATHER])]
        _cross(mother, father, 1 + int(draw[_CUT] * (len(child) - 1)), child)
        if draw[_MUTATES] < mutation:
            _mutate(child, draw, n_values)


@kernel
def _build_wheel(costs: Floats, wheel: Floats) -> None:
    """Cumulative fitness, which is 1/cost once the costs are lifted above zero."""
    least = costs.min()
    lift = 0.0 if least > 0 else 1.0 - least
    total = 0.0
    for parent in range(len(costs)):
        total += 1.0 if costs[parent] == least else (least + lift) / (costs[parent] + lift)
        wheel[parent] = total


@kernel
def _spin(wheel: Floats, draw: float) -> int:
    pointer, passed = draw * wheel[-1], 0
    for parent in range(len(wheel) - 1):
        passed += wheel[parent] <= pointer
    return passed


@kernel
def _cross(mother: Ints, father: Ints, cut: int, child: Ints) -> None:
    for gene in range(len(child)):
        maternal, paternal = mother[gene], father[gene]
        child[gene] = maternal if gene < cut else paternal


@kernel
def _mutate(child: Ints, draw: Floats, n_values: int) -> None:
    gene = int(draw[_GENE] * len(child))
    if draw[_METHOD] < 0.5:
        child[gene] = (child[gene] + 1 + int(draw[_OTHER] * (n_values - 1))) % n_values
    else:
        other = int(draw[_OTHER] * len(child))
        child[gene], child[other] = child[other], child[gene]


@kernel
def _survive(parents: Ints, costs: Floats, children: Ints, child_costs: Floats) -> int:
    """Keep the best of parents and children in `parents`, and say which is the very best."""
    worst = costs.argmax()
    for child in range(min(len(children), len(child_costs))):
        if child_costs[child] < costs[worst]:
            costs[worst] = child_costs[child]
            for gene in range(parents.shape[1]):
                parents[worst, gene] = children[child, gene]
            worst = costs.argmax()
    return int(costs.argmin())
