import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clustevo import (
    ConstrainedClustering,
    Constraints,
    ImpossibleConstraintsError,
    UnmetConstraintsError,
)
from clustevo.methods.constrained import hard
from shapes import column, marked


def fit(X, k, seed=0, **hints):
    return ConstrainedClustering(k, hard=True, random_state=seed).fit(X, **hints)


@pytest.mark.parametrize("seed", range(5))
def test_feasible_though_greedy_order_fails(seed):
    assert fit(column(0, 10, 5), 2, seed, cannot_link=[(0, 2), (1, 2)]).labels_.tolist() == [
        0,
        0,
        1,
    ]


@pytest.mark.parametrize("seed", range(10))
def test_a_must_link_across_the_gap_holds(seed):
    labels = fit(column(0, 1, 9, 10), 2, seed, must_link=[(0, 3)]).labels_
    assert labels[0] == labels[3]
    assert set(labels) == {0, 1}


@pytest.mark.parametrize(
    ("k", "hints", "cause"),
    [
        (3, {"must_link": [(0, 1), (2, 3)]}, "2 groups of rows, which cannot fill 3 clusters"),
        (2, {"must_link": [(0, 1), (1, 2)], "cannot_link": [(0, 2)]}, "0 - 1 - 2"),
        (2, {"cannot_link": [(0, 1), (1, 3), (0, 3), (2, 3)]}, "rows 0, 1, 3 do not fit"),
    ],
)
def test_impossible_constraints_are_shown(k, hints, cause):
    with pytest.raises(ImpossibleConstraintsError, match=cause):
        fit(column(0, 1, 9, 10), k, **hints)


@settings(max_examples=80)
@given(st.integers(0, 9_999), st.integers(2, 4), st.integers(4, 18))
def test_solves_exactly_what_brute_force_can(seed, k, n_pairs):
    rng = np.random.default_rng(seed)
    pairs = rng.permutation(list(itertools.combinations(range(7), 2)))[:n_pairs]
    must = rng.random(n_pairs) < 0.1
    hints = {"must_link": pairs[must], "cannot_link": pairs[~must]}
    every = np.array([p for p in itertools.product(range(k), repeat=7) if len(set(p)) == k])
    constraints, X = Constraints.of(7, **hints), rng.normal(size=(7, 2))
    if constraints.violated(every).any(axis=1).all():
        with pytest.raises(ImpossibleConstraintsError):
            fit(X, k, **hints)
    else:
        labels = fit(X, k, **hints).labels_
        assert not constraints.violated(labels).any()
        assert len(set(labels)) == k


def planted_colouring():
    """Cannot-links of which the data says nothing."""
    X, colours = np.random.default_rng(0).normal(size=(120, 2)), np.arange(120) % 3
    return X, marked(colours, 420)[0]["cannot_link"]


def test_a_planted_colouring_is_found():
    X, apart = planted_colouring()
    assert not fit(X, 3, cannot_link=apart).violated_.any()


def test_running_out_of_effort_is_not_called_impossible(monkeypatch):
    monkeypatch.setattr(hard, "_EFFORT", 0)
    monkeypatch.setattr(hard, "_EFFORT_PER_LINK", -3)
    X, apart = planted_colouring()
    with pytest.raises(UnmetConstraintsError, match=r"not found.*one may exist") as caught:
        fit(X, 3, cannot_link=apart)
    assert not isinstance(caught.value, ImpossibleConstraintsError)
