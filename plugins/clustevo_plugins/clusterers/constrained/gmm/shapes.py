"""Families of cluster shapes, and EM for one of them with belief propagation as its E-step."""

from typing import NamedTuple

import numpy as np

from clustevo import BeliefNetwork, Mixture, Sample
from clustevo.kit.arrays import Floats
from clustevo.kit.gaussians import Gaussians

_LEAST_VARIANCE = 1e-8  # As a share of the data's own.
_LEAST_SWEEPS = 5
_MAX_LEVERAGE = 0.95
_STILL = 0.01


class Shape(NamedTuple):
    """How to estimate the clusters' covariances.

    Attributes
    ----------
    roundness : How far the pooled covariance is shrunk towards a sphere, from 0 to 1.
    pooling : Rows per column that the pooled covariance counts as in each cluster's own; or None
        for one covariance that all clusters share.
    tail, sharpness : As in `Mixture`.
    """

    roundness: float
    pooling: float | None = None
    tail: float | None = None
    sharpness: float = 1.0


class Run(NamedTuple):
    """Where EM ended."""

    shape: Shape
    probabilities: Floats
    trust: Floats  # The weight of each row in each cluster's estimates: low in a heavy tail.
    network: BeliefNetwork
    data_fit: float  # The mean log-likelihood of a row. It compares only within one shape.


def expectation_maximisation(sample: Sample, shape: Shape, start: Floats, n_iterations: int) -> Run:
    """Improve the (rows, clusters) probabilities `start`."""
    network = BeliefNetwork(sample.constraints, *start.shape)
    probabilities, trust = start, np.ones_like(start)
    for iteration in range(1, n_iterations + 1):
        model = estimate(sample.X, shape, probabilities, trust)
        squared = _left_out_distances(sample.X, model, shape, probabilities, trust)
        log_likelihoods = model.log_likelihoods_at(squared)
        if shape.tail is not None:
            trust = (shape.tail + sample.X.shape[1]) / (shape.tail + squared)
        before, probabilities = probabilities, network.sweep(log_likelihoods)
        if iteration >= _LEAST_SWEEPS and np.abs(probabilities - before).max() < _STILL:
            break
    data_fit = float(np.logaddexp.reduce(log_likelihoods, axis=1).mean())
    return Run(shape, probabilities, trust, network, data_fit)


def estimate(X: Floats, shape: Shape, probabilities: Floats, trust: Floats) -> Mixture:
    """The M-step. `X` has a mean near 0 and a mean variance near 1."""
    prior_rows = None if shape.pooling is None else shape.pooling * X.shape[1]
    weights = probabilities * trust
    fit = Gaussians.of(X, probabilities, weights, prior_rows, shape.roundness, _LEAST_VARIANCE)
    whiteners, log_volumes = _whiten(fit.covariances)
    offsets, settings = np.log(fit.shares * len(X) + 1) - log_volumes, (shape.tail, shape.sharpness)
    if shape.pooling is None:
        return Mixture(fit.means @ whiteners[0], offsets, whiteners[0], None, *settings)
    return Mixture(fit.means, offsets, None, whiteners, *settings)


def _whiten(covariances: Floats) -> tuple[Floats, Floats]:
    roots = np.linalg.cholesky(covariances)
    return np.linalg.inv(roots).mT, np.log(roots.diagonal(axis1=-2, axis2=-1)).sum(axis=-1)


def _left_out_distances(
    X: Floats, model: Mixture, shape: Shape, probabilities: Floats, trust: Floats
) -> Floats:
    """Squared distances as if each row had no part in the model, which would else confirm itself.

    Leaving a row out takes one outer product from a covariance (Sherman and Morrison, 1950).
    """
    points, weights = model.project(X), probabilities * trust
    squared = model.squared_distances(points)
    if shape.pooling is None:
        residuals = points - probabilities @ model.means
        along = np.einsum("ij,ij->i", residuals, points)[:, None] - residuals @ model.means.T
        share = (1 - shape.roundness) * weights.sum(axis=1, keepdims=True) / len(X)
        leverage = share * np.einsum("ij,ij->i", residuals, residuals)[:, None]
        squared += share * along**2 / (1 - leverage.clip(max=_MAX_LEVERAGE))
    else:
        leverage = weights * squared / (probabilities.sum(axis=0) + shape.pooling * X.shape[1])
        squared /= 1 - leverage.clip(max=_MAX_LEVERAGE)
    masses = weights.sum(axis=0)
    return np.asarray(squared * (np.maximum(masses, 1) / np.maximum(masses - weights, 0.5)) ** 2)
