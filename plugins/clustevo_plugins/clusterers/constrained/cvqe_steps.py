"""The iteration of CVQE and LCVQE, for many masks in one compiled call.

D is the squared distance, and h(i) the centre nearest centre i. Every cost in the papers carries a
factor ½, which is left out. A pair's weight multiplies its penalty and its pull on the centres.
"""

from typing import NamedTuple

import numpy as np

from clustevo.kit.arrays import ABSENT, Bools, Floats, Ints, Labels
from clustevo.kit.compiled import kernel

PAIRS, SEQUENTIAL, LINEAR = range(3)
_ENDED = -1
_BLOCK = 512  # Rows whose distances stay in the processor's cache.


class Pairs(NamedTuple):
    ends: Ints
    must: Bools
    weights: Floats


class Start(NamedTuple):
    """What every run has in common: the first centres, and the rows as those assign them."""

    centres: Floats
    labels: Labels
    to_rows: Floats
    sums: Floats
    sizes: Floats

    @classmethod
    def of(cls, X: Floats, columns: Floats, centres: Floats) -> "Start":
        (n_rows, n_columns), k = X.shape, len(centres)
        centres, labels = np.array(centres, np.float64, order="C"), np.zeros(n_rows, np.int64)
        start = cls(centres, labels, np.empty((k, n_rows)), np.zeros((k, n_columns)), np.zeros(k))
        _assign_nearest(columns, centres, start.to_rows, np.empty(n_rows), labels)
        _move_rows(X, labels, np.full(n_rows, ABSENT), start.sums, start.sizes)
        return start


class Runs(NamedTuple):
    """The state of one run for each mask. `advance` fills it in from the `Start`."""

    labels: Ints
    centres: Floats
    sums: Floats
    sizes: Floats
    iterations: Ints  # Those done, or _ENDED.

    @classmethod
    def of(cls, n_runs: int, start: Start) -> "Runs":
        shape = (n_runs, *start.centres.shape)
        labels, iterations = (
            np.empty((n_runs, len(start.labels)), np.int64),
            np.zeros(n_runs, np.int64),
        )
        return cls(labels, np.empty(shape), np.empty(shape), np.empty(shape[:2]), iterations)


class Scratch(NamedTuple):
    labels: Labels
    kept: Ints  # The indices of the pairs that this run keeps.
    to_rows: Floats  # D(μ, x)
    least: Floats
    to_centres: Floats  # D(μ, μ)
    h: Ints
    targets: Floats  # The numerators of the new centres.
    masses: Floats  # Their denominators.
    penalties: Floats

    @classmethod
    def of(cls, n_rows: int, n_pairs: int, k: int, n_columns: int) -> "Scratch":
        return cls(
            np.zeros(n_rows, np.int64),
            np.empty(n_pairs + 1, np.int64),
            np.empty((k, n_rows)),
            np.empty(n_rows),
            np.empty((k, k)),
            np.zeros(k, np.int64),
            np.empty((k, n_columns)),
            np.empty(k),
            np.empty((2, k)),
        )


@kernel
def advance(
    X: Floats,
    columns: Floats,
    pairs: Pairs,
    start: Start,
    variant: int,
    max_iterations: int,
    n_steps: int,
    masks: Bools,
    runs: Runs,
    scratch: Scratch,
) -> bool:
    """Spend up to `n_steps` iterations on the runs, and say whether all have ended.

    One ends when no row moves.
    """
    for run in range(len(masks)):
        if runs.iterations[run] == _ENDED:
            continue
        n_kept = 0
        for pair in range(masks.shape[1]):
            scratch.kept[n_kept] = pair
            n_kept += masks[run, pair]
        kept, centres = scratch.kept[:n_kept], runs.centres[run]
        labels, sums, sizes = runs.labels[run], runs.sums[run], runs.sizes[run]
        while runs.iterations[run] != _ENDED:
            if n_steps == 0:
                return False
            n_steps -= 1
            runs.iterations[run] += 1
            first = runs.iterations[run] == 1
            if first:
                _copy(start.centres, centres)
                _copy(start.sums, sums)
                _copy(start.to_rows, scratch.to_rows)
                for row in range(len(labels)):
                    labels[row] = scratch.labels[row] = start.labels[row]
                for centre in range(len(sizes)):
                    sizes[centre] = start.sizes[centre]
            else:
                _assign_nearest(columns, centres, scratch.to_rows, scratch.least, scratch.labels)
            _measure_centres(centres, scratch.to_centres, scratch.h)
            if variant == PAIRS:
                _place_pairs(pairs, kept, scratch)
            elif variant == SEQUENTIAL:
                _place_rows(pairs, kept, scratch)
            else:
                _place_pairs_nearby(pairs, kept, scratch)
            moved = _move_rows(X, scratch.labels, labels, sums, sizes) or first
            if moved:
                _update_centres(X, pairs, kept, variant, sums, sizes, centres, scratch)
            if not moved or runs.iterations[run] == max_iterations:
                runs.iterations[run] = _ENDED
    return True


