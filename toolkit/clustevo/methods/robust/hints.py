"""Constraints as evidence: for a partition of the representatives, and for single rows."""

from typing import Any

import attrs
import numpy as np
from scipy.special import entr

from clustevo.kit.arrays import Ints, Labels
from clustevo.kit.matching import agreements
from clustevo.methods.robust.carry import in_blocks
from clustevo.methods.robust.views import View
from clustevo.models.landmarks import NeighbourIndex
from clustevo.values.constraints import Constraints


class Hints:
    """Every constraint, moved to the representatives that are nearest to its rows."""

    def __init__(self, X: Any, constraints: Constraints, view: View) -> None:
        labelled, self._classes = constraints.labelled_rows()
        named, homes = named_rows(constraints), np.zeros(X.shape[0], np.int64)
        if len(named):
            atlas = NeighbourIndex.of(view.sample.X)
            for block, points in in_blocks(X, view.scaling, named):
                homes[block] = atlas.locate(points).homes
        self._pairs = attrs.evolve(constraints, pairs=homes[constraints.pairs], partial_labels=None)
        self._labelled = homes[labelled]
        self.exist = len(named) > 0

    def log_likelihood(self, labels: Labels) -> float:
        """How well `labels` explains the constraints, at the error rate that suits it best."""
        weights = self._pairs.weights
        wrong = weights[self._pairs.violated(labels)].sum()
        likelihood = _log_likelihood(wrong, weights.sum(), 2)
        if len(self._labelled):
            n_right = agreements(labels[None, self._labelled], self._classes[None]).item()
            n_classes = max(self._classes.max() + 1, 2)
            likelihood += _log_likelihood(
                len(self._labelled) - n_right, len(self._labelled), n_classes
            )
        return likelihood


def named_rows(constraints: Constraints) -> Ints:
    """The rows that some constraint speaks of."""
    return np.union1d(constraints.pairs, constraints.labelled_rows()[0])


def _log_likelihood(wrong: float, total: float, n_answers: int) -> float:
    rate = min(wrong / total, 1 - 1 / n_answers) if total else 0.0
    return float(-total * (entr(rate) + entr(1 - rate) + rate * np.log(n_answers - 1)))
