"""The boundary around the optional protocols of constrained clusterers."""

import copy

import numpy as np
from numpy.random import Generator

from clustevo.errors import PluginError
from clustevo.kit.arrays import Bools, Ints, Labels, frozen_bools
from clustevo.kit.partitions import count_clusters
from clustevo.models.mixture import ClusterFit, ClusterModel
from clustevo.protocols.constrained import MaskClusterer, MaskDecoder, ModelClusterer
from clustevo.registry.guards import GuardedClusterer
from clustevo.values.groups import UnmetConstraintsError
from clustevo.values.sample import Sample


def checked_fit(
    clusterer: GuardedClusterer, sample: Sample, n_clusters: int, rng: Generator
) -> ClusterFit:
    """The clusterer's labels, with its model if it offers one."""
    if not isinstance(clusterer.component, ModelClusterer):
        return ClusterFit(clusterer.cluster(sample, n_clusters, rng))
    fit = clusterer.call(clusterer.component.fit_model, sample, n_clusters, rng)
    if not isinstance(fit, ClusterFit):
        raise _broken(clusterer, f"a ClusterFit from fit_model, not {type(fit).__name__}")
    labels = _checked_labels(clusterer, fit.labels, (len(sample),), n_clusters)
    if fit.model is not None and not _describes(fit.model, sample, n_clusters):
        raise _broken(
            clusterer,
            f"a finite model of {n_clusters} clusters over these columns",
        )
    return ClusterFit(labels, fit.model, tuple(map(str, fit.failures)))


def checked_decoder(
    clusterer: GuardedClusterer, sample: Sample, n_clusters: int, rng: Generator
) -> MaskDecoder:
    """From masks to partitions. Every mask gets a copy of `rng`, so only the mask matters."""
    if isinstance(clusterer.component, MaskClusterer):
        bind = clusterer.component.bind_masks
        decode = clusterer.call(bind, sample, n_clusters, copy.deepcopy(rng))

        def all_at_once(masks: Bools) -> Ints:
            labels = clusterer.call(decode, frozen_bools(masks))
            return _checked_labels(clusterer, labels, (len(masks), len(sample)), n_clusters)

        return all_at_once

    return lambda masks: np.array(
        [fit_mask(clusterer, sample, mask, n_clusters, rng)[1].labels for mask in masks]
    )


def fit_mask(
    clusterer: GuardedClusterer, sample: Sample, mask: Bools, n_clusters: int, rng: Generator
) -> tuple[Bools, ClusterFit]:
    """The mask that was used and its fit. One that the clusterer cannot meet keeps no pair."""
    kept = sample.with_constraints(sample.constraints.select(mask))
    try:
        return mask, checked_fit(clusterer, kept, n_clusters, copy.deepcopy(rng))
    except UnmetConstraintsError:
        if not mask.any():
            raise
    return fit_mask(clusterer, sample, np.zeros_like(mask), n_clusters, rng)


def _checked_labels(
    clusterer: GuardedClusterer, returned: object, shape: tuple[int, ...], n_clusters: int
) -> Labels:
    labels = clusterer.call(np.asarray, returned)
    if labels.shape != shape or labels.dtype.kind not in "iub":
        raise _broken(clusterer, f"integers of shape {shape}, not {labels.dtype} {labels.shape}")
    partitions = np.atleast_2d(labels).astype(np.int64, copy=False)
    if partitions.view(np.uint64).max() >= n_clusters:  # Read as unsigned, a negative one is huge.
        found = f"{labels.min()} to {labels.max()}"
        raise _broken(clusterer, f"labels from 0 to {n_clusters - 1}, not {found}")
    if (fewest := count_clusters(partitions).min()) < n_clusters:
        raise _broken(clusterer, f"{n_clusters} clusters, not {fewest}")
    return partitions.reshape(shape)


def _describes(model: object, sample: Sample, n_clusters: int) -> bool:
    if not isinstance(model, ClusterModel):
        return False
    try:
        with np.errstate(all="ignore"):
            scores = np.asarray(model.take(np.arange(n_clusters)).log_likelihoods(sample.X[:1]))
            shapes = scores.shape, np.shape(model.log_likelihoods(sample.X[:1]))
    except (ValueError, IndexError, TypeError):  # Its arrays do not fit each other or the columns.
        return False
    return set(shapes) == {(1, n_clusters)} and bool(np.isfinite(scores).all())


def _broken(clusterer: GuardedClusterer, expected: str) -> PluginError:
    return clusterer.fault(f"must return {expected}.")
