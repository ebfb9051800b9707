"""The pairs most worth asking about next.

A question is worth the share of the rows that its answer could move, times the variance of that
answer. Questions about regions and questions about single rows compete on this one scale.
"""

import heapq
import itertools
from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import entr, expit, logit

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.models.regions import (
    MOST_NAMED_REGIONS,
    VOTE_LOG_ODDS,
    Regions,
    count_likely,
    log_odds,
)
from clustevo.values.constraints import Constraints
from clustevo.values.sample import Sample

Pair: TypeAlias = tuple[int, int]

_NEW_SEEDS_PER_QUESTION, _LEAST_NEW_SEEDS, _ROWS_PER_SEED = 2, 20, 5
_TEMPERING = 0.7  # One answer then leaves odds of about ten to one.
_JOINED_SOMEWHERE = 0.5


class _Doubt(NamedTuple):
    """Something to find out, and the pairs that would tell, best first."""

    worth: float
    pairs: Iterator[Pair]


def suggest_pairs(
    probabilities: Floats,
    constraints: Constraints,
    n: int,
    sample: Sample | None = None,
    rows: Ints | None = None,
    reach: float = 3,
) -> Ints:
    """`n` pairs of rows whose answers are not known yet, or all that are left. Best first.

    Parameters
    ----------
    probabilities : (rows, clusters) array.
    constraints : The hints so far.
    n : How many pairs.
    sample, rows : The coordinates of these rows, or of all. Without them, no question is about
        a region.
    reach : The rows that an answer about a single row is taken to move.

    Examples
    --------
    >>> chances = np.array([[0.99, 0.01], [0.6, 0.4], [0.1, 0.9], [0.01, 0.99]])
    >>> suggest_pairs(chances, Constraints(), 2).tolist()
    [[1, 0], [2, 3]]
    """
    if not isinstance(n, Integral) or isinstance(n, bool) or n < 0:
        raise InputError(f"The number of pairs must be an integer of at least 0, not {n!r}.")
    n_rows, labelled = len(probabilities), set(constraints.labelled_rows()[0].tolist())
    known = set((np.sort(constraints.pairs, axis=1) @ [n_rows, 1]).tolist())

    def unanswered(pairs: Iterator[Pair]) -> Iterator[Pair]:
        for pair in pairs:
            low, high = sorted(map(int, pair))
            if low != high and low * n_rows + high not in known and not {low, high} <= labelled:
                known.add(low * n_rows + high)
                yield pair

    doubts: Iterable[_Doubt] = _about_rows(probabilities, labelled, reach)
    if sample is not None and len(sample) >= 2 * _ROWS_PER_SEED:
        rows = np.arange(n_rows) if rows is None else rows
        sample = sample.with_constraints(constraints.take(rows, n_rows))
        about_regions = _about_regions(sample, rows, probabilities[rows].argmax(axis=1), n)
        doubts = heapq.merge(about_regions, doubts, key=lambda doubt: -doubt.worth)
    pairs = _in_turn(unanswered(doubt.pairs) for doubt in doubts)
    return np.array(list(itertools.islice(pairs, n)), np.int64).reshape(-1, 2)


def _about_regions(sample: Sample, rows: Ints, labels: Labels, n: int) -> list[_Doubt]:
    """Whether each likely merge of regions is right, and whether the groups left belong apart.

    The first finds a cluster that holds two classes, the second a class in two clusters.
    """
    n_more = max(_NEW_SEEDS_PER_QUESTION * n, _LEAST_NEW_SEEDS)
    n_more = min(n_more, MOST_NAMED_REGIONS, len(sample) // _ROWS_PER_SEED)
    regions = Regions.around_hints(sample, n_more, np.random.default_rng(len(sample.constraints)))
    volumes, seeds, merges = regions.volumes, rows[regions.seeds], regions.merges()

    sizes = np.zeros((len(seeds), labels.max() + 1))
    np.add.at(sizes, (regions.of_row, labels), 1)

    def doubts_about(score: float, first: Ints, second: Ints) -> list[_Doubt]:
        def largest_first() -> Iterator[Pair]:
            order = np.argsort(-np.outer(volumes[first], volumes[second]), axis=None, kind="stable")
            ends = first[order // len(second)], second[order % len(second)]
            yield from zip(seeds[ends[0]], seeds[ends[1]], strict=True)

        same, moved = expit(_TEMPERING * score), min(volumes[first].sum(), volumes[second].sum())
        if votes := regions.votes[first][:, second].sum():
            together = sizes[first].sum(axis=0).argmax() == sizes[second].sum(axis=0).argmax()
            if together != (votes > 0):  # The fit goes against the answers: more will settle it.
                return [_Doubt(moved / 4 / 2**repeat, largest_first()) for repeat in range(3)]
        return [_Doubt(moved * same * (1 - same), largest_first())]

    groups, doubts = {region: np.array([region]) for region in range(len(seeds))}, []
    for step in range(count_likely(merges)):
        kept, gone = merges.groups[step]
        doubts += doubts_about(merges.scores[step], groups[kept], groups[gone])
        groups[kept] = np.append(groups[kept], groups.pop(gone))
    left = list(groups.values())
    members = np.array([np.bincount(group, minlength=len(seeds)) for group in left], np.float64)
    edges, votes = (members @ sums @ members.T for sums in (regions.edges, regions.votes))
    # However far apart, any group may be of one class with some other.
    least = VOTE_LOG_ODDS * votes + logit(_JOINED_SOMEWHERE / len(left)) / _TEMPERING
    scores = log_odds(edges, votes, (members @ volumes)[:, None], members @ volumes).clip(least)
    for first, second in itertools.combinations(range(len(left)), 2):
        doubts += doubts_about(scores[first, second], left[first], left[second])
    return sorted(doubts, key=lambda each: -each.worth)


def _about_rows(probabilities: Floats, labelled: set[int], reach: float) -> Iterator[_Doubt]:
    """Each row without a label, against the surest rows of its likeliest clusters."""
    likeliest = probabilities.max(axis=1)
    doubtful = np.lexsort((-entr(probabilities).sum(axis=1), likeliest))
    surest = doubtful[::-1]
    labels = probabilities.argmax(axis=1)[surest]
    anchors = [surest[labels == cluster] for cluster in range(probabilities.shape[1])]

    def pairs(row: int) -> Iterator[Pair]:
        clusters = np.argsort(-probabilities[row], kind="stable")
        for partners in itertools.zip_longest(*(anchors[cluster] for cluster in clusters)):
            yield from ((row, partner) for partner in partners if partner is not None)

    for row in doubtful:
        if row not in labelled:
            same = max(likeliest[row], 0.5)
            yield _Doubt(reach / len(doubtful) * same * (1 - same), pairs(row))


def _in_turn(sources: Iterator[Iterator[Pair]]) -> Iterator[Pair]:
    """One pair from each source, again and again, until all have run dry."""
    while True:
        alive = []
        for source in sources:
            if (pair := next(source, None)) is not None:
                alive.append(source)
                yield pair
        if not alive:
            return
        sources = iter(alive)
