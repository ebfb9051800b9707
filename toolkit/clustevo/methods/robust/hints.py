"""What hints do beside their part in the criteria: they pick representatives, and move rows."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.methods.robust.assign import Assignment
from clustevo.models.beliefs import infer_beliefs
from clustevo.values.constraints import Constraints

WITH_CONSTRAINTS = ("constrained-spectral", "constrained-linkage")
"""The clusterers that join the default ones where there are hints."""

_HINTED_SHARE = 0.75  # Of the representatives, at most.
_RESIDUAL_DOUBT = 0.02  # Even a unanimous ensemble is sometimes wrong, so hints can overrule it.


class Revised(NamedTuple):
    """Each row's label and confidence, the representatives' memberships, each pair's suspicion."""

    labels: Labels
    confidence: Floats
    support: Floats
    suspicion: Floats


def with_hinted_rows(drawn: Ints, constraints: Constraints, rng: Generator) -> Ints:
    """`drawn`, in which rows that hints name, whole pairs first, replace others at random."""
    if np.isin(constraints.named_rows(), drawn).all():
        return drawn
    labelled, pairs = constraints.labelled_rows()[0], constraints.pairs
    hints = rng.permutation(np.concatenate([np.column_stack([labelled, labelled]), pairs])).ravel()
    firsts = np.sort(np.unique(hints, return_index=True)[1])
    named = hints[firsts[: int(_HINTED_SHARE * len(drawn))]]
    others = rng.permutation(np.setdiff1d(drawn, named))[: len(drawn) - len(named)]
    return np.union1d(named, others)


def revise(
    assignment: Assignment, support: Floats, representatives: Ints, constraints: Constraints
) -> Revised:
    """Let belief propagation move the rows that the hints name."""
    labels, nearest = assignment.labels, assignment.nearest_representative
    confidence = support[nearest, labels]
    if not len(named := constraints.named_rows()):
        return Revised(labels, confidence, support, np.empty(0))
    priors = support[nearest[named]] + _RESIDUAL_DOUBT / support.shape[1]
    priors[np.arange(len(named)), labels[named]] += 0.5
    beliefs = infer_beliefs(np.log(priors), constraints.take(named, len(labels)))
    revised, support = labels.copy(), support.copy()
    revised[named] = beliefs.probabilities.argmax(axis=1)
    if np.bincount(revised[representatives], minlength=support.shape[1]).all():
        labels = revised
    confidence[named] = beliefs.probabilities[np.arange(len(named)), labels[named]]
    seen = representatives[nearest[named]] == named
    support[nearest[named[seen]]] = beliefs.probabilities[seen]
    return Revised(labels, confidence, support, beliefs.suspicion.copy())
