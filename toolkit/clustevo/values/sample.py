"""A copy of the data, and the geometry that its clusterers share."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

import attrs
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, frozen_floats, frozen_ints
from clustevo.kit.communities import Network
from clustevo.kit.embedding import fuzzy_graph
from clustevo.kit.neighbours import (
    TREE_COLUMNS,
    Graph,
    Neighbours,
    distances_between,
    nearest,
    smallest,
    without_self,
)
from clustevo.kit.projection import principal_components
from clustevo.kit.trees import Tree, spanning_tree, spanning_tree_among
from clustevo.values.constraints import Constraints

Shared = TypeVar("Shared")

_USUAL_NEIGHBOURS = 24  # One search of this size serves every built-in component.
_SPARE_NEIGHBOURS = 1.5  # So many times more leave enough for a subsample of 80%.
_USUAL_COMPONENTS = 16
_ORIGINAL = "original"  # Key of the sample that differs from this one only in its constraints.
_SOURCE = "source"  # Key of the sample, and the rows of it, whose geometry this one reads.
_DIRECT_TREE_COLUMNS = 24  # Up to here, a tree grows sooner than a matrix is filled.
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
    given_graph : Symmetric weights that override those of `network`, where each row stands for a
        group of rows. The weight within a group is on the diagonal.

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
    given_graph: sparse.csr_array | None = attrs.field(default=None, repr=False)
    _shared: dict[Hashable, Any] = attrs.field(factory=dict, init=False, repr=False)
    _locks: dict[Hashable, Lock] = attrs.field(factory=dict, init=False, repr=False)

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

    def __sizeof__(self) -> int:
        # Dask sends an argument once, not once a task, only if it knows it to be large.
        return self.X.nbytes + self.rows.nbytes

    def __reduce__(self) -> tuple[type["Sample"], tuple[object, ...]]:
        return Sample, (self.X, self.rows, self.constraints, self.given_distances, self.given_graph)

    def take(self, indices: ArrayLike) -> "Sample":
        """The sample of these rows, in this order. A row may be drawn more than once.

        Parameters
        ----------
        indices : Positions in this sample, or a mask.

        Returns
        -------
        The new sample, with the constraints among its rows.
        """
        chosen = np.arange(len(self))[np.asarray(indices)]
        given, graph = self.given_distances, self.given_graph
        taken = Sample(
            self.X[chosen],
            self.rows[chosen],
            self.constraints.take(chosen, len(self)),
            None if given is None else given[np.ix_(chosen, chosen)],
            None if graph is None else graph[chosen][:, chosen],
        )
        if 2 * len(chosen) >= len(self):
            taken._shared[_SOURCE] = self, chosen
        return taken

    def with_X(self, X: ArrayLike) -> "Sample":
        """The same rows and constraints at new coordinates.

        Parameters
        ----------
        X : (rows, columns) array.

        Returns
        -------
        The new sample.
        """
        return Sample(X, self.rows, self.constraints)

    def with_constraints(self, constraints: Constraints | None) -> "Sample":
        """The same rows under other constraints. The two samples share their geometry.

        Parameters
        ----------
        constraints : In this sample's row numbers; or None for none.

        Returns
        -------
        The new sample.
        """
        twin = Sample(self.X, self.rows, constraints, self.given_distances, self.given_graph)
        original = self._shared.get(_ORIGINAL, self)
        twin._shared.update({_SOURCE: (original, np.arange(len(self))), _ORIGINAL: original})
        return twin

    def shared(self, key: Hashable, compute: Callable[[], Shared]) -> Shared:
        """The result of `compute`, which runs once for all who ask this sample for `key`.

        Parameters
        ----------
        key : Any hashable value that names the work.
        compute : Does the work.

        Returns
        -------
        What the first call of `compute` gave.
        """
        with self._locks.setdefault(key, Lock()):
            if key not in self._shared:
                self._shared[key] = compute()
        value: Shared = self._shared[key]
        return value

    def shared_geometry(self, key: Hashable, compute: Callable[[], Shared]) -> Shared:
        """As `shared`, for what no constraint changes: it also serves `with_constraints`.

        Parameters
        ----------
        key : Any hashable value that names the work.
        compute : Does the work.

        Returns
        -------
        What the first call of `compute` gave.
        """
        original: Sample | None = self._shared.get(_ORIGINAL)
        return (
            self.shared(key, compute)
            if original is None
            else original.shared_geometry(key, compute)
        )

    @property
    def distances(self) -> Floats:
        """The square matrix of distances. It takes memory quadratic in the rows."""
        if self.given_distances is not None:
            return self.given_distances
        return self.shared("distances", self._measure_distances)

    @property
    def spanning_tree(self) -> Tree:
        """The minimum spanning tree."""
        return self.shared_geometry("spanning tree", self._grow_tree)

    @property
    def resolution(self) -> float:
        """The least distance between two rows that differ; 1 if none do."""
        return self.shared("resolution", self._least_distance)

    def neighbours(self, count: int) -> Neighbours:
        """The `count` nearest other rows of each row, or all of them if there are fewer.

        Parameters
        ----------
        count : How many neighbours of each row.

        Returns
        -------
        Their positions and distances, nearest first.
        """
        found = self._neighbours(max(count, _USUAL_NEIGHBOURS))
        return Neighbours(
            frozen_ints(found.indices[:, :count]), frozen_floats(found.distances[:, :count])
        )

    def spacing(self, count: int) -> Floats:
        """Each row's mean distance to its `count` nearest others, and at least the resolution.

        Parameters
        ----------
        count : How many neighbours of each row.

        Returns
        -------
        One positive distance a row.
        """
        distances = self.neighbours(count).distances
        means: Floats = distances.sum(axis=1) / max(distances.shape[1], 1)
        return np.maximum(means, self.resolution)

    def graph(self, count: int) -> Graph:
        """The edges to each row's `count` neighbours, then the tree's, which keep it in one piece.

        No length is below the resolution, so that their ratios and logarithms are defined.

        Parameters
        ----------
        count : How many neighbours of each row.

        Returns
        -------
        The edges' two ends and their lengths.
        """
        near, tree = self.neighbours(count), self.spanning_tree
        rows = np.repeat(np.arange(len(self)), near.indices.shape[1])
        return Graph(
            np.concatenate([rows, tree.edges[:, 0]]),
            np.concatenate([near.indices.ravel(), tree.edges[:, 1]]),
            np.concatenate([near.distances.ravel(), tree.lengths]).clip(self.resolution),
        )

    def network(self, count: int) -> Network:
        """The weighted graph of each row's `count` neighbours, as UMAP makes it.

        Parameters
        ----------
        count : How many neighbours of each row.

        Returns
        -------
        The symmetric graph; or that of `given_graph`, if there is one.
        """
        if (given := self.given_graph) is not None:
            return self.shared("network", lambda: Network.of(given))
        return self.shared_geometry(
            ("network", count), lambda: Network.of(fuzzy_graph(self.neighbours(count)))
        )

    def principal_components(self, count: int) -> Floats:
        """The centred rows along their `count` widest directions, or as many as have any spread.

        Parameters
        ----------
        count : How many directions are wanted.

        Returns
        -------
        A (rows, directions) array.
        """
        found = max(count, _USUAL_COMPONENTS)
        scores = self.shared_geometry(
            ("components", found), lambda: principal_components(self.X, found)
        )
        return frozen_floats(scores[:, :count])

    @property
    def prefers_matrix(self) -> bool:
        """Whether `distances` is the quickest way to this sample's geometry."""
        wide = self.X.shape[1] > TREE_COLUMNS
        return self.given_distances is not None or (wide and len(self) <= _MATRIX_ROWS)

    def _measure_distances(self) -> Floats:
        if _SOURCE in self._shared and self._shared[_SOURCE][0].prefers_matrix:
            matrix, rows = self._matrix()
            return frozen_floats(matrix[rows][:, rows])
        distances = distances_between(self.X, self.X)
        np.fill_diagonal(distances, 0)
        return frozen_floats(distances)

    def _source(self) -> tuple["Sample", Ints]:
        """The sample whose geometry this one reads, which may be itself, and its rows there."""
        source, rows = self._shared.get(_SOURCE) or (self, np.arange(len(self)))
        return source, rows

    def _matrix(self) -> tuple[Floats, Ints]:
        """A matrix of distances, and where this sample's rows are in it."""
        source, rows = self._source()
        if source is self or not source.prefers_matrix:
            return self.distances, np.arange(len(self))
        matrix, places = source._matrix()
        return matrix, places[rows]

    def _grow_tree(self) -> Tree:
        if self.given_distances is None and self.X.shape[1] <= _DIRECT_TREE_COLUMNS:
            return spanning_tree(self.X)
        return (
            spanning_tree_among(*self._matrix()) if self.prefers_matrix else spanning_tree(self.X)
        )

    def _least_distance(self) -> float:
        lengths = self.neighbours(_USUAL_NEIGHBOURS).distances
        if not lengths[:, -1:].all():  # Some row has only its duplicates for neighbours.
            lengths = self.spanning_tree.lengths
        distinct = lengths[lengths > 1e-9 * lengths.max(initial=0)]
        return float(distinct.min()) if len(distinct) else 1.0

    def _neighbours(self, count: int) -> Neighbours:
        """At least `count` neighbours a row, if there are as many."""
        return self.shared(("neighbours", count), lambda: self._inherit(count))

    def _inherit(self, count: int) -> Neighbours:
        """A subsample takes its neighbours from its source's, and searches only where too few."""
        every_row = np.arange(len(self))
        source, rows = self._source()
        if source is self or len(np.unique(rows)) < len(self):
            return self._search(every_row, int(count * _SPARE_NEIGHBOURS))
        known, count = source._neighbours(count), min(count, len(self) - 1)
        if np.array_equal(rows, np.arange(len(source))):
            return known
        positions = np.full(len(source), -1)
        positions[rows] = every_row
        indices = positions[known.indices[rows]]
        kept = np.argsort(indices < 0, axis=1, kind="stable")[:, :count]
        found = Neighbours(
            np.take_along_axis(indices, kept, 1), np.take_along_axis(known.distances[rows], kept, 1)
        )
        if len(short := np.flatnonzero((found.indices[:, -1:] < 0).any(axis=1))):
            found.indices[short], found.distances[short] = self._search(short, count)
        return found

    def _search(self, rows: Ints, count: int) -> Neighbours:
        count = min(count + 1, len(self))
        if self.given_distances is None:
            return without_self(nearest(self.X[rows], self.X, count), rows)
        return without_self(smallest(self.given_distances, rows, np.arange(len(self)), count), rows)
