"""The record of finished runs, from which a study resumes."""

import functools
import inspect
import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

import attrs
import joblib
import numpy as np

from clustevo.errors import InputError
from clustevo.registry.parameters import parameters_of
from clustevo.studies.results import Row


@attrs.frozen
class Journal:
    """Rows by key. Each is committed on its own, so that a kill loses and tears none."""

    _database: sqlite3.Connection

    def finished(self) -> dict[str, Row]:
        return {key: json.loads(row) for key, row in self._database.execute("SELECT * FROM runs")}

    def record(self, key: str, row: Row) -> None:
        with self._database:
            self._database.execute("REPLACE INTO runs VALUES (?, ?)", (key, json.dumps(row)))


@contextmanager
def open_journal(path: str | os.PathLike[str] | None) -> Iterator[Journal]:
    """The journal in the SQLite file at `path`, which is made if need be; or one in memory."""
    try:
        with closing(sqlite3.connect(":memory:" if path is None else path)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS runs (key TEXT PRIMARY KEY, row TEXT)")
            yield Journal(database)
    except sqlite3.Error as error:
        raise InputError(f"Cannot keep the study's journal in {path}: {error}.") from error


def fingerprint(*parts: object) -> str:
    """A digest of data and settings that is the same in every process."""
    return str(joblib.hash(repr(_essence(parts))))


def _essence(value: object) -> object:
    """`value` without memory addresses, and without the state that it gathers as it works."""
    if value is None or isinstance(value, str | bytes | int | float | range | np.generic):
        return value
    if isinstance(value, np.ndarray | os.PathLike):
        return joblib.hash(value)
    if isinstance(value, list | tuple):
        return [_essence(item) for item in value]
    if isinstance(value, Mapping):
        return sorted((str(key), _essence(item)) for key, item in value.items())
    if isinstance(value, functools.partial):
        return _essence([value.func, value.args, value.keywords])
    if inspect.isfunction(value):
        # The lists and dicts that a function closes over are mostly where it gathers results.
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        settings = [
            item for item in captured if not (isinstance(item, list | dict) or item is value)
        ]
        return _essence([value.__code__, value.__defaults__, value.__kwdefaults__, settings])
    if inspect.iscode(value):
        return _essence([value.co_name, value.co_code, value.co_consts, value.co_names])
    if isinstance(value, type) or inspect.isroutine(value):
        return value.__qualname__
    return [type(value).__qualname__, _essence(parameters_of(value))]
