"""What the constrained clusterers share."""

from abc import ABC, abstractmethod
from typing import ClassVar

from numpy.random import Generator

from clustevo import ClusterFit, Sample
from clustevo.kit.arrays import Labels


class ConstrainedClusterer(ABC):
    """A clusterer that uses constraints and has a model."""

    uses_constraints: ClassVar[bool] = True

    @abstractmethod
    def fit_model(self, sample: Sample, n_clusters: int, rng: Generator) -> ClusterFit: ...

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        return self.fit_model(sample, n_clusters, rng).labels
