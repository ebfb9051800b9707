"""What the methods of a study are given: data sets, random pairs, and one trial for each seed."""

from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from clustevo.errors import InputError
from clustevo.kit import fields
from clustevo.kit.arrays import ABSENT, Bools, Floats, Ints, Labels, frozen_floats, frozen_ints
from clustevo.values.constraints import Constraints

_PAIRS_STREAM = 1  # Keeps the pairs independent of a method that is seeded with the same number.


def _data(X: ArrayLike) -> Floats:
    try:
        return frozen_floats(check_array(X, dtype=np.float64, input_name="X"))
    except (TypeError, ValueError) as error:
        raise InputError(f"A data set must be a table of finite numbers. {error}") from error


@attrs.frozen(eq=False)
class Dataset:
    """Rows to cluster, and whatever is known about them.

    Attributes
    ----------
    X : (rows, columns) array.
    truth : The true class of each row, as numbers or text. None or NaN where it is unknown.
    noise : The class that marks noise. Such rows are clustered, but not scored.
    n_clusters : The true number of clusters, if not that of the classes.
    constraints : Constraints to use in a study that draws none.
    """

    X: Floats = attrs.field(converter=_data)
    truth: ArrayLike | None = None
    noise: object = attrs.field(default=None, kw_only=True)
    n_clusters: int | None = fields.integer(None, low=1)
    constraints: Constraints = attrs.field(factory=Constraints, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.truth is not None and np.shape(self.truth) != (len(self.X),):
            raise InputError(
                f"The truth needs one class for each of the {len(self.X)} rows, "
                f"not shape {np.shape(self.truth)}."
            )
        self.constraints.check(len(self.X))

    @classmethod
    def of(cls, given: Any) -> Self:
        """`given` is a Dataset, a tuple (X, truth), or X alone."""
        if isinstance(given, cls):
            return given
        return cls(*given) if isinstance(given, tuple) else cls(given)

    def classes(self) -> Labels:
        """The classes numbered from 0, with ABSENT for noise and for the unknown."""
        if self.truth is None:
            return frozen_ints(np.full(len(self.X), ABSENT))
        numbers: dict[object, int] = {}
        return frozen_ints(
            [
                ABSENT if self._is_unscored(label) else numbers.setdefault(label, len(numbers))
                for label in np.asarray(self.truth, dtype=object)
            ]
        )

    def _is_unscored(self, label: object) -> bool:
        # NaN differs from itself, and pandas' NA answers a comparison with another NA.
        known = label is not None and isinstance(same := label == label, bool | np.bool_) and same
        return not known or bool(label == self.noise)


@attrs.frozen
class RandomPairs:
    """Distinct random pairs, marked from the true classes. A mark is wrong with chance `flip`.

    There are `count` of them, or else `per_row` times the rows. A seed gives the same pairs to
    every method, and at every flip rate.
    """

    count: int | None = fields.integer(None, low=0)
    per_row: float = fields.real(1.0, low=0)
    flip: float = fields.real(0.0, low=0, high=1)

    def size(self, classes: Labels) -> int:
        """How many pairs to draw, provided that the rows of known class have as many."""
        wanted = round(self.per_row * len(classes)) if self.count is None else self.count
        n_known = np.count_nonzero(classes != ABSENT)
        if wanted > n_known * (n_known - 1) // 2:
            raise InputError(f"Cannot draw {wanted} pairs from {n_known} rows of known class.")
        return wanted

    def draw(self, classes: Labels, seed: int) -> tuple[Constraints, Bools]:
        """The constraints, must-links first, and which of them are wrong."""
        rng = np.random.default_rng([seed, _PAIRS_STREAM])
        known = np.flatnonzero(classes != ABSENT)
        drawn = rng.choice(len(known) * (len(known) - 1) // 2, self.size(classes), replace=False)
        # With the rows on a circle, a start and a step of up to half a turn name each pair once.
        steps, starts = np.divmod(drawn, len(known))
        pairs = known[np.column_stack([starts, (starts + steps + 1) % len(known)])]
        flipped = rng.random(len(pairs)) < self.flip
        must = (classes[pairs[:, 0]] == classes[pairs[:, 1]]) != flipped
        constraints = Constraints.of(len(classes), pairs[must], pairs[~must])
        return constraints, np.concatenate([flipped[must], flipped[~must]])


@attrs.frozen(eq=False)
class Trial:
    """One data set under one seed, as every method gets it.

    Attributes
    ----------
    dataset : The data set's name.
    X : Its rows, z-scored if the study says so.
    truth : Classes from 0, and −1 for a row that is not scored.
    n_clusters : The true number of clusters, or None where a method keeps its own.
    constraints : The pairs, must-links first.
    flipped : Which pairs the study made wrong.
    """

    dataset: str
    seed: int
    X: Floats = attrs.field(converter=frozen_floats)
    truth: Labels = attrs.field(converter=frozen_ints)
    n_clusters: int | None
    constraints: Constraints
    flipped: Bools

    @property
    def must_link(self) -> Ints:
        return self.constraints.pairs[self.constraints.must]

    @property
    def cannot_link(self) -> Ints:
        return self.constraints.pairs[~self.constraints.must]
