"""Choosing among models by the leave-one-out likelihood of the constraints.

Scores, and the penalties set against them, are in nats.
"""

from collections.abc import Sequence

import attrs
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from clustevo import BeliefNetwork, Mixture, NeighbourVote, Sample, infer_beliefs
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.models.beliefs import best_sharpness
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
_BLENDS = ((0.5, 0.7), (0.15, 1.2))  # The share of sharpness kept, and the neighbours' weight.
_BLEND_SWEEPS, _OWN_SAY = 25, 0.5

_HEAD_START, _FEW_PAIRS = 2.0, 100  # For the first shape, while the pairs are too few to choose.
_DATA_WEIGHT = 10.0  # Rows' worth of data that help to choose among one shape's starts.
_COORDINATE_PENALTY = 0.25  # For each coordinate of a mean that constraints can drag about.
_NEIGHBOUR_PENALTY = 1.0
_GUIDED_PENALTY = 15.0  # That partition has seen the constraints that judge it.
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
        votes += weight * _matched(run.probabilities, winner.probabilities)
    return winner.shape, estimate(sample.X, winner.shape, votes, winner.trust)


def temper(model: Mixture, sample: Sample) -> Mixture:
    """Real clusters are not Gaussian, so the model is too sure. The constraints say how much."""
    log_likelihoods = attrs.evolve(model, sharpness=1.0).log_likelihoods(sample.X)
    return attrs.evolve(model, sharpness=best_sharpness(log_likelihoods, sample.constraints))


def with_neighbours(
    model: Mixture, sample: Sample, voters: Ints, guided: Labels
) -> tuple[Mixture, Floats]:
    """Let each row's neighbours among `voters` vote on it, if that predicts the constraints better.

    They vote their own posterior, or their labels in the `guided` partition. There, a
    voter's own label counts too, in the log-likelihoods that are returned beside the model.
    """
    points, plain = model.project(sample.X), model.log_likelihoods(sample.X)
    start = infer_beliefs(plain, sample.constraints).probabilities[voters]
    indices, say = NeighbourVote(points[voters], start).voters(points, left_out=True)
    candidates = [(_settled(plain, sample), model, plain)]

    def consider(kept: float, vote: NeighbourVote, log_votes: Floats, penalty: float) -> None:
        blend = attrs.evolve(model, sharpness=kept * model.sharpness, neighbours=vote)
        log_likelihoods = kept * plain + log_votes
        candidates.append((_settled(log_likelihoods, sample) - penalty, blend, log_likelihoods))

    for kept, weight in _BLENDS:
        network = BeliefNetwork(sample.constraints, *plain.shape)
        vote = NeighbourVote(points[voters], start, weight)
        for _ in range(_BLEND_SWEEPS):
            probabilities = network.sweep(kept * plain + vote.log_votes(indices, say))
            vote = NeighbourVote(vote.points, probabilities[voters], weight)
        consider(kept, vote, vote.log_votes(indices, say), _NEIGHBOUR_PENALTY * weight)
    own_indices, own_say = indices.copy(), say.copy()
    own_say[voters] *= 1 - _OWN_SAY
    own_indices[voters, -1], own_say[voters, -1] = np.arange(len(voters)), _OWN_SAY
    members = _matched(np.eye(start.shape[1])[guided], start)
    for kept, weight in _BLENDS:
        vote = NeighbourVote(points[voters], members, weight)
        consider(kept, vote, vote.log_votes(own_indices, own_say), _GUIDED_PENALTY)
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _matched(probabilities: Floats, reference: Floats) -> Floats:
    """`probabilities`, with its clusters in the order of `reference`'s."""
    return probabilities[:, linear_sum_assignment(reference.T @ probabilities, maximize=True)[1]]


def _settled(log_likelihoods: Floats, sample: Sample) -> float:
    network = BeliefNetwork(sample.constraints, *log_likelihoods.shape)
    network.settle(log_likelihoods)
    return float(network.loo_log_likelihoods.sum())


def _score(run: Run, sample: Sample) -> float:
    score = float(run.network.loo_log_likelihoods.sum())
    if run.shape == SHAPES[0]:
        score += _HEAD_START / (1 + (len(sample.constraints) / _FEW_PAIRS) ** 2)
    if run.shape.sharpness < 1:
        score -= _COORDINATE_PENALTY * (run.probabilities.shape[1] - 1) * sample.X.shape[1]
    return score
