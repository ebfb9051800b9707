"""A model of the clusters, which says how well any row fits each of them."""

from typing import Protocol, Self, runtime_checkable

import attrs
import numpy as np
from numpy.typing import ArrayLike

from clustevo.kit.arrays import Floats, Ints, Labels, frozen_floats
from clustevo.kit.centres import cluster_means, nearest_centres
from clustevo.kit.neighbours import distances_between, nearest
from clustevo.values.tags import tagged

_BLOCK_CELLS = 1 << 19
_N_VOTERS = 8
_LEAST_VOTE = 0.03
_SAME_POINT = 1e-6  # As a share of the points' spread.


def _optional_floats(values: ArrayLike | None) -> Floats | None:
    return None if values is None else frozen_floats(values)


@runtime_checkable
class ClusterModel(Protocol):
    """What a clusterer's model must do. A saved run can hold only a `Mixture`."""

    def log_likelihoods(self, X: Floats) -> Floats:
        """How well each row fits each cluster.

        Parameters
        ----------
        X : (rows, columns) array, in the coordinates that were clustered.

        Returns
        -------
        A finite (rows, clusters) array, right up to a constant for each row.
        """

    def predict(self, X: Floats) -> Labels:
        """The cluster of each row.

        Parameters
        ----------
        X : As for `log_likelihoods`.

        Returns
        -------
        One label a row.
        """

    def take(self, clusters: Ints) -> Self:
        """The same model with its clusters renumbered.

        Parameters
        ----------
        clusters : For each new number, the cluster's present one.

        Returns
        -------
        A new model.
        """


@tagged("NeighbourVote")
@attrs.frozen(eq=False)
class NeighbourVote:
    """Points with known cluster probabilities, which vote on the rows near them.

    Attributes
    ----------
    points : (points, axes) array.
    probabilities : (points, clusters) array.
    weight : Multiplies the logarithm of the vote.
    """

    points: Floats = attrs.field(converter=frozen_floats)
    probabilities: Floats = attrs.field(converter=frozen_floats)
    weight: float = 1.0

    def voters(self, queries: Floats, *, left_out: bool) -> tuple[Ints, Floats]:
        """The points that vote on each query.

        Parameters
        ----------
        queries : (queries, axes) array.
        left_out : Whether a point is kept from voting on itself.

        Returns
        -------
        Two (queries, voters) arrays: the nearest points, and their shares of the vote.
        """
        found = nearest(queries, self.points, min(_N_VOTERS + 1, len(self.points)))
        apart = found.distances > _SAME_POINT * np.sqrt(self.points.var(axis=0).sum())
        votes = apart | (not left_out)
        say = votes / (votes.cumsum(axis=1) + 1)
        return found.indices, say / say.sum(axis=1, keepdims=True).clip(min=1e-9)

    def log_votes(self, indices: Ints, say: Floats) -> Floats:
        """What the voters add to each query's log-likelihoods.

        Parameters
        ----------
        indices, say : What `voters` returns.

        Returns
        -------
        A (queries, clusters) array.
        """
        shares: Floats = np.einsum("ijk,ij->ik", self.probabilities[indices], say)
        return self.weight * np.log(shares + _LEAST_VOTE)


