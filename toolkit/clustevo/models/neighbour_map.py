"""Placing rows in a nonlinear embedding, by the fitted rows that they are near."""

from typing import Any

import attrs
import numpy as np

from clustevo.kit.arrays import Floats, dense, frozen_floats
from clustevo.kit.neighbours import nearest
from clustevo.values.tags import tagged

_NEIGHBOURS = 5
_SHARPNESS = 8  # High, since a mean of two clusters would lie in the void between them.


@tagged("NeighbourMap")
@attrs.frozen(eq=False)
class NeighbourMap:
    """Distinct `points`, and their `coordinates` in an embedding."""

    points: Floats = attrs.field(converter=frozen_floats)
    coordinates: Floats = attrs.field(converter=frozen_floats)

    def transform(self, data: Any) -> Floats:
        """Each row's coordinates, by inverse distance weighting. A fitted row keeps its own."""
        rows = np.asarray(dense(data), np.float64)
        indices, distances = nearest(rows, self.points, min(_NEIGHBOURS, len(self.points)))
        distances = distances.clip(1e-150)
        weights = (distances[:, :1] / distances) ** _SHARPNESS
        weights /= weights.sum(axis=1, keepdims=True)
        return np.asarray(np.einsum("ij,ijk->ik", weights, self.coordinates[indices]))
