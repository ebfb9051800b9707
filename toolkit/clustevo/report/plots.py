"""The report's plots."""

from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import NDArray

from clustevo.errors import InputError, unknown_name
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.matching import translations
from clustevo.methods.fitted import Fitted, FittedEnsemble
from clustevo.methods.wording import counted
from clustevo.report.plane import Plane, some_rows, suspect_pairs
from clustevo.report.profiles import profiles
from clustevo.report.style import (
    ACCENT,
    INK,
    MUTED,
    PALETTE,
    cluster_colours,
    plain,
    styled,
    title_axes,
)
from clustevo.report.variables import Variables
from clustevo.values.ensemble import Ensemble

_HEAT_MAP_ROWS = 300
_NUMBERED_CLUSTERS = 100


def plot_clusters(model: Fitted, X: Any, ax: Axes | None = None) -> Axes:
    """The fitted rows `X` in two dimensions, coloured by cluster. Doubtful rows are pale.

    Parameters
    ----------
    model : A fitted estimator.
    X : The data that it was fitted on.
    ax : Matplotlib axes; by default, new ones.

    Returns
    -------
    The axes.
    """
    ax, plane = styled(ax), Plane.of(model, X)
    labels = model.labels_[plane.rows]
    solid, size = cluster_colours(labels), _marker_size(len(labels))
    # A row's confidence seldom falls below a half, so the shades are spent above that.
    strength = np.interp(model.confidence_[plane.rows], [0.45, 1], [0.05, 1])[:, None]
    ax.scatter(
        plane.points[:, 0],
        plane.points[:, 1],
        s=size,
        c=1 - strength * (1 - solid),
        edgecolors=solid.tolist(),
        linewidths=min(size / 40, 0.6),
        rasterized=True,
    )
    if 1 < model.n_clusters_ <= _NUMBERED_CLUSTERS:
        _number_clusters(ax, plane.points, labels, model.cluster_names_)
    if plane.titles is None:
        ax.set_axis_off()
    else:
        title_axes(ax, *plane.titles)
    return ax


def plot_partition(model: Fitted, X: Any, clusterer: str, ax: Axes | None = None) -> Axes:
    """One algorithm's own partition, in the colours of the final clusters that match it best.

    Parameters
    ----------
    model : A fitted `RobustClustering`.
    X : The data that it was fitted on.
    clusterer : A key of its `partitions_`.
    ax : Matplotlib axes; by default, new ones.

    Returns
    -------
    The axes.
    """
    model = _with_ensemble(model, "partitions_")
    if clusterer not in model.partitions_:
        raise unknown_name("clusterer", clusterer, model.partitions_)
    ax, plane = styled(ax), Plane.of(model, X)
    rows, own = model.representatives_, model.partitions_[clusterer]
    names = translations(own[None], model.labels_[rows][None])[0]
    names[names < 0] = model.n_clusters_ + np.arange((names < 0).sum())
    drawn = (own >= 0) & np.isin(rows, plane.rows)
    points, colours = plane.at(rows[drawn]), cluster_colours(names[own[drawn]])
    size = _marker_size(len(points)) / 2.5
    ax.scatter(points[:, 0], points[:, 1], s=size, c=colours, lw=0, rasterized=True)
    ax.set(xticks=[], yticks=[])
    return ax


def plot_levels(model: Fitted, ax: Axes | None = None) -> Axes:
    """The tree of `levels_`: a bar for each cluster, as wide as its rows, beneath its parent.

    Parameters
    ----------
    model : A fitted `RobustClustering`.
    ax : Matplotlib axes; by default, new ones.

    Returns
    -------
    The axes.
    """
    levels, ax = _with_ensemble(model, "levels_").levels_, styled(ax)
    order = np.lexsort([level.labels for level in reversed(levels)])
    final, titles = model.labels_[order], []
    for depth, level in enumerate(levels):
        starts = np.flatnonzero(np.diff(level.labels[order], prepend=-1))
        widths = np.diff(starts, append=len(order))
        first = final[starts]
        whole = np.minimum.reduceat(final, starts) == np.maximum.reduceat(final, starts)
        chosen = level.n_clusters == model.n_clusters_
        colours = np.where(whole[:, None], cluster_colours(first), to_rgba(MUTED))
        colours[:, 3] = 1 if chosen else 0.55
        gap = min(30 / len(starts), 1.5)
        ax.barh(depth, widths, 0.85, starts, color=colours, edgecolor="white", linewidth=gap)
        titles.append(counted(level.n_clusters, "cluster") + " (chosen)" * chosen)
        for start, width, cluster in zip(starts, widths, first, strict=True) if chosen else ():
            if width > 0.012 * len(order) * (1 + len(name := plain(model.cluster_names_[cluster]))):
                place = (start + width / 2, depth)
                ax.text(*place, name, ha="center", va="center", color="white", parse_math=False)
    ax.set_yticks(range(len(levels)), titles)
    ax.set(xlim=(0, len(order)), ylim=(len(levels) - 0.5, -0.5))
    title_axes(ax, "rows", "")
    return ax


