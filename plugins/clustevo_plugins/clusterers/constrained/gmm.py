"""A mixture model that learns the clusters' shapes and the constraints' error rate together.

EM runs for several families of shapes from several starts. Each run is judged by how well it
foresees every constraint from the data and the other constraints, and the best runs vote.
"""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.random import Generator
from scipy.linalg import eigh
from scipy.optimize import linear_sum_assignment
from scipy.special import rel_entr, softmax

from clustevo import BeliefNetwork, ClusterFit, Mixture, Sample, infer_beliefs
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.centres import fill_empty, kmeans
from clustevo.kit.partitions import canonical
from clustevo_plugins.clusterers.constrained.base import ConstrainedClusterer
from clustevo_plugins.clusterers.constrained.shapes import (
    Run,
    Shape,
    estimate,
    expectation_maximisation,
)

_SHAPES = (
    Shape(roundness=0.3),
    Shape(roundness=0.8),
    Shape(roundness=0.03),
    Shape(roundness=0.1, tail=4),
    Shape(roundness=0.05, pooling=1, tail=6),
    Shape(roundness=0.1, pooling=5, tail=4, sharpness=0.5),
)
_SHARPNESSES = (1.0, 0.7, 0.5, 0.35, 0.25)

# Scores are log-probabilities of the constraints, and so are these.
_HEAD_START = 2.0  # For the first shape, which stands until the constraints speak against it.
_DATA_WEIGHT = 10.0  # Rows' worth of data that help to choose among one shape's starts.
_PRICE_OF_FREEDOM = 0.25  # For each coordinate of a mean that the constraints can drag about.
_PRICE_OF_PICKED_PAIRS = 3.0
_VOTE_TEMPERATURE = 4.0
_PRICE_OF_SOFTENING = 1.0

_MAX_AXES = 100
_MAX_OWN_COVARIANCE_CELLS = 40_000
_SEARCH_ROWS, _ROWS_PER_CLUSTER = 2_500, 30


@attrs.frozen
class ConstrainedMixture(ConstrainedClusterer):
    """A mixture model that takes each constraint as a noisy observation and learns how noisy."""

    n_starts: int = fields.integer(4, low=1)
    max_iterations: int = fields.integer(25, low=1)

    def fit_model(self, sample: Sample, n_clusters: int, rng: Generator) -> ClusterFit:
        origin, axes = _frame(sample.X, max(_MAX_AXES, n_clusters), rng)
        ranks = _sampling_order(sample, rng)

        def part(n_rows: int) -> Sample:
            rows = sample.take(np.sort(ranks[:n_rows]))
            return rows.with_X((rows.X - origin) @ axes)

        rows = part(max(_SEARCH_ROWS, _ROWS_PER_CLUSTER * n_clusters))
        shapes = [shape for shape in _SHAPES if _affordable(shape, rows, n_clusters)]
        starts = _starts(rows, n_clusters, self.n_starts, rng)
        shape, model = _vote(rows, shapes, starts, self.max_iterations)
        # On more rows, choose the shape again; on more still, only refine it.
        for second_choice, n_iterations in ((True, 8), (False, 3)):
            if len(rows) < len(sample):
                rows = part(10 * len(rows))
                start = infer_beliefs(model.log_likelihoods(rows.X), rows.constraints).probabilities
                shape, model = _vote(rows, shapes if second_choice else [shape], [start], n_iterations)
        model = _soften(model, part(25_000))
        model = model.seen_through(origin, axes)
        beliefs = infer_beliefs(model.log_likelihoods(sample.X), sample.constraints)
        return ClusterFit(_use_every_cluster(sample.X, beliefs.probabilities, model), model)


def _frame(X: Floats, max_axes: int, rng: Generator) -> tuple[Floats, Floats]:
    """An origin and axes in which the rows have mean 0, mean variance 1 and few columns."""
    rows = X if len(X) <= 4 * _SEARCH_ROWS else X[rng.choice(len(X), 4 * _SEARCH_ROWS)]
    origin = rows.mean(axis=0)
    centred = rows - origin
    wide = len(rows) < X.shape[1]
    products = centred @ centred.T if wide else centred.T @ centred
    spreads, axes = eigh(products, subset_by_index=(max(len(products) - max_axes, 0), len(products) - 1))
    real = spreads > 1e-12 * spreads[-1]
    if not real.any():
        return origin, np.eye(X.shape[1], 1)
    spreads, axes = spreads[real], axes[:, real]
    if wide:
        axes = centred.T @ axes / np.sqrt(spreads)
    return origin, axes / np.sqrt(spreads.mean() / len(rows))


def _sampling_order(sample: Sample, rng: Generator) -> Ints:
    """The rows in an order whose every beginning holds whole pairs, labelled rows and others."""
    constraints = sample.constraints
    turns = rng.permutation(len(sample)).astype(np.float64)
    labelled = constraints.labelled_rows()[0]
    turns[labelled] = rng.permutation(len(labelled))
    np.minimum.at(turns, constraints.pairs.ravel(), rng.permutation(len(constraints)).repeat(2))
    return np.argsort(turns, kind="stable")


