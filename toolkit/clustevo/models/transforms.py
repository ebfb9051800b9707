"""Fitted representations that are more than a change of units, and several applied in turn."""

from typing import Any

import attrs
import numpy as np

from clustevo.kit.arrays import Floats, dense, frozen_floats, is_sparse
from clustevo.models.scaling import WIDE_COLUMNS
from clustevo.models.subspace import Subspace
from clustevo.values.tags import tagged


@tagged("Steps")
@attrs.frozen(eq=False)
class Steps:
    """Transforms applied in turn.

    >>> from clustevo.models.scaling import Scaling
    >>> halve = Scaling([0], offsets=[0], units=[2])
    >>> Steps((halve, halve)).transform([[8.0]]).tolist()
    [[2.0]]
    """

    steps: tuple[Any, ...]

    @property
    def changes_units(self) -> bool:
        """Whether the columns count otherwise than in the user's own units."""
        return any(getattr(step, "changes_units", False) for step in self.steps)

    def transform(self, data: Any) -> Floats:
        """The coordinates of the rows of `data`.

        Parameters
        ----------
        data : Array or sparse matrix of numbers.

        Returns
        -------
        A (rows, axes) array.
        """
        if not isinstance(self.steps[0], NearestFitted):
            data = data if is_sparse(data) and data.shape[1] > WIDE_COLUMNS else dense(data)
        for step in self.steps:
            data = step.transform(data)
        return np.asarray(data, np.float64)

    def remoteness(self, data: Any) -> Floats:
        """How far each row lies off the first `Subspace` among the steps; 0 if there is none."""
        for position, step in enumerate(self.steps):
            if isinstance(step, Subspace):
                before = Steps(self.steps[:position])
                return step.remoteness(before.transform(data) if position else data)
        return np.zeros(data.shape[0])


@tagged("DistancesTo")
@attrs.frozen(eq=False)
class DistancesTo:
    """Each row's distance to each of `landmarks`, by a metric's name or a function of two rows."""

    landmarks: Floats = attrs.field(converter=frozen_floats)
    metric: Any

    def transform(self, data: Any) -> Floats:
        """A (rows, landmarks) array."""
        return pairwise(data, self.landmarks, self.metric)


@tagged("UnitSphere")
@attrs.frozen(eq=False)
class UnitSphere:
    """Latitude and longitude, in radians, as points in space. Chords rank as great circles do."""

    def transform(self, data: Any) -> Floats:
        """A (rows, 3) array."""
        latitude, longitude = np.asarray(data, np.float64).T
        radius = np.cos(latitude)
        return np.column_stack(
            [radius * np.cos(longitude), radius * np.sin(longitude), np.sin(latitude)]
        )


@tagged("Hemisphere")
@attrs.frozen(eq=False)
class Hemisphere:
    """Rows with one more coordinate, `height`, and then brought to length 1."""

    height: float

    def transform(self, data: Any) -> Floats:
        """A (rows, columns + 1) array."""
        lifted = np.column_stack([dense(data) / self.height, np.ones(data.shape[0])])
        lifted /= np.sqrt(np.einsum("ij,ij->i", lifted, lifted))[:, None]
        return lifted


@tagged("NearestFitted")
@attrs.frozen(eq=False)
class NearestFitted:
    """Gives a row of sparse distances the `coordinates` of the nearest fitted row that it lists."""

    coordinates: Floats = attrs.field(converter=frozen_floats)

    def transform(self, data: Any) -> Floats:
        """A (rows, axes) array. A row that lists none lies at the origin."""
        if not is_sparse(data):
            return np.asarray(self.coordinates[np.argmin(data, axis=1)])
        graph = data.tocsr()
        counts = np.diff(graph.indptr)
        order = np.lexsort((graph.data, np.repeat(np.arange(len(counts)), counts)))
        placed = np.zeros((len(counts), self.coordinates.shape[1]))
        placed[counts > 0] = self.coordinates[graph.indices[order[graph.indptr[:-1][counts > 0]]]]
        return placed


def pairwise(rows: Any, others: Any, metric: Any) -> Floats:
    """The distances from `rows` to `others`, or among `rows` if `others` is None."""
    from sklearn.metrics import pairwise_distances  # Slow to import, and few fits need it.

    if callable(metric):
        rows = dense(rows)
    return np.asarray(pairwise_distances(rows, others, metric=metric), np.float64)
