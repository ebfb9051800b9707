"""What a clusterer may offer `ConstrainedClustering` beyond `cluster`."""

from collections.abc import Callable
from typing import Protocol, TypeAlias, runtime_checkable

from numpy.random import Generator

from clustevo.kit.arrays import Bools, Ints
from clustevo.models.mixture import ClusterFit
from clustevo.protocols.components import Clusterer
from clustevo.values.sample import Sample

MaskDecoder: TypeAlias = Callable[[Bools], Ints]
"""A (masks, pairs) array of the pairs to keep in, a (masks, rows) array of labels out."""


@runtime_checkable
class ModelClusterer(Clusterer, Protocol):
    """A clusterer with a model, from which predictions and probabilities then come."""

    def fit_model(self, sample: Sample, n_clusters: int, rng: Generator) -> ClusterFit:
        """Cluster the rows, and model the clusters.

        Parameters
        ----------
        sample, n_clusters, rng : As for `cluster`.

        Returns
        -------
        The labels that `cluster` gives, from 0 to `n_clusters` − 1, and the model of them.
        """


@runtime_checkable
class MaskClusterer(Clusterer, Protocol):
    """A clusterer that tries a whole population of masks over the constraints in one call."""

    def bind_masks(self, sample: Sample, n_clusters: int, rng: Generator) -> MaskDecoder:
        """Do once the work that all masks share.

        Parameters
        ----------
        sample, n_clusters, rng : As for `cluster`.

        Returns
        -------
        A function from a (masks, pairs) array of the pairs to keep, to a (masks, rows) array. Each
        mask must give what `cluster` gives with those pairs and a generator like `rng`.
        """
