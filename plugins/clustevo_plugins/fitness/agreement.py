"""Criteria that compare a partition with others."""

import attrs
import numpy as np

from clustevo import Ensemble, Evidence, Objective
from clustevo.kit.arrays import Labels
from clustevo.kit.partitions import adjusted_rand, cluster_overlaps
from clustevo_plugins.fitness.criterion import criterion, smaller_sides


@attrs.frozen
class Agreement:
    """Minus each cluster's best Jaccard index in each member, averaged.

    A cluster of s rows counts 1 − 1/s², since cutting off one outlier always repeats.
    """

    def bind(self, evidence: Evidence) -> Objective:
        return _mean_jaccard(evidence.need_ensemble("agreement"))


@attrs.frozen
class Stability:
    """`agreement` with the algorithm's own partitions of perturbed copies (Hennig, 2007).

    Where there are none, the ensemble stands in.
    """

    def bind(self, evidence: Evidence) -> Objective:
        return _mean_jaccard(evidence.replicates or evidence.need_ensemble("stability"))


@attrs.frozen
class Reproducibility:
    """Minus the mean adjusted Rand index with the same partitions as `stability`.

    It counts every pair of rows alike, where `stability` counts every cluster alike (Ben-Hur,
    Elisseeff and Guyon, 2002).
    """

    def bind(self, evidence: Evidence) -> Objective:
        others = evidence.replicates or evidence.need_ensemble("reproducibility")
        return criterion(
            lambda labels: float(adjusted_rand(labels, others.labels)[0] @ others.shares),
            others.n_rows,
        )


def _mean_jaccard(others: Ensemble) -> Objective:
    def merit(labels: Labels) -> float:
        overlaps = cluster_overlaps(labels, others.labels) * (1 - 1 / smaller_sides(labels) ** 2)
        weights = others.shares[:, None] * ~np.isnan(overlaps)
        return float(np.nansum(overlaps * weights) / (weights.sum() or 1.0))

    return criterion(merit, others.n_rows)
