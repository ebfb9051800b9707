"""One process against two Dask workers on this machine, where the work is slow enough to send."""

from sklearn.cluster import AffinityPropagation

from benchmarks.speed import data
from benchmarks.speed.timing import Race, warm
from clustevo import RobustClustering, compare
from clustevo.methods.parallel import on_scheduler

_WORKERS = 2
_TARGET = 1.5


def two_workers(n_rows=1_000, n_seeds=8):
    from distributed import LocalCluster

    X, truth = data.blobs(n_rows, 10, 5)
    slow = RobustClustering(5, clusterers=["kmeans", AffinityPropagation()], random_state=0)
    datasets = {"blobs": data.blobs(4 * n_rows, 10, 5)}
    methods = {"robust": RobustClustering(n_jobs=1)}
    works = {
        f"A fit with affinity propagation, {len(truth):,} × 10": lambda: slow.fit_predict(
            X
        ).tolist(),
        f"A study of {n_seeds} fits, {4 * n_rows:,} × 10": lambda: compare(
            datasets, methods, seeds=n_seeds
        ).column("ari"),
    }
    local = {name: warm(work) for name, work in works.items()}
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=_WORKERS, threads_per_worker=1, **loopback) as cluster,
        on_scheduler(cluster.scheduler_address),
    ):
        remote = {name: warm(work) for name, work in works.items()}
    for name in works:
        ours, theirs = remote[name], local[name]
        quality = "the same result" if ours.result == theirs.result else "ANOTHER RESULT"
        work = f"{name}, on {_WORKERS} Dask workers"
        yield Race(work, "one thread", ours.seconds, theirs.seconds, _TARGET, quality)