@kernel
def _copy(source: Floats, target: Floats) -> None:
    for row in range(source.shape[0]):
        for column in range(source.shape[1]):
            target[row, column] = source[row, column]


@kernel
def _assign_nearest(
    columns: Floats, centres: Floats, to_rows: Floats, least: Floats, labels: Labels
) -> None:
    n_in_fours = len(columns) - len(columns) % 4
    for start in range(0, len(labels), _BLOCK):
        # Unsigned indices spare numba its check for negative ones, so the loops vectorise.
        rows = range(np.uint64(start), np.uint64(min(start + _BLOCK, len(labels))))
        for row in rows:
            least[row] = np.inf
        for i in range(len(centres)):
            for row in rows:
                to_rows[i, row] = 0.0
            for j in range(0, n_in_fours, 4):  # Four columns a pass save three loads and stores.
                a, b, c, d = centres[i, j], centres[i, j + 1], centres[i, j + 2], centres[i, j + 3]
                for row in rows:
                    to_rows[i, row] += (
                        (columns[j, row] - a) ** 2
                        + (columns[j + 1, row] - b) ** 2
                        + (columns[j + 2, row] - c) ** 2
                        + (columns[j + 3, row] - d) ** 2
                    )
            for j in range(n_in_fours, len(columns)):
                a = centres[i, j]
                for row in rows:
                    to_rows[i, row] += (columns[j, row] - a) ** 2
            for row in rows:
                closer = to_rows[i, row] < least[row]
                labels[row] = i if closer else labels[row]
                least[row] = to_rows[i, row] if closer else least[row]


@kernel
def _measure_centres(centres: Floats, to_centres: Floats, h: Ints) -> None:
    for i in range(len(centres)):
        least = np.inf
        for j in range(len(centres)):
            squared = 0.0
            for column in range(centres.shape[1]):
                squared += (centres[i, column] - centres[j, column]) ** 2
            to_centres[i, j] = squared
            if j != i and squared < least:
                h[i], least = j, squared


@kernel
def _place_pairs(pairs: Pairs, kept: Ints, scratch: Scratch) -> None:
    """CVQE: each violated pair takes the cheapest of all placements."""
    labels, to_rows, to_centres, h = scratch.labels, scratch.to_rows, scratch.to_centres, scratch.h
    for pair in kept:
        a, b, must = pairs.ends[pair, 0], pairs.ends[pair, 1], pairs.must[pair]
        if (labels[a] == labels[b]) == must:
            continue
        least = np.inf
        for i in range(len(h)):
            for j in range(len(h)):
                penalty = to_centres[i, j] if must else to_centres[i, h[i]] * (i == j)
                cost = to_rows[i, a] + to_rows[j, b] + pairs.weights[pair] * penalty
                if cost < least:
                    labels[a], labels[b], least = i, j, cost


@kernel
def _place_rows(pairs: Pairs, kept: Ints, scratch: Scratch) -> None:
    """Sequential CVQE: a row heeds its pairs with earlier rows. `pairs` is sorted by later row."""
    labels, to_rows, to_centres, h = scratch.labels, scratch.to_rows, scratch.to_centres, scratch.h
    penalties, index = scratch.penalties, 0
    while index < len(kept):
        earlier, row = pairs.ends[kept[index], 0], pairs.ends[kept[index], 1]
        if (labels[earlier] == labels[row]) == pairs.must[kept[index]]:
            index += 1  # A row that violates nothing stays at its nearest centre.
            continue
        while index > 0 and pairs.ends[kept[index - 1], 1] == row:
            index -= 1
        for i in range(len(h)):
            penalties[0, i] = penalties[1, i] = 0.0  # The violations' price, and their number.
        while index < len(kept) and pairs.ends[kept[index], 1] == row:
            pair = kept[index]
            j, must = labels[pairs.ends[pair, 0]], pairs.must[pair]
            for i in range(len(h)):
                violates = (i == j) != must
                penalties[0, i] += (
                    violates * pairs.weights[pair] * to_centres[j, i if must else h[j]]
                )
                penalties[1, i] += violates
            index += 1
        least, least_violates = np.inf, True
        for i in range(len(h)):
            cost, violates = to_rows[i, row] + penalties[0, i], penalties[1, i] > 0
            if cost < least if violates == least_violates else least_violates:
                labels[row], least, least_violates = i, cost, violates


