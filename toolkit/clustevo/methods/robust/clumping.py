"""Whether rows crowd together more than reference rows do: clusters where no valley shows."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from clustevo.kit.arrays import Floats
from clustevo.kit.margins import normal_scores
from clustevo.kit.neighbours import nearest
from clustevo.kit.projection import principal_components
from clustevo.kit.valleys import independent_components

_COMPONENTS, _MANY_COMPONENTS = 10, 30  # Dozens of clusters need many.
_ROWS_PER_COMPONENT = 10
_NEIGHBOURS, _DRAWS = 3, 2
_BEYOND_COPULA, _BEYOND_SOURCES = 0.7, 0.3  # As logs of a ratio of volumes.
_TO_MARGIN = 4.0


def clumping_margin(bells: Floats, plain: Floats, units: Floats, rng: Generator) -> float:
    """Positive if the rows have much less room than those of either of two references.

    The first has the data's own margins and correlations, as in UNPaC (Helgeson, Vock and Bair,
    2021), though the statistic is another: on normal scores, whitened, it is Gaussian. The second
    blends independent sources, which may be skewed: it is the independent components, shuffled.
    `plain` holds z-scores, `bells` the same with their margins changed, and `units` weighs them.
    """
    n_rows = len(bells)
    axes = principal_components(normal_scores(bells, rng) * units, _MANY_COMPONENTS)
    counts = [min(n_rows // _ROWS_PER_COMPONENT, _COMPONENTS)]
    if axes.shape[1] == _MANY_COMPONENTS and n_rows >= 2 * _ROWS_PER_COMPONENT * _MANY_COMPONENTS:
        counts.append(_MANY_COMPONENTS)

    def gaussian(rows: Floats) -> Floats:
        return principal_components(rng.normal(size=rows.shape), rows.shape[1])

    margin = max(_crowding(axes[:, :count], gaussian) for count in counts) - _BEYOND_COPULA
    if margin > 0 and axes.shape[1] > 2:  # In a plane, any two lines that cross pass for sources.
        sources = independent_components(principal_components(plain * units, counts[0]))
        crowding = _crowding(sources, lambda rows: rng.permuted(rows, axis=0))
        margin = min(margin, crowding - _BEYOND_SOURCES)
    return _TO_MARGIN * margin


def _crowding(components: Floats, reference: Callable[[Floats], Floats]) -> float:
    """The log of how many times more room the rows of a `reference` have around them."""
    usual = np.mean([_log_spacing(reference(components)) for _ in range(_DRAWS)])
    return float((usual - _log_spacing(components)) * (components.shape[1] - 1))


def _log_spacing(components: Floats) -> float:
    """Only the rows' directions count, so that heavy tails do not."""
    white = components / components.std(axis=0)
    directions = white / np.linalg.norm(white, axis=1, keepdims=True).clip(1e-300)
    distances = nearest(directions, directions, _NEIGHBOURS + 1).distances[:, 1:]
    return float(np.log(distances.clip(1e-3)).mean())
