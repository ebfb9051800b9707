import errno
import itertools
from pathlib import Path

import pytest

from clustevo import InputError
from clustevo.files.publish import publish

EARLIER = {"a": b"old a", "b": b"old b", "stale": b"old", "mine": b"not theirs"}
WRITERS = {"a": lambda file: file.write(b"new a"), "b": lambda file: file.write(b"new b")}


@pytest.fixture
def folder(tmp_path):
    for name, content in EARLIER.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def fill_the_disk(file):
    file.write(b"half")
    raise OSError(errno.ENOSPC, "No space left on device")


def test_nothing_is_overwritten_without_force(folder):
    with pytest.raises(InputError, match="--force"):
        publish(folder, WRITERS, force=False)
    assert contents(folder) == EARLIER


def test_force_replaces_the_result_and_nothing_else(folder):
    publish(folder, WRITERS, stale=["stale"], force=True)
    assert contents(folder) == {"a": b"new a", "b": b"new b", "mine": b"not theirs"}


@pytest.mark.parametrize("target", [".", "new/deeper"])
def test_a_full_disk_leaves_no_trace(folder, target):
    with pytest.raises(InputError, match="No space left"):
        publish(folder / target, WRITERS | {"b": fill_the_disk}, force=True)
    assert contents(folder) == EARLIER


@pytest.mark.parametrize("failing_move", range(5))
def test_an_interruption_between_moves_is_undone(folder, monkeypatch, failing_move):
    moves, rename = itertools.count(), Path.rename

    def interrupted(source, target):
        rename(source, target)
        if next(moves) == failing_move:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        publish(folder, WRITERS, stale=["stale"], force=True)
    assert contents(folder) == EARLIER
