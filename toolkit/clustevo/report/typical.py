"""Each cluster's most typical rows."""

from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from clustevo.kit.arrays import Floats, Ints, dense, is_sparse
from clustevo.methods.fitted import Fitted
from clustevo.report.strata import Strata
from clustevo.report.variables import Variables

_TYPICAL_ROWS = 5
_CANDIDATE_ROWS = 1_000
_EMPTY_COST = 2.0  # In standard deviations.


def typical_rows(model: Fitted, variables: Variables, strata: Strata) -> list[tuple[int, ...]]:
    """Of each cluster's surer half, the rows nearest its centre. Of a large one, of a sample."""
    features = [
        (variable.kind == "category", values, float(np.nanstd(values)) or 1.0)
        for variable in variables.narrow
        if variable.feature is not False
        for values in [variable.read()]
    ]
    typical = []
    for members in strata.members:
        rows = np.sort(members[:_CANDIDATE_ROWS])
        distances = np.zeros(len(rows))
        if variables.wide is not None:
            distances += _wide_distances(variables.wide, rows, model.metric)
        for categorical, values, spread in features:
            distances += _column_distances(values[rows], spread, categorical=categorical)
        confidence = model.confidence_[rows].round(2)
        order = np.lexsort((-confidence, distances, confidence < np.median(confidence)))
        typical.append(tuple(rows[order[:_TYPICAL_ROWS]].tolist()))
    return typical


def _column_distances(values: Floats, spread: float, *, categorical: bool) -> Floats:
    filled, distances = ~np.isnan(values), np.full(len(values), _EMPTY_COST)
    if categorical:
        codes = values[filled].astype(np.int64)
        distances[filled] = 1 - np.bincount(codes)[codes] / len(values)
    elif filled.any():
        distances[filled] = np.abs(values[filled] - np.median(values[filled])) / spread
    return distances


def _wide_distances(matrix: Any, rows: Ints, metric: object) -> Floats:
    block = matrix[rows]
    if metric == "precomputed":  # A sparse graph lists near rows, so a central one is listed often.
        among = dense(block[:, rows])
        return np.asarray(-(among > 0).mean(axis=0) if is_sparse(block) else among.mean(axis=0))
    block = block if is_sparse(block) else np.nan_to_num(block.astype(np.float64))
    block = normalize(block) if metric == "cosine" else block
    centre = dense(block.mean(axis=0)).ravel()
    if not is_sparse(block):
        return np.asarray(np.linalg.norm(block - centre, axis=1))
    squares = dense(block.power(2).sum(axis=1)).ravel() - 2 * block @ centre + centre @ centre
    # An empty row is near every sparse centre, and typical of none.
    return np.where(np.diff(block.indptr) > 0, np.sqrt(squares.clip(0)), np.inf)
