"""The numbers of clusters that are allowed, and those among them that are tried."""

import math
from collections.abc import Iterable
from numbers import Integral
from typing import NamedTuple

from clustevo.errors import InputError
from clustevo.methods.inputs import check_positive

MOST_AUTOMATIC = 300
_ROWS_PER_CLUSTER = 5
_ALL_TRIED = 10
_STEP = 1.25


class CountRequest(NamedTuple):
    """The numbers of clusters that the user allows, in rising order."""

    allowed: list[int]
    automatic: bool = False

    @classmethod
    def of(cls, n_clusters: object) -> "CountRequest":
        if isinstance(n_clusters, str) and n_clusters == "auto":
            return cls(list(range(1, MOST_AUTOMATIC + 1)), automatic=True)
        if isinstance(n_clusters, Integral):
            return cls([check_positive("n_clusters", n_clusters)])
        if isinstance(n_clusters, Iterable) and not isinstance(n_clusters, str):
            counts = sorted({check_positive("Each of n_clusters", count) for count in n_clusters})
            if isinstance(n_clusters, tuple) and len(counts) == 2:  # As users write "from, to".
                counts = list(range(counts[0], counts[1] + 1))
            if counts:
                return cls(counts)
        raise InputError(
            "n_clusters must be 'auto', an integer of at least 1, or a range such as range(2, 9), "
            f"not {n_clusters!r}."
        )

    def feasible(self, n_rows: int, n_distinct: int) -> list[int]:
        """Those that so many rows can fill, and at least the first."""
        most = n_distinct
        if self.automatic:
            most = min(max(n_rows // _ROWS_PER_CLUSTER, min(n_rows // 2, 4)), most)
        return [count for count in self.allowed if count <= most] or self.allowed[:1]

    def first_tried(self, counts: list[int]) -> list[int]:
        """All of `counts` that the user listed; of automatic ones, fewer as they grow."""
        if not self.automatic:
            return counts
        grid = list(range(1, _ALL_TRIED + 1))
        while grid[-1] < counts[-1]:
            grid.append(math.ceil(grid[-1] * _STEP))
        return [count for count in counts if count in grid or count == counts[-1]]
