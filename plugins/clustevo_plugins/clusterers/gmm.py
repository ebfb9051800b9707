"""A Gaussian mixture with a covariance for each cluster, fitted by EM."""

from collections.abc import Iterator
from typing import ClassVar

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Labels
from clustevo.kit.centres import fill_empty, kmeans
from clustevo.kit.gaussians import Gaussians, moments_of
from clustevo_plugins.clusterers.kmeans import KMeans

_TRIAL_ITERATIONS = 10
_TOLERANCE = 3e-4
_FEW_CLUSTERS = 10


@attrs.frozen
class GaussianMixture:
    """Gaussian clusters of any size, spread and tilt, which may overlap.

    It works in at most `max_components` principal components, and draws each covariance towards
    the common one. Several starts get a few iterations each, and the likeliest goes on.
    """

    scan_limit: ClassVar[int] = 1

    max_components: int = fields.integer(16, low=1)
    max_iterations: int = fields.integer(60, low=1)

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        X = sample.principal_components(self.max_components)
        moments = moments_of(X)
        starts = _starts(X, n_clusters, rng)
        trials = (_expect_maximise(moments, start, _TRIAL_ITERATIONS) for start in starts)
        _, memberships = max(trials, key=lambda trial: trial[0])
        _, memberships = _expect_maximise(moments, memberships, self.max_iterations)
        labels: Labels = memberships.argmax(axis=0)
        fill_empty(labels, -memberships.max(axis=0), n_clusters)
        return labels


def _starts(X: Floats, n_clusters: int, rng: Generator) -> Iterator[Floats]:
    """(clusters, rows) arrays of memberships to start from."""
    certain = np.eye(n_clusters)
    yield certain[:, KMeans(n_starts=2).cluster(Sample(X), n_clusters, rng)]
    # Whitened, so that a wide direction without clusters cannot mislead every start.
    whitened = X / X.std(axis=0).clip(1e-300)
    yield certain[:, kmeans(whitened, n_clusters, rng, n_starts=2)[0]]
    if n_clusters < _FEW_CLUSTERS:
        # Random unions of patches, since no start by k-means lets clusters cross or nest.
        patches = kmeans(whitened, min(4 * n_clusters, len(X)), rng)[0]
        yield rng.dirichlet(np.full(n_clusters, 0.25), patches.max() + 1).T[:, patches]


def _expect_maximise(moments: Floats, memberships: Floats, iterations: int) -> tuple[float, Floats]:
    likelihood = -np.inf
    for _ in range(iterations):
        memberships = Gaussians.fit(memberships @ moments).log_densities(moments)
        peaks = memberships.max(axis=0)
        memberships -= peaks
        np.exp(memberships.clip(-50, out=memberships), out=memberships)  # Denormals are slow.
        totals = memberships.sum(axis=0)
        memberships /= totals
        previous, likelihood = likelihood, float((peaks + np.log(totals)).mean())
        if abs(likelihood - previous) < _TOLERANCE:
            break
    return likelihood, memberships
