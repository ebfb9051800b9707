import functools
from pathlib import Path

import click

from benchmarks.speed import commands, constrained, dask, ensembles, features, papers, scale, wide
from benchmarks.speed.timing import HEADER
from benchmarks.tables import show

RACES = {
    "ga": papers.genetic_algorithm,
    "ica": papers.constraint_selection,
    "ensemble": ensembles.default_ensemble,
    "kmeans-consensus": ensembles.consensus_of_kmeans,
    "consensus": ensembles.large_consensus,
    "constrained": constrained.constrained_kmeans,
    "sizes": constrained.equal_sizes,
    "fashion": wide.fashion_mnist,
    "dense-sets": wide.dense_sets,
    "embeddings": wide.million_embeddings,
    "mixed": wide.mixed_table,
    "dask": dask.two_workers,
    "million": scale.million_rows,
    "spirals": scale.million_spirals,
    "unknown-k": scale.unknown_k,
    "start-up": commands.start_up,
}
PARTS = [*RACES, "features"]
_NEED_DATA = {"dense-sets", "unknown-k"}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--data", type=click.Path(exists=True, path_type=Path), help="The public data.")
def main(parts: tuple[str, ...], data: Path | None) -> None:
    """Print the speed tables, or these parts of them. The peers are in requirements.txt."""
    parts = parts or tuple(PARTS)
    if data is None and _NEED_DATA.intersection(parts):
        raise click.UsageError(f"The parts {' and '.join(sorted(_NEED_DATA))} need --data.")
    races = RACES | {part: functools.partial(RACES[part], data) for part in _NEED_DATA}
    lines = []
    for race in (race for part in parts if part in races for race in races[part]()):
        lines.append(race.cells())
        click.echo(" | ".join(lines[-1]), err=True)
    if lines:
        show("Against peers", [HEADER, *lines])
    if "features" in parts:
        show("Without a peer", [features.HEADER, *features.lines()])


if __name__ == "__main__":
    main()
