"""A cost for constraint selection that heeds the data and all the constraints."""

import attrs
import numpy as np

from clustevo import Constraints, Evidence, Objective
from clustevo.kit import fields
from clustevo.kit.arrays import Floats
from clustevo_plugins.fitness.spread import Spread, spread_objective


@attrs.frozen
class Likelihood:
    """The log of the squared error, plus a price on every violated constraint, kept or not."""

    price: float = fields.real(3.0, low=0)

    def bind(self, evidence: Evidence) -> Objective:
        X = evidence.need_X("likelihood")
        given = evidence.constraints or Constraints()
        total = X.var(axis=0).sum() * len(X) or 1.0
        hints = given.as_pairs(len(X))

        def cost(spread: Spread) -> Floats:
            unexplained = spread.squared_errors.sum(axis=1) / total
            violations = hints.violated(spread.labels) @ hints.weights
            return np.asarray(np.log(unexplained + 1e-12) + self.price * violations / len(X))

        return spread_objective(X, cost)
