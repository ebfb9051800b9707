"""Carrying labels from some rows to any others."""

import math
from typing import NamedTuple, Self

import attrs
import numpy as np

from clustevo.kit.arrays import Floats, Ints, Labels, frozen_floats, frozen_ints
from clustevo.kit.centres import cluster_means, lloyd, nearest_centres
from clustevo.kit.neighbours import nearest
from clustevo.values.tags import tagged

_EXACT_POINTS = 1_000
_CELLS_PER_POINT = 3
_COINCIDENT = 1e-9  # As a share of the points' spread.


class Located(NamedTuple):
    """Each row's nearest point, and its distance from it."""

    homes: Ints
    distances: Floats


@tagged("Atlas")
@attrs.frozen(eq=False)
class NeighbourIndex:
    """Finds the nearest of `points`. Where they are many, it looks only around the nearest hub.

    A hub lists the points that have it among their three nearest, so a miss is rare and slight.
    """

    points: Floats = attrs.field(converter=frozen_floats)
    hubs: Floats = attrs.field(converter=frozen_floats)

    @classmethod
    def of(cls, points: Floats) -> Self:
        if len(points) <= _EXACT_POINTS:
            return cls(points, points[:0])
        return cls(points, lloyd(points, points[:: math.isqrt(len(points))], max_iterations=3)[1])

    def locate(self, X: Floats) -> Located:
        if not len(self.hubs):
            homes, squared = nearest_centres(X, self.points)
            return Located(homes, np.sqrt(squared))
        listed = nearest(self.points, self.hubs, _CELLS_PER_POINT).indices
        homes, squared = np.empty(len(X), np.int64), np.empty(len(X))
        hubs = np.unique(listed)
        cells = nearest_centres(X, self.hubs[hubs])[0].astype(np.int16)  # Which sorts by radix.
        rows_by_cell = np.split(np.argsort(cells, kind="stable"), np.bincount(cells).cumsum()[:-1])
        for hub, rows in zip(hubs, rows_by_cell, strict=False):
            if len(rows):
                candidates = np.flatnonzero(listed.ravel() == hub) // _CELLS_PER_POINT
                closest, squared[rows] = nearest_centres(X[rows], self.points[candidates])
                homes[rows] = candidates[closest]
        return Located(homes, np.sqrt(squared))


@tagged("Discriminant")
@attrs.frozen(eq=False)
class Discriminant:
    """Straight boundaries: a row goes to the cluster with the greatest linear score."""

    origin: Floats = attrs.field(converter=frozen_floats)
    slopes: Floats = attrs.field(converter=frozen_floats)
    intercepts: Floats = attrs.field(converter=frozen_floats)

    @classmethod
    def of(cls, X: Floats, labels: Labels) -> Self:
        """Fisher's rule, its covariance drawn towards a sphere where the rows are few."""
        origin, (n_rows, n_columns) = X.mean(axis=0), X.shape
        means = cluster_means(X - origin, labels, labels.max() + 1)
        residuals = X - origin - means[labels]
        sphere = (residuals.var() or 1.0) * (10 * n_columns / n_rows) ** 2
        covariance = residuals.T @ residuals / n_rows + sphere * np.eye(n_columns)
        slopes = np.linalg.solve(covariance, means.T)
        return cls(origin, slopes, -(means.T * slopes).sum(axis=0) / 2)

    def log_likelihoods(self, X: Floats) -> Floats:
        return np.asarray((X - self.origin) @ self.slopes + self.intercepts)

    def predict(self, X: Floats) -> Labels:
        return np.asarray(self.log_likelihoods(X).argmax(axis=1))


@tagged("Landmarks")
@attrs.frozen(eq=False)
class Landmarks:
    """Labelled points. A new row takes the label of the nearest, and so follows any shape.

    Where straight boundaries explain the labels better than neighbours do, as with overlapping
    clouds, the `discriminant` decides for every row that is not itself one of the points.
    """

    atlas: NeighbourIndex
    labels: Labels = attrs.field(converter=frozen_ints)
    discriminant: Discriminant | None = None

    @classmethod
    def of(cls, atlas: NeighbourIndex, labels: Labels, nearest_others: Ints) -> Self:
        discriminant = Discriminant.of(atlas.points, labels)
        straight_errors = (discriminant.predict(atlas.points) != labels).sum()
        neighbour_errors = (labels[nearest_others] != labels[:, None]).sum()
        return cls(atlas, labels, discriminant if straight_errors < neighbour_errors else None)

    def take(self, order: Ints) -> Self:
        """The same rule, in which cluster i is the old `order[i]`."""
        rule = self.discriminant
        if rule is not None:
            rule = Discriminant(rule.origin, rule.slopes[:, order], rule.intercepts[order])
        return type(self)(self.atlas, np.argsort(order)[self.labels], rule)

    def predict(self, X: Floats) -> Labels:
        return self.label(X, self.atlas.locate(X))

    def label(self, X: Floats, located: Located) -> Labels:
        """`predict`, for rows that have been located already."""
        labels = self.labels[located.homes]
        if self.discriminant is None:
            return labels
        known = located.distances <= _COINCIDENT * self.atlas.points.std(axis=0).max()
        return np.where(known, labels, self.discriminant.predict(X))
