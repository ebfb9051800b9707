"""Messages, progress and Ctrl-C."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import click

from clustevo.files.printable import printable
from clustevo.methods.progress import Progress, silent


def tell(message: str) -> None:
    """Write to standard error. Control characters from a file are shown, not obeyed."""
    click.echo(printable(message), err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress callback that draws on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True)
    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
    )
    with rich.progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False
    ) as bar:
        console.show_cursor()  # Ctrl-C leaves no chance to bring a hidden cursor back.
        task = bar.add_task("starting", total=None)

        def update(stage: str, done: int, total: int) -> None:
            # Rich stops the clock of a task that completes, and another stage may follow.
            bar.update(task, description=stage, completed=min(done / max(total, 1), 0.99), total=1)

        yield update


def ctrl_c_kills() -> AbstractContextManager[None]:
    """Let the system end the process: Python's own handler waits for compiled code to return."""
    return _on_ctrl_c(signal.SIG_DFL)


def ctrl_c_unwinds() -> AbstractContextManager[None]:
    """Raise KeyboardInterrupt as usual, for work that has files to clear away."""
    return _on_ctrl_c(signal.default_int_handler)


@contextmanager
def _on_ctrl_c(handler: Any) -> Iterator[None]:
    ignored = signal.getsignal(signal.SIGINT) is signal.SIG_IGN  # As in a background job.
    if ignored or threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
