"""The best one-to-one matching between the labels of two partitions."""

import numpy as np

from clustevo.kit.arrays import ABSENT, Floats, Ints, Labels, frozen_floats, frozen_ints, read_only
from clustevo.kit.compiled import kernel

_UNREACHED = 1 << 62
_BLOCK = 1_024  # Rows whose tally stays in the processor's cache.
_CACHED_CELLS = 1_000_000  # Beyond this, the kernels wait for memory.


def narrowed(members: Ints, n_labels: int) -> Ints:
    """A large ensemble's labels in 16 bits, for a caller who will match them many times."""
    worthwhile = members.size > _CACHED_CELLS and n_labels < 2**15
    return read_only(members, np.int16) if worthwhile else members


def _for_kernel(labels: Ints) -> Ints:
    return read_only(labels, np.int16 if labels.dtype == np.int16 else np.int64)


def agreements(first: Ints, second: Ints) -> Ints:
    """For each partition in `first` and each in `second`, the rows that agree at best.

    Both hold one partition a row, with small labels. Rows with a negative label never agree.

    >>> agreements(np.array([[0, 0, 1, 2]]), np.array([[1, 1, 0, 0], [0, 1, -1, 2]])).tolist()
    [[3, 2]]
    """
    left, right = np.divmod(np.arange(len(first) * len(second)), len(second))
    return _match_pairs(first, second, left, right)[0].reshape(len(first), len(second))


def translations(partitions: Ints, references: Ints, n_labels: int = 1) -> Ints:
    """For each partition, its reference's label for each of its own, or ABSENT if none is left.

    There is one reference for each partition, or one for all. Each side has at least `n_labels`.
    """
    left = np.arange(len(partitions))
    return _match_pairs(partitions, references, left, left % len(references), n_labels)[1]


def votes(
    members: Ints, weights: Floats, labels: Labels, n_clusters: int, *, spare_too: bool = False
) -> Floats:
    """A (rows, clusters) array: the weight of the members that put each row in each cluster.

    A member's clusters that are left unmatched have no vote or, with `spare_too`, vote for the
    cluster that they overlap most.
    """
    if labels.max() >= n_clusters or weights.shape != (len(members),):
        raise ValueError(f"Expected labels below {n_clusters}, and a weight for each member.")
    names = translations(members, labels[None], n_clusters)
    for index in np.flatnonzero((names == ABSENT).any(axis=1)) if spare_too else ():
        member, known = members[index], names[index]
        both = (member >= 0) & (labels >= 0)
        table = np.bincount(
            member[both] * n_clusters + labels[both], minlength=len(known) * n_clusters
        )
        np.copyto(known, table.reshape(-1, n_clusters).argmax(axis=1), where=known == ABSENT)
    tally = np.zeros((len(labels), n_clusters))
    _tally(_for_kernel(members), frozen_floats(weights), frozen_ints(names), tally)
    return tally


def _match_pairs(
    first: Ints, second: Ints, left: Ints, right: Ints, n_labels: int = 1, step: int = 0
) -> tuple[Ints, Ints]:
    if first.shape[1] != second.shape[1]:
        raise ValueError(f"Partitions of {first.shape[1]} and {second.shape[1]} rows do not match.")
    # A pass for the greatest label takes nearly as long as the matching, so try a few rows first.
    step = step or first.shape[1] // _BLOCK + 1
    n_first, n_second = (
        max(side[:, ::step].max(initial=0) + 1, n_labels) for side in (first, second)
    )
    first, second = _for_kernel(first), _for_kernel(second)
    swapped = n_first > n_second  # The Hungarian method wants the side with fewer labels first.
    sides = (second, first, right, left) if swapped else (first, second, left, right)
    fewer, more = sorted((n_first, n_second))
    agreed, partners = np.zeros(len(left), np.int64), np.empty((len(left), fewer), np.int64)
    table, scratch = np.empty((fewer, more), np.int64), np.empty((6, more + 1), np.int64)
    if not _match(*sides, table, scratch, agreed, partners):
        return _match_pairs(first, second, left, right, n_labels, step=1)
    if not swapped:
        return agreed, partners
    inverse = np.full((len(left), more), ABSENT)
    np.put_along_axis(inverse, partners, np.arange(fewer), axis=1)
    return agreed, inverse


@kernel
def _match(
    first: Ints,
    second: Ints,
    left: Ints,
    right: Ints,
    table: Ints,
    scratch: Ints,
    agreed: Ints,
    partners: Ints,
) -> bool:
    """Fill `agreed` and `partners`, or return False on meeting a label beyond the table."""
    n_here, n_there = table.shape
    for pair in range(len(left)):
        for here in range(n_here):
            for there in range(n_there):
                table[here, there] = 0
        labels, others = first[left[pair]], second[right[pair]]
        for row in range(len(labels)):
            label, other = np.uint64(labels[row]), np.uint64(others[row])  # ABSENT becomes huge.
            if label < np.uint64(n_here) and other < np.uint64(n_there):
                table[label, other] += 1
            elif labels[row] >= n_here or others[row] >= n_there:
                return False
        _hungarian(table, scratch)
        for there in range(table.shape[1]):
            here = scratch[0, there]
            if here != ABSENT:
                partners[pair, here] = there
                agreed[pair] += table[here, there]
    return True


@kernel
def _hungarian(table: Ints, scratch: Ints) -> None:
    """Leave in `scratch[0]` each column's row in the matching of greatest total."""
    n_rows, start = table.shape  # A spare last column is where each augmenting path starts.
    owner, row_price, column_price = scratch[0], scratch[1], scratch[2]
    slack, came_from, visited = scratch[3], scratch[4], scratch[5]
    for column in range(start + 1):
        owner[column], row_price[column], column_price[column] = ABSENT, 0, 0
    for new_row in range(n_rows):
        for column in range(start + 1):
            slack[column], visited[column] = _UNREACHED, 0
        owner[start], reached = new_row, start
        while owner[reached] != ABSENT:
            visited[reached] = 1
            row, step, closest = owner[reached], _UNREACHED, 0
            for column in range(start):
                if not visited[column]:
                    reduced = -table[row, column] - row_price[row] - column_price[column]
                    if reduced < slack[column]:
                        slack[column], came_from[column] = reduced, reached
                    if slack[column] < step:
                        step, closest = slack[column], column
            for column in range(start + 1):
                if visited[column]:
                    row_price[owner[column]] += step
                    column_price[column] -= step
                else:
                    slack[column] -= step
            reached = closest
        while reached != start:
            owner[reached] = owner[came_from[reached]]
            reached = came_from[reached]


@kernel
def _tally(members: Ints, weights: Floats, names: Ints, tally: Floats) -> None:
    for start in range(0, len(tally), _BLOCK):
        block = tally[start : start + _BLOCK]
        for member in range(len(members)):
            labels, known, weight = members[member, start:], names[member], weights[member]
            for row in range(len(block)):
                name = known[np.uint64(labels[row])] if labels[row] >= 0 else ABSENT
                if name != ABSENT:
                    block[row, np.uint64(name)] += weight
