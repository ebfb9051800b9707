"""The steps of the fit, from a few thousand rows up to all of them."""

from typing import ClassVar

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import ClusterFit, Mixture, Sample, infer_beliefs
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, Labels, count_distinct
from clustevo.kit.centres import fill_empty
from clustevo.kit.projection import principal_components
from clustevo.models.outliers import stray_rows
from clustevo_plugins.clusterers.constrained.base import ConstrainedClusterer
from clustevo_plugins.clusterers.constrained.gmm.choice import SHAPES, temper, vote, with_neighbours
from clustevo_plugins.clusterers.constrained.gmm.shapes import Shape
from clustevo_plugins.clusterers.constrained.gmm.starts import starting_points
from clustevo_plugins.clusterers.constrained.linkage import ConstrainedLinkage
from clustevo_plugins.clusterers.constrained.spectral import ConstrainedSpectral

_MAX_AXES = 100
_MAX_OWN_COVARIANCE_CELLS = 40_000
_SEARCH_ROWS, _ROWS_PER_CLUSTER = 2_500, 30
_GRAPH_ROWS = 5_000
_CHOICE_ROWS, _CHOICE_ITERATIONS = 25_000, 6
_REFINE_ROWS, _REFINE_ITERATIONS = 200_000, 2


@attrs.frozen
class ConstrainedMixture(ConstrainedClusterer):
    """A mixture model that takes each constraint as a noisy observation and learns how noisy.

    EM runs for several families of shapes from `n_starts` starts each, the first two being the
    results of `constrained-spectral` and `constrained-linkage`. A run is judged by the
    leave-one-out likelihood of the constraints, and the best runs vote.
    """

    scan_limit: ClassVar[int] = 1

    n_starts: int = fields.integer(4, low=1)
    max_iterations: int = fields.integer(25, low=1)

    def fit_model(self, sample: Sample, n_clusters: int, rng: Generator) -> ClusterFit:
        order = _without_outliers(_sampling_order(sample, rng), sample, n_clusters)
        n_searched = max(_SEARCH_ROWS, _ROWS_PER_CLUSTER * n_clusters)
        origin, axes = _frame(sample.X[np.sort(order[:n_searched])], max(_MAX_AXES, n_clusters))

        def part(n_rows: int) -> Sample:
            rows = sample.take(np.sort(order[:n_rows]))
            return rows.with_X(rows.X @ axes - origin @ axes)

        rows = part(n_searched)
        linked = np.sort(order[: max(_GRAPH_ROWS, n_searched)])
        guided = _guided_partitions(sample, linked, n_clusters, rng)
        searched = np.searchsorted(linked, np.sort(order[:n_searched]))
        shapes = [shape for shape in SHAPES if _affordable(shape, rows, n_clusters)]
        first = [labels[searched] for labels in guided]
        starts = starting_points(rows.X, first, n_clusters, self.n_starts, rng)
        shape, model = vote(rows, shapes, starts, self.max_iterations)
        if len(rows) < min(len(order), _CHOICE_ROWS):
            rows = part(_CHOICE_ROWS)
            shape, model = vote(rows, shapes, [_posterior(model, rows)], _CHOICE_ITERATIONS)
        if len(rows) < len(order):
            many = part(_REFINE_ROWS)
            _, model = vote(many, [shape], [_posterior(model, many)], _REFINE_ITERATIONS)
        model = temper(model, rows)
        log_likelihoods = model.seen_through(origin, axes).log_likelihoods(sample.X)
        if guided and len(sample) <= _CHOICE_ROWS:
            kept = np.sort(order)
            voters = np.searchsorted(kept, linked)
            model, log_likelihoods[kept] = with_neighbours(model, rows, voters, guided[0])
        model = model.seen_through(origin, axes)
        posterior = infer_beliefs(log_likelihoods, sample.constraints).probabilities
        return ClusterFit(_use_every_cluster(sample.X, posterior, model), model)


def _guided_partitions(sample: Sample, rows: Ints, n_clusters: int, rng: Generator) -> list[Labels]:
    """The spectral and the linkage partition of `rows`; none without hints."""
    if not sample.constraints or n_clusters == 1:
        return []
    part = sample if len(rows) == len(sample) else sample.take(rows)
    guides = ConstrainedSpectral(), ConstrainedLinkage()
    return [guide.cluster(part, n_clusters, rng) for guide in guides]


def _posterior(model: Mixture, sample: Sample) -> Floats:
    return infer_beliefs(model.log_likelihoods(sample.X), sample.constraints).probabilities


def _frame(X: Floats, max_axes: int) -> tuple[Floats, Floats]:
    """An origin and principal axes, along which the rows have a mean variance of 1."""
    origin = X.mean(axis=0)
    centred = X - origin
    size = np.abs(centred).max()
    if (X[0] == X).all():
        return origin, np.eye(X.shape[1], 1)
    centred /= size
    scores = principal_components(centred, max_axes)
    axes = centred.T @ scores / (scores**2).sum(axis=0)
    return origin, axes / (size * np.sqrt((scores**2).mean()))


def _sampling_order(sample: Sample, rng: Generator) -> Ints:
    """The rows in an order whose every beginning holds whole pairs, labelled rows and others."""
    constraints = sample.constraints
    turns = rng.permutation(len(sample)).astype(np.float64)
    labelled = constraints.labelled_rows()[0]
    turns[labelled] = rng.permutation(len(labelled))
    np.minimum.at(turns, constraints.pairs.ravel(), rng.permutation(len(constraints)).repeat(2))
    return np.argsort(turns, kind="stable")


def _without_outliers(order: Ints, sample: Sample, n_clusters: int) -> Ints:
    """Far rows shape no cluster, unless hints make a class of them or other rows are too few."""
    far = stray_rows(sample)
    if not far.any() or count_distinct(sample.X[~far], n_clusters) < n_clusters:
        return order
    return order[~far[order]]


def _affordable(shape: Shape, sample: Sample, n_clusters: int) -> bool:
    n_rows, n_columns = sample.X.shape
    enough_rows = n_rows > n_clusters * n_columns
    quick = n_clusters * n_columns**2 <= _MAX_OWN_COVARIANCE_CELLS
    return shape.pooling is None or (enough_rows and quick)


def _use_every_cluster(X: Floats, probabilities: Floats, model: Mixture) -> Labels:
    """The likeliest labels. An empty cluster takes the worst-fitting row, with all its copies."""
    labels, n_clusters = probabilities.argmax(axis=1), probabilities.shape[1]
    if np.bincount(labels, minlength=n_clusters).all():
        return np.asarray(labels)
    _, firsts, copy_of = np.unique(
        np.column_stack([X, labels]), axis=0, return_index=True, return_inverse=True
    )
    if len(firsts) < n_clusters:
        firsts = copy_of = np.arange(len(X))
    distinct = labels[firsts]
    fill_empty(distinct, -model.log_likelihoods(X[firsts]).max(axis=1), n_clusters)
    return np.asarray(distinct[copy_of.ravel()])
