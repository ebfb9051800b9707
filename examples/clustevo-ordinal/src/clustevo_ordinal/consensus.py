"""Consensus as the clustering of categorical data: each member is one column."""

import attrs
import numpy as np
from clustevo import Ensemble
from clustevo.kit import fields
from clustevo.kit.arrays import Labels
from clustevo.kit.centres import fill_empty
from numpy.random import Generator


@attrs.frozen
class KModes:
    """Moves each row to the cluster whose commonest labels agree most with its own."""

    max_iterations: int = fields.integer(20, low=1)

    def combine(self, ensemble: Ensemble, n_clusters: int, rng: Generator) -> Labels:
        start = np.lexsort((-ensemble.weights, abs(ensemble.cluster_counts - n_clusters)))[0]
        labels = ensemble.labels[start].clip(max=n_clusters - 1)
        for _ in range(self.max_iterations):
            agreement = np.zeros((ensemble.n_rows, n_clusters))
            for member, weight in zip(ensemble.labels, ensemble.weights, strict=True):
                for cluster in range(n_clusters):
                    seen = member[(labels == cluster) & (member >= 0)]
                    if len(seen):
                        agreement[member == np.bincount(seen).argmax(), cluster] += weight
            before, labels = labels, agreement.argmax(axis=1)
            fill_empty(labels, -agreement.max(axis=1), n_clusters)
            if np.array_equal(before, labels):
                break
        return labels
