import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from clustevo import Sample


@pytest.mark.parametrize("n_columns", [2, 20])
@pytest.mark.parametrize("rows", [np.arange(80), np.arange(79, 10, -1), np.arange(0, 80, 4)])
def test_the_geometry_of_a_subsample_agrees_with_scipy(n_columns, rows):
    X = np.random.default_rng(0).normal(size=(80, n_columns))
    sample, distances = Sample(X).take(rows), cdist(X[rows], X[rows])
    tree = sample.spanning_tree
    assert tree.lengths == pytest.approx(np.sort(minimum_spanning_tree(distances).data))
    assert tree.lengths == pytest.approx(distances[*tree.edges.T])
    assert np.array_equal(sample.neighbours(3).indices, distances.argsort(axis=1)[:, 1:4])
    assert sample.distances == pytest.approx(distances, abs=1e-6)


def test_shared_work_is_done_once():
    sample, calls = Sample([[0.0], [1.0]]), []
    for _ in range(3):
        sample.shared("key", lambda: calls.append(1))
    assert calls == [1]
