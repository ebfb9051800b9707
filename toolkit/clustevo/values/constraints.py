"""Must-link and cannot-link pairs, and partial labels."""

from numbers import Real
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import (
    ABSENT,
    Bools,
    Floats,
    Ints,
    Labels,
    frozen_bools,
    frozen_floats,
    frozen_ints,
)
from clustevo.kit.partitions import canonical
from clustevo.values.tags import tagged


@tagged("Constraints")
@attrs.frozen(eq=False)
class Constraints:
    """Hints about which rows belong together. Build them with `Constraints.of`.

    Attributes
    ----------
    pairs : (pairs, 2) array of row numbers, as given, must-links first.
    must : True for a must-link and False for a cannot-link.
    weights : How much each pair counts; 1 unless given.
    partial_labels : A class for each row, −1 where unknown; or None.
    class_names : The name that each of those classes was given: a whole number, or text.
    """

    pairs: Ints = attrs.field(factory=lambda: np.empty((0, 2)), converter=frozen_ints)
    must: Bools = attrs.field(factory=lambda: np.empty(0), converter=frozen_bools)
    weights: Floats = attrs.field(factory=lambda: np.empty(0), converter=frozen_floats)
    partial_labels: Labels | None = attrs.field(
        default=None, converter=attrs.converters.optional(frozen_ints)
    )
    class_names: tuple[int | str, ...] = ()

    def __attrs_post_init__(self) -> None:
        n_pairs = len(self.must)
        if self.pairs.shape != (n_pairs, 2) or self.weights.shape != (n_pairs,):
            raise InputError(f"{n_pairs} constraints need {n_pairs} pairs and {n_pairs} weights.")

    @classmethod
    def of(
        cls,
        n_rows: int,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        partial_labels: ArrayLike | None = None,
        pair_weights: ArrayLike | None = None,
    ) -> Self:
        """Check and gather constraints.

        Parameters
        ----------
        n_rows : The number of rows in the data.
        must_link, cannot_link : Pairs of row numbers, from 0.
        partial_labels : A whole number or a text for each row; −1, None, NaN or "" where unknown.
        pair_weights : One for each pair, must-links first.

        Returns
        -------
        The constraints, with the classes numbered in order of first appearance.

        Examples
        --------
        >>> hints = Constraints.of(3, must_link=[(0, 1)], cannot_link=[(0, 2)])
        >>> hints.violated(np.array([0, 1, 1])).tolist()
        [True, False]
        """
        together, apart = _pairs("must_link", must_link), _pairs("cannot_link", cannot_link)
        pairs = np.concatenate([together, apart])
        weights = np.ones(len(pairs)) if pair_weights is None else _weights(pair_weights)
        classes, names = (None, ()) if partial_labels is None else _classes(partial_labels)
        constraints = cls(pairs, np.arange(len(pairs)) < len(together), weights, classes, names)
        constraints.check(n_rows)
        return constraints

    def __len__(self) -> int:
        return len(self.pairs)

    def __bool__(self) -> bool:
        return bool(len(self)) or self.partial_labels is not None

    def check(self, n_rows: int) -> None:
        """Raise an `InputError` unless every constraint makes sense.

        Parameters
        ----------
        n_rows : The number of rows in the data.

        Returns
        -------
        Nothing.
        """
        outside = np.logical_or(*((self.pairs < 0) | (self.pairs >= n_rows)).T)
        reflexive = (self.pairs[:, 0] == self.pairs[:, 1]) & ~self.must
        for wrong, cause in (
            (outside, f"names a row outside 0 to {n_rows - 1}"),
            (reflexive, "separates a row from itself"),
        ):
            if wrong.any():
                raise InputError(f"The {self.describe(int(wrong.argmax()))} {cause}.")
        if self.partial_labels is not None and self.partial_labels.shape != (n_rows,):
            raise InputError(
                f"partial_labels needs one entry for each of the {n_rows} rows (-1 for unknown), "
                f"not shape {self.partial_labels.shape}."
            )

    def describe(self, index: int) -> str:
        """One pair in words, for a message.

        Parameters
        ----------
        index : The pair's position.

        Returns
        -------
        Text such as "must-link pair (0, 1)".
        """
        first, second = self.pairs[index]
        return f"{'must' if self.must[index] else 'cannot'}-link pair ({first}, {second})"

    def violated(self, labels: Labels) -> Bools:
        """Which pairs a partition breaks; for several partitions, one row each.

        Parameters
        ----------
        labels : One partition, or a (partitions, rows) array.

        Returns
        -------
        True for each broken pair.
        """
        together = labels[..., self.pairs[:, 0]] == labels[..., self.pairs[:, 1]]
        return np.asarray(together != self.must)

    def labelled_rows(self) -> tuple[Ints, Labels]:
        """The rows that have a partial label, and their classes, numbered from 0.

        Returns
        -------
        The row numbers, and a class for each.
        """
        classes = np.empty(0, np.int64) if self.partial_labels is None else self.partial_labels
        rows = np.flatnonzero(classes >= 0)
        return rows, canonical(classes[rows])

    def named_labels(self) -> Any:
        """The partial labels under the names that they were given, as `fit` takes them."""
        if self.partial_labels is None or not self.class_names:
            return self.partial_labels
        return np.array([*self.class_names, None], object)[self.partial_labels]

    def named_rows(self) -> Ints:
        """The rows that some pair or partial label speaks of, in ascending order."""
        return np.union1d(self.pairs, self.labelled_rows()[0])

    def distinct_links(self) -> tuple[Ints, Floats, Ints]:
        """Each two different rows that weighted pairs join, their vote, and each pair's link.

        A vote is the mean of the weights, a cannot-link's being negative: a pair that is repeated
        counts once, and contradictions cancel. A pair that makes no link gets −1.

        Returns
        -------
        A (links, 2) array of rows, a vote for each link, and a link for each pair.

        Examples
        --------
        >>> hints = Constraints.of(3, must_link=[(0, 1), (1, 0), (2, 2)], cannot_link=[(2, 1)])
        >>> [part.tolist() for part in hints.distinct_links()]
        [[[0, 1], [1, 2]], [1.0, -1.0], [0, 0, -1, 1]]
        """
        low, high = np.minimum(*self.pairs.T), np.maximum(*self.pairs.T)
        counts = (low < high) & (self.weights > 0)
        base = high.max(initial=0) + 1
        keys, links = np.unique((low * base + high)[counts], return_inverse=True)
        signed = np.where(self.must, self.weights, -self.weights)[counts]
        link_of_pair = np.full(len(self), ABSENT)
        link_of_pair[counts] = links
        votes = np.bincount(links, signed) / np.bincount(links)
        return np.column_stack(np.divmod(keys, base)), votes, link_of_pair

    def as_pairs(self, n_clusters: int) -> Self:
        """These pairs, followed by the few that imply the partial labels.

        A chain of must-links runs through each class, and cannot-links part the classes' first
        rows: each from the next `n_clusters`, which is all that so many clusters can tell apart.

        Parameters
        ----------
        n_clusters : The number of clusters.

        Returns
        -------
        Constraints without partial labels.

        Examples
        --------
        >>> Constraints.of(4, partial_labels=[0, 1, -1, 0]).as_pairs(2).pairs.tolist()
        [[0, 3], [0, 1]]
        """
        if self.partial_labels is None:
            return self
        rows, classes = self.labelled_rows()
        order = np.argsort(classes, kind="stable")
        chains = np.column_stack([rows[order[:-1]], rows[order[1:]]])[np.diff(classes[order]) == 0]
        firsts = rows[np.unique(classes, return_index=True)[1]]
        gaps = range(1, min(n_clusters + 1, len(firsts)))
        apart = [np.column_stack([firsts[:-gap], firsts[gap:]]) for gap in gaps]
        pairs = np.concatenate([self.pairs, chains, *apart])
        n_added = len(pairs) - len(self)
        must = np.append(self.must, np.arange(n_added) < len(chains))
        return type(self)(pairs, must, np.append(self.weights, np.ones(n_added)))

    def select(self, mask: Bools) -> Self:
        """Only the pairs that `mask` keeps, and all the partial labels.

        Parameters
        ----------
        mask : True for each pair to keep.

        Returns
        -------
        New constraints.
        """
        return attrs.evolve(
            self, pairs=self.pairs[mask], must=self.must[mask], weights=self.weights[mask]
        )

    def take(self, indices: Ints, n_rows: int) -> Self:
        """The constraints among rows `indices` of `n_rows`, renumbered by position in `indices`.

        A row drawn twice carries its pairs on its first draw.

        Parameters
        ----------
        indices : Row numbers, which may repeat.
        n_rows : The number of rows that they are drawn from.

        Returns
        -------
        New constraints, without the pairs that name any other row.
        """
        if not self:
            return self
        drawn, first_draws = np.unique(indices, return_index=True)
        positions = np.full(n_rows, ABSENT)
        positions[drawn] = first_draws
        pairs = positions[self.pairs]
        classes = None if self.partial_labels is None else self.partial_labels[indices]
        renumbered = attrs.evolve(self, pairs=pairs, partial_labels=classes)
        return renumbered.select((pairs != ABSENT).all(axis=1))


