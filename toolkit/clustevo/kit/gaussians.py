"""Gaussians in a few dimensions, fitted and evaluated through the rows' moments.

With the moments of each row at hand, either step is one matrix product for all the clusters.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from clustevo.kit.arrays import Floats, Ints

_RIDGE = 1e-6


def moments_of(X: Floats) -> Floats:
    """For each centred row of `X`, at unit overall scale, every product of two of (1, x)."""
    extended = np.column_stack([np.ones(len(X)), X / (X.std() or 1.0)])
    first, second = _upper_triangle(extended.shape[1])
    return np.asarray(extended.take(first, axis=1) * extended.take(second, axis=1))


class Gaussians(NamedTuple):
    """Each cluster's share of the rows, its mean and its covariance; and the pooled covariance."""

    shares: Floats
    means: Floats
    covariances: Floats
    pooled: Floats

    @classmethod
    def fit(cls, sums: Floats) -> "Gaussians":
        """From each cluster's sum of moments. Small clusters lean on the pooled covariance."""
        width = math.isqrt(2 * sums.shape[1])
        first, second = _upper_triangle(width)
        table = np.empty((len(sums), width, width))
        table[:, first, second] = table[:, second, first] = sums
        sizes = sums[:, 0] + 1e-9
        means = table[:, 0, 1:] / sizes[:, None]
        scatter = table[:, 1:, 1:] - table[:, 1:, :1] * means[:, None, :]
        ridge, prior_rows = _RIDGE * np.eye(width - 1), (width - 1) ** 2 / 4
        pooled = scatter.sum(axis=0) / sizes.sum()
        covariances = (scatter + prior_rows * pooled) / (sizes + prior_rows)[:, None, None]
        return cls(sizes / sizes.sum(), means, covariances + ridge, pooled + ridge)

    def log_densities(self, moments: Floats) -> Floats:
        """A (clusters, rows) array: the log of share times density, less a constant."""
        n_clusters, n_columns = self.means.shape
        precisions = np.linalg.inv(self.covariances)
        pulls = (precisions @ self.means[:, :, None])[:, :, 0]
        spreads = np.linalg.slogdet(self.covariances)[1] + (pulls * self.means).sum(axis=1)
        table = np.empty((n_clusters, n_columns + 1, n_columns + 1))
        table[:, 0, 0] = 2 * np.log(self.shares) - spreads
        table[:, 0, 1:], table[:, 1:, 1:] = pulls, -precisions
        first, second = _upper_triangle(n_columns + 1)
        coefficients: Floats = table[:, first, second] * np.where(first == second, 0.5, 1)
        return coefficients @ moments.T


@functools.cache
def _upper_triangle(width: int) -> tuple[Ints, Ints]:
    first, second = np.triu_indices(width)
    return first, second
