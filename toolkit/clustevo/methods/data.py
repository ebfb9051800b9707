"""The rows that a method clusters: the user's, repeated or left out according to their weights."""

import functools
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, dense, is_sparse
from clustevo.kit.projection import principal_components
from clustevo.methods.alignment import Reference
from clustevo.methods.profile import Profile
from clustevo.methods.table import Table
from clustevo.models.columns import Columns
from clustevo.models.scaling import WIDE_COLUMNS
from clustevo.values.constraints import Constraints

_MOST_ROWS, _MOST_CELLS = 200_000, 1 << 25  # Whole weights are exact up to here, or twice the rows.
_NEGLIGIBLE_SHARE = 1e-3
_FLAT_ROWS, _FLAT_DIRECTIONS, _FLAT_SHARE = 200, 3, 0.8
_RESAMPLED_ROWS, _RESAMPLED_PER_ROW = 2_000, 4


@attrs.frozen(eq=False)
class Data:
    """What a method works on.

    Attributes
    ----------
    X : A finite array of float32 or float64, or a CSR matrix. It may be the user's: never write.
    constraints : In the row numbers of `X`.
    origins : The row of `table` that each row of `X` is, in ascending order.
    table, given_constraints : The same as the user gave them.
    columns : What the columns of `X` stand for.
    metric : A name, or a function of two rows.
    reference : Where the model to align to puts the user's rows, if there is one.
    """

    X: Any
    constraints: Constraints
    origins: Ints
    table: Table
    given_constraints: Constraints
    columns: Columns
    metric: Any
    reference: Reference | None = None

    @classmethod
    def of(
        cls,
        table: Table,
        columns: Columns,
        metric: object,
        constraints: Constraints,
        counts: Ints | None = None,
    ) -> Self:
        """Each row of `table` as often as `counts` says, or else once."""
        rows = np.arange(table.X.shape[0])
        if counts is None or (counts == 1).all():
            return cls(table.X, constraints, rows, table, constraints, columns, metric)
        origins = np.repeat(rows, counts)
        renumbered = constraints.take(origins, len(rows))
        return cls(table.X[origins], renumbered, origins, table, constraints, columns, metric)

    def __len__(self) -> int:
        return len(self.origins)

    @functools.cached_property
    def profile(self) -> Profile:
        """The traits of the columns. Any other metric than the Euclidean takes them as they are."""
        return Profile.of(self.X, self.constraints) if self.metric == "euclidean" else Profile()

    @functools.cached_property
    def is_flat(self) -> bool:
        """Whether a few directions hold nearly all the spread, however many columns there are."""
        if is_sparse(self.X) and self.X.shape[1] > WIDE_COLUMNS:
            return False
        drawn = np.random.default_rng(0).permutation(len(self))[:_FLAT_ROWS]
        rows = dense(self.X[np.sort(drawn)]).astype(np.float64)
        if self.metric == "cosine":
            rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300)
        kept = principal_components(rows, _FLAT_DIRECTIONS).var(axis=0).sum()
        return bool(kept >= _FLAT_SHARE * rows.var(axis=0).sum())

    @property
    def is_whole(self) -> bool:
        """Whether `X` has each of the user's rows just once."""
        return self.X is self.table.X


def row_counts(table: Table, constraints: Constraints, sample_weight: ArrayLike | None) -> Ints:
    """How often each row takes part in the fit.

    Rows that are mostly unknown are left out, unless they are most of the rows. A row that a pair
    names is always kept.
    """
    n_rows, n_columns = table.X.shape
    counts = np.ones(n_rows, np.int64)
    if sample_weight is not None:
        limit = max(2 * n_rows, min(_MOST_ROWS, _MOST_CELLS // n_columns))
        counts = _repeats(checked_weights(sample_weight, n_rows), limit)
    unknown = table.missing > 0.5
    unknown[constraints.labelled_rows()[0]] = False
    # Leaving rows out copies the others, which a few rows of a large array are not worth.
    negligible = _NEGLIGIBLE_SHARE if table.X.size > _MOST_CELLS else 0
    if negligible < counts[unknown].sum() / counts.sum() < 0.5:
        counts[unknown] = 0
    counts[constraints.pairs] = counts[constraints.pairs].clip(1)
    return counts


def checked_weights(sample_weight: ArrayLike, n_rows: int) -> Floats:
    """`sample_weight` as floats, provided that they can weigh `n_rows` rows."""
    try:
        weights = np.asarray(sample_weight, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight must hold numbers: {error}") from error
    if weights.shape not in ((), (n_rows,)):
        raise InputError(
            f"sample_weight needs one number for each of the {n_rows} rows, "
            f"not shape {weights.shape}."
        )
    weights = np.broadcast_to(weights, n_rows)
    if not (usable := np.isfinite(weights) & (weights >= 0)).all():
        row = usable.argmin()
        raise InputError(
            f"sample_weight must be finite and at least 0: row {row} is {weights[row]}."
        )
    if not weights.any():
        raise InputError("Every sample_weight is zero. At least one row must count.")
    return weights


def _repeats(weights: Floats, limit: int) -> Ints:
    """Whole weights as they are. Others are resampled systematically, to at most about `limit`."""
    if (weights == weights.round()).all() and weights.max() <= limit and weights.sum() <= limit:
        return weights.astype(np.int64)
    shares = weights / weights.max()
    positive = shares[shares > 0]
    most = min(limit, max(_RESAMPLED_ROWS, _RESAMPLED_PER_ROW * len(positive)))
    expected = shares / max(positive.min(), shares.sum() / most)
    counts = np.diff(np.floor(expected.cumsum() + 0.5), prepend=0).astype(np.int64)
    # A few huge weights must not crowd out the ordinary rows.
    return np.asarray(np.maximum(counts, shares >= np.median(positive)))
