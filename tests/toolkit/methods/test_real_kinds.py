"""Wide data, many clusters, levels, and the settings that take criteria."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_moons
from sklearn.metrics import adjusted_rand_score, davies_bouldin_score

import clustevo
from clustevo import Criteria, InputError, RobustClustering
from shapes import blobs, same_partition


def fit(X, k="auto", **settings):
    return RobustClustering(k, **{"random_state": 0} | settings).fit(X)


def topics(k, size, noise=0.6, seed=0):
    rng, topic = np.random.default_rng(seed), np.arange(k * size) % k
    return rng.normal(size=(k, 96))[topic] + rng.normal(0, noise, (len(topic), 96)), topic


@pytest.fixture(scope="module")
def nested():
    """Three subjects of four topics each, and a model of the even rows."""
    rng, topic = np.random.default_rng(0), np.arange(1_200) // 100
    centres = rng.normal(size=(3, 60))[np.arange(12) // 4] + rng.normal(0, 0.5, (12, 60))
    X = centres[topic] + rng.normal(0, 0.7, (1_200, 60))
    return X, topic, fit(X[::2])


def test_levels_hold_both_subjects_and_topics(nested):
    X, topic, model = nested
    for truth in (topic, topic // 4):
        scores = [adjusted_rand_score(truth[::2], level.labels) for level in model.levels_]
        assert max(scores) > 0.97
        new = model.predict(X[1::2], level=int(np.argmax(scores)))
        assert adjusted_rand_score(truth[1::2], new) > 0.93


def test_levels_nest_and_one_is_the_answer(nested):
    X, _, model = nested
    levels = model.levels_
    assert 2 <= len(levels) <= 5
    assert sum(np.array_equal(level.labels, model.labels_) for level in levels) == 1
    for position, level in enumerate(levels):
        assert set(level.labels) == set(range(level.n_clusters))
        assert np.array_equal(model.predict(X[::2], level=position), level.labels)
    for coarse, fine in itertools.pairwise(levels):
        assert len(set(zip(coarse.labels, fine.labels, strict=True))) == fine.n_clusters
        assert coarse.n_clusters < fine.n_clusters
    with pytest.raises(InputError, match="level must be from 0 to"):
        model.predict(X, level=7)


def test_the_ranking_is_a_table(nested):
    table = pd.DataFrame(nested[2].ranking_)
    assert {"clusterer", "representation", "weight", "modularity"} <= set(table.columns)
    assert table.weight.sum() == pytest.approx(1)


@pytest.mark.parametrize("k", [80, 170])
def test_many_clean_topics_are_all_found(k):
    X, topic = topics(k, 12)
    model = fit(X, metric="cosine")
    assert same_partition(model.labels_, topic)
    assert not model.k_at_limit_


def test_very_many_overlapping_topics_are_not_taken_for_one_cloud():
    X, topic = topics(200, 15, noise=1.2)
    model = fit(X, metric="cosine")
    assert model.structure_found_
    assert adjusted_rand_score(topic, model.labels_) > 0.8


def test_an_answer_at_the_edge_of_the_range_says_so():
    model = fit(topics(12, 30)[0], range(2, 7))
    assert (model.n_clusters_, model.k_at_limit_) == (6, True)


def test_digits_are_told_apart_better_than_by_k_means():
    X, digit = load_digits(return_X_y=True)
    assert adjusted_rand_score(digit, fit(X, 10).labels_) > 0.75  # k-means reaches 0.67.


def test_every_row_s_neighbours_part_what_a_draw_cannot():
    X, digit = load_digits(return_X_y=True)
    models = [fit(X, 10, max_rows=300, n_jobs=n_jobs) for n_jobs in (1, 2)]
    by_draw = fit(X[models[0].representatives_], 10).predict(X)
    assert (
        adjusted_rand_score(digit, models[0].labels_) > adjusted_rand_score(digit, by_draw) + 0.03
    )
    assert np.array_equal(models[0].confidence_, models[1].confidence_)


def test_a_flat_shape_in_many_columns_is_still_followed():
    rng, (moons, moon) = np.random.default_rng(0), make_moons(300, noise=0.05, random_state=0)
    X = moons @ np.linalg.qr(rng.normal(size=(60, 2)))[0].T + rng.normal(0, 0.01, (300, 60))
    assert same_partition(fit(X).labels_, moon)


def test_many_copies_of_one_wide_row_make_no_cluster_among_many_rows():
    X, topic = topics(5, 300)
    rows = np.append(np.arange(1_500), [0] * 900)
    assert same_partition(fit(X[rows].astype(np.float32), max_rows=500).labels_, topic[rows])


def test_k_and_the_weights_can_follow_any_fitness_function():
    X, truth = blobs()
    model = fit(X, range(2, 6), k_score="davies-bouldin", weighting="davies-bouldin", scale=False)
    assert model.k_scores_[3] == pytest.approx(-davies_bouldin_score(X, truth))
    assert list(model.ranking_[0].parts) == ["davies-bouldin"]
    moons, moon = make_moons(300, noise=0.05, random_state=0)
    assert adjusted_rand_score(moon, fit(moons, 2, weighting="davies-bouldin").labels_) < 0.5
    assert same_partition(fit(moons, 2, weighting=Criteria({"isolation": 20})).labels_, moon)


def test_a_clusterer_with_only_cluster_takes_part_in_choosing_k():
    class Single:
        def cluster(self, sample, n_clusters, rng):
            return clustevo.create("clusterer", "single").cluster(sample, n_clusters, rng)

    moons, moon = make_moons(300, noise=0.05, random_state=0)
    assert fit(moons, clusterers=["kmeans", "ward"]).n_clusters_ > 2
    assert same_partition(fit(moons, clusterers=["kmeans", "ward", Single()]).labels_, moon)


def test_criteria_are_frozen_checked_and_saved(tmp_path):
    criteria = Criteria.default().with_weights({"valley": 0, "radius": 2})
    with pytest.raises(TypeError, match="frozen"):
        criteria.weights["valley"] = 1
    with pytest.raises(InputError, match="'valley' must be a finite number"):
        Criteria({"valley": "high"})
    with pytest.raises(InputError, match="Did you mean 'valley'"):
        fit(blobs()[0], weighting=Criteria({"valey": 1}))
    model = fit(blobs()[0], 3, weighting=criteria)
    assert "valley" not in model.ranking_[0].parts and "radius" in model.ranking_[0].parts
    clustevo.save(model, tmp_path / "run")
    assert clustevo.load(tmp_path / "run").weighting == criteria


def test_an_answer_that_changes_with_the_seed_is_not_called_stable():
    X = np.random.default_rng(0).normal(size=(600, 12))
    model, again = fit(X, 3), fit(X[:480], 3, random_state=1)
    assert adjusted_rand_score(model.labels_[:480], again.labels_) < 0.3
    assert model.cluster_stability_.max() < 0.7
    assert model.confidence_.mean() < 0.8
    assert fit(blobs()[0], 3).cluster_stability_.min() > 0.95


def test_a_million_copies_are_refused_at_once():
    with pytest.raises(InputError, match="n_copies must be at most 10,000"):
        fit(blobs()[0], n_copies=10**6)


@pytest.mark.parametrize("size", [40, 400])
def test_an_unrelated_embedding_lies_far_from_everything(size):
    X, _ = topics(5, 2 * size)
    model, unrelated = fit(X[: 5 * size], 5, metric="cosine"), topics(50, 1, seed=1)[0]
    assert model.outlier_score(X[5 * size :]).max() < 3 < np.median(model.outlier_score(unrelated))
