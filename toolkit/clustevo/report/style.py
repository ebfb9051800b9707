"""The look that all plots share, and their rendering as SVG."""

import io
import warnings
from collections.abc import Callable

import matplotlib.style
import numpy as np
from matplotlib import colormaps, colors
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clustevo.files.printable import printable
from clustevo.kit.arrays import Floats, Labels

PALETTE = (
    "#2a6fbb", "#e8801a", "#1f9e77", "#c8377e", "#7a5cc4",
    "#b39a00", "#17a8c9", "#8c5a3c", "#d43d33", "#66727f",
)  # fmt: skip
INK, MUTED, ACCENT = "#1d2733", "#b4bfcb", PALETTE[0]

# Text stays text in the pictures, so the browser draws every script with its own fonts.
_SVG_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "clustevo", "font.size": 10}


def cluster_colours(labels: Labels) -> Floats:
    """The RGBA colour of each label."""
    golden_steps = (np.arange(labels.max(initial=0)) * 0.618034) % 1
    more = colormaps["turbo"](0.05 + 0.9 * golden_steps)
    return np.concatenate([colors.to_rgba_array(PALETTE), more])[labels]


def styled(ax: Axes | None) -> Axes:
    """`ax`, or new axes, with a light frame."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(color=MUTED, labelcolor=INK)
    return ax


def title_axes(ax: Axes, horizontal: str, vertical: str) -> None:
    """Name both axes."""
    ax.xaxis.set_label_text(plain(horizontal), color=INK, parse_math=False)
    ax.yaxis.set_label_text(plain(vertical), color=INK, parse_math=False)


def plain(name: object) -> str:
    """A name on one line, and short enough to leave room for the plot."""
    line = " ".join(printable(str(name)).split())
    return line if len(line) <= 36 else f"{line[:35]}…"


def svg(draw: Callable[[Axes], object], width: float, height: float) -> bytes:
    """What `draw` puts on axes of that size in inches. The same plot gives the same bytes."""
    with matplotlib.style.context(["default", _SVG_STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure, content = Figure((width, height), layout="constrained"), io.BytesIO()
        draw(figure.add_subplot())
        figure.savefig(content, format="svg", dpi=130, metadata={"Date": None, "Creator": None})
    return content.getvalue()
