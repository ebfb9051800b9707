import os

import pytest
from sklearn.datasets import load_wine

import clustevo
from clustevo.methods.parallel import on_scheduler


@pytest.fixture
def scores(registry):
    """Runs a study whose clusterer no worker can import, and gives its scores and processes."""

    class Dealt:
        def cluster(self, sample, n_clusters, rng):
            return rng.permutation(len(sample)) % n_clusters

    def run(**arguments):
        methods = {"bare": "dealt", "within": clustevo.ConstrainedClustering(clusterer="dealt")}
        study = clustevo.compare(
            {"wine": load_wine(return_X_y=True)},
            methods,
            seeds=4,
            measures=lambda *_: {"process": os.getpid()},
            **arguments,
        )
        assert study.failures() == []
        return study.column("ari"), set(study.column("process"))

    clustevo.register("clusterer", "dealt", Dealt)
    return run


def test_worker_processes_give_the_local_scores(scores):
    found, processes = scores(n_jobs=2)
    assert found == scores()[0]
    assert os.getpid() not in processes


def test_dask_gives_the_local_scores_and_gets_the_data_once(scores, monkeypatch):
    distributed = pytest.importorskip("distributed")
    scatter, shapes = distributed.Client.scatter, []

    def counted(client, data, **options):
        shapes.append(getattr(data, "shape", None))
        return scatter(client, data, **options)

    monkeypatch.setattr(distributed.Client, "scatter", counted)
    cluster = distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, on_scheduler(cluster.scheduler_address):
        found, processes = scores()
    assert found == scores()[0]
    assert os.getpid() not in processes
    assert shapes.count((178, 13)) == 1
