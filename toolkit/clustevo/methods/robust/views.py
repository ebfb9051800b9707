"""The coordinates in which the data is clustered: one set, or two if its units are in doubt."""

from typing import Any

import numpy as np
from numpy.random import Generator

from clustevo.kit.arrays import Ints
from clustevo.kit.outliers import far_outliers
from clustevo.methods.data import Data
from clustevo.methods.inputs import too_few_rows
from clustevo.methods.representations import Represented, candidates_for, represent
from clustevo.methods.robust import representatives
from clustevo.methods.robust.recipe import Recipe

View = Represented


def views_of(data: Data, least_k: int, recipe: Recipe, rng: Generator) -> list[View]:
    """The views worth trying, all of the same rows, which number at least `least_k` distinct."""
    X = data.X
    n_rows = X.shape[0]
    rows = representatives.draw(n_rows, max(recipe.max_rows, 2 * least_k), rng)
    twins = representatives.first_twins(X[rows])
    if len(np.unique(twins)) < least_k:  # The draw may have missed the few rows that differ.
        rows = np.union1d(rows, _distinct_rows(X, least_k))
        twins = representatives.first_twins(X[rows])
    was_drawn, kept = len(rows) < n_rows, representatives.thinned(twins)
    rows, twins = rows[kept], twins[kept]

    candidates = candidates_for(data, recipe.representations, recipe.scale, rows)
    # Z-scores come last. They show an outlier in any column, whatever its units.
    first_look, n_seen = represent(candidates[-1], data, rows, rng), len(rows)
    ordinary = ~far_outliers(first_look.sample.X)
    if not ordinary.all() and len(np.unique(twins[ordinary])) >= least_k:
        rows = rows[ordinary]
        candidates = candidates_for(data, recipe.representations, recipe.scale, rows)
        first_look, n_seen = represent(candidates[-1], data, rows, rng), len(rows)
    if was_drawn:
        rare = representatives.rare_rows(X, first_look.transform, first_look.sample, rng)
        rows = np.union1d(rows, rare)
    views = [represent(candidate, data, rows, rng) for candidate in candidates[:-1]]
    return [
        *views,
        first_look if len(rows) == n_seen else represent(candidates[-1], data, rows, rng),
    ]


def _distinct_rows(X: Any, count: int) -> Ints:
    distinct = np.unique(representatives.first_twins(X))
    if len(distinct) < count:
        raise too_few_rows(count, len(distinct), X.shape[0])
    return distinct[:count]
