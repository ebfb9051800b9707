"""Logarithms of the columns that are skewed, as amounts and counts are."""

from typing import Any, Self

import attrs
import numpy as np

from clustevo.kit.arrays import Floats, Ints, dense, frozen_floats, frozen_ints
from clustevo.values.tags import tagged

_LEAST_GAIN = 0.1  # In log-likelihood for each row.
_SHIFTS = (0.1, 0.5)  # As quantiles of the values above the least.


@tagged("Logarithms")
@attrs.frozen(eq=False)
class Logarithms:
    """Replaces each of `columns` by log(1 + (x − origin) / shift), mirrored below the origin.

    >>> amounts = np.column_stack([np.arange(50.0), np.exp(np.arange(50.0) / 8)])
    >>> Logarithms.of_skewed(amounts).columns.tolist()
    [1]
    """

    columns: Ints = attrs.field(converter=frozen_ints)
    origins: Floats = attrs.field(converter=frozen_floats)
    shifts: Floats = attrs.field(converter=frozen_floats)

    @classmethod
    def of_skewed(cls, X: Floats) -> Self:
        """Takes the columns that are clearly likelier to be lognormal than normal.

        This is the shifted logarithm of Box and Cox (1964). The shift is never tiny, as that would
        open a gap between the zeros and the rest.
        """
        origins, shifts = X.min(axis=0), np.zeros(X.shape[1])
        for column, values in enumerate((X - origins).T):
            above = values[values > 0]
            if len(above) and above.min() < above.max():
                tried = np.quantile(above, _SHIFTS)
                logs = np.log(values + tried[:, None])
                gains = np.log(values.std() / logs.std(axis=1)) - logs.mean(axis=1)
                shifts[column] = tried[gains.argmax()] * (gains.max() > _LEAST_GAIN)
        columns = np.flatnonzero(shifts)
        return cls(columns, origins[columns], shifts[columns])

    def transform(self, data: Any) -> Floats:
        """A new array, with the other columns as they are."""
        result = np.array(dense(data), np.float64)
        relative = (result[:, self.columns] - self.origins) / self.shifts
        result[:, self.columns] = np.sign(relative) * np.log1p(np.abs(relative))
        return result
