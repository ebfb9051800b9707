"""`clustevo constrained`."""

from typing import Any

import click

from clustevo.cli import options


@click.command("constrained")
@click.argument("data", type=options.INPUT)
@click.argument("pairs", type=options.INPUT, required=False)
@click.option("-k", "--clusters", "n_clusters", metavar="K", type=int, help="How many clusters.")
@click.option("--hard/--soft", default=None, help="Keep every hint, or fail.  [default: soft]")
@click.option("--min-size", metavar="N", type=int, help="The fewest rows in a cluster.")
@click.option("--max-size", metavar="N", type=int, help="The most rows in a cluster.")
@options.fitting
@click.option("--clusterer", metavar="NAME", help="The algorithm that uses the hints.")
def command(**given: Any) -> None:
    """Cluster the rows of DATA with the hints in PAIRS, and say which hints look wrong.

    PAIRS is a table a,b,link[,weight], lines such as "ML 0 1" or "0 1 -1", or JSON with "ml" and
    "cl" lists. It names rows by their --id, or else by position from 0. Each row's cluster goes to
    standard output as CSV, and a summary to standard error.
    """
    sources = ("pairs", "partial_labels", "min_size", "max_size", "rerun", "config", "assignments")
    if not any(map(options.was_given, sources)):
        raise click.UsageError(
            "Give a file of PAIRS, a column of --partial-labels, or --min-size or --max-size."
        )
    from clustevo.cli.fitting import fit_and_write
    from clustevo.methods.constrained.estimator import ConstrainedClustering

    # The estimator's default of two clusters would be a silent guess.
    fit_and_write(ConstrainedClustering().set_params(n_clusters=None), **given)
