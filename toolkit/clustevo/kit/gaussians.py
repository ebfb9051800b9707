"""Gaussians, one for each cluster: the two steps of EM.

In a few dimensions, with each row's moments at hand, either step is one matrix product.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from clustevo.kit.arrays import Floats, Ints

_RIDGE = 1e-6


def moments_of(X: Floats) -> Floats:
    """For each centred row of `X`, at unit overall scale, every product of two of (1, x).

    Parameters
    ----------
    X : (rows, columns) array, centred.

    Returns
    -------
    A (rows, moments) array.
    """
    extended = np.column_stack([np.ones(len(X)), X / (X.std() or 1.0)])
    first, second = _upper_triangle(extended.shape[1])
    return np.asarray(extended.take(first, axis=1) * extended.take(second, axis=1))


class Gaussians(NamedTuple):
    """Each cluster's share of the rows, its mean and its covariance; and the pooled covariance.

    Clusters that share the pooled covariance have just that one in `covariances`.
    """

    shares: Floats
    means: Floats
    covariances: Floats
    pooled: Floats

    @classmethod
    def fit(cls, sums: Floats) -> "Gaussians":
        """From each cluster's sum of moments. Small clusters lean on the pooled covariance.

        Parameters
        ----------
        sums : (clusters, moments) array: the memberships times `moments_of` the rows.

        Returns
        -------
        The Gaussians.
        """
        width = math.isqrt(2 * sums.shape[1])
        first, second = _upper_triangle(width)
        table = np.empty((len(sums), width, width))
        table[:, first, second] = table[:, second, first] = sums
        sizes = sums[:, 0] + 1e-9
        means = table[:, 0, 1:] / sizes[:, None]
        scatter = table[:, 1:, 1:] - table[:, 1:, :1] * means[:, None, :]
        prior_rows = (width - 1) ** 2 / 4
        return cls._regularised(sizes, means, scatter.sum(axis=0), scatter, prior_rows, 0, _RIDGE)

    @classmethod
    def of(
        cls,
        X: Floats,
        memberships: Floats,
        weights: Floats,
        prior_rows: float | None,
        roundness: float,
        ridge: float,
    ) -> "Gaussians":
        """The same from the rows themselves, which suits many columns.

        Parameters
        ----------
        X : (rows, columns) array with a mean near 0.
        memberships : (rows, clusters) array of probabilities.
        weights : The same, lessened for rows in a heavy tail.
        prior_rows : As how many rows the pooled covariance counts in each cluster's own; or None
            if all the clusters share it.
        roundness : How far the pooled covariance is shrunk towards a sphere, from 0 to 1.
        ridge : Added to every variance.

        Returns
        -------
        The Gaussians.
        """
        masses = weights.sum(axis=0) + 1e-9
        means = weights.T @ X / masses[:, None]
        total = (X.T * weights.sum(axis=1)) @ X - (means.T * masses) @ means
        scatter = None
        if prior_rows is not None:
            gaps = zip((X - mean for mean in means), weights.T, strict=True)
            scatter = np.array([(gap.T * weight) @ gap for gap, weight in gaps])
        sizes = memberships.sum(axis=0)
        return cls._regularised(sizes, means, total, scatter, prior_rows or 0, roundness, ridge)

    @classmethod
    def _regularised(
        cls,
        sizes: Floats,
        means: Floats,
        total_scatter: Floats,
        scatter: Floats | None,
        prior_rows: float,
        roundness: float,
        ridge: float,
    ) -> "Gaussians":
        """The M-step, shrunk as in Friedman (1989), "Regularized discriminant analysis"."""
        n_rows, identity = sizes.sum(), np.eye(means.shape[1])
        pooled = total_scatter / n_rows
        if roundness:
            pooled += roundness * (pooled.diagonal().mean() * identity - pooled)
        covariances = pooled[None]
        if scatter is not None:
            covariances = (scatter + prior_rows * pooled) / (sizes + prior_rows)[:, None, None]
        return cls(sizes / n_rows, means, covariances + ridge * identity, pooled + ridge * identity)

    def log_densities(self, moments: Floats) -> Floats:
        """The log of each cluster's share times its density, less a constant.

        Parameters
        ----------
        moments : The `moments_of` the rows.

        Returns
        -------
        A (clusters, rows) array.
        """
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
