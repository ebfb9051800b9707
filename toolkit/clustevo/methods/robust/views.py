"""The coordinates in which the data is clustered: one set, or two if its units are in doubt."""

import math
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.random import Generator

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, is_sparse
from clustevo.kit.outliers import far_outliers
from clustevo.kit.projection import leading_eigenpairs
from clustevo.methods.inputs import too_few_rows
from clustevo.methods.robust import representatives
from clustevo.methods.robust.recipe import Recipe
from clustevo.models.scaling import LIKE_UNITS, Scaling, spread_ratio
from clustevo.values.constraints import Constraints
from clustevo.values.sample import Sample

WIDE_COLUMNS = 1_024
_PROJECTED_COLUMNS = 128
_EMBEDDED_COLUMNS = 32
_MIXED_UNITS = 10.0  # From this `spread_ratio`, z-scores are the likelier view.
_FAVOUR, _MOST_POWERS = 3.0, 3


class View(NamedTuple):
    """The representative rows in one choice of units, and that choice's head start in score."""

    scaling: Scaling
    sample: Sample
    favour: float


def views_of(
    X: Any, constraints: Constraints, least_k: int, recipe: Recipe, rng: Generator
) -> list[View]:
    """The views worth trying, all of the same rows, which number at least `least_k` distinct."""
    n_rows = X.shape[0]
    rows = representatives.draw(n_rows, max(recipe.max_rows, 2 * least_k), rng)
    twins = representatives.first_twins(X[rows])
    if len(np.unique(twins)) < least_k:  # The draw may have missed the few rows that differ.
        rows = np.union1d(rows, _distinct_rows(X, least_k))
        twins = representatives.first_twins(X[rows])
    was_drawn, kept = len(rows) < n_rows, representatives.thinned(twins)
    rows, twins = rows[kept], twins[kept]

    def sample(scaling: Scaling, rows: Ints) -> Sample:
        given = X[np.ix_(rows, rows)] if recipe.metric == "precomputed" else None
        return Sample(scaling.transform(X[rows]), rows, constraints.take(rows, n_rows), given)

    scalings = _scalings(X, rows, recipe)
    # Z-scores come last. They show an outlier in any column, whatever its units.
    first_look = sample(scalings[-1][0], rows)
    ordinary = ~far_outliers(first_look.X)
    if not ordinary.all() and len(np.unique(twins[ordinary])) >= least_k:
        rows = rows[ordinary]
        scalings = _scalings(X, rows, recipe)
        first_look = sample(scalings[-1][0], rows)
    if was_drawn:
        rows = np.union1d(rows, representatives.rare_rows(X, scalings[-1][0], first_look, rng))
    return [View(scaling, sample(scaling, rows), favour) for scaling, favour in scalings]


def _distinct_rows(X: Any, count: int) -> Ints:
    distinct = np.unique(representatives.first_twins(X))
    if len(distinct) < count:
        raise too_few_rows(count, len(distinct), X.shape[0])
    return distinct[:count]


def _scalings(X: Any, rows: Ints, recipe: Recipe) -> list[tuple[Scaling, float]]:
    if recipe.metric == "precomputed":
        return [(_embedding(X[np.ix_(rows, rows)], rows), 0.0)]
    drawn = X[rows]
    if is_sparse(drawn) and drawn.shape[1] <= WIDE_COLUMNS:
        drawn = drawn.toarray()
    if recipe.scale != "auto":
        choices = [(bool(recipe.scale), 0.0)]
    elif (
        recipe.metric == "cosine" or is_sparse(drawn) or (ratio := spread_ratio(drawn)) < LIKE_UNITS
    ):
        choices = [(False, 0.0)]
    elif ratio < _MIXED_UNITS:
        choices = [(False, _FAVOUR), (True, 0.0)]
    else:  # The more powers of ten lie between the columns, the less their units can mean.
        choices = [(False, 0.0), (True, _FAVOUR * min(math.log10(ratio), _MOST_POWERS))]
    return [(_scaling(drawn, scaled, recipe), favour) for scaled, favour in choices]


def _scaling(X: Any, scaled: bool, recipe: Recipe) -> Scaling:
    if is_sparse(X) and scaled:
        raise InputError(
            f"scale=True would make {X.shape[1]} sparse columns dense. Leave it at 'auto', and "
            "weight the columns first, as with TF-IDF."
        )
    scaling = Scaling.standard(X) if scaled else Scaling.none(X)
    if X.shape[1] <= WIDE_COLUMNS:
        return attrs.evolve(scaling, metric=recipe.metric)
    # Imported here, as few fits need them.
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    if not (is_sparse(X) or scaled or recipe.metric == "cosine"):
        scaling = attrs.evolve(scaling, offsets=X.mean(axis=0))
    points = X if is_sparse(X) else scaling.transform(X)
    if recipe.metric == "cosine":
        points = normalize(points)
    axes = randomized_svd(points, _PROJECTED_COLUMNS, n_iter=2, random_state=0)[2]
    return attrs.evolve(scaling, axes=axes.T, metric=recipe.metric)


def _embedding(distances: Floats, rows: Ints) -> Scaling:
    """Classical multidimensional scaling, with Gower's formula for placing further rows."""
    products = distances**2
    means = products.mean(axis=0)
    products -= means
    products -= products.mean(axis=1, keepdims=True)
    spreads, directions = leading_eigenpairs(products / -2, _EMBEDDED_COLUMNS)
    axes = (directions - directions.mean(axis=0)) / (-2 * np.sqrt(spreads.clip(1e-300)))
    return Scaling(rows, means, np.ones(len(rows)), axes, "precomputed")