def _affordable(shape: Shape, sample: Sample, n_clusters: int) -> bool:
    n_rows, n_columns = sample.X.shape
    enough_rows = n_rows > n_clusters * n_columns
    quick = n_clusters * n_columns**2 <= _MAX_OWN_COVARIANCE_CELLS
    return shape.pooling is None or (enough_rows and quick)


def _starts(sample: Sample, n_clusters: int, n_starts: int, rng: Generator) -> list[Floats]:
    """k-means partitions: a careful one, one guided by the constraints, and quick ones."""
    partitions = [kmeans(sample.X, n_clusters, rng, 10)[0]]
    if sample.constraints and n_clusters > 1:
        partitions.append(kmeans(_telling_directions(sample, n_clusters), n_clusters, rng, 3)[0])
    partitions += [kmeans(sample.X, n_clusters, rng)[0] for _ in range(n_starts - len(partitions))]
    distinct = {labels.tobytes(): labels for labels in canonical(partitions[:n_starts])}
    return [np.eye(n_clusters)[labels] for labels in distinct.values()]


def _telling_directions(sample: Sample, n_clusters: int) -> Floats:
    """The rows along the directions in which must-links agree and cannot-links differ."""
    X = sample.X
    links, votes, _ = sample.constraints.as_pairs(n_clusters).distinct_links()
    marks = np.sign(votes) - np.sign(votes).sum() / (len(votes) + 2)
    agreement = (X[links[:, 0]].T * marks) @ X[links[:, 1]]
    scatter = X.T @ X / len(X) + 0.1 * np.eye(X.shape[1])
    strengths, directions = eigh(agreement + agreement.T, scatter)
    scaled: Floats = directions * np.sqrt(np.maximum(strengths, 1e-9))
    return X @ scaled[:, 1 - n_clusters :]


def _vote(
    sample: Sample, shapes: Sequence[Shape], starts: Sequence[Floats], n_iterations: int
) -> tuple[Shape, Mixture]:
    """The best shape, fitted to the weighted vote of each shape's best run."""
    runs, scores = [], []
    for shape in shapes:
        tries = [expectation_maximisation(sample, shape, start, n_iterations) for start in starts]
        best = max(tries, key=lambda run: _score(run, sample) + _DATA_WEIGHT * run.data_fit)
        runs.append(best)
        scores.append(_score(best, sample))
    winner = runs[int(np.argmax(scores))]
    votes = np.zeros_like(winner.probabilities)
    for run, weight in zip(runs, softmax(np.array(scores) / _VOTE_TEMPERATURE), strict=True):
        matching = linear_sum_assignment(winner.probabilities.T @ run.probabilities, maximize=True)
        votes += weight * run.probabilities[:, matching[1]]
    return winner.shape, estimate(sample.X, winner.shape, votes, winner.trust)


def _score(run: Run, sample: Sample) -> float:
    score = _foresight(run.network, run.probabilities, sample)
    if run.shape == _SHAPES[0]:
        score += _HEAD_START
    if run.shape.sharpness < 1:
        score -= _PRICE_OF_FREEDOM * (run.probabilities.shape[1] - 1) * sample.X.shape[1]
    return score


def _foresight(network: BeliefNetwork, probabilities: Floats, sample: Sample) -> float:
    """The log-probability of each constraint given the others, summed.

    If pairs were drawn at random, the share of must-links tells of the clusters' sizes. But people
    also pick pairs by kind, and one huge cluster must not win for foreseeing only must-links. So
    the cost of the wrong share of must-links is capped.
    """
    n_must = (network.votes > 0).sum()
    observed = np.array([n_must, len(network.votes) - n_must])
    together = (probabilities.mean(axis=0) ** 2).sum()
    must = network.error_rate + (1 - 2 * network.error_rate) * together
    surprise = rel_entr(observed, observed.sum() * np.array([must, 1 - must])).sum()
    return float(network.foresight.sum() + max(surprise - _PRICE_OF_PICKED_PAIRS, 0))


def _soften(model: Mixture, sample: Sample) -> Mixture:
    """Real clusters are not quite bells, so the model is too sure. The constraints say how much."""
    log_likelihoods = attrs.evolve(model, sharpness=1.0).log_likelihoods(sample.X)

    def score(sharpness: float) -> float:
        network = BeliefNetwork(sample.constraints, *log_likelihoods.shape)
        beliefs = network.settle(sharpness * log_likelihoods)
        return _foresight(network, beliefs.probabilities, sample) + _PRICE_OF_SOFTENING * np.log(sharpness)

    return attrs.evolve(model, sharpness=max(_SHARPNESSES, key=score))


def _use_every_cluster(X: Floats, probabilities: Floats, model: Mixture) -> Labels:
    """The likeliest labels. An empty cluster takes the worst-fitting row, with all its copies."""
    labels, n_clusters = probabilities.argmax(axis=1), probabilities.shape[1]
    if np.bincount(labels, minlength=n_clusters).all():
        return labels
    _, firsts, copy_of = np.unique(
        np.column_stack([X, labels]), axis=0, return_index=True, return_inverse=True
    )
    if len(firsts) < n_clusters:
        firsts = copy_of = np.arange(len(X))
    distinct = labels[firsts]
    fill_empty(distinct, -model.log_likelihoods(X[firsts]).max(axis=1), n_clusters)
    return np.asarray(distinct[copy_of.ravel()])
