"""The boundary around representations, scikit-learn's transformers among them."""

from typing import Any

import attrs
from numpy.random import Generator

from clustevo.protocols.components import Representation, Transform
from clustevo.registry.guards import Guard


@attrs.frozen
class GuardedRepresentation(Guard[Representation]):
    role = "representation"

    def fit(self, data: Any, rng: Generator) -> Transform:
        transform = self.call(self.component.fit, data, rng)
        if not isinstance(transform, Transform):
            raise self.fault("must return from fit an object with a method 'transform'.")
        return transform
