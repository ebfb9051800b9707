"""How well `RobustClustering` does with its defaults."""

from pathlib import Path
from unittest import mock

import click
import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import roc_auc_score
from sklearn.metrics.cluster import contingency_matrix

from benchmarks import generated, public
from benchmarks.tables import names, show, whole
from clustevo import RobustClustering, compare
from clustevo.methods.robust import evidence
from clustevo.methods.robust.recipe import PORTFOLIO
from clustevo.studies import Dataset, RandomPairs
from clustevo.studies.sources import bundled
from clustevo.studies.spirals import spirals

UNSEEN_SEEDS = range(100, 110)  # The coefficients were fitted on seeds below 100.
DEFAULT = {"default": RobustClustering()}
MEMBERS = {name: name for name in PORTFOLIO}


@click.group()
def main() -> None:
    """Print accuracy tables. FOLDER holds the public data."""


@main.command()
@public.folder_argument
def suite(folder: Path) -> None:
    """The suite scores, and each set's share in them."""
    sets = public.suite(folder)
    known = _study(sets, DEFAULT | MEMBERS, measures=_about_the_fit)
    studies = {
        "known k": known.where(method="default"),
        "unknown k": _study(sets, DEFAULT, true_k=False),
        "100 pairs": _study(sets, DEFAULT, pairs=RandomPairs(100)),
        "100 pairs, 20% flipped": _study(sets, DEFAULT, pairs=RandomPairs(100, flip=0.2)),
    }
    lines = [["set", *studies, "k", "k found", "algorithm", "best member"]]
    for name in sets:
        rows = [study.where(dataset=name).rows[0] for study in studies.values()]
        ari, member = max((known.mean("ari", dataset=name, method=m), m) for m in MEMBERS)
        about = [rows[0]["n_clusters"], rows[1]["n_clusters"], rows[0]["algorithm"]]
        lines.append([name, *(row["ari"] for row in rows), *about, f"{member} {ari:.3f}"])
    show("ARI on each set", lines)

    middling = [row["auc"] for row in studies["known k"].rows if 0.5 <= row["ari"] <= 0.99]
    lines = [["method", "score"]]
    lines += [[f"default, {name}", study.mean("ari")] for name, study in studies.items()]
    lines += [[f"{name} alone, known k", known.mean("ari", method=name)] for name in MEMBERS]
    lines.append([f"AUC of confidence, on {len(middling)} sets", float(np.mean(middling))])
    show("Suite scores", lines)


@main.command()
def unseen() -> None:
    """Generated data that no constant was fitted on, and scikit-learn's wine and digits."""
    groups = {
        family.__name__: (generated.generated(UNSEEN_SEEDS, [family]), 1)
        for family in generated.FAMILIES
    }
    groups |= {name: ({name: bundled(name)}, 10) for name in ("wine", "digits")}
    lines = [["data", "known k", "unknown k", *MEMBERS]]
    for name, (sets, seeds) in groups.items():
        known = _study(sets, DEFAULT | MEMBERS, seeds)
        default, *members = (known.mean("ari", method=m) for m in names(known, "method"))
        unknown = _study(sets, DEFAULT, seeds, true_k=False).mean("ari")
        lines.append([name, default, unknown, *members])
    show("Mean ARI", lines)

    lines = [["data", "right answer", "seeds of 10"]]
    for cycles in (1, 1.5):
        scores = _study({"spirals": spirals(cycles)}, DEFAULT, 10).column("ari")
        lines.append([f"spirals, {cycles} cycles", "ARI 1", scores.count(1.0)])
    for draw in ("standard_normal", "random"):
        for n_columns in (2, 10):
            clouds = (getattr(np.random.default_rng(s), draw)((500, n_columns)) for s in range(10))
            sets = {str(seed): Dataset(X) for seed, X in enumerate(clouds)}
            found = _study(sets, DEFAULT, true_k=False).column("n_clusters")
            shape = "uniform box" if draw == "random" else "Gaussian cloud"
            lines.append([f"{shape}, {n_columns} columns", "1 cluster", found.count(1)])
    show("Exact answers", lines)


@main.command()
@public.folder_argument
def ablation(folder: Path) -> None:
    """The score with each part of the default switched off."""
    methods = DEFAULT | {
        "equal weights": RobustClustering(weighting="equal"),
        "no search: the best member": RobustClustering(optimizer=None),
        "the GA as optimizer": RobustClustering(optimizer="ga"),
        "no copies": RobustClustering(n_copies=1),
        "never scaled": RobustClustering(scale=False),
        "always scaled": RobustClustering(scale=True),
    }
    for name in PORTFOLIO:
        others = [other for other in PORTFOLIO if other != name]
        methods[f"without {name}"] = RobustClustering(clusterers=others)
    for part in sorted(evidence.FOR_ALGORITHM.keys() - {"constraints"}):
        methods[f"without {part}"] = _without_evidence(part)
    groups = public.suite(folder), generated.generated(UNSEEN_SEEDS)
    members = {n: m for n, m in methods.items() if n.removeprefix("without ") in PORTFOLIO}
    for title, chosen, true_k in (
        ("Known k", methods, True),
        ("Unknown k", DEFAULT | members, False),
    ):
        studies = [_study(sets, chosen, true_k=true_k) for sets in groups]
        lines = [[name, *(study.mean("ari", method=name) for study in studies)] for name in chosen]
        show(title, [["setting", "suite", "generated"], *lines])


def _study(sets, methods, seeds=1, **design):
    return whole(compare(sets, methods, seeds, n_jobs=-1, **design))


def _without_evidence(part):
    def fit(trial):
        with mock.patch.dict(evidence.FOR_ALGORITHM, {part: 0.0}):
            return RobustClustering(trial.n_clusters, random_state=trial.seed).fit(trial.X)

    return fit


def _about_the_fit(model, trial):
    if not isinstance(model, RobustClustering):
        return {}
    scored = trial.truth >= 0
    labels = np.unique(model.labels_[scored], return_inverse=True)[1]
    table = contingency_matrix(trial.truth[scored], labels)
    matched = np.zeros(table.shape, bool)
    matched[linear_sum_assignment(table, maximize=True)] = True
    placed = matched[trial.truth[scored], labels]
    auc = None if placed.all() else roc_auc_score(placed, model.confidence_[scored])
    return {"algorithm": model.best_clusterer_, "auc": auc}


if __name__ == "__main__":
    main()
