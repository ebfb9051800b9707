"""What goes where on the report's page."""

import base64
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jinja2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from clustevo.files.printable import printable
from clustevo.files.runs.archive import current_versions
from clustevo.methods.fitted import Fitted, FittedEnsemble
from clustevo.methods.verdict import DOUBTFUL, Verdict, stability_word
from clustevo.methods.wording import percent
from clustevo.report import plots, thumbnails
from clustevo.report.description import ClusterSummary, Description
from clustevo.report.plane import Plane, suspect_pairs
from clustevo.report.profiles import PROFILE_COLUMNS
from clustevo.report.strata import Strata
from clustevo.report.style import cluster_colours, svg
from clustevo.report.tables import cells_as_text
from clustevo.report.traits import Trait
from clustevo.report.variables import RowNames, Variables

# These bound the file's size, whatever the data's.
_LISTED_CLUSTERS = 300
_LISTED_ROWS = 15
_DRAWN_PARTITIONS = 16
_SHOWN_PIXELS = 1_000_000

_IN_ORDER = 10  # More clusters than this are listed largest first.
_QUOTED_TEXTS = _TYPICAL_IMAGES = 3
_USEFUL_RULE = 0.5  # The least precision and recall of a rule that is shown.
_WIDTH = 8.6


class Contents(NamedTuple):
    """What a page is made from. `X` holds the fitted columns, and `notes` says how it was read."""

    model: Fitted
    X: Any
    variables: Variables
    description: Description
    verdict: Verdict
    row_names: RowNames
    title: str
    notes: Sequence[str]


class _Cluster(NamedTuple):
    label: int
    summary: ClusterSummary
    traits: list[Trait]
    words: list[str]
    with_rule: bool
    typical: list[object]
    texts: list[str]
    images: list[str]


class _Pair(NamedTuple):
    rows: list[object]
    must: bool
    violated: bool
    suspicion: float


def page(contents: Contents) -> str:
    """The report's HTML."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("clustevo.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "stability_word": stability_word}
    model, plane = contents.model, Plane.of(contents.model, contents.X)
    return environment.get_template("report.html.jinja").render(
        contents._asdict(),
        plane=plane,
        clusters=list(_clusters(contents)),
        colours=list(map(to_hex, cluster_colours(np.arange(model.n_clusters_)))),
        pictures=dict(_pictures(model, plane, contents.variables)),
        partitions=_partitions(model, plane),
        doubtful_rows=_doubtful_rows(model, contents.row_names),
        suspect_pairs=_suspect_pairs(model, contents.row_names),
        settings={name: repr(value) for name, value in model.get_params(deep=False).items()},
        versions=current_versions(),
    )


def _clusters(contents: Contents) -> Iterator[_Cluster]:
    model, variables, summaries = contents.model, contents.variables, contents.description.clusters
    matrix = variables.matrix if model.metric != "precomputed" else None
    side = None if matrix is None else thumbnails.image_side(matrix)
    anonymous = variables.anonymous or side is not None
    labels, members = list(range(len(summaries))), Strata.of(model.labels_).members
    if len(labels) > _IN_ORDER:
        labels = sorted(labels, key=lambda label: -summaries[label].size)[:_LISTED_CLUSTERS]
    for label in labels if len(labels) > 1 else ():
        summary, traits = summaries[label], contents.description.highlights[label]
        traits = [trait for trait in traits if not (anonymous and trait.feature)]
        typical, images = np.array(summary.typical_rows), []
        if side:  # The typical rows alone would hide that a cluster mixes several things.
            count = min(_SHOWN_PIXELS // (3 * len(labels) * side * side), _TYPICAL_IMAGES)
            strips = typical[:count], members[label][: 2 * count]
            images = [
                _address("png", thumbnails.strip(matrix, rows, side)) for rows in strips if count
            ]
        texts = cells_as_text(variables.texts, typical) if variables.texts else []
        quality = min(summary.precision or 0, summary.recall or 0)
        yield _Cluster(
            label,
            summary,
            [trait for trait in traits if trait.kind != "word"],
            [trait.category for trait in traits if trait.kind == "word" and trait.category],
            with_rule=quality >= _USEFUL_RULE and bool(traits or not anonymous) and not side,
            typical=contents.row_names(typical),
            texts=list(dict.fromkeys(filter(None, texts)))[:_QUOTED_TEXTS],
            images=images,
        )


def _pictures(model: Fitted, plane: Plane, variables: Variables) -> Iterator[tuple[str, str]]:
    draw = functools.partial
    yield "clusters", _picture(draw(plots.plot_clusters, model, plane), 5.6)
    if model.n_clusters_ > 1 and (variables.narrow or variables.blocks) and not variables.anonymous:
        n_columns = len(variables.narrow) if variables.wide is None else PROFILE_COLUMNS
        if n_columns:
            height = 1.4 + 0.27 * min(n_columns, PROFILE_COLUMNS)
            yield "profiles", _picture(draw(plots.plot_profiles, model, variables), height)
    if len(suspect_pairs(model)):
        yield "suspects", _picture(draw(plots.plot_suspects, model, plane), 5.6)
    if model.search_ is not None:
        yield "search", _picture(draw(plots.plot_search, model), 2.6)
    if not isinstance(model, FittedEnsemble):
        return
    if len(model.levels_) > 1:
        yield "levels", _picture(draw(plots.plot_levels, model), 0.6 + 0.4 * len(model.levels_))
    if len(model.k_scores_) > 1:
        yield "k_scores", _picture(draw(plots.plot_k_scores, model), 3)
    if model.n_clusters_ > 1:
        yield "ranking", _picture(draw(plots.plot_ranking, model), 0.8 + 0.27 * len(model.ranking_))
        yield "consensus", _picture(draw(plots.plot_consensus, model), 5, width=6.2)


def _partitions(model: Fitted, plane: Plane) -> list[tuple[object, str]]:
    if not isinstance(model, FittedEnsemble) or model.n_clusters_ == 1:
        return []
    draw = functools.partial(functools.partial, plots.plot_partition, model, plane)
    ranks = [rank for rank in model.ranking_ if rank.clusterer in model.partitions_]
    return [(rank, _picture(draw(rank.clusterer), 1.8, 2.2)) for rank in ranks[:_DRAWN_PARTITIONS]]


def _picture(draw: Callable[[Axes], object], height: float, width: float = _WIDTH) -> str:
    return _address("svg+xml", svg(draw, width, height))


def _address(image_type: str, content: bytes) -> str:
    return f"data:image/{image_type};base64,{base64.b64encode(content).decode()}"


def _doubtful_rows(model: Fitted, names: RowNames) -> list[tuple[object, int, float]]:
    rows = np.flatnonzero(model.confidence_ < DOUBTFUL)
    rows = rows[np.argsort(model.confidence_[rows], kind="stable")[:_LISTED_ROWS]]
    return list(zip(names(rows), model.labels_[rows], model.confidence_[rows], strict=True))


def _suspect_pairs(model: Fitted, names: RowNames) -> list[_Pair]:
    hints = model.constraints_
    return [
        _Pair(names(hints.pairs[i]), hints.must[i], model.violated_[i], model.suspicion_[i])
        for i in suspect_pairs(model, _LISTED_ROWS)
    ]
