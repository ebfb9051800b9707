"""Making an ensemble and combining one."""

import itertools
import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import clustevo
from benchmarks.speed import data
from benchmarks.speed.timing import Race, warm
from clustevo.methods.parallel import one_blas_thread
from clustevo.methods.progress import silent
from clustevo.methods.robust.recipe import Recipe
from clustevo.methods.robust.workshop import Workshop

K, N_MEMBERS = 5, 30


def default_ensemble():
    for n_rows, n_columns in itertools.product((2_000, 20_000), (2, 30)):
        yield _ensemble_race(*data.blobs(n_rows, n_columns, K, spread=n_columns**0.6 / 2))


def _ensemble_race(X, truth):
    """Every algorithm on every copy of all the rows: nothing is dropped early or left out."""
    import genieclust

    recipe = Recipe.of(clustevo.RobustClustering(n_jobs=-1).get_params(deep=False))
    numbers = range(len(recipe.perturbers))
    copies = [Workshop(clustevo.Sample(X), recipe, 0, silent).copy(number) for number in numbers]
    peers = [
        KMeans(K, random_state=0),
        GaussianMixture(K, random_state=0),
        SpectralClustering(K, affinity="nearest_neighbors", eigen_solver="lobpcg", n_init=1),
        genieclust.Genie(K),
        genieclust.Genie(K, M=10),  # It builds the same kind of tree as "density".
    ]
    jobs = [(peer, copy) for peer in peers for copy in copies]

    def ours():
        with one_blas_thread():
            workshop = Workshop(clustevo.Sample(X), recipe, 0, silent)
            return workshop.run("", recipe.clusterers, numbers, [K])

    us = warm(ours)
    them = warm(lambda: Parallel(-1)(delayed(_fit_predict)(peer, copy.X) for peer, copy in jobs))
    made = ((m[0, copies[n].rows], copies[n]) for (_, n), m in us.result.items())
    scores = (
        np.mean([adjusted_rand_score(truth[copy.rows], labels) for labels, copy in side])
        for side in (made, zip(them.result, (copy for _, copy in jobs), strict=True))
    )
    work = f"Default ensemble, {len(X):,} × {X.shape[1]}"
    quality = "members' mean ARI {:.3f}, {:.3f}".format(*scores)
    return Race(work, "joblib, scikit-learn, genieclust", us.seconds, them.seconds, 2, quality)


def _fit_predict(estimator, X):
    with warnings.catch_warnings(action="ignore"):
        return clone(estimator).fit_predict(np.array(X))


def consensus_of_kmeans():
    from pyckmeans import CKmeans

    X, truth = data.blobs(1_000, 10, K, spread=4)
    model = clustevo.RobustClustering(
        K,
        clusterers=["kmeans"],
        perturbers=["subsample"],
        n_copies=N_MEMBERS,
        weighting="equal",
        scale=False,
        random_state=0,
    )

    def theirs(**settings):
        peer = CKmeans(K, n_rep=N_MEMBERS, p_feat=1.0, **settings)
        peer.fit(X)
        return peer.predict(X).cl

    work, us = "Consensus of 30 k-means runs, 1,000 rows", warm(lambda: model.fit(X).labels_)
    for peer, them in (
        ("pyckmeans", warm(theirs)),
        ("pyckmeans, not scoring its runs", warm(lambda: theirs(metrics=[]))),
    ):
        yield Race(work, peer, us.seconds, them.seconds, 10, data.ari(truth, us[1], them[1]))


def large_consensus():
    from ccHBGF import find_consensus

    rng = np.random.default_rng(0)
    truth = rng.integers(K, size=100_000)
    wrong = rng.random((N_MEMBERS, len(truth))) < rng.uniform(0.3, 0.8, (N_MEMBERS, 1))
    noisy = np.where(wrong, rng.integers(K, size=wrong.shape), truth)
    members = np.array([rng.permutation(K)[labels] for labels in noisy])
    columns = members.T.copy()
    us = warm(lambda: clustevo.consensus(members, K, random_state=0).labels)
    them = warm(lambda: find_consensus(columns, K, random_state=0))
    hamming = clustevo.create("fitness", "hamming").bind(clustevo.Evidence(ensemble=members))
    quality = "Hamming cost {:,.0f}, {:,.0f}".format(*hamming(np.array([us.result, them.result])))
    yield Race("consensus, 30 × 100,000", "cchbgf", us.seconds, them.seconds, 2, quality)
