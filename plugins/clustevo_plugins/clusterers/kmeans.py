"""k-means."""

import attrs
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Labels
from clustevo.kit.centres import kmeans


@attrs.frozen
class KMeans:
    """Lloyd's k-means from greedy k-means++ seeds, for round clusters of similar spread."""

    n_starts: int = fields.integer(3, low=1)

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        return kmeans(sample.X, n_clusters, rng, self.n_starts)[0]