def _whole_numbers(name: str, values: ArrayLike, expected: str) -> Ints:
    try:
        numbers = np.array(list(values) if isinstance(values, set | zip) else values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold {expected}: {error}") from error
    whole = (np.abs(numbers) < 2**53) & (numbers == np.round(numbers))
    if not whole.all():
        entry = np.argwhere(np.atleast_1d(~whole))[0, 0]
        found = np.atleast_1d(numbers)[entry].tolist()
        raise InputError(f"{name} must hold {expected}, but entry {entry} is {found}.")
    return numbers.astype(np.int64)


def _pairs(name: str, values: ArrayLike | None) -> Ints:
    pairs = _whole_numbers(name, [] if values is None else values, "pairs of row numbers")
    if pairs.size and pairs.shape[1:] != (2,):
        raise InputError(f"{name} must be a list of pairs such as [(0, 1)], not {pairs.shape}.")
    return pairs.reshape(-1, 2)


def _weights(values: ArrayLike) -> Floats:
    weights = np.array(values, np.float64)
    usable = np.isfinite(weights) & (weights >= 0)
    if not usable.all():
        entry = int(usable.argmin())
        raise InputError(
            f"pair_weights must be finite and at least 0: entry {entry} is {weights.flat[entry]}."
        )
    return weights


def _classes(values: Any) -> tuple[Labels, tuple[int | str, ...]]:
    """Each row's class, numbered in order of first appearance, and the classes' given names."""
    cells = np.asarray(values)
    if cells.dtype.kind in "OUT" and cells.ndim == 1:
        known = [None if _is_unknown(cell) else cell for cell in np.asarray(values, object)]
        if not all(cell is None or isinstance(cell, Real) for cell in known):
            names: dict[str, int] = {}
            codes = [ABSENT if c is None else names.setdefault(str(c), len(names)) for c in known]
            return np.array(codes, np.int64), tuple(names)
        cells = np.array(known, np.float64)
    if cells.dtype.kind == "f":
        cells = np.where(np.isnan(cells), ABSENT, cells)
    given = _whole_numbers("partial_labels", cells, "whole numbers or text, with -1 for unknown")
    if given.min(initial=0) < ABSENT:
        raise InputError(f"partial_labels must be -1 or more, but row {given.argmin()} is less.")
    return canonical(given), tuple(dict.fromkeys(given[given >= 0].tolist()))


def _is_unknown(cell: object) -> bool:
    # By its text, since pandas' own empty cell cannot be compared.
    return str(cell) in ("", "-1", "-1.0") or (
        not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>")
    )
