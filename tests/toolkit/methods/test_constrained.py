import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, load_wine, make_moons
from sklearn.metrics import adjusted_rand_score, brier_score_loss, roc_auc_score

from clustevo import ConstrainedClustering, Evidence, InputError, create
from shapes import blobs, column, marked, same_partition

IRIS, SPECIES = load_iris(return_X_y=True)
WINE, CULTIVAR = load_wine(return_X_y=True)


def make(k=3, **settings):
    return ConstrainedClustering(k, random_state=0, **settings)


@pytest.mark.parametrize(("flip", "gain"), [(0, 0.2), (0.2, 0.1)])
def test_the_default_beats_kmeans_even_with_wrong_pairs(flip, gain):
    blind = adjusted_rand_score(SPECIES, KMeans(3, random_state=0, n_init=10).fit_predict(IRIS))
    fits = (make().fit(IRIS, **marked(SPECIES, 150, flip, seed)[0]) for seed in range(5))
    assert np.mean([adjusted_rand_score(SPECIES, model.labels_) for model in fits]) > blind + gain


def test_suspicion_is_calibrated():
    X, truth = blobs(600, spread=4)
    pairs, flipped = marked(truth, 900, flip=0.2)
    model = make().fit(X, **pairs)
    assert roc_auc_score(flipped, model.suspicion_) > 0.9
    assert brier_score_loss(flipped, model.suspicion_) < flipped.var() / 2
    assert model.error_rate_ == pytest.approx(flipped.mean(), abs=0.04)


def test_constraints_bend_the_default_round_moons():
    X, moon = make_moons(400, noise=0.07, random_state=0)
    assert adjusted_rand_score(make(2).fit_predict(X, **marked(moon, 400)[0]), moon) > 0.95


@pytest.mark.parametrize("optimizer", [None, "ica", "ga"])
@pytest.mark.parametrize("clusterer", ["cvqe", "lcvqe", "pck-means"])
def test_every_composition_reports_on_each_pair(clusterer, optimizer):
    pairs, flipped = marked(CULTIVAR, 80, flip=0.2)
    short = {"ica": {"optimizer__rounds": 3}, "ga": {"optimizer__generations": 3}, None: {}}
    model = make(clusterer=clusterer, optimizer=optimizer).set_params(**short[optimizer])
    labels = model.fit_predict(WINE, **pairs)
    expected = [labels[a] != labels[b] for a, b in pairs["must_link"]]
    expected += [labels[a] == labels[b] for a, b in pairs["cannot_link"]]
    assert model.violated_.tolist() == expected
    assert model.selected_.shape == (80,)
    assert model.selected_.all() == (optimizer is None)
    assert roc_auc_score(flipped, model.suspicion_) > 0.8


def test_selection_drops_wrong_pairs_and_gains_accuracy():
    gains, kept = [], []
    for seed in range(4):
        pairs, flipped = marked(CULTIVAR, 178, flip=0.2, seed=seed)
        plain, chosen = (
            make(clusterer="cvqe", optimizer=o).fit(WINE, **pairs) for o in (None, "ica")
        )
        gains.append([adjusted_rand_score(CULTIVAR, m.labels_) for m in (plain, chosen)])
        kept.append([chosen.selected_[flipped].mean(), chosen.selected_[~flipped].mean()])
    assert np.diff(gains).mean() > 0.06
    assert np.diff(kept).mean() > 0.05


def test_the_papers_cost_is_that_of_the_answer():
    cvqe = create("clusterer", "cvqe", assignment="sequential")
    model = make(clusterer=cvqe, fitness="radius", optimizer="ica", scale=False)
    model.fit(IRIS, **marked(SPECIES, 150)[0])
    radius = create("fitness", "radius").bind(Evidence(IRIS))
    assert model.search_.cost == pytest.approx(radius(model.labels_[None])[0])


def test_a_repeated_mask_is_not_clustered_again():
    masks = []

    class Counting:
        uses_constraints = True

        def cluster(self, sample, n_clusters, rng):
            masks.append(sample.constraints.pairs.tobytes())
            return np.arange(len(sample)) % n_clusters

    model = make(clusterer=Counting(), optimizer="ga", scale=False)
    model.fit(IRIS, must_link=[(0, 1), (2, 3), (4, 5)])
    assert len(masks) == 2**3 + 1  # Each mask, and then the winner for the answer.


def test_selection_refuses_a_clusterer_that_ignores_constraints():
    with pytest.raises(InputError, match="'ward' ignores constraints"):
        make(clusterer="ward", optimizer="ica").fit(IRIS, must_link=[(0, 100)])


def test_a_heavier_pair_wins_a_contradiction():
    X = column(0, 0.5, 1, 5, 9, 9.5, 10)
    for weights, expected in (([5, 1], [False, True]), ([1, 5], [True, False])):
        model = make(2).fit(X, must_link=[(3, 0), (3, 6)], pair_weights=weights)
        assert model.violated_.tolist() == expected


def test_a_contradictory_chain_gives_a_result_with_the_pair_listed():
    model = make(2).fit(column(0, 1, 2, 9, 10), must_link=[(0, 1), (1, 2)], cannot_link=[(0, 2)])
    assert model.violated_.tolist() == [False, False, True]


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("form", ["chain", "partial labels"])
def test_a_hundred_thousand_linked_rows(hard, form):
    truth = np.repeat([0, 1], [100_000, 2_000])
    X = np.random.default_rng(0).normal(size=(len(truth), 2)) + 12 * truth[:, None]
    chain = {"must_link": np.arange(99_999)[:, None] + [0, 1]}
    hints = chain if form == "chain" else {"partial_labels": truth}
    assert same_partition(make(2, hard=hard).fit_predict(X, **hints), truth)
