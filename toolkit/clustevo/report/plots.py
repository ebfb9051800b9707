"""The report's plots. Each draws a fitted estimator on `ax`, or on new axes, and returns them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, colors, patheffects
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from clustevo.errors import InputError, unknown_name
from clustevo.files.printable import printable
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.matching import translations
from clustevo.report import views
from clustevo.report.verdict import SUSPECT

_PALETTE = (
    "#2a6fbb", "#e8801a", "#1f9e77", "#c8377e", "#7a5cc4",
    "#b39a00", "#17a8c9", "#8c5a3c", "#d43d33", "#66727f",
)  # fmt: skip
_INK, _MUTED, _ACCENT = "#1d2733", "#b4bfcb", _PALETTE[0]
DRAWN_ROWS = 6_000
_HEAT_MAP_ROWS = 300
PROFILE_COLUMNS = 16
_DRAWN_PAIRS = 50


def cluster_colours(labels: Labels) -> Floats:
    """The RGBA colour of each label."""
    golden_steps = (np.arange(labels.max(initial=0)) * 0.618034) % 1
    more = colormaps["turbo"](0.05 + 0.9 * golden_steps)
    return np.concatenate([colors.to_rgba_array(_PALETTE), more])[labels]


def plot_clusters(model: Any, X: Any, ax: Axes | None = None) -> Axes:
    """The fitted rows `X` in two dimensions, coloured by cluster. Doubtful rows are pale."""
    ax, plane = _styled(ax), views.Plane.of(model, X)
    rows = views.some_rows(model.labels_, DRAWN_ROWS)
    points, labels = plane.points(rows), model.labels_[rows]
    solid = cluster_colours(labels)
    # A row's confidence seldom falls below a half, so the shades are spent above that.
    strength = np.interp(model.confidence_[rows], [0.45, 1], [0.05, 1])[:, None]
    size = _marker_size(len(rows))
    ax.scatter(
        points[:, 0],
        points[:, 1],
        s=size,
        c=1 - strength * (1 - solid),
        edgecolors=solid.tolist(),
        linewidths=min(size / 40, 0.6),
        rasterized=True,
    )
    if 1 < model.n_clusters_ <= 30:
        _number_clusters(ax, points, labels)
    _title_axes(ax, *plane.titles)
    return ax


def plot_partition(model: Any, X: Any, clusterer: str, ax: Axes | None = None) -> Axes:
    """One algorithm's own partition, in the colours of the final clusters that match it best."""
    partitions = _fitted(model, "partitions_")
    if clusterer not in partitions:
        raise unknown_name("clusterer", clusterer, partitions)
    ax, rows, own = _styled(ax), model.representatives_, np.asarray(partitions[clusterer])
    names = translations(own[None], model.labels_[rows][None])[0]
    names[names < 0] = model.n_clusters_ + np.arange((names < 0).sum())
    seen = own >= 0
    points = views.Plane.of(model, X).points(rows[seen])
    size = _marker_size(len(points)) / 2.5
    colours = cluster_colours(names[own[seen]])
    ax.scatter(points[:, 0], points[:, 1], s=size, c=colours, lw=0, rasterized=True)
    ax.set(xticks=[], yticks=[])
    return ax


def plot_ranking(model: Any, ax: Axes | None = None) -> Axes:
    """The weight that each algorithm earned."""
    ranking, ax = _fitted(model, "ranking_"), _styled(ax)
    shades = [_ACCENT if rank.clusterer == model.best_clusterer_ else _MUTED for rank in ranking]
    bars = ax.barh(range(len(ranking)), [rank.weight for rank in ranking], color=shades)
    ax.bar_label(bars, fmt="%.2f", padding=3, color=_INK)
    ax.set_yticks(range(len(ranking)), _plain([r.clusterer for r in ranking]), parse_math=False)
    ax.invert_yaxis()
    ax.margins(x=0.12)
    _title_axes(ax, "weight in the vote", "")
    return ax


def plot_k_scores(model: Any, ax: Axes | None = None) -> Axes:
    """The score of each number of clusters that was tried, with the chosen one ringed."""
    scores, ax = _fitted(model, "k_scores_"), _styled(ax)
    counts = sorted(scores)
    ax.plot(counts, [scores[count] for count in counts], "o-", color=_ACCENT, markersize=4)
    if model.n_clusters_ in scores:
        ring = (model.n_clusters_, scores[model.n_clusters_])
        ax.plot(*ring, "o", markersize=13, fillstyle="none", color=_PALETTE[1], mew=2)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.margins(y=0.1)
    _title_axes(ax, "number of clusters", "score (higher is better)")
    return ax


