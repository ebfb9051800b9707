"""Perturbers that choose and reorder rows."""

import math

import attrs
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields


@attrs.frozen
class Subsample:
    """Keeps a random `fraction` of the rows, in their order."""

    fraction: float = fields.real(0.8, low=0, high=1, above=True)

    def perturb(self, sample: Sample, rng: Generator) -> Sample:
        kept = rng.choice(len(sample), math.ceil(self.fraction * len(sample)), replace=False)
        kept.sort()
        return sample.take(kept)


@attrs.frozen
class Bootstrap:
    """Draws as many rows as there are, with replacement. A row drawn twice votes once."""

    def perturb(self, sample: Sample, rng: Generator) -> Sample:
        return sample.take(rng.integers(len(sample), size=len(sample)))


@attrs.frozen
class Shuffle:
    """Puts the rows in a random order."""

    def perturb(self, sample: Sample, rng: Generator) -> Sample:
        return sample.take(rng.permutation(len(sample)))


@attrs.frozen
class Identity:
    """Changes nothing, so that copies differ only by the clusterers' own restarts."""

    def perturb(self, sample: Sample, rng: Generator) -> Sample:
        return sample
