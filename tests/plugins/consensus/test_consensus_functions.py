import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.datasets import make_blobs
from sklearn.manifold import spectral_embedding
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from clustevo import Ensemble, PluginError, RobustClustering, consensus, create
from clustevo_plugins.consensus import hypergraph
from shapes import same_partition

BASELINES = ["co-association", "mcla", "hbgf"]
METHODS = ["median", "nearest", *BASELINES]


def noisy(seed, n_rows=90, n_members=8, wrong=0.35, unseen=0.15):
    """Members of 3 to 5 clusters around one truth, with weights and rows that they did not see."""
    rng, truth = np.random.default_rng(seed), np.arange(n_rows) % 3
    guesses = rng.integers(rng.integers(3, 6, (n_members, 1)), size=(n_members, n_rows))
    members = np.where(rng.random(guesses.shape) < wrong, guesses, truth)
    members[1:][rng.random(members[1:].shape) < unseen] = -1
    return Ensemble(members, rng.uniform(0.5, 2, n_members)), truth


def combine(name, ensemble, k, **parameters):
    return create("consensus", name, **parameters).combine(ensemble, k, np.random.default_rng(0))


@pytest.mark.parametrize("method", METHODS)
def test_the_worked_example_of_strehl_and_ghosh(method):
    members = [
        [1, 1, 1, 2, 2, 3, 3],
        [2, 2, 2, 3, 3, 1, 1],
        [1, 1, 2, 2, 3, 3, 3],
        [1, 2, None, 1, 2, None, None],
    ]
    result = consensus(members, 3, method=method, random_state=0)
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 2, 2]
    # The third member moves 2 rows of 7, and the fourth 2 of its 4.
    assert result.cost == pytest.approx((2 + 2 * 7 / 4) / 4)
    assert (result.search is None) == (method in BASELINES)


@pytest.mark.parametrize("method", ["average", "single", "complete"])
def test_co_association_is_a_linkage_of_the_whole_matrix(method):
    ensemble, _ = noisy(0, n_members=20, wrong=0.8)
    left, right = ensemble.labels[:, :, None], ensemble.labels[:, None, :]
    both = ((left >= 0) & (right >= 0)) * ensemble.weights[:, None, None]
    distances = (both * (left != right)).sum(axis=0) / both.sum(axis=0)
    expected = fcluster(linkage(squareform(distances), method), 12, "maxclust")
    found = combine("co-association", ensemble, len(set(expected)), linkage=method)
    assert same_partition(found, expected)


def test_co_association_from_a_few_rows_places_the_rest_and_keeps_a_tiny_cluster():
    ensemble, truth = noisy(0, n_rows=3_000, n_members=30)
    members = ensemble.labels.copy()
    members[:, :2] = truth[:2] = 9
    found = combine("co-association", Ensemble(members), 4, max_rows=200)
    assert same_partition(found, truth)


@pytest.mark.parametrize("seed", range(3))
def test_hbgf_is_scikit_learns_spectral_cut_of_the_bipartite_graph(seed):
    ensemble, truth = noisy(seed, wrong=0.6)
    pairs = zip(ensemble.labels, ensemble.weights, strict=True)
    edges = np.hstack(
        [weight * (member[:, None] == range(max(member) + 1)) for member, weight in pairs]
    )
    n_rows, n_edges = edges.shape
    graph = np.block([[np.zeros((n_rows, n_rows)), edges], [edges.T, np.zeros((n_edges, n_edges))]])
    embedding = spectral_embedding(graph, n_components=3, drop_first=False, random_state=0)
    expected = KMeans(3, n_init=20, random_state=0).fit_predict(normalize(embedding[:n_rows]))
    assert not same_partition(expected, truth)
    assert adjusted_rand_score(combine("hbgf", ensemble, 3), expected) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_mcla_is_a_vote_among_scikit_learns_groups_of_clusters(seed):
    rng = np.random.default_rng(seed)
    members = np.where(rng.random((8, 90)) < 0.5, rng.integers(3, size=(8, 90)), np.arange(90) % 3)
    edges = np.array([member == label for member in members for label in range(3)], float)
    shared, sizes = edges @ edges.T, edges.sum(axis=1)
    jaccard = shared / (sizes + sizes[:, None] - shared)
    groups = SpectralClustering(3, affinity="precomputed", random_state=0).fit_predict(jaccard)
    association = np.array([edges[groups == group].mean(axis=0) for group in range(3)])
    untied = (association == association.max(axis=0)).sum(axis=0) == 1
    found = combine("mcla", Ensemble(members), 3)
    assert same_partition(found[untied], association.argmax(axis=0)[untied])


@pytest.mark.parametrize("method", ["mcla", "hbgf"])
def test_the_sparse_solver_finds_repeated_eigenvalues(method, monkeypatch):
    monkeypatch.setattr(hypergraph, "_DENSE_SIZE", 0)
    truth = np.arange(200) % 12
    assert same_partition(combine(method, Ensemble([truth] * 8), 12), truth)


@pytest.mark.parametrize("method", METHODS)
def test_each_decides_for_the_estimator_from_copies_that_miss_rows(method):
    X, truth = make_blobs(90, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    settings = {"clusterers": ["kmeans"], "perturbers": ["subsample"], "n_copies": 2}
    model = RobustClustering(3, decision=method, random_state=0, **settings).fit(X)
    assert same_partition(model.labels_, truth)


def test_rows_that_a_method_leaves_open_go_by_the_members_vote():
    members = [[0, 0, -1, 1, 1, -1], [0, 1, 1, 2, 2, 2], [0, 0, 0, 1, 2, 2]]
    result = consensus(members, 2, method="nearest", random_state=0)
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("labels", "fault"),
    [([0, 1], r"shape \(3,\)"), ([0.0, 1.0, 1.0], "integer labels"), ([0, 1, 2], "3 clusters")],
)
def test_a_faulty_function_is_named(labels, fault):
    class Faulty:
        def combine(self, ensemble, n_clusters, rng):
            return labels

    with pytest.raises(PluginError, match=f"consensus function 'Faulty' .*{fault}"):
        consensus([[0, 0, 1]], method=Faulty())
