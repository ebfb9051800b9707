"""Writing files so that a failure leaves no half result and harms no earlier one."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import BinaryIO, TypeAlias

from clustevo.errors import InputError

Writer: TypeAlias = Callable[[BinaryIO], object]


def check_free(folder: Path, names: Collection[str], *, force: bool) -> None:
    """Raise unless `names` can be written into `folder`."""
    existing = _nearest_existing(folder)
    if not existing.is_dir():
        raise InputError(f"Cannot write into {folder}: {existing} is not a folder.")
    if not os.access(existing, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(existing))
    for path in (folder / name for name in names):
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder.")
        if os.path.lexists(path) and not force:
            raise InputError(
                f"{path} already exists. Write elsewhere, or replace it with --force "
                "(force=True in Python)."
            )


def publish(
    folder: Path, writers: Mapping[str, Writer], *, stale: Collection[str] = (), force: bool
) -> None:
    """Write all of the files into `folder`, or none. Those named in `stale` are removed.

    Every file is complete on disk before any takes its place. Other files are left alone.
    """
    names = list(dict.fromkeys([*writers, *stale]))
    check_free(folder, names, force=force)
    scratch = Path(tempfile.mkdtemp(prefix=".clustevo-", dir=_nearest_existing(folder)))
    new, old = scratch / "new", scratch / "old"
    try:
        new.mkdir()
        for name, write in writers.items():
            with (new / name).open("wb") as file:
                write(file)
                file.flush()
                os.fsync(file.fileno())
        check_free(folder, names, force=force)  # Writing took time.
        if folder.exists():
            _exchange(folder, new, old, names)
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            new.rename(folder)
    except OSError as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror or error}.") from error
    finally:
        if not old.exists():  # If it does, it holds earlier files that could not be put back.
            shutil.rmtree(scratch, ignore_errors=True)


def _exchange(folder: Path, new: Path, old: Path, names: list[str]) -> None:
    """Move the new files in, and undo the moves if one fails."""
    if len(names) == 1:
        (new / names[0]).replace(folder / names[0])
        return
    old.mkdir()
    # All the earlier files leave first, so that two results are never mixed.
    moves = [(folder / name, old / name) for name in names if os.path.lexists(folder / name)]
    moves += [(path, folder / path.name) for path in new.iterdir()]
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if not os.path.lexists(source):
                target.rename(source)
        old.rmdir()
        raise
    shutil.rmtree(old)


def _nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.absolute().parents) if os.path.lexists(place))
