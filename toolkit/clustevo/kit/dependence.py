"""How far each few-valued variable of a table goes with the other variables."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtrc

from clustevo.kit.arrays import Bools, Floats, Ints
from clustevo.kit.discrete import (
    MOST_VARIABLES,
    binary_columns,
    is_few_valued,
    jittered,
    level_codes,
    variables,
)
from clustevo.kit.valleys import valley_in_columns

_SIGNIFICANCE = 0.01  # For the whole table.
_BINS = (2, 4, 8)  # Coarse bins find a trend in few rows, and fine ones any other dependence.
_LEVELS_PER_BIN = 4
_NEGLIGIBLE, _WEAK = 0.1, 0.5
_SOME_VALUES, _ROWS_PER_VALUE, _NO_VALLEY = 40, 5, 2.0


class Dependence(NamedTuple):
    """The variables of a table, and the strength of the association of each pair.

    Attributes
    ----------
    variables : The columns of each variable.
    categories : Whether each variable is a category, given by indicators.
    few_valued : Whether each variable is a category, or a number with few values.
    strengths : Cramér's V of each few-valued variable with each other variable, less what chance
        gives. It is 0 unless a chi-squared test finds it, allowing for the number of pairs.
    """

    variables: list[Ints]
    categories: Bools
    few_valued: Bools
    strengths: Floats

    @classmethod
    def of(cls, X: Floats) -> Self:
        """The dependence in `X`. In a table of very many variables, none counts as few-valued."""
        groups = variables(X)
        narrow = len(groups) <= MOST_VARIABLES
        few = np.array([narrow and _is_coarse(X[:, group[0]]) for group in groups])
        strengths = np.zeros((few.sum(), len(groups)))
        if few.any():
            codes = [(level_codes(X[:, group]), len(group) == 1) for group in groups]
            for n_bins in _BINS:
                bins = np.array([_binned(each, n_bins, ordered=one) for each, one in codes])
                strengths = np.maximum(strengths, _cramers_v(bins, np.flatnonzero(few)))
        return cls(groups, binary_columns(X)[[group[0] for group in groups]], few, strengths)

    @property
    def strongest(self) -> Floats:
        """The strongest association of each few-valued variable, and 1 for each other variable."""
        strongest = np.ones(len(self.variables))
        strongest[self.few_valued] = self.strengths.max(axis=1)
        return strongest

    @property
    def unrelated(self) -> Bools:
        """For each column, whether its variable is few-valued and independent of the rest.

        A table's only category counts too if its association is weak: it says little, and would
        cut every cluster in parts.
        """
        alone = self.strongest < _NEGLIGIBLE
        if (self.categories & ~alone).sum() == 1:
            alone |= self.categories & (self.strongest < _WEAK)
        return np.repeat(alone, [len(group) for group in self.variables])


def related_columns(X: Floats) -> Ints:
    """The columns of `X`, less the few-valued ones that are independent of the rest.

    Such a column has perfect gaps, and says nothing of the rows. If no others vary, all are kept.

    >>> size = np.arange(40.0)
    >>> related_columns(np.column_stack([size, size % 2, size > 20])).tolist()
    [0, 2]
    """
    varies = X.max(axis=0) > X.min(axis=0)
    unrelated = Dependence.of(X).unrelated & varies
    return np.flatnonzero(~unrelated | (unrelated == varies).all())


def _is_coarse(column: Floats) -> bool:
    """Whether a column is few-valued, or has some more values and no valley, as years do."""
    if len(np.unique(column)) > min(_SOME_VALUES, len(column) / _ROWS_PER_VALUE):
        return is_few_valued(column)
    spread = jittered(column, np.random.default_rng(0))[:, None]
    return is_few_valued(column) or valley_in_columns(spread) < _NO_VALLEY


def _binned(codes: Ints, n_bins: int, *, ordered: bool) -> Ints:
    """Codes pooled in bins of about equal size. Of a category, only the rarest are pooled."""
    counts = np.bincount(codes)
    if not ordered:
        bins = np.argsort(np.argsort(-counts, kind="stable")).clip(max=_LEVELS_PER_BIN * n_bins)
    elif len(counts) > n_bins:
        bins = ((counts.cumsum() - counts / 2) * n_bins / len(codes)).astype(np.int64)
    else:
        return codes
    return np.unique(bins, return_inverse=True)[1][codes]


def _cramers_v(bins: Ints, chosen: Ints) -> Floats:
    """The strengths of the `chosen` rows of a (variables, rows) array with all of its rows."""
    n_rows, widths = bins.shape[1], bins.max(axis=1) + 1
    starts = widths.cumsum() - widths
    indicators = np.zeros((n_rows, widths.sum()), np.float32)
    indicators[np.arange(n_rows), bins + starts[:, None]] = 1
    observed = (indicators.T @ indicators).astype(float)
    expected = np.outer(observed.diagonal(), observed.diagonal()) / n_rows
    # Pearson's statistic overstates rare pairs of levels, and the likelihood ratio small tables.
    pearson, ratio = (
        np.add.reduceat(np.add.reduceat(cells, starts)[chosen], starts, axis=1)
        for cells in (
            (observed - expected) ** 2 / expected,
            2 * observed * np.log(observed.clip(1) / expected),
        )
    )
    freedom = np.outer(widths[chosen] - 1, widths - 1).clip(1)
    found = chdtrc(freedom, np.minimum(pearson, ratio).clip(0)) < _SIGNIFICANCE / pearson.size
    found[np.arange(len(chosen)), chosen] = False
    most = n_rows * (np.minimum.outer(widths[chosen], widths) - 1).clip(1)
    return np.asarray(np.sqrt((pearson - freedom).clip(0) / most) * found)
