"""Spectral clustering whose directions are chosen with the help of constraints."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints
from clustevo_plugins.clusterers.spectral import Spectral, discretise, leading_eigenvectors

_SPARE_MODES = 6
_ENTRIES_PER_PAIR = 20


@attrs.frozen
class ConstrainedSpectral(Spectral):
    """Among the neighbour graph's slow modes, takes the blends that agree with the constraints.

    A constraint moves whole regions, never a single row. `trust` weighs the constraints against
    the graph.
    """

    uses_constraints: ClassVar[bool] = True

    trust: float = fields.real(1.0, low=0)

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        if len(sample) == 1 or not sample.constraints:
            return super().cluster_range(sample, cluster_counts, rng)
        graph, most = self.affinities(sample), max(cluster_counts)
        modes, groups = leading_eigenvectors(graph, _n_modes(most))
        degrees = graph.sum(axis=1)
        roughness = (1 - (modes * (graph @ modes)).sum(axis=0)).clip(1e-12)
        modes = modes * np.sqrt(degrees.sum())
        means = degrees @ modes / degrees.sum()
        links, votes, _ = sample.constraints.as_pairs(most).distinct_links()
        together, apart = (_products(modes - means, links, v.clip(0)) for v in (votes, -votes))
        partitions = []
        for count in cluster_counts:
            n_modes = min(_n_modes(count), len(means))
            # The more modes there are to blend, the more pairs it takes to tell them from chance.
            doubt = n_modes**2 / _ENTRIES_PER_PAIR
            agreement = together[0] / (together[1] + doubt) - apart[0] / (apart[1] + doubt)
            costs = np.diag(roughness / roughness[:n_modes].max()) - self.trust * agreement
            costs -= (1 + self.trust) * count * np.outer(means, means)  # The constant comes first.
            blends = np.linalg.eigh(costs[:n_modes, :n_modes])[1][:, :count]
            partitions.append(discretise(modes[:, :n_modes] @ blends, groups))
        return np.array(partitions)


def _n_modes(n_clusters: int) -> int:
    return 2 * n_clusters + _SPARE_MODES


def _products(modes: Floats, links: Ints, weights: Floats) -> tuple[Floats, float]:
    """How much each two modes go together across the links, and the links' total weight."""
    products = (modes[links[:, 0]].T * weights) @ modes[links[:, 1]]
    return (products + products.T) / 2, float(weights.sum())
