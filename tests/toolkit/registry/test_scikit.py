import numpy as np
import pytest
from numpy.random import default_rng
from sklearn import cluster, mixture
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clustevo
from clustevo import Sample
from clustevo.registry.resolve import resolve_clusterer

X, TRUTH = make_blobs(60, centers=[[0, 0], [9, 0], [0, 9]], cluster_std=0.5, random_state=0)

TOLD_K = [
    cluster.KMeans(copy_x=False),
    cluster.AgglomerativeClustering(),
    cluster.AgglomerativeClustering(metric="precomputed", linkage="average"),
    make_pipeline(
        "passthrough", cluster.AgglomerativeClustering(metric="precomputed", linkage="average")
    ),
    cluster.Birch(),
    cluster.SpectralClustering(gamma=0.1),
    mixture.GaussianMixture(),
    make_pipeline(StandardScaler(), cluster.KMeans()),
]
CHOOSING_K = [
    cluster.DBSCAN(eps=0.6),
    cluster.MeanShift(bandwidth=3, bin_seeding=True),
    cluster.AgglomerativeClustering(None, distance_threshold=15),
]


@pytest.mark.parametrize("estimator", TOLD_K + CHOOSING_K, ids=str)
def test_it_is_accepted_as_it_is_and_left_as_it_was(estimator):
    before, chooses_k = repr(estimator), estimator in CHOOSING_K
    guard = resolve_clusterer(estimator)
    labels = guard.cluster(Sample(X), 2 if chooses_k else 3, default_rng(0))
    assert adjusted_rand_score(TRUTH, labels) == 1
    assert guard.traits.chooses_k == chooses_k
    assert guard.name == type(estimator).__name__
    assert repr(estimator) == before
    assert not hasattr(estimator, "n_features_in_")


def test_its_randomness_comes_from_the_generator():
    guard = resolve_clusterer(cluster.KMeans(init="random", n_init=1, random_state=1))
    sample = Sample(default_rng(0).random((80, 2)))
    first, again, other = (guard.cluster(sample, 9, default_rng(seed)) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_its_class_can_be_registered(registry):
    clustevo.register("clusterer", "birch", cluster.Birch)
    labels = resolve_clusterer("birch").cluster(Sample(X), 3, default_rng(0))
    assert adjusted_rand_score(TRUTH, labels) == 1
