"""Hints that are few, lopsided, heavy or against the geometry."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine, make_moons
from sklearn.metrics import adjusted_rand_score

from clustevo import ConstrainedClustering, RobustClustering
from shapes import blobs, marked, same_partition

both = pytest.mark.parametrize("estimator", [RobustClustering, ConstrainedClustering])


def fitted(X, n_clusters="auto", estimator=RobustClustering, **hints):
    return estimator(n_clusters, random_state=0).fit(X, **hints)


def as_hints(truth, pairs):
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    return {"must_link": pairs[same], "cannot_link": pairs[~same]}


@pytest.mark.parametrize("kind", ["must_link", "cannot_link"])
def test_one_kind_of_true_pair_does_not_mislead_the_choice_of_k(kind):
    X, truth = blobs(450, spread=3)
    model = fitted(X, **{kind: marked(truth, 400)[0][kind][:100]})
    assert model.n_clusters_ == 3 and model.suspicion_.max() < 0.5
    assert adjusted_rand_score(truth, model.labels_) >= adjusted_rand_score(
        truth, fitted(X, 3).labels_
    )


@pytest.mark.parametrize("about", [0, 2])
def test_pairs_about_one_class_leave_the_others_alone(about):
    (X, truth), rng = load_wine(return_X_y=True), np.random.default_rng(0)
    pairs = rng.integers(len(X), size=(630, 2))
    pairs[20:, 0] = rng.choice(np.flatnonzero(truth == about), 610)
    without, with_pairs = (
        adjusted_rand_score(truth, fitted(X, 3, ConstrainedClustering, **hints).labels_)
        for hints in ({}, as_hints(truth, pairs))
    )
    assert with_pairs >= without > 0.9


@pytest.mark.parametrize("classes", ["stripes", "unrelated"])
def test_many_true_pairs_win_against_the_geometry(classes):
    X, _ = blobs(200)
    stripes = np.digitize(X[:, 0] + 0.3 * X[:, 1], np.quantile(X[:, 0] + 0.3 * X[:, 1], [0.2, 0.8]))
    truth = stripes if classes == "stripes" else np.random.default_rng(0).integers(3, size=200)
    model = fitted(X, 3, **marked(truth, 1000)[0])
    assert model.violated_.mean() < 0.01 and adjusted_rand_score(truth, model.labels_) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_twenty_true_pairs_find_the_third_iris(seed):
    X, truth = load_iris(return_X_y=True)
    model = fitted(X, **marked(truth, 20, seed=seed)[0])
    assert model.n_clusters_ == 3 and model.suspicion_.max() < 0.5


@both
def test_five_far_rows_with_a_label_are_a_cluster(estimator):
    far = np.arange(205) >= 200
    X = np.random.default_rng(0).normal(size=(205, 2)) + 30 * far[:, None]
    assert same_partition(fitted(X, 2, estimator, partial_labels=far - 1).labels_, far)


@both
def test_a_heavy_wrong_pair_moves_its_own_rows_at_most(estimator):
    X, truth = blobs(300, spread=1.5)
    wrong = [np.flatnonzero(truth == 0)[0], np.flatnonzero(truth == 1)[0]]
    hints = marked(truth, 300)[0]
    hints["must_link"] = np.vstack([wrong, hints["must_link"]])
    labels = fitted(X, 3, estimator, **hints, pair_weights=[100] + [1] * 300).labels_
    assert same_partition(np.delete(labels, wrong), np.delete(truth, wrong))


def test_a_few_labels_spread_along_the_shapes():
    X, moon = make_moons(300, noise=0.05, random_state=0)
    known = np.where(np.arange(300) < 8, moon, -1)
    assert same_partition(fitted(X, 2, partial_labels=known).labels_, moon)
