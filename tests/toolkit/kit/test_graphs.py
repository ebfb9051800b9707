"""Neighbours, communities and the embedding, against brute force."""

import itertools

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

from clustevo import Sample, create
from clustevo.kit.approximate import approximate_neighbours
from clustevo.kit.communities import Network, leiden
from clustevo.kit.neighbours import nearest
from clustevo.kit.projection import principal_axes


@pytest.mark.parametrize("spread", [1, 1e-3])
@pytest.mark.parametrize("n_points", [7, 130, 700])
def test_neighbours_are_exact_however_tight_the_clusters(n_points, spread):
    X, _ = make_blobs(n_points, 20, cluster_std=spread, random_state=0)
    exact = np.sort(cdist(X, X), axis=1)[:, :6]
    assert nearest(X, X, 6).distances == pytest.approx(exact, rel=1e-5)


def test_approximate_neighbours_are_mostly_the_true_ones():
    X = load_digits().data.astype(np.float32) + np.random.default_rng(0).random((1797, 64), "f4")
    found = approximate_neighbours(X, 10, np.random.default_rng(0))
    distances = cdist(X, X)
    assert found.distances == pytest.approx(
        np.take_along_axis(distances, found.indices, 1), abs=0.01
    )
    assert (found.distances <= np.sort(distances, axis=1)[:, 10:11] + 0.01).mean() > 0.95


def modularity(weights, labels):
    degrees = weights.sum(axis=1)
    gains = weights - np.outer(degrees, degrees) / degrees.sum()
    return gains[labels[:, None] == labels].sum() / degrees.sum()


@pytest.mark.parametrize("seed", range(4))
def test_leiden_finds_the_greatest_modularity_of_a_small_graph(seed):
    rng, planted = np.random.default_rng(seed), np.arange(8) % 3
    weights = np.triu(rng.random((8, 8)) * np.where(planted[:, None] == planted, 3, 0.5), 1)
    weights += weights.T
    best = max(modularity(weights, np.array([0, *p])) for p in itertools.product(*[range(3)] * 7))
    found = leiden(Network.of(sparse.csr_array(weights)), 1.0, rng, n_passes=2)
    assert modularity(weights, found) == pytest.approx(best)


@pytest.mark.parametrize("resolution", [0.3, 1, 10])
def test_every_community_is_connected(resolution):
    rng = np.random.default_rng(0)
    network = Sample(rng.random((800, 3))).network(4)
    labels, links = leiden(network, resolution, rng), network.links().toarray()
    assert connected_components(links * (labels[:, None] == labels))[0] == labels.max() + 1


def test_contraction_sums_the_links_between_groups():
    rng = np.random.default_rng(0)
    network, groups = Sample(rng.random((90, 2))).network(5), np.arange(90) % 7
    summed = np.eye(7)[groups].T @ network.links().toarray() @ np.eye(7)[groups]
    coarse = network.contracted(groups)
    assert coarse.volumes == pytest.approx(summed.sum(axis=1), rel=1e-5)
    assert coarse.links().toarray() == pytest.approx(summed * (1 - np.eye(7)), rel=1e-5)


def test_principal_axes_catch_the_variance_that_exact_ones_do():
    X = np.random.default_rng(0).normal(size=(500, 300)) / np.arange(1, 301) ** 0.5
    X -= X.mean(axis=0)
    exact = PCA(20, svd_solver="full").fit_transform(X).var(axis=0)
    assert (X @ principal_axes(X, 20)).var(axis=0) == pytest.approx(exact, rel=0.02)


def test_the_embedding_keeps_neighbours_and_places_new_rows():
    X, digit = load_digits(return_X_y=True)
    embedding = create("representation", "neighbour-embedding", n_dimensions=2)
    transform = embedding.fit(X[:1000], np.random.default_rng(0))
    fitted, new = transform.transform(X[:1000]), transform.transform(X[1000:])
    assert trustworthiness(X[:1000], fitted) > 0.97  # Two principal components reach 0.83.
    assert (digit[cdist(new, fitted).argmin(axis=1)] == digit[1000:]).mean() > 0.9


def test_local_whitening_brings_out_the_direction_between_long_clusters():
    rng, side = np.random.default_rng(0), np.arange(400) % 2
    X = rng.normal(size=(400, 3)) * [30, 30, 0.2] + side[:, None] * [0, 0, 2]
    X = X @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
    whitened = create("representation", "local-whitening").fit(X, rng).transform(X)
    shares = [
        (side[Sample(Y).neighbours(10).indices] == side[:, None]).mean() for Y in (X, whitened)
    ]
    assert shares[0] < 0.6 and shares[1] > 0.95
