"""Constraints as evidence: for a partition of the representatives, and for single rows."""

from typing import Any

import numpy as np

from clustevo.kit.arrays import Ints, Labels
from clustevo.methods.representations import in_blocks
from clustevo.methods.robust.views import View
from clustevo.models.constraint_likelihood import ConstraintLikelihood
from clustevo.models.landmarks import NeighbourIndex
from clustevo.values.constraints import Constraints


class Hints:
    """Every constraint, moved to the representatives that are nearest to its rows."""

    def __init__(self, X: Any, constraints: Constraints, view: View) -> None:
        named, homes = named_rows(constraints), np.zeros(X.shape[0], np.int64)
        if len(named):
            atlas = NeighbourIndex.of(view.sample.X)
            for block, points in in_blocks(X, view.transform, named):
                homes[block] = atlas.locate(points).homes
        self._likelihood = ConstraintLikelihood.of(constraints, homes)
        self.exist = len(named) > 0

    def log_likelihood(self, labels: Labels) -> float:
        """How much better than chance `labels` meets the constraints, in nats."""
        return float(self._likelihood.log_ratios(labels[None])[0])


def named_rows(constraints: Constraints) -> Ints:
    """The rows that some constraint speaks of."""
    return np.union1d(constraints.pairs, constraints.labelled_rows()[0])
