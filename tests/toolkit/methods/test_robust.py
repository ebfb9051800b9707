import itertools

import attrs
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score, roc_auc_score, silhouette_score

from clustevo import ClustevoWarning, InputError, PluginError, RobustClustering, create
from clustevo.studies.spirals import paper_method, spirals
from shapes import blobs, column, same_partition

X, TRUTH = blobs()
MOONS, MOON = make_moons(300, noise=0.05, random_state=0)


def fit(X, k="auto", **settings):
    return RobustClustering(k, **{"random_state": 0} | settings).fit(X)


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_setting_recovers_the_spirals_by_single_linkage(seed):
    model = paper_method().set_params(random_state=seed).fit(spirals().X)
    assert same_partition(model.labels_, spirals().truth)
    assert (model.best_clusterer_, len(model.ensemble_)) == ("single", 28)
    assert 1 / model.search_.cost == pytest.approx(0.04, abs=0.004)


def test_evidence_beats_the_majority_that_defeats_the_papers_vote():
    linkages, data = ["single", "average", "complete", "ward"], spirals()
    vote = paper_method(linkages).set_params(random_state=0).fit(data.X)
    assert not same_partition(vote.labels_, data.truth)
    assert same_partition(fit(data.X, 2, clusterers=linkages).labels_, data.truth)


@pytest.mark.parametrize("cycles", [1, 1.5])
def test_the_default_recovers_the_spirals(cycles):
    assert same_partition(fit(spirals(cycles).X, 2).labels_, spirals(cycles).truth)


def test_a_tie_between_algorithms_is_reported():
    model = paper_method().set_params(random_state=0).fit(blobs(60, k=2)[0])
    assert set(model.tied_clusterers_) == {"single", "average"}


@pytest.mark.parametrize("optimizer", ["ga", "ica", "local-search", None])
@pytest.mark.parametrize("decision", ["median", "nearest"])
def test_each_optimizer_labels_every_row_from_subsamples(optimizer, decision):
    model = fit(X, 3, perturbers=["subsample"], optimizer=optimizer, decision=decision)
    assert same_partition(model.labels_, TRUTH)


@pytest.mark.parametrize("perturber", ["jitter", "bootstrap", "features", "shuffle", "identity"])
def test_each_perturber_serves(perturber):
    wide, truth = make_blobs(150, 6, centers=3, random_state=0)
    assert same_partition(fit(wide, 3, perturbers=[perturber]).labels_, truth)


@pytest.mark.parametrize("k", [2, 7, 50])
def test_the_number_of_clusters_is_found(k):
    grid = 10.0 * np.array(list(itertools.product(range(10), range(5)))[:k])
    model = fit(make_blobs(40 * k, centers=grid, random_state=0)[0])
    assert model.n_clusters_ == k == max(model.k_scores_, key=model.k_scores_.get)


@pytest.mark.parametrize("draw", ["standard_normal", "random"])
@pytest.mark.parametrize("n_columns", [2, 10])
def test_data_without_structure_gets_one_cluster(draw, n_columns):
    clouds = (
        getattr(np.random.default_rng(seed), draw)((500, n_columns)) for seed in range(40, 45)
    )
    assert [fit(cloud).n_clusters_ for cloud in clouds] == [1] * 5


def test_a_range_of_k_is_kept_to_and_can_be_scored_by_a_function():
    model = fit(X, range(2, 6), k_score=silhouette_score)
    assert (list(model.k_scores_), model.n_clusters_) == ([2, 3, 4, 5], 3)
    assert model.k_scores_[3] == pytest.approx(silhouette_score(X, TRUTH))


def test_a_trivial_split_cannot_win_by_being_stable():
    class Loner:
        def cluster(self, sample, n_clusters, rng):
            return (sample.X[:, 0] == sample.X[:, 0].max()).astype(int)

    cloudy, _ = blobs(200, k=2, spread=3)
    model = fit(cloudy, 2, clusterers=[Loner(), "kmeans"], perturbers=["identity"])
    assert model.ranking_[-1].clusterer == "Loner"
    assert model.ranking_[-1].weight < 0.01


def test_a_stranger_is_judged_as_a_built_in_is():
    model = fit(
        MOONS, 2, clusterers=["kmeans", "single", AgglomerativeClustering(linkage="single")]
    )
    weights = {rank.clusterer: rank.weight for rank in model.ranking_}
    assert weights["AgglomerativeClustering"] == pytest.approx(weights["single"])
    assert weights["single"] == pytest.approx(0.5, abs=0.01)


def test_a_clusterer_may_choose_its_own_k_and_mark_noise():
    assert same_partition(fit(MOONS, clusterers=[DBSCAN(eps=0.15), "kmeans"]).labels_, MOON)


