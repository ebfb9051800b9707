"""The test of each split, so that a skewed cluster is not cut in pieces."""

import numpy as np
from numpy.random import Generator
from scipy.special import logsumexp

from clustevo.kit.arrays import Bools, Floats, Ints, Labels, dense
from clustevo.kit.neighbours import nearest
from clustevo.kit.partitions import canonical
from clustevo.methods.data import Data
from clustevo.methods.robust.ensemble import EnsemblePlan
from clustevo.methods.robust.select_k import CountChoice
from clustevo.methods.robust.structure import structure_score
from clustevo.models.logarithms import Logarithms

_MOST_COLUMNS, _ROWS_PER_COLUMN = 30, 10
_LEAST_SKEW = 0.8
_JOINED_LEAD = 2.0  # Enough that the pieces are no rival.
_SLACK = 0.05  # In log-likelihood for each row, as a logarithm never makes a perfect bell.


def without_pieces(choice: CountChoice, data: Data, plan: EnsemblePlan) -> CountChoice:
    """`choice`, or fewer clusters if its best partition cuts a cluster in pieces.

    The smaller number then scores above it. Hints and the user's own index have the last word.
    """
    sources = [each for each in choice.scan.ranked if each.n_clusters == choice.n_clusters]
    is_free = plan.config.k_score.calibrated and not data.constraints
    if not (sources and is_free and data.metric == "euclidean") or data.X.shape[1] > _MOST_COLUMNS:
        return choice
    rows = plan.representations[sources[0].representation].sample.rows
    X = np.delete(dense(data.X[rows]).astype(np.float64), list(data.profile.unrelated), axis=1)
    labels = choice.scan.members[sources[0]].labels
    count = int(join_pieces(X, labels, np.random.default_rng(plan.seed)).max()) + 1
    if count == choice.n_clusters or count not in choice.k_scores:
        return choice
    k_scores = choice.k_scores | {count: choice.k_scores[choice.n_clusters] + _JOINED_LEAD}
    return CountChoice(count, k_scores, choice.scan)


def join_pieces(X: Floats, labels: Labels, rng: Generator) -> Labels:
    """`labels`, with clusters joined that are pieces of one bell, or of one skewed cluster.

    Finding no valley would not be reason enough, since real classes overlap. Two clusters that
    touch are joined only if together they have no structure, and one bell explains them as well as
    two do. Skewed columns are also tried in logarithms. At least two clusters are left.
    """
    X = X[:, X.max(axis=0) > X.min(axis=0)]
    if not X.size or labels.max() < 2:
        return labels
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    neighbours = nearest(X, X, min(6, len(X))).indices
    margins: dict[tuple[bytes, bytes], float] = {}
    while labels.max() >= 2:
        pairs = _closest_pairs(labels, neighbours)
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


def _closest_pairs(labels: Labels, neighbours: Ints) -> Ints:
    """Each cluster with the one that holds most of its neighbours, if any other holds some."""
    n_clusters = labels.max() + 1
    cells = (n_clusters * labels[:, None] + labels[neighbours]).ravel()
    links = np.bincount(cells, minlength=n_clusters**2).reshape(n_clusters, n_clusters)
    np.fill_diagonal(links, 0)
    pairs = np.column_stack([np.arange(n_clusters), links.argmax(axis=1)])[links.any(axis=1)]
    return np.unique(np.sort(pairs, axis=1), axis=0)


def _margin_of_one(X: Floats, is_first: Bools, rng: Generator) -> float:
    """By how much one cluster beats two, in log-likelihood for each row."""
    if len(X) < _ROWS_PER_COLUMN * X.shape[1]:
        return -np.inf
    whole, parts = [np.ones(len(X), bool)], [is_first, ~is_first]
    two = _log_likelihood(X, parts)
    margin = _log_likelihood(X, whole) - two
    centred = X - X.mean(axis=0)
    third_moments = (centred * centred * centred).mean(axis=0)
    if (np.abs(third_moments) > _LEAST_SKEW * centred.std(axis=0) ** 3).any():
        leaning_right = centred * np.where(third_moments < 0, -1, 1)
        logarithms = Logarithms.of_skewed(leaning_right)
        logged = logarithms.transform(leaning_right)
        stretch = -(logged[:, logarithms.columns].mean(axis=0) + np.log(logarithms.shifts)).sum()
        one = _log_likelihood(logged, whole)
        margin = min(one + stretch - two, one - _log_likelihood(logged, parts) + _SLACK)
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
