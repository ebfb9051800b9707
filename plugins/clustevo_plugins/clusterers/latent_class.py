"""A mixture for tables of categories and measurements, fitted by EM."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.centres import fill_empty, kmeans
from clustevo.kit.discrete import variables
from clustevo_plugins.clusterers.kmeans import KMeans

_TRIAL_ITERATIONS = 8
_TOLERANCE = 1e-3
_PRIOR_ROWS = 2.0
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
    pooling: float = fields.real(0.5, low=0, high=1)

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        table = sample.shared("latent class", lambda: _Table.of(sample.X))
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
        table = sample.shared("latent class", lambda: _Table.of(sample.X))
        starts = KMeans().cluster_range(sample, cluster_counts, rng)
        return np.array(
            [
                _labels(self._improve(table, np.eye(k)[start], _TRIAL_ITERATIONS)[1])
                for k, start in zip(cluster_counts, starts, strict=True)
            ]
        )

    def _improve(self, table: "_Table", shares: Floats, iterations: int) -> tuple[float, Floats]:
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


class _Table(NamedTuple):
    """Each row's sufficient statistics: z-scores, their squares, and every level's indicator."""

    statistics: Floats
    n_measured: int

    @classmethod
    def of(cls, X: Floats) -> Self:
        X = X[:, X.max(axis=0) > X.min(axis=0)]
        highest = X.max(axis=0) == X
        two_valued = (highest | (X.min(axis=0) == X)).all(axis=0)
        measured, indicators = X[:, ~two_valued], highest[:, two_valued].astype(float)
        scores = (measured - measured.mean(axis=0)) / measured.std(axis=0)
        # Rows with none of a category's indicators have a level of their own.
        others = [1 - indicators[:, group].sum(axis=1) for group in variables(indicators)]
        levels = [indicators, *(each for each in others if each.any() and indicators.size)]
        return cls(np.column_stack([scores, scores**2, *levels]), scores.shape[1])

    def log_densities(self, shares: Floats, pooling: float) -> Floats:
        """Fits the classes to `shares`, and gives each row's log of share times density in each."""
        sizes = shares.sum(axis=0)[:, None] + _PRIOR_ROWS
        averages = (shares.T @ self.statistics + _PRIOR_ROWS * self.statistics.mean(axis=0)) / sizes
        means, squares, chances = np.split(averages, [self.n_measured, 2 * self.n_measured], axis=1)
        variances = squares - means**2
        variances += pooling * ((sizes * variances).sum(axis=0) / sizes.sum() - variances)
        slopes = np.hstack([means / variances, -0.5 / variances, np.log(chances)])
        offsets = np.log(sizes[:, 0] / sizes.sum())
        offsets -= (means**2 / variances + np.log(variances)).sum(axis=1) / 2
        return np.asarray(self.statistics @ slopes.T + offsets)


def _labels(shares: Floats) -> Labels:
    labels: Labels = shares.argmax(axis=1)
    fill_empty(labels, -shares.max(axis=1), shares.shape[1])
    return labels
