"""From the representatives' partition to each row's label and outlier score."""

from typing import Any, NamedTuple

import numpy as np

from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.methods.progress import Progress
from clustevo.methods.representations import Represented, in_blocks
from clustevo.methods.robust.contraction import RowGraph
from clustevo.models.landmarks import Landmarks, NeighbourIndex
from clustevo.models.spacing import NEIGHBOURS, usual_spacing


class Assignment(NamedTuple):
    """Each row's label, nearest representative and outlier score; and the rule for new rows."""

    labels: Labels
    nearest_representative: Ints
    outlier_score: Floats
    landmarks: Landmarks


def assign_remaining(
    X: Any, represented: Represented, consensus: Labels, graph: RowGraph | None, report: Progress
) -> Assignment:
    """Place the rows that the ensemble did not see, along their `graph` if there is one."""
    sample, n_rows = represented.sample, X.shape[0]
    landmarks = Landmarks.of(NeighbourIndex.of(sample.X), consensus, sample.neighbours(1).indices)
    labels, nearest, distances = np.empty(n_rows, np.int64), np.full(n_rows, -1), np.zeros(n_rows)
    if graph is not None and graph.representation == represented.name:
        nearest, distances = graph.located
    nearest[sample.rows], distances[sample.rows] = np.arange(len(sample)), 0
    others, done = np.flatnonzero(nearest < 0), 0
    for block, points in in_blocks(X, represented.transform, others):
        nearest[block], distances[block] = located = landmarks.atlas.locate(points)
        labels[block] = landmarks.label(points, located)
        done += len(block)
        report("labelling the other rows", done, len(others))
    labels[sample.rows] = consensus
    if graph is not None:
        labels = graph.spread(consensus)
    spacing = sample.spacing(NEIGHBOURS)
    usual = usual_spacing(spacing, consensus, consensus.max() + 1)
    outlier_score = np.maximum(distances, spacing[nearest]) / usual[labels]
    return Assignment(labels, nearest, outlier_score, landmarks)
