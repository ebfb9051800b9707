"""What holds for either estimator under its defaults."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score

from clustevo import ConstrainedClustering, InputError, RobustClustering
from shapes import blobs, column, marked, same_partition

X, TRUTH = blobs()


@pytest.fixture(params=[RobustClustering, ConstrainedClustering])
def make(request):
    return lambda k=3, **settings: request.param(k, random_state=0, **settings)


@pytest.mark.parametrize(
    "changed",
    [X, np.column_stack([X, np.full(len(X), 7)]), X * 1e-9, X * 1e9, X + 1e9, X * [1, 1e6]],
)
def test_units_offsets_and_constant_columns_change_nothing(make, changed):
    assert same_partition(make().fit_predict(changed), TRUTH)


def test_wine_in_raw_units(make):
    wine, cultivar = load_wine(return_X_y=True)
    assert adjusted_rand_score(make().fit_predict(wine), cultivar) >= 0.8


@pytest.mark.parametrize("distance", [60, 1e4])
def test_far_outliers_use_up_no_cluster(make, distance):
    outliers = np.array([[1, 1], [-1, 0.5], [0.2, -1]]) * distance
    assert same_partition(make().fit_predict(np.vstack([X, outliers]))[: len(X)], TRUTH)


@pytest.mark.parametrize("k", [2, 5, 9])
def test_identical_rows_get_the_same_label(make, k):
    rows = np.random.default_rng(0).integers(4, size=(120, 2))
    labels = make(k).fit_predict(rows)
    assert len(set(labels)) == k
    assert len(np.unique(np.column_stack([rows, labels]), axis=0)) == len(np.unique(rows, axis=0))


def test_more_clusters_than_distinct_rows(make):
    with pytest.raises(InputError, match="4 clusters from 3 distinct rows"):
        make(4).fit(column(0, 0, 1, 1, 2, 2))


def test_every_row_can_be_its_own_cluster(make):
    assert make(4).fit_predict(column(0, 1, 5, 9)).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_a_value_that_is_not_finite_is_placed(make, value):
    spoilt = X.copy()
    spoilt[17, 1] = value
    with pytest.raises(InputError, match="row 17, column 1"):
        make().fit(spoilt)


@pytest.mark.parametrize(
    ("pairs", "named"),
    [
        ({"cannot_link": [(0, 0)]}, r"cannot-link pair \(0, 0\)"),
        ({"must_link": [(3, -1)]}, r"must-link pair \(3, -1\)"),
        ({"must_link": [(0, 1)], "cannot_link": [(150, 2)]}, r"cannot-link pair \(150, 2\)"),
    ],
)
def test_a_senseless_pair_is_named(make, pairs, named):
    with pytest.raises(InputError, match=named):
        make().fit(X, **pairs)


def test_repeated_pairs_get_one_entry_each(make):
    a, b = np.flatnonzero(TRUTH == 0)[:2]
    model = make().fit(X, must_link=[(a, b), (b, a), (a, b), (a, a)], cannot_link=[(a, b)])
    assert model.violated_.tolist() == [False] * 4 + [True]
    assert (model.suspicion_ > 0.5).tolist() == [False] * 4 + [True]


@pytest.mark.parametrize("kind", ["must_link", "cannot_link"])
def test_one_kind_of_pair_is_enough(make, kind):
    assert same_partition(make().fit_predict(X, **{kind: marked(TRUTH, 90)[0][kind]}), TRUTH)


def test_wrong_pairs_are_pointed_out_and_do_no_harm(make):
    pairs, flipped = marked(TRUTH, 150, flip=0.2)
    model = make().fit(X, **pairs)
    assert same_partition(model.labels_, TRUTH)
    assert model.violated_.tolist() == flipped.tolist()
    assert model.suspicion_[flipped].min() > model.suspicion_[~flipped].max()


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("form", ["pairs", "partial labels"])
def test_hints_choose_between_two_equally_good_splits(make, axis, form):
    corners = np.random.default_rng(0).integers(2, size=(200, 2))
    square, wanted = 10 * corners + np.random.default_rng(1).normal(size=(200, 2)), corners[:, axis]
    known = {"partial_labels": np.where(np.arange(200) < 30, wanted, -1)}
    hints = marked(wanted, 100)[0] if form == "pairs" else known
    assert same_partition(make(2).fit_predict(square, **hints), wanted)


def test_predict_places_new_rows(make):
    model, (new, truth) = make().fit(X), blobs(seed=1)
    assert same_partition([*model.labels_, *model.predict(new)], [*TRUTH, *truth])


def test_suggested_pairs_are_new(make):
    cloudy, truth = blobs(200, spread=3.5)
    pairs = marked(truth, 30)[0]
    model = make().fit(cloudy, **pairs)
    suggested = model.suggest(10)
    asked = {frozenset(pair) for kind in pairs.values() for pair in kind.tolist()}
    assert len({frozenset(pair) for pair in suggested.tolist()} - asked) == 10


def test_progress_is_reported_to_the_end(make):
    calls = []
    make().fit(X, progress=lambda *call: calls.append(call))
    assert all(0 <= done <= total for _, done, total in calls)
    assert calls[-1][1] == calls[-1][2]
