"""Fits the coefficients of the evidence, and checks them on each family that was left out.

A candidate is one algorithm's partition, in one choice of units, at one number of clusters. The
fit maximises the expected ARI of a candidate drawn with probability exp(score).
"""

from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from clustevo.methods.robust.cluster_count import CountRequest, Scan
from clustevo.methods.robust.geometry import Surveyor
from clustevo.methods.robust.recipe import Recipe
from clustevo.methods.robust.trial import Trial
from clustevo.methods.robust.views import views_of
from clustevo.methods.robust.workshop import Workshop
from joblib import Parallel, delayed
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks import generated, public
from benchmarks.tables import show
from clustevo import Constraints, RobustClustering
from clustevo.kit.partitions import adjusted_rand
from clustevo.methods.progress import silent
from clustevo.methods.robust import evidence
from clustevo.methods.robust.hints import Hints

FITTED_SEEDS = range(14)
_RIDGE = 1e-5


class Candidates(NamedTuple):
    """Those of one data set."""

    parts: np.ndarray
    favour: np.ndarray
    ari: np.ndarray


@click.command()
@public.folder_argument
def main(folder: Path) -> None:
    """Print the fitted coefficients beside those in use. FOLDER holds the public data."""
    sets = {f"suite {name}": dataset for name, dataset in public.suite(folder).items()}
    sets |= generated.generated(FITTED_SEEDS, generated.FITTED_FAMILIES)
    families = np.array([name.split("/")[0] for name in sets])
    for title, used in (("Known k", evidence.FOR_ALGORITHM), ("Unknown k", evidence.FOR_COUNT)):
        names = [name for name in used if name != "constraints"]
        found = Parallel(-1)(delayed(candidates)(dataset, names) for dataset in sets.values())
        in_use = np.array([used[name] for name in names])
        show(title, [["part", "in use", "fitted"], *zip(names, in_use, fit(found), strict=True)])
        lines = [["family", "in use", "fitted without it", "best candidate"]]
        for family in dict.fromkeys(families):
            own = [found[index] for index in np.flatnonzero(families == family)]
            others = fit([found[index] for index in np.flatnonzero(families != family)])
            best = np.mean([each.ari.max() for each in own])
            lines.append([family, picked(own, in_use), picked(own, others), best])
        show(f"{title}: mean ARI of the candidate that scores best", lines)


def candidates(dataset, names) -> Candidates:
    X, truth, none = dataset.X, dataset.classes(), Constraints()
    recipe = Recipe.of(RobustClustering().get_params(deep=False))
    rows = []
    for view in views_of(
        RobustClustering()._read(X, *[None] * 4, "auto", None, None),
        1,
        recipe,
        np.random.default_rng(0),
    ):
        sample = view.sample
        tools = Workshop(sample, recipe, 0, silent), Surveyor(sample), Hints(X, none, view), recipe
        if "next_leak" in names:
            counts = CountRequest.of("auto").feasible(len(sample), len(sample))[1:]
            scan = Scan(*tools, counts)
            scan.measure_stability(counts)
            judged = [(scan.parts[count], scan.partitions[count]) for count in counts]
        else:
            trial = Trial(*tools, truth.max() + 1)
            judged = [(trial.parts, trial.partitions)]
        for parts, partitions in judged:
            for name, labels in partitions.items():
                ari = adjusted_rand(truth[sample.rows], labels).item()
                rows.append(([parts[name][part] for part in names], view.prior, ari))
    return Candidates(*map(np.array, zip(*rows, strict=True)))


def fit(sets: list[Candidates]) -> np.ndarray:
    def loss(coefficients):
        value, slope = 0.0, np.zeros_like(coefficients)
        for parts, favour, ari in sets:
            chances = softmax(parts @ coefficients + favour)
            value -= chances @ ari / len(sets)
            slope -= (chances * (ari - chances @ ari)) @ parts / len(sets)
        return value + _RIDGE * coefficients @ coefficients, slope + 2 * _RIDGE * coefficients

    return minimize(loss, np.ones(sets[0].parts.shape[1]), jac=True).x


def picked(sets: list[Candidates], coefficients: np.ndarray) -> float:
    return np.mean([ari[np.argmax(parts @ coefficients + favour)] for parts, favour, ari in sets])


if __name__ == "__main__":
    main()
