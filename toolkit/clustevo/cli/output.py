"""Standard output, and the output folder."""

import functools
import hashlib
import io
import sys
import warnings
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import attrs
import numpy as np

from clustevo.cli.terminal import ctrl_c_unwinds, progress_bar
from clustevo.errors import ClustevoWarning, InputError
from clustevo.files.printable import printable
from clustevo.files.publish import Writer, check_free, publish
from clustevo.files.tables.cells import write_csv, write_xlsx
from clustevo.files.tables.gaps import medians_of
from clustevo.files.tables.results import RUN_FILE, label_columns, level_columns, pair_columns
from clustevo.files.tables.sheet import Column
from clustevo.files.tables.table import Table
from clustevo.report import REPORT_FILES
from clustevo.values.constraints import Constraints

_LABELS, _WORKBOOK, _PAIRS = "labels.csv", "labels.xlsx", "constraints.csv"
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


def check_folder(
    folder: Path, inputs: Iterable[str | None], table: Table, hints: Constraints, *, force: bool
) -> None:
    """Refuse before the fit what could not be written after it."""
    names = [_LABELS, *_optional_files(table, hints), *REPORT_FILES, RUN_FILE]
    for path in (folder / name for name in [*names, *_stale_files(folder, names)]):
        if path.exists() and any(name and name != "-" and path.samefile(name) for name in inputs):
            raise InputError(f"The result would replace the input {path}. Choose another --out.")
    check_free(folder, names, force=force)


def write_folder(
    folder: Path,
    model: Any,
    table: Table,
    labels: Mapping[str, Column] | None = None,
    *,
    force: bool,
    reading: Mapping[str, Any],
) -> list[str]:
    """Write a whole result, and return the names of its files.

    Parameters
    ----------
    labels : The columns of the labels' file, if not the usual ones. The levels are added.
    reading : The arguments of `read_table`, for the saved run.
    """
    with progress_bar() as progress:
        progress("drawing the report", 0, 2)
        from clustevo.files.runs.archive import Run, hash_of, write_run
        from clustevo.report.page import report_files

        report = report_files(model, table)
        progress("writing", 1, 2)
        columns = {**(labels or label_columns(table, model)), **level_columns(table, model)}
        writers: dict[str, Writer] = {_LABELS: functools.partial(write_csv, columns)}
        digests = {}
        for name in _optional_files(table, model.constraints_):
            content = io.BytesIO()
            if name == _WORKBOOK:
                write_xlsx(columns, content)
            else:
                write_csv(pair_columns(table, model), content)
            digests[name] = hashlib.sha256(content.getbuffer()).hexdigest()
            writers[name] = functools.partial(_write, content.getvalue())
        names = table.kept_names()
        run = Run(
            model,
            hash_of(table.X),
            medians_of(table.X),
            np.asarray(names) if table.ids is None else names.to_pylist(),
            reading={**reading, "layout": attrs.asdict(reading["layout"])},
            optional_files=digests,
        )
        writers |= report
        content = io.BytesIO()
        try:
            write_run(run, content)
            writers[RUN_FILE] = functools.partial(_write, content.getvalue())
        except InputError as error:  # The labels and the report are still worth having.
            warnings.warn(f"{RUN_FILE} is not written. {error}", ClustevoWarning, stacklevel=1)
        with ctrl_c_unwinds():
            publish(folder, writers, stale=[*_stale_files(folder, writers), RUN_FILE], force=force)
    return list(writers)


def _write(content: bytes, file: BinaryIO) -> None:
    file.write(content)


def _optional_files(table: Table, hints: Constraints) -> list[str]:
    has_workbook = table.ids is not None and len(table.ids) <= _WORKBOOK_ROWS
    return [name for name, wanted in ((_WORKBOOK, has_workbook), (_PAIRS, len(hints))) if wanted]


def _stale_files(folder: Path, coming: Collection[str]) -> list[str]:
    """The files that only the folder's earlier run wrote, and that nobody has changed since."""
    left = [
        name for name in (_WORKBOOK, _PAIRS) if name not in coming and (folder / name).is_file()
    ]
    if left:
        from clustevo.files.runs.archive import read_run

        with suppress(InputError):
            digests = read_run(folder).optional_files
            found = {n: hashlib.sha256((folder / n).read_bytes()).hexdigest() for n in left}
            return [name for name in left if digests.get(name) == found[name]]
    return []