@tagged("Mixture")
@attrs.frozen(eq=False)
class Mixture:
    """Gaussian or Student components, which the vote of nearby rows may bend to other shapes.

    Attributes
    ----------
    means : (clusters, axes) array of centres.
    offsets : What each cluster adds to a log-likelihood, for its share of rows and its volume.
    axes : (columns, axes) array that projects the rows first; or None.
    whiteners : (clusters, axes, axes) array that makes each cluster round; or None if they are.
    tail : The degrees of freedom of Student's t; or None for Gaussian tails.
    sharpness : Tempers the components' log-likelihoods. The lower, the more constraints decide.
    neighbours : A vote among projected rows; or None.
    """

    means: Floats = attrs.field(converter=frozen_floats)
    offsets: Floats = attrs.field(converter=frozen_floats)
    axes: Floats | None = attrs.field(default=None, converter=_optional_floats)
    whiteners: Floats | None = attrs.field(default=None, converter=_optional_floats)
    tail: float | None = None
    sharpness: float = 1.0
    neighbours: NeighbourVote | None = None

    @classmethod
    def round(cls, X: Floats, labels: Labels, n_clusters: int) -> Self:
        """Round clusters of one spread about their means: the model behind k-means.

        Parameters
        ----------
        X : (rows, columns) array.
        labels : Each row's cluster, from 0.
        n_clusters : The number of clusters.

        Returns
        -------
        The mixture.

        Examples
        --------
        >>> X = np.array([[0.0], [1.0], [9.0], [10.0]])
        >>> Mixture.round(X, np.array([0, 0, 1, 1]), 2).predict(np.array([[4.0], [6.0]])).tolist()
        [0, 1]
        """
        means = cluster_means(X, labels, n_clusters)
        spread = nearest_centres(X, means)[1].mean() / X.shape[1]
        least = 1e-9 * means.var(axis=0).mean()  # Rows may all lie on their centres.
        return cls(means, np.zeros(n_clusters), sharpness=1 / (float(max(spread, least)) or 1.0))

    def log_likelihoods(self, X: Floats, *, left_out: bool = True) -> Floats:
        """How well each row fits each cluster.

        Parameters
        ----------
        X : (rows, columns) array.
        left_out : Whether a point is kept from voting on itself.

        Returns
        -------
        A (rows, clusters) array, right up to one constant.
        """
        result = np.empty((len(X), len(self.means)))
        step = max(_BLOCK_CELLS // max(self.means.shape), 256)
        for start in range(0, len(X), step):
            points, block = self.project(X[start : start + step]), result[start : start + step]
            block[:] = self.log_likelihoods_at(self.squared_distances(points))
            if self.neighbours is not None:
                voters = self.neighbours.voters(points, left_out=left_out)
                block += self.neighbours.log_votes(*voters)
        return result

    def project(self, X: Floats) -> Floats:
        """The rows along `axes`.

        Parameters
        ----------
        X : (rows, columns) array.

        Returns
        -------
        A (rows, axes) array; `X` itself if there are no axes.
        """
        return X if self.axes is None else X @ self.axes

    def squared_distances(self, points: Floats) -> Floats:
        """The squared Mahalanobis distance from each projected row to each cluster.

        Parameters
        ----------
        points : What `project` returns.

        Returns
        -------
        A (rows, clusters) array.
        """
        if self.whiteners is None:
            return distances_between(points, self.means) ** 2
        squared = np.empty((len(self.means), len(points)))
        for mean, whitener, out in zip(self.means, self.whiteners, squared, strict=True):
            whitened = (points - mean) @ whitener
            np.einsum("ij,ij->i", whitened, whitened, out=out)
        return np.ascontiguousarray(squared.T)

    def log_likelihoods_at(self, squared: Floats) -> Floats:
        """The components' tempered log-likelihoods, without the neighbours' vote.

        Parameters
        ----------
        squared : What `squared_distances` returns.

        Returns
        -------
        A (rows, clusters) array.
        """
        if self.tail is not None:
            squared = (self.tail + self.means.shape[1]) * np.log1p(squared / self.tail)
        return self.sharpness * (self.offsets - squared / 2)

    def predict(self, X: Floats) -> Labels:
        """The likeliest cluster of each row.

        Parameters
        ----------
        X : (rows, columns) array.

        Returns
        -------
        One label a row.
        """
        return np.asarray(self.log_likelihoods(X, left_out=False).argmax(axis=1), np.int64)

    def seen_through(self, origin: Floats, axes: Floats) -> Self:
        """The model of `X`, given this one of `(X - origin) @ axes`.

        Parameters
        ----------
        origin : One offset for each column of `X`.
        axes : The projection, with one row for each column of `X`.

        Returns
        -------
        A new mixture.
        """
        combined = axes if self.axes is None else axes @ self.axes
        shift, vote = origin @ combined, self.neighbours
        shifted = vote and attrs.evolve(vote, points=vote.points + shift)
        return attrs.evolve(self, means=self.means + shift, axes=combined, neighbours=shifted)

    def take(self, clusters: Ints) -> Self:
        """The same model with its clusters in this order.

        Parameters
        ----------
        clusters : For each new number, the cluster's present one.

        Returns
        -------
        A new mixture.
        """
        vote = self.neighbours
        return attrs.evolve(
            self,
            means=self.means[clusters],
            offsets=self.offsets[clusters],
            whiteners=None if self.whiteners is None else self.whiteners[clusters],
            neighbours=vote and attrs.evolve(vote, probabilities=vote.probabilities[:, clusters]),
        )


@attrs.frozen(eq=False)
class ClusterFit:
    """What a `ModelClusterer` finds.

    Attributes
    ----------
    labels : Each row's cluster, from 0.
    model : The model of those clusters, or None.
    failures : Why each failed attempt failed, as text.
    """

    labels: Labels
    model: ClusterModel | None = None
    failures: tuple[str, ...] = ()
