"""Criteria that compare a partition with others."""

import attrs
import numpy as np

from clustevo import Ensemble, Evidence, Objective
from clustevo.kit.arrays import Floats, Labels
from clustevo.kit.partitions import adjusted_rand, cluster_overlaps
from clustevo_plugins.fitness.criterion import criterion, smaller_sides


@attrs.frozen
class Stability:
    """Minus each cluster's best Jaccard index in each replicate, averaged.

    Where there are no replicates, the ensemble stands in. A cluster of s rows counts 1 − 1/s²,
    since cutting off one outlier always repeats.

    References
    ----------
    Hennig (2007), "Cluster-wise assessment of cluster stability".
    """

    def bind(self, evidence: Evidence) -> Objective:
        others = evidence.replicates or evidence.need_ensemble("stability")
        return criterion(
            lambda labels: float(_mean_jaccard(labels, others) @ others.shares), others.n_rows
        )


@attrs.frozen
class Agreement:
    """As `stability`, but with the one member of the ensemble that agrees best.

    One other algorithm that finds the same clusters says more than several that cannot.
    """

    def bind(self, evidence: Evidence) -> Objective:
        others = evidence.need_ensemble("agreement")
        return criterion(lambda labels: float(_mean_jaccard(labels, others).max()), others.n_rows)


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


def _mean_jaccard(labels: Labels, others: Ensemble) -> Floats:
    """For each of `others`, the mean over the clusters of which it saw any row."""
    overlaps = cluster_overlaps(labels, others.labels) * (1 - 1 / smaller_sides(labels) ** 2)
    return np.asarray(np.nansum(overlaps, axis=1) / np.isfinite(overlaps).sum(axis=1).clip(1))
