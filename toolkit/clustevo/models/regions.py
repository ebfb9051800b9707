"""Regions of the data around the rows that hints name, and the odds that they belong together.

A hint about a region's seed is taken to be about the whole region, as it is for the
super-instances of COBRAS (Van Craenendonck and others, 2018). Unlike there, a hint may be wrong:
it is weighed against the other hints and the neighbour graph.
"""

from typing import Self

import attrs
import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from clustevo.kit.agglomeration import Merges, agglomerate, pair_sums
from clustevo.kit.arrays import ABSENT, Floats, Ints, Labels
from clustevo.kit.centres import cluster_means, nearest_centres
from clustevo.kit.embedding import fuzzy_graph
from clustevo.kit.neighbours import distances_between
from clustevo.values.sample import Sample

MOST_NAMED_REGIONS, VOTE_LOG_ODDS = 300, 3.5
_LEAST_LOG_ODDS = -6.0  # Two must-links join groups however far apart.
_NEIGHBOURS, _AXES = 14, 50
_SMOOTHING_STEPS = 2
_SEEDING_TRIALS, _LLOYD_STEPS = 4, 6
_DISTANT_WEIGHT = 0.01  # The share of weight that is spread by distance, beside the graph's.


class SmoothedSample:
    """A sample's neighbour graph, and its rows each drawn to the mean of their surroundings.

    Attributes
    ----------
    graph, walk : The symmetric weights, and the same with each row summing to 1.
    components : The leading principal components, with a mean variance of 1.
    points : The components after a few steps of the walk.
    squared_lengths : Of the graph's edges, between `points`.
    """

    def __init__(self, sample: Sample) -> None:
        self.graph = fuzzy_graph(sample.neighbours(_NEIGHBOURS))
        self.walk = sparse.csr_array(self.graph / self.graph.sum(axis=1)[:, None])
        components = sample.principal_components(_AXES)
        if not components.size:  # All rows are the same.
            components = np.zeros((len(sample), 1))
        self.components = self.points = components / (components.std() or 1.0)
        for _ in range(_SMOOTHING_STEPS):
            self.points = self.walk @ self.points
        tails, heads = self.graph.tocoo().coords
        gaps = self.points[tails] - self.points[heads]
        self.squared_lengths = np.einsum("ij,ij->i", gaps, gaps) + 1e-12

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """That of a sample of two rows or more, computed once."""
        return sample.shared_geometry("smoothed", lambda: cls(sample))


@attrs.frozen(eq=False)
class Regions:
    """A partition of a sample into regions.

    Attributes
    ----------
    seeds : The row that stands for each region.
    of_row : Each row's region. The rows of a class of the partial labels seed one together.
    edges : (regions, regions) array: the share of the graph's weight between each two.
    votes : The same for the hints: must-links less cannot-links.
    """

    seeds: Ints
    of_row: Labels
    edges: Floats
    votes: Floats

    @classmethod
    def around_hints(cls, sample: Sample, n_more: int, rng: Generator) -> Self:
        """Divide a sample of two rows or more.

        Parameters
        ----------
        sample : The rows and their constraints.
        n_more : How many seeds to add, by k-means, where the named rows leave most room.
        rng : The source of all randomness.
        """
        smoothed, n_rows = SmoothedSample.of(sample), len(sample)
        links, votes, _ = sample.constraints.distinct_links()
        labelled, classes = sample.constraints.labelled_rows()
        keys = np.full(n_rows, ABSENT)
        keys[links.ravel()] = n_rows + links.ravel()
        keys[labelled] = classes
        named = np.unique(keys[keys >= 0])
        keys[~np.isin(keys, named[:MOST_NAMED_REGIONS])] = ABSENT
        added = _more_seeds(smoothed.points, np.flatnonzero(keys >= 0), n_more, rng)
        keys[added] = 2 * n_rows + added
        sources = np.flatnonzero(keys >= 0)
        keys, firsts, regions = np.unique(keys[sources], return_index=True, return_inverse=True)
        of_row = regions[_nearest_sources(smoothed, sources)]
        of_row[sources] = regions

        size, seeds = len(keys), sources[firsts]
        sums = pair_sums(of_row[links], votes, size)
        counts = np.bincount(of_row[labelled], minlength=size) * (keys < n_rows)
        sums -= np.minimum.outer(counts, counts)
        return cls(seeds, of_row, _edges(smoothed, of_row, seeds), sums)

    @classmethod
    def around_hints_alone(cls, sample: Sample) -> "tuple[Self, Merges] | None":
        """With no further seeds, and their merges, computed once; None if no hint names a row."""

        def compute() -> tuple[Self, Merges] | None:
            hints = sample.constraints
            if len(sample) < 2 or not (
                hints.distinct_links()[1].size or hints.labelled_rows()[0].size
            ):
                return None
            regions = cls.around_hints(sample, 0, np.random.default_rng(0))
            return regions, regions.merges()

        return sample.shared("regions", compute)

    @property
    def volumes(self) -> Floats:
        """Each region's share of the graph's weight."""
        return np.asarray(self.edges.sum(axis=1))

    def merges(self) -> Merges:
        """The regions' merges, the likeliest first. Their scores are those of `log_odds`."""
        edges, votes, volumes = self.edges.copy(), self.votes.copy(), self.volumes

        def scores_with(group: int) -> Floats:
            return log_odds(edges[group], votes[group], volumes[group], volumes)

        return agglomerate(scores_with, [volumes], [edges, votes])