@kernel
def _place_pairs_nearby(pairs: Pairs, kept: Ints, scratch: Scratch) -> None:
    """LCVQE: a split must-link may join either row's cluster; a joined cannot-link sheds a row."""
    labels, to_rows = scratch.labels, scratch.to_rows
    for pair in kept:
        a, b, weight = pairs.ends[pair, 0], pairs.ends[pair, 1], pairs.weights[pair]
        i, j = labels[a], labels[b]
        if pairs.must[pair] and i != j:
            split = to_rows[i, a] + to_rows[j, b] + weight * (to_rows[j, a] + to_rows[i, b]) / 2
            at_i, at_j = to_rows[i, a] + to_rows[i, b], to_rows[j, a] + to_rows[j, b]
            if min(at_i, at_j) < split:
                labels[a] = labels[b] = i if at_i <= at_j else j
        elif not pairs.must[pair] and i == j:
            far, refuge = _farther_row_and_refuge(to_rows, a, b, i)
            if to_rows[refuge, far] < to_rows[i, far] + weight * to_rows[refuge, far]:
                labels[far] = refuge


@kernel
def _farther_row_and_refuge(to_rows: Floats, a: int, b: int, centre: int) -> tuple[int, int]:
    """Which of two rows is farther from `centre`, and the nearest other centre to that row."""
    far, refuge, least = a if to_rows[centre, a] > to_rows[centre, b] else b, centre, np.inf
    for other in range(len(to_rows)):
        if other != centre and to_rows[other, far] < least:
            refuge, least = other, to_rows[other, far]
    return far, refuge


@kernel
def _move_rows(X: Floats, new: Labels, labels: Labels, sums: Floats, sizes: Floats) -> bool:
    """Adopt the `new` labels, keeping each cluster's sum and size. Says whether any row moved."""
    moved = False
    for row in range(len(X)):
        source, target = labels[row], new[row]
        if source != target:
            labels[row], moved = target, True
            sizes[target] += 1
            for column in range(X.shape[1]):
                sums[target, column] += X[row, column]
            if source != ABSENT:
                sizes[source] -= 1
                for column in range(X.shape[1]):
                    sums[source, column] -= X[row, column]
    return moved


@kernel
def _update_centres(
    X: Floats,
    pairs: Pairs,
    kept: Ints,
    variant: int,
    sums: Floats,
    sizes: Floats,
    centres: Floats,
    scratch: Scratch,
) -> None:
    """Each centre becomes the mean of its members and of what violated pairs pull it towards."""
    labels, targets, masses, h = scratch.labels, scratch.targets, scratch.masses, scratch.h
    n_clusters, n_columns = centres.shape
    for i in range(n_clusters):
        masses[i] = sizes[i]
        for column in range(n_columns):
            targets[i, column] = sums[i, column]
    for pair in kept:
        a, b, weight = pairs.ends[pair, 0], pairs.ends[pair, 1], pairs.weights[pair]
        i, j, must = labels[a], labels[b], pairs.must[pair]
        if (i == j) == must:
            continue
        if variant != LINEAR:
            _pull(targets, masses, i, centres, j if must else h[i], weight)
            _pull(targets, masses, j, centres, i, weight * must)
        elif must:
            _pull(targets, masses, i, X, b, weight / 2)
            _pull(targets, masses, j, X, a, weight / 2)
        else:
            far, refuge = _farther_row_and_refuge(scratch.to_rows, a, b, i)
            _pull(targets, masses, refuge, X, far, weight)
    for i in range(n_clusters):
        if masses[i] > 0:
            for column in range(n_columns):
                centres[i, column] = targets[i, column] / masses[i]


@kernel
def _pull(
    targets: Floats, masses: Floats, centre: int, points: Floats, point: int, weight: float
) -> None:
    masses[centre] += weight
    for column in range(targets.shape[1]):
        targets[centre, column] += weight * points[point, column]
