"""What sets each cluster apart, in the user's own units."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from clustevo.methods import wording
from clustevo.methods.fitted import Fitted, checked_fitted
from clustevo.methods.verdict import measured_stability
from clustevo.report.rules import Coded, rule_for
from clustevo.report.strata import Strata
from clustevo.report.traits import Trait, telling_columns, traits_of
from clustevo.report.typical import typical_rows
from clustevo.report.variables import Variable, Variables

_HIGHLIGHTS = 4
_STANDS_OUT = 0.25
_RULE_COLUMNS = 12


class ClusterSummary(NamedTuple):
    """One cluster in brief.

    Attributes
    ----------
    cluster : Its entry of `cluster_names_`.
    size, share : The number of its rows, and their share of all.
    confidence, stability : Its rows' mean `confidence_`; its `cluster_stability_`, or None.
    traits : The headings of its `highlights`.
    rule : Up to three conditions that pick out its rows, or None if none were found.
    precision, recall : The share of the rows meeting the rule that are in the cluster, and the
        share of the cluster's rows that meet it.
    typical_rows : The positions of up to five sure rows near its centre, the nearest first.
    """

    cluster: int | str
    size: int
    share: float
    confidence: float
    stability: float | None
    traits: str
    rule: str | None
    precision: float | None
    recall: float | None
    typical_rows: tuple[int, ...]


class Description(list[Trait]):
    """A `Trait` for each cluster and column, the most telling first. `pandas.DataFrame` takes it.

    Attributes
    ----------
    clusters : A `ClusterSummary` for each cluster. `pandas.DataFrame` takes these too.
    highlights : For each cluster, up to four traits that stand out.
    """

    def __init__(
        self,
        traits: Iterable[Trait],
        clusters: list[ClusterSummary],
        highlights: list[list[Trait]],
    ) -> None:
        super().__init__(traits)
        self.clusters, self.highlights = clusters, highlights

    def __repr__(self) -> str:
        lines = []
        for summary, traits in zip(self.clusters, self.highlights, strict=True):
            size = f"{wording.counted(summary.size, 'row')} ({wording.percent(summary.share)})"
            lines.append(f"Cluster {summary.cluster}: {size}")
            lines += [f"  {trait.heading}: {trait.detail}" for trait in traits]
            if summary.precision is not None and summary.recall is not None:
                precision, recall = map(wording.percent, (summary.precision, summary.recall))
                lines.append(f"  Rule: {summary.rule} (precision {precision}, recall {recall})")
        return "\n".join(lines)


def describe(
    model: object, data: Any, *, extra: Any = None, names: Sequence[str] | None = None
) -> Description:
    """Say what sets each cluster apart.

    Of more than 100 columns of numbers, and of the words in a column of free text, each cluster
    gets the eight most telling. Columns of ids are left out.

    Parameters
    ----------
    model : A fitted `RobustClustering` or `ConstrainedClustering`.
    data : The fitted rows, in the same order: an array, a sparse matrix, or a pandas, polars or
        Arrow table. A table may have columns that were not features.
    extra : More such columns, as a table or a dict; for example the texts behind embeddings.
    names : Names for the columns of `data`, such as a vectorizer's words.

    Returns
    -------
    A tidy table of traits, with each cluster's rule and typical rows in its `clusters`.

    Examples
    --------
    >>> import clustevo
    >>> ages = [[21], [23], [25], [61], [63], [68]]
    >>> model = clustevo.ConstrainedClustering(2, random_state=0).fit(ages)
    >>> describe(model, ages, names=["age"]).clusters[0].rule
    'age is below 40'
    """
    fitted = checked_fitted(model)
    return description_of(fitted, Variables.of(fitted, data, extra, names))


def description_of(model: Fitted, variables: Variables) -> Description:
    """`describe`, for data that has been read."""
    strata, names = Strata.of(model.labels_), model.cluster_names_.tolist()
    traits: list[list[tuple[Trait, Coded]]] = [[] for _ in names]
    for variable, clusters in _described(variables, strata):
        coded = Coded.of(variable, strata)
        for cluster, trait in traits_of(variable, strata, clusters):
            traits[cluster].append((trait._replace(cluster=names[cluster]), coded))

    anonymous = variables.anonymous  # Such features say little, so any other columns speak first.
    typical = typical_rows(model, variables, strata)
    stability = measured_stability(model)
    summaries, highlights = [], []
    for cluster, (found, rows) in enumerate(zip(traits, strata.members, strict=True)):
        found.sort(key=lambda pair: -pair[0].contrast)
        others = [pair for pair in found if pair[0].feature is False]
        own = [pair for pair in found if pair[0].feature is not False]
        chosen = anonymous and _highlights(others, len(rows))
        highlights.append(chosen or _highlights(found, len(rows)))
        columns = {id(coded): coded for _, coded in (others if chosen else own or others)}
        rule = rule_for(cluster, list(columns.values())[:_RULE_COLUMNS], strata)
        summaries.append(
            ClusterSummary(
                names[cluster],
                len(rows),
                len(rows) / len(model.labels_),
                float(model.confidence_[rows].mean()),
                None if stability is None else float(stability[cluster]),
                "; ".join(trait.heading for trait in highlights[-1]),
                rule.text if rule else None,
                rule.precision if rule else None,
                rule.recall if rule else None,
                typical[cluster],
            )
        )
    return Description((trait for found in traits for trait, _ in found), summaries, highlights)


def _described(variables: Variables, strata: Strata) -> Iterator[tuple[Variable, Sequence[int]]]:
    """Each variable, with the clusters that it describes."""
    for variable in variables.narrow:
        yield variable, range(len(strata.members))
    for block in variables.blocks:
        clusters = defaultdict(list)
        for cluster, columns in enumerate(telling_columns(block.matrix, strata)):
            for column in columns:
                clusters[column].append(cluster)
        yield from zip(block.variables(np.array(list(clusters))), clusters.values(), strict=True)


def _highlights(found: list[tuple[Trait, Coded]], size: int) -> list[Trait]:
    """The best traits that the cluster has, and has beyond what chance gives one so small."""
    least = np.clip(1.5 / math.sqrt(size), _STANDS_OUT, 0.9)
    return [
        trait
        for trait, _ in found
        if trait.contrast >= least
        and (trait.kind == "number" or (trait.share or 0) >= (trait.overall_share or 0))
    ][:_HIGHLIGHTS]
