"""Rows so far from all others that they would use up a cluster."""

import numpy as np

from clustevo.kit.arrays import Bools, Floats
from clustevo.kit.centres import nearest_centres
from clustevo.kit.neighbours import nearest

_FEW_ROWS = 30  # Below this, no row is called an outlier.
_COMPANY = 5  # More rows than this together are a cluster, however far away.
_BULK_ROWS = 2_500


def far_outliers(X: Floats) -> Bools:
    """The rows that have no company within the width of the bulk of the data.

    >>> np.flatnonzero(far_outliers(np.append(np.arange(40.0), 500)[:, None])).tolist()
    [40]
    """
    far, bulk = np.zeros(len(X), bool), slice(None, None, max(len(X) // _BULK_ROWS, 1))
    radii = np.sqrt(nearest_centres(X, np.median(X[bulk], axis=0)[None])[1])
    width = 2 * np.quantile(radii[bulk], 0.9)
    if len(X) < _FEW_ROWS or width == 0:
        return far
    far[:] = radii > 0.75 * width
    in_bulk = np.zeros_like(far)
    in_bulk[bulk] = True
    for company in (in_bulk, in_bulk | far):  # The first, quick look clears most suspects.
        if far.any():
            far[far] = nearest(X[far], X[company], _COMPANY + 1).distances[:, -1] > width
    return far
