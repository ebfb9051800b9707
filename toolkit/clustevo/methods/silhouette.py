"""A score of any partition of the data, in a space that no setting but the metric changes."""

import numpy as np

from clustevo.kit.arrays import Floats, Labels, dense
from clustevo.methods.data import Data
from clustevo.methods.representations import unit_ratio
from clustevo.models.scaling import LIKE_UNITS, Scaling
from clustevo.models.transforms import pairwise
from clustevo.protocols.components import Transform

_MOST_ROWS = 2_000


def mean_silhouette(data: Data, labels: Labels, weights: Floats, fitted: Transform) -> float:
    """The weighted mean silhouette of a fixed draw of rows.

    Precomputed distances lead only to the fitted rows, so these rows are placed by `fitted`.
    """
    from sklearn.metrics import silhouette_samples  # Slow to import, and no fit needs it.

    rows = np.random.default_rng(0).permutation(np.flatnonzero(weights))[:_MOST_ROWS]
    if not 1 < len(np.unique(labels[rows])) < len(rows):
        return 0.0
    points, metric = data.X[rows], data.metric
    if metric == "precomputed":
        points, metric = fitted.transform(points), "euclidean"
    elif unit_ratio(data, rows) >= LIKE_UNITS:
        points = Scaling.standard(dense(points)).transform(points)
    distances = pairwise(points, None, metric)
    silhouettes = silhouette_samples(distances, labels[rows], metric="precomputed")
    return float(np.average(silhouettes, weights=weights[rows] / weights[rows].max()))
