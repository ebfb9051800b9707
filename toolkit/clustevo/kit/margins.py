"""Monotone changes of single columns that make them more like a bell."""

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from clustevo.kit.arrays import Floats

_ROWS = 400  # So many quantiles decide on a column's shape.
_LEAST_GAIN = 0.05  # In log-likelihood for each row.
_BOUNDED_GAIN = 0.1  # More, as two clusters also gain from being taken for a U.
_CURVE_ROWS, _CURVE_COLUMNS = 100, 25
_CURVE_GAIN, _EVEN = 0.5, 1.7


def normal_scores(X: Floats, rng: Generator) -> Floats:
    """Each column's ranks as quantiles of the standard normal law, with ties broken at random."""
    scores = np.empty(X.shape[::-1])
    shuffled = rng.permuted(np.broadcast_to(np.arange(len(X)), scores.shape), axis=1)
    order = np.take_along_axis(X.T, shuffled, axis=1).argsort(axis=1)
    quantiles = ndtri((np.arange(len(X)) + 0.5) / len(X))
    np.put_along_axis(scores, np.take_along_axis(shuffled, order, axis=1), quantiles, axis=1)
    return scores.T


def bell_shaped(X: Floats) -> Floats:
    """Z-scores of columns that vary, after the change under which each is likeliest to be normal.

    The changes are Johnson's (1949): a logarithm for skew to either side, the inverse hyperbolic
    sine for heavy tails, and the logit for a box or a U. They are too stiff to fill a valley.
    """
    ordered = np.sort(X, axis=0)
    n_rows, low, width = len(X), ordered[0], ordered[-1] - ordered[0]
    shares, ordered = (X - low) / width, (ordered - low) / width
    edge = max(round(n_rows**0.5 / 3), 1)
    shape = np.array(
        [
            ordered[edge],
            1 - ordered[-1 - edge],
            ordered[n_rows // 2],
            ordered[3 * n_rows // 4] - ordered[n_rows // 4],
        ]
    ).clip(1e-12)
    few = ordered[np.linspace(0, n_rows - 1, min(n_rows, _ROWS)).astype(int)]
    costs = [np.log(few.std(axis=0)) - _LEAST_GAIN - 2 / n_rows]
    for change in _CHANGES:
        changed, slopes = _changed(change, few, shape)
        cost = np.log(changed.std(axis=0)) - np.log(slopes).mean(axis=0)
        costs.append(cost + _BOUNDED_GAIN * (change == "logit"))
    best = np.argmin(costs, axis=0)
    for index, change in enumerate(_CHANGES, start=1):
        chosen = best == index
        shares[:, chosen] = _changed(change, shares[:, chosen], shape[:, chosen])[0]
    return np.asarray((shares - shares.mean(axis=0)) / shares.std(axis=0))


_CHANGES = ("log", "reflected log", "logit", "asinh")


def _changed(change: str, shares: Floats, shape: Floats) -> tuple[Floats, Floats]:
    """Values from 0 to 1 after `change`, and its slope at each."""
    below, above, median, quartile_range = shape
    up, down = shares + below, 1 - shares + above
    match change:
        case "log":
            return np.log(up), 1 / up
        case "reflected log":
            return -np.log(down), 1 / down
        case "logit":
            return np.log(up / down), 1 / up + 1 / down
    centred = shares - median
    return np.arcsinh(centred / quartile_range), 1 / np.hypot(centred, quartile_range)


def straightened(scores: Floats) -> Floats:
    """Z-scores, with each column that is a smooth curve of one other replaced by its scatter.

    That is a shear, which changes no density and so fills no valley. But a bent cloud seen from the
    side seems to have one. Clusters also lie along a curve, but do not scatter evenly about it.
    """
    n_rows, n_columns = scores.shape
    if n_rows < _CURVE_ROWS or not 1 < n_columns <= _CURVE_COLUMNS:
        return scores
    best, most = scores, 0.0
    for driver in scores.T:
        basis = np.linalg.qr(np.polynomial.legendre.legvander(driver / abs(driver).max(), 7))[0]
        scatter = scores - basis @ (basis.T @ scores)
        about_line = 1 - (driver @ scores / n_rows) ** 2
        gains = np.log(about_line.clip(1e-12) / scatter.var(axis=0).clip(1e-12))
        stretches = np.array_split(scatter[driver.argsort()], min(n_rows // 25, 8))
        spreads = np.array([each.std(axis=0) for each in stretches])
        bent = (gains > _CURVE_GAIN) & (spreads.max(axis=0) < _EVEN * spreads.min(axis=0))
        if gains[bent].sum() > most:
            best, most = np.where(bent, scatter, scores), gains[bent].sum()
    return best
