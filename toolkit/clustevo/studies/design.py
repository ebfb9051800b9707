"""What the methods of a study are given: data sets, random pairs, and one trial for each seed."""

from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit import fields
from clustevo.kit.arrays import ABSENT, Bools, Ints, Labels, frozen_floats, frozen_ints, is_sparse
from clustevo.methods.frames import column_names, read_numbers
from clustevo.values.constraints import Constraints

_PAIRS_STREAM = 1  # Keeps the pairs independent of a method that is seeded with the same number.


def _data(X: Any) -> Any:
    """Plain numbers as a read-only array; any other table as it is."""
    numbers = read_numbers(X)
    if numbers is None:
        return X if column_names(X) else np.asarray(X, object)
    return numbers if is_sparse(numbers) else frozen_floats(numbers)


def _matrix(X: Any) -> Any:
    return X if is_sparse(X) else frozen_floats(X)


@attrs.frozen(eq=False)
class Dataset:
    """Rows to cluster, and whatever is known about them.

    Attributes
    ----------
    X : An array, a sparse matrix, or a table that may have categories and empty cells.
    truth : The true class of each row, as numbers or text. None or NaN where it is unknown.
    noise : The class that marks noise. Such rows are clustered, but not scored.
    n_clusters : The true number of clusters, if not that of the classes.
    constraints : Constraints to use in a study that draws none.
    metric : "euclidean", or "cosine" if only the rows' directions count.
    """

    X: Any = attrs.field(converter=_data)
    truth: ArrayLike | None = None
    noise: object = attrs.field(default=None, kw_only=True)
    n_clusters: int | None = fields.integer(None, low=1)
    constraints: Constraints = attrs.field(factory=Constraints, kw_only=True)
    metric: str = fields.choice("euclidean", "cosine")

    def __attrs_post_init__(self) -> None:
        if self.truth is not None and np.shape(self.truth) != (self.X.shape[0],):
            raise InputError(
                f"The truth needs one class for each of the {self.X.shape[0]} rows, "
                f"not shape {np.shape(self.truth)}."
            )
        self.constraints.check(self.X.shape[0])

    @classmethod
    def of(cls, given: Any) -> Self:
        """`given` is a Dataset, a tuple (X, truth), or X alone."""
        if isinstance(given, cls):
            return given
        return cls(*given) if isinstance(given, tuple) else cls(given)

    def classes(self) -> Labels:
        """The classes numbered from 0, with ABSENT for noise and for the unknown."""
        if self.truth is None:
            return frozen_ints(np.full(self.X.shape[0], ABSENT))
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
        """The constraints, must-links first, and which of them are wrong.

        Parameters
        ----------
        classes : Each row's class from 0, or −1 if it is unknown.
        seed : Decides the pairs and the flips.

        Returns
        -------
        The `Constraints`, and a flag for each pair.
        """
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
    X : Its rows as finite numbers, dense or sparse: categories as indicators, empty cells filled,
        z-scored if the study says so, and of length 1 for the cosine metric.
    truth : Classes from 0, and −1 for a row that is not scored.
    n_clusters : The true number of clusters, or None where a method keeps its own.
    constraints : The pairs, must-links first.
    flipped : Which pairs the study made wrong.
    table, metric : What clustevo's estimators get instead: the rows as given, unless they were
        z-scored; and the data set's metric.
    """

    dataset: str
    seed: int
    X: Any = attrs.field(converter=_matrix)
    truth: Labels = attrs.field(converter=frozen_ints)
    n_clusters: int | None
    constraints: Constraints
    flipped: Bools
    table: Any = attrs.Factory(lambda self: self.X, takes_self=True)
    metric: str = "euclidean"

    @property
    def must_link(self) -> Ints:
        """A (pairs, 2) array of rows that belong together."""
        return self.constraints.pairs[self.constraints.must]

    @property
    def cannot_link(self) -> Ints:
        """A (pairs, 2) array of rows that belong apart."""
        return self.constraints.pairs[~self.constraints.must]
