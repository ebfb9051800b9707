"""Choosing among models by how well each foresees every constraint from the other constraints.

Scores, and the prices set against them, are log-probabilities.
"""

from collections.abc import Sequence

import attrs
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import rel_entr, softmax

from clustevo import BeliefNetwork, Mixture, NeighbourVote, Sample, infer_beliefs
from clustevo.kit.arrays import Floats
from clustevo_plugins.clusterers.constrained.gmm.shapes import (
    Run,
    Shape,
    estimate,
    expectation_maximisation,
)

SHAPES = (
    Shape(roundness=0.3),
    Shape(roundness=0.8),
    Shape(roundness=0.03),
    Shape(roundness=0.1, tail=4),
    Shape(roundness=0.05, pooling=1, tail=6),
    Shape(roundness=0.1, pooling=5, tail=4, sharpness=0.35),
)
_SHARPNESSES = (1.0, 0.7, 0.5, 0.35, 0.25)
_BLENDS = ((0.5, 0.7), (0.15, 1.2))  # The share of sharpness kept, and the neighbours' weight.
_BLEND_SWEEPS = 25

_HEAD_START = 2.0  # For the first shape, which stands until the constraints speak against it.
_DATA_WEIGHT = 10.0  # Rows' worth of data that help to choose among one shape's starts.
_PRICE_OF_FREEDOM = 0.25  # For each coordinate of a mean that constraints can drag about.
_PRICE_OF_PICKED_PAIRS = 3.0
_PRICE_OF_NEIGHBOURS = 1.0
_VOTE_TEMPERATURE = 4.0


def vote(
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


def soften(model: Mixture, sample: Sample) -> Mixture:
    """Real clusters are not quite bells, so the model is too sure. The constraints say how much."""
    log_likelihoods = attrs.evolve(model, sharpness=1.0).log_likelihoods(sample.X)

    def score(sharpness: float) -> float:
        return _settled(sharpness * log_likelihoods, sample) + float(np.log(sharpness))

    return attrs.evolve(model, sharpness=max(_SHARPNESSES, key=score))


def bend(model: Mixture, sample: Sample) -> Mixture:
    """Let each row's neighbours vote on it too, if that foresees the constraints better."""
    points, bells = model.project(sample.X), model.log_likelihoods(sample.X)
    start = infer_beliefs(bells, sample.constraints).probabilities
    voters = NeighbourVote(points, start).voters(points, left_out=True)
    candidates = [(_settled(bells, sample), model)]
    for kept, weight in _BLENDS:
        network = BeliefNetwork(sample.constraints, *bells.shape)
        neighbours = NeighbourVote(points, start, weight)
        for _ in range(_BLEND_SWEEPS):
            probabilities = network.sweep(kept * bells + neighbours.log_votes(*voters))
            neighbours = NeighbourVote(points, probabilities, weight)
        score = _foresight(network, probabilities, sample) - _PRICE_OF_NEIGHBOURS * weight
        bent = attrs.evolve(model, sharpness=kept * model.sharpness, neighbours=neighbours)
        candidates.append((score, bent))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _settled(log_likelihoods: Floats, sample: Sample) -> float:
    network = BeliefNetwork(sample.constraints, *log_likelihoods.shape)
    return _foresight(network, network.settle(log_likelihoods).probabilities, sample)


def _score(run: Run, sample: Sample) -> float:
    score = _foresight(run.network, run.probabilities, sample)
    if run.shape == SHAPES[0]:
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
