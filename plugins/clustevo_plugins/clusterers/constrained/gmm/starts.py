"""The partitions that EM starts from."""

import numpy as np
from numpy.random import Generator
from scipy.linalg import eigh

from clustevo import Sample
from clustevo.kit.arrays import Floats
from clustevo.kit.centres import kmeans
from clustevo.kit.partitions import canonical

_REACH = 0.75  # The share of rows that are not far.


def starting_points(sample: Sample, n_clusters: int, n_starts: int, rng: Generator) -> list[Floats]:
    """k-means partitions as probabilities: a careful one, one led by constraints, quick ones."""
    partitions = [kmeans(sample.X, n_clusters, rng, 10)[0]]
    if sample.constraints and n_clusters > 1:
        partitions.append(kmeans(_telling_directions(sample, n_clusters), n_clusters, rng, 3)[0])
    # Far rows are drawn in, so that the quick starts spend no cluster on them.
    lengths = np.linalg.norm(sample.X, axis=1, keepdims=True)
    reach = np.quantile(lengths, _REACH) or 1.0
    drawn_in = sample.X * reach / np.maximum(lengths, reach)
    partitions += [kmeans(drawn_in, n_clusters, rng)[0] for _ in range(n_starts - len(partitions))]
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
