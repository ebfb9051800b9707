"""The perturber that chooses columns."""

import math

import attrs
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields


@attrs.frozen
class Features:
    """Keeps a random `fraction` of the columns, and at least one."""

    fraction: float = fields.real(0.8, low=0, high=1, above=True)

    def perturb(self, sample: Sample, rng: Generator) -> Sample:
        n_columns = sample.X.shape[1]
        kept = rng.choice(n_columns, max(1, math.floor(self.fraction * n_columns)), replace=False)
        kept.sort()
        return sample.with_X(sample.X[:, kept])
