"""What every representation must do. Its fit may be random, and its map need not be linear."""

from functools import partial
from typing import Any, Protocol, runtime_checkable

import attrs
import numpy as np
from hypothesis import strategies as st
from numpy.random import default_rng
from scipy import sparse
from scipy.spatial.distance import cdist

from clustevo.kit.arrays import Floats, Labels, frozen_floats
from clustevo.models.scaling import WIDE_COLUMNS
from clustevo.protocols.components import Transform
from clustevo.registry.representations import GuardedRepresentation
from clustevo.testing import strategies
from clustevo.testing.law import Law, require, require_repeatable, require_unchanged

_CLUSTER_ROWS, _NEW_CLUSTER_ROWS = 20, 5
_LEAST_AT_HOME = 0.8  # Whitening and ranks stretch the noise, and may mix a few rows.
_ROUNDING = 1e-4  # Of the coordinates' size. A transform may work in single precision.


@runtime_checkable
class _DeclaresSparse(Protocol):
    accepts_sparse: bool


@attrs.frozen(eq=False)
class Example:
    """Rows to fit, and new ones. If there are `labels`, they are of both in turn."""

    X: Floats = attrs.field(converter=frozen_floats)
    new: Floats = attrs.field(converter=frozen_floats)
    seed: int
    labels: Labels | None = None

    def fitted(self, representation: GuardedRepresentation) -> Transform:
        return representation.fit(self.X, default_rng(self.seed))

    def placed(self, representation: GuardedRepresentation) -> Floats:
        transform = self.fitted(representation)
        return _stacked([_coordinates(transform, rows) for rows in (self.X, self.new)])


@st.composite
def _examples(draw: st.DrawFn) -> Example:
    X, seed = draw(strategies.data()), draw(strategies.seeds)
    # New rows lie off the grid, so that no tie among their neighbours has to be broken.
    return Example(X, default_rng(seed).uniform(-12, 12, (3, X.shape[1])).round(3), seed)


@st.composite
def _planted(draw: st.DrawFn) -> Example:
    """Each cluster lies far out along an axis of its own, so that angles part them too."""
    n_clusters, seed = draw(st.integers(2, 4)), draw(strategies.seeds)
    labels = np.arange(n_clusters * (_CLUSTER_ROWS + _NEW_CLUSTER_ROWS)) % n_clusters
    noise = default_rng(seed).random((len(labels), n_clusters)).round(3)
    X, new = np.split(100 * np.eye(n_clusters)[labels] + noise, [n_clusters * _CLUSTER_ROWS])
    return Example(X, new, seed, labels)


def inputs_unchanged(representation: GuardedRepresentation, example: Example) -> None:
    """The data is left as it was."""
    require_unchanged(example, partial(example.placed, representation))


def valid_coordinates(representation: GuardedRepresentation, example: Example) -> None:
    """Every row, fitted or new, gets the same number of finite coordinates."""
    example.placed(representation)


def same_seed(representation: GuardedRepresentation, example: Example) -> None:
    """The same seed gives the same coordinates."""
    require_repeatable(partial(example.placed, representation))


def batch_equals_single(representation: GuardedRepresentation, example: Example) -> None:
    """A new row gets the same coordinates among others as on its own."""
    transform = example.fitted(representation)
    together = _coordinates(transform, example.new)
    singly = _stacked([_coordinates(transform, row[None]) for row in example.new])
    close = np.allclose(together, singly, rtol=0, atol=_ROUNDING * np.abs(together).max() + 1e-9)
    require(close, f"The coordinates {together.tolist()} became {singly.tolist()}.")


def keeps_clusters(representation: GuardedRepresentation, example: Example) -> None:
    """Where clusters are unmistakable, most rows, fitted or new, land beside one of their own."""
    points, labels, n_fitted = example.placed(representation), example.labels, len(example.X)
    assert labels is not None
    distances = cdist(points, points[:n_fitted])
    np.fill_diagonal(distances, np.inf)
    at_home = labels[distances.argmin(axis=1)] == labels
    for rows, share in (("fitted", at_home[:n_fitted].mean()), ("new", at_home[n_fitted:].mean())):
        require(share >= _LEAST_AT_HOME, f"Only {share:.0%} of the {rows} rows do.")


def takes_sparse(representation: GuardedRepresentation, example: Example) -> None:
    """With `accepts_sparse`, a wide CSR matrix gets dense, finite coordinates."""
    if getattr(representation.component, "accepts_sparse", False):
        matrix = sparse.csr_array(np.pad(example.X, [(0, 0), (0, WIDE_COLUMNS)]))
        _coordinates(representation.fit(matrix, default_rng(example.seed)), matrix)


def _coordinates(transform: Transform, rows: Any) -> Floats:
    points = np.asarray(transform.transform(rows))
    require(
        points.ndim == 2 and len(points) == rows.shape[0] and points.size,
        f"It gave {rows.shape[0]} rows an array of shape {points.shape}.",
    )
    require(np.isfinite(points).all(), f"It gave {points.tolist()}.")
    return points


def _stacked(blocks: list[Floats]) -> Floats:
    widths = [block.shape[1] for block in blocks]
    require(len(set(widths)) == 1, f"The numbers of coordinates were {widths}.")
    return np.concatenate(blocks)


_law = partial(Law, "representation")

LAWS = (
    _law("inputs-unchanged", _examples(), inputs_unchanged),
    _law("valid-coordinates", _examples(), valid_coordinates),
    _law("same-seed", _examples(), same_seed),
    _law("batch-equals-single", _examples(), batch_equals_single),
    _law("keeps-clusters", _planted(), keeps_clusters),
    _law("takes-sparse", _examples(), takes_sparse, _DeclaresSparse),
)
