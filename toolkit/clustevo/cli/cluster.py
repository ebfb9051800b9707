"""`clustevo cluster`."""

from typing import Any

import click

from clustevo.cli import options


@click.command("cluster")
@click.argument("data", type=options.INPUT)
@options.cluster_count
@click.option(
    "--constraints",
    "pairs",
    metavar="PAIRS",
    type=options.INPUT,
    help="A file of must-link and cannot-link pairs.",
)
@options.fitting
@click.option(
    "--clusterer", "clusterers", metavar="NAME", multiple=True, help="An algorithm to try; repeat."
)
@click.option(
    "--perturber", "perturbers", metavar="NAME", multiple=True, help="A way to vary the data."
)
@click.option("--copies", "n_copies", type=int, help="How many varied copies to cluster.")
@click.option(
    "--weighting",
    metavar="NAME|NAME=W,...",
    help="What decides how much each algorithm counts: a name, or criteria with weights.",
)
@click.option("--decision", metavar="NAME", help="The consensus function.")
@click.option("--k-score", metavar="NAME|NAME=W,...", help="What chooses the number of clusters.")
@click.option("--max-rows", type=int, help="The most rows that the ensemble sees.")
@click.option("--outlier-scores", is_flag=True, help="Add a column with each row's outlier score.")
def command(**given: Any) -> None:
    """Cluster the rows of DATA, choosing the algorithm and, without -k, the number of clusters.

    DATA is a CSV, TSV or text file (also gzipped), xlsx, Parquet, ARFF or .npy, or - for standard
    input. Each row's cluster goes to standard output as CSV, and a summary to standard error.
    """
    from clustevo.cli.fitting import fit_and_write
    from clustevo.methods.robust.estimator import RobustClustering

    fit_and_write(RobustClustering(), **given)
