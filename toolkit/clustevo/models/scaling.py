"""From the user's columns to the coordinates that are clustered."""

from typing import Any, Self

import attrs
import numpy as np

from clustevo.kit.arrays import Floats, Ints, dense, frozen_floats, frozen_ints, is_sparse
from clustevo.values.tags import tagged

LIKE_UNITS = 3.0
"""Below this `spread_ratio`, the columns are taken to share a unit."""

WIDE_COLUMNS = 1_024
"""Above this many columns, rows are projected, and sparse ones are not made dense."""

_QUARTILE_ROWS = 5_000


def spread_ratio(X: Floats) -> float:
    """The widest column's spread over the narrowest's.

    Columns that mostly hold one value are narrow in any unit, so they are no sign of one.

    Parameters
    ----------
    X : (rows, columns) array.

    Returns
    -------
    At least 1.
    """
    spreads = X.std(axis=0)
    lower, upper = np.quantile(X[:: max(len(X) // _QUARTILE_ROWS, 1)], [0.25, 0.75], axis=0)
    varied = spreads[upper > lower]
    return float(spreads.max() / varied.min()) if len(varied) else 1.0


@tagged("Scaling")
@attrs.frozen(eq=False)
class Scaling:
    """Keeps `columns`, subtracts `offsets`, divides by `units`, and projects on any `axes`.

    For the "cosine" metric, rows then get length 1. For "precomputed", the columns are distances,
    and are squared first: the rest then amounts to classical multidimensional scaling.
    """

    columns: Ints = attrs.field(converter=frozen_ints)
    offsets: Floats = attrs.field(converter=frozen_floats)
    units: Floats = attrs.field(converter=frozen_floats)
    axes: Floats | None = attrs.field(
        default=None, converter=attrs.converters.optional(frozen_floats)
    )
    metric: str = "euclidean"

    @classmethod
    def none(cls, X: Any) -> Self:
        """Leaves `X` as it is.

        Parameters
        ----------
        X : Array or sparse matrix.

        Returns
        -------
        The scaling.
        """
        return cls(np.arange(X.shape[1]), np.zeros(X.shape[1]), np.ones(X.shape[1]))

    @classmethod
    def standard(cls, X: Floats) -> Self:
        """Z-scores the columns of `X` that vary, and drops the others.

        Parameters
        ----------
        X : (rows, columns) array.

        Returns
        -------
        The scaling.
        """
        columns = np.flatnonzero(X.max(axis=0) > X.min(axis=0))
        if not len(columns):
            return cls.none(X)
        return cls(columns, X.mean(axis=0)[columns], X.std(axis=0)[columns])

    @property
    def changes_units(self) -> bool:
        """Whether the columns count otherwise than in the user's own units."""
        return bool((self.units != 1).any())

    def transform(self, X: Any) -> Floats:
        """The rows' coordinates.

        Parameters
        ----------
        X : Array or sparse matrix of numbers.

        Returns
        -------
        A new dense array, so that no component can reach the caller's.
        """
        if is_sparse(X) and self.axes is not None:  # Too wide to be made dense first.
            axes = self.axes / self.units[:, None]
            scaled: Floats = X[:, self.columns] @ axes - self.offsets @ axes
        else:
            X = dense(X)
            whole = np.array_equal(self.columns, np.arange(X.shape[1]))
            kept = X if whole else X.take(self.columns, axis=1)
            scaled = kept.astype(np.float64, order="C", copy=whole)
            if self.metric == "precomputed":
                scaled **= 2
            if self.offsets.any():
                scaled -= self.offsets
            if self.changes_units:
                scaled /= self.units
            if self.axes is not None:
                scaled = scaled @ self.axes
        if self.metric == "cosine":
            scaled /= np.linalg.norm(scaled, axis=1, keepdims=True).clip(1e-300)
        return scaled
