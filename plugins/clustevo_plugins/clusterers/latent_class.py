"""A mixture for tables of categories and measurements, fitted by EM."""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.centres import fill_empty, kmeans
from clustevo.kit.latent_classes import TableStatistics
from clustevo_plugins.clusterers.kmeans import KMeans

_TRIAL_ITERATIONS = 8
_TOLERANCE = 1e-3
_FEW_CLUSTERS = 10


@attrs.frozen
class LatentClass:
    """Classes within which the columns are independent: categories, and normal measurements.

    A column of two values is an indicator, and adjacent indicators that exclude each other are one
    category. A class's variance in a measurement is drawn the share `pooling` of the way to the
    common one, so that no class collapses on a repeated value. `n_starts` starts get a few
    iterations each, and the likeliest goes on. A range of k starts from k-means alone.

    References
    ----------
    Lazarsfeld and Henry (1968), Latent Structure Analysis. Hunt and Jorgensen (1999), Mixture model
    clustering using the MULTIMIX program, for the measurements; they do not pool variances.
    """

    n_starts: int = fields.integer(4, low=1)
    max_iterations: int = fields.integer(50, low=1)
    pooling: float = fields.real(1.0, low=0, high=1)

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        table = sample.shared("latent class", lambda: TableStatistics.of(sample.X))
        starts = [np.eye(n_clusters)[kmeans(sample.X, n_clusters, rng)[0]]]
        for _ in range(self.n_starts - 1):
            if n_clusters < _FEW_CLUSTERS:
                starts.append(rng.dirichlet(np.full(n_clusters, 0.5), len(sample)))
            else:
                starts.append(np.eye(n_clusters)[kmeans(sample.X, n_clusters, rng)[0]])
        trials = (self._improve(table, start, _TRIAL_ITERATIONS) for start in starts)
        best = max(trials, key=lambda trial: trial[0])[1]
        return _labels(self._improve(table, best, self.max_iterations)[1])

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        if len(cluster_counts) == 1:
            return self.cluster(sample, cluster_counts[0], rng)[None]
        table = sample.shared("latent class", lambda: TableStatistics.of(sample.X))
        starts = KMeans().cluster_range(sample, cluster_counts, rng)
        return np.array(
            [
                _labels(self._improve(table, np.eye(k)[start], _TRIAL_ITERATIONS)[1])
                for k, start in zip(cluster_counts, starts, strict=True)
            ]
        )

    def _improve(
        self, table: TableStatistics, shares: Floats, iterations: int
    ) -> tuple[float, Floats]:
        """EM from each row's `shares` in the classes: the mean log-likelihood, and new shares."""
        likelihood = -np.inf
        for _ in range(iterations):
            shares = table.log_densities(shares, self.pooling)
            peaks = shares.max(axis=1, keepdims=True)
            shares = np.exp((shares - peaks).clip(-50))  # Denormals are slow.
            totals = shares.sum(axis=1, keepdims=True)
            shares /= totals
            previous, likelihood = likelihood, float((peaks + np.log(totals)).mean())
            if abs(likelihood - previous) < _TOLERANCE:
                break
        return likelihood, shares


def _labels(shares: Floats) -> Labels:
    labels: Labels = shares.argmax(axis=1)
    fill_empty(labels, -shares.max(axis=1), shares.shape[1])
    return labels
