"""A model of the clusters, which says how well any row fits each of them."""

from typing import Self

import attrs
import numpy as np

from clustevo.kit.arrays import Floats, Ints, Labels, frozen_floats
from clustevo.kit.centres import cluster_means, nearest_centres
from clustevo.kit.neighbours import distances_between

_BLOCK_CELLS = 1 << 19


@attrs.frozen(eq=False)
class Mixture:
    """Bell-shaped clusters.

    Attributes
    ----------
    means : (clusters, axes) array of centres.
    offsets : What each cluster adds to a log-likelihood, for its share of rows and its volume.
    axes : (columns, axes) array that projects the rows first; or None.
    whiteners : (clusters, axes, axes) array that makes each cluster round; or None if they are.
    tail : The degrees of freedom of Student's t; or None for Gaussian tails.
    sharpness : Multiplies every log-likelihood. Below 1, it leaves more to the constraints.
    """

    means: Floats = attrs.field(converter=frozen_floats)
    offsets: Floats = attrs.field(converter=frozen_floats)
    axes: Floats | None = attrs.field(
        default=None, converter=attrs.converters.optional(frozen_floats)
    )
    whiteners: Floats | None = attrs.field(
        default=None, converter=attrs.converters.optional(frozen_floats)
    )
    tail: float | None = None
    sharpness: float = 1.0

    @classmethod
    def round(cls, X: Floats, labels: Labels, n_clusters: int) -> Self:
        """Round clusters of one spread about their means: the model behind k-means."""
        means = cluster_means(X, labels, n_clusters)
        spread = nearest_centres(X, means)[1].mean() / X.shape[1]
        least = 1e-9 * means.var(axis=0).mean()  # Rows may all lie on their centres.
        return cls(means, np.zeros(n_clusters), sharpness=1 / (float(max(spread, least)) or 1.0))

    def log_likelihoods(self, X: Floats) -> Floats:
        """A (rows, clusters) array, right up to one constant."""
        result = np.empty((len(X), len(self.means)))
        step = max(_BLOCK_CELLS // self.means.size, 256)
        for start in range(0, len(X), step):
            squared = self.squared_distances(X[start : start + step])
            result[start : start + step] = self.log_likelihoods_at(squared)
        return result

    def log_likelihoods_at(self, squared: Floats) -> Floats:
        """The log-likelihoods of rows at these squared Mahalanobis distances."""
        if self.tail is not None:
            squared = (self.tail + self.means.shape[1]) * np.log1p(squared / self.tail)
        return self.sharpness * (self.offsets - squared / 2)

    def squared_distances(self, X: Floats) -> Floats:
        """The squared Mahalanobis distance from each row to each cluster."""
        points = X if self.axes is None else X @ self.axes
        if self.whiteners is None:
            return distances_between(points, self.means) ** 2
        whitened = (points - self.means[:, None]) @ self.whiteners
        squared: Floats = np.einsum("kij,kij->ik", whitened, whitened)
        return squared

    def predict(self, X: Floats) -> Labels:
        """The likeliest cluster of each row."""
        return np.asarray(self.log_likelihoods(X).argmax(axis=1), np.int64)

    def seen_through(self, origin: Floats, axes: Floats) -> Self:
        """The model of `X`, given this one of `(X - origin) @ axes`."""
        combined = axes if self.axes is None else axes @ self.axes
        return attrs.evolve(self, means=self.means + origin @ combined, axes=combined)

    def take(self, clusters: Ints) -> Self:
        """The same model with its clusters in this order."""
        whiteners = None if self.whiteners is None else self.whiteners[clusters]
        return attrs.evolve(
            self, means=self.means[clusters], offsets=self.offsets[clusters], whiteners=whiteners
        )


@attrs.frozen(eq=False)
class ClusterFit:
    """A clusterer's labels, its model of those clusters, and why any attempts failed."""

    labels: Labels
    model: Mixture | None = None
    failures: tuple[str, ...] = attrs.field(default=(), converter=tuple)
