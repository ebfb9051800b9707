"""What the data itself says of a partition, whichever algorithm made it."""

import math
from typing import NamedTuple

import numpy as np

from clustevo.kit.arrays import Floats, Ints, Labels, frozen_ints
from clustevo.kit.centres import cluster_means, nearest_centres
from clustevo.kit.compiled import kernel
from clustevo.kit.gaussians import Gaussians, moments_of
from clustevo.values.sample import Sample

_NEIGHBOURS = 10
_COMPONENTS = 10
_CLEAR_GAP = 0.25  # In log length: a gap 28% wider than any inside the cluster.
_LUCKY_GAIN, _LUCKY_ROWS, _LUCKY_ISOLATION = 0.045, 1.5, 0.6
_THIN = 0.03

# The rows of the table that `_survey_edges` fills, one column a cluster.
_LEAK, _BORDER_EDGES, _BORDER_REACH, _WIDEST_INSIDE, _NARROWEST_GAP, _TREE_EDGES = range(6)


class Geometry(NamedTuple):
    """The evidence for one partition. Each figure counts every cluster alike, large or small.

    Attributes
    ----------
    valley : How much sparser the borders are than the clusters, from −1 to 1.
    isolation : How far each cluster is set off by a gap wider than any within it, from 0 to 1.
    likelihood : The gain per row of a Gaussian for each cluster over one for all, after BIC.
    shape : The share of rows that are held in place by neighbours though another mean is nearer.
    balance : The entropy of the clusters' sizes, from 0 to 1.
    worst_leak : The share of neighbour edges that leave the leakiest cluster.
    """

    valley: float = 0.0
    isolation: float = 0.0
    likelihood: float = 0.0
    shape: float = 0.0
    balance: float = 0.0
    worst_leak: float = 1.0


class Surveyor:
    """Measures the geometry of any number of partitions of one sample."""

    def __init__(self, sample: Sample) -> None:
        self._graph = graph = sample.graph(_NEIGHBOURS)
        n_neighbours = sample.neighbours(_NEIGHBOURS).indices.shape[1]
        closeness = 1 / np.arange(1, n_neighbours + 1)
        self._closeness = np.tile(closeness / closeness.sum(), len(sample))
        self._log_spacing = np.log(sample.spacing(_NEIGHBOURS - 2))
        self._log_lengths = np.log(graph.lengths)
        self._X = sample.principal_components(_COMPONENTS)
        self._moments = moments_of(self._X)
        self._one_gaussian = _log_volumes(Gaussians.fit(self._moments.sum(axis=0)[None]).pooled)

    def measure(self, labels: Labels) -> Geometry:
        """The evidence for canonical `labels`. One cluster has none."""
        sizes = np.bincount(labels)
        n_rows, n_clusters = len(labels), len(sizes)
        if n_clusters == 1:
            return Geometry()
        table = np.zeros((6, n_clusters))
        table[_WIDEST_INSIDE], table[_NARROWEST_GAP] = -np.inf, np.inf
        _survey_edges(
            frozen_ints(labels),
            self._graph.tails,
            self._graph.heads,
            self._log_lengths,
            self._log_spacing,
            self._closeness,
            table,
        )
        shares, leaks = sizes / n_rows, table[_LEAK] / sizes
        inside = np.bincount(labels, self._log_spacing) / sizes
        gaps = ((table[_NARROWEST_GAP] - table[_WIDEST_INSIDE]) / _CLEAR_GAP).clip(0, 1)
        in_one_piece = table[_TREE_EDGES] == sizes - 1
        substance = 1 - 1 / np.sqrt(np.minimum(sizes, n_rows - sizes))  # A lone row has none.
        entropy = -float(shares @ np.log(shares))
        means = cluster_means(self._X, labels, n_clusters)
        strays = (nearest_centres(self._X, means)[0] != labels).mean()
        return Geometry(
            valley=math.tanh((table[_BORDER_REACH] / table[_BORDER_EDGES] - inside).mean()),
            isolation=float((gaps * in_one_piece * substance).mean()),
            likelihood=math.asinh(self._gaussian_gain(labels, sizes) - entropy),
            shape=float(max(strays - leaks @ shares, 0)),
            balance=entropy / math.log(n_clusters),
            worst_leak=float(leaks.max()),
        )

    def beyond_chance(self, likelihood: float, isolation: float) -> float:
        """Positive if either figure is more than a split of one bell or one even box reaches.

        Cutting a box into hexagons gains 0.04 in likelihood, and cutting a bell loses.
        """
        spreads = self._X.std(axis=0)
        luck = _LUCKY_GAIN + _LUCKY_ROWS / len(self._X)
        if spreads[1:].max(initial=0) < _THIN * spreads[0]:  # On a line, chance leaves wide gaps.
            return likelihood - 2 * luck
        return max(likelihood - luck, isolation - _LUCKY_ISOLATION)

    def _gaussian_gain(self, labels: Labels, sizes: Ints) -> float:
        """The better of a covariance for each cluster and a common one."""
        n_rows, n_columns = self._X.shape
        fit = Gaussians.fit(cluster_means(self._moments, labels, len(sizes)) * sizes[:, None])
        price = (len(sizes) - 1) * (n_columns + 1) * math.log(n_rows) / (2 * n_rows)
        own = fit.shares @ _log_volumes(fit.covariances) + price * (n_columns + 2) / 2
        return float(self._one_gaussian - min(own, _log_volumes(fit.pooled) + price))


def _log_volumes(covariances: Floats) -> Floats:
    return np.asarray(np.linalg.slogdet(covariances)[1] / 2)


@kernel
def _survey_edges(
    labels: Labels,
    tails: Ints,
    heads: Ints,
    log_lengths: Floats,
    log_spacing: Floats,
    closeness: Floats,
    table: Floats,
) -> None:
    for edge in range(len(tails)):
        tail, head, length = tails[edge], heads[edge], log_lengths[edge]
        here, there, in_tree = labels[tail], labels[head], edge >= len(closeness)
        if here != there:
            reach = max(length, log_spacing[tail], log_spacing[head])
            for cluster in (here, there):
                table[_BORDER_EDGES, cluster] += 1
                table[_BORDER_REACH, cluster] += reach
                if in_tree and length < table[_NARROWEST_GAP, cluster]:
                    table[_NARROWEST_GAP, cluster] = length
            if not in_tree:
                table[_LEAK, here] += closeness[edge]
        elif in_tree:
            table[_TREE_EDGES, here] += 1
            table[_WIDEST_INSIDE, here] = length  # The tree's edges come in rising order.
