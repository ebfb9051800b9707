import os
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest

import clustevo
from clustevo import ConstrainedClustering, RobustClustering
from clustevo.methods.parallel import in_parallel, on_scheduler
from shapes import blobs, marked

X, TRUTH = blobs(400, 12, spread=4)

PLUGIN = """
import os

class Noting:
    def cluster(self, sample, n_clusters, rng):
        with open(os.path.join(os.path.dirname(__file__), "processes"), "a") as notes:
            print(os.getpid(), file=notes)
        return clustevo.create("clusterer", "kmeans").cluster(sample, n_clusters, rng)

@clustevo.hookimpl
def register_clusterers(register):
    register("noting", Noting)
"""


def outcome(k=4, **settings):
    model = RobustClustering(k, random_state=0, **settings).fit(X)
    return model.labels_.tolist(), model.confidence_.tolist(), model.ranking_, model.k_scores_


@pytest.mark.parametrize("k", [4, "auto"])
def test_threads_give_identical_results(k):
    assert outcome(k, n_jobs=2) == outcome(k, n_jobs=1)


def test_a_back_end_without_generators_works():
    with joblib.parallel_config(backend="multiprocessing"):
        assert dict(in_parallel(pow, {"a": (2, 3), "b": (3, 2)}, n_jobs=2)) == {"a": 8, "b": 9}


def test_threads_give_the_same_selection():
    many, truth = blobs(5_000, 12, spread=4)
    model = ConstrainedClustering(3, clusterer="cvqe", optimizer="ica", random_state=0)
    model.set_params(optimizer__rounds=2)
    pairs = marked(truth, 500, flip=0.2)[0]
    one, two = (model.set_params(n_jobs=n).fit(many, **pairs).selected_.tolist() for n in (1, 2))
    assert one == two


@pytest.fixture
def cluster(install_plugin, registry, monkeypatch):
    """A scheduler and two worker processes on loopback, which all have a third party's plugin."""
    distributed = pytest.importorskip("distributed")
    install_plugin("clustevo-noting", PLUGIN)
    monkeypatch.setenv("PYTHONPATH", sys.path[0])
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        clustevo.use_registry(),
    ):
        yield cluster


def test_dask_gives_the_local_result_and_gets_the_data_once(cluster, tmp_path, monkeypatch):
    from distributed import Client

    scatter, sent = Client.scatter, []
    monkeypatch.setattr(Client, "scatter", lambda *a, **k: sent.append(a[1]) or scatter(*a, **k))
    with on_scheduler(cluster.scheduler_address):
        remote = outcome(clusterers=["noting", "genie", "gmm"])
    processes = Path(os.environ["PYTHONPATH"], "processes").read_text().split()
    assert str(os.getpid()) not in processes
    assert remote == outcome(clusterers=["noting", "genie", "gmm"])
    samples = [id(each) for each in sent if isinstance(each, clustevo.Sample)]
    assert len(samples) == len(set(samples)) > 0

    np.save(tmp_path / "data.npy", X)
    command = [sys.executable, "-m", "clustevo.cli", "cluster", tmp_path / "data.npy"]
    local, remote = (
        subprocess.check_output([*command, "--clusterer=noting", "--clusterer=ward", *more])
        for more in ([], ["--scheduler", cluster.scheduler_address])
    )
    assert local == remote


def test_a_run_on_dask_survives_a_killed_worker(cluster, tmp_path):
    from distributed import Client

    home, fuse = os.getpid(), tmp_path / "fuse"
    fuse.touch()

    class Fatal:
        def cluster(self, sample, n_clusters, rng):
            try:
                if os.getpid() != home:
                    fuse.unlink()
                    os._exit(1)
            except FileNotFoundError:
                pass
            return clustevo.create("clusterer", "ward").cluster(sample, n_clusters, rng)

    clustevo.register("clusterer", "fatal", Fatal)
    with Client(cluster), joblib.parallel_config(backend="dask"):
        remote = outcome(clusterers=["kmeans", "fatal"], n_jobs=-1)
    assert not fuse.exists()
    assert remote == outcome(clusterers=["kmeans", "fatal"])


def test_a_task_that_cannot_run_on_dask_names_the_cause(cluster, install_plugin):
    install_plugin("clustevo-late", "def task(data): ...")  # After the workers started.
    from clustevo_late import task

    with on_scheduler(cluster.scheduler_address):
        with pytest.raises(clustevo.ClustevoError, match=r"'clustevo_late'.*every worker"):
            list(in_parallel(task, {0: (X,)}))
        with pytest.raises(clustevo.ClustevoError, match="workers died"):
            list(in_parallel(lambda _: os._exit(1), {0: (X,)}))
