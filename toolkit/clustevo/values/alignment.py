"""How a partition differs from an earlier one."""

import attrs
import numpy as np

from clustevo.kit.arrays import Bools, Ints, frozen_ints
from clustevo.values.tags import tagged


@tagged("alignment")
@attrs.frozen(eq=False)
class Alignment:
    """What moved, split or merged since the model that a fit was aligned to.

    Attributes
    ----------
    before, after : The ids of the earlier clusters and of the present ones, ascending.
    counts : (before, after) array: the rows that went from each to each.
    unplaced : For each present cluster, its rows that had no earlier cluster or lie far from all.
    moved : The rows whose id changed.
    next_id : The lowest id above all that were ever used. An id is never used again.
    """

    before: Ints = attrs.field(converter=frozen_ints, repr=False)
    after: Ints = attrs.field(converter=frozen_ints, repr=False)
    counts: Ints = attrs.field(converter=frozen_ints)
    unplaced: Ints = attrs.field(converter=frozen_ints, repr=False)
    moved: Ints = attrs.field(converter=frozen_ints, repr=False)
    next_id: int = attrs.field(repr=False)

    @property
    def split(self) -> dict[int, tuple[int, ...]]:
        """Each earlier cluster that supplies most of the rows of several present ones."""
        sizes = self.counts.sum(axis=0) + self.unplaced
        return _several(self.before, self.after, 2 * self.counts > sizes)

    @property
    def merged(self) -> dict[int, tuple[int, ...]]:
        """Each present cluster that took most of the rows of several earlier ones."""
        return _several(self.after, self.before, self.counts.sum(axis=1) < 2 * self.counts.T)

    @property
    def new(self) -> tuple[int, ...]:
        """The ids that are used for the first time."""
        return tuple(np.setdiff1d(self.after, self.before).tolist())

    @property
    def retired(self) -> tuple[int, ...]:
        """The earlier ids that no cluster carries any more."""
        return tuple(np.setdiff1d(self.before, self.after).tolist())

    @property
    def flows(self) -> list[dict[str, int]]:
        """`counts` as records of `before`, `after` and `rows`, for `pandas.DataFrame`."""
        return [
            {"before": int(self.before[i]), "after": int(self.after[j]), "rows": int(rows)}
            for (i, j), rows in np.ndenumerate(self.counts)
            if rows
        ]


def _several(owners: Ints, parts: Ints, holds: Bools) -> dict[int, tuple[int, ...]]:
    return {
        int(owner): tuple(parts[row].tolist())
        for owner, row in zip(owners, holds, strict=True)
        if row.sum() > 1
    }
