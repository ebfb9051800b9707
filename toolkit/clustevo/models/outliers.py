"""Far outliers, as far as the hints agree that they are."""

import numpy as np

from clustevo.kit.arrays import Bools
from clustevo.kit.outliers import far_outliers
from clustevo.values.sample import Sample


def stray_rows(sample: Sample) -> Bools:
    """The far outliers, but for those that a must-link or a partial label makes a class of."""
    far = far_outliers(sample.X)
    if far.any() and sample.constraints:
        links, votes, _ = sample.constraints.distinct_links()
        labelled, classes = sample.constraints.labelled_rows()
        of_far_class = np.bincount(classes, ~far[labelled])[classes] == 0
        far[links[(votes > 0) & far[links].all(axis=1)]] = False
        far[labelled[of_far_class]] = False
    return far
