"""Metric pairwise constrained k-means."""

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import ClusterFit, Mixture, Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.centres import cluster_means, kmeans, nearest_centres
from clustevo.kit.compiled import kernel
from clustevo_plugins.clusterers.constrained.base import ConstrainedClusterer
from clustevo_plugins.clusterers.constrained.neighbourhoods import Links
from clustevo_plugins.clusterers.constrained.pck_means import Arcs, starts

_LEAST_SPREAD = 1e-3  # As a share of a column's variance. It keeps the metric finite.


@attrs.frozen
class MPCKMeans(ConstrainedClusterer):
    """PCK-means that learns a weight for each column, and prices a violated pair by its length.

    A split must-link costs its squared length, and a joined cannot-link what it falls short of the
    farthest pair's, both times `penalty`. This is the paper's variant with one diagonal metric for
    all clusters. `closure` and `n_starts` are as in PCK-means. The farthest pair is approximate:
    the row farthest from the mean, and the row farthest from that.

    References
    ----------
    Bilenko, Basu and Mooney (2004), "Integrating constraints and metric learning in
    semi-supervised clustering".
    """

    penalty: float = fields.real(1.0, low=0)
    n_starts: int = fields.integer(3, low=1)
    max_iterations: int = fields.integer(50, low=1)
    closure: str = fields.choice("auto", "always", "never")

    def fit_model(self, sample: Sample, n_clusters: int, rng: Generator) -> ClusterFit:
        X = sample.X
        blind, plain, _ = kmeans(X, n_clusters, rng, self.n_starts)
        links = Links.of(sample, blind, self.closure, rng)
        arcs = Arcs.of(links, len(X))
        runs = (self._run(X, centres, links, arcs, rng) for centres in starts(X, links, plain))
        labels, units, _ = min(runs, key=lambda run: run[2])
        model = Mixture.round(X / units, labels, n_clusters)
        return ClusterFit(labels, attrs.evolve(model, axes=np.diag(1 / units)))

    def _run(
        self, X: Floats, centres: Floats, links: Links, arcs: Arcs, rng: Generator
    ) -> tuple[Labels, Floats, float]:
        """The labels, each column's unit, and the objective up to a constant and a factor."""
        weights, must = self.penalty * abs(links.votes), links.votes > 0
        floor = np.where(np.ptp(X, axis=0) > 0, _LEAST_SPREAD * X.var(axis=0), 1)
        labels, units = nearest_centres(X, centres)[0], np.ones(X.shape[1])
        for iteration in range(self.max_iterations):
            points, before = X / units, labels
            widest = _farthest_gap(points) ** 2
            lengths = _squared_lengths(points, links.ends)
            prices = weights * np.where(must, lengths, (lengths - widest.sum()).clip(max=0))
            # Linked rows hold each other where an earlier metric put them, so also try afresh.
            scaled, least = centres / units, np.inf
            for start in (before, nearest_centres(points, scaled)[0]):
                found, errors = arcs.assign(points, scaled, prices, start, rng)
                if (cost := errors.sum() + abs(prices[links.violated(found)]).sum()) < least:
                    labels, least = found, cost
            centres = cluster_means(X, labels, len(centres))

            paid = weights * links.violated(labels)
            split, joined = (_squared_gaps(X, links.ends, paid * side) for side in (must, ~must))
            shortfall = (paid[~must].sum() * widest * units**2 - joined).clip(0)
            scatter = ((X - centres[labels]) ** 2).sum(axis=0)
            units = np.sqrt(np.maximum((scatter + split + shortfall) / len(X), floor))
            if iteration and np.array_equal(before, labels):
                break
        return labels, units, float(np.log(units).sum())


def _farthest_gap(points: Floats) -> Floats:
    first = points[nearest_centres(points, points.mean(axis=0)[None])[1].argmax()]
    return np.asarray(points[nearest_centres(points, first[None])[1].argmax()] - first)


@kernel
def _squared_lengths(X: Floats, ends: Ints) -> Floats:
    lengths = np.zeros(len(ends))
    for link in range(len(ends)):
        for column in range(X.shape[1]):
            lengths[link] += (X[ends[link, 0], column] - X[ends[link, 1], column]) ** 2
    return lengths


@kernel
def _squared_gaps(X: Floats, ends: Ints, weights: Floats) -> Floats:
    """For each column, the weighted sum over the links."""
    sums = np.zeros(X.shape[1])
    for link in np.flatnonzero(weights):
        for column in range(X.shape[1]):
            sums[column] += (
                weights[link] * (X[ends[link, 0], column] - X[ends[link, 1], column]) ** 2
            )
    return sums
