"""How well `RobustClustering` does with its defaults."""

from pathlib import Path

import click
import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import roc_auc_score
from sklearn.metrics.cluster import contingency_matrix

from benchmarks import generated, public
from benchmarks.tables import names, show, whole
from clustevo import RobustClustering, compare
from clustevo.methods.robust.config import PORTFOLIO
from clustevo.studies import Dataset, RandomPairs
from clustevo.studies.sources import bundled
from clustevo.studies.spirals import spirals

UNSEEN_SEEDS = range(100, 110)  # The criteria's weights were fitted on seeds below 100.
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
@click.option("--clusterers", is_flag=True, help="Also without each clusterer.")
def ablation(folder: Path, clusterers: bool) -> None:
    """The score with parts switched off. `benchmarks.criteria` does so for each criterion."""
    methods = DEFAULT | {
        "equal weights": RobustClustering(weighting="equal"),
        "no search: the best member": RobustClustering(optimizer=None),
        "no copies": RobustClustering(n_copies=1),
        "only the columns as they are": RobustClustering(scale=False),
        "only z-scores": RobustClustering(representations="standard"),
    }
    for name in PORTFOLIO if clusterers else ():
        others = [other for other in PORTFOLIO if other != name]
        methods[f"without {name}"] = RobustClustering(clusterers=others)
    study = _study(public.suite(folder), methods)
    lines = [[name, study.mean("ari", method=name)] for name in methods]
    show("Known k", [["setting", "suite"], *lines])


def _study(sets, methods, seeds=1, **design):
    return whole(compare(sets, methods, seeds, n_jobs=-1, **design))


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
