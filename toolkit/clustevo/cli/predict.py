"""`clustevo predict`."""

from pathlib import Path
from typing import Any

import click

from clustevo.cli import options
from clustevo.cli.terminal import tell
from clustevo.errors import InputError


@click.command("predict")
@click.argument("run", type=options.SAVED_RUN)
@click.argument("data", type=options.INPUT)
@options.row_id
@options.missing
@options.layout
def command(run: Path, data: str, **reading: Any) -> None:
    """Assign the rows of DATA to the clusters of RUN: an --out folder or a saved run.

    DATA needs the columns that the run used, in any order. Other columns are ignored.
    """
    from clustevo.cli.output import print_csv
    from clustevo.files.runs.archive import read_run
    from clustevo.files.tables.reading import read_like
    from clustevo.files.tables.results import row_columns

    saved = read_run(run)
    # The columns are matched by name here, and the estimator gets a bare array.
    features = list(vars(saved.model).pop("feature_names_in_", ()))
    if saved.medians is None and reading["missing"] == "impute":
        raise InputError(f"{run} holds no medians to impute. Try --missing drop.")
    table = read_like(data, features, saved.medians, **reading)
    labels = saved.model.predict(table.X)
    print_csv(row_columns(table, cluster=labels))
    done = f"Assigned {len(labels):,} rows to the {saved.model.n_clusters_} clusters of {run}."
    tell("\n".join([*table.notes, done]))
