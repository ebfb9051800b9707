"""`clustevo compare`."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from clustevo.cli import options
from clustevo.cli.terminal import ctrl_c_unwinds, progress_bar, tell

if TYPE_CHECKING:
    from clustevo.files.publish import Writer
    from clustevo.studies.ranks import Ranks

_RUNS, _SUMMARY = "runs.csv", "summary.csv"
_RANK_FILES = ("ranks.csv", "differences.csv", "ranks.md", "ranks.tex", "ranks.svg")


@click.command("compare")
@click.argument(
    "path", metavar="STUDY.toml", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "-o",
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help=f"Write {_RUNS}, {_SUMMARY}, and the ranks as tables and a diagram into DIR.",
)
@click.option("--force", is_flag=True, help="Replace earlier files in DIR.")
@click.option(
    "--journal",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where finished runs are recorded.  [default: STUDY.journal]",
)
@click.option(
    "--measure",
    type=click.Choice(["ari", "nmi", "davies_bouldin", "violations", "seconds"]),
    help="What the methods are ranked by.  [default: the first of these that the runs have]",
)
@options.jobs
@options.scheduler
def command(
    path: Path, out: Path | None, force: bool, journal: Path | None, measure: str | None, jobs: int
) -> None:
    """Run each method of a study on each data set under each seed.

    One CSV row for each run goes to standard output, and the means with their 95% intervals and the
    methods' ranks to standard error. After an interruption, the same command takes up the runs
    that are left.
    """
    from clustevo.cli.output import print_csv, stdout_is_terminal
    from clustevo.files.publish import check_free, publish
    from clustevo.files.tables.cells import write_csv
    from clustevo.studies.runner import compare
    from clustevo.studies.study_file import read_study

    if out is not None:
        check_free(out, [_RUNS, _SUMMARY, *_RANK_FILES], force=force)
    arguments, notes = read_study(path)
    for note in notes:
        tell(note)
    journal = journal or path.with_suffix(".journal")
    # Unwinding lets joblib end its worker processes.
    with ctrl_c_unwinds(), progress_bar() as progress:
        study = compare(**arguments, journal=journal, n_jobs=jobs, progress=progress)

    tables = {_RUNS: _columns(study.rows), _SUMMARY: _columns(study.summary())}
    ranks = None
    if len(arguments["methods"]) > 1 and study.measures:
        ranks = study.ranks(measure or next(m for m in study.measures if m != "n_clusters"))
        tables["ranks.csv"] = _columns(ranks)
        tables["differences.csv"] = _columns([pair._asdict() for pair in ranks.differences])
    if out is not None:
        writers: dict[str, Writer] = {
            name: functools.partial(write_csv, table) for name, table in tables.items()
        }
        if ranks is not None:
            writers |= _for_a_paper(ranks)
        with ctrl_c_unwinds():
            publish(out, writers, stale=_RANK_FILES, force=force)
    if out is None or not stdout_is_terminal():
        print_csv(tables[_RUNS])
    tell("\n".join([study.table(), *study.failures()]))
    if len(arguments["datasets"]) > 1:
        tell(f"\nOver the data sets:\n{study.table(['method'])}")
    if ranks is not None:
        tell(f"\n{ranks!r}")


def _for_a_paper(ranks: "Ranks") -> "dict[str, Writer]":
    from clustevo.report.style import svg

    height = 1.2 + 0.15 * len(ranks) + 0.1 * len(ranks.groups)
    return {
        "ranks.md": lambda file: file.write(f"{ranks!r}\n".encode()),
        "ranks.tex": lambda file: file.write(f"{ranks.latex()}\n".encode()),
        "ranks.svg": lambda file: file.write(svg(ranks.plot, 7, height)),
    }


def _columns(rows: list[dict[str, Any]]) -> dict[str, Any]:
    import pyarrow as pa

    # from_pandas reads NaN as an empty cell.
    return {name: pa.array([row[name] for row in rows], from_pandas=True) for name in rows[0]}
