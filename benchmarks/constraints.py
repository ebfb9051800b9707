"""How well `ConstrainedClustering` does, on z-scored data with as many random pairs as rows."""

from pathlib import Path

import click
import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, brier_score_loss, roc_auc_score

from benchmarks import generated, public
from benchmarks.accuracy import UNSEEN_SEEDS
from benchmarks.tables import names, show, whole
from clustevo import ConstrainedClustering, Constraints, compare
from clustevo.studies import RandomPairs

SEEDS = 5
NOISY = 0.2
HELD_OUT = 0.3
ROUNDS, PAIRS_A_ROUND = 5, 10
BASELINES = {"default": ConstrainedClustering(), "k-means": KMeans(n_init=10)}


@click.group()
def main() -> None:
    """Print accuracy tables. FOLDER holds the public data."""


@main.command()
@public.folder_argument
def scores(folder: Path) -> None:
    """The constraint score of each composition, and how well wrong pairs are found."""
    methods = BASELINES | {
        name: ConstrainedClustering(clusterer=name)
        for name in ("cvqe", "lcvqe", "pck-means", "mpck-means")
    }
    for fitness in ("likelihood", "radius"):
        selection = ConstrainedClustering(clusterer="cvqe", fitness=fitness, optimizer="ica")
        methods[f"ICA + CVQE, {fitness}"] = selection
    sets = public.uci(folder)
    clean = _study(sets, methods | {"hard=True": ConstrainedClustering(hard=True)})
    noisy = _study(sets, methods, flip=NOISY, measures=_suspicion)
    for title, study, measures in (
        ("Clean", clean, ["ari", "violations"]),
        ("A fifth flipped", noisy, ["ari", "auc", "brier"]),
    ):
        lines = [["method", *sets, *measures]]
        for method in names(study, "method"):
            by_set = (study.mean("ari", method=method, dataset=name) for name in sets)
            lines.append([method, *by_set, *(study.mean(m, method=method) for m in measures)])
        show(title, lines)


@main.command()
@public.folder_argument
@click.option("--seeds", default=20, help="Draws of the pairs.")
def default(folder: Path, seeds: int) -> None:
    """The default's constraint scores over more seeds, and how well it finds wrong pairs."""
    sets, method = public.uci(folder), {"default": ConstrainedClustering()}
    clean = _study(sets, method, seeds, measures=_suspected)
    noisy = _study(sets, method, seeds, flip=NOISY, measures=_suspicion)
    scores = clean.mean("ari"), noisy.mean("ari"), noisy.mean("auc"), clean.mean("suspected")
    show(f"Over {seeds} seeds", [["clean", "noisy", "AUC", "true pairs called wrong"], scores])


@main.command()
@public.folder_argument
def evidence(folder: Path) -> None:
    """The default with fewer and more pairs, and fewer and more mistakes."""
    families = (generated.mixture, generated.heavy_tails, generated.skewed, generated.shapes)
    flips = (0, 0.1, 0.2, 0.3)
    for title, sets, seeds in (
        ("UCI sets", public.uci(folder), SEEDS),
        ("Generated sets", generated.generated(UNSEEN_SEEDS[:5], families), 1),
    ):
        lines = [["pairs a row", *(f"{flip:.0%} flipped" for flip in flips)]]
        for per_row in (0, 0.25, 1, 4):
            default = {"default": ConstrainedClustering()}
            studies = (_study(sets, default, seeds, per_row=per_row, flip=flip) for flip in flips)
            lines.append([str(per_row), *(study.mean("ari") for study in studies)])
        show(title, lines)


@main.command()
@public.folder_argument
def uses(folder: Path) -> None:
    """`predict` on rows kept out of the fit, and `suggest` against random pairs."""
    sets = public.uci(folder)
    held_out = _study(sets, {name: _split(name) for name in BASELINES}, measures=_held_out_ari)
    asked = _study(sets, {"suggested": _ask})
    lines = [["", "mean ARI"]]
    lines += [[f"predict, {name}", held_out.mean("held_out", method=name)] for name in BASELINES]
    lines.append([f"{ROUNDS * PAIRS_A_ROUND} suggested pairs", asked.mean("ari")])
    for count in (50, 100):
        study = _study(sets, BASELINES, count=count)
        lines.append([f"{count} random pairs", study.mean("ari", method="default")])
    show("Predicting and asking", lines)


def _study(sets, methods, seeds=SEEDS, measures=None, **pairs):
    design = {"zscore": True, "pairs": RandomPairs(**pairs), "measures": measures}
    return whole(compare(sets, methods, seeds, n_jobs=-1, **design))


def _suspicion(model, trial):
    if not hasattr(model, "suspicion_"):
        return {}
    compared = trial.flipped, model.suspicion_
    return {"auc": roc_auc_score(*compared), "brier": brier_score_loss(*compared)}


def _suspected(model, trial):
    return {"suspected": np.mean(model.suspicion_ > 0.5)}


def _is_held_out(trial):
    return np.random.default_rng(trial.seed).permutation(len(trial.X)) < HELD_OUT * len(trial.X)


def _split(name):
    def predicted(trial):
        kept = ~_is_held_out(trial)
        if name == "k-means":
            model = KMeans(trial.n_clusters, n_init=10, random_state=trial.seed).fit(trial.X[kept])
        else:
            model = _fit(trial, trial.X[kept], RandomPairs().draw(trial.truth[kept], trial.seed)[0])
        return model.predict(trial.X)

    return predicted


def _held_out_ari(labels, trial):
    rows = _is_held_out(trial)
    return {"held_out": adjusted_rand_score(trial.truth[rows], labels[rows])}


def _ask(trial):
    asked = np.empty((0, 2), int)
    model = _fit(trial, trial.X, Constraints())
    for _ in range(ROUNDS):
        asked = np.vstack([asked, model.suggest(PAIRS_A_ROUND)])
        same = trial.truth[asked[:, 0]] == trial.truth[asked[:, 1]]
        model = _fit(trial, trial.X, Constraints.of(len(trial.X), asked[same], asked[~same]))
    return model


def _fit(trial, X, hints):
    model = ConstrainedClustering(trial.n_clusters, random_state=trial.seed)
    return model.fit(X, must_link=hints.pairs[hints.must], cannot_link=hints.pairs[~hints.must])


if __name__ == "__main__":
    main()
