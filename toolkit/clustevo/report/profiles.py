"""The clusters' means in standard deviations, for a heat map."""

from collections.abc import Iterator

import numpy as np

from clustevo.kit.arrays import Floats, Labels
from clustevo.report.strata import Strata
from clustevo.report.traits import telling_columns
from clustevo.report.variables import Variables

PROFILE_COLUMNS = 16
_COMMON_LEVELS = 10


def profiles(variables: Variables, labels: Labels) -> tuple[list[str], Floats]:
    """The columns and categories that differ most, and for each the gap of each cluster's mean."""
    names, gaps, sizes = [], [], np.bincount(labels)
    for name, values in _columns(variables, labels):
        filled = ~np.isnan(values)
        if filled.any():
            scores = (values[filled] - values[filled].mean()) / (values[filled].std() or 1)
            counts = np.bincount(labels[filled], minlength=len(sizes))
            names.append(name)
            gaps.append(np.bincount(labels[filled], scores, len(sizes)) / counts.clip(1))
    table = np.reshape(gaps, (-1, len(sizes)))
    order = np.argsort(-(table**2 @ sizes), kind="stable")[:PROFILE_COLUMNS]
    return [names[row] for row in order], table[order]


def _columns(variables: Variables, labels: Labels) -> Iterator[tuple[str, Floats]]:
    for variable in variables.narrow:
        values = variable.read()
        if not variable.levels:
            yield variable.name, values
            continue
        counts = np.bincount(values[~np.isnan(values)].astype(np.int64))
        for code in np.argsort(-counts, kind="stable")[: 1 if len(counts) == 2 else _COMMON_LEVELS]:
            yield f"{variable.name} is {variable.levels[code]}", (values == code).astype(float)
    for block in variables.blocks:
        if block.text_column is None:
            chosen = np.unique(np.concatenate(telling_columns(block.matrix, Strata.of(labels))))
            yield from ((variable.name, variable.read()) for variable in block.variables(chosen))
