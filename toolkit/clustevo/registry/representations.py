"""The boundary around representations, scikit-learn's transformers among them."""

from typing import Any

import attrs
import numpy as np
from numpy.random import Generator

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, dense, frozen_floats, is_sparse
from clustevo.models.scaling import WIDE_COLUMNS
from clustevo.protocols.components import Representation, Transform
from clustevo.registry.guards import Guard
from clustevo.registry.scikit import configured
from clustevo.values.tags import TAGS


@attrs.frozen
class GuardedRepresentation(Guard[Representation]):
    """A representation, or a scikit-learn transformer, which is cloned and seeded."""

    role = "representation"

    def fit(self, data: Any, rng: Generator) -> Transform:
        """The fitted transform. One that clustevo does not know has its every output checked."""
        return self.fit_transform(data, rng)[0]

    def fit_transform(self, data: Any, rng: Generator) -> tuple[Transform, Floats]:
        """The fitted transform, and the coordinates that it gives to `data`."""
        data = self._readable(data)
        if hasattr(self.component, "get_params"):
            if not hasattr(self.component, "transform"):
                raise self.fault("has no method 'transform', so it could not place new rows.")
            transformer = configured(self.component, None, int(rng.integers(2**31)))
            transform = self.call(transformer.fit, data.copy())  # Some work in place.
        else:
            transform = self.call(self.component.fit, data, rng)
        if not isinstance(transform, Transform):
            raise self.fault("must return from fit an object with a method 'transform'.")
        foreign = ForeignTransform(self.name, transform)
        if type(transform) not in TAGS.values():
            return foreign, foreign.transform(data)
        return transform, foreign.checked(data)

    def _readable(self, data: Any) -> Any:
        if not is_sparse(data) or data.shape[1] <= WIDE_COLUMNS:
            return frozen_floats(dense(data))
        # scikit-learn's transformers say for themselves that they take no sparse data.
        if not getattr(self.component, "accepts_sparse", hasattr(self.component, "get_params")):
            raise InputError(
                f"The representation {self.name!r} would make {data.shape[1]} sparse columns "
                "dense. Use 'projection' or 'cosine', and weight the columns first, as with TF-IDF."
            )
        return data.astype(np.float64)


@attrs.frozen
class ForeignTransform(Guard[Transform]):
    """A fitted transform of a type that clustevo does not know, and so cannot save."""

    role = "representation"

    def transform(self, data: Any) -> Floats:
        """Finite coordinates, one row for each row of `data`."""
        return self.checked(data.astype(np.float64))  # A copy, as some work in place.

    def checked(self, data: Any) -> Floats:
        returned = self.call(self.component.transform, data)
        points = self.call(np.asarray, self.call(dense, returned), np.float64)
        if points.ndim != 2 or len(points) != data.shape[0] or not points.shape[1]:
            raise self.fault(
                f"must give coordinates to each of {data.shape[0]} rows, not shape {points.shape}."
            )
        if not np.isfinite(points).all():
            raise self.fault("returned NaN or infinite coordinates.")
        return points
