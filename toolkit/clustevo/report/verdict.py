"""What a run found, in plain words, for the terminal and for the top of the report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from clustevo.files.tables.table import Table
from clustevo.kit.arrays import Floats, Labels
from clustevo.kit.partitions import adjusted_rand
from clustevo.registry.active import active_registry

DOUBTFUL = 0.6
"""A row is doubtful below this confidence."""
SUSPECT = 0.5
"""A pair is suspect above this suspicion."""

_STABLE, _UNSTABLE = 0.85, 0.6
_LISTED = 30


class Verdict(NamedTuple):
    """One sentence, the reasons for it, and what speaks against it."""

    headline: str
    reasons: list[str]
    doubts: list[str]

    def lines(self) -> list[str]:
        return [self.headline, *self.reasons, *self.doubts]


def verdict(model: Any, table: Table) -> Verdict:
    """The verdict on a fitted estimator."""
    return Verdict(headline(model.labels_), [*_reasons(model, table)], [*_doubts(model, table)])


def headline(labels: Labels) -> str:
    sizes = np.bincount(labels)
    if len(sizes) == 1:
        return f"The {_counted(len(labels), 'row')} form 1 cluster."
    if len(sizes) > 6:
        return f"Found {len(sizes)} clusters of {sizes.min():,} to {sizes.max():,} rows."
    return f"Found {len(sizes)} clusters of {_listed([f'{size:,}' for size in sizes])} rows."


def about_stability(stability: Floats) -> str:
    least = stability.min()
    word = "stable" if least >= _STABLE else "fairly stable" if least >= _UNSTABLE else "unstable"
    if least < _UNSTABLE <= stability.max():
        word = "partly unstable"
    return (
        f"The result is {word}: on a scale from 0 to 1, its clusters score "
        f"{stability.mean():.2f} on average and {least:.2f} at worst."
    )


def about_table(table: Table, model: Any = None) -> list[str]:
    """Which columns were used, which were not and why, and whether `model` scaled them."""
    used = f"Used {_counted(len(table.features), 'column')}: {_listed(table.features)}."
    lines = [f"Read {_counted(len(table.kept), 'row')} from {table.source}.", used]
    by_reason = defaultdict(list)
    for name, reason in table.unused.items():
        by_reason[reason].append(name)
    if by_reason:
        groups = (f"{_listed(names)} ({reason})" for reason, names in by_reason.items())
        lines.append(f"Not used: {'; '.join(groups)}.")
    if model is not None and model.scaling_.changes_units:
        lines.append("The columns were scaled, so that their units do not decide the answer.")
    elif model is not None:
        lines.append("The columns were not scaled.")
    return [*lines, *table.notes]


def _reasons(model: Any, table: Table) -> Iterator[str]:
    several = model.n_clusters_ > 1
    if len(getattr(model, "k_scores_", ())) > 1 and model.n_clusters_ in model.k_scores_:
        tried = f"from {min(model.k_scores_)} to {max(model.k_scores_)}"
        if several:
            yield f"That number scored best of those tried, {tried}."
        else:
            yield f"No split was convincing; the numbers tried ran {tried}."
    if not hasattr(model, "ranking_"):
        name = model.clusterer
        name = name if isinstance(name, str) else active_registry().name_of("clusterer", name)
        yield f"The algorithm was {name}."
    elif several:
        tied = [name for name in model.tied_clusterers_ if name != model.best_clusterer_]
        yield (
            f"Of {_counted(len(model.ranking_), 'algorithm')}, {model.best_clusterer_} suits this "
            f"data best{f', tied with {_listed(tied)}' if tied else ''}."
        )
        yield about_stability(model.cluster_stability_)
    if several:
        yield f"The average confidence in a row's cluster is {model.confidence_.mean():.0%}."
    yield from _about_hints(model)
    if table.truth is not None and (table.truth >= 0).any():
        agreement = adjusted_rand(table.truth, model.labels_)[0, 0]
        yield f"Agreement with the known classes: ARI {agreement:.3f} (1 is perfect, 0 is chance)."


def _about_hints(model: Any) -> Iterator[str]:
    hints = model.constraints_
    if len(hints):
        yield (
            f"The clusters keep {(~model.violated_).sum():,} of {_counted(len(hints), 'pair')} "
            f"({hints.must.sum():,} must-link and {(~hints.must).sum():,} cannot-link were given)."
        )
    if hints.partial_labels is not None:
        yield f"The labels of {_counted((hints.partial_labels >= 0).sum(), 'row')} served as hints."


def _doubts(model: Any, table: Table) -> Iterator[str]:
    if n_doubtful := int((model.confidence_ < DOUBTFUL).sum()):
        rows = f"{_counted(n_doubtful, 'row')} ({n_doubtful / len(model.labels_):.1%})"
        yield f"Doubtful: {rows} with a confidence below {DOUBTFUL:.0%}."
    shaky = np.flatnonzero(np.asarray(getattr(model, "cluster_stability_", ())) < _UNSTABLE)
    if len(shaky) and model.n_clusters_ > 1:
        yield f"Unstable: cluster{'s' * (len(shaky) > 1)} {_listed(list(map(str, shaky)))}."
    if n_suspect := int((model.suspicion_ > SUSPECT).sum()):
        worst = int(model.suspicion_.argmax())
        first, second = table.kept_names().take(model.constraints_.pairs[worst]).to_pylist()
        link = "must-link" if model.constraints_.must[worst] else "cannot-link"
        yield (
            f"Probably wrong: {_counted(n_suspect, 'pair')}, above all the {link} "
            f"of {first!r:.60} and {second!r:.60}."
        )
    if failures := getattr(model, "failures_", ()):
        yield f"Failed: {_counted(len(failures), 'attempt')}. The first: {failures[0]}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(words: Sequence[str]) -> str:
    if len(words) > _LISTED + 1:
        words = [*words[:_LISTED], f"{len(words) - _LISTED:,} more"]
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last
