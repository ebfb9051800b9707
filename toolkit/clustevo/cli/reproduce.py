"""`clustevo reproduce`."""

from pathlib import Path

import click

from clustevo.cli.terminal import progress_bar, tell

_COUNT = click.IntRange(min=1)


@click.group("reproduce", context_settings={"show_default": True})
def command() -> None:
    """Repeat the experiments of the two papers."""


@command.command("spirals")
@click.option("--seeds", type=_COUNT, default=20, help="How many runs.")
@click.option(
    "--cycles",
    type=click.FloatRange(0, 100, min_open=True),
    default=1.0,
    help="Turns of each spiral.",
)
@click.option("--sigma", type=float, default=0.01, help="The noise added to each copy.")
@click.option("--clusterers", default="single,average", help="Names, separated by commas.")
def spirals(seeds: int, cycles: float, sigma: float, clusterers: str) -> None:
    """Robust clustering of two spirals, and of two overlapping clouds."""
    from clustevo.studies import spirals as experiment

    method = experiment.paper_method([name.strip() for name in clusterers.split(",")], sigma)
    with progress_bar() as progress:
        study = experiment.run(method, cycles, seeds, progress)
    click.echo(experiment.report(study))
    for failure in study.failures():
        tell(failure)


@command.command("selection")
@click.argument("files", metavar="[CSV]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--runs", type=_COUNT, default=10, help="Runs of each method on each data set.")
@click.option("--pairs-per-row", type=float, default=1.0, help="How many pairs to draw.")
@click.option("--flip", type=float, default=0.0, help="The chance that a pair is marked wrongly.")
@click.option("--zscore/--no-zscore", default=True, help="Whether to z-score the columns.")
@click.option("--assignment", default="sequential", help="CVQE's variant: sequential or pairs.")
@click.option("--fitness", default="radius", help="What ICA minimises.")
@click.option("--attempts", type=_COUNT, default=100, help="COP-k-means's limit in each run.")
def selection(
    files: tuple[Path, ...],
    runs: int,
    pairs_per_row: float,
    flip: float,
    zscore: bool,
    assignment: str,
    fitness: str,
    attempts: int,
) -> None:
    """Constraint selection by ICA against CVQE and COP-k-means.

    Each file needs its true labels in a column `class`. Without files, it runs iris and wine.
    """
    from clustevo.studies import selection as experiment
    from clustevo.studies.design import RandomPairs
    from clustevo.studies.sources import bundled, from_file

    datasets = {} if files else {name: bundled(name) for name in ("iris", "wine")}
    for path in files:
        dataset, notes = from_file(path, truth="class")
        datasets[str(path) if path.stem in datasets else path.stem] = dataset
        tell("\n".join(notes))
    methods = experiment.paper_methods(assignment, attempts, fitness)
    pairs = RandomPairs(per_row=pairs_per_row, flip=flip)
    with progress_bar() as progress:
        study = experiment.run(datasets, methods, pairs, runs, zscore, progress)
    click.echo(experiment.report(study, attempts))
    for failure in study.failures():
        tell(failure)