def test_callables_can_weigh_and_decide():
    def only_kmeans(evidence):
        return [name == "kmeans" for name in evidence.ensemble.clusterers]

    assert adjusted_rand_score(fit(MOONS, 2, weighting=only_kmeans).labels_, MOON) < 0.5
    halves = np.arange(300) // 150
    assert fit(MOONS, 2, decision=lambda *_: halves).labels_.tolist() == halves.tolist()


def test_low_confidence_marks_the_misplaced_rows():
    cloudy, truth = blobs(600, k=2, spread=4)
    model = fit(cloudy, 2)
    placed = model.labels_ == truth
    assert roc_auc_score(placed == (placed.mean() > 0.5), model.confidence_) > 0.8


def test_outliers_have_the_highest_scores():
    scores = fit(np.vstack([X, [[40, 40], [0, 0]]]), 3).outlier_score_
    assert scores.argsort()[-2:].tolist() == [151, 150]


def test_predict_follows_bent_shapes():
    model, (new, moon) = fit(MOONS, 2), make_moons(200, noise=0.05, random_state=1)
    assert same_partition([*model.labels_, *model.predict(new)], [*MOON, *moon])


def test_a_column_of_faint_noise_is_not_blown_up():
    faint = np.random.default_rng(0).normal(0, 1e-6, (300, 1))
    assert same_partition(fit(np.hstack([MOONS, faint])).labels_, MOON)


def test_precomputed_distances_fit_and_predict():
    model = fit(cdist(MOONS, MOONS), metric="precomputed")
    assert same_partition(model.labels_, MOON)
    assert model.predict(cdist(MOONS + 0.01, MOONS)).tolist() == model.labels_.tolist()


@pytest.mark.parametrize("n_words", [300, 3_000])
def test_sparse_documents_of_any_length_cluster_by_cosine(n_words):
    rng, topic = np.random.default_rng(0), np.arange(200) % 4
    vocabularies = rng.dirichlet(np.full(n_words, 0.02), 4)
    counts = sparse.csr_array(rng.multinomial(rng.integers(30, 900, 200), vocabularies[topic]))
    model = fit(counts, metric="cosine")
    assert same_partition(model.labels_, topic)
    assert model.predict(counts * 5).tolist() == model.labels_.tolist()


def test_above_max_rows_thin_shapes_survive():
    rng = np.random.default_rng(0)
    turns, arm = rng.uniform(0, 1.5, 40_000), np.arange(40_000) % 2
    angles = 2 * np.pi * turns + np.pi * arm
    thin = (2 * turns + 1)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    model = fit(thin + rng.normal(0, 0.05, thin.shape), 2, max_rows=1_500)
    assert len(model.representatives_) < 2_000
    assert same_partition(model.labels_, arm)


def test_above_max_rows_a_cluster_of_a_thousandth_survives():
    centres = [[0, 0, 0], [12, 0, 0], [0, 25, 0]]
    many, truth = make_blobs([25_000, 24_950, 50], centers=centres, random_state=0)
    assert same_partition(fit(many, 3, max_rows=2_000).labels_, truth)


def test_above_max_rows_a_constraint_on_an_unseen_row_counts():
    cloudy, _ = blobs(3_000, k=2, spread=4)
    blind = fit(cloudy, 2, max_rows=300)
    unseen = np.setdiff1d(np.arange(3_000), blind.representatives_)
    doubtful = unseen[blind.confidence_[unseen].argmin()]
    sure = np.flatnonzero((blind.labels_ != blind.labels_[doubtful]) & (blind.confidence_ > 0.99))
    assert not blind.fit(cloudy, must_link=[(doubtful, row) for row in sure[:3]]).violated_.any()


@attrs.frozen
class Fragile:
    """Raises on every copy of fewer than `n_rows` rows."""

    n_rows: int

    def cluster(self, sample, n_clusters, rng):
        if len(sample) < self.n_rows:
            raise ArithmeticError("too few")
        return create("clusterer", "ward").cluster(sample, n_clusters, rng)


def test_a_failing_clusterer_is_reported_once_and_the_run_goes_on():
    with pytest.warns(ClustevoWarning, match="'Fragile'.*too few") as caught:
        model = fit(X, 3, clusterers=[Fragile(150), "kmeans"])
    assert len(caught) == len(model.failures_) == 1
    assert same_partition(model.labels_, TRUTH)


def test_if_all_clusterers_fail_so_does_the_run():
    with pytest.raises(PluginError, match="too few"):
        fit(X, 3, clusterers=[Fragile(1_000)])


def test_a_fit_that_cannot_fit_in_memory_is_refused_with_the_way_out():
    huge = np.broadcast_to(column(1.0), (10**6, 1))
    with pytest.raises(InputError, match=r"needs about [\d,.]+ GB.*Lower max_rows"):
        fit(huge, 500_000)
