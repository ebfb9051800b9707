"""Filling empty cells from the rows that are nearest by the other cells.

This is nearest-neighbour hot-deck imputation. A mean would pile rows up between the clusters.
"""

from collections.abc import Iterator
from typing import Any, Self

import attrs
import numpy as np

from clustevo.kit.arrays import Bools, Floats, Ints, frozen_bools, frozen_floats
from clustevo.kit.neighbours import smallest
from clustevo.values.tags import tagged

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 1_000, 50, 1 << 17
_BLOCK_ROWS = 1_024


@tagged("Donors")
@attrs.frozen(eq=False)
class Donors:
    """Complete rows, in random order, and which of their columns are a category's indicators."""

    rows: Floats = attrs.field(converter=frozen_floats)
    indicators: Bools = attrs.field(converter=frozen_bools)

    @classmethod
    def of(cls, X: Any, indicators: Bools) -> Self:
        """A fixed draw from `X`, whose own empty numbers (NaN) are filled from each other."""
        count = min(max(_MOST_CELLS // X.shape[1], _FEWEST_ROWS), _MOST_ROWS, len(X))
        rows = np.array(X[np.random.default_rng(0).choice(len(X), count, replace=False)], float)
        if not (empty := np.isnan(rows)).any():
            return cls(rows, indicators)
        from sklearn.impute import KNNImputer  # Slow to import, and few fits need it.

        rows = rows[empty.mean(axis=1) <= max(0.5, np.median(empty.mean(axis=1)))]
        if (unseen := np.isnan(rows).all(axis=0)).any():
            rows = np.vstack([rows, X[np.unique(np.isnan(X[:, unseen]).argmin(axis=0))]])
        origin, units = np.nanmean(rows, axis=0), _units(rows, indicators)
        filled = KNNImputer(n_neighbors=1).fit_transform((rows - origin) / units)
        filled = np.where(indicators, 0, filled * units + origin)
        return cls(np.where(np.isnan(rows), filled, rows), indicators)

    def fill(self, X: Floats) -> Floats:
        """`X` with its nearest donor's number in each empty cell. An empty category is zeros."""
        donated = np.where(self.indicators, 0, self.rows)[self._nearest(X, 1)[:, 0]]
        return np.where(np.isnan(X), donated, X)

    def completions(self, X: Floats, count: int) -> Iterator[Floats]:
        """`X` as each of a row's `count` nearest donors would complete it, categories and all."""
        for donors in self._nearest(X, count).T:
            yield np.where(np.isnan(X), self.rows[donors], X)

    def _nearest(self, X: Floats, count: int) -> Ints:
        origin, units = self.rows.mean(axis=0), _units(self.rows, self.indicators)
        donors, found = (self.rows - origin) / units, []
        terms = np.hstack([donors**2, -2 * donors]).T
        for start in range(0, len(X), _BLOCK_ROWS):
            block = (X[start : start + _BLOCK_ROWS] - origin) / units
            # Squared distances over the cells that a row has, less a constant for the row.
            squared = np.hstack([~np.isnan(block), np.nan_to_num(block)]) @ terms
            every = np.arange(len(block)), np.arange(len(donors))
            found.append(smallest(squared.round(9), *every, count).indices)
        return np.concatenate(found)


def _units(rows: Floats, indicators: Bools) -> Floats:
    """In these, two different categories are as far apart as two numbers are on average."""
    spreads = np.nanstd(rows, axis=0)
    return np.where(indicators | (spreads == 0), 1.0, spreads)
