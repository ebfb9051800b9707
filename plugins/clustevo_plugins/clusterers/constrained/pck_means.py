"""Pairwise constrained k-means."""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import attrs
import numpy as np
from numpy.random import Generator
from scipy import sparse

from clustevo import ClusterFit, Mixture, Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.centres import cluster_means, fill_empty, kmeans, nearest_centres
from clustevo.kit.compiled import kernel
from clustevo_plugins.clusterers.constrained.base import ConstrainedClusterer
from clustevo_plugins.clusterers.constrained.neighbourhoods import Links


@attrs.frozen
class PCKMeans(ConstrainedClusterer):
    """k-means that pays a fixed price for each violated pair, given or entailed.

    The pairs are closed under transitivity, and the sets of rows that must-links connect give the
    starting centres. The paper assumes true pairs, so both steps are left out if the pairs
    contradict each other or, with `closure="auto"`, if over a tenth are estimated to be wrong.

    It departs from the paper in three ways. A second run starts from the best of `n_starts` runs
    of k-means, and the lower objective wins; if that k-means violates no pair, it is the answer.
    The price is `penalty` times its mean squared error, so that it does not depend on the data's
    units. The sets are picked by weighted farthest-first traversal, as in MPCK-means, and not by
    size alone.

    References
    ----------
    Basu, Banerjee and Mooney (2004), "Active semi-supervision for pairwise constrained
    clustering".
    """

    penalty: float = fields.real(1.0, low=0)
    n_starts: int = fields.integer(3, low=1)
    max_iterations: int = fields.integer(100, low=1)
    tolerance: float = fields.real(1e-4, low=0)
    closure: str = fields.choice("auto", "always", "never")

    def fit_model(self, sample: Sample, n_clusters: int, rng: Generator) -> ClusterFit:
        X = sample.X
        blind, centres, error = kmeans(X, n_clusters, rng, self.n_starts)
        if not sample.constraints.as_pairs(n_clusters).violated(blind).any():
            return ClusterFit(blind, Mixture.round(X, blind, n_clusters))
        links = Links.of(sample, blind, self.closure, rng)
        prices, arcs = links.votes * self.penalty * error / len(X), Arcs.of(links, len(X))

        def run(centres: Floats) -> tuple[Labels, float]:
            labels, objective = nearest_centres(X, centres)[0], math.inf
            for _ in range(self.max_iterations):
                before = labels
                labels, errors = arcs.assign(X, centres, prices, before, rng)
                previous = objective
                objective = errors.sum() + abs(prices[links.violated(labels)]).sum()
                if objective >= previous * (1 - self.tolerance):
                    break
                centres = cluster_means(X, labels, n_clusters)
            return labels, objective

        labels, _ = min(map(run, starts(X, links, centres)), key=lambda ended: ended[1])
        return ClusterFit(labels, Mixture.round(X, labels, n_clusters))


def starts(X: Floats, links: Links, kmeans_centres: Floats) -> Iterator[Floats]:
    """The centres that runs start from."""
    if (seeds := links.seeds(X, len(kmeans_centres))) is not None:
        yield seeds
    yield kmeans_centres


class Arcs(NamedTuple):
    """Each link from both its ends, sorted so that the arcs of one row lie side by side."""

    rows: Ints  # Those that have any.
    starts: Ints
    partners: Ints
    links: Ints

    @classmethod
    def of(cls, links: Links, n_rows: int) -> Self:
        tails = links.ends.ravel()
        by_row = sparse.csc_array(
            (np.ones(len(tails), bool), tails, np.arange(len(tails) + 1)), (n_rows, len(tails))
        ).tocsr()
        starts, order = by_row.indptr.astype(np.int64), by_row.indices.astype(np.int64)
        return cls(np.flatnonzero(np.diff(starts)), starts, tails[order ^ 1], order // 2)

    def assign(
        self, X: Floats, centres: Floats, prices: Floats, before: Labels, rng: Generator
    ) -> tuple[Labels, Floats]:
        """Each row's cheapest cluster, in random turns, and its squared distance from the centre.

        A link's price is paid if it is violated. That of a cannot-link is given as negative.
        """
        labels, errors = nearest_centres(X, centres)
        labels[self.rows] = before[self.rows]
        scratch = np.empty(len(centres))
        _assign(X, centres, rng.permutation(self.rows), self, prices, scratch, labels, errors)
        fill_empty(labels, errors, len(centres))
        return labels, errors


@kernel
def _assign(
    X: Floats,
    centres: Floats,
    turns: Ints,
    arcs: Arcs,
    prices: Floats,
    costs: Floats,
    labels: Labels,
    errors: Floats,
) -> None:
    """`errors` comes in as the squared distance from the nearest centre."""
    for row in turns:
        costs[:] = 0.0
        for arc in range(arcs.starts[row], arcs.starts[row + 1]):
            costs[labels[arcs.partners[arc]]] -= prices[arcs.links[arc]]
        least, floor, own = np.inf, errors[row], labels[row]
        for turn in range(len(centres)):
            cluster = (own + turn) % len(centres)  # Its own comes first, and keeps it in a tie.
            if floor + costs[cluster] < least:
                error = 0.0
                for column in range(X.shape[1]):
                    error += (X[row, column] - centres[cluster, column]) ** 2
                if error + costs[cluster] < least:
                    labels[row], errors[row], least = cluster, error, error + costs[cluster]
