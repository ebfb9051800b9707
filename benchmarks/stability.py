"""Whether `cluster_stability_` and `confidence_` foretell what new fits of 80% of the rows do."""

from pathlib import Path

import click
import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics.cluster import contingency_matrix

from benchmarks import public
from benchmarks.tables import show
from clustevo import RobustClustering

_BINS = 10


@click.command()
@public.folder_argument
@click.option("--refits", default=5, show_default=True)
def main(folder: Path, refits: int) -> None:
    """Print the errors on the real sets, at unknown k. FOLDER holds the public data."""
    sets = public.real(folder)
    found = Parallel(-1)(delayed(measure)(each, refits) for each in sets.values())
    lines = [["set", "k", "stability", "Jaccard index", "confidence", "rows that stay"]]
    for name, measured in zip(sets, found, strict=True):
        lines.append([name, len(measured[0]), *(float(np.mean(each)) for each in measured)])
    show("Means, as foretold and as found", lines)
    show("Errors", [["measure", "value"], *errors(found).items()])


def measure(dataset, n_refits):
    """Each cluster's stability and Jaccard index; each row's confidence and whether it stayed."""
    model = RobustClustering(metric=dataset.metric, random_state=0).fit(dataset.X)
    jaccard, rows, stayed = outcomes(model.labels_, refitted(dataset, n_refits))
    return model.cluster_stability_, jaccard, model.confidence_[rows], stayed


def refitted(dataset, n_refits):
    n_rows, refits = dataset.X.shape[0], []
    for seed in range(1, n_refits + 1):
        rows = np.sort(np.random.default_rng(seed).permutation(n_rows)[: round(0.8 * n_rows)])
        model = RobustClustering(metric=dataset.metric, random_state=seed)
        refits.append((rows, model.fit_predict(dataset.X[rows])))
    return refits


def outcomes(labels, refits):
    """A row stays if it is in the new cluster that has the best Jaccard index with its own."""
    jaccard, stayed = np.full((len(refits), labels.max() + 1), np.nan), []
    for best, (rows, new) in zip(jaccard, refits, strict=True):
        seen, old = np.unique(labels[rows], return_inverse=True)
        table = contingency_matrix(old, new)
        table = table / (table.sum(axis=0) + table.sum(axis=1, keepdims=True) - table)
        best[seen] = table.max(axis=1)
        stayed.append(table.argmax(axis=1)[old] == new)
    all_rows = np.concatenate([rows for rows, _ in refits])
    return np.nanmean(jaccard, axis=0), all_rows, np.concatenate(stayed)


def errors(found):
    stability, jaccard, confidence, stayed = map(np.concatenate, zip(*found, strict=True))
    weights = np.concatenate([np.full(len(each[2]), 1 / len(each[2])) for each in found])
    bins = (confidence * _BINS).astype(int).clip(max=_BINS - 1)
    gaps = np.bincount(bins, weights * (confidence - stayed))
    by_set = [np.nanmean(np.abs(each[0] - each[1])) for each in found]
    stable = stability >= 0.85
    return {
        "mean absolute error of stability, over clusters": np.nanmean(np.abs(stability - jaccard)),
        "the same, with every set counting alike": np.mean(by_set),
        "clusters scored 0.85 or more": int(stable.sum()),
        "share of those that come back below 0.7": np.mean(jaccard[stable] < 0.7),
        "calibration error of confidence": np.abs(gaps).sum() / len(found),
    }


if __name__ == "__main__":
    main()
