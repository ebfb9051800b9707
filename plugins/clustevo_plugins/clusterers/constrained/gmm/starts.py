"""The partitions that EM starts from."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from clustevo.kit.arrays import Floats, Labels
from clustevo.kit.centres import kmeans
from clustevo.kit.partitions import canonical

_REACH = 0.75  # The share of rows that are not far.


def starting_points(
    X: Floats, guided: Sequence[Labels], n_clusters: int, n_starts: int, rng: Generator
) -> list[Floats]:
    """As probabilities: the partitions that hints guided, a careful k-means, and quick ones."""
    partitions = list(guided)
    if len(partitions) < n_starts:
        partitions.append(kmeans(X, n_clusters, rng, 10)[0])
    # Far rows are drawn in, so that the quick starts spend no cluster on them.
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    reach = np.quantile(lengths, _REACH) or 1.0
    drawn_in = X * reach / np.maximum(lengths, reach)
    partitions += [kmeans(drawn_in, n_clusters, rng)[0] for _ in range(n_starts - len(partitions))]
    distinct = {labels.tobytes(): labels for labels in canonical(partitions[:n_starts])}
    return [np.eye(n_clusters)[labels] for labels in distinct.values()]
