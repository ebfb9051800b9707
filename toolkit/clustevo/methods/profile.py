"""What kinds of column a table has, which decides the representations that are worth trying."""

from typing import Any, NamedTuple, Self

import numpy as np

from clustevo.kit.arrays import Floats, Ints, dense
from clustevo.kit.dependence import Dependence
from clustevo.kit.discrete import MOST_VARIABLES, level_codes
from clustevo.methods.robust.repeats import thin_repeats
from clustevo.models.logarithms import Logarithms
from clustevo.models.scaling import WIDE_COLUMNS
from clustevo.values.constraints import Constraints

_ROWS, _GLANCE = 2_000, 100
_CATEGORY_SHARE = 0.1  # Of the variables.
_TILT = 0.6  # A correlation.
_SURE = 3.0  # A z-score.


class Profile(NamedTuple):
    """The traits of a matrix as a table.

    Attributes
    ----------
    unrelated : The few-valued columns that are independent of the others, and of the hints.
    mixed : Categories are a good part of what remains.
    skewed : Some column that remains is far more like a bell in logarithms.
    tilted : Two columns remain, and lie along a slanting line.
    """

    unrelated: tuple[int, ...] = ()
    mixed: bool = False
    skewed: bool = False
    tilted: bool = False

    @classmethod
    def of(cls, X: Any, constraints: Constraints) -> Self:
        """Judges by a fixed draw of the rows."""
        n_rows, n_columns = X.shape
        first = dense(X[:_GLANCE]) if n_columns <= WIDE_COLUMNS else None
        if first is None or (~np.isin(first, (0, 1)).all(axis=0)).sum() > MOST_VARIABLES:
            return cls()
        rows = np.sort(np.random.default_rng(0).choice(n_rows, min(n_rows, _ROWS), replace=False))
        drawn = dense(X[rows]).astype(np.float64)
        drawn = drawn[thin_repeats(drawn)]
        dependence, varies = Dependence.of(drawn), drawn.max(axis=0) > drawn.min(axis=0)
        alone = dependence.unrelated & varies
        kept = varies & ~alone
        suspects = [group for group in dependence.variables if alone[group[0]]]
        if not kept.any() or len(dependence.variables) > MOST_VARIABLES:
            return cls()
        if any(_follows(constraints, X, drawn, group) for group in suspects):
            return cls()
        categories = dependence.categories[[kept[group[0]] for group in dependence.variables]]
        return cls(
            unrelated=tuple(np.flatnonzero(alone).tolist()),
            mixed=bool(categories.mean() > _CATEGORY_SHARE),
            skewed=bool(len(Logarithms.of_skewed(drawn[:, kept]).columns)),
            tilted=bool(kept.sum() == 2 and np.abs(np.corrcoef(drawn[:, kept].T)).min() > _TILT),
        )


def _follows(constraints: Constraints, X: Any, drawn: Floats, group: Ints) -> bool:
    """Whether hinted rows share a variable's value when they share a cluster, beyond chance."""
    hints = constraints.as_pairs(0)
    if not len(pairs := hints.pairs):
        return False
    signs = np.where(hints.must, 1, -1)
    first, second = (dense(X[ends][:, group]) for ends in pairs.T)
    chance = ((np.bincount(level_codes(drawn[:, group])) / len(drawn)) ** 2).sum()
    excess = signs @ ((first == second).all(axis=1) - chance)
    return bool(excess > _SURE * np.sqrt(len(pairs) * chance * (1 - chance)))
