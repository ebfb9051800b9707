"""A million rows, and what not knowing k costs."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from benchmarks import public
from benchmarks.speed import data
from benchmarks.speed.timing import Race, once, warm
from clustevo import ConstrainedClustering, RobustClustering

MILLION, K = 1_000_000, 8


def million_rows():
    for work, target, constrained in (
        ("RobustClustering(8), 1,000,000 × 10", 1, False),
        ("ConstrainedClustering(8), the same, overlapping, 100,000 noisy pairs", 5, True),
    ):
        # A process of its own, so that its peak memory is that of this fit, data included.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            us, peak = process.submit(_fit_million, constrained).result()
        X, truth = _million(constrained)
        them = warm(lambda X=X: KMeans(K, n_init=10, random_state=0).fit(X).labels_)
        quality = f"{data.ari(truth, us.result, them.result)}; our peak {peak / 1e9:.2f} GB"
        yield Race(work, "KMeans(8, n_init=10)", us.seconds, them.seconds, 1 / target, quality)


def _million(overlapping):
    return data.blobs(MILLION, 10, K, spread=5 if overlapping else 1)


def _fit_million(constrained):
    X, truth = _million(constrained)
    pairs = data.pairs(truth, 100_000, flip=0.2) if constrained else {}
    model = (ConstrainedClustering if constrained else RobustClustering)(K, random_state=0)
    timed = warm(lambda: model.fit(X, **pairs).labels_)
    unit = 1 if sys.platform == "darwin" else 1024
    return timed, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def million_spirals():
    def fit(n_rows):
        X, arm = data.spirals(n_rows)
        timed = warm(lambda: RobustClustering(random_state=0).fit(X).labels_)
        return timed.seconds, adjusted_rand_score(arm, timed.result)

    (large, large_ari), (small, small_ari) = fit(MILLION), fit(MILLION // 10)
    quality = f"ARI {large_ari:.3f}, {small_ari:.3f}"
    yield Race("Two spirals, 1,000,000 rows", "100,000 rows", large, small, 1 / 12, quality)


def unknown_k(folder):
    sets = [(dataset.X, dataset.classes()) for dataset in public.suite(folder).values()]

    def score(known):
        scores = []
        for X, truth in sets:
            model = RobustClustering(truth.max() + 1 if known else "auto", random_state=0)
            scores.append(adjusted_rand_score(truth[truth >= 0], model.fit_predict(X)[truth >= 0]))
        return np.mean(scores)

    RobustClustering().fit(sets[0][0])
    us, them = once(lambda: score(False)), once(lambda: score(True))
    quality = f"suite score {us.result:.3f}, {them.result:.3f}"
    yield Race("Unknown k, over the suite", "known k", us.seconds, them.seconds, 1 / 4, quality)
