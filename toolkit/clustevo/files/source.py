"""From a path, or standard input, to bytes and to UTF-8."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import BinaryIO, TypeAlias

from clustevo.errors import InputError

StrPath: TypeAlias = str | PathLike[str]

MAX_BYTES = 2_000_000_000
"""The most that a file may hold, once unpacked."""

_GZIP_MAGIC = b"\x1f\x8b"


def name_of(path: StrPath) -> str:
    """What messages call `path`."""
    return "standard input" if str(path) == "-" else str(path).encode(errors="replace").decode()


def read_bytes(path: StrPath) -> bytes:
    """The content of `path`, or of standard input for "-", unpacked if it is gzipped."""
    name = name_of(path)
    try:
        if str(path) == "-":
            content = _read_to_limit(sys.stdin.buffer, name)
        else:
            check_size(Path(path).stat().st_size, name)
            with Path(path).open("rb") as file:
                content = _read_to_limit(file, name)
        if content.startswith(_GZIP_MAGIC):
            content = _read_to_limit(gzip.GzipFile(fileobj=io.BytesIO(content)), name)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {cause}.") from error
    return content


def check_size(n_bytes: int, name: str) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_BYTES / 1e9:g} GB. Use fewer rows or "
            "columns, or load it yourself and call clustevo from Python."
        )


def as_utf8(content: bytes, encoding: str | None = None) -> bytes:
    """Text in Unicode or Windows-1252, or else in `encoding`, as UTF-8."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(content or b"\n", user_encodings=[encoding or "utf-8", "windows-1252"])
    return str(text.unicode_markup).encode()


@contextmanager
def reading(source: str, what: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into a message."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error) or "it ends too early"
        raise InputError(f"Cannot read {source} as {what}: {cause}") from error


def _read_to_limit(stream: BinaryIO | gzip.GzipFile, name: str) -> bytes:
    content = io.BytesIO()
    while block := stream.read(1 << 24):
        content.write(block)
        check_size(content.tell(), name)
    return content.getvalue()
