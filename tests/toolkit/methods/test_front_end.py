"""Metrics, representations, weights, names and scores, for either estimator."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import clustevo
from clustevo import ClustevoWarning, InputError, PluginError
from clustevo.methods.data import Data, row_counts
from clustevo.methods.representations import candidates_for, represent
from clustevo.methods.table import fit_table
from clustevo.values.constraints import Constraints
from shapes import blobs, marked, same_partition

X, TRUTH = blobs(90)
FIRSTS = np.unique(TRUTH, return_index=True)[1]


@pytest.fixture(params=["RobustClustering", "ConstrainedClustering"])
def make(request):
    return lambda k=3, **settings: getattr(clustevo, request.param)(k, random_state=0, **settings)


def represented(data, metric, representations=None):
    table, columns, _ = fit_table(data, metric)
    data = Data.of(table, columns, metric, Constraints())
    candidate = candidates_for(data, representations, False)[0]
    return represent(candidate, data, np.arange(len(data)), np.random.default_rng(0))


def chebyshev(a, b):
    return np.abs(a - b).max()


@pytest.mark.parametrize(("metric", "name"), [("manhattan", "cityblock"), (chebyshev, "chebyshev")])
def test_clusterers_get_the_metric_s_own_distances(metric, name):
    found = represented(X, metric)
    assert np.allclose(found.sample.distances, cdist(X, X, name))
    assert np.allclose(found.transform.transform(X), found.sample.X)


def test_the_embedding_of_euclidean_distances_keeps_them():
    points = represented(cdist(X, X), "precomputed").sample.X
    assert np.allclose(cdist(points, points), cdist(X, X), atol=1e-6)


@pytest.mark.parametrize(
    ("metric", "data"),
    [
        ("manhattan", X),
        ("manhattan", sparse.csr_array(X)),
        ("euclidean", sparse.csr_matrix(X)),
        ("precomputed", cdist(X, X)),
        ("precomputed", kneighbors_graph(X, 8, mode="distance")),
    ],
)
def test_other_metrics_and_sparse_rows_fit_and_predict(make, metric, data):
    model = make(metric=metric).fit(data)
    assert same_partition(model.labels_, TRUTH)
    assert np.array_equal(model.predict(data), model.labels_)
    assert model.score(data) > 0.5


def test_haversine_joins_the_two_sides_of_the_date_line(make):
    degrees = np.array([[0, 180], [0, 150], [30, -150]])[TRUTH] + X - X[FIRSTS][TRUTH]
    degrees[:, 1] = (degrees[:, 1] + 180) % 360 - 180
    assert same_partition(make(metric="haversine").fit_predict(np.radians(degrees)), TRUTH)
    with pytest.raises(InputError, match="radians"):
        make(metric="haversine").fit(degrees)


def test_an_empty_document_is_labelled_with_low_confidence(make):
    rng = np.random.default_rng(0)
    counts = rng.multinomial(80, rng.dirichlet(np.full(1_500, 0.02), 3)[TRUTH])
    model = make(metric="cosine").fit(sparse.csr_array(np.vstack([counts, 0 * counts[:5]])))
    assert same_partition(model.labels_[:90], TRUTH)
    assert model.confidence_[90:].max() < 0.4 < model.confidence_[:90].min()


def test_scikit_learn_s_transformers_are_cloned_and_used(make):
    pipeline = make_pipeline(StandardScaler(), PCA(2))
    model = make(representations=[pipeline]).fit(np.column_stack([X, X * 1e3]))
    assert same_partition(model.labels_, TRUTH)
    assert model.representation_ == "Pipeline"
    assert model.coordinates([[0, 0, 0, 0]]).shape == (1, 2)
    assert not hasattr(pipeline[-1], "components_")


def test_a_transformer_gets_wide_sparse_rows_as_they_are():
    wide = sparse.random_array((30, 2_000), density=0.1, random_state=0)
    assert represented(wide, "euclidean", TruncatedSVD(4)).sample.X.shape == (30, 4)
    with pytest.raises(InputError, match="'standard' would make 2000 sparse columns dense"):
        represented(wide, "euclidean", "standard")


@pytest.mark.parametrize(
    ("transformer", "message"),
    [
        (FunctionTransformer(lambda rows: rows * np.nan), "NaN"),
        (FunctionTransformer(lambda rows: rows[:5]), "each of 90 rows"),
        (TSNE(), "could not place new rows"),
    ],
)
def test_a_faulty_representation_is_named(transformer, message):
    with pytest.raises(PluginError, match=f"{type(transformer).__name__}.*{message}"):
        represented(X, "euclidean", transformer)


@pytest.mark.parametrize("axis", [0, 1])
def test_hints_choose_the_representation(make, axis):
    corners = np.random.default_rng(0).integers(2, size=(120, 2))
    square = 10 * corners + np.random.default_rng(1).normal(size=(120, 2))
    columns = [FunctionTransformer(lambda rows, c=c: rows[:, [c]]) for c in (0, 1)]
    model = make(2, representations=columns).fit(square, **marked(corners[:, axis], 60)[0])
    assert model.representation_ == ["FunctionTransformer", "FunctionTransformer#2"][axis]


def test_nested_parameters_reach_representations(make):
    model = make(representations=["projection", PCA()])
    model.set_params(representations__projection__n_components=1, representations__1__whiten=True)
    assert model.representations[0].n_components == 1
    assert model.get_params()["representations__PCA__whiten"]


def test_whole_weights_are_repeated_rows(make):
    cloudy, _ = blobs(90, spread=4)
    weights = np.random.default_rng(0).integers(4, size=90)
    weighted = make().fit(cloudy, sample_weight=weights)
    repeated = make().fit(cloudy.repeat(weights, axis=0))
    assert same_partition(weighted.labels_.repeat(weights), repeated.labels_)
    firsts = (weights.cumsum() - weights)[weights > 0]
    assert np.allclose(weighted.confidence_[weights > 0], repeated.confidence_[firsts])
    assert np.array_equal(weighted.predict(cloudy[weights == 0]), weighted.labels_[weights == 0])
    assert weighted.suggest(5).max() < 90


@pytest.mark.parametrize("factor", [1e-9, 0.37, 1e300])
def test_other_weights_keep_their_proportions_in_few_rows(factor):
    weights = np.array([1, 3, 0])[TRUTH]
    counts = row_counts(fit_table(X, "euclidean")[0], Constraints(), factor * weights)
    assert counts.tolist() == weights.tolist()


def test_one_huge_weight_crowds_out_no_row():
    counts = row_counts(fit_table(X, "euclidean")[0], Constraints(), [1e12] + [1] * 89)
    assert counts.min() == 1
    assert 0.9 * counts.sum() < counts[0] <= 2_000


@pytest.mark.parametrize("weights", [[1, 2], [-1] * 90, [np.nan] * 90, [0] * 90, ["a"] * 90])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="sample_weight"):
        clustevo.ConstrainedClustering().fit(X, sample_weight=weights)


@pytest.mark.parametrize("names", [[2, 0, 1], [30, 10, 20], ["cat", "ant", "bee"]])
def test_clusters_carry_the_names_of_partial_labels(make, names):
    known = [names[cluster] if row < 20 else None for row, cluster in enumerate(TRUTH)]
    model = make().fit(X, partial_labels=pd.Series(known))
    assert model.cluster_names_[model.labels_].tolist() == [names[cluster] for cluster in TRUTH]
    assert np.array_equal(model.predict(X), model.labels_)
    assert np.array_equal(model.predict_proba(X).argmax(axis=1), model.labels_)
    if names == [2, 0, 1]:
        assert model.cluster_names_.tolist() == [0, 1, 2]


def test_every_attribute_follows_the_numbers_of_an_earlier_model(make):
    cloudy, _ = blobs(90, spread=3)
    plain = make().fit(cloudy)
    moved = make().fit(cloudy, align_to=(plain.labels_ + 1) % 3)
    assert np.array_equal(moved.labels_, (plain.labels_ + 1) % 3)
    assert np.allclose(moved.confidence_, plain.confidence_)
    assert np.allclose(moved.predict_proba(X), np.roll(plain.predict_proba(X), 1, axis=-1))
    for name in {"probabilities_", "support_", "cluster_stability_"} & set(dir(plain)):
        assert np.allclose(getattr(moved, name), np.roll(getattr(plain, name), 1, axis=-1))


def pairs_read(index, pairs, **options):
    frame = pd.DataFrame(X[:4], index=index)
    model = clustevo.ConstrainedClustering(clusterer="kmeans")
    return model.fit(frame, cannot_link=pairs, **options).constraints_.pairs.tolist()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("index", "pair", "options"),
    [
        (list("abcd"), ("d", "b"), {}),
        (list("abcd"), (3, 1), {}),
        ([10, 20, 30, 40], (40, 20), {}),
        ([10, 20, 30, 40], (3, 1), {}),
        ([3, 2, 1, 0], (0, 2), {"pairs_by": "index"}),
        ([3, 2, 1, 0], (3, 1), {"pairs_by": "position"}),
        (pd.MultiIndex.from_product([["a", "b"], [0, 1]]), (("b", 1), ("a", 1)), {}),
        (pd.MultiIndex.from_product([[3, 1], [0, 1]]), (3, 1), {}),
    ],
)
def test_pairs_name_rows_by_label_or_position(index, pair, options):
    assert pairs_read(index, [pair], **options) == [[3, 1]]


def test_numbers_that_could_be_labels_or_positions_are_not_read_in_silence():
    with pytest.warns(ClustevoWarning, match="pairs_by"):
        assert pairs_read([3, 2, 1, 0], [(3, 1)]) == [[3, 1]]


@pytest.mark.parametrize(("name", "cause"), [("z", "does not have"), ("a", "more than once")])
def test_a_label_must_name_one_row(name, cause):
    with pytest.raises(InputError, match=f"'{name}'.*{cause}"):
        pairs_read(list("aabc"), [("b", name)])


def test_probabilities_sum_to_one_and_peak_at_the_prediction(make):
    model, new = make().fit(blobs(90, spread=4)[0]), blobs(300, spread=6, seed=1)[0]
    probabilities = model.predict_proba(new)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert np.array_equal(probabilities.argmax(axis=1), model.predict(new))


def test_the_score_is_the_silhouette_whichever_representation_won(make):
    for representation in ("raw", PCA(whiten=True)):
        model = make(representations=representation).fit(X)
        assert model.score(X) == pytest.approx(silhouette_score(X, TRUTH))


def test_a_plain_grid_search_finds_the_number_of_clusters(make):
    search = GridSearchCV(make(), {"n_clusters": [1, 2, 3, 5]}, cv=2).fit(X)
    assert search.best_params_ == {"n_clusters": 3}


def test_far_rows_get_high_outlier_scores(make):
    model = make().fit(X)
    assert np.median(model.outlier_score(blobs(seed=1)[0])) == pytest.approx(1, abs=0.3)
    assert model.outlier_score([[60, 60]]) > 10


def test_sizes_hold_even_with_empty_cells_and_hard_pairs():
    gapped = np.where(np.arange(90)[:, None] % 9 < [2, 1], np.nan, X)[TRUTH.argsort()][:60]
    model = clustevo.ConstrainedClustering(3, min_size=20, hard=True, random_state=0)
    assert np.bincount(model.fit_predict(gapped, must_link=[(3, 59)])).tolist() == [20] * 3
    assert not model.violated_.any()
    with pytest.raises(InputError, match="sample_weight"):
        model.fit(gapped, sample_weight=np.ones(60))


class Threshold:
    """A clusterer that is its own model, and counts how often it is asked."""

    def __init__(self, signs=(-1.0, 1.0)):
        self.signs, self.rows_scored = np.array(signs), []

    def cluster(self, sample, n_clusters, rng):
        return self.predict(sample.X)

    def fit_model(self, sample, n_clusters, rng):
        return clustevo.ClusterFit(self.predict(sample.X), self)

    def log_likelihoods(self, X):
        self.rows_scored.append(len(X))
        return X[:, :1] * self.signs

    def predict(self, X):
        return (X[:, :1] * self.signs).argmax(axis=1)

    def take(self, clusters):
        taken = Threshold(self.signs[clusters])
        taken.rows_scored = self.rows_scored
        return taken


def test_a_model_of_any_type_is_asked_only_on_first_use(tmp_path):
    clusterer = Threshold()
    model = clustevo.ConstrainedClustering(clusterer=clusterer).fit([[2.0], [1.0], [-1.0]])
    assert model.predict([[5.0], [-5.0]]).tolist() == [0, 1]
    assert 3 not in clusterer.rows_scored
    assert np.allclose(model.confidence_, 1 / (1 + np.exp([-4, -2, -2])))
    assert np.array_equal(model.probabilities_.max(axis=1), model.confidence_)
    assert clusterer.rows_scored.count(3) == 1
    with pytest.raises(InputError, match="cannot be saved: its predictor_ holds 'Threshold'"):
        clustevo.save(model, tmp_path / "run.clustevo")
