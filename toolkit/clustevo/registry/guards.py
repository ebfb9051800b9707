"""The boundary around components: what they return is checked here, under their name."""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.random import Generator

from clustevo.errors import PluginError
from clustevo.kit.arrays import Ints, Labels
from clustevo.kit.neighbours import nearest
from clustevo.kit.partitions import canonical
from clustevo.protocols.components import (
    Clusterer,
    FitnessFunction,
    Objective,
    Optimizer,
    Perturber,
    RangeClusterer,
    Traits,
    traits,
)
from clustevo.values.evidence import Evidence
from clustevo.values.sample import Sample
from clustevo.values.search import SearchResult, SearchSpace


@attrs.frozen
class GuardedPerturber:
    name: str
    component: Perturber

    def perturb(self, sample: Sample, rng: Generator) -> Sample:
        return self.component.perturb(sample, rng)


@attrs.frozen
class GuardedClusterer:
    name: str
    component: Clusterer

    @property
    def traits(self) -> Traits:
        return traits(self.component)

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        return self.checked(self.component.cluster(sample, n_clusters, rng), sample, n_clusters)

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        if not isinstance(self.component, RangeClusterer):
            return np.array([self.cluster(sample, count, rng) for count in cluster_counts])
        partitions = self.component.cluster_range(sample, cluster_counts, rng)
        pairs = zip(partitions, cluster_counts, strict=True)
        return np.array([self.checked(labels, sample, count) for labels, count in pairs])

    def checked(self, returned: object, sample: Sample, n_clusters: int) -> Labels:
        """Canonical labels for every row: noise joins the nearest cluster."""
        labels = np.asarray(returned)
        if labels.shape != (len(sample),) or labels.dtype.kind not in "iub":
            raise PluginError(
                f"The clusterer {self.name!r} must return {len(sample)} integer labels, "
                f"not {labels.dtype} of shape {labels.shape}."
            )
        labels = canonical(labels)
        noise = labels < 0
        if noise.any():
            closest = nearest(sample.X[noise], sample.X[~noise], 1).indices[:, 0]
            labels[noise] = labels[~noise][closest]
        return canonical(labels)


@attrs.frozen
class GuardedFitness:
    name: str
    component: FitnessFunction

    def bind(self, evidence: Evidence) -> Objective:
        return self.component.bind(evidence)


@attrs.frozen
class GuardedOptimizer:
    name: str
    component: Optimizer

    def minimize(self, objective: Objective, space: SearchSpace, rng: Generator) -> SearchResult:
        return self.component.minimize(objective, space, rng)
