"""Standard output, and the output folder."""

import functools
import io
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from clustevo.cli.terminal import ctrl_c_unwinds, progress_bar
from clustevo.errors import InputError
from clustevo.files.printable import printable
from clustevo.files.publish import Writer, check_free, publish
from clustevo.files.tables.cells import write_csv, write_xlsx
from clustevo.files.tables.results import RUN_FILE, pair_columns
from clustevo.files.tables.sheet import Column
from clustevo.files.tables.table import Table

_FILES = ("labels.csv", "labels.xlsx", "constraints.csv", "report.html", RUN_FILE)
_WORKBOOK_ROWS = 100_000


def stdout_is_terminal() -> bool:
    return sys.stdout.isatty()


def print_csv(columns: Mapping[str, Column]) -> None:
    content = io.BytesIO()
    write_csv(columns, content)
    if stdout_is_terminal():
        sys.stdout.buffer.write(printable(content.getvalue().decode()).encode())
    else:
        sys.stdout.buffer.write(content.getbuffer())
    sys.stdout.buffer.flush()


def check_folder(folder: Path, inputs: Iterable[str | None], *, force: bool) -> None:
    """Refuse before the work starts what could not be written after it."""
    for path in (folder / name for name in _FILES):
        if path.exists() and any(name and name != "-" and path.samefile(name) for name in inputs):
            raise InputError(f"The result would replace the input {path}. Choose another --out.")
    check_free(folder, _FILES, force=force)


def write_folder(
    folder: Path, model: Any, table: Table, labels: Mapping[str, Column], *, force: bool
) -> list[str]:
    """Write a whole result, and return the names of its files."""
    with progress_bar() as progress:
        progress("drawing the report", 0, 2)
        from clustevo.files.runs.archive import Run, hash_of, write_run
        from clustevo.report.page import render

        page = render(model, table).encode()
        progress("writing", 1, 2)
        names = table.kept_names()
        run = Run(
            model,
            hash_of(table.X),
            np.median(table.X, axis=0) if isinstance(table.X, np.ndarray) else None,
            np.asarray(names) if table.ids is None else names.to_pylist(),
        )
        writers: dict[str, Writer] = {"labels.csv": functools.partial(write_csv, labels)}
        if table.ids is not None and len(table.ids) <= _WORKBOOK_ROWS:
            writers["labels.xlsx"] = functools.partial(write_xlsx, labels)
        if len(model.constraints_):
            writers["constraints.csv"] = functools.partial(write_csv, pair_columns(table, model))
        writers["report.html"] = lambda file: file.write(page)
        writers[RUN_FILE] = functools.partial(write_run, run)
        with ctrl_c_unwinds():
            publish(folder, writers, stale=_FILES, force=force)
    return list(writers)
