"""How well a partition meets the hints."""

import attrs

from clustevo import Constraints, Evidence, Objective
from clustevo.models.constraint_likelihood import ConstraintLikelihood


@attrs.frozen
class ConstraintsMet:
    """Minus the log-likelihood ratio of the constraints against chance, in nats; 0 without any.

    It compares partitions with any numbers of clusters. See `ConstraintLikelihood`.
    """

    def bind(self, evidence: Evidence) -> Objective:
        hints = ConstraintLikelihood.of(evidence.constraints or Constraints())
        return lambda partitions: -hints.log_ratios(partitions)
