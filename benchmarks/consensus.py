"""Every consensus function on the same ensembles: those that `RobustClustering` makes."""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score

import clustevo
from benchmarks import generated, public
from benchmarks.tables import show

GENERATED_SEEDS = range(100, 105)
WEIGHTINGS = ("weighted", "equal")


@click.command()
@public.folder_argument
@click.option("--seeds", default=1, show_default=True, help="Ensembles for each data set.")
def main(folder: Path, seeds: int) -> None:
    """Print each function's mean ARI, at the true k. FOLDER holds the public data."""
    groups = {
        "suite": public.suite(folder),
        "UCI": public.uci(folder),
        "generated": generated.generated(GENERATED_SEEDS),
    }
    show("Consensus functions", table(groups, seeds))


def table(groups, n_seeds):
    means = defaultdict(list)
    for sets in groups.values():
        jobs = (delayed(_scores)(each, seed) for each in sets.values() for seed in range(n_seeds))
        runs = Parallel(-1)(jobs)
        for method in runs[0]:
            means[method] += np.mean([run[method] for run in runs], axis=0).tolist()
    columns = [f"{group}, {weighting}" for group in groups for weighting in WEIGHTINGS]
    return [["function", *columns], *([method, *scores] for method, scores in means.items())]


def _scores(dataset, seed):
    """Each function's ARI on the ensemble's own rows: with the members' weights, and without."""
    classes = dataset.classes()
    n_clusters = int(classes.max()) + 1
    model = clustevo.RobustClustering(n_clusters, random_state=seed).fit(dataset.X)
    ensemble, truth = model.ensemble_, classes[model.representatives_]
    scored = truth >= 0

    def ari(method, weights):
        found = clustevo.consensus(
            ensemble, model.n_clusters_, weights=weights, method=method, random_state=seed
        )
        return adjusted_rand_score(truth[scored], found.labels[scored])

    return {
        method: [ari(method, weights) for weights in (ensemble.weights, np.ones(len(ensemble)))]
        for method in clustevo.available("consensus")
    }


if __name__ == "__main__":
    main()