def count_likely(merges: Merges) -> int:
    """How many of the merges, from the first on, are likeliest to be right together."""
    return int(np.append(0, merges.scores.cumsum()).argmax())


def log_odds(edges: Floats, votes: Floats, first: Floats, second: Floats) -> Floats:
    """A score, about the log-odds, that groups of volumes `first` and `second` are of one class.

    Most of a small group's edges leave it whatever its class, and yet it is seldom a class of its
    own. The coefficients are round numbers, from the middle of a wide range that scores alike.
    """
    smaller, larger = np.minimum(first, second), np.maximum(first, second)
    geometry = np.log(edges) - 1.7 * np.log(smaller) - 0.2 * np.log(larger) + 0.5
    return np.asarray(np.logaddexp(geometry, _LEAST_LOG_ODDS) + VOTE_LOG_ODDS * votes)


def _more_seeds(points: Floats, fixed: Ints, count: int, rng: Generator) -> Ints:
    """The rows nearest to the free centres of a k-means in which the `fixed` rows stay centres."""
    n_rows, n_fixed = len(points), len(fixed)
    count = min(count, n_rows - n_fixed)
    if count == 0:
        return fixed[:0]
    lengths = np.einsum("ij,ij->i", points, points)

    def squared_distances(centres: Floats) -> Floats:
        products = (centres**2).sum(axis=1)[:, None] - 2 * centres @ points.T
        return np.asarray((products + lengths).clip(1e-12))

    to_fixed = squared_distances(points[fixed]).min(axis=0, initial=4 * lengths.max() + 1)
    chosen, errors = [], to_fixed
    for _ in range(count):
        trials = rng.choice(n_rows, _SEEDING_TRIALS, p=errors / errors.sum())
        after = np.minimum(squared_distances(points[trials]), errors)
        best = after.sum(axis=1).argmin()
        chosen.append(trials[best])
        errors = after[best]
    centres = points[chosen]
    for _ in range(_LLOYD_STEPS):
        labels, errors = nearest_centres(points, centres)
        centres = cluster_means(points, np.where(errors <= to_fixed, labels, ABSENT), count)
    taken = list(fixed)
    for distances in squared_distances(centres):
        distances[taken] = np.inf
        taken.append(distances.argmin())
    return np.array(taken[n_fixed:])


def _nearest_sources(smoothed: SmoothedSample, sources: Ints) -> Ints:
    """For each row, the position in `sources` of the nearest one: along the graph, if it can be.

    Squared lengths make paths keep to dense places, as in Fermat distances.
    """
    points, graph = smoothed.points, smoothed.graph
    straight = nearest_centres(points, points[sources])[0]
    paths = sparse.csr_array(
        (smoothed.squared_lengths, graph.indices.astype(np.int32), graph.indptr.astype(np.int32)),
        graph.shape,
    )
    reached = dijkstra(paths, indices=sources, min_only=True, return_predecessors=True)[2]
    return np.where(reached >= 0, np.searchsorted(sources, reached), straight)


def _edges(smoothed: SmoothedSample, of_row: Labels, seeds: Ints) -> Floats:
    """Regions that no edge joins get a little weight, the more the nearer they are."""
    graph = smoothed.graph.tocoo()
    edges = pair_sums(of_row[np.column_stack(graph.coords)], graph.data, len(seeds))
    volumes = edges.sum(axis=1)
    centres = cluster_means(smoothed.points, of_row, len(seeds))
    gravity = np.outer(volumes, volumes) / (distances_between(centres, centres) + 1e-3) ** 4
    np.fill_diagonal(gravity, gravity.min())
    return np.asarray(edges / edges.sum() + _DISTANT_WEIGHT * gravity / gravity.sum())
