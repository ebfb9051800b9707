import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from clustevo import Sample, create
from clustevo_plugins.clusterers.spectral import leading_eigenvectors
from shapes import blobs, same_partition


def labels_of(name, X, k, **parameters):
    return create("clusterer", name, **parameters).cluster(Sample(X), k, np.random.default_rng(0))


def plain_genie(X, k, threshold):
    distances, labels = cdist(X, X), np.arange(len(X))
    while len(sizes := np.unique(labels, return_counts=True)[1]) > k:
        inequality = sum(abs(a - b) for a, b in itertools.combinations(sizes, 2))
        allowed = labels[:, None] != labels
        if inequality > threshold * (len(sizes) - 1) * len(X):
            allowed &= (np.bincount(labels)[labels] == sizes.min())[:, None]
        a, b = divmod(np.where(allowed, distances, np.inf).argmin(), len(X))
        labels[labels == labels[a]] = labels[b]
    return labels


@given(st.integers(0, 999), st.integers(1, 12), st.sampled_from([0.0, 0.1, 0.3, 0.5, 1.0]))
def test_genie_follows_its_definition(seed, k, threshold):
    X = np.random.default_rng(seed).standard_t(3, size=(40, 2))
    expected = plain_genie(X, k, threshold)
    assert same_partition(labels_of("genie", X, k, threshold=threshold), expected)


@pytest.mark.parametrize("name", ["kmeans", "neural-gas"])
@pytest.mark.parametrize("k", [3, 12])
def test_the_squared_error_is_as_low_as_scikit_learns(name, k):
    X, _ = blobs(600, 3, k, spread=3)
    labels = labels_of(name, X, k)
    error = sum(
        X[labels == label].var(axis=0).sum() * (labels == label).sum() for label in range(k)
    )
    assert error <= 1.02 * cluster.KMeans(k, n_init=10, random_state=0).fit(X).inertia_


def test_gmm_parts_long_clusters_that_kmeans_cuts_across():
    truth = np.repeat([0, 1], 200)
    X = np.random.default_rng(0).normal(size=(400, 2)) * [10, 0.4] + truth[:, None] * [0, 4]
    assert same_partition(labels_of("gmm", X, 2), truth)
    assert adjusted_rand_score(labels_of("kmeans", X, 2), truth) < 0.1


@pytest.mark.parametrize("name", ["spectral", "genie", "density"])
@pytest.mark.parametrize(
    "data",
    [make_moons(600, noise=0.05, random_state=0), make_circles(600, factor=0.4, random_state=0)],
)
def test_graph_methods_follow_bent_shapes(name, data):
    assert same_partition(labels_of(name, data[0], 2), data[1])


def test_density_copes_with_noise_that_defeats_single_linkage():
    X, truth = make_moons(800, noise=0.05, random_state=0)
    noisy = np.vstack([X, np.random.default_rng(0).uniform(-2, 3, (80, 2))])
    assert adjusted_rand_score(labels_of("density", noisy, 2)[:800], truth) > 0.98
    assert adjusted_rand_score(labels_of("single", noisy, 2)[:800], truth) < 0.1


def test_coarsened_eigenvectors_are_near_the_exact_ones():
    graph = create("clusterer", "spectral").affinities(Sample(blobs(600, 2, 4, spread=2.5)[0]))
    exact = linalg.eigh(graph.toarray(), np.diag(graph.sum(axis=1)))[1][:, -4:]
    assert linalg.subspace_angles(leading_eigenvectors(graph, 4)[0], exact).max() < 0.1
