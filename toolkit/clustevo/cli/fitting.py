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
from clustevo.files.tables.results import label_columns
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
    reading: dict[str, Any],
    out: Path | None,
    force: bool,
    rerun: Path | None,
    align_to: Path | None,
    config: str | None,
    assignments: Sequence[str],
    jobs: int,
    outlier_scores: bool = False,
    **settings: Any,
) -> None:
    """Carry out a command. The options that are not named here are parameters of `model`."""
    if data == pairs == "-":
        raise click.UsageError("The data and the pairs cannot both come from standard input.")
    if rerun or align_to:  # Saved runs need both estimators, which take a while to import.
        from clustevo.cli import earlier
        from clustevo.files.runs.archive import read_run

    if rerun:
        run = read_run(rerun)
        reading = earlier.reading_like(run, reading)
    table = read_table(data, **reading)

    hints, target = Constraints(), None
    model.set_params(random_state=0)
    if pairs is not None:
        hints, notes = read_pairs(pairs, table, Layout(encoding=reading["layout"].encoding))
        table = table.noting(*notes)
    if rerun:
        table = table.noting(*earlier.take_settings(model, run, rerun, table))
        hints = earlier.hints_of(run, rerun, table) if pairs is None else hints
        align_to = align_to or (rerun if run.model.alignment_ else None)
    if align_to:
        target = earlier.reference_of(read_run(align_to), align_to, table)
    configure(model.set_params(n_jobs=jobs), config, settings, assignments)
    if model.n_clusters is None:
        raise click.UsageError("Say how many clusters with -k.")
    if out is not None:
        check_folder(out, [data, pairs, config], table, hints, force=force)
    fit(model, table, hints, target)

    labels = label_columns(table, model, outlier_scores=outlier_scores)
    summary = [*about_table(table, model), *verdict(model, table).lines()]
    if out is not None:
        names = write_folder(out, model, table, labels, force=force, reading=reading)
        summary.append(f"Wrote {', '.join(names)} into {out}.")
    if out is None or not stdout_is_terminal():
        print_csv(labels)
    tell("\n".join(summary))


def fit(model: Any, table: Table, hints: Constraints, align_to: object = None) -> None:
    """Fit `model` on a file's table, and give it the names of the columns."""
    partial_labels = (table if hints.partial_labels is None else hints).named_labels()
    try:
        with progress_bar() as progress:
            model.fit(
                table.X,
                must_link=hints.pairs[hints.must],
                cannot_link=hints.pairs[~hints.must],
                pair_weights=hints.weights,
                partial_labels=partial_labels,
                align_to=align_to,
                progress=progress,
            )
    except UnmetConstraintsError as error:
        if not error.rows or (table.ids is None and table.kept.all()):
            raise
        ids = table.kept_names().take(list(error.rows)).to_pylist()
        key = [f"row {row} is {name!r}" for row, name in zip(error.rows, ids, strict=True)]
        raise InputError(f"{error} In {table.source}, {abridged(key)}.") from error
    model.feature_names_in_ = np.array(table.features, object)
    model.columns_ = attrs.evolve(model.columns_, names=table.features)
