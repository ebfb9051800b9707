"""The Imperialist Competitive Algorithm of Atashpaz-Gargari and Lucas, for discrete genes."""

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import InputError, Objective, SearchResult, SearchSpace
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints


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
        for _ in range(self.rounds):
            colonies = np.flatnonzero(rulers != everyone)
            imperialists = countries[rulers[colonies]]
            moved = self._assimilate(
                space.align(countries[colonies], imperialists), imperialists, rng
            )
            self._revolt(moved, space.n_values, rng)
            countries[colonies] = moved = space.repair(moved)
            costs[colonies] = objective(moved)
            history.append(costs.min())
            _exchange(rulers, costs)
            if self.empires > 1 and self._compete(rulers, costs, rng) == 1:
                break
        best = costs.argmin()
        return SearchResult(countries[best], costs[best], history)

    def _found_empires(self, rng: Generator) -> Ints:
        dealt = rng.permutation(self.countries - self.empires) % self.empires
        return np.concatenate([np.arange(self.empires), dealt])

    def _assimilate(self, colonies: Ints, imperialists: Ints, rng: Generator) -> Ints:
        past_halfway = rng.random(colonies.shape, np.float32) > 0.5 / self.beta
        return colonies + past_halfway * (imperialists - colonies)

    def _revolt(self, colonies: Ints, n_values: int, rng: Generator) -> None:
        rebels = np.flatnonzero(rng.random(len(colonies)) < self.revolution)
        n_genes = colonies.shape[1]
        shape = (len(rebels), max(2, round(self.revolution_share * n_genes)))
        genes = rng.integers(n_genes, size=shape)
        colonies[rebels[:, None], genes] = rng.integers(n_values, size=shape)

    def _compete(self, rulers: Ints, costs: Floats, rng: Generator) -> int:
        """Give away the weakest empire's weakest colony. Returns the number of empires left."""
        sizes = np.bincount(rulers)
        empires = np.flatnonzero(sizes)
        bounded = costs.clip(-1e300, 1e300)  # An infinite cost must not turn the sums into NaN.
        colonial = np.bincount(rulers, bounded)[empires] - bounded[empires]
        totals = bounded[empires] + self.zeta * colonial / np.maximum(sizes[empires] - 1, 1)
        weakest = totals.argmax()
        powers = totals[weakest] - totals
        if not powers.any():
            powers = 1.0 * (empires != empires[weakest])
        wheel = powers.cumsum()
        winner = empires[np.searchsorted(wheel[:-1], rng.random() * wheel[-1], side="right")]
        subjects = np.flatnonzero(rulers == empires[weakest])
        if len(subjects) <= 2:  # Left with no colony, the empire falls.
            rulers[subjects] = winner
            return len(empires) - 1
        colonies = subjects[subjects != empires[weakest]]
        rulers[colonies[costs[colonies].argmax()]] = winner
        return len(empires)


def _exchange(rulers: Ints, costs: Floats) -> None:
    """A colony that beats its imperialist takes its place."""
    for colony in np.flatnonzero(costs < costs[rulers]):
        if costs[colony] < costs[rulers[colony]]:
            rulers[rulers == rulers[colony]] = colony
