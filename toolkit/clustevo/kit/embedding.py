"""A neighbour embedding in the manner of UMAP (McInnes, Healy and Melville, 2018).

It departs from UMAP for speed: the kernel is Cauchy's, which needs no power; the start is the
principal components; and a step moves only the row whose turn it is.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from scipy import sparse

from clustevo.kit.arrays import Floats, Ints, Singles
from clustevo.kit.compiled import kernel
from clustevo.kit.neighbours import Neighbours

MOST_DIMENSIONS = 8
"""The kernel's fixed width, which fills one vector register."""

# A tuple stays in registers, which makes the kernel twice as fast as an array does.
_Vector: TypeAlias = tuple[Any, ...]

_START_SPREAD = 3.0
_BISECTIONS = 6
_BLOCK_ROWS = 4_000
_SOFTENING = 1e-2  # Keeps the repulsion between coinciding rows finite.


def fuzzy_graph(near: Neighbours) -> sparse.csr_array:
    """UMAP's symmetric graph: each row's weights fall from 1, and sum to log2 of their number.

    Parameters
    ----------
    near : Each row's nearest other rows.

    Returns
    -------
    A (rows, rows) matrix of weights from 0 to 1.
    """
    n_rows, count = near.indices.shape
    starts = np.arange(n_rows + 1, dtype=np.min_scalar_type(-max(n_rows * count, 2**16))) * count
    arcs = (_memberships(near.distances).ravel(), near.indices.astype(starts.dtype).ravel(), starts)
    reverse = sparse.csr_array(arcs, shape=(n_rows, n_rows)).T.tocsr()
    directed = reverse.T.tocsr()  # Sorted, as each transposition leaves it.
    return sparse.csr_array(directed + (reverse - directed * reverse))


def _memberships(distances: Floats) -> Singles:
    """Each row's weights, for its rising distances. An infinite distance counts as the last one."""
    weights = np.empty(distances.shape, np.float32)
    ones, total = np.ones(distances.shape[1], np.float32), np.log2(distances.shape[1] + 1)
    for start in range(0, len(distances), _BLOCK_ROWS):
        block = distances[start : start + _BLOCK_ROWS]
        with np.errstate(invalid="ignore"):
            excess = (block - block[:, :1]) / (block[:, -1:] - block[:, :1]).clip(1e-300)
        excess = np.fmin(excess, 1).astype(np.float32)
        rates = np.full((len(block), 1), -4, np.float32)
        for step in 4 * 0.5 ** np.arange(_BISECTIONS):
            too_much = np.exp(excess * rates) @ ones > total
            rates[:, 0] *= np.where(too_much, 1 + step, 1 / (1 + step))
        weights[start : start + _BLOCK_ROWS] = np.exp(excess * rates).clip(1e-6)
    return weights


def embed(
    near: Neighbours, start: Floats, rng: Generator, epochs: int = 60, n_negatives: int = 3
) -> Floats:
    """Coordinates in which neighbours lie close and other rows apart.

    Parameters
    ----------
    near : Each row's nearest other rows.
    start : (rows, dimensions) array, such as leading principal components; at most 8 columns.
    rng : The source of all randomness.
    epochs : The passes over the graph.
    n_negatives : The random rows that repel a row for each neighbour that attracts it.

    Returns
    -------
    An array of the shape of `start`.
    """
    n_rows, n_dimensions = start.shape
    points = np.zeros((n_rows, MOST_DIMENSIONS), np.float32)
    centred = start - start.mean(axis=0)
    points[:, :n_dimensions] = _START_SPREAD * centred / (centred.std(axis=0).max() or 1.0)
    points[:, :n_dimensions] += rng.normal(0, 1e-2, start.shape)
    graph = fuzzy_graph(near)
    starts, heads = graph.indptr.astype(np.int64), graph.indices.astype(np.int64)
    credits = rng.random(graph.nnz)
    for epoch, seed in enumerate(rng.integers(2**62, size=epochs)):
        _epoch(points, starts, heads, graph.data, credits, 1 - epoch / epochs, n_negatives, seed)
    return points[:, :n_dimensions].astype(np.float64)


@kernel
def _epoch(
    points: Singles,
    starts: Ints,
    heads: Ints,
    weights: Singles,
    credits: Floats,
    rate: float,
    n_negatives: int,
    seed: int,
) -> None:
    """An edge pulls whenever its weights add up to one more."""
    state, n_rows = np.uint64(seed), np.uint64(len(points))
    step, one, softening = np.float32(2 * rate), np.float32(1), np.float32(_SOFTENING)
    due = np.empty(len(points) + 1, np.uint64)
    for row in range(len(points)):
        n_due = 0
        for edge in range(starts[row], starts[row + 1]):
            credit = credits[edge] + weights[edge]
            due[n_due] = heads[edge]
            n_due += credit >= 1
            credits[edge] = credit - (credit >= 1)
        here = _row(points, row)
        for slot in range(n_due):
            gap, squared = _gap(here, _row(points, due[slot]))
            moved = _moved(here, gap, -min(2 * step / (one + squared), one))
            for _ in range(n_negatives):
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                other = ((state >> np.uint64(32)) * n_rows) >> np.uint64(32)
                gap, squared = _gap(here, _row(points, other))
                moved = _moved(moved, gap, step / ((softening + squared) * (one + squared)))
            here = moved
        for axis in range(MOST_DIMENSIONS):
            points[row, axis] = here[axis]


@kernel
def _row(p: Singles, i: Any) -> _Vector:
    return p[i, 0], p[i, 1], p[i, 2], p[i, 3], p[i, 4], p[i, 5], p[i, 6], p[i, 7]


@kernel
def _gap(here: _Vector, there: _Vector) -> tuple[_Vector, Any]:
    """The difference, and its squared length."""
    gap = a, b, c, d, e, f, g, h = _moved(here, there, np.float32(-1))
    return gap, a * a + b * b + c * c + d * d + e * e + f * f + g * g + h * h


@kernel
def _moved(p: _Vector, v: _Vector, t: Any) -> _Vector:
    """p + t v."""
    first = p[0] + t * v[0], p[1] + t * v[1], p[2] + t * v[2], p[3] + t * v[3]
    return (*first, p[4] + t * v[4], p[5] + t * v[5], p[6] + t * v[6], p[7] + t * v[7])
