"""The partitions beside the answer: nested levels of detail, and a rival."""

from collections.abc import Callable

import numpy as np

from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.centres import nearest_centres
from clustevo.kit.partitions import adjusted_rand, canonical
from clustevo.methods.robust.scoring import ScoredEnsemble
from clustevo.methods.robust.select_k import CountChoice

MOST_LEVELS = 5
_APART = 1.3  # The least ratio between two levels' numbers of clusters.
_RIVAL_MARGIN, _RIVAL_ARI = 1.0, 0.6

Scored = tuple[Labels, float]


def nested_levels(choice: CountChoice, answer: Labels, X: Floats) -> list[Scored]:
    """The answer and the best partitions at other scales, made to nest; from coarse to fine."""
    levels = [(answer, choice.k_scores[choice.n_clusters])]
    counts, others = [choice.n_clusters], []
    for source in choice.scan.ranked if choice.n_clusters > 1 else ():
        count = source.n_clusters
        apart = all(max(count / other, other / count) >= _APART for other in counts)
        if apart and count in choice.k_scores and len(counts) < MOST_LEVELS:
            counts.append(count)
            others.append(source)
    for source in sorted(others, key=lambda each: abs(each.n_clusters - choice.n_clusters)):
        labels, score = choice.scan.members[source].labels, choice.scan.scores[source]
        if source.n_clusters < choice.n_clusters:
            labels = canonical(_majorities(levels[0][0], labels)[levels[0][0]])
            if 0 < labels.max() < levels[0][0].max():
                levels.insert(0, (labels, score))
        elif (labels := _within(labels, levels[-1][0], X)).max() > levels[-1][0].max():
            levels.append((labels, score))
    return levels


def rival(choice: CountChoice, scored: ScoredEnsemble, answer: Labels) -> Scored | None:
    """The best partition that scores almost as well as the answer and is clearly another.

    One that only merges or splits the answer's clusters counts too: it leaves k in doubt.
    """
    for each in (scored, choice.scan) if choice.n_clusters > 1 else ():
        ranked = [source for source in each.ranked if source.n_clusters in choice.k_scores]
        for source in ranked:
            behind, labels = (
                each.scores[ranked[0]] - each.scores[source],
                each.members[source].labels,
            )
            if behind < _RIVAL_MARGIN and adjusted_rand(answer, labels).item() < _RIVAL_ARI:
                return labels, choice.k_scores[choice.n_clusters] - behind
    return None


def nearest_in_cluster(
    labels: Labels, nearest: Ints, X: Floats, own: Labels, points_of: Callable[[Ints], Floats]
) -> Ints:
    """For each row, a representative in its own cluster, whose label it takes at every level.

    That is its `nearest`, unless it has none (−1) or that lies in another cluster. `X` and `own`
    are the representatives' coordinates and clusters, and `points_of` gives any rows'.
    """
    nearest = nearest.copy()
    if len(strays := np.flatnonzero((nearest < 0) | (own[nearest] != labels))):
        nearest[strays] = _nearest_of_kind(points_of(strays), labels[strays], X, own)
    return nearest


def _majorities(groups: Labels, labels: Labels) -> Labels:
    """The commonest of `labels` in each of `groups`."""
    table = np.zeros((groups.max() + 1, labels.max() + 1), np.int64)
    np.add.at(table, (groups, labels), 1)
    return np.asarray(table.argmax(axis=1))


def _within(fine: Labels, coarse: Labels, X: Floats) -> Labels:
    """Each fine cluster keeps its rows in one coarse cluster. The others join their nearest."""
    fits = _majorities(fine, coarse)[fine] == coarse
    whole = ~np.isin(coarse, coarse[fits])
    labels, fits = np.where(whole, fine.max() + 1 + coarse, fine), fits | whole
    labels[~fits] = labels[fits][_nearest_of_kind(X[~fits], coarse[~fits], X[fits], coarse[fits])]
    return canonical(labels)


def _nearest_of_kind(queries: Floats, kinds: Labels, points: Floats, own: Labels) -> Ints:
    found = np.zeros(len(queries), np.int64)
    for kind in np.intersect1d(kinds, own):
        rows, candidates = np.flatnonzero(kinds == kind), np.flatnonzero(own == kind)
        found[rows] = candidates[nearest_centres(queries[rows], points[candidates])[0]]
    return found
