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
from clustevo.methods.representations import Represented
from clustevo.methods.robust.config import RobustConfig
from clustevo.methods.robust.ensemble import EnsemblePlan, add_copies, build_ensemble
from clustevo.models.scaling import Scaling

K, N_MEMBERS = 5, 30
CLUSTERERS = ["kmeans", "gmm", "spectral", "genie", "density"]  # Those that have a peer.


def default_ensemble():
    for n_rows, n_columns in itertools.product((2_000, 20_000), (2, 30)):
        yield _ensemble_race(*data.blobs(n_rows, n_columns, K, spread=n_columns**0.6 / 2))


def _ensemble_race(X, truth):
    """Every algorithm on every copy of all the rows: nothing is dropped early or left out."""
    import genieclust

    settings = clustevo.RobustClustering(K, clusterers=CLUSTERERS, n_jobs=-1).get_params(deep=False)
    config = RobustConfig.of(settings)

    def new_plan():
        raw = Represented("raw", Scaling.none(X), clustevo.Sample(X), 0.0)
        return EnsemblePlan({"raw": raw}, config, 0, silent)

    copies = [new_plan().copy("raw", number) for number in range(len(config.perturbers))]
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
            plan = new_plan()
            members = build_ensemble(plan, plan.sources([K]), "")
            return add_copies(plan, members, list(members), len(copies), "")

    us = warm(ours)
    them = warm(lambda: Parallel(-1)(delayed(_fit_predict)(peer, copy.X) for peer, copy in jobs))
    made = (
        (labels[copies[number].rows], copies[number])
        for runs in us.result.values()
        for number, labels in runs.copies.items()
    )
    scores = (
        np.mean([adjusted_rand_score(truth[copy.rows], labels) for labels, copy in side])
        for side in (made, zip(them.result, (copy for _, copy in jobs), strict=True))
    )
    work = f"Ensemble of five algorithms, {len(X):,} × {X.shape[1]}"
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
    yield Race("consensus, 30 × 100,000", "cchbgf", us.seconds, them.seconds, 4, quality)
