"""From the representatives' partition to each row's label, confidence and outlier score."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.methods.consensus import support
from clustevo.methods.progress import Progress
from clustevo.methods.representations import in_blocks
from clustevo.models.beliefs import softmax
from clustevo.models.landmarks import Landmarks, NeighbourIndex
from clustevo.protocols.components import Transform
from clustevo.values.ensemble import Ensemble
from clustevo.values.sample import Sample

_NEIGHBOURS, _CLOSEST, _RINGS = 10, 3, 6


class Carried(NamedTuple):
    """For every row: its label, its nearest representative and its outlier score."""

    labels: Labels
    homes: Ints
    outlier_score: Floats


def landmarks_of(sample: Sample, labels: Labels) -> Landmarks:
    return Landmarks.of(NeighbourIndex.of(sample.X), labels, sample.neighbours(1).indices)


def chances(sample: Sample, ensemble: Ensemble, landmarks: Landmarks) -> Floats:
    """A (representatives, clusters) array: how much speaks for each row being in each cluster.

    It blends the weighted vote with a flatter one, in which the outvoted can still raise doubt,
    and with the same for the row's neighbours, their neighbours, and so on. Where the boundaries
    are straight, the distance from them counts too.
    """
    labels = landmarks.labels
    flatter = Ensemble(ensemble.labels, ensemble.weights**0.15)
    votes = (support(ensemble, labels) + support(flatter, labels)) / 2
    unseen = np.flatnonzero(~votes.any(axis=1))
    votes[unseen] = 1 / votes.shape[1]
    near = sample.neighbours(_NEIGHBOURS)
    if not near.indices.size:
        return votes
    # Along a thin shape, the farther neighbours already lie on the next one.
    say = softmax(-((near.distances / sample.spacing(_CLOSEST)[:, None]) ** 2))
    starts = np.arange(0, say.size + 1, say.shape[1])
    step = sparse.csr_array((say.ravel(), near.indices.ravel(), starts), shape=(len(votes),) * 2)
    rings = [votes]
    for _ in range(_RINGS):
        rings.append(np.asarray(step @ rings[-1]))
    views = [votes, np.mean(rings[1:], axis=0)]
    if landmarks.discriminant is not None:
        views.append(softmax(landmarks.discriminant.log_likelihoods(sample.X)))
    return np.asarray(np.mean(views, axis=0))


def carry(
    X: Any, scaling: Transform, sample: Sample, landmarks: Landmarks, report: Progress
) -> Carried:
    """Place the rows that the ensemble did not see."""
    n_rows = X.shape[0]
    labels, homes = np.empty(n_rows, np.int64), np.full(n_rows, -1)
    labels[sample.rows], homes[sample.rows] = landmarks.labels, np.arange(len(sample))
    distances, others, done = np.zeros(n_rows), np.flatnonzero(homes < 0), 0
    for block, points in in_blocks(X, scaling, others):
        located = landmarks.atlas.locate(points)
        labels[block], (homes[block], distances[block]) = landmarks.label(points, located), located
        done += len(block)
        report("labelling the other rows", done, len(others))
    spacing = sample.spacing(_NEIGHBOURS)
    usual = _usual_spacing(spacing, landmarks.labels)
    return Carried(labels, homes, np.maximum(distances, spacing[homes]) / usual[labels])


def _usual_spacing(spacing: Floats, labels: Labels) -> Floats:
    """Each cluster's median. One too small to have its own neighbours gets that of all rows."""
    groups = (spacing[labels == cluster] for cluster in range(labels.max() + 1))
    return np.array([np.median(own if len(own) > _NEIGHBOURS else spacing) for own in groups])
