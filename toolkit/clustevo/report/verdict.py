"""The verdict, with what only the data and its file can add."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.stats import rankdata

from clustevo.files.tables.table import Table
from clustevo.kit.arrays import Floats, Labels, dense
from clustevo.kit.partitions import adjusted_rand
from clustevo.methods.fitted import Fitted
from clustevo.methods.frames import read_columns, read_numbers
from clustevo.methods.verdict import SUSPECT, Verdict, verdict_on
from clustevo.methods.wording import counted, listed
from clustevo.models.logarithms import Logarithms
from clustevo.models.scaling import Scaling
from clustevo.models.transforms import Steps
from clustevo.report.tables import feature_names, features_of
from clustevo.report.variables import NARROW, RowNames

_SAMPLED_ROWS = 2_000
_REPEATS = 0.9  # In ARI.
_DECIDES, _IDLE = 0.6, 0.05  # Shares of the variance of a column's ranks, between the clusters.


def verdict(model: Fitted, table: Table) -> Verdict:
    """The verdict on `model`, which was fitted on `table`."""
    found = verdict_with_data(model, table.X, row_names(table))
    if table.truth is not None and (table.truth >= 0).any():
        agreement = adjusted_rand(table.truth, model.labels_)[0, 0]
        found.reasons.append(
            f"Agreement with the known classes: ARI {agreement:.3f} (1 is perfect, 0 is chance)."
        )
    return found


def verdict_with_data(model: Fitted, X: Any, names: RowNames) -> Verdict:
    """The verdict on `model`, given the data that it was fitted on and what its rows are called."""
    found = verdict_on(model, [*_one_column_decides(model, X)])
    if n_suspect := int((model.suspicion_ > SUSPECT).sum()):
        worst = int(model.suspicion_.argmax())
        first, second = names(model.constraints_.pairs[worst])
        link = "must-link" if model.constraints_.must[worst] else "cannot-link"
        found.doubts.append(
            f"Probably wrong: {counted(n_suspect, 'pair')}, above all the {link} "
            f"of {first!r:.60} and {second!r:.60}."
        )
    return found


def row_names(table: Table) -> RowNames:
    """What the output calls the fitted rows."""
    return lambda rows: list(table.kept_names().take(rows).to_pylist())


def about_table(table: Table, model: Fitted | None = None) -> list[str]:
    """Which columns were used, which were not and why, and whether `model` scaled them."""
    lines = [f"Read {counted(len(table.kept), 'row')} from {table.source}."]
    return [*lines, *about_columns(table.features, table.unused, model), *table.notes]


def about_columns(
    features: Sequence[str], unused: dict[str, str], model: Fitted | None
) -> Iterator[str]:
    """The columns that were used, the others with the reason, and whether `model` scaled them."""
    most = 3 if len(features) > NARROW else 30
    yield f"Used {counted(len(features), 'column')}: {listed(features, most)}."
    by_reason = defaultdict(list)
    for name, reason in unused.items():
        by_reason[reason].append(name)
    if by_reason:
        groups = (f"{listed(names)} ({reason})" for reason, names in by_reason.items())
        yield f"Not used: {'; '.join(groups)}."
    if model is not None and model.metric not in ("precomputed", "haversine"):
        yield from _about_scaling(model, features)


def _about_scaling(model: Fitted, features: Sequence[str]) -> Iterator[str]:
    """What the first steps did to the columns. Of a plugin's steps nothing is known."""
    steps = [step for step in _steps(model.scaling_) if not isinstance(step, Logarithms)]
    if steps and isinstance(steps[0], Scaling) and len(features) <= NARROW:
        sources, names = model.columns_.sources, feature_names(model)
        if len(ignored := np.setdiff1d(sources, sources[steps[0].columns])):
            ignored_names = listed(names[column] for column in ignored)
            yield f"The fit set aside, as constant or unrelated to the rest: {ignored_names}."
    if model.scaling_.changes_units:
        yield "The columns were scaled, so that their units do not decide the answer."
    elif all(isinstance(step, Scaling) and step.axes is None for step in steps):
        yield "The columns were not scaled."


def _steps(transform: object) -> list[object]:
    if isinstance(transform, Steps):
        return [step for part in transform.steps for step in _steps(part)]
    return [transform]


def _one_column_decides(model: Fitted, X: Any) -> Iterator[str]:
    """Say so if the clusters are one column's values, or slices of one with the rest alike."""
    used = np.flatnonzero(np.array(model.columns_.kinds) != "unused")
    if not 1 < len(used) <= NARROW or model.n_clusters_ == 1 or model.metric == "precomputed":
        return
    n_rows = len(model.labels_)
    rows = np.random.default_rng(0).choice(n_rows, min(n_rows, _SAMPLED_ROWS), replace=False)
    sample, names = features_of(model, X, rows), np.array(feature_names(model), object)[used]
    numbers = read_numbers(sample)
    columns = (
        [each.values for each in read_columns(sample)[1]] if numbers is None else dense(numbers).T
    )
    labels, shares, repeated = model.labels_[rows], [], []
    for name, values in zip(names, np.asarray(columns)[used], strict=True):
        filled = ~np.isnan(values)
        if adjusted_rand(labels, np.unique(values, return_inverse=True)[1])[0, 0] >= _REPEATS:
            repeated.append(name)
        shares.append(_share_between(labels[filled], rankdata(values[filled])))
    *_, second, first = np.argsort(shares)
    advice = "Leave it out to see what else the data holds."
    # Where other columns change along with it, the column is only the clearest sign of a group.
    if len(repeated) == 1 and shares[second] < _DECIDES / 2:
        yield f"The clusters merely repeat the column {repeated[0]!r:.60}. {advice}"
    elif len(used) > 2 and shares[first] >= _DECIDES and shares[second] < _IDLE:
        yield f"The clusters differ in the column {names[first]!r:.60} alone. {advice}"


def _share_between(labels: Labels, values: Floats) -> float:
    """The correlation ratio, less what chance gives (Kelley's epsilon squared)."""
    sizes = np.bincount(labels)
    freedom = len(values) - np.count_nonzero(sizes)
    if freedom < 1 or not values.var():
        return 0.0
    residuals = values - (np.bincount(labels, values) / sizes.clip(1))[labels]
    return float(1 - (residuals**2).sum() / freedom / values.var(ddof=1))
