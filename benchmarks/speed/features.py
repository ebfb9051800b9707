"""Each feature at a usual size and at ten times that, where there is no peer to race."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
from sklearn.metrics import adjusted_rand_score

from benchmarks.speed import data
from benchmarks.speed.commands import clustevo
from benchmarks.speed.timing import seconds, warm
from clustevo import ConstrainedClustering, RobustClustering, describe, write_report
from clustevo.files.tables.reading import read_table

HEADER = ["work", "usual size", "time", "at ten times the rows"]
_ROWS = 100_000


def lines():
    usual, large = _on_a_table(_ROWS), _on_a_table(10 * _ROWS)
    for work in usual:
        yield [work, f"{_ROWS:,} × 10", usual[work], large[work]]
    for work, n_rows, make, settings in (
        ("Wide data, unknown k", 200, lambda n: data.blobs(n, 20_000, 4, spread=30), {}),
        ("A mixed table, unknown k", 10_000, data.mixed_table, {}),
        ("k = 100", 10_000, lambda n: data.blobs(n, 10, 100), {"n_clusters": 100}),
    ):
        size = f"{n_rows:,} × {make(100)[0].shape[1]:,}"
        yield [work, size, *(_fit(*make(n), settings) for n in (n_rows, 10 * n_rows))]


def _fit(X, truth, settings):
    timed = warm(lambda: RobustClustering(random_state=0, n_jobs=-1, **settings).fit_predict(X))
    return f"{seconds(timed.seconds)}, ARI {adjusted_rand_score(truth, timed.result):.2f}"


def _on_a_table(n_rows):
    X, truth = data.blobs(n_rows, 10, 8, spread=2)
    robust = RobustClustering(8, random_state=0).fit(X)
    constrained = ConstrainedClustering(8, random_state=0)
    constrained.fit(X, **data.pairs(truth, n_rows // 10, flip=0.2))
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "table.csv"), Path(folder, "out")
        pyarrow.csv.write_csv(pa.table({f"x{i}": c.round(5) for i, c in enumerate(X.T)}), path)
        works = {
            "RobustClustering.predict": lambda: robust.predict(X),
            "RobustClustering.predict_proba": lambda: robust.predict_proba(X),
            "RobustClustering.outlier_score": lambda: robust.outlier_score(X),
            "RobustClustering.suggest": lambda: robust.suggest(100),
            "ConstrainedClustering.predict": lambda: constrained.predict(X),
            "ConstrainedClustering.suggest": lambda: constrained.suggest(100),
            "Reading a CSV file": lambda: read_table(path),
            "describe": lambda: describe(robust, X),
            "write_report": lambda: write_report(robust, X, Path(folder, "page.html"), force=True),
            "A fit with align_to": lambda: RobustClustering(8).fit(X, align_to=robust),
            "clustevo cluster --out": lambda: clustevo("cluster", path, "--out", out, "--force"),
            "clustevo predict": lambda: clustevo("predict", out, path),
            "clustevo suggest": lambda: clustevo("suggest", out),
        }
        return {name: seconds(warm(work).seconds) for name, work in works.items()}
