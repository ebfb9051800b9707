"""The experiment of von der Gablentz, Köppen and Dimitriadou."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from clustevo.methods.progress import Progress
from clustevo.methods.robust.estimator import RobustClustering
from clustevo.registry.active import create
from clustevo.studies.design import Dataset, Trial
from clustevo.studies.markup import markdown_table
from clustevo.studies.results import Study
from clustevo.studies.runner import compare

_PAPER_FITNESS = "0.0393 to 0.0410"
_HALF = 50  # The paper's bit strings have 100 bits.


def spirals(cycles: float = 1.0) -> Dataset:
    """Two intertwined spirals of 50 points each."""
    turns = np.linspace(0, cycles, _HALF)[:, None]
    arm = (2 * turns + 1) / 3 * np.hstack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])
    return Dataset(np.vstack([arm, -arm]), np.repeat([0, 1], _HALF))


def clouds() -> Dataset:
    """Two overlapping Gaussian clouds, standing for the paper's unnamed second data set."""
    classes = np.repeat([0, 1], _HALF)
    noise = np.random.default_rng(0).standard_normal((2 * _HALF, 2))
    return Dataset(noise + classes[:, None] * [3.0, 3.0], classes)


def paper_method(
    clusterers: Sequence[str] = ("single", "average"), sigma: float = 0.01
) -> RobustClustering:
    """An unweighted vote over 14 noisy copies, found by the paper's genetic algorithm."""
    for name in clusterers:
        create("clusterer", name)  # A misspelling is an error, not a table of failures.
    return RobustClustering(
        2,
        clusterers=list(clusterers),
        perturbers=[create("perturber", "jitter", sigma=sigma)],
        n_copies=14,
        scale=False,
        weighting="equal",
        fitness="hamming",
        optimizer="ga",
        decision="nearest",
    )


def run(
    method: RobustClustering, cycles: float, seeds: int, progress: Progress | None = None
) -> Study:
    datasets = {"spirals": spirals(cycles), "clouds": clouds()}
    return compare(datasets, {"paper": method}, seeds, measures=_measures, progress=progress)


def report(study: Study) -> str:
    lines: list[list[object]] = [
        ["data", "recovered", "ARI", "algorithm named", "1/cost", "the paper's 1/cost"]
    ]
    for name, published in (("spirals", _PAPER_FITNESS), ("clouds", "not given")):
        runs = study.where(dataset=name)
        recovered = f"{runs.column('ari').count(1.0)} of {len(runs.rows)}"
        named = Counter(row.get("named", "failed") for row in runs.rows).most_common()
        counts = ", ".join(f"{algorithm}: {count}" for algorithm, count in named)
        fitness = runs.column("fitness")
        span = f"{min(fitness):.4f} to {max(fitness):.4f}"
        lines.append([name, recovered, runs.estimate("ari"), counts, span, published])
    return markdown_table(lines)


def _measures(model: Any, trial: Trial) -> dict[str, float | str]:
    tied = dict.fromkeys([model.best_clusterer_, *model.tied_clusterers_])
    cost = model.search_.cost
    return {"named": " = ".join(tied), "fitness": 1 / cost if cost else math.inf}
