"""The constraint-selection paper's cost (its equation 3)."""

import attrs
import numpy as np

from clustevo import Evidence, Objective
from clustevo.kit.arrays import Floats
from clustevo_plugins.fitness.spread import Spread, spread_objective


@attrs.frozen
class Radius:
    """The mean over the clusters of the largest distance from a member to the cluster's mean."""

    def bind(self, evidence: Evidence) -> Objective:
        return spread_objective(evidence.need_X("radius"), _average_radius)


def _average_radius(spread: Spread) -> Floats:
    return np.asarray(spread.radii.sum(axis=1) / (spread.sizes > 0).sum(axis=1))
