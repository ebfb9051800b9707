"""The constrained clusterers."""

import joblib
import numpy as np

import clustevo
from benchmarks.speed import data
from benchmarks.speed.timing import Race, once, warm

K = 8


def constrained_kmeans():
    import clumppy

    with np.errstate():  # Its import makes every floating-point warning an error.
        from active_semi_clustering import COPKMeans

    X, truth = data.blobs(10_000, 10, K)  # If they overlap, clumppy finds no answer.
    pairs = data.pairs(truth, 5_000)
    together, apart = (list(map(tuple, each.tolist())) for each in pairs.values())

    def races(name, peer, them, target):
        """The clusterer does the peer's work. The estimator adds confidence and suspicion."""
        clusterer = clustevo.create("clusterer", name)
        model = clustevo.ConstrainedClustering(K, clusterer=clusterer, scale=False, random_state=0)

        def alone():
            sample = clustevo.Sample(X, constraints=clustevo.Constraints.of(len(X), **pairs))
            return clusterer.cluster(sample, K, np.random.default_rng(0))

        for work, us in (
            (f"{name}, 10,000 × 10, 5,000 pairs", warm(alone)),
            ("The same, through the estimator", warm(lambda: model.fit(X, **pairs).labels_)),
        ):
            yield Race(work, peer, us[0], them[0], target, data.ari(truth, us[1], them[1]))

    them = warm(lambda: clumppy.cop_kmeans(X, K, together, apart, seed=1))  # Seed 0 fails.
    yield from races("cop-kmeans", "clumppy", them, 2)
    np.random.seed(0)  # noqa: NPY002 (the peer's only source of randomness)
    them = once(lambda: COPKMeans(K).fit(X, ml=together, cl=apart).labels_)  # Nothing to warm.
    for name in ("cvqe", "lcvqe", "pck-means"):
        yield from races(name, "active-semi-supervised-clustering", them, 200)


def equal_sizes():
    from k_means_constrained import KMeansConstrained

    n_rows, n_clusters = 20_000, 10
    size, (X, _) = n_rows // n_clusters, data.blobs(n_rows, 10, n_clusters, spread=5)
    model = clustevo.ConstrainedClustering(n_clusters, min_size=size, max_size=size, random_state=0)
    peer = KMeansConstrained(n_clusters, size, size, random_state=0, n_jobs=-1)

    def squared_error(labels):
        assert np.bincount(labels).tolist() == [size] * n_clusters
        return size * sum(X[labels == label].var(axis=0).sum() for label in range(n_clusters))

    us = warm(lambda: model.fit(X).labels_)
    with joblib.parallel_config(max_nbytes=None):  # The peer cannot take a read-only array.
        them = once(lambda: peer.fit_predict(X))
    quality = f"squared error {squared_error(us.result):,.0f}, {squared_error(them.result):,.0f}"
    work = "Equal sizes, 20,000 × 10, k = 10"
    yield Race(work, "k-means-constrained", us.seconds, them.seconds, 2, quality)
