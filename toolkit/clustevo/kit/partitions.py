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
    renamed = np.array(labels, dtype=np.int64, order="C")
    if renamed.size == 0:
        return renamed
    if renamed.max() > renamed.size:  # Keeps the table of new names small.
        present = renamed >= 0
        renamed[present] = np.unique(renamed[present], return_inverse=True)[1]
    _rename(np.atleast_2d(renamed), np.empty(max(renamed.max() + 1, 0), np.int64))
    return renamed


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
    left, right = (frozen_ints(np.atleast_2d(canonical(side))) for side in (first, second))
    if left.shape[1] != right.shape[1]:
        raise ValueError(f"Partitions of {left.shape[1]} and {right.shape[1]} rows do not compare.")
    scores = np.empty((len(left), len(right)))
    counts = np.zeros((3, max(left.max(initial=0), right.max(initial=0)) + 2), np.int64)
    for labels, row in zip(left, scores, strict=True):
        _adjusted_rand(labels, np.argsort(labels, kind="stable"), right, counts, row)
    return scores


@kernel
def _rename(partitions: Ints, names: Ints) -> None:
    for labels in partitions:
        for label in range(len(names)):
            names[label] = ABSENT
        n_names = 0
        for row in range(len(labels)):
            label = labels[row]
            if label >= 0 and names[label] == ABSENT:
                names[label] = n_names
                n_names += 1
            labels[row] = names[label] if label >= 0 else ABSENT


@kernel
def _adjusted_rand(labels: Labels, order: Ints, others: Ints, counts: Ints, out: Floats) -> None:
    # Walking the rows cluster by cluster needs one row of the contingency table at a time.
    cell, cell_owner, other_sizes = counts[0], counts[1], counts[2]
    for index in range(len(others)):
        other = others[index]
        for label in range(len(cell)):
            cell_owner[label], other_sizes[label] = ABSENT, 0
        n_rows = size = pairs_both = pairs_here = pairs_there = 0
        current = ABSENT
        for row in order:
            here, there = labels[row], other[row]
            if here < 0 or there < 0:
                continue
            if here != current:
                current, size = here, 0
            if cell_owner[there] != here:
                cell_owner[there], cell[there] = here, 0
            pairs_both += cell[there]
            pairs_here += size
            pairs_there += other_sizes[there]
            cell[there] += 1
            other_sizes[there] += 1
            size += 1
            n_rows += 1
        if pairs_here == pairs_both and pairs_there == pairs_both:
            out[index] = 1.0
        else:
            chance = pairs_here * (pairs_there / (n_rows * (n_rows - 1) / 2))
            out[index] = (pairs_both - chance) / ((pairs_here + pairs_there) / 2 - chance)
