"""Reynolds's Cultural Algorithm (1994), for vectors of integers."""

import attrs
import numpy as np
from clustevo import Objective, SearchResult, SearchSpace
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints
from numpy.random import Generator


@attrs.frozen
class CulturalOptimizer:
    """A population evolves under a belief space, which its best members keep up to date.

    Situational knowledge is the best candidate so far. Normative knowledge is how often each gene
    has taken each value among the `accepted` share of the population.
    """

    population: int = fields.integer(40, low=2)
    generations: int = fields.integer(100, low=0)
    accepted: float = fields.real(0.2, low=0, high=1, above=True)
    learning_rate: float = fields.real(0.3, low=0, high=1)
    influence: float = fields.real(0.5, low=0, high=1)

    def minimize(self, objective: Objective, space: SearchSpace, rng: Generator) -> SearchResult:
        candidates = space.populate(self.population, rng)
        candidates, costs = self._select(candidates, objective(candidates))
        norms = np.full((space.n_genes, space.n_values), 1 / space.n_values)
        history = [costs[0]]
        for _ in range(self.generations):
            # Votes on a gene add up only once everyone names the clusters as the best does.
            candidates = space.align(candidates, candidates[:1])
            norms = self._update(norms, self._accept(candidates))
            children = space.repair(self._influence(candidates, norms, rng))
            candidates, costs = self._select(
                np.vstack([candidates, children]), np.append(costs, objective(children))
            )
            history.append(costs[0])
        return SearchResult(candidates[0], costs[0], history)

    def _select(self, candidates: Ints, costs: Floats) -> tuple[Ints, Floats]:
        """The survivors, best first."""
        order = np.argsort(costs, kind="stable")[: self.population]
        return candidates[order], costs[order]

    def _accept(self, candidates: Ints) -> Ints:
        """Those who may change the beliefs."""
        return candidates[: max(1, round(self.accepted * self.population))]

    def _update(self, norms: Floats, elite: Ints) -> Floats:
        """Move the norms towards what the elite does."""
        shares = (elite[:, :, None] == np.arange(norms.shape[1])).mean(axis=0)
        return norms + self.learning_rate * (shares - norms)

    def _influence(self, parents: Ints, norms: Floats, rng: Generator) -> Ints:
        """Children that take some genes from the norms, and one at random."""
        n_genes, n_values = norms.shape
        draws = rng.random((*parents.shape, 1))
        customary = (draws > norms.cumsum(axis=1)[:, :-1]).sum(axis=2)
        children = np.where(rng.random(parents.shape) < self.influence, customary, parents)
        genes = rng.integers(n_genes, size=len(children))
        children[range(len(children)), genes] = rng.integers(n_values, size=len(children))
        return children
