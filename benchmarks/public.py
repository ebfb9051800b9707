"""The public benchmark data, from a folder that holds `suite/`, `uci/` and `real/`."""

from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from scipy import sparse

from clustevo.studies import Dataset
from clustevo.studies.sources import from_file

folder_argument = click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path)
)


class RealSet(NamedTuple):
    """Rows as stored, their classes from 0, and the metric that a user would choose."""

    X: Any
    classes: np.ndarray
    metric: str

    @classmethod
    def of(cls, dataset: Dataset) -> "RealSet":
        """Rows that are not scored have the class −1."""
        return cls(dataset.X, dataset.classes(), "euclidean")

    @property
    def n_classes(self) -> int:
        return int(self.classes.max()) + 1


def suite(folder: Path) -> dict[str, Dataset]:
    """Gagolewski's benchmark suite, by "family/name". Label 0 is noise, and is not scored."""
    sets = {}
    for path in sorted(folder.glob("suite/*/*.data.gz")):
        name = path.name.removesuffix(".data.gz")
        classes = np.loadtxt(path.with_name(f"{name}.labels0.gz"), int)
        sets[f"{path.parent.name}/{name}"] = Dataset(np.loadtxt(path, ndmin=2), classes, noise=0)
    return _required(sets, folder / "suite")


def uci(folder: Path) -> dict[str, Dataset]:
    """The UCI tables, in raw units."""
    paths = sorted(folder.glob("uci/*.csv"))
    return _required({p.stem: from_file(p, truth="class")[0] for p in paths}, folder / "uci")


def real(folder: Path) -> dict[str, RealSet]:
    """The numeric real sets, by "family/name"."""
    sets = {}
    for path in sorted(folder.glob("real/*/*.npz")):
        with np.load(path) as stored:
            if "X" in stored:
                X = stored["X"]
            else:
                parts = tuple(stored[part] for part in ("data", "indices", "indptr"))
                X = sparse.csr_array(parts, shape=tuple(stored["shape"]))
            classes = np.unique(stored["y"], return_inverse=True)[1]
        metric = "cosine" if path.parent.name == "text" else "euclidean"
        sets[f"{path.parent.name}/{path.stem}"] = RealSet(X, classes, metric)
    return _required(sets, folder / "real")


def _required(sets: dict, folder: Path) -> dict:
    if not sets:
        raise click.UsageError(f"There are no data sets in {folder}.")
    return sets
