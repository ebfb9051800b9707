"""Naming and comparing partitions."""

import numpy as np
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import ABSENT, Floats, Ints, Labels, frozen_ints
from clustevo.kit.compiled import kernel


def canonical(labels: ArrayLike) -> Labels:
    """Rename clusters 0, 1, ... in order of first appearance. Negative labels become ABSENT.

    A 2-D array holds one partition a row.

    >>> canonical([7, 7, -1, 2, 7]).tolist()
    [0, 0, -1, 1, 0]
    """
    return _renamed(labels)[0]


def canonical_with_order(labels: Labels) -> tuple[Labels, Ints]:
    """A partition without absent rows in canonical labelling, and each cluster's old label.

    >>> [part.tolist() for part in canonical_with_order(np.array([2, 2, 0, 1]))]
    [[0, 0, 1, 2], [2, 0, 1]]
    """
    renamed, counts = _renamed(labels)
    order = np.empty(counts[0], np.int64)
    order[renamed] = labels
    return renamed, order


def count_clusters(partitions: ArrayLike) -> Ints:
    """The number of clusters in each partition.

    >>> count_clusters([[7, 7, -1, 2], [0, 0, 0, 0]]).tolist()
    [2, 1]
    """
    return _renamed(partitions)[1]


def _renamed(labels: ArrayLike) -> tuple[Labels, Ints]:
    renamed = np.array(labels, dtype=np.int64, order="C")
    partitions, greatest = np.atleast_2d(renamed), renamed.max(initial=ABSENT)
    if greatest > renamed.size:  # Keeps the table of new names small.
        present, greatest = renamed >= 0, renamed.size
        renamed[present] = np.unique(renamed[present], return_inverse=True)[1]
    counts = np.empty(len(partitions), np.int64)
    _rename(partitions, np.empty(greatest + 1, np.int64), counts)
    return renamed, counts


def as_population(candidates: ArrayLike, n_rows: int) -> Ints:
    """What an objective was given, as a read-only (population, `n_rows`) array."""
    population = frozen_ints(candidates)
    if population.shape[1:] != (n_rows,):
        raise InputError(f"Expected candidates of shape (any, {n_rows}), not {population.shape}.")
    return population


def compact(population: Ints) -> Ints:
    """Candidates in canonical labelling. Unlike a member's, their every label is a cluster."""
    return canonical(population - population.min(initial=0))


def adjusted_rand(first: ArrayLike, second: ArrayLike) -> Floats:
    """The adjusted Rand index of each partition in `first` with each in `second`.

    Only the rows that both partitions label count.

    >>> adjusted_rand([[0, 0, 1, 1]], [[1, 1, 0, -1], [0, 1, 0, 1]]).round(2).tolist()
    [[1.0, -0.5]]
    """
    left, right = (np.atleast_2d(canonical(side)) for side in (first, second))
    scores = np.ones((len(left), len(right)))
    for labels, row in zip(left, scores, strict=True):
        pairs, here, there, both = _compare(labels, right)[0].T
        differ = (here != both) | (there != both)
        chance = (here * there / pairs.clip(1))[differ]
        row[differ] = (both[differ] - chance) / ((here + there)[differ] / 2 - chance)
    return scores


def cluster_overlaps(labels: Labels, others: Ints) -> Floats:
    """An (others, clusters) array: each cluster's best Jaccard index with a cluster of each other.

    All labels must be small, as canonical ones are. Only the rows that both partitions label
    count, and a cluster with none gets NaN.

    >>> cluster_overlaps(np.array([0, 0, 1, 1]), np.array([[0, 1, 1, -1]])).tolist()
    [[0.5, 0.5]]
    """
    return _compare(labels, others)[1]


def _compare(labels: Labels, others: Ints) -> tuple[Floats, Floats]:
    if others.shape[1:] != labels.shape:
        raise InputError(f"Partitions of shapes {labels.shape} and {others.shape} do not compare.")
    n_clusters = labels.max(initial=0) + 1
    order = np.argsort(labels.astype(np.min_scalar_type(-n_clusters)), kind="stable")
    starts = np.searchsorted(labels[order], np.arange(n_clusters + 1))
    counts = np.zeros((3, others.max(initial=0) + 2), np.int64)
    pairs, overlaps = np.zeros((len(others), 4)), np.full((len(others), n_clusters), np.nan)
    _contingency(order, starts, frozen_ints(others), counts, pairs, overlaps)
    return pairs, overlaps


@kernel
def _rename(partitions: Ints, names: Ints, counts: Ints) -> None:
    for index in range(len(partitions)):
        labels = partitions[index]
        for label in range(len(names)):
            names[label] = ABSENT
        n_names = 0
        for row in range(len(labels)):
            label = labels[row]
            if label >= 0 and names[label] == ABSENT:
                names[label] = n_names
                n_names += 1
            labels[row] = names[label] if label >= 0 else ABSENT
        counts[index] = n_names


@kernel
def _contingency(
    order: Ints, starts: Ints, others: Ints, counts: Ints, pairs: Floats, overlaps: Floats
) -> None:
    """Count the pairs of rows: all, together here, together there, and together in both.

    Walking the rows cluster by cluster needs only one row of the table at a time.
    """
    cells, sizes_there, met = counts[0], counts[1], counts[2]
    for index in range(len(others)):
        other, n_rows = others[index], 0
        for there in range(len(sizes_there)):
            sizes_there[there] = 0
        for position in range(starts[0], len(order)):
            there = other[order[position]]
            if there >= 0:
                sizes_there[there] += 1
        for here in range(len(starts) - 1):
            size = n_met = 0
            for position in range(starts[here], starts[here + 1]):
                there = other[order[position]]
                if there >= 0:
                    met[n_met] = there
                    n_met += cells[there] == 0
                    cells[there] += 1
                    size += 1
            for slot in range(n_met):
                there = met[slot]
                jaccard = cells[there] / (size + sizes_there[there] - cells[there])
                if not overlaps[index, here] > jaccard:
                    overlaps[index, here] = jaccard
                pairs[index, 3] += cells[there] * (cells[there] - 1) / 2
                pairs[index, 2] += cells[there] * (sizes_there[there] - 1) / 2
                cells[there] = 0
            pairs[index, 1] += size * (size - 1) / 2
            n_rows += size
        pairs[index, 0] = n_rows * (n_rows - 1) / 2
