"""The plots that show the data."""

from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from clustevo.errors import InputError, unknown_name
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.matching import translations
from clustevo.methods.fitted import Fitted
from clustevo.report.plane import Plane, suspect_pairs
from clustevo.report.plots.workings import with_ensemble
from clustevo.report.profiles import profiles
from clustevo.report.style import (
    INK,
    cluster_colours,
    plain,
    styled,
    title_axes,
)
from clustevo.report.variables import Variables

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
    model = with_ensemble(model, "partitions_")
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
