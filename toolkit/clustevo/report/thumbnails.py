"""Rows that are images, shown as images."""

import io
import math
from typing import Any

import numpy as np
from matplotlib.image import imsave

from clustevo.kit.arrays import Floats, Ints, dense

_SIDES = range(8, 129)
_INSPECTED_ROWS = 200


def image_side(matrix: Any) -> int | None:
    """The side of the square grey images that the rows are, line by line; or None.

    In an image a pixel is like the one below it, much more than like one half a line away.
    """
    side = math.isqrt(matrix.shape[1])
    if side not in _SIDES or side * side != matrix.shape[1]:
        return None
    cells = _cells(matrix, np.arange(0, matrix.shape[0], 1 + matrix.shape[0] // _INSPECTED_ROWS))
    cells -= cells.mean(axis=0)
    beside, below, aside = (
        (cells[:, lag:] * cells[:, :-lag]).mean() for lag in (1, side, side + side // 2)
    )
    return side if min(beside, below) - max(aside, 0) > 0.15 * cells.var() else None


def strip(matrix: Any, rows: Ints, side: int) -> bytes:
    """Those rows side by side, as a PNG."""
    images = _cells(matrix, rows).reshape(-1, side, side)
    framed = np.pad(images, ((0, 0), (0, 0), (0, 1)), constant_values=images.min())
    content = io.BytesIO()
    imsave(content, np.hstack(list(framed)), cmap="gray", format="png")
    return content.getvalue()


def _cells(matrix: Any, rows: Ints) -> Floats:
    return np.nan_to_num(dense(matrix[rows]).astype(np.float64))
