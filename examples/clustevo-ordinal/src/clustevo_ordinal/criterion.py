"""A validity index as a fitness function, so that it can weigh members and choose k."""

import attrs
import numpy as np
from clustevo import Evidence, Objective
from clustevo.kit.arrays import Floats, Ints, Labels


@attrs.frozen
class MedianSilhouette:
    """Minus the mean silhouette, from Manhattan distances to the clusters' medians."""

    def bind(self, evidence: Evidence) -> Objective:
        X = evidence.need_X("median-silhouette")

        def objective(candidates: Ints) -> Floats:
            return np.array([-_silhouette(X, labels) for labels in candidates])

        return objective


def _silhouette(X: Floats, labels: Labels) -> float:
    names, own = np.unique(labels, return_inverse=True)
    if len(names) == 1:
        return 0.0
    medians = (np.median(X[labels == name], axis=0) for name in names)
    distances = np.column_stack([np.abs(X - median).sum(axis=1) for median in medians])
    is_own = own[:, None] == np.arange(len(names))
    within, between = distances[is_own], np.where(is_own, np.inf, distances).min(axis=1)
    widths = (between - within) / np.maximum(within, between).clip(1e-300)
    return float(np.mean(widths * (np.bincount(own)[own] > 1)))  # A row on its own scores 0.
