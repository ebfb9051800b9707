"""Approximate neighbours of very many rows, by an inverted file (Sivic and Zisserman, 2003)."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.random import Generator

from clustevo.kit.arrays import Ints, Singles
from clustevo.kit.centres import lloyd
from clustevo.kit.neighbours import Neighbours, keep_smallest, with_lengths, with_ones, without_self

_ROWS_PER_CENTRE = 20  # In the draw that k-means sees.
_BLOCK_CELLS = 1 << 19


def approximate_neighbours(
    points: Singles,
    count: int,
    rng: Generator,
    n_probes: int = 4,
    apply: Callable[..., Iterable[Any]] = map,
) -> Neighbours:
    """Each row's nearest other rows among those in the k-means cells nearest to it.

    Parameters
    ----------
    points : A (rows, columns) array near the origin, with more rows than `count`.
    count : How many neighbours for each row.
    rng : The source of the cells.
    n_probes : How many of the √rows cells to search for each row.
    apply : A `map`, which may use threads. The result does not depend on it.

    Returns
    -------
    The neighbours. Where the cells hold too few, the row itself fills in, infinitely far.
    """
    n_rows, n_cells = len(points), math.isqrt(len(points))
    drawn = points[rng.permutation(n_rows)[: _ROWS_PER_CENTRE * n_cells]].astype(np.float64)
    centres = lloyd(drawn, drawn[:n_cells], max_iterations=4)[1]
    cells = _lists(n_rows, min(n_probes, n_cells))
    step = _BLOCK_CELLS // n_cells
    blocks = np.split(np.arange(n_rows), range(step, n_rows, step))
    list(apply(lambda rows: _search(points, rows, centres, np.arange(n_cells), cells), blocks))

    found, members = _lists(n_rows, count + 1), _by_cell(cells.indices[:, 0], n_cells)
    for probe in cells.indices.T:  # A row is in one task of each round, so tasks never collide.
        tasks = zip(_by_cell(probe, n_cells), members, strict=True)
        list(apply(lambda task: _search(points, task[0], points[task[1]], task[1], found), tasks))
    squared = found.distances
    squared += np.einsum("ij,ij->i", points, points)[:, None]
    np.sqrt(squared.clip(0, out=squared), out=squared)
    return without_self(found)


def _lists(n_rows: int, count: int) -> Neighbours:
    return Neighbours(np.arange(n_rows)[:, None].repeat(count, 1), np.full((n_rows, count), np.inf))


def _by_cell(cells: Ints, n_cells: int) -> list[Ints]:
    order = np.argsort(cells.astype(np.min_scalar_type(n_cells)), kind="stable")
    return np.split(order, np.bincount(cells, minlength=n_cells).cumsum()[:-1])


def _search(points: Singles, rows: Ints, targets: Any, names: Ints, found: Neighbours) -> None:
    """Enter in the lists of `rows` any of `targets` that are nearer than what they hold."""
    right, step = with_lengths(targets, np.float32).T, _BLOCK_CELLS // (len(names) + 1) + 1
    for start in range(0, len(rows) if len(names) else 0, step):
        block = rows[start : start + step]
        indices, least = found.indices[block], found.distances[block]
        keep_smallest(with_ones(points[block], np.float32) @ right, names, indices, least)
        found.indices[block], found.distances[block] = indices, least
