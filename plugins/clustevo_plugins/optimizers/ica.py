"""The Imperialist Competitive Algorithm of Atashpaz-Gargari and Lucas, for discrete genes."""

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import InputError, Objective, SearchResult, SearchSpace
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints
from clustevo.kit.compiled import kernel

_HUGE = 1e300  # Stands in for an infinite cost, which would turn sums into NaN.


@attrs.frozen
class ImperialistCompetition:
    """Empires draw their colonies towards their imperialists, and compete for them.

    A colony moves β·U(0, 1) of the way to its imperialist in each gene, and takes the nearer of
    the two values. With probability `revolution` it then redraws about `revolution_share` of its
    genes. An empire costs its imperialist's cost plus ζ times its colonies' mean.
    """

    countries: int = fields.integer(50, low=2)
    empires: int = fields.integer(8, low=1)
    rounds: int = fields.integer(100, low=0)
    beta: float = fields.real(2.0, low=0.5, above=True)
    zeta: float = fields.real(0.1, low=0, high=1)
    revolution: float = fields.real(0.1, low=0, high=1)
    revolution_share: float = fields.real(0.05, low=0, high=1)

    def __attrs_post_init__(self) -> None:
        if self.empires >= self.countries:
            raise InputError(
                f"ica: empires must be from 1 to countries - 1 = {self.countries - 1}, "
                f"not {self.empires}."
            )

    def minimize(self, objective: Objective, space: SearchSpace, rng: Generator) -> SearchResult:
        countries = space.populate(self.countries, rng)
        costs = np.asarray(objective(countries), np.float64)
        strongest = np.argsort(costs, kind="stable")[: self.countries]
        countries, costs = countries[strongest], costs[strongest]
        rulers = self._found_empires(rng)  # Each country's imperialist; an imperialist's is itself.
        everyone, history = np.arange(self.countries), [costs[0]]
        n_redrawn = max(2, round(self.revolution_share * space.n_genes))
        for _ in range(self.rounds):
            [colonies] = (rulers != everyone).nonzero()
            imperialists = countries.take(rulers[colonies], axis=0)
            moved = space.align(countries.take(colonies, axis=0), imperialists)
            draws = rng.random(np.count_nonzero(moved != imperialists))
            _assimilate(moved, imperialists, float(self.beta), draws)
            [rebels] = (rng.random(len(colonies)) < self.revolution).nonzero()
            _revolt(moved, rebels, space.n_values, rng.random((len(rebels), n_redrawn, 2)))
            countries[colonies] = moved = space.repair(moved)
            costs[colonies] = objective(moved)
            history.append(costs.min())
            _exchange(rulers, costs)
            if self.empires > 1 and _compete(rulers, costs, float(self.zeta), rng.random()) == 1:
                break
        best = costs.argmin()
        return SearchResult(countries[best], costs[best], history)

    def _found_empires(self, rng: Generator) -> Ints:
        dealt = rng.permutation(self.countries - self.empires) % self.empires
        return np.concatenate([np.arange(self.empires), dealt])


@kernel
def _assimilate(colonies: Ints, imperialists: Ints, beta: float, draws: Floats) -> None:
    """There is one draw for each gene in which a colony differs from its imperialist."""
    n_drawn = 0
    for colony in range(len(colonies)):
        for gene in range(colonies.shape[1]):
            if colonies[colony, gene] != imperialists[colony, gene]:
                if beta * draws[n_drawn] > 0.5:
                    colonies[colony, gene] = imperialists[colony, gene]
                n_drawn += 1


@kernel
def _revolt(colonies: Ints, rebels: Ints, n_values: int, draws: Floats) -> None:
    for index in range(len(rebels)):
        for change in range(draws.shape[1]):
            gene = int(draws[index, change, 0] * colonies.shape[1])
            colonies[rebels[index], gene] = int(draws[index, change, 1] * n_values)


@kernel
def _exchange(rulers: Ints, costs: Floats) -> None:
    """A colony that beats its imperialist takes its place."""
    for colony in range(len(rulers)):
        if costs[colony] < costs[rulers[colony]]:
            _hand_over(rulers, rulers[colony], colony)


@kernel
def _compete(rulers: Ints, costs: Floats, zeta: float, draw: float) -> int:
    """Give away the weakest empire's weakest colony. Returns the number of empires left."""
    empires = [country for country in range(len(rulers)) if rulers[country] == country]
    totals = [_total_cost(rulers, costs, empire, zeta) for empire in empires]
    greatest = max(totals)
    weakest = empires[totals.index(greatest)]
    powers = [greatest - total for total in totals]
    if max(powers) == 0:
        powers = [1.0 * (empire != weakest) for empire in empires]
    pointer, winner = draw * sum(powers), weakest
    for index in range(len(empires)):
        if powers[index] > 0 and pointer >= 0:
            winner, pointer = empires[index], pointer - powers[index]

    n_colonies, worst = 0, weakest
    for country in range(len(rulers)):
        if rulers[country] == weakest != country:
            n_colonies += 1
            if worst == weakest or costs[country] > costs[worst]:
                worst = country
    if n_colonies <= 1:  # Left with no colony, the empire falls.
        _hand_over(rulers, weakest, winner)
        return len(empires) - 1
    rulers[worst] = winner
    return len(empires)


@kernel
def _total_cost(rulers: Ints, costs: Floats, empire: int, zeta: float) -> float:
    colonial, n_colonies = 0.0, 0
    for country in range(len(rulers)):
        if rulers[country] == empire != country:
            colonial += min(costs[country], _HUGE)
            n_colonies += 1
    return float(min(costs[empire], _HUGE) + zeta * colonial / max(n_colonies, 1))


@kernel
def _hand_over(rulers: Ints, old: int, new: int) -> None:
    for country in range(len(rulers)):
        if rulers[country] == old:
            rulers[country] = new
