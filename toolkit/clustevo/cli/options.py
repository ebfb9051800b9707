"""Options that several commands share."""

import codecs
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import click
from click.core import ParameterSource

Command: TypeAlias = Callable[..., None]

INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True)
SAVED_RUN = click.Path(exists=True, path_type=Path)

_SCALES = {"auto": "auto", "yes": True, "true": True, "no": False, "false": False}


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator that adds `options` in this order."""
    return lambda command: functools.reduce(lambda f, add: add(f), reversed(options), command)


def was_given(name: str) -> bool:
    """Whether the command line set this option."""
    return click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


jobs = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    callback=lambda _context, _option, count: count or -1,  # joblib's spelling of "every core".
    help="How many cores to use.  [default: all]",
)


def scheduler(command: Command) -> Command:
    """Add `--scheduler ADDRESS`, and run the whole command on that Dask cluster."""

    @click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask scheduler at ADDRESS.")
    @functools.wraps(command)
    def scheduled(*, scheduler: str | None, **options: Any) -> None:
        from clustevo.methods.parallel import on_scheduler

        with on_scheduler(scheduler):
            command(**options)

    return scheduled


def layout(command: Command) -> Command:
    """Add the options that say how a file is written, and pass them on as one `layout`."""

    @together(
        click.option(
            "--separator",
            metavar="CHAR",
            callback=_separator,
            help="What parts the cells: one character, 'tab' or 'space'.",
        ),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        click.option(
            "--encoding",
            metavar="NAME",
            callback=_encoding,
            help="For text that is neither Unicode nor Windows-1252.",
        ),
        click.option(
            "--header-line",
            metavar="N",
            type=click.IntRange(min=0),
            help="The line of the column names; 0 for none.",
        ),
        click.option("--sheet", metavar="NAME", help="The worksheet.  [default: the first]"),
    )
    @functools.wraps(command)
    def laid_out(**options: Any) -> None:
        from clustevo.files.tables.sheet import Layout

        names = ("separator", "decimal", "encoding", "header_line", "sheet")
        given = Layout(**{name: options.pop(name) for name in names})
        command(layout=given, **options)

    return laid_out


def _separator(_context: click.Context, _option: click.Parameter, given: str | None) -> str | None:
    if given is None:
        return None
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(given, given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise click.BadParameter("give one ASCII character, 'tab' or 'space'.")
    return separator


def _encoding(_context: click.Context, _option: click.Parameter, given: str | None) -> str | None:
    try:
        return given and codecs.lookup(given).name
    except LookupError as error:
        raise click.BadParameter(f"{error}. Try a name such as cp1251 or utf-16-le.") from error


cluster_count = click.option(
    "-k",
    "--clusters",
    "n_clusters",
    metavar="K",
    help="How many clusters: a number, a range such as 2-10, or auto.  [default: auto]",
)
row_id = click.option("--id", metavar="COLUMN", help="The column that names the rows.")
missing = click.option(
    "--missing",
    type=click.Choice(["keep", "error", "drop", "impute"]),
    default="keep",
    show_default=True,
    help="For an empty cell: place its row by the others, stop, leave the row without a cluster, "
    "or use the column's median.",
)
columns = together(
    click.option("--columns", metavar="A,B", multiple=True, help="Use only these columns."),
    click.option("--exclude", metavar="A,B", multiple=True, help="Leave out these columns."),
)
search = together(
    click.option("--fitness", metavar="NAME", help="What the search minimises."),
    click.option("--optimizer", metavar="NAME", help="What searches; 'none' for no search."),
    click.option(
        "--set",
        "assignments",
        metavar="KEY=VALUE",
        multiple=True,
        help="Set any parameter, such as optimizer.generations=100.",
    ),
    click.option(
        "--config",
        metavar="FILE.toml",
        type=click.Path(exists=True, dir_okay=False),
        help="Take settings from a TOML file. Options override it.",
    ),
    click.option(
        "--seed",
        "random_state",
        metavar="N",
        type=click.IntRange(min=0),
        help="The seed of all randomness.  [default: 0]",
    ),
)


def reading(command: Command) -> Command:
    """Add the options that shape the table, and pass them on as `reading`, for `read_table`."""

    @together(
        row_id,
        click.option("--truth", metavar="COLUMN", help="Known classes, only to score the result."),
        click.option("--partial-labels", metavar="COLUMN", help="Classes of some rows, as hints."),
        columns,
        click.option(
            "--categories",
            metavar="all|A,B",
            multiple=True,
            help="Use all columns of text, or these columns, as categories.",
        ),
        missing,
        layout,
    )
    @functools.wraps(command)
    def gathered(**options: Any) -> None:
        names = ("id", "truth", "partial_labels", "columns", "exclude", "categories", "missing")
        given = {name: options.pop(name) for name in (*names, "layout")}
        command(reading=given, **options)

    return gathered


geometry = together(
    click.option(
        "--scale",
        type=click.Choice(["auto", "yes", "no", "true", "false"], case_sensitive=False),
        metavar="[auto|yes|no]",
        callback=lambda _context, _option, word: _SCALES.get(word),
        help="Whether to put the columns on one scale.  [default: auto]",
    ),
    click.option(
        "--metric", metavar="NAME", help="euclidean, cosine, manhattan, haversine or precomputed."
    ),
    click.option(
        "--representation",
        "representations",
        metavar="NAME",
        multiple=True,
        help="A way to look at the data; repeat.  [default: chosen for the data]",
    ),
)
fitting = together(
    reading,
    click.option(
        "-o",
        "--out",
        metavar="DIR",
        type=click.Path(path_type=Path),
        help="Write labels, a report and a saved run into this folder.",
    ),
    click.option("--force", is_flag=True, help="Replace an earlier result in that folder."),
    geometry,
    search,
    click.option(
        "--rerun", metavar="RUN", type=SAVED_RUN, help="Use a saved run's options and hints."
    ),
    click.option(
        "--align-to", metavar="RUN", type=SAVED_RUN, help="Number the clusters as a saved run did."
    ),
    jobs,
    scheduler,
)
