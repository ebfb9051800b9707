"""Printing results."""

from collections.abc import Sequence

from clustevo.studies import Study
from clustevo.studies.markup import markdown_table


def show(title: str, lines: Sequence[Sequence[object]]) -> None:
    cells = [[f"{c:.3f}" if isinstance(c, float) else c for c in line] for line in lines]
    print(f"\n## {title}\n\n{markdown_table(cells)}", flush=True)


def names(study: Study, column: str) -> list[str]:
    return list(dict.fromkeys(study.column(column)))


def whole(study: Study) -> Study:
    """`study`, provided that no run failed: a mean over the rest would flatter the method."""
    if failures := study.failures():
        raise SystemExit("\n".join(failures))
    return study
