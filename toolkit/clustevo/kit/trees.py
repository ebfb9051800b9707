"""Spanning trees, and cutting a sequence of merges into exactly k clusters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustevo.kit.arrays import Floats, Ints, frozen_floats, frozen_ints
from clustevo.kit.compiled import kernel
from clustevo.kit.partitions import canonical


class Tree(NamedTuple):
    """A spanning tree: an (n − 1, 2) array of rows, and the edges' lengths in rising order."""

    edges: Ints
    lengths: Floats


def spanning_tree(X: Floats) -> Tree:
    """The minimum spanning tree of the rows of `X`."""
    columns = np.array(X.T, np.float64, order="C")
    edges, squared = _grow(columns, np.empty((0, 0)), np.arange(len(X)))
    return Tree(edges, frozen_floats(np.sqrt(squared)))


def spanning_tree_among(distances: Floats, rows: Ints) -> Tree:
    """The minimum spanning tree of `rows` of a matrix of distances, by position in `rows`."""
    return _grow(np.empty((0, 0)), distances, np.arange(min(distances.shape))[rows])


def _grow(columns: Floats, distances: Floats, entries: Ints) -> Tree:
    n_rows = len(entries)
    slots = np.array([np.arange(n_rows), np.zeros(n_rows, np.int64), entries])
    reach = np.full(n_rows, np.inf)
    _prim(columns, frozen_floats(distances), slots, reach, np.empty(n_rows))
    order = np.argsort(reach[:-1], kind="stable")
    return Tree(frozen_ints(slots[:2, order].T), frozen_floats(reach[order]))


def cut(merges: Ints, cluster_counts: Sequence[int]) -> Ints:
    """One partition for each of `cluster_counts`, made by the first n − k of n − 1 merges.

    A merge names one row from each of the two clusters that it joins. Counting merges, not
    heights, gives exactly k clusters even where heights tie or invert.

    >>> cut(np.array([[0, 1], [2, 3], [1, 2]]), [2, 3]).tolist()
    [[0, 0, 1, 1], [0, 0, 1, 2]]
    """
    n_rows = len(merges) + 1
    counts = np.asarray(cluster_counts, np.int64)
    if counts.min() < 1 or counts.max() > n_rows:
        raise ValueError(f"{n_rows} rows cannot be cut into {counts.tolist()} clusters.")
    if merges.shape[1:] != (2,) or merges.min(initial=0) < 0 or merges.max(initial=0) >= n_rows:
        raise ValueError(f"Each merge must name two of the {n_rows} rows.")
    partitions = np.empty((len(counts), n_rows), np.int64)
    _cut(frozen_ints(merges), n_rows - counts, np.argsort(-counts), np.arange(n_rows), partitions)
    return canonical(partitions)


@kernel
def _prim(columns: Floats, distances: Floats, slots: Ints, reach: Floats, fresh: Floats) -> None:
    # Rows outside the tree stay packed at the front, so that the inner loops vectorise.
    rows, links, entries = slots[0], slots[1], slots[2]
    for joined in range(len(rows) - 1, 0, -1):
        newest = rows[joined]
        if len(distances):
            from_newest = distances[entries[joined]]
            for slot in range(joined):
                fresh[slot] = from_newest[np.uint64(entries[slot])]
        else:
            for slot in range(joined):
                fresh[slot] = 0.0
            for column in range(len(columns)):
                values, position = columns[column], columns[column, joined]
                for slot in range(joined):
                    gap = values[slot] - position
                    fresh[slot] += gap * gap
        for slot in range(joined):
            closer = fresh[slot] < reach[slot]
            links[slot] = newest if closer else links[slot]
            reach[slot] = fresh[slot] if closer else reach[slot]
        nearest, least, last = 0, reach[0], joined - 1
        for slot in range(joined):
            if reach[slot] < least:
                nearest, least = slot, reach[slot]
        for part in range(len(slots)):
            slots[part, nearest], slots[part, last] = slots[part, last], slots[part, nearest]
        reach[nearest], reach[last] = reach[last], reach[nearest]
        for column in range(len(columns)):
            values = columns[column]
            values[nearest], values[last] = values[last], values[nearest]


@kernel
def root_of(parents: Ints, row: int) -> int:
    """The root of `row` in a union-find forest, for use inside kernels."""
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@kernel
def _cut(merges: Ints, n_merges: Ints, order: Ints, parents: Ints, partitions: Ints) -> None:
    done = 0
    for index in order:
        while done < n_merges[index]:
            parents[root_of(parents, merges[done, 0])] = root_of(parents, merges[done, 1])
            done += 1
        for row in range(len(parents)):
            partitions[index, row] = root_of(parents, row)
