"""Representations that keep the columns, and at most change their units."""

import attrs
from numpy.random import Generator

from clustevo.kit.arrays import Floats
from clustevo.models.scaling import Scaling


@attrs.frozen
class Raw:
    """The columns as they are."""

    def fit(self, data: Floats, rng: Generator) -> Scaling:
        return Scaling.none(data)


@attrs.frozen
class Standard:
    """Z-scores of the columns that vary."""

    def fit(self, data: Floats, rng: Generator) -> Scaling:
        return Scaling.standard(data)
