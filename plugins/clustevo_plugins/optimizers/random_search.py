"""The baseline that any optimizer should beat."""

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Objective, SearchResult, SearchSpace
from clustevo.kit import fields


@attrs.frozen
class RandomSearch:
    """Keeps the best of the seeds and of `rounds` batches of random candidates."""

    batch: int = fields.integer(50, low=1)
    rounds: int = fields.integer(100, low=1)

    def minimize(self, objective: Objective, space: SearchSpace, rng: Generator) -> SearchResult:
        unseeded = attrs.evolve(space, seeds=None)
        history: list[float] = []
        for done in range(self.rounds):
            population = (unseeded if done else space).populate(self.batch, rng)
            costs = np.asarray(objective(population))
            if not done or costs.min() < history[-1]:
                best, cost = population[costs.argmin()], costs.min()
            history.append(cost)
        return SearchResult(best, cost, history)
