"""The test of each split, so that a skewed cluster is not cut in pieces."""

import numpy as np
from numpy.random import Generator
from scipy.special import logsumexp

from clustevo.kit.arrays import Bools, Floats, Labels
from clustevo.kit.neighbours import nearest
from clustevo.kit.partitions import canonical
from clustevo.methods.robust.structure import structure_score
from clustevo.models.logarithms import Logarithms

_MOST_COLUMNS, _ROWS_PER_COLUMN = 30, 10
_SLACK = 0.05  # In log-likelihood for each row, as a logarithm never makes a perfect bell.


def join_pieces(X: Floats, labels: Labels, rng: Generator) -> Labels:
    """`labels`, with clusters joined that are the core and the tail of one skewed cluster.

    Finding no valley would not be reason enough, since real classes overlap. Two clusters that
    touch are joined only if together they have no structure and are clearly skewed, and one bell in
    logarithms explains them as well as two bells do, in logarithms or not. At least two are left.
    """
    X = X[:, X.max(axis=0) > X.min(axis=0)]
    if not 0 < X.shape[1] <= _MOST_COLUMNS or labels.max() < 2:
        return labels
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    neighbours = nearest(X, X, min(6, len(X))).indices
    margins: dict[tuple[bytes, bytes], float] = {}
    while labels.max() >= 2:
        ends = np.sort(np.broadcast_arrays(labels[:, None], labels[neighbours]), axis=0)
        pairs = np.unique(ends[:, ends[0] != ends[1]], axis=1).T
        found = []
        for first, second in pairs:
            one, other = labels == first, labels == second
            if (key := (one.tobytes(), other.tobytes())) not in margins:
                margins[key] = _margin_of_one(X[one | other], one[one | other], rng)
            found.append(margins[key])
        if max(found, default=0) <= 0:
            break
        first, second = pairs[np.argmax(found)]
        labels = canonical(np.where(labels == second, first, labels))
    return labels


def _margin_of_one(X: Floats, is_first: Bools, rng: Generator) -> float:
    """By how much one skewed cluster beats two clusters, in log-likelihood for each row."""
    if len(X) < _ROWS_PER_COLUMN * X.shape[1]:
        return -np.inf
    centred = X - X.mean(axis=0)
    X = centred * np.where((centred**3).mean(axis=0) < 0, -1, 1)
    logarithms = Logarithms.of_skewed(X)
    if not len(logarithms.columns):
        return -np.inf
    logged = logarithms.transform(X)
    stretch = -(logged[:, logarithms.columns].mean(axis=0) + np.log(logarithms.shifts)).sum()
    whole, parts = [np.ones(len(X), bool)], [is_first, ~is_first]
    one = _log_likelihood(logged, whole) + stretch
    margin = min(
        one - _log_likelihood(X, parts), one - _log_likelihood(logged, parts) - stretch + _SLACK
    )
    return -np.inf if margin > 0 and structure_score(X, rng) > 0 else margin


def _log_likelihood(X: Floats, parts: list[Bools]) -> float:
    """The mean log-density of a mixture with a Gaussian for each part, after AIC."""
    n_rows, n_columns = X.shape
    floor = 1e-4 * np.diag(X.var(axis=0) + 1e-12)
    densities = []
    for part in parts:
        centred = X - X[part].mean(axis=0)
        scatter = centred[part].T @ centred[part] + np.cov(X.T)  # One more row, for small parts.
        covariance = scatter / (part.sum() + 1) + floor
        distances = (centred @ np.linalg.inv(covariance) * centred).sum(axis=1)
        densities.append(np.log(part.mean()) - (distances + np.linalg.slogdet(covariance)[1]) / 2)
    price = len(parts) * (n_columns + 1) * (n_columns + 2) / (2 * n_rows)
    return float(logsumexp(densities, axis=0).mean() - price)
