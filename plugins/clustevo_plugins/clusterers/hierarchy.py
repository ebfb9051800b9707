"""What the clusterers that give every k at once have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from numpy.random import Generator

from clustevo import Sample
from clustevo.kit.arrays import Ints, Labels


class Hierarchy(ABC):
    """A clusterer for which one number of clusters is a range of length one."""

    __slots__ = ()

    @abstractmethod
    def cluster_range(
        self, sample: Sample, cluster_counts: Sequence[int], rng: Generator
    ) -> Ints: ...

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        labels: Labels = self.cluster_range(sample, [n_clusters], rng)[0]
        return labels
