"""A mean with its interval."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit


class Estimate(NamedTuple):
    """A mean with its 95% Student's t interval. What the values cannot tell is NaN."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Iterable[float]) -> Self:
        """The estimate from `values`. It is NaN if any of them is."""
        known = np.fromiter(values, np.float64)
        if len(known) < 2 or not np.isfinite(known).all():
            return cls(float(known.mean()) if len(known) else math.nan, math.nan, math.nan)
        margin = stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / math.sqrt(len(known))
        mean = float(known.mean())
        return cls(mean, mean - float(margin), mean + float(margin))

    def __str__(self) -> str:
        if math.isnan(self.mean):
            return "-"
        margin = self.high - self.mean
        return f"{self.mean:z.3f}" if math.isnan(margin) else f"{self.mean:z.3f} ± {margin:.3f}"