def plot_ranking(model: Fitted, ax: Axes | None = None) -> Axes:
    """The weight that each algorithm earned.

    Parameters
    ----------
    model : A fitted `RobustClustering`.
    ax : Matplotlib axes; by default, new ones.

    Returns
    -------
    The axes.
    """
    model, ax = _with_ensemble(model, "ranking_"), styled(ax)
    names, places = [rank.clusterer for rank in model.ranking_], range(len(model.ranking_))
    shades = [ACCENT if name == model.best_clusterer_ else MUTED for name in names]
    bars = ax.barh(places, [rank.weight for rank in model.ranking_], color=shades)
    ax.bar_label(bars, fmt="%.2f", padding=3, color=INK)
    ax.set_yticks(places, list(map(plain, names)), parse_math=False)
    ax.invert_yaxis()
    ax.margins(x=0.12)
    title_axes(ax, "weight in the vote", "")
    return ax


def plot_k_scores(model: Fitted, ax: Axes | None = None) -> Axes:
    """The score of each number of clusters that was tried, with the chosen one ringed.

    Parameters
    ----------
    model : A fitted `RobustClustering`.
    ax : Matplotlib axes; by default, new ones.

    Returns
    -------
    The axes.
    """
    scores, ax = _with_ensemble(model, "k_scores_").k_scores_, styled(ax)
    counts = sorted(scores)
    ax.plot(counts, [scores[count] for count in counts], "o-", color=ACCENT, markersize=4)
    if model.n_clusters_ in scores:
        ring = (model.n_clusters_, scores[model.n_clusters_])
        ax.plot(*ring, "o", markersize=13, fillstyle="none", color=PALETTE[1], mew=2)
    if max(counts, default=0) > 20:
        ax.set_xscale("log")
        ax.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:.0f}")
        ax.minorticks_off()
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.margins(y=0.1)
    title_axes(ax, "number of clusters", "score (higher is better)")
    return ax


def plot_consensus(model: Fitted, ax: Axes | None = None) -> Axes:
    """How often the ensemble joins each two rows, with the rows in order of cluster.

    Parameters
    ----------
    model : A fitted `RobustClustering`.
    ax : Matplotlib axes; by default, new ones.

    Returns
    -------
    The axes.
    """
    model, ax = _with_ensemble(model, "ensemble_"), styled(ax)
    labels = model.labels_[model.representatives_]
    rows = some_rows(labels, _HEAT_MAP_ROWS)
    rows = rows[np.lexsort((-model.confidence_[model.representatives_[rows]], labels[rows]))]
    image = ax.imshow(_co_association(model.ensemble_, rows), cmap="Blues", vmin=0, vmax=1)
    image.set_interpolation("none")
    ax.figure.colorbar(image, ax=ax, shrink=0.8, label="share of the vote that joins two rows")
    clusters, starts, sizes = np.unique(labels[rows], return_index=True, return_counts=True)
    roomy = sizes > len(rows) / 30
    names = list(map(plain, model.cluster_names_[clusters[roomy]]))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks((starts + sizes / 2 - 0.5)[roomy], names, parse_math=False)
    title_axes(ax, "rows, by cluster", "")
    return ax


def plot_search(model: Fitted, ax: Axes | None = None) -> Axes:
    """The best cost after each step of the optimizer.

    Parameters
    ----------
    model : A fitted estimator that used an optimizer.
    ax : Matplotlib axes; by default, new ones.

    Returns
    -------
    The axes.
    """
    if model.search_ is None:
        raise _lacks(model, "search_")
    search, ax = model.search_, styled(ax)
    costs = search.history if len(search.history) else [search.cost]
    ax.plot(costs, color=ACCENT, drawstyle="steps-post", marker="o", markevery=[0, -1])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    title_axes(ax, "step", "best cost (lower is better)")
    return ax


