"""`clustevo predict`."""

from pathlib import Path
from typing import Any

import click

from clustevo.cli import options
from clustevo.cli.terminal import tell
from clustevo.errors import InputError

_BLOCK_CELLS = 20_000_000  # Of memberships.


@click.command("predict")
@click.argument("run", type=options.SAVED_RUN)
@click.argument("data", type=options.INPUT)
@click.option(
    "--level",
    metavar="N",
    type=click.IntRange(min=0),
    help="Assign to the run's level_N, from 0 for the coarsest.",
)
@options.row_id
@options.missing
@options.layout
def command(run: Path, data: str, level: int | None, **reading: Any) -> None:
    """Assign the rows of DATA to the clusters of RUN: an --out folder or a saved run.

    DATA needs the columns that the run used, in any order. Other columns are ignored. Each row
    gets a cluster, a confidence, and an outlier score that is about 1 for a usual row.
    """
    from clustevo.cli.output import print_csv
    from clustevo.files.runs.archive import read_run
    from clustevo.files.tables.reading import read_like
    from clustevo.files.tables.results import level_names, row_columns
    from clustevo.methods.alignment import FAR

    saved = read_run(run)
    model, levels = saved.model, getattr(saved.model, "levels_", ())
    if level is not None and level >= len(levels):
        known = f"levels 0 to {len(levels) - 1}" if levels else "no levels"
        raise InputError(f"{run} has {known}, so there is no --level {level}.")
    if not options.was_given("missing") and (saved.reading or {}).get("missing") == "impute":
        reading["missing"] = "impute"
    if saved.medians is None and reading["missing"] == "impute":
        raise InputError(f"{run} holds no medians to impute. Leave out --missing.")
    features = list(getattr(model, "feature_names_in_", ()))
    table = read_like(data, features, saved.medians, kinds=model.columns_.kinds, **reading)

    if level is None:
        names = model.cluster_names_
        labels, confidence = _assign(model, table.X)
        results = {"cluster": names[labels], "confidence": confidence}
    else:
        names = level_names(model, level)
        results = {"cluster": names[model.predict(table.X, level=level)]}
    scores = model.outlier_score(table.X)
    print_csv(row_columns(table, **results, outlier_score=scores))
    summary = [
        *table.notes,
        f"Assigned {len(scores):,} rows to the {len(names)} clusters of {run}.",
    ]
    if n_far := int((scores > FAR).sum()):
        summary.append(
            f"Far from everything fitted, with an outlier score above {FAR:g}: {n_far:,} of them "
            f"({n_far / len(scores):.1%}). They may belong to none of the clusters."
        )
    tell("\n".join(summary))


def _assign(model: Any, X: Any) -> tuple[Any, Any]:
    """Each row's label and the confidence in it."""
    import numpy as np

    step = _BLOCK_CELLS // model.n_clusters_
    labels, confidence = [], []
    for start in range(0, X.shape[0], step):
        memberships = model.predict_proba(X[start : start + step])
        labels.append(memberships.argmax(axis=1))
        confidence.append(memberships.max(axis=1))
    return np.concatenate(labels), np.concatenate(confidence)
