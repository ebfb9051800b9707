import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics.cluster import contingency_matrix

from clustevo.kit.centres import kmeans, lloyd, nearest_centres
from clustevo.kit.matching import agreements, votes
from clustevo.kit.neighbours import nearest
from clustevo.kit.outliers import far_outliers
from clustevo.kit.projection import principal_components
from clustevo.testing import partitions
from shapes import blobs, column


@given(partitions(n_rows=40), partitions(n_rows=40))
def test_matching_agrees_with_scipy(first, second):
    table = contingency_matrix(first, second)
    expected = table[linear_sum_assignment(table, maximize=True)].sum()
    assert agreements(first[None], second[None]).item() == expected


def test_votes_add_the_weights_of_renamed_members_over_many_rows():
    labels = np.arange(3_000) % 3
    odd = np.where(np.arange(3_000) == 2_500, 0, labels)
    members = np.array([(labels + 1) % 3, odd, np.where(labels == 0, -1, labels)])
    expected = np.eye(3)[labels] * (1 + 4 * (labels > 0))[:, None] + 2 * np.eye(3)[odd]
    assert np.array_equal(votes(members, np.array([1.0, 2, 4]), labels, 3), expected)


@given(st.integers(0, 999))
def test_lloyd_agrees_with_scikit_learn(seed):
    X, _ = blobs(300, 3, spread=4, seed=seed)
    labels, centres, error = lloyd(X, X[:4], tolerance=0)
    expected = KMeans(4, init=X[:4], n_init=1, tol=0).fit(X)
    assert labels.tolist() == expected.labels_.tolist()
    assert centres == pytest.approx(expected.cluster_centers_)
    assert error == pytest.approx(expected.inertia_)


def test_lloyd_fills_a_cluster_that_starts_empty():
    labels, _, error = lloyd(column(0, 1, 10, 11, 20), column(0, 10, 1_000))
    assert (labels.tolist(), error) == ([0, 0, 1, 1, 2], 1)


def test_kmeans_uses_every_cluster_among_identical_rows():
    assert set(kmeans(np.ones((9, 2)), 3, np.random.default_rng(0))[0]) == {0, 1, 2}


@pytest.mark.parametrize("n_columns", [2, 30])
@pytest.mark.parametrize("offset", [0, 1e8])
def test_neighbours_agree_with_brute_force(n_columns, offset):
    queries, points = np.random.default_rng(0).normal(size=(2, 400, n_columns)) + offset
    found, distances = nearest(queries, points, 4), cdist(queries, points)
    assert np.array_equal(found.indices, distances.argsort(axis=1)[:, :4])
    assert found.distances == pytest.approx(np.sort(distances, axis=1)[:, :4])
    labels, errors = nearest_centres(queries, points)
    assert np.array_equal(labels, distances.argmin(axis=1))
    assert errors == pytest.approx(distances.min(axis=1) ** 2)


@pytest.mark.parametrize("shape", [(50, 6), (6, 50)])
def test_principal_components_agree_with_scikit_learn(shape):
    X = np.random.default_rng(0).normal(size=shape)
    assert abs(principal_components(X, 3)) == pytest.approx(abs(PCA(3).fit_transform(X)))


@pytest.mark.parametrize("n_rows", [200, 30_000])
def test_lone_far_rows_are_outliers_but_a_small_far_cluster_is_not(n_rows):
    X = np.random.default_rng(0).normal(size=(n_rows, 3))
    X[1:9] += 100
    X[[13, 17]] = [[-100, 0, 0], [0, 300, 0]]
    assert np.flatnonzero(far_outliers(X)).tolist() == [13, 17]
