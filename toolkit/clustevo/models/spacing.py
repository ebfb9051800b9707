"""Outlier scores: how sparse a row's surroundings are, beside those of its cluster."""

import numpy as np

from clustevo.kit.arrays import Floats, Labels

NEIGHBOURS = 10
"""A point's spacing is its mean distance to this many others."""


def usual_spacing(spacing: Floats, labels: Labels, n_clusters: int) -> Floats:
    """Each cluster's median. One too small to have its own neighbours gets that of all points."""
    groups = (spacing[labels == cluster] for cluster in range(n_clusters))
    return np.array([np.median(own if len(own) > NEIGHBOURS else spacing) for own in groups])
