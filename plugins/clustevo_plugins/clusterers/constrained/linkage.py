"""Merging the regions around the rows that hints name."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import BeliefNetwork, Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Ints, Labels
from clustevo.kit.centres import fill_empty
from clustevo.kit.trees import cut
from clustevo.models.regions import Regions, SmoothedSample
from clustevo_plugins.clusterers.constrained.gmm.shapes import Shape, estimate
from clustevo_plugins.clusterers.hierarchy import Hierarchy

_SEEDS_PER_CLUSTER = 3
_LEAST_VOTE = 0.01
_NAMED_ROW_WEIGHT = 6.0
_SHAPE, _VOTE_WEIGHT = Shape(roundness=0.1, sharpness=0.15), 0.7


@attrs.frozen
class ConstrainedLinkage(Hierarchy):
    """Spreads each hint over the region around its rows, and merges the regions.

    It suits a few hints about typical rows: partial labels, and the answers to `suggest`.
    `n_iterations` rounds of EM then move the borders.
    """

    uses_constraints: ClassVar[bool] = True
    scan_limit: ClassVar[int] = 1

    n_iterations: int = fields.integer(4, low=0)

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        if len(sample) == 1:
            return np.zeros((len(cluster_counts), 1), np.int64)
        named = Regions.around_hints_alone(sample)
        n_named = len(named[0].seeds) if named else 0
        partitions = []
        for count in cluster_counts:
            if named and count <= n_named:
                regions, merges = named
            else:
                regions = Regions.around_hints(sample, _SEEDS_PER_CLUSTER * count, rng)
                merges = regions.merges()
            labels = cut(merges.groups, [min(count, len(regions.seeds))])[0][regions.of_row]
            fill_empty(labels, np.zeros(len(labels)), count)
            partitions.append(self._refined(sample, labels))
        return np.array(partitions)

    def _refined(self, sample: Sample, labels: Labels) -> Labels:
        """EM in which Gaussians and the neighbours' votes place each row. Its own hints do not."""
        smoothed, n_clusters = SmoothedSample.of(sample), labels.max() + 1
        weights = np.ones((len(sample), 1))
        weights[sample.constraints.named_rows()] = _NAMED_ROW_WEIGHT
        network = BeliefNetwork(sample.constraints, len(sample), n_clusters)
        probabilities = np.eye(n_clusters)[labels]
        for _ in range(self.n_iterations):
            weighted = probabilities * weights / weights.mean()
            gaussians = estimate(smoothed.components, _SHAPE, weighted, np.ones_like(weighted))
            votes = smoothed.walk @ weighted
            log_votes = _VOTE_WEIGHT * np.log(votes / votes.sum(axis=1)[:, None] + _LEAST_VOTE)
            log_likelihoods = gaussians.log_likelihoods(smoothed.components) + log_votes
            moved = log_likelihoods.argmax(axis=1)
            if not np.bincount(moved, minlength=n_clusters).all():
                break
            labels, probabilities = moved, network.sweep(log_likelihoods)
        return labels
