"""What a fitness function may judge a partition by."""

from typing import Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, frozen_floats
from clustevo.values.constraints import Constraints
from clustevo.values.ensemble import Ensemble
from clustevo.values.sample import Sample


class NoEnsembleError(InputError):
    """A fitness function compares partitions, and got none to compare with."""


def _ensemble(members: Ensemble | ArrayLike | None) -> Ensemble | None:
    return members if members is None or isinstance(members, Ensemble) else Ensemble(members)


@attrs.frozen(eq=False)
class Evidence:
    """The data, an ensemble and constraints, all over the same rows. Any may be missing.

    Attributes
    ----------
    X : (rows, columns) array.
    ensemble : Partitions to compare with; also given as a (members, rows) array of integers. For
        a criterion, these are the other algorithms' partitions.
    constraints : The hints.
    replicates : For a criterion, the judged algorithm's own partitions of perturbed copies.
    """

    X: Floats | None = attrs.field(default=None, converter=attrs.converters.optional(frozen_floats))
    ensemble: Ensemble | None = attrs.field(default=None, converter=_ensemble)
    constraints: Constraints | None = None
    replicates: Ensemble | None = attrs.field(default=None, converter=_ensemble)
    _sample: Sample | None = attrs.field(default=None, kw_only=True, repr=False)

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """The evidence of a sample, whose geometry `need_sample` then shares.

        Parameters
        ----------
        sample : The rows, and their constraints.

        Returns
        -------
        Evidence without an ensemble.
        """
        return cls(sample.X, constraints=sample.constraints, sample=sample)

    def __attrs_post_init__(self) -> None:
        if self.X is not None and self.X.ndim != 2:
            raise InputError(f"X must have rows and columns, not shape {self.X.shape}.")
        if self.X is not None and self.ensemble is not None and len(self.X) != self.ensemble.n_rows:
            raise InputError(f"X has {len(self.X)} rows, the ensemble {self.ensemble.n_rows}.")
        if self.X is not None and self.constraints is not None:
            self.constraints.check(len(self.X))

    def need_X(self, fitness: str) -> Floats:
        """The data, or an error that says which fitness function lacks it.

        Parameters
        ----------
        fitness : The name of the fitness function that asks, for the error.

        Returns
        -------
        A (rows, columns) array.
        """
        if self.X is None:
            raise InputError(f"The fitness function {fitness!r} needs the data X.")
        return self.X

    def need_sample(self, fitness: str) -> Sample:
        """The data with its neighbours and trees, or an error as from `need_X`.

        Parameters
        ----------
        fitness : The name of the fitness function that asks, for the error.

        Returns
        -------
        A sample of `X`.
        """
        X, known = self.need_X(fitness), self._sample
        return known if known is not None and np.may_share_memory(known.X, X) else Sample(X)

    def need_ensemble(self, fitness: str) -> Ensemble:
        """The ensemble, or an error that says which fitness function lacks it.

        Parameters
        ----------
        fitness : The name of the fitness function that asks, for the error.

        Returns
        -------
        The members.
        """
        if self.ensemble is None:
            raise NoEnsembleError(f"The fitness function {fitness!r} needs an ensemble.")
        return self.ensemble
