"""Many partitions of the same rows."""

import functools
from collections.abc import Iterable
from typing import Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, frozen_floats, frozen_ints
from clustevo.kit.partitions import canonical
from clustevo.values.tags import tagged


def _members(labels: ArrayLike) -> Ints:
    members = np.asarray(labels)
    if members.ndim != 2 or members.size == 0 or members.dtype.kind not in "iub":
        raise InputError(
            "An ensemble is a (members, rows) array of integers, "
            f"not {members.dtype} of shape {members.shape}."
        )
    return frozen_ints(canonical(members))


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(names)


@tagged("Ensemble")
@attrs.frozen(eq=False)
class Ensemble:
    """The members' labels, each in canonical labelling, and where each member came from.

    Attributes
    ----------
    labels : (members, rows) array; −1 marks a row that a member did not see.
    weights : How much each member counts; equal unless given.
    clusterers : The name of the clusterer that made each member.
    copies : The copy of the data that each member saw.
    representations : The name of the representation that each member was made in.
    """

    labels: Ints = attrs.field(converter=_members)
    weights: Floats = attrs.field(
        default=attrs.Factory(lambda self: np.ones(len(self)), takes_self=True),
        converter=frozen_floats,
    )
    clusterers: tuple[str, ...] = attrs.field(
        default=attrs.Factory(lambda self: ("",) * len(self), takes_self=True), converter=_names
    )
    copies: Ints = attrs.field(
        default=attrs.Factory(lambda self: np.arange(len(self)), takes_self=True),
        converter=frozen_ints,
    )
    representations: tuple[str, ...] = attrs.field(
        default=attrs.Factory(lambda self: ("",) * len(self), takes_self=True), converter=_names
    )

    def __attrs_post_init__(self) -> None:
        for name in ("weights", "clusterers", "copies", "representations"):
            if np.shape(getattr(self, name)) != (len(self),):
                raise InputError(f"An ensemble of {len(self)} members needs {len(self)} {name}.")
        if not (np.isfinite(self.weights).all() and self.weights.min() >= 0 and self.weights.any()):
            raise InputError("Members' weights must be finite, at least 0, and not all 0.")

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def n_rows(self) -> int:
        return int(self.labels.shape[1])

    @functools.cached_property
    def cluster_counts(self) -> Ints:
        """Each member's number of clusters."""
        return frozen_ints(self.labels.max(axis=1) + 1)

    @property
    def shares(self) -> Floats:
        """The weights as shares of 1, with none for a member that saw no row."""
        weights: Floats = self.weights * (self.cluster_counts > 0)
        return weights / (weights.sum() or 1.0)

    def take(self, members: ArrayLike) -> Self:
        """The ensemble of these members, given as indices or as a mask.

        Parameters
        ----------
        members : Their positions, or a mask.

        Returns
        -------
        The new ensemble.
        """
        chosen = np.arange(len(self))[np.asarray(members)]
        return type(self)(
            self.labels[chosen],
            self.weights[chosen],
            [self.clusterers[member] for member in chosen],
            self.copies[chosen],
            [self.representations[member] for member in chosen],
        )

    def in_canonical_order(self) -> Self:
        """The same members in an order that does not depend on the one they came in."""
        keys = [
            (labels.tobytes(), weight, name)
            for labels, weight, name in zip(self.labels, self.weights, self.clusterers, strict=True)
        ]
        return self.take(sorted(range(len(self)), key=keys.__getitem__))
