"""The seven classical agglomerative linkages."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import fastcluster
import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import pdist, squareform

from clustevo import InputError, Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints
from clustevo.kit.neighbours import TREE_COLUMNS
from clustevo.kit.trees import cut
from clustevo_plugins.clusterers.hierarchy import Hierarchy

_METRICS = (
    "euclidean",
    "sqeuclidean",
    "cityblock",
    "chebyshev",
    "cosine",
    "correlation",
    "canberra",
    "braycurtis",
    "hamming",
    "jaccard",
)


@attrs.frozen
class _Linkage(Hierarchy):
    method: ClassVar[str]
    max_rows: ClassVar[int] = 30_000  # The distances take 3.6 GB there.

    metric: str = fields.choice(*_METRICS)

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        merges = sample.shared(self, lambda: self._merges(sample))
        return cut(merges, cluster_counts)

    def _merges(self, sample: Sample) -> Ints:
        if len(sample) == 1:
            return np.empty((0, 2), np.int64)
        merges = self._dendrogram(sample)[:, :2].astype(np.int64)
        # Dendrograms number each new cluster from n upwards, where `cut` wants one of its rows.
        rows = np.concatenate([np.arange(len(sample)), merges[:, 0]])
        while rows.max() >= len(sample):
            rows = rows[rows]
        return np.asarray(rows[merges])

    def _dendrogram(self, sample: Sample) -> Floats:
        distances = self._condensed_distances(sample)
        return np.asarray(fastcluster.linkage(distances, self.method, preserve_input=False))

    def _condensed_distances(self, sample: Sample) -> Floats:
        if self.metric == "euclidean" and sample.prefers_matrix:
            return squareform(sample.distances, checks=False)
        distances: Floats = pdist(sample.X, self.metric)  # type: ignore[call-overload]
        if np.isnan(distances).any():
            raise InputError(f"The {self.metric} distance is undefined for a zero or constant row.")
        return distances


@attrs.frozen
class _CentreLinkage(_Linkage):
    """Linkages between centres, which make sense only for Euclidean distances."""

    metric: str = fields.choice("euclidean")

    def _dendrogram(self, sample: Sample) -> Floats:
        if sample.given_distances is not None or sample.X.shape[1] > TREE_COLUMNS:
            return super()._dendrogram(sample)
        return np.asarray(fastcluster.linkage_vector(sample.X.copy(), self.method))


@attrs.frozen
class Single(_Linkage):
    """Single linkage: joins the clusters with the two nearest rows. It follows any shape."""

    method = "single"

    def _merges(self, sample: Sample) -> Ints:
        return sample.spanning_tree.edges if self.metric == "euclidean" else super()._merges(sample)


@attrs.frozen
class Complete(_Linkage):
    """Complete linkage: joins the clusters whose farthest rows are nearest."""

    method = "complete"


@attrs.frozen
class Average(_Linkage):
    """Average linkage (UPGMA): joins the clusters whose rows are nearest on average."""

    method = "average"


@attrs.frozen
class Weighted(_Linkage):
    """Weighted linkage (WPGMA): average linkage in which both halves of a cluster count alike."""

    method = "weighted"


@attrs.frozen
class Centroid(_CentreLinkage):
    """Centroid linkage (UPGMC): joins the clusters with the nearest means."""

    method = "centroid"


@attrs.frozen
class Median(_CentreLinkage):
    """Median linkage (WPGMC): centroid linkage in which both halves of a cluster count alike."""

    method = "median"


@attrs.frozen
class Ward(_CentreLinkage):
    """Ward's linkage: joins the clusters that add least to the squared error."""

    method = "ward"
