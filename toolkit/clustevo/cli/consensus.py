"""`clustevo consensus`."""

from collections.abc import Sequence
from typing import Any

import click

from clustevo.cli import options
from clustevo.cli.terminal import tell


def _weights(_context: click.Context, _option: click.Parameter, given: str | None) -> Any:
    try:
        return given and [float(weight) for weight in given.split(",")]
    except ValueError as error:
        raise click.BadParameter("give one number for each clustering, as in 1,1,2.") from error


@click.command("consensus")
@click.argument("members", type=options.INPUT)
@click.option("-k", "--clusters", "n_clusters", metavar="K", type=int, help="How many clusters.")
@click.option("--weights", metavar="W,W", callback=_weights, help="How much each column counts.")
@click.option("--method", metavar="NAME", help="The consensus function.  [default: median]")
@options.row_id
@options.columns
@options.search
@options.layout
def command(
    members: str,
    id: str | None,
    columns: Sequence[str],
    exclude: Sequence[str],
    layout: Any,
    config: str | None,
    assignments: Sequence[str],
    **given: Any,
) -> None:
    """Combine the clusterings in MEMBERS into one.

    MEMBERS has a row for each item and a column for each clustering. Labels are numbers or text.
    An empty cell, or -1, is an item that the clustering left out.
    """
    from clustevo.cli.output import print_csv
    from clustevo.files.settings import ConsensusSettings, configure
    from clustevo.files.tables.reading import read_members
    from clustevo.files.tables.results import row_columns
    from clustevo.methods.consensus import consensus
    from clustevo.methods.verdict import about_stability, headline
    from clustevo.report.verdict import about_table

    settings = ConsensusSettings.default().set_params(random_state=0)
    configure(settings, config, given, assignments)
    table = read_members(members, id=id, columns=columns, exclude=exclude, layout=layout)
    result = consensus(table.X.T.astype(int), **settings.get_params(deep=False))
    print_csv(row_columns(table, cluster=result.labels, confidence=result.confidence))
    findings = [headline(result.labels), about_stability(result.cluster_stability)]
    tell("\n".join([*about_table(table), *findings]))
