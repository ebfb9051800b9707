"""The experiment of Gholamigazafrudy."""

from collections.abc import Mapping
from typing import Any

from clustevo.methods.constrained.estimator import ConstrainedClustering
from clustevo.methods.progress import Progress
from clustevo.registry.active import create
from clustevo.studies.design import Dataset, RandomPairs, Trial
from clustevo.studies.estimates import Estimate
from clustevo.studies.markup import markdown_table
from clustevo.studies.results import Study
from clustevo.studies.runner import compare
from clustevo.values.evidence import Evidence
from clustevo.values.groups import UnmetConstraintsError

ICA, CVQE, COP = "ICA + CVQE", "CVQE", "COP-k-means"

# The paper's tables as printed: Davies–Bouldin for the three methods, and COP's failed attempts.
_PUBLISHED = {
    "iris": ("4.54139", "4.683", "4.328", "7.1"),
    "wine": ("6.473", "4.7.492", "7.168", "17.1"),
    "heart": ("4.258", "12.384", "12.347", "23"),
    "glass": ("7.325", "7.988", "8.982", "36.9"),
}


def paper_methods(
    assignment: str = "sequential", attempts: int = 100, fitness: str = "radius"
) -> dict[str, ConstrainedClustering]:
    """The paper's method, and the two that it is compared with."""
    cvqe = create("clusterer", "cvqe", assignment=assignment)
    cop = create("clusterer", "cop-kmeans", max_attempts=attempts)
    cost = create("fitness", fitness)
    return {
        ICA: ConstrainedClustering(clusterer=cvqe, fitness=cost, optimizer="ica", scale=False),
        CVQE: ConstrainedClustering(clusterer=cvqe, optimizer=None, scale=False),
        COP: ConstrainedClustering(clusterer=cop, optimizer=None, scale=False),
    }


def run(
    datasets: Mapping[str, Dataset],
    methods: Mapping[str, ConstrainedClustering],
    pairs: RandomPairs,
    runs: int,
    zscore: bool = True,
    progress: Progress | None = None,
) -> Study:
    # A small run first, so that no method's time includes loading or compiling its kernels.
    compare(
        {"warm-up": ([[0.0], [1.0], [2.0], [4.0]], [0, 0, 1, 1])}, methods, 1, pairs=RandomPairs()
    )
    return compare(
        datasets, methods, runs, zscore=zscore, pairs=pairs, measures=_measures, progress=progress
    )


def report(study: Study, attempts: int) -> str:
    """One table for each data set."""
    names = dict.fromkeys(study.column("dataset"))
    return "\n\n".join(f"{name}\n\n{_table(study, name, attempts)}" for name in names)


def _table(study: Study, dataset: str, attempts: int) -> str:
    runs = [study.where(dataset=dataset, method=method) for method in (ICA, CVQE, COP)]
    measures = {
        "Davies–Bouldin": "davies_bouldin",
        "ARI": "ari",
        "mean radius": "radius",
        "share of pairs violated": "violations",
        "seconds": "seconds",
    }
    lines: list[list[object]] = [["", ICA, CVQE, COP]]
    done = [run.where(failed=False) for run in runs]  # The paper averages these alone.
    lines += [[title, *(run.estimate(key) for run in done)] for title, key in measures.items()]
    lines.append(["failed attempts", "", "", _failed_attempts(runs[-1], attempts)])
    given_up = (f"{sum(run.column('failed'))} of {len(run.rows)}" for run in runs)
    lines.append(["runs without a result", *given_up])
    if published := _PUBLISHED.get(dataset):
        lines.append(["the paper's Davies–Bouldin", *published[:3]])
        lines.append(["the paper's failed attempts", "", "", published[3]])
    return markdown_table(lines)


def _failed_attempts(runs: Study, attempts: int) -> Estimate:
    """A run that gave up used them all. One that saw a contradiction at once made none."""
    gave_up = UnmetConstraintsError.__name__
    return Estimate.of(
        attempts if row["error"].startswith(gave_up) else row.get("failed_attempts", 0)
        for row in runs.rows
    )


def _measures(model: Any, trial: Trial) -> dict[str, float]:
    radius = create("fitness", "radius").bind(Evidence(trial.X))(model.labels_[None])[0]
    return {"radius": radius, "failed_attempts": len(model.failures_)}
