"""Criteria of how a partition cuts the neighbour graph."""

from typing import ClassVar

import attrs
import numpy as np

from clustevo import Evidence, Objective
from clustevo.kit import fields
from clustevo.kit.arrays import Labels
from clustevo.kit.centres import cluster_means, nearest_centres
from clustevo_plugins.fitness.criterion import criterion

_LEAST_CONDUCTANCE = 0.003  # Keeps the logarithm of a perfect cut finite.
_COMPONENTS = 10


@attrs.frozen
class Modularity:
    """Minus the share of the neighbour graph's weight within clusters, beyond that of chance.

    References
    ----------
    Newman and Girvan (2004), "Finding and evaluating community structure in networks".
    """

    n_neighbours: int = fields.integer(10, low=1)

    def bind(self, evidence: Evidence) -> Objective:
        sample = evidence.need_sample("modularity")

        def merit(labels: Labels) -> float:
            network = sample.network(self.n_neighbours)
            volumes = np.bincount(labels, network.volumes)
            total = volumes.sum()
            return float(1 - network.leaks(labels).sum() / total - volumes @ volumes / total**2)

        return criterion(merit, len(sample))


@attrs.frozen
class Conductance:
    """The logarithm of the share of its edges' weight that the leakiest cluster loses to others.

    References
    ----------
    Kannan, Vempala and Vetta (2004), "On clusterings: good, bad and spectral".
    """

    n_neighbours: int = fields.integer(10, low=1)

    def bind(self, evidence: Evidence) -> Objective:
        sample = evidence.need_sample("conductance")

        def merit(labels: Labels) -> float:
            network = sample.network(self.n_neighbours)
            shares = network.leaks(labels) / np.bincount(labels, network.volumes).clip(1e-300)
            return -float(np.log(shares.max() + _LEAST_CONDUCTANCE))

        return criterion(merit, len(sample))


@attrs.frozen
class Shape:
    """Minus the share of rows that neighbours hold in place though another mean is nearer.

    That is the share of rows nearer another cluster's mean, less the share of the neighbour graph
    that is cut, or else 0. It speaks for bent clusters that no centres would give.
    """

    auxiliary: ClassVar[bool] = True

    n_neighbours: int = fields.integer(10, low=1)

    def bind(self, evidence: Evidence) -> Objective:
        sample = evidence.need_sample("shape")
        X = sample.principal_components(_COMPONENTS)

        def merit(labels: Labels) -> float:
            network = sample.network(self.n_neighbours)
            strays = nearest_centres(X, cluster_means(X, labels, labels.max() + 1))[0] != labels
            return float(
                max(strays.mean() - network.leaks(labels).sum() / network.volumes.sum(), 0)
            )

        return criterion(merit, len(sample))
