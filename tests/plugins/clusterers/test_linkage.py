import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy

from clustevo import InputError, Sample, create
from shapes import column, same_partition

LINKAGES = ["single", "complete", "average", "weighted", "centroid", "median", "ward"]
RNG = np.random.default_rng(0)


def scipy_partition(X, method, metric, k):
    """What the first n − k of scipy's merges make."""
    clusters = {row: [row] for row in range(len(X))}
    for step, (a, b, *_) in enumerate(hierarchy.linkage(X, method, metric)[: len(X) - k]):
        clusters[len(X) + step] = clusters.pop(int(a)) + clusters.pop(int(b))
    labels = np.empty(len(X), int)
    for label, rows in clusters.items():
        labels[rows] = label
    return labels


@pytest.mark.parametrize("method", LINKAGES)
@given(seed=st.integers(0, 999), n_columns=st.sampled_from([1, 3, 12]), k=st.integers(1, 30))
def test_agrees_with_scipy(method, seed, n_columns, k):
    X = np.random.default_rng(seed).normal(size=(30, n_columns))
    labels = create("clusterer", method).cluster(Sample(X), k, RNG)
    assert same_partition(labels, scipy_partition(X, method, "euclidean", k))


@pytest.mark.parametrize("method", LINKAGES[:4])
@pytest.mark.parametrize("metric", ["cityblock", "cosine", "chebyshev", "correlation"])
def test_other_metrics_agree_with_scipy(method, metric):
    X = np.random.default_rng(1).normal(size=(40, 4))
    labels = create("clusterer", method, metric=metric).cluster(Sample(X), 5, RNG)
    assert same_partition(labels, scipy_partition(X, method, metric, 5))


@pytest.mark.parametrize("method", LINKAGES[4:])
def test_linkages_of_centres_take_only_euclidean_distances(method):
    with pytest.raises(InputError, match="one of 'euclidean'"):
        create("clusterer", method, metric="cosine")


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("X", [column(0, 1, 2, 3), [(0, 0), (1, 0), (0.5, 0.9)]])
def test_ties_and_inversions_give_exactly_k_clusters(method, X):
    assert len(set(create("clusterer", method).cluster(Sample(X), 2, RNG))) == 2
