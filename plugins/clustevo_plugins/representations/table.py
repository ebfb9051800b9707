"""Representations for tables of amounts, counts, ratings and categories."""

import attrs
import numpy as np
from numpy.random import Generator

from clustevo.kit import fields
from clustevo.kit.arrays import Floats
from clustevo.kit.dependence import Dependence, related_columns
from clustevo.kit.discrete import binary_columns
from clustevo.models.logarithms import Logarithms
from clustevo.models.scaling import Scaling
from clustevo.models.transforms import Steps


@attrs.frozen
class Related:
    """The columns as they are, less the few-valued ones that are independent of the rest."""

    def fit(self, data: Floats, rng: Generator) -> Scaling:
        columns = related_columns(data)
        return Scaling(columns, np.zeros(len(columns)), np.ones(len(columns)))


@attrs.frozen
class Table:
    """Z-scores, of the logarithm where a column is skewed, and categories weighted by their use.

    Two rows that differ in a category are √2 × `category_weight` apart in it, times the root of
    its strongest association (Cramér's V) with another variable. So a rare level is no outlier, and
    many levels count for no more than two. Few-valued columns that are independent of the rest are
    left out, unless all are.
    """

    category_weight: float = fields.real(1.0, low=0, above=True)

    def fit(self, data: Floats, rng: Generator) -> Steps:
        logarithms, dependence = Logarithms.of_skewed(data), Dependence.of(data)
        logged, is_binary = logarithms.transform(data), binary_columns(data)
        standard = Scaling.standard(logged)
        units = np.ones(data.shape[1])
        units[standard.columns] = standard.units
        for group, strength in zip(dependence.variables, dependence.strongest, strict=True):
            if is_binary[group[0]]:
                # A lone indicator has no second one to add to the distance.
                squared = (strength or 1.0) * (2 if len(group) == 1 else 1)
                units[group] = 1 / (self.category_weight * np.sqrt(squared))
        columns = np.setdiff1d(standard.columns, np.flatnonzero(dependence.unrelated))
        columns = columns if len(columns) else standard.columns
        return Steps((logarithms, Scaling(columns, logged.mean(axis=0)[columns], units[columns])))
