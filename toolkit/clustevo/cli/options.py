"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

jobs = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    callback=lambda _context, _option, count: count or -1,  # joblib's spelling of "every core".
    help="How many cores to use.  [default: all]",
)


def scheduler(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--scheduler ADDRESS`, and run the whole command on that Dask cluster."""

    @click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask scheduler at ADDRESS.")
    @functools.wraps(command)
    def scheduled(*, scheduler: str | None, **options: Any) -> None:
        from clustevo.methods.parallel import on_scheduler

        with on_scheduler(scheduler):
            command(**options)

    return scheduled
