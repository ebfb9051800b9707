"""How surely rows are parted by a valley or a gap, as z-scores against an even density."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy.special import digamma

from clustevo.kit.arrays import Floats, Ints, frozen_floats
from clustevo.kit.centres import cluster_means, kmeans
from clustevo.kit.compiled import kernel
from clustevo.kit.neighbours import nearest
from clustevo.kit.trees import spanning_tree

_COUNTS = (2, 3, 4, 6, 9, 16)
_ROWS_PER_CELL = 5
_LEAST_ROWS = 3
_ICA_STEPS = 20
# Windows on the line from one mean, at 0, to another, at 1: their middles and half-widths.
_MIDDLES, _HALF_WIDTHS, _PEAK = (0.38, 0.5, 0.62), (0.05, 0.12, 0.22), 0.22
_SLIGHT_RISE = 0.02
_SHALLOW = 0.9  # A valley with this share of the peaks' density is none, however many rows show it.
_PROBES, _CIRCLE, _STRAND_PROBES = 300, 24, 1_000


def valleys_between_cells(X: Floats, rng: Generator) -> Iterator[tuple[int, float, float]]:
    """For ever more k-means cells: their number, the surest valley, and how bell-like they are.

    Adjacent cells are projected on Fisher's discriminant. The last figure is the gain for each row
    in log-likelihood of a Gaussian for each cell over one for all, after AIC.
    """
    n_rows, n_columns = X.shape
    white = X / X.std(axis=0)
    for k in _COUNTS:
        if k > max(2, n_rows // max(_ROWS_PER_CELL, k)):
            return
        for space in (X, white):
            labels, centres, _ = kmeans(space, k, rng, n_starts=2 if k < 10 else 1)
            sizes, means = np.bincount(labels), cluster_means(white, labels, k)
            residuals = white - means[labels]
            pooled = residuals.T @ residuals / n_rows + 1e-6 * np.eye(n_columns)
            gain = sizes @ np.log(sizes / n_rows) - (k - 1) * (n_columns + 1)
            surest = 0.0
            for first, second in spanning_tree(centres).edges:
                if min(sizes[first], sizes[second]) >= _LEAST_ROWS:
                    rows = (labels == first) | (labels == second)
                    scatter = residuals[rows].T @ residuals[rows] + n_columns * pooled
                    step = means[second] - means[first]
                    direction = np.linalg.solve(scatter, step)
                    places = (white[rows] - means[first]) @ direction / (step @ direction)
                    surest = max(surest, _valley(places))
            yield k, surest, gain / n_rows - np.linalg.slogdet(pooled)[1] / 2


def valley_in_columns(X: Floats) -> float:
    """The surest valley in any one column, between the two means that fit it best."""
    ordered = np.sort(X.T - X.mean(axis=0)[:, None], axis=1)
    below = np.arange(1, len(X))
    sums = ordered.cumsum(axis=1)[:, :-1]
    cuts = (sums**2 / (below * below[::-1])).argmax(axis=1)
    totals = sums[np.arange(len(sums)), cuts]
    low, high = totals / below[cuts], -totals / below[::-1][cuts]
    places = np.ascontiguousarray((ordered - low[:, None]) / (high - low)[:, None])
    return max(_valley(each) for each in places)


def independent_components(X: Floats, *, orthogonal: bool = True) -> Floats:
    """Uncorrelated columns turned to directions that are far from normal (Hyvärinen, 1999).

    This is FastICA, started from the axes of the fourth moments. Unless they must stay
    `orthogonal`, each direction finds its own best.
    """
    white = X / X.std(axis=0)
    axes = np.linalg.eigh((white * (white**2).sum(axis=1, keepdims=True)).T @ white)[1]
    for _ in range(_ICA_STEPS):
        squashed = np.tanh(white @ axes)
        axes = white.T @ squashed / len(X) - axes * (1 - squashed**2).mean(axis=0)
        left, _, right = np.linalg.svd(axes)
        axes = left @ right if orthogonal else axes / np.linalg.norm(axes, axis=0)
    return np.asarray(white @ axes)


def isolation(X: Floats) -> float:
    """The surest gap between two groups of rows that is wider than any gap inside either."""
    distances = nearest(X[:_PROBES], X, min(_CIRCLE + 1, len(X))).distances.clip(1e-9)
    # Strands side by side have one dimension close up, and two from further off.
    ranks = [rank for rank in (3, _CIRCLE // 2) if 2 * rank < len(X)] or [2]
    doubling = min(np.log(distances[:, 2 * rank] / distances[:, rank]).mean() for rank in ranks)
    dimension = np.clip(math.log(2) / max(doubling, 1e-9), 1, X.shape[1])
    tree = spanning_tree(X)
    least = int(np.clip(len(X) // 6, _LEAST_ROWS, 5))
    return _isolation(tree.edges, frozen_floats(tree.lengths), float(dimension), least)


def strands(X: Floats) -> float:
    """How surely rows in a plane have fewer dimensions close up than from further off.

    So it is with strands side by side. One cloud or curve only ever looks thinner from further off.
    """
    ranks = 2 ** np.arange(1, 6)
    ranks = ranks[ranks <= len(X) // 4]
    distances = nearest(X[:_STRAND_PROBES], X, ranks[-1] + 1).distances[:, ranks].clip(1e-9)
    thinness = np.diff(np.log(distances).mean(axis=0)) / np.diff(digamma(ranks))  # 1 / dimension.
    further = np.minimum.accumulate(thinness[::-1])[::-1].clip(1 / 2)
    rise = (thinness[:-1] / further[1:]).max() - 1 - _SLIGHT_RISE
    return float(rise * 0.75 * len(distances) ** 0.5)


@kernel
def _valley(places: Floats) -> float:
    surest = 0.0
    low, high = (np.abs(places) < _PEAK).sum(), (np.abs(places - 1) < _PEAK).sum()
    for middle in _MIDDLES:
        for half_width in _HALF_WIDTHS:
            between, width = (np.abs(places - middle) < half_width).sum(), _SHALLOW * half_width
            first, second = _drop(low, between, width / _PEAK), _drop(high, between, width / _PEAK)
            # Both sides count, but a slope from one peak alone is no valley.
            surest = max(surest, min((first + second) / 2, 1.4 * min(first, second)))
    return surest


@kernel
def _drop(peak: float, valley: float, width: float) -> float:
    """The root of the deviance of two Poisson counts, if the one over `width` is the thinner."""
    if valley >= peak * width:
        return 0.0
    rate = (peak + valley) / (1 + width)
    deviance = peak * math.log(peak / rate) + valley * math.log(max(valley, 1) / (rate * width))
    return math.sqrt(max(2 * deviance, 0))


@kernel
def _isolation(edges: Ints, lengths: Floats, dimension: float, least: int) -> float:
    n_rows, surest = len(lengths) + 1, 0.0
    parents, sizes, widest = np.arange(n_rows), np.ones(n_rows, np.int64), np.zeros(n_rows)
    for edge in range(len(lengths)):
        first, second = edges[edge]
        while parents[first] != first:
            first = parents[first]
        while parents[second] != second:
            second = parents[second]
        if sizes[first] > sizes[second]:
            first, second = second, first
        if sizes[first] >= least:
            # The chance that one of some exponential volumes is this many times all the others.
            ratio = (lengths[edge] / max(widest[first], widest[second], 1e-9)) ** dimension
            others = min(sizes[first] + sizes[second], 3 * sizes[first]) - 2
            surprise = -math.log((others + 1) * n_rows) / 2
            for rank in range(1, others + 1):
                surprise += math.log1p(ratio / rank)
            surest = max(surest, 2 * surprise)
        parents[first], widest[second] = second, lengths[edge]
        sizes[second] += sizes[first]
    return math.sqrt(surest)
