"""Criteria that see only the clusters' sizes."""

import math
from typing import ClassVar

import attrs
import numpy as np
from scipy.special import entr

from clustevo import Evidence, Objective
from clustevo.kit.arrays import Labels
from clustevo_plugins.fitness.criterion import criterion


@attrs.frozen
class Balance:
    """Minus the entropy of the clusters' sizes, as a share of its greatest value."""

    auxiliary: ClassVar[bool] = True

    def bind(self, evidence: Evidence) -> Objective:
        def merit(labels: Labels) -> float:
            sizes = np.bincount(labels)
            return float(entr(sizes / len(labels)).sum()) / math.log(len(sizes))

        return criterion(merit, len(evidence.need_X("balance")))


@attrs.frozen
class Parsimony:
    """The logarithm of the number of clusters."""

    auxiliary: ClassVar[bool] = True

    def bind(self, evidence: Evidence) -> Objective:
        n_rows = len(evidence.need_X("parsimony"))
        return criterion(lambda labels: -math.log(labels.max() + 1), n_rows)
