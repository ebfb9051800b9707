"""The critical-difference diagram (Demšar, 2006)."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from clustevo.report.style import ACCENT, INK, plain, styled

_BAR_SPACING = 0.4


def draw(ranks: Mapping[str, float], groups: Sequence[Sequence[str]], ax: Axes | None) -> Axes:
    """Each method hangs from its mean rank, the better half to the left. Bars join the groups."""
    ax, count = styled(ax), len(ranks)
    for level, group in enumerate(groups, 1):
        ends, height = [ranks[group[0]], ranks[group[-1]]], -_BAR_SPACING * level
        ax.plot(ends, [height] * 2, lw=4, color=ACCENT, zorder=3, marker="s", ms=4, clip_on=False)
    top, n_left = -_BAR_SPACING * len(groups) - 0.8, (count + 1) // 2
    for place, (name, rank) in enumerate(ranks.items()):
        left = place < n_left
        edge, height = (0.9, top - place) if left else (count + 0.1, top - (count - 1 - place))
        ax.plot([rank, rank, edge], [0, height, height], lw=1, color=INK, clip_on=False)
        ax.annotate(
            f"{plain(name)} ({rank:.2f})",
            (edge, height),
            (-4 if left else 4, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            parse_math=False,
            annotation_clip=False,
        )
    ax.set(xlim=(0.9, count + 0.1), ylim=(top - n_left + 0.5, 0), yticks=[])
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set_visible(True)
    ax.xaxis.set(ticks_position="top", label_position="top", label_text="mean rank (1 is best)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax
