"""The ARI on real tables with categories and empty cells, beside other methods.

python -m benchmarks.tables_mixed FOLDER
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd
from kmodes.kmodes import KModes
from kmodes.kprototypes import KPrototypes
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from benchmarks import public
from benchmarks.tables import show
from clustevo import RobustClustering


def known_k(frame: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    return RobustClustering(k, random_state=seed).fit_predict(frame)


def unknown_k(frame: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    return RobustClustering(random_state=seed).fit_predict(frame)


def k_means(frame: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    scores, categories = _parts(frame)
    X = pd.get_dummies(scores.join(categories)).to_numpy(float)
    return KMeans(k, n_init=10, random_state=seed).fit_predict(X)


def k_prototypes(frame: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    scores, categories = _parts(frame)
    if categories.empty:
        return k_means(frame, k, seed)
    if scores.empty:
        return KModes(k, random_state=seed).fit_predict(categories.fillna("").to_numpy())
    table = categories.fillna("").join(scores).to_numpy()
    model = KPrototypes(k, n_init=3, random_state=seed)
    return model.fit_predict(table, categorical=list(range(categories.shape[1])))


def _parts(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Z-scores with medians filled in, and the categories."""
    numbers = frame.select_dtypes("number")
    filled = numbers.fillna(numbers.median())
    scores = ((filled - filled.mean()) / filled.std()).dropna(axis=1)
    return scores, frame.drop(columns=numbers.columns)


METHODS = {"Known k": known_k, "Unknown k": unknown_k}
PEERS = {"k-means, known k": k_means, "k-prototypes, known k": k_prototypes}


@click.command()
@public.folder_argument
@click.option("--seeds", default=3, help="Fits to average for each set.")
@click.option("--peers/--no-peers", default=True)
def main(folder: Path, seeds: int, peers: bool) -> None:
    methods, scores = METHODS | (PEERS if peers else {}), {}
    for path in sorted(folder.glob("real/mixed/*.csv")):
        frame = pd.read_csv(path)
        classes = frame.pop("class")
        k = classes.nunique()
        scores[path.stem] = [
            np.mean([adjusted_rand_score(classes, method(frame, k, seed)) for seed in range(seeds)])
            for method in methods.values()
        ]
    if not scores:
        raise click.UsageError(f"There are no data sets in {folder / 'real/mixed'}.")
    scores["Mean"] = list(np.mean(list(scores.values()), axis=0))
    show("Mixed tables", [["Set", *methods], *([name, *row] for name, row in scores.items())])


if __name__ == "__main__":
    main()
