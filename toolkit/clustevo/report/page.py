"""The report: one HTML file that needs no network and runs no script."""

import base64
import functools
import io
import warnings
from collections.abc import Callable
from pathlib import PurePath
from typing import Any, NamedTuple

import jinja2
import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.figure import Figure

from clustevo.files.printable import printable
from clustevo.files.runs.archive import current_versions
from clustevo.files.tables.results import pair_columns
from clustevo.files.tables.table import Table
from clustevo.report import plots, views
from clustevo.report.verdict import DOUBTFUL, SUSPECT, about_table, verdict

# These bound the file's size, whatever the data's.
_LISTED_CLUSTERS = 100
_LISTED_ROWS = 15
_DRAWN_PARTITIONS = 16
_TRAIT_GAP = 0.4  # In standard deviations.

# Text stays text in the pictures, so the browser draws every script with its own fonts.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "clustevo", "font.size": 10}


class _Trait(NamedTuple):
    column: str
    high: bool
    mean: float
    overall: float


class _Cluster(NamedTuple):
    label: int
    size: int
    confidence: float
    stability: float | None
    traits: list[_Trait]


def render(model: Any, table: Table) -> str:
    """The report on `model`, which was fitted on `table`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("clustevo.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    colours = plots.cluster_colours(np.arange(model.n_clusters_))
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        return environment.get_template("report.html.jinja").render(
            model=model,
            table=table,
            title=PurePath(table.source).name,
            verdict=verdict(model, table),
            about_table=about_table(table, model),
            sampled=len(model.labels_) > plots.DRAWN_ROWS,
            pictures=_pictures(model, table.X),
            partitions=_partitions(model, table.X),
            colours=[matplotlib.colors.to_hex(colour) for colour in colours],
            clusters=_clusters(model, table),
            doubtful_rows=_doubtful_rows(model, table),
            suspect_pairs=_suspect_pairs(model, table),
            settings={name: repr(value) for name, value in model.get_params(deep=False).items()},
            versions=current_versions(),
        )


def _shown(value: Any) -> Any:
    return printable(value) if type(value) is str else value


def _picture(draw: Callable[..., object], width: float, height: float) -> str:
    """A plot as a data address, for an `img`."""
    figure = Figure((width, height), layout="constrained")
    draw(ax=figure.add_subplot())
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=130, metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def _pictures(model: Any, X: Any) -> dict[str, str]:
    several, voted = model.n_clusters_ > 1, hasattr(model, "ranking_")
    ranking_height = 0.8 + 0.27 * len(getattr(model, "ranking_", ()))
    profile_height = max(2, 0.8 + 0.27 * min(model.n_features_in_, plots.PROFILE_COLUMNS))
    wanted: dict[str, tuple[object, Callable[..., object], tuple[Any, ...], float, float]] = {
        "clusters": (True, plots.plot_clusters, (X,), 8.6, 5.6),
        "ranking": (voted and model.ranking_, plots.plot_ranking, (), 8.6, ranking_height),
        "k_scores": (voted and len(model.k_scores_) > 1, plots.plot_k_scores, (), 8.6, 3),
        "consensus": (voted and model.ensemble_, plots.plot_consensus, (), 6.2, 5),
        "search": (model.search_, plots.plot_search, (), 8.6, 2.6),
        "profiles": (several, plots.plot_profiles, (X,), 8.6, profile_height),
        "suspects": ((model.suspicion_ > SUSPECT).any(), plots.plot_suspects, (X,), 8.6, 5.6),
    }
    return {
        name: _picture(functools.partial(plot, model, *data), width, height)
        for name, (applies, plot, data, width, height) in wanted.items()
        if applies
    }


def _partitions(model: Any, X: Any) -> list[tuple[Any, str]]:
    ranks = [rank for rank in getattr(model, "ranking_", ()) if rank.clusterer in model.partitions_]
    return [
        (
            rank,
            _picture(functools.partial(plots.plot_partition, model, X, rank.clusterer), 2.2, 1.8),
        )
        for rank in ranks[:_DRAWN_PARTITIONS]
    ]


def _clusters(model: Any, table: Table) -> list[_Cluster]:
    sizes = np.bincount(model.labels_)
    confidence = np.bincount(model.labels_, model.confidence_) / sizes
    stability = getattr(model, "cluster_stability_", [None] * len(sizes))
    means, overall, gaps = views.profiles(table.X, model.labels_)
    clusters = []
    for label in range(min(len(sizes), _LISTED_CLUSTERS)):
        traits = [
            _Trait(table.features[c], gaps[label, c] > 0, means[label, c], overall[c])
            for c in np.argsort(-np.abs(gaps[label]), kind="stable")[:3]
            if abs(gaps[label, c]) >= _TRAIT_GAP
        ]
        clusters.append(_Cluster(label, sizes[label], confidence[label], stability[label], traits))
    return clusters


def _doubtful_rows(model: Any, table: Table) -> list[tuple[str, int, float]]:
    rows = np.flatnonzero(model.confidence_ < DOUBTFUL)
    rows = rows[np.argsort(model.confidence_[rows], kind="stable")[:_LISTED_ROWS]]
    names = table.kept_names().take(rows).to_pylist()
    return list(zip(names, model.labels_[rows], model.confidence_[rows], strict=True))


def _suspect_pairs(model: Any, table: Table) -> list[dict[str, Any]]:
    columns = pair_columns(table, model)
    count = min((model.suspicion_ > SUSPECT).sum(), _LISTED_ROWS)
    return [{name: cells[row].as_py() for name, cells in columns.items()} for row in range(count)]
