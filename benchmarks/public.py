"""The public benchmark data, from a folder that holds `suite/` and `uci/`."""

from pathlib import Path

import click
import numpy as np

from clustevo.studies import Dataset
from clustevo.studies.sources import from_file

folder_argument = click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path)
)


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


def _required(sets: dict[str, Dataset], folder: Path) -> dict[str, Dataset]:
    if not sets:
        raise click.UsageError(f"There are no data sets in {folder}.")
    return sets
