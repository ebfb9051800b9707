"""Classes within which a table's columns are independent: categories, and normal measurements."""

from typing import NamedTuple, Self

import numpy as np

from clustevo.kit.arrays import Floats
from clustevo.kit.discrete import variables

_PRIOR_ROWS = 2.0


class TableStatistics(NamedTuple):
    """Each row's sufficient statistics: z-scores, their squares, and every level's indicator.

    A column of two values is an indicator, and adjacent indicators that exclude each other are one
    category. `n_parameters` is the number that one class has, its share included.
    """

    statistics: Floats
    n_measured: int
    n_parameters: int

    @classmethod
    def of(cls, X: Floats) -> Self:
        """The statistics of the columns of `X` that vary."""
        X = X[:, X.max(axis=0) > X.min(axis=0)]
        highest = X.max(axis=0) == X
        two_valued = (highest | (X.min(axis=0) == X)).all(axis=0)
        measured, indicators = X[:, ~two_valued], highest[:, two_valued].astype(float)
        scores = (measured - measured.mean(axis=0)) / measured.std(axis=0)
        categories = variables(indicators) if indicators.size else []
        # Rows with none of a category's indicators have a level of their own.
        others = [1 - indicators[:, group].sum(axis=1) for group in categories]
        levels = np.column_stack([indicators, *(each for each in others if each.any())])
        n_parameters = 1 + scores.shape[1] + levels.shape[1] - len(categories)
        return cls(np.hstack([scores, scores**2, levels]), scores.shape[1], n_parameters)

    def log_densities(self, shares: Floats, pooling: float = 1.0) -> Floats:
        """Fits classes to the rows' `shares` in them, and gives the log of size times density.

        A class's variance in a measurement is drawn the share `pooling` of the way to the common
        one. Both arrays are (rows, classes).
        """
        sizes = shares.sum(axis=0)[:, None] + _PRIOR_ROWS
        averages = (shares.T @ self.statistics + _PRIOR_ROWS * self.statistics.mean(axis=0)) / sizes
        means, squares, chances = np.split(averages, [self.n_measured, 2 * self.n_measured], axis=1)
        variances = squares - means**2
        variances += pooling * ((sizes * variances).sum(axis=0) / sizes.sum() - variances)
        slopes = np.hstack([means / variances, -0.5 / variances, np.log(chances)])
        offsets = np.log(sizes[:, 0] / sizes.sum())
        offsets -= (means**2 / variances + np.log(variances)).sum(axis=1) / 2
        return np.asarray(self.statistics @ slopes.T + offsets)
