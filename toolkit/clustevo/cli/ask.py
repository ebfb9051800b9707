"""`clustevo ask`."""

from pathlib import Path
from typing import Any

import click

from clustevo.cli import options


@click.command("ask")
@click.argument("data", type=click.Path(exists=True, dir_okay=False))
@click.option(
    "-o",
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path),
    help="Keep the answers, the labels, a report and a saved run in this folder.",
)
@options.cluster_count
@click.option(
    "-n",
    "count",
    type=click.IntRange(min=0),
    help="Stop after so many questions.  [default: never]",
)
@click.option(
    "--round-size",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    help="The questions between two fits.",
)
@click.option(
    "--constraints",
    "pairs",
    metavar="PAIRS",
    type=click.Path(exists=True, dir_okay=False),
    help="Add this file's pairs to the answers.",
)
@options.reading
@click.option("--force", is_flag=True, help="Replace another command's result in that folder.")
@options.geometry
@options.search
@options.jobs
def command(**given: Any) -> None:
    """Show pairs of rows of DATA, ask whether they belong together, and cluster with the answers.

    Type s (same), d (different), ? (don't know), u (undo) or q (quit), then Enter. Each answer is
    written to DIR/answers.csv at once. To go on later, run the command again.
    """
    from clustevo.cli.interview import run

    run(**given)
