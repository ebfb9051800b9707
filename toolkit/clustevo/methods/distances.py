"""Coordinates for rows of which only distances are known: classical multidimensional scaling.

References
----------
Gower (1968), "Adding a point to vector diagrams in multivariate analysis", places further rows.
de Silva and Tenenbaum (2003), "Global versus local methods in nonlinear dimensionality reduction",
embed a few landmarks only, and measure a graph by its shortest paths.
"""

from typing import Any, NamedTuple

import attrs
import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, dense, is_sparse
from clustevo.kit.projection import leading_eigenpairs
from clustevo.models.scaling import Scaling
from clustevo.models.transforms import DistancesTo, NearestFitted, pairwise
from clustevo.protocols.components import Transform

_AXES = 32
_LANDMARKS = 200
_MATRIX_ROWS = 5_000  # Up to here, clusterers get every distance (200 MB).


class Embedded(NamedTuple):
    """The transforms in turn, the rows' coordinates, and their distances unless too many."""

    transforms: list[Transform]
    points: Floats
    distances: Floats | None


def embed_distances(X: Any, rows: Ints, metric: Any) -> Embedded:
    """Embed `rows` of `X`: features under `metric`, or a dense or sparse matrix of distances."""
    if metric == "precomputed" and is_sparse(X):
        return _embed_graph(X, rows)
    few = len(rows) <= _MATRIX_ROWS
    if metric == "precomputed":
        landmarks = rows if few else rows[_landmarks(len(rows))]
        among = np.asarray(X[np.ix_(landmarks, landmarks)], np.float64)
        scaling = _classical_scaling(among, landmarks)
        return Embedded(
            [scaling], _placed(scaling, X[np.ix_(rows, landmarks)]), among if few else None
        )
    chosen = _landmarks(len(rows))
    measure = DistancesTo(dense(X[rows[chosen]]), metric)
    distances = _checked(pairwise(X[rows], None, metric)) if few else None
    reach = _checked(measure.transform(X[rows])) if distances is None else distances[:, chosen]
    scaling = _classical_scaling(reach[chosen], np.arange(len(chosen)))
    return Embedded([measure, scaling], _placed(scaling, reach), distances)


def _embed_graph(graph: Any, rows: Ints) -> Embedded:
    """By shortest paths. Rows that no path joins are twice as far apart as any that one does."""
    n_rows = graph.shape[0]
    _, firsts, sizes = np.unique(
        connected_components(graph, directed=False)[1], return_index=True, return_counts=True
    )
    landmarks = np.union1d(_landmarks(n_rows), firsts[np.argsort(-sizes)[:_LANDMARKS]])
    few = n_rows <= _MATRIX_ROWS and len(rows) <= _MATRIX_ROWS
    paths = dijkstra(graph, directed=False, indices=None if few else landmarks)
    unjoined = np.isinf(paths)
    paths[unjoined] = 2 * paths.max(where=~unjoined, initial=0) or 1.0
    reach = (paths[landmarks] if few else paths).T
    n_axes = _AXES + len(sizes) - 1  # Each further component needs an axis of its own.
    scaling = _classical_scaling(reach[landmarks], np.arange(len(landmarks)), n_axes)
    fitted = NearestFitted(_placed(scaling, reach))
    return Embedded([fitted], fitted.coordinates[rows], paths[np.ix_(rows, rows)] if few else None)


def _landmarks(n_rows: int) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(n_rows)[:_LANDMARKS])


def _classical_scaling(distances: Floats, columns: Ints, n_axes: int = _AXES) -> Scaling:
    """From the distances among landmarks, a map of any row's distances to them, in `columns`."""
    products = distances**2
    means = products.mean(axis=0)
    products -= means
    products -= products.mean(axis=1, keepdims=True)
    spreads, directions = leading_eigenpairs(products / -2, n_axes)
    axes = (directions - directions.mean(axis=0)) / (-2 * np.sqrt(spreads.clip(1e-300)))
    return Scaling(columns, means, np.ones(len(columns)), axes, "precomputed")


def _placed(scaling: Scaling, reach: Floats) -> Floats:
    """The coordinates of rows whose distances to the landmarks alone are `reach`."""
    return attrs.evolve(scaling, columns=np.arange(reach.shape[1])).transform(reach)


def _checked(distances: Floats) -> Floats:
    if not (usable := np.isfinite(distances) & (distances >= 0)).all():
        found = distances[~usable][0]
        raise InputError(f"The metric must return finite distances of at least 0, not {found}.")
    return distances
