"""A projection that knows how much it leaves out of the usual row."""

from typing import Any, Self

import attrs
import numpy as np

from clustevo.kit.arrays import Floats, dense, frozen_floats
from clustevo.values.tags import tagged

_MOST_LEVERAGE = 0.9
_OVERFIT = 1.5  # 1 would do for a regression, but the axes are also chosen by the rows.


@tagged("Subspace")
@attrs.frozen(eq=False)
class Subspace:
    """Orthonormal `axes` through `origin`, and the median and 95th percentile of the residuals."""

    origin: Floats = attrs.field(converter=frozen_floats)
    axes: Floats = attrs.field(converter=frozen_floats)
    usual_residual: float
    large_residual: float

    @classmethod
    def of(cls, origin: Floats, centred: Floats, axes: Floats) -> Self:
        """Each residual is first enlarged to about what it would be had its row been left out."""
        squares = (centred @ axes) ** 2
        leverage = (squares / squares.sum(axis=0).clip(1e-300)).sum(axis=1) + 1 / len(centred)
        residuals = (
            _residuals(centred, squares) / (1 - leverage.clip(max=_MOST_LEVERAGE)) ** _OVERFIT
        )
        usual, large = np.quantile(residuals, [0.5, 0.95]).tolist()
        # Where the axes hold nearly everything, a residual must be a tenth of a row to count.
        return cls(origin, axes, usual, max(large, usual + 0.1 * squares.sum(axis=1).mean() ** 0.5))

    def transform(self, data: Any) -> Floats:
        """The rows along the axes."""
        return np.asarray((dense(data) - self.origin) @ self.axes)

    def remoteness(self, data: Any) -> Floats:
        """How far each row lies off the subspace: 1 for the usual residual, 2 for the large one."""
        centred = dense(data) - self.origin
        excess = _residuals(centred, (centred @ self.axes) ** 2) - self.usual_residual
        return 1 + excess / (self.large_residual - self.usual_residual or 1.0)


def _residuals(centred: Floats, squares: Floats) -> Floats:
    left_out = np.einsum("ij,ij->i", centred, centred) - squares.sum(axis=1)
    return np.asarray(np.sqrt(left_out.clip(0)))
