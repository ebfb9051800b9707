"""The plots that show how the answer came about."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import LogLocator, MaxNLocator

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints
from clustevo.methods.fitted import Fitted, FittedEnsemble
from clustevo.methods.wording import counted
from clustevo.report.plane import some_rows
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
from clustevo.values.ensemble import Ensemble

_HEAT_MAP_ROWS = 300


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
    levels, ax = with_ensemble(model, "levels_").levels_, styled(ax)
    order = np.lexsort([level.labels for level in reversed(levels)])
    final, titles = model.labels_[order], []
    for depth, level in enumerate(levels):
        starts = np.flatnonzero(np.diff(level.labels[order], prepend=-1))
        widths = np.diff(starts, append=len(order))
        first = final[starts]
        whole = np.minimum.reduceat(final, starts) == np.maximum.reduceat(final, starts)
        chosen = level.n_clusters == model.n_clusters_
        colours = np.where(whole[:, None], cluster_colours(first), to_rgba(MUTED))
        colours[:, 3] = 1 if chosen else 0.75 - 0.35 * (np.arange(len(starts)) % 2)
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
    model, ax = with_ensemble(model, "ranking_"), styled(ax)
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
    scores, ax = with_ensemble(model, "k_scores_").k_scores_, styled(ax)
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
    model, ax = with_ensemble(model, "ensemble_"), styled(ax)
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


def with_ensemble(model: Fitted, attribute: str) -> FittedEnsemble:
    """`model`, or an error that says that the plot needs `attribute`."""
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
