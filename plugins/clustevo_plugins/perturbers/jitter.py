"""The perturber that moves every row a little."""

import math

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats


@attrs.frozen
class Jitter:
    """Adds noise to every value, by default in proportion to the local spacing of the rows.

    With `sigma`, that is the noise's standard deviation. Without, a row moves about `strength`
    times the mean distance to its three nearest neighbours.
    """

    sigma: float | None = fields.real(None, low=0)
    strength: float = fields.real(0.25, low=0)
    distribution: str = fields.choice("gaussian", "uniform")

    def perturb(self, sample: Sample, rng: Generator) -> Sample:
        if self.distribution == "gaussian":
            noise = rng.standard_normal(sample.X.shape)
        else:
            noise = rng.uniform(-math.sqrt(3), math.sqrt(3), sample.X.shape)
        return sample.with_X(sample.X + noise * self._deviation(sample))

    def _deviation(self, sample: Sample) -> Floats | float:
        if self.sigma is not None or len(sample) == 1:
            return self.sigma or 0.0
        spacing = sample.neighbours(3).distances.mean(axis=1, keepdims=True)
        return np.asarray(spacing * self.strength / math.sqrt(sample.X.shape[1]))
