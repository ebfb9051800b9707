"""Spectral clustering whose directions are chosen with the help of constraints."""

import itertools
from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np
from numpy.random import Generator
from scipy.linalg import eigh

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.agglomeration import agglomerate, pair_sums
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.centres import cluster_means, fill_empty, kmeans, lloyd
from clustevo.kit.trees import cut
from clustevo.models.constraint_likelihood import ConstraintLikelihood
from clustevo_plugins.clusterers.spectral import Spectral, leading_eigenvectors

_MODE_COUNTS, _ROWS_PER_MODE = (60, 100, 160), 4
_AXES, _WHITENING, _LINEAR_WEIGHT = 50, 0.6, 1.5
_PRIOR_MUST_LINKS, _PRIOR_CANNOT_LINKS = 1.5, 4.0  # For each feature.
_GROUPS_PER_CLUSTER = 3
_LLOYD_STEPS = 3
_CLASSES_PARTED = 20  # The others that each class of the partial labels is cannot-linked to.


@attrs.frozen
class ConstrainedSpectral(Spectral):
    """Clusters along the directions in which must-linked rows agree and other rows differ.

    The directions blend the neighbour graph's slow modes with the principal components, so they
    follow any shape. A constraint moves whole regions, never a single row. `trust` multiplies the
    weight of every constraint.

    This is discriminant analysis with the within-class scatter taken from must-links, as in
    relevant component analysis (Bar-Hillel and others, 2005), but on graph features too, and with
    that scatter drawn towards a sphere when the must-links are few.
    """

    uses_constraints: ClassVar[bool] = True
    scan_limit: ClassVar[int] = 1

    trust: float = fields.real(1.0, low=0)

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        if len(sample) == 1 or not sample.constraints:
            return super().cluster_range(sample, cluster_counts, rng)
        pairs = sample.constraints.as_pairs(min(max(cluster_counts), _CLASSES_PARTED))
        links, votes, _ = pairs.distinct_links()
        votes = self.trust * votes.clip(-1, 1)
        likelihood, partitions = ConstraintLikelihood.of(sample.constraints), {}
        # Counts within a factor of two share their directions and their tree.
        for _, octave in itertools.groupby(sorted(cluster_counts), lambda k: (k - 1).bit_length()):
            counts = list(octave)
            points = _discriminants(
                self._features(sample, counts[-1]), links, votes, counts[-1] + 1
            )
            # Angles suit clusters of like sizes, and lengths a small cluster beside a large one.
            angles = np.column_stack([points, np.full(len(points), 0.5)])
            angles /= np.linalg.norm(angles, axis=1, keepdims=True)
            found = [_partitions(each, links, votes, counts, rng) for each in (angles, points)]
            for count, rivals in zip(counts, np.stack(found, axis=1), strict=True):
                partitions[count] = rivals[likelihood.log_ratios(rivals).argmax()]
        return np.array([partitions[count] for count in cluster_counts])

    def _features(self, sample: Sample, n_clusters: int) -> Floats:
        """Partly whitened principal components, and modes that count for less the rougher."""
        wanted = next((n for n in _MODE_COUNTS if n >= 3 * n_clusters + 24), _MODE_COUNTS[-1])
        n_modes = min(wanted, max(len(sample) // _ROWS_PER_MODE, n_clusters), len(sample))
        key = "modes", self.n_neighbours, self.scale_neighbour, n_modes
        modes, roughness = sample.shared_geometry(key, lambda: self._modes(sample, n_modes))
        modes = modes / np.sqrt(roughness + roughness[min(n_clusters, len(roughness) - 1)])
        components = sample.principal_components(_AXES)
        components = components / components.std(axis=0).clip(1e-300) ** _WHITENING
        return np.column_stack([_LINEAR_WEIGHT * _unit(components), _unit(modes)])

    def _modes(self, sample: Sample, count: int) -> tuple[Floats, Floats]:
        graph = self.affinities(sample)
        modes = leading_eigenvectors(graph, count)[0]
        return modes - modes.mean(axis=0), (1 - (modes * (graph @ modes)).sum(axis=0)).clip(1e-12)


def _unit(points: Floats) -> Floats:
    """At a mean squared length of 1."""
    return np.asarray(points / (np.sqrt((points**2).sum() / len(points)) or 1.0))


def _discriminants(features: Floats, links: Ints, votes: Floats, count: int) -> Floats:
    """The rows along `count` directions, each scaled by how well it parts the classes."""
    n_rows, width = features.shape
    gaps = (features[links[:, 0]] - features[links[:, 1]]) / np.sqrt(2)
    must, cannot = votes.clip(0), (-votes).clip(0)
    total, within = features.T @ features / n_rows, (gaps.T * must) @ gaps
    variance = (within.trace() + total.trace() / 2 + 1e-12) / (must.sum() + 1)
    within += _PRIOR_MUST_LINKS * variance * np.eye(width)
    within /= must.sum() + _PRIOR_MUST_LINKS * width
    prior = _PRIOR_CANNOT_LINKS * width
    between = ((gaps.T * cannot) @ gaps + prior * total) / (cannot.sum() + prior)
    ratios, directions = eigh(between, within)
    scales = np.sqrt((1 - 1 / ratios[-count:].clip(1)).clip(0.01))
    return _unit(features @ (directions[:, -count:] * scales))


def _partitions(
    points: Floats, links: Ints, votes: Floats, counts: list[int], rng: Generator
) -> list[Labels]:
    """k-means, started from many small groups merged by Ward's cost and the hints between them."""
    n_groups = min(_GROUPS_PER_CLUSTER * counts[-1], len(points))
    groups = kmeans(points, n_groups, rng)[0]
    fill_empty(groups, np.zeros(len(points)), n_groups)
    shares = np.bincount(groups) / len(points)
    sums = cluster_means(points, groups, n_groups) * shares[:, None]
    surplus = pair_sums(groups[links], votes, n_groups) - 2 * votes.sum() * np.outer(shares, shares)
    surplus /= abs(votes).sum() + n_groups

    def scores_with(group: int) -> Floats:
        gaps = sums / shares[:, None] - sums[group] / shares[group]
        cost = (gaps**2).sum(axis=1) * shares * shares[group] / (shares + shares[group])
        return np.asarray(surplus[group] - cost)

    merges = agglomerate(scores_with, [shares, sums], [surplus]).groups
    partitions = []
    for count, start in zip(counts, cut(merges, counts)[:, groups], strict=True):
        labels = lloyd(points, cluster_means(points, start, count), _LLOYD_STEPS)[0]
        partitions.append(labels if np.bincount(labels, minlength=count).all() else start)
    return partitions
