"""The constrained clusterers, through the estimator."""

import numpy as np

import clustevo
from benchmarks.speed import data
from benchmarks.speed.timing import Race, once, warm

K = 8


def constrained_kmeans():
    import clumppy
    from active_semi_clustering import COPKMeans

    X, truth = data.blobs(10_000, 10, K, spread=3)
    pairs = data.pairs(truth, 5_000)
    together, apart = (list(map(tuple, each.tolist())) for each in pairs.values())

    def race(name, peer, them, target):
        model = clustevo.ConstrainedClustering(K, clusterer=name, scale=False, random_state=0)
        us = warm(lambda: model.fit(X, **pairs).labels_)
        work, quality = f"{name}, 10,000 × 10, 5,000 pairs", data.ari(truth, us[1], them[1])
        return Race(work, peer, us.seconds, them.seconds, target, quality)

    them = warm(lambda: clumppy.cop_kmeans(X, K, together, apart, seed=0))
    yield race("cop-kmeans", "clumppy", them, 2)
    np.random.seed(0)  # noqa: NPY002 (the peer's only source of randomness)
    them = once(lambda: COPKMeans(K).fit(X, ml=together, cl=apart).labels_)  # Nothing to warm.
    for name in ("cvqe", "lcvqe", "pck-means"):
        yield race(name, "active-semi-supervised-clustering", them, 200)
