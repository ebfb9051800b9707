"""What a fitness function may judge a partition by."""

import attrs
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, frozen_floats
from clustevo.values.constraints import Constraints
from clustevo.values.ensemble import Ensemble


def _ensemble(members: Ensemble | ArrayLike | None) -> Ensemble | None:
    return members if members is None or isinstance(members, Ensemble) else Ensemble(members)


@attrs.frozen(eq=False)
class Evidence:
    """The data, an ensemble and constraints, all over the same rows. Any may be missing.

    `ensemble` also accepts a (members, rows) array of integers.
    """

    X: Floats | None = attrs.field(default=None, converter=attrs.converters.optional(frozen_floats))
    ensemble: Ensemble | None = attrs.field(default=None, converter=_ensemble)
    constraints: Constraints | None = None

    def __attrs_post_init__(self) -> None:
        if self.X is not None and self.X.ndim != 2:
            raise InputError(f"X must have rows and columns, not shape {self.X.shape}.")
        if self.X is not None and self.ensemble is not None and len(self.X) != self.ensemble.n_rows:
            raise InputError(f"X has {len(self.X)} rows, the ensemble {self.ensemble.n_rows}.")
        if self.X is not None and self.constraints is not None:
            self.constraints.check(len(self.X))

    def need_X(self, fitness: str) -> Floats:
        """The data, or an error that says which fitness function lacks it."""
        if self.X is None:
            raise InputError(f"The fitness function {fitness!r} needs the data X.")
        return self.X

    def need_ensemble(self, fitness: str) -> Ensemble:
        """The ensemble, or an error that says which fitness function lacks it."""
        if self.ensemble is None:
            raise InputError(f"The fitness function {fitness!r} needs an ensemble.")
        return self.ensemble
