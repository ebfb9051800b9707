"""A copy of the data, and the geometry that its clusterers share."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import attrs
import numpy as np
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, frozen_floats, frozen_ints
from clustevo.kit.neighbours import (
    TREE_COLUMNS,
    Neighbours,
    distances_between,
    nearest,
    smallest,
    without_self,
)
from clustevo.kit.trees import Tree, spanning_tree
from clustevo.values.constraints import Constraints

Shared = TypeVar("Shared")

_USUAL_NEIGHBOURS = 16  # One search of this size serves every built-in clusterer.
_MATRIX_ROWS = 5_000  # Up to here, wide rows are worth a matrix of distances (200 MB).


def _constraints_or_none(constraints: Constraints | None) -> Constraints:
    return Constraints() if constraints is None else constraints


@attrs.frozen(eq=False)
class Sample:
    """Rows to cluster. Its arrays are read-only, and its geometry is computed once, on demand.

    Attributes
    ----------
    X : (rows, columns) array of float64.
    rows : The original row that each row came from.
    constraints : The constraints, in this sample's own row numbers.
    given_distances : Distances that override those of `X`, which then only approximates them.

    Examples
    --------
    >>> sample = Sample([[0.0], [1.0], [5.0]]).take([2, 0])
    >>> sample.rows.tolist(), sample.spanning_tree.lengths.tolist()
    ([2, 0], [5.0])
    """

    X: Floats = attrs.field(converter=frozen_floats)
    rows: Ints = attrs.field(
        default=attrs.Factory(lambda self: np.arange(len(self.X)), takes_self=True),
        converter=frozen_ints,
    )
    constraints: Constraints = attrs.field(default=None, converter=_constraints_or_none)
    given_distances: Floats | None = attrs.field(
        default=None, converter=attrs.converters.optional(frozen_floats)
    )
    _shared: dict[Hashable, Any] = attrs.field(factory=dict, init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        if self.X.ndim != 2 or self.rows.shape != (len(self),):
            raise InputError(
                f"A sample needs a 2-D X and one row number for each row of it, "
                f"not shapes {self.X.shape} and {self.rows.shape}."
            )
        if self.given_distances is not None and self.given_distances.shape != (len(self),) * 2:
            raise InputError(f"A sample of {len(self)} rows needs a square matrix of that size.")
        self.constraints.check(len(self))

    def __len__(self) -> int:
        return len(self.X)

    def take(self, indices: ArrayLike) -> "Sample":
        """The sample of these rows, in this order. A row may be drawn more than once."""
        chosen = np.arange(len(self))[np.asarray(indices)]
        given = self.given_distances
        return Sample(
            self.X[chosen],
            self.rows[chosen],
            self.constraints.take(chosen, len(self)),
            None if given is None else given[np.ix_(chosen, chosen)],
        )

    def with_X(self, X: ArrayLike) -> "Sample":
        """The same rows and constraints at new coordinates."""
        return Sample(X, self.rows, self.constraints)

    def with_constraints(self, constraints: Constraints | None) -> "Sample":
        """The same rows under other constraints."""
        return Sample(self.X, self.rows, constraints, self.given_distances)

    def shared(self, key: Hashable, compute: Callable[[], Shared]) -> Shared:
        """The result of `compute`, which runs once for all who ask this sample for `key`."""
        if key not in self._shared:
            self._shared[key] = compute()
        value: Shared = self._shared[key]
        return value

    @property
    def distances(self) -> Floats:
        """The square matrix of distances. It takes memory quadratic in the rows."""
        if self.given_distances is not None:
            return self.given_distances
        return self.shared("distances", self._measure_distances)

    @property
    def spanning_tree(self) -> Tree:
        """The minimum spanning tree."""
        return self.shared("spanning tree", self._grow_tree)

    def neighbours(self, count: int) -> Neighbours:
        """The `count` nearest other rows of each row, or all of them if there are fewer."""
        searched = min(max(count, _USUAL_NEIGHBOURS), len(self) - 1)
        found = self.shared(("neighbours", searched), lambda: self._search(searched))
        return Neighbours(
            frozen_ints(found.indices[:, :count]), frozen_floats(found.distances[:, :count])
        )

    @property
    def prefers_matrix(self) -> bool:
        """Whether `distances` is the quickest way to this sample's geometry."""
        wide = self.X.shape[1] > TREE_COLUMNS
        return self.given_distances is not None or (wide and len(self) <= _MATRIX_ROWS)

    def _measure_distances(self) -> Floats:
        distances = distances_between(self.X, self.X)
        np.fill_diagonal(distances, 0)
        return frozen_floats(distances)

    def _grow_tree(self) -> Tree:
        if self.prefers_matrix:
            return spanning_tree(self.distances, precomputed=True)
        return spanning_tree(self.X)

    def _search(self, count: int) -> Neighbours:
        if self.prefers_matrix:
            return without_self(smallest(self.distances, count + 1))
        return without_self(nearest(self.X, self.X, count + 1))
