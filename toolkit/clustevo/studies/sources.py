"""A study's data sets, from files and from scikit-learn."""

from collections.abc import Sequence
from pathlib import Path

import sklearn.datasets

from clustevo.errors import unknown_name
from clustevo.files.tables.pairs import read_pairs
from clustevo.files.tables.reading import read_table
from clustevo.kit.arrays import ABSENT
from clustevo.studies.design import Dataset
from clustevo.values.constraints import Constraints

_BUNDLED = ("breast_cancer", "digits", "iris", "wine")


def bundled(name: str) -> Dataset:
    """One of the small labelled sets that come with scikit-learn."""
    if name not in _BUNDLED:
        raise unknown_name("scikit-learn data set", name, _BUNDLED)
    return Dataset(*getattr(sklearn.datasets, f"load_{name}")(return_X_y=True))


def from_file(
    path: Path,
    *,
    truth: str | None = None,
    id: str | None = None,
    columns: Sequence[str] = (),
    exclude: Sequence[str] = (),
    categories: Sequence[str] = (),
    missing: str = "keep",
    metric: str = "euclidean",
    constraints: Path | None = None,
    n_clusters: int | None = None,
) -> tuple[Dataset, list[str]]:
    """The data set, and what the user should know about how it was read."""
    table = read_table(
        path,
        id=id,
        truth=truth,
        columns=columns,
        exclude=exclude,
        categories=categories,
        missing=missing,
    )
    left_out = ", ".join(f"{name} ({why})" for name, why in table.unused.items())
    size = f"{table.X.shape[0]} rows and {len(table.features)} features."
    notes = [f"{size} Not features: {left_out}." if left_out else size, *table.notes]
    pairs = Constraints()
    if constraints is not None:
        read = read_pairs(constraints, table)
        pairs, notes = read.constraints, [*notes, *read.notes]
    dataset = Dataset(
        table.X, table.truth, n_clusters, noise=ABSENT, constraints=pairs, metric=metric
    )
    return dataset, [f"{table.source}: {note}" for note in notes]
