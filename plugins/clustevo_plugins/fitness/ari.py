"""The adjusted Rand index with an ensemble."""

import attrs
import numpy as np

from clustevo import Evidence, Objective
from clustevo.kit.arrays import Floats, Ints
from clustevo.kit.partitions import adjusted_rand, as_population, compact


@attrs.frozen
class AdjustedRand:
    """One minus the weighted mean adjusted Rand index with the members, over the rows each saw."""

    def bind(self, evidence: Evidence) -> Objective:
        ensemble = evidence.need_ensemble("ari")
        shares = ensemble.shares

        def objective(candidates: Ints) -> Floats:
            population = compact(as_population(candidates, ensemble.n_rows))
            return np.asarray(
                ((1 - adjusted_rand(population, ensemble.labels)) * shares).sum(axis=1)
            )

        return objective
