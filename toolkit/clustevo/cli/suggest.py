"""`clustevo suggest`."""

from pathlib import Path

import click

from clustevo.cli import options
from clustevo.cli.terminal import tell


@click.command("suggest")
@click.argument("run", type=options.SAVED_RUN)
@click.option(
    "-n", "count", type=click.IntRange(min=1), default=10, show_default=True, help="How many pairs."
)
def command(run: Path, count: int) -> None:
    """List the pairs of rows most worth asking about, from RUN: an --out folder or a saved run.

    The list goes to standard output as a file of pairs whose `link` column is yours to fill in.
    """
    import pyarrow as pa

    from clustevo.cli.output import print_csv
    from clustevo.files.runs.archive import read_run

    saved = read_run(run)
    pairs = saved.model.suggest(count)
    names = pa.array(
        range(len(saved.model.labels_)) if saved.row_names is None else saved.row_names
    )
    first, second = (names.take(rows) for rows in pairs.T)
    print_csv({"a": first, "b": second, "link": pa.nulls(len(pairs))})
    tell(
        f"Mark these {len(pairs)} pairs must or cannot, or leave them blank, and add them to yours."
    )
