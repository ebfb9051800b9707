"""The default beside its peers on real data: text, images, cells and measurements."""

import warnings
from pathlib import Path

import click
import numpy as np
from joblib import Memory, Parallel, delayed
from sklearn.metrics import adjusted_rand_score

from benchmarks import peers, public
from benchmarks.tables import show
from clustevo import RobustClustering
from clustevo.studies import Study

OURS, LEVELS, ALONE = "clustevo", "clustevo, the best of its levels", "its best-weighted member"


@click.command()
@public.folder_argument
@click.option("--seeds", default=1, show_default=True, help="Of our own fits, from 0.")
@click.option("--peers/--no-peers", "with_peers", default=True)
@click.option("--cache", type=click.Path(path_type=Path), help="A folder for the peers' labels.")
def main(folder: Path, seeds: int, with_peers: bool, cache: Path | None) -> None:
    """Print the real scores. FOLDER holds the public data."""
    sets = public.real(folder)
    tasks = [
        delayed(ours)(name, each, seed) for name, each in sets.items() for seed in range(seeds)
    ]
    if with_peers:
        labels_of = Memory(cache, verbose=0).cache(peers.labels)
        tasks += [delayed(theirs)(name, each, labels_of) for name, each in sets.items()]
    rows = [row for found in Parallel(-1)(tasks) for row in found]
    families = list(dict.fromkeys(row["family"] for row in rows))
    for known in (True, False):
        study = Study([row for row in rows if row["known"] == known])
        title, methods = "Known k" if known else "Unknown k", dict.fromkeys(study.column("method"))
        for heading, key, groups in (("set", "dataset", sets), ("family", "family", families)):
            lines = [
                [g, *(study.mean("ari", method=m, **{key: g}) for m in methods)] for g in groups
            ]
            lines.append([f"all {len(sets)}", *(study.mean("ari", method=m) for m in methods)])
            show(f"{title}, by {heading}", [[heading, *methods], *lines])
        if with_peers:
            rivals = [row for row in study.rows if row["method"] not in (LEVELS, ALONE)]
            print(Study([row for row in rivals if row["seed"] == 0]).ranks("ari"))


def ours(name, dataset, seed):
    rows = []
    for known in (True, False):
        count = dataset.n_classes if known else "auto"
        model = RobustClustering(count, metric=dataset.metric, random_state=seed).fit(dataset.X)
        truth = dataset.classes
        scores = {OURS: adjusted_rand_score(truth, model.labels_)}
        if not known:
            scores[LEVELS] = max(adjusted_rand_score(truth, each.labels) for each in model.levels_)
        # The member's ARI is over the representatives, so its gap to the consensus is taken there.
        seen = model.representatives_
        best = max(np.flatnonzero(model.ensemble_.copies == 0), key=model.ensemble_.weights.item)
        gap = adjusted_rand_score(truth[seen], model.ensemble_.labels[best])
        scores[ALONE] = scores[OURS] + gap - adjusted_rand_score(truth[seen], model.labels_[seen])
        rows += [_row(name, known, method, seed, ari) for method, ari in scores.items()]
    return rows


def theirs(name, dataset, labels_of):
    with warnings.catch_warnings(action="ignore"):
        found = labels_of(dataset.X, dataset.n_classes, dataset.metric, name.startswith("table"))
    return [
        _row(name, known, method, 0, adjusted_rand_score(dataset.classes, labels))
        for (known, method), labels in found.items()
    ]


def _row(name, known, method, seed, ari):
    about = {"dataset": name, "family": name.split("/")[0], "known": known}
    return about | {"method": method, "seed": seed, "failed": False, "ari": ari}


if __name__ == "__main__":
    main()
