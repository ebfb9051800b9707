"""How often the default finds clusters that are not there, and misses those that are.

python -m benchmarks.structure FOLDER
"""

from collections import Counter
from pathlib import Path

import click

from benchmarks import noise, public
from benchmarks.tables import show
from clustevo import RobustClustering

ROWS = (30, 300, 3_000)
FIRST_SEED = 100  # The test's bars were set on lower seeds.


def is_split(X, seed: int, metric: str = "euclidean") -> bool:
    """Whether the default would give more than one cluster. Asking for one spares the search."""
    return RobustClustering(1, metric=metric, random_state=seed).fit(X).structure_found_


@click.command()
@public.folder_argument
@click.option("--seeds", default=5, help="Tables of each kind and size.")
def main(folder: Path, seeds: int) -> None:
    lines: list[list[object]] = [["Rows", "Tables", "Split", "Kinds that were split"]]
    for n_rows in ROWS:
        tables = noise.structureless(n_rows, range(FIRST_SEED, FIRST_SEED + seeds))
        split = Counter(kind for seed, (kind, X) in enumerate(tables) if is_split(X, seed))
        n_tables = seeds * len(noise.KINDS)
        kinds = ", ".join(f"{kind} ({count})" for kind, count in split.most_common())
        lines.append([n_rows, n_tables, f"{split.total() / n_tables:.1%}", kinds])
    show(f"Tables without clusters, of {len(noise.KINDS)} kinds", lines)

    found = {name: is_split(each.X, 0) for name, each in public.suite(folder).items()}
    for name, each in public.real(folder).items():
        found[name] = is_split(each.X, 0, each.metric)
    missed = [name for name, is_found in found.items() if not is_found]
    show(
        "Suite and real sets",
        [["Sets", "Given one cluster", "Which"], [len(found), len(missed), ", ".join(missed)]],
    )


if __name__ == "__main__":
    main()
