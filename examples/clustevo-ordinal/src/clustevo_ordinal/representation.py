"""Ranks, which no change of a column's units can alter."""

import attrs
import numpy as np
from clustevo.kit.arrays import Floats
from numpy.random import Generator


@attrs.frozen
class MidRanks:
    """Replaces each value by the share of the fitted rows below it. Ties count half."""

    def fit(self, data: Floats, rng: Generator) -> "FittedRanks":
        return FittedRanks(np.sort(data.T, axis=1))


@attrs.frozen(eq=False)
class FittedRanks:
    sorted_columns: Floats

    def transform(self, data: Floats) -> Floats:
        ranks = [
            known.searchsorted(values, "left") + known.searchsorted(values, "right")
            for known, values in zip(self.sorted_columns, data.T, strict=True)
        ]
        return np.column_stack(ranks) / (2 * self.sorted_columns.shape[1])
