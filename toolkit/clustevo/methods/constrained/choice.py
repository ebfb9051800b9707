"""Choosing the representation in which a constrained clusterer best predicts the hints."""

import copy
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from clustevo.kit.arrays import count_distinct
from clustevo.kit.outliers import far_outliers
from clustevo.methods.constrained.fits import checked_fit
from clustevo.methods.constrained.posterior import model_of
from clustevo.methods.data import Data
from clustevo.methods.inputs import check_cluster_count
from clustevo.methods.representations import (
    Candidate,
    Represented,
    candidates_for,
    is_wide,
    represent,
)
from clustevo.methods.representations import candidate as candidate_of
from clustevo.models.beliefs import BeliefNetwork
from clustevo.models.mixture import ClusterFit
from clustevo.registry.guards import GuardedClusterer
from clustevo.values.groups import UnmetConstraintsError
from clustevo.values.sample import Sample

_WHITENED_PRIOR = 6.0  # On wide data, whitening is seldom worse.


class Chosen(NamedTuple):
    """The winning representation, and the fit with all the hints if choosing took one."""

    represented: Represented
    fit: ClusterFit | None = None


def candidates_to_try(
    data: Data, representations: object, scale: bool | str, clusterer: GuardedClusterer
) -> list[Candidate]:
    """On wide data with hints, the default clusterer gets a whitened and a projected one."""
    learned = clusterer.name == "constrained-gmm" and bool(data.constraints) and is_wide(data)
    if representations is not None or not learned:
        found = candidates_for(data, representations, scale)
        if representations is None and data.constraints:
            # A rare flag can pass for independent and still matter, so the hints decide.
            pruned = [each for each in found if each.name.split("+")[0] == "related"]
            found = [candidate_of(data, each.steps[1:], each.prior) for each in pruned] + found
        return found
    first, *plain = candidates_for(data, None, scale, learned=True)
    first = first._replace(prior=first.prior + _WHITENED_PRIOR)
    return [first, *sorted(plain, key=lambda each: -each.prior)[:1]]


def choose_representation(
    candidates: list[Candidate],
    data: Data,
    clusterer: GuardedClusterer,
    n_clusters: int,
    rng: Generator,
) -> Chosen:
    """The candidate with the greatest prior plus leave-one-out log-likelihood of the hints.

    Every step gets a copy of `rng`, so no candidate's result depends on the others.
    """
    if len(candidates) == 1 or not data.constraints:
        likeliest = max(candidates, key=lambda candidate: candidate.prior)
        return Chosen(_represented(likeliest, data, n_clusters, copy.deepcopy(rng)))
    scored: list[tuple[float, Chosen]] = []
    for candidate in candidates:
        represented = _represented(candidate, data, n_clusters, copy.deepcopy(rng))
        try:
            fit = checked_fit(clusterer, represented.sample, n_clusters, copy.deepcopy(rng))
        except UnmetConstraintsError:
            scored.append((-np.inf, Chosen(represented)))
            continue
        score = candidate.prior + _loo_log_likelihood(represented.sample, fit, n_clusters)
        scored.append((score, Chosen(represented, fit)))
    return max(scored, key=lambda pair: pair[0])[1]


def _represented(candidate: Candidate, data: Data, n_clusters: int, rng: Generator) -> Represented:
    """Every row in the candidate's coordinates, whose units far outliers do not shape."""
    found = represent(candidate, data, np.arange(len(data)), rng)
    check_cluster_count(n_clusters, found.sample.X)
    if not getattr(found.transform, "changes_units", False):
        return found
    if not (far := far_outliers(found.sample.X)).any():
        return found
    transform = represent(candidate, data, np.flatnonzero(~far), rng).transform
    points = transform.transform(data.X)
    if points.shape != found.sample.X.shape or count_distinct(points, n_clusters) < n_clusters:
        return found  # Some column varies only in the outliers.
    return found._replace(transform=transform, sample=found.sample.with_X(points))


def _loo_log_likelihood(sample: Sample, fit: ClusterFit, n_clusters: int) -> float:
    """How well the model and the other hints predict each hint."""
    model = fit.model or model_of(sample.X, fit.labels)
    network = BeliefNetwork(sample.constraints, len(sample), n_clusters)
    network.settle(model.log_likelihoods(sample.X))
    return float(network.loo_log_likelihoods.sum())