def plot_consensus(model: Any, ax: Axes | None = None) -> Axes:
    """How often the ensemble joins each two rows, with the rows in order of cluster."""
    ensemble, ax = _fitted(model, "ensemble_"), _styled(ax)
    labels = model.labels_[model.representatives_]
    rows = views.some_rows(labels, _HEAT_MAP_ROWS)
    rows = rows[np.lexsort((-model.confidence_[model.representatives_[rows]], labels[rows]))]
    image = ax.imshow(views.co_association(ensemble, rows), cmap="Blues", vmin=0, vmax=1)
    image.set_interpolation("none")
    ax.figure.colorbar(image, ax=ax, shrink=0.8, label="share of the vote that joins two rows")
    clusters, starts, sizes = np.unique(labels[rows], return_index=True, return_counts=True)
    roomy = sizes > len(rows) / 30
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks((starts + sizes / 2 - 0.5)[roomy], clusters[roomy])
    _title_axes(ax, "rows, by cluster", "")
    return ax


def plot_search(model: Any, ax: Axes | None = None) -> Axes:
    """The best cost after each step of the optimizer."""
    search, ax = _fitted(model, "search_"), _styled(ax)
    costs = search.history if len(search.history) else [search.cost]
    ax.plot(costs, color=_ACCENT, drawstyle="steps-post", marker="o", markevery=[0, -1])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _title_axes(ax, "step", "best cost (lower is better)")
    return ax


def plot_profiles(model: Any, X: Any, ax: Axes | None = None) -> Axes:
    """How far each cluster's mean lies from the overall mean, in the columns that differ most."""
    ax, gaps = _styled(ax), views.profiles(views.matrix_of(model, X), model.labels_).gaps
    columns = np.argsort(-(np.bincount(model.labels_) @ gaps**2), kind="stable")[:PROFILE_COLUMNS]
    shown = gaps[:, columns].T
    image = ax.imshow(shown, cmap="RdBu_r", vmin=-2.5, vmax=2.5, aspect="auto")
    image.set_interpolation("none")
    ax.figure.colorbar(image, ax=ax, label="standard deviations")
    if len(gaps) <= 12:
        for (row, cluster), gap in np.ndenumerate(shown):
            ink = "white" if abs(gap) > 1.4 else _INK
            ax.text(cluster, row, f"{gap:+z.1f}", ha="center", va="center", color=ink, size="small")
    names = views.column_names(model)
    ax.set_yticks(range(len(columns)), _plain([names[c] for c in columns]), parse_math=False)
    ax.xaxis.set_major_locator(MaxNLocator(20, integer=True, min_n_ticks=1))
    _title_axes(ax, "cluster", "")
    return ax


def plot_suspects(model: Any, X: Any, ax: Axes | None = None) -> Axes:
    """The clusters, with a line for each of the pairs that are most likely marked wrongly."""
    ax = plot_clusters(model, X, ax)
    worst = np.argsort(-model.suspicion_, kind="stable")[:_DRAWN_PAIRS]
    worst = worst[model.suspicion_[worst] > SUSPECT]
    plane, hints = views.Plane.of(model, X), model.constraints_
    for must, style, name in ((True, "-", "must-link"), (False, ":", "cannot-link")):
        pairs: Ints = hints.pairs[worst[hints.must[worst] == must]]
        if len(pairs):
            ends = plane.points(pairs.ravel()).reshape(-1, 2, 2)
            lines = LineCollection(list(ends), colors=_INK, linestyles=style, linewidths=1)
            lines.set_label(f"suspect {name}")
            ax.add_collection(lines)
    if len(worst):
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def _fitted(model: Any, attribute: str) -> Any:
    value = getattr(model, attribute, None)
    if value is None:
        raise InputError(f"This plot needs {attribute}, which this {type(model).__name__} lacks.")
    return value


def _styled(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(_MUTED)
    ax.tick_params(color=_MUTED, labelcolor=_INK)
    return ax


def _title_axes(ax: Axes, horizontal: str, vertical: str) -> None:
    for axis, title in zip((ax.xaxis, ax.yaxis), _plain([horizontal, vertical]), strict=True):
        axis.set_label_text(title, color=_INK, parse_math=False)


def _plain(names: Sequence[str]) -> list[str]:
    """Names on one line each, and short enough to leave room for the plot."""
    lines = (" ".join(printable(name).split()) for name in names)
    return [line if len(line) <= 36 else f"{line[:35]}…" for line in lines]


def _marker_size(n_points: int) -> float:
    return float(np.clip(500 / np.sqrt(n_points), 5, 42))


def _number_clusters(ax: Axes, points: Floats, labels: Labels) -> None:
    """Write each number by a point of its cluster, as a bent cluster's centre lies outside it."""
    halo = [patheffects.withStroke(linewidth=3, foreground="white")]
    for label in np.unique(labels):
        own = points[labels == label]
        central = own[np.abs(own - np.median(own, axis=0)).sum(axis=1).argmin()]
        ax.annotate(
            str(label),
            central,
            (4, 4),
            textcoords="offset points",
            weight="bold",
            size="large",
            color=_INK,
            path_effects=halo,
        )
