"""Hypothesis strategies for the values that components exchange. A size left out is drawn."""

import attrs
import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from clustevo.errors import InputError
from clustevo.kit.arrays import ABSENT, Bools, Floats, Ints, Labels
from clustevo.values.constraints import Constraints
from clustevo.values.ensemble import Ensemble
from clustevo.values.sample import Sample

seeds = st.integers(0, 2**32 - 1)

_MAX_ROWS, _MAX_COLUMNS, _MAX_CLUSTERS, _MAX_MEMBERS = 20, 4, 4, 5


@st.composite
def data(draw: DrawFn, n_rows: int | None = None, n_columns: int | None = None) -> Floats:
    """Points of a grid, rich in ties, or the same moved off it.

    Parameters
    ----------
    n_rows, n_columns : Drawn if left out.

    Returns
    -------
    A strategy for finite (rows, columns) arrays.
    """
    shape = (
        n_rows or draw(st.integers(2, _MAX_ROWS)),
        n_columns or draw(st.integers(1, _MAX_COLUMNS)),
    )
    grid = draw(_vectors(st.integers(-9, 9), shape[0] * shape[1])).reshape(shape)
    if draw(st.booleans()):
        return grid + np.random.default_rng(draw(seeds)).random(shape).round(3)
    return grid.astype(np.float64)


@st.composite
def partitions(draw: DrawFn, n_rows: int | None = None, n_clusters: int | None = None) -> Labels:
    """Labels that use every one of 0 to `n_clusters` − 1, in no particular order.

    Parameters
    ----------
    n_rows, n_clusters : Drawn if left out.

    Returns
    -------
    A strategy for arrays of integers.
    """
    n_rows = n_rows or draw(_row_counts(n_clusters))
    n_clusters = n_clusters or draw(st.integers(1, min(n_rows, _MAX_CLUSTERS)))
    if n_clusters > n_rows:
        raise InputError(f"Cannot make {n_clusters} clusters from {n_rows} rows.")
    labels = draw(_vectors(st.integers(0, n_clusters - 1), n_rows))
    for unused in np.setdiff1d(np.arange(n_clusters), labels):
        labels[np.flatnonzero(labels == np.bincount(labels).argmax())[-1]] = unused
    return labels


@st.composite
def ensembles(
    draw: DrawFn, n_rows: int | None = None, n_clusters: int | None = None, absent: bool = True
) -> Ensemble:
    """Weighted members over the same rows.

    Parameters
    ----------
    n_rows : Drawn if left out.
    n_clusters : If left out, drawn for each member.
    absent : Whether a member may miss up to a third of the rows.

    Returns
    -------
    A strategy for `Ensemble`s.
    """
    n_rows = n_rows or draw(_row_counts(n_clusters))
    members = draw(st.lists(partitions(n_rows, n_clusters), min_size=1, max_size=_MAX_MEMBERS))
    if absent:
        for member in members:
            member[draw(st.lists(st.integers(0, n_rows - 1), max_size=n_rows // 3))] = ABSENT
    return Ensemble(members, draw(_vectors(st.integers(1, 4), len(members))))


@st.composite
def satisfiable_constraints(draw: DrawFn, labels: Labels | None = None) -> Constraints:
    """Pairs that the partition `labels` keeps. There may be none, and some may repeat.

    Parameters
    ----------
    labels : A partition. Drawn if left out.

    Returns
    -------
    A strategy for `Constraints`.
    """
    labels = draw(partitions()) if labels is None else np.asarray(labels)
    pairs = draw(_pairs(len(labels)))
    return _marked(len(labels), pairs, _together(labels, pairs))


@st.composite
def noisy_constraints(draw: DrawFn, labels: Labels | None = None) -> Constraints:
    """Pairs of which the partition `labels` breaks at least one. They may contradict each other.

    Parameters
    ----------
    labels : A partition. Drawn if left out.

    Returns
    -------
    A strategy for `Constraints`.
    """
    labels = draw(partitions()) if labels is None else np.asarray(labels)
    pairs = draw(_pairs(len(labels), min_size=1))
    must = _together(labels, pairs)
    wrong = st.lists(st.integers(0, len(pairs) - 1), min_size=1, max_size=1 + len(pairs) // 3)
    must[draw(wrong)] ^= True
    return _marked(len(labels), pairs, must)


@st.composite
def samples(draw: DrawFn, n_clusters: int = 1) -> Sample:
    """At least `n_clusters` distinct rows, and pairs that so many clusters can keep.

    Parameters
    ----------
    n_clusters : The number of clusters that the sample is meant for.

    Returns
    -------
    A strategy for `Sample`s.
    """
    labels = draw(partitions(n_clusters=n_clusters))
    X = draw(data(len(labels)))
    if len(np.unique(X, axis=0)) < n_clusters:
        X[:, 0] = np.arange(len(X))
    return Sample(X, constraints=draw(satisfiable_constraints(labels)))


@attrs.frozen(eq=False)
class Planted:
    """Data whose clusters no one could mistake, and their `labels`."""

    X: Floats
    labels: Labels


@st.composite
def planted(draw: DrawFn) -> Planted:
    """Two or more tight clusters, far apart, of at least three rows each.

    Returns
    -------
    A strategy for values with the attributes `X` and `labels`.
    """
    sizes = draw(st.lists(st.integers(3, 6), min_size=2, max_size=_MAX_CLUSTERS))
    labels = np.array(draw(st.permutations(np.repeat(range(len(sizes)), sizes).tolist())))
    shape = len(labels), draw(st.integers(1, _MAX_COLUMNS))
    noise = np.random.default_rng(draw(seeds)).random(shape).round(3)
    return Planted(100.0 * labels[:, None] + noise, labels)


def complete_constraints(labels: Labels) -> Constraints:
    """Every pair of rows, marked as `labels` has it."""
    pairs = np.column_stack(np.triu_indices(len(labels), 1))
    return _marked(len(labels), pairs, _together(labels, pairs))


def _row_counts(n_clusters: int | None) -> st.SearchStrategy[int]:
    least = max(n_clusters or 0, 2)
    return st.integers(least, least + _MAX_ROWS)


def _vectors(elements: st.SearchStrategy[int], size: int) -> st.SearchStrategy[Ints]:
    return st.lists(elements, min_size=size, max_size=size).map(np.array)


def _pairs(n_rows: int, min_size: int = 0) -> st.SearchStrategy[Ints]:
    if n_rows < 2 and not min_size:
        return st.just(np.empty((0, 2), np.int64))
    steps = st.tuples(st.integers(0, n_rows - 1), st.integers(1, n_rows - 1))
    pair = steps.map(lambda drawn: (drawn[0], sum(drawn) % n_rows))
    listed = st.lists(pair, min_size=min_size, max_size=n_rows)
    return listed.map(lambda pairs: np.array(pairs, np.int64).reshape(-1, 2))


def _together(labels: Labels, pairs: Ints) -> Bools:
    return np.asarray(labels[pairs[:, 0]] == labels[pairs[:, 1]])


def _marked(n_rows: int, pairs: Ints, must: Bools) -> Constraints:
    return Constraints.of(n_rows, pairs[must], pairs[~must])
