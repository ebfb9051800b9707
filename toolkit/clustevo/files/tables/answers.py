"""The file in which `clustevo ask` keeps its answers. It is also a file of pairs."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from clustevo.files.publish import publish
from clustevo.files.tables.cells import write_csv
from clustevo.files.tables.links import CANNOT, MUST
from clustevo.files.tables.pairs import read_every_pair
from clustevo.files.tables.table import Table
from clustevo.methods.ask import Answer

ANSWERS_FILE = "answers.csv"

_LINKS = {True: MUST, False: CANNOT, None: "unknown"}


def read_answers(folder: Path, table: Table) -> list[Answer]:
    """The answers in `folder`, in the order in which they were given."""
    rows, links, weights = read_every_pair(folder / ANSWERS_FILE, table)
    return [
        Answer(first, second, {MUST: True, CANNOT: False}.get(link), weight)
        for (first, second), link, weight in zip(
            rows.tolist(), links.tolist(), weights.tolist(), strict=True
        )
    ]


def write_answers(folder: Path, table: Table, answers: Sequence[Answer]) -> None:
    """Replace the file in one step, once the new one is complete on disk."""
    names = table.kept_names()
    columns = {
        "a": names.take(np.array([each.first for each in answers], np.int64)),
        "b": names.take(np.array([each.second for each in answers], np.int64)),
        "link": pa.array([_LINKS[each.same] for each in answers], pa.string()),
    }
    if any(each.weight != 1 for each in answers):
        columns["weight"] = pa.array([each.weight for each in answers], pa.float64())
    publish(folder, {ANSWERS_FILE: functools.partial(write_csv, columns)}, force=True)
