"""What `cluster` and `constrained` share: read, fit, write and sum up."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import click
import numpy as np

from clustevo.cli.output import check_folder, print_csv, stdout_is_terminal, write_folder
from clustevo.cli.terminal import progress_bar, tell
from clustevo.errors import InputError
from clustevo.files.settings import configure
from clustevo.files.tables.pairs import read_pairs
from clustevo.files.tables.reading import read_table
from clustevo.files.tables.results import row_columns
from clustevo.files.tables.sheet import Layout
from clustevo.files.tables.table import Table
from clustevo.report.verdict import about_table, verdict
from clustevo.values.constraints import Constraints
from clustevo.values.groups import UnmetConstraintsError, abridged


def fit_and_write(
    model: Any,
    *,
    data: str,
    pairs: str | None,
    id: str | None,
    truth: str | None,
    partial_labels: str | None,
    columns: Sequence[str],
    exclude: Sequence[str],
    missing: str,
    layout: Layout,
    out: Path | None,
    force: bool,
    rerun: Path | None,
    config: str | None,
    assignments: Sequence[str],
    jobs: int,
    outlier_scores: bool = False,
    **settings: Any,
) -> None:
    """Carry out a command. The options that are not named here are parameters of `model`."""
    if data == pairs == "-":
        raise click.UsageError("The data and the pairs cannot both come from standard input.")
    if out is not None:
        check_folder(out, inputs=[data, pairs], force=force)
    table = read_table(
        data,
        id=id,
        truth=truth,
        partial_labels=partial_labels,
        columns=columns,
        exclude=exclude,
        missing=missing,
        layout=layout,
    )
    hints = Constraints()
    if pairs is not None:
        hints, notes = read_pairs(pairs, table, Layout(encoding=layout.encoding))
        table = attrs.evolve(table, notes=table.notes + notes)

    model.set_params(random_state=0)
    if rerun is not None:
        table = attrs.evolve(table, notes=table.notes + _take_settings(model, rerun, table))
    configure(model.set_params(n_jobs=jobs), config, settings, assignments)
    if model.n_clusters is None:
        raise click.UsageError("Say how many clusters with -k.")
    _fit(model, table, hints)

    results = {"cluster": model.labels_, "confidence": model.confidence_}
    if outlier_scores:
        results["outlier_score"] = model.outlier_score_
    labels = row_columns(table, **results)
    summary = [*about_table(table, model), *verdict(model, table).lines()]
    if out is not None:
        names = write_folder(out, model, table, labels, force=force)
        summary.append(f"Wrote {', '.join(names)} into {out}.")
    if out is None or not stdout_is_terminal():
        print_csv(labels)
    tell("\n".join(summary))


def _take_settings(model: Any, path: Path, table: Table) -> tuple[str, ...]:
    """Give `model` a saved run's settings, and say why its labels might come out otherwise."""
    from clustevo.files.runs.archive import current_versions, hash_of, read_run

    run = read_run(path)
    if type(run.model) is not type(model):
        raise InputError(f"{path} was made by the other command: use that to run it again.")
    model.set_params(**run.model.get_params(deep=False))
    differences = {
        "data": run.data_hash not in (None, hash_of(table.X)),
        "library versions": run.versions != current_versions(),
    }
    return tuple(f"The saved run had other {what}." for what, holds in differences.items() if holds)


def _fit(model: Any, table: Table, hints: Constraints) -> None:
    try:
        with progress_bar() as progress:
            model.fit(
                table.X,
                must_link=hints.pairs[hints.must],
                cannot_link=hints.pairs[~hints.must],
                pair_weights=hints.weights,
                partial_labels=table.partial_labels,
                progress=progress,
            )
    except UnmetConstraintsError as error:
        if not error.rows or (table.ids is None and table.kept.all()):
            raise
        names = table.kept_names().take(list(error.rows)).to_pylist()
        key = [f"row {row} is {name!r}" for row, name in zip(error.rows, names, strict=True)]
        raise InputError(f"{error} In {table.source}, {abridged(key)}.") from error
    model.feature_names_in_ = np.array(table.features, object)
