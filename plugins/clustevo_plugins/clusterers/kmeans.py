"""k-means."""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.centres import cluster_means, kmeans, lloyd
from clustevo_plugins.clusterers.linkage import Ward

_MANY_CLUSTERS, _MANY_COORDINATES = 7, 600
_WARD_ROWS = 200
_WARD_ROWS_PER_CLUSTER = 10
_MANY_WARD_ROWS, _LEAST_ROWS_PER_CLUSTER = 1_000, 4
_RANGE_ITERATIONS = 5


@attrs.frozen
class KMeans:
    """Lloyd's k-means, for round clusters of similar spread.

    It keeps the best of `n_starts` greedy k-means++ starts. For many clusters it adds one from
    Ward's linkage of a few rows, which rarely misses any. For a range of k, and where the
    centres have 600 coordinates in all, it uses that start alone.
    """

    n_starts: int = fields.integer(3, low=1)

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        runs = []
        if n_clusters < _MANY_CLUSTERS or n_clusters * sample.X.shape[1] < _MANY_COORDINATES:
            runs.append(kmeans(sample.X, n_clusters, rng, self.n_starts))
        if n_clusters >= _MANY_CLUSTERS:
            runs.append(lloyd(sample.X, _ward_centres(sample.X, [n_clusters], rng)[0]))
        return min(runs, key=lambda run: run[2])[0]

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        if len(cluster_counts) == 1:
            return self.cluster(sample, cluster_counts[0], rng)[None]
        starts = _ward_centres(sample.X, cluster_counts, rng)
        return np.array([lloyd(sample.X, centres, _RANGE_ITERATIONS)[0] for centres in starts])


def _ward_centres(X: Floats, cluster_counts: Sequence[int], rng: Generator) -> list[Floats]:
    most = max(cluster_counts)
    affordable = max(_MANY_WARD_ROWS, _LEAST_ROWS_PER_CLUSTER * most)  # Its time is quadratic.
    size = min(len(X), _WARD_ROWS + _WARD_ROWS_PER_CLUSTER * most, affordable)
    few = Sample(X[rng.choice(len(X), size, replace=False)])
    partitions = Ward().cluster_range(few, cluster_counts, rng)
    return [cluster_means(few.X, labels, labels.max() + 1) for labels in partitions]
