"""Constrained vector quantization error: CVQE (Davidson and Ravi, 2005) and its linear-time
relative LCVQE (Pelleg and Baras, 2007).
"""

from abc import abstractmethod
from functools import partial

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import ClusterFit, MaskDecoder, Mixture, Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Bools, Floats, Ints
from clustevo.kit.centres import fill_empty, kmeans
from clustevo_plugins.clusterers.constrained.base import ConstrainedClusterer
from clustevo_plugins.clusterers.constrained.cvqe_steps import (
    LINEAR,
    PAIRS,
    SEQUENTIAL,
    Pairs,
    Runs,
    Scratch,
    Start,
    advance,
)

_WORK_PER_CALL = 200_000_000  # Multiplications: a call returns soon enough to heed Ctrl-C.


@attrs.frozen(kw_only=True)
class _Quantizer(ConstrainedClusterer):
    n_starts: int = fields.integer(3, low=1)
    max_iterations: int = fields.integer(30, low=1)

    @property
    @abstractmethod
    def _variant(self) -> int: ...

    def fit_model(self, sample: Sample, n_clusters: int, rng: Generator) -> ClusterFit:
        every_pair = np.ones((1, len(sample.constraints)), bool)
        labels = self.bind_masks(sample, n_clusters, rng)(every_pair)[0]
        return ClusterFit(labels, Mixture.round(sample.X, labels, n_clusters))

    def bind_masks(self, sample: Sample, n_clusters: int, rng: Generator) -> MaskDecoder:
        """Every mask starts from the same centres: those of plain k-means."""
        return self.bind_centres(sample, kmeans(sample.X, n_clusters, rng, self.n_starts)[1])

    def bind_centres(self, sample: Sample, centres: Floats) -> MaskDecoder:
        """Like `bind_masks`, from the given (clusters, columns) starting centres."""
        X, n_given, n_clusters = sample.X, len(sample.constraints), len(centres)
        if centres.shape[1:] != X.shape[1:] or not 0 < n_clusters <= len(X):
            raise ValueError(f"Centres of shape {centres.shape} do not fit rows of {X.shape}.")
        hints = sample.constraints.as_pairs(n_clusters)
        ends = np.sort(hints.pairs, axis=1)
        order = np.flatnonzero((ends[:, 0] < ends[:, 1]) & (hints.weights > 0))
        if self._variant == SEQUENTIAL:
            order = order[np.argsort(ends[order, 1], kind="stable")]
        columns, pairs = X.T.copy(), Pairs(ends[order], hints.must[order], hints.weights[order])
        work = n_clusters * (X.size + len(order) * n_clusters)
        n_steps = max(_WORK_PER_CALL // work, 1)

        start = Start.of(X, columns, centres)
        run = partial(
            advance, X, columns, pairs, start, self._variant, self.max_iterations, n_steps
        )

        def decode(masks: Bools) -> Ints:
            kept = np.ones((len(masks), len(hints)), bool)
            kept[:, :n_given] = masks
            kept, runs = kept.take(order, axis=1), Runs.of(len(masks), start)
            scratch = Scratch.of(len(X), len(order), n_clusters, X.shape[1])
            while not run(kept, runs, scratch):
                pass
            if np.count_nonzero(runs.sizes) < runs.sizes.size:
                for labels, means in zip(runs.labels, runs.centres, strict=True):
                    fill_empty(labels, ((X - means[labels]) ** 2).sum(axis=1), n_clusters)
            return runs.labels

        return decode


@attrs.frozen
class CVQE(_Quantizer):
    """k-means in which a violated pair costs the squared distance between two centres.

    `assignment="pairs"` tries every placement of each violated pair. With `"sequential"` each row
    in turn takes the nearest centre that violates nothing, or else the least penalty.
    """

    assignment: str = fields.choice("pairs", "sequential")

    @property
    def _variant(self) -> int:
        return PAIRS if self.assignment == "pairs" else SEQUENTIAL


@attrs.frozen
class LCVQE(_Quantizer):
    """A CVQE that tries only the nearest centres for a violated pair, and prices it by its rows."""

    @property
    def _variant(self) -> int:
        return LINEAR
