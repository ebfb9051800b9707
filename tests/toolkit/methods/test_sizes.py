import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from clustevo import (
    ConstrainedClustering,
    Constraints,
    ImpossibleConstraintsError,
    InputError,
    LinkedGroups,
    Mixture,
    Sample,
    create,
)
from clustevo.methods.constrained.sizes import SizeLimits, keep_sizes
from clustevo.methods.constrained.transport import Transport
from shapes import blobs, column, marked, same_partition

NO_RIVALS = np.empty((0, 2), int)


def within(low, high, X, k, clusterer="cop-kmeans", hard=False, **pairs):
    sample, rng = Sample(X, constraints=Constraints.of(len(X), **pairs)), np.random.default_rng(0)
    fit = create("clusterer", clusterer).fit_model(sample, k, rng)
    groups = LinkedGroups.of(sample.constraints, len(X), k) if hard else None
    return keep_sizes(SizeLimits(low, high), sample, fit.labels, fit.model, groups, rng)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("priced", [True, False])
def test_equal_sizes_cost_what_the_hungarian_method_finds(seed, priced):
    rng = np.random.default_rng(seed)
    costs = rng.random((400, 4)) + np.array([0, 0.3, 0.3, 1])
    problem = Transport(costs.round(1) if seed % 2 else costs, np.ones(400), 100, 100)
    labels = problem.solve(problem.prices(np.zeros(4)) if priced else np.zeros(4), NO_RIVALS)
    seats = problem.costs.repeat(100, axis=1)
    assert np.bincount(labels).tolist() == [100] * 4
    assert problem.costs[range(400), labels].sum() == pytest.approx(
        seats[linear_sum_assignment(seats)].sum()
    )


@settings(max_examples=40)
@given(st.integers(0, 9_999))
def test_groups_with_rivals_cost_what_brute_force_finds_or_are_refused(seed):
    rng = np.random.default_rng(seed)
    costs, sizes = rng.random((7, 3)), rng.integers(1, 5, 7).astype(float)
    rivals = np.array([rng.choice(7, 2, replace=False) for _ in range(rng.integers(1, 10))])
    low, high = sizes.sum() // 3 - rng.integers(2), -(-sizes.sum() // 3) + rng.integers(2)
    every = np.array(list(itertools.product(range(3), repeat=7)))
    loads = np.einsum("pic,i->pc", np.eye(3)[every], sizes)
    apart = (every[:, rivals[:, 0]] != every[:, rivals[:, 1]]).all(axis=1)
    feasible = every[apart & (loads.min(axis=1) >= low) & (loads.max(axis=1) <= high)]
    problem = Transport(costs, sizes, low, high)
    if len(feasible):
        best = feasible[costs[range(7), feasible].sum(axis=1).argmin()]
        assert problem.solve(problem.prices(np.zeros(3)), rivals).tolist() == best.tolist()
    else:
        with pytest.raises(ImpossibleConstraintsError, match="no partition into 3 clusters"):
            problem.solve(np.zeros(3), rivals)


@pytest.mark.parametrize("seed", range(3))
def test_the_squared_error_is_the_least_that_brute_force_finds(seed):
    X = np.random.default_rng(seed).exponential(size=(12, 2)) ** 2

    def error(labels):
        return sum(X[labels == c].var(axis=0).sum() * (labels == c).sum() for c in (0, 1))

    halves = (np.isin(range(12), rows) for rows in itertools.combinations(range(1, 12), 6))
    assert error(within(6, 6, X, 2)[0]) == pytest.approx(min(map(error, halves)))


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(1, 7, [0] * 7 + [1]), (3, 8, [0] * 5 + [1] * 3), (1, 6, [0] * 6 + [1] * 2)],
)
def test_the_nearest_rows_move_and_no_more(low, high, expected):
    assert same_partition(within(low, high, column(0, 1, 2, 3, 4, 5, 6, 50), 2)[0], expected)


def test_identical_rows_are_split_if_they_have_to_be():
    labels, _ = within(50, 50, column(*[0] * 130, *[1] * 10, *[2] * 10), 3)
    assert np.bincount(labels).tolist() == [50, 50, 50]


def test_long_clusters_keep_their_shape():
    rng, truth = np.random.default_rng(0), np.arange(400) % 2
    X = np.column_stack([truth + rng.normal(0, 0.1, 400), rng.normal(0, 5, 400)])
    model = Mixture([[0, 0], [10, 0]], [20, 0], axes=np.diag([10, 0.2]))
    start = model.predict(X)
    assert start.sum() < 200
    labels, model = keep_sizes(SizeLimits(200, 200), Sample(X), start, model, None, rng)
    assert labels.tolist() == truth.tolist() == model.predict(X).tolist()


def test_soft_pairs_decide_which_rows_move():
    X = column(0, 1, 2, 3, 4, 4.1, 9, 10)
    pairs = {"must_link": [(4, 6), (4, 7)], "cannot_link": [(5, 6), (5, 7)]}
    assert same_partition(within(3, 5, X, 2, "cvqe")[0], [0, 0, 0, 0, 0, 1, 1, 1])
    assert same_partition(within(3, 5, X, 2, "cvqe", **pairs)[0], [0, 0, 0, 0, 1, 0, 1, 1])


def test_hard_pairs_and_sizes_are_kept_together():
    X, truth = blobs(600, spread=4)
    pairs = marked(truth, 300)[0]
    labels, _ = within(200, 200, X, 3, hard=True, **pairs)
    assert np.bincount(labels).tolist() == [200] * 3
    assert not Constraints.of(600, **pairs).violated(labels).any()


def test_a_group_above_max_size_is_named():
    with pytest.raises(
        ImpossibleConstraintsError, match="join 3 rows, more than max_size=2: 0, 1, 3"
    ):
        within(2, 2, column(0, 1, 2, 3), 2, hard=True, must_link=[(0, 1), (1, 3)])


@pytest.mark.parametrize(
    ("low", "high", "cause"),
    [
        (34, None, "at most 33"),
        (None, 33, "at least 34"),
        (0.5, None, "min_size"),
        (1, 0, "max_size"),
    ],
)
def test_limits_that_cannot_be_kept_are_refused(low, high, cause):
    with pytest.raises(InputError, match=cause):
        SizeLimits.of(low, high, 100, 3)


@pytest.mark.parametrize("hard", [False, True])
def test_the_estimator_keeps_the_limits(hard):
    X, truth = blobs(240, spread=3)
    rows = np.flatnonzero((truth != 0) | (np.arange(240) < 90))
    pairs = marked(truth[rows], 30)[0]
    model = ConstrainedClustering(3, min_size=55, max_size=70, hard=hard, random_state=0)
    sizes = np.bincount(model.fit(X[rows], **pairs).labels_)
    assert np.bincount(truth[rows]).min() < 55 <= sizes.min() <= sizes.max() <= 70
    assert not (hard and model.violated_.any())
