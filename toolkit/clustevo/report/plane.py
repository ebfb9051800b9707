"""The fitted rows in two dimensions."""

from typing import Any, NamedTuple, Self

import numpy as np

from clustevo.kit.arrays import Floats, Ints, Labels, dense
from clustevo.kit.embedding import embed
from clustevo.kit.projection import principal_components
from clustevo.methods.fitted import Fitted, FittedEnsemble
from clustevo.methods.frames import read_numbers
from clustevo.methods.verdict import SUSPECT
from clustevo.report.tables import feature_names, features_of
from clustevo.values.sample import Sample

_DRAWN_ROWS = 5_000
_DRAWN_REPRESENTATIVES = 1_500
_DRAWN_PAIRS = 50
_WIDE_COLUMNS = 15
_EMBEDDED_AXES = 50
_NEIGHBOURS = 15
_EPOCHS = 200


class Plane(NamedTuple):
    """Where some of the fitted rows, or all, are drawn.

    Attributes
    ----------
    rows, points : The rows, ascending, and the two coordinates of each.
    titles : The names of the axes, which an embedding lacks.
    note : How to read the picture.
    """

    rows: Ints
    points: Floats
    titles: tuple[str, str] | None
    note: str

    @classmethod
    def of(cls, model: Fitted, X: Any) -> Self:
        """Two columns as they are; a few by principal components; many by their neighbours."""
        if isinstance(X, cls):
            return X
        rows, names = _drawn_rows(model), feature_names(model)
        drawn = features_of(model, X, rows)
        plain = len(names) <= 2 and model.metric != "precomputed"
        numbers = read_numbers(drawn) if plain else None
        if numbers is not None:
            titles = (names[0], names[1] if len(names) == 2 else "row")
            return cls(rows, np.column_stack([dense(numbers), rows])[:, :2], titles, "")
        coordinates = model.coordinates(drawn)
        if len(names) > _WIDE_COLUMNS and coordinates.shape[1] > 2 and len(rows) > 4 * _NEIGHBOURS:
            note = "Similar rows are drawn close together. The widths of the gaps mean little."
            return cls(rows, _embedding(coordinates), None, note)
        points, spread = _leading(coordinates, 2), coordinates.var(axis=0).sum()
        first, second = (
            f"direction {number} ({variance / (spread or 1):.0%} of the spread)"
            for number, variance in enumerate(points.var(axis=0), 1)
        )
        note = (
            "The columns are flattened onto the two directions in which the rows differ most, "
            "so clusters that overlap here may still be apart."
        )
        return cls(rows, points, (first, second), note)

    def at(self, rows: Ints) -> Floats:
        """The points of `rows`, which must be among those drawn."""
        return self.points[np.searchsorted(self.rows, rows)]


def some_rows(labels: Labels, count: int) -> Ints:
    """About `count` rows at random, or all. Every cluster gets a share, however small it is."""
    if len(labels) <= count:
        return np.arange(len(labels))
    sizes = np.bincount(labels)
    chances = count * (0.8 / len(labels) + 0.2 / (len(sizes) * sizes[labels]))
    chosen = np.random.default_rng(0).random(len(labels)) < chances
    chosen[np.unique(labels, return_index=True)[1]] = True
    return np.flatnonzero(chosen)


def suspect_pairs(model: Fitted, count: int = _DRAWN_PAIRS) -> Ints:
    """The positions of up to `count` pairs that are probably marked wrongly, the worst first."""
    worst = np.argsort(-model.suspicion_, kind="stable")[:count]
    return worst[model.suspicion_[worst] > SUSPECT]


def _drawn_rows(model: Fitted) -> Ints:
    parts = [some_rows(model.labels_, _DRAWN_ROWS), model.constraints_.pairs[suspect_pairs(model)]]
    if isinstance(model, FittedEnsemble):
        seen = model.representatives_
        parts.append(seen[some_rows(model.labels_[seen], _DRAWN_REPRESENTATIVES)])
    return np.unique(np.concatenate(parts, axis=None))


def _leading(coordinates: Floats, count: int) -> Floats:
    """`count` principal components, with zeros for those that have no spread."""
    points = np.zeros((len(coordinates), count))
    found = principal_components(coordinates, count)
    points[:, : found.shape[1]] = found
    return points


def _embedding(coordinates: Floats) -> Floats:
    points = _leading(coordinates, min(coordinates.shape[1], _EMBEDDED_AXES))
    near = Sample(points).neighbours(_NEIGHBOURS)
    return embed(near, points[:, :2], np.random.default_rng(0), _EPOCHS)
