"""From the user's columns to the coordinates that are clustered."""

from typing import Self

import attrs
import numpy as np

from clustevo.kit.arrays import Floats, Ints, frozen_floats, frozen_ints


@attrs.frozen(eq=False)
class Scaling:
    """Keeps `columns`, subtracts `offsets` and divides by `units`."""

    columns: Ints = attrs.field(converter=frozen_ints)
    offsets: Floats = attrs.field(converter=frozen_floats)
    units: Floats = attrs.field(converter=frozen_floats)

    @classmethod
    def none(cls, X: Floats) -> Self:
        """Leaves `X` as it is."""
        return cls(np.arange(X.shape[1]), np.zeros(X.shape[1]), np.ones(X.shape[1]))

    @classmethod
    def standard(cls, X: Floats) -> Self:
        """Z-scores the columns of `X` that vary, and drops the others."""
        columns = np.flatnonzero(X.max(axis=0) > X.min(axis=0))
        if not len(columns):
            return cls.none(X)
        return cls(columns, X.mean(axis=0)[columns], X.std(axis=0)[columns])

    @property
    def changes_units(self) -> bool:
        return bool((self.units != 1).any())

    def transform(self, X: Floats) -> Floats:
        """A new array, so that no component can reach the caller's."""
        scaled = X.take(self.columns, axis=1)
        scaled -= self.offsets
        scaled /= self.units
        return scaled
