"""Writing the report and the description, from Python and into an output folder."""

import functools
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pyarrow as pa

from clustevo.files.publish import Writer, check_free, publish
from clustevo.files.source import StrPath
from clustevo.files.tables.cells import write_csv
from clustevo.files.tables.table import Table
from clustevo.methods.fitted import Fitted, checked_fitted
from clustevo.report import REPORT_FILES
from clustevo.report.description import ClusterSummary, description_of
from clustevo.report.layout import Contents, page
from clustevo.report.tables import feature_names
from clustevo.report.traits import Trait
from clustevo.report.variables import Variables
from clustevo.report.verdict import (
    about_columns,
    about_table,
    row_names,
    verdict,
    verdict_with_data,
)

_SCORES = {"share", "overall_share", "contrast", "confidence", "stability", "precision", "recall"}


def write_report(
    model: object,
    data: Any,
    path: StrPath,
    *,
    extra: Any = None,
    names: Sequence[str] | None = None,
    title: str = "",
    force: bool = False,
) -> None:
    """Write the report: one HTML file that needs no network and runs no script.

    It shows medians, ranges, categories, ids, and typical texts or images from every column that
    it is given, so share it as you would those columns.

    Parameters
    ----------
    model, data, extra, names : As for `describe`. `data` must hold the columns that were fitted.
    path : The file to write.
    title : A name for the data, shown at the top.
    force : Whether to replace a file that is already there.
    """
    fitted, path = checked_fitted(model), Path(path)
    check_free(path.parent, [path.name], force=force)
    variables = Variables.of(fitted, data, extra, names)
    kinds = dict(zip(feature_names(fitted), fitted.columns_.kinds, strict=True))
    unused = {name: "ids, free text or empty" for name, kind in kinds.items() if kind == "unused"}
    used = [name for name in kinds if name not in unused]
    contents = Contents(
        fitted,
        data,
        variables,
        description_of(fitted, variables),
        verdict_with_data(fitted, data, variables.row_names),
        variables.row_names,
        title,
        [*about_columns(used, unused, fitted)],
    )
    content = page(contents).encode()
    publish(path.parent, {path.name: lambda file: file.write(content)}, force=force)


def report_files(model: Fitted, table: Table) -> dict[str, Writer]:
    """What writes each of `REPORT_FILES` for `model`, which was fitted on `table`."""
    contents = _contents(model, table)
    content, description, names = page(contents).encode(), contents.description, contents.row_names
    clusters = _columns(ClusterSummary._fields, description.clusters)
    clusters["typical_rows"] = [
        "; ".join(map(str, names(np.array(rows)))) for rows in clusters["typical_rows"]
    ]
    traits = _columns(Trait._fields, description)
    writers: list[Writer] = [lambda file: file.write(content)]
    for columns in (clusters, traits):
        arrays = {name: pa.array(cells) for name, cells in columns.items()}
        writers.append(functools.partial(write_csv, arrays))
    return dict(zip(REPORT_FILES, writers, strict=True))


def render(model: Fitted, table: Table) -> str:
    """The report's HTML for `model`, which was fitted on `table`."""
    return page(_contents(model, table))


def _contents(model: Fitted, table: Table) -> Contents:
    variables = Variables.of(model, table.described())
    return Contents(
        model,
        table.X,
        variables,
        description_of(model, variables),
        verdict(model, table),
        row_names(table),
        PurePath(table.source).name,
        about_table(table, model),
    )


def _columns(fields: Sequence[str], records: Sequence[tuple[Any, ...]]) -> dict[str, list[Any]]:
    columns = {name: [record[i] for record in records] for i, name in enumerate(fields)}
    for name in _SCORES & columns.keys():
        columns[name] = [score and round(score, 4) for score in columns[name]]
    return columns
