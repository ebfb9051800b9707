"""The group of subcommands, and the one place where errors become messages."""

import atexit
import gc
import importlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from clustevo.cli.terminal import ctrl_c_kills, tell
from clustevo.errors import ClustevoError

# Each is `command` in the module of its name. The summaries are here so that `--help` imports none.
_OBJECTS_PER_COLLECTION = 100_000
_SUMMARIES = {
    "cluster": "Cluster a table, choosing the algorithm and the number of clusters.",
    "constrained": "Cluster a table with must-link and cannot-link hints, some maybe wrong.",
    "consensus": "Combine clusterings made elsewhere into one.",
    "predict": "Assign new rows to the clusters of a saved run.",
    "ask": "Answer questions about pairs of rows, and cluster with the answers.",
    "suggest": "List the pairs of rows most worth asking about next.",
    "compare": "Run a study of data sets, methods and seeds.",
    "reproduce": "Repeat the experiments of the two papers.",
    "plugins": "List the installed components and their parameters.",
    "check": "Test a component against the laws of its protocol.",
    "new-plugin": "Write a new plugin package.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUMMARIES:
            return None
        module = importlib.import_module(f"clustevo.cli.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_SUMMARIES.items()))

    def invoke(self, ctx: click.Context) -> Any:
        with ctrl_c_kills(), _plain_messages(), _rare_collections():
            return super().invoke(ctx)


@contextmanager
def _plain_messages() -> Iterator[None]:
    """Show warnings, and the errors that a user can put right, without a traceback."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
        try:
            yield
        except BrokenPipeError:
            raise  # Click ends quietly when a reader such as `head` has had enough.
        except (ClustevoError, OSError, MemoryError) as error:
            tell(f"Error: {_explain(error)}")
            raise click.exceptions.Exit(1) from error


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Imports and numba's cache make many lasting objects. Scanning them costs half a second."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"Not enough memory. {error}"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="clustevo")
def main() -> None:
    """Clustering that chooses its own algorithm and copes with wrong hints."""