def plot_profiles(model: Fitted, X: Any, ax: Axes | None = None) -> Axes:
    """How far each cluster's mean lies from the overall mean, in the columns that differ most.

    Parameters
    ----------
    model : A fitted estimator.
    X : The data that it was fitted on.
    ax : Matplotlib axes; by default, new ones.

    Returns
    -------
    The axes.
    """
    variables = X if isinstance(X, Variables) else Variables.of(model, X)
    ax, (names, gaps) = styled(ax), profiles(variables, model.labels_)
    if not names:
        raise InputError("This plot needs columns of numbers or categories, and X has none.")
    image = ax.imshow(gaps, cmap="RdBu_r", vmin=-2.5, vmax=2.5, aspect="auto")
    image.set_interpolation("none")
    ax.figure.colorbar(image, ax=ax, label="standard deviations")
    if model.n_clusters_ <= 12:
        for (row, cluster), gap in np.ndenumerate(gaps):
            ink = "white" if abs(gap) > 1.4 else INK
            ax.text(cluster, row, f"{gap:+z.1f}", ha="center", va="center", color=ink, size="small")
    ax.set_yticks(range(len(names)), list(map(plain, names)), parse_math=False)
    marked = np.arange(0, model.n_clusters_, 1 + model.n_clusters_ // 21)
    ax.set_xticks(marked, list(map(plain, model.cluster_names_[marked])), parse_math=False)
    title_axes(ax, "cluster", "")
    return ax


def plot_suspects(model: Fitted, X: Any, ax: Axes | None = None) -> Axes:
    """The clusters, with a line for each of the pairs that are most likely marked wrongly.

    Parameters
    ----------
    model : A fitted estimator.
    X : The data that it was fitted on.
    ax : Matplotlib axes; by default, new ones.

    Returns
    -------
    The axes.
    """
    plane, hints, worst = Plane.of(model, X), model.constraints_, suspect_pairs(model)
    ax = plot_clusters(model, plane, ax)
    for must, style, name in ((True, "-", "must-link"), (False, ":", "cannot-link")):
        pairs: Ints = hints.pairs[worst[hints.must[worst] == must]]
        if len(pairs):
            lines = LineCollection(list(plane.at(pairs)), colors=INK, linestyles=style, lw=1)
            lines.set_label(f"suspect {name}")
            ax.add_collection(lines)
    if len(worst):
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def _with_ensemble(model: Fitted, attribute: str) -> FittedEnsemble:
    if not isinstance(model, FittedEnsemble):
        raise _lacks(model, attribute)
    return model


def _lacks(model: Fitted, attribute: str) -> InputError:
    return InputError(f"This plot needs {attribute}, which this {type(model).__name__} lacks.")


def _co_association(ensemble: Ensemble, rows: Ints) -> Floats:
    """The weighted share of members that join each two of `rows`; NaN if none saw both."""
    together, seen = np.zeros((2, len(rows), len(rows)))
    for labels, weight in zip(ensemble.labels[:, rows], ensemble.weights, strict=True):
        both = weight * np.outer(labels >= 0, labels >= 0)
        seen += both
        together += both * (labels[:, None] == labels)
    return np.divide(together, seen, out=np.full_like(seen, np.nan), where=seen > 0)


def _marker_size(n_points: int) -> float:
    return float(np.clip(500 / np.sqrt(n_points), 5, 42))


def _number_clusters(ax: Axes, points: Floats, labels: Labels, names: NDArray[Any]) -> None:
    """Write each number by a point of its cluster, as a bent cluster's centre lies outside it."""
    halo = [patheffects.withStroke(linewidth=3, foreground="white")]
    for label in np.unique(labels):
        own = points[(labels == label) & ~np.isnan(points).any(axis=1)]
        if not len(own):
            continue
        central = own[np.abs(own - np.median(own, axis=0)).sum(axis=1).argmin()]
        ax.annotate(
            plain(names[label]),
            central,
            (4, 4),
            textcoords="offset points",
            weight="bold",
            size="large" if len(names) <= 20 else "x-small",
            parse_math=False,
            color=INK,
            path_effects=halo,
        )
