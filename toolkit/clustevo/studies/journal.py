"""The record of finished runs, from which a study resumes."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

import attrs

from clustevo.errors import InputError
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
