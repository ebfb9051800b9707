"""What either estimator can be asked once it is fitted."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.methods.data import Data, checked_weights
from clustevo.methods.estimator import ComposedEstimator
from clustevo.methods.frames import column_names
from clustevo.methods.parallel import one_blas_thread
from clustevo.methods.representations import in_blocks
from clustevo.methods.silhouette import mean_silhouette
from clustevo.methods.table import Table, read_table
from clustevo.models.columns import Columns
from clustevo.models.donors import Donors
from clustevo.models.landmarks import NeighbourIndex
from clustevo.models.spacing import NEIGHBOURS, usual_spacing
from clustevo.models.transforms import Steps
from clustevo.values.constraints import Constraints
from clustevo.values.sample import Sample

_BLOCK_ROWS = 4_000
_DONORS = 10  # An incomplete row's memberships are the mean over this many completions.


class PredictingEstimator(ComposedEstimator):
    """New rows pass through `columns_`, `donors_`, `scaling_` and `predictor_`, in this order."""

    metric: Any
    labels_: Labels
    confidence_: Floats
    n_clusters_: int
    representation_: str
    columns_: Columns
    donors_: Donors | None
    scaling_: Any
    predictor_: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric != "precomputed"
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "cluster_names_" in vars(self)

    def predict(self, X: Any) -> Labels:
        """The cluster of each row. No constraint applies to these rows.

        Parameters
        ----------
        X : Rows with the columns that `fit` had. For precomputed distances, the distances from
            each new row to each fitted one.

        Returns
        -------
        One label a row.
        """
        table = self._table(X)
        labels: Labels = self._over(table.X, self.predictor_.predict)
        if len(unsure := np.flatnonzero(table.missing)):
            labels[unsure] = self._probabilities(table, unsure).argmax(axis=1)
        return labels

    def predict_proba(self, X: Any) -> Floats:
        """How much speaks for each row being in each cluster.

        Parameters
        ----------
        X : As for `predict`. Empty cells make a row's answer less sure.

        Returns
        -------
        A (rows, clusters) array. Each row sums to 1, and is greatest at the label of `predict`.
        """
        table = self._table(X)
        return self._probabilities(table, np.arange(table.X.shape[0]))

    def outlier_score(self, X: Any) -> Floats:
        """How far each row lies from everything that was fitted.

        Parameters
        ----------
        X : As for `predict`.

        Returns
        -------
        How many times sparser each row's surroundings are than its cluster's. About 1 is usual.
        A wide row also scores by how far it lies off the principal components, if that is more.
        """
        return self._outlier_scores(self._table(X).X)

    def score(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The mean silhouette of the clusters that `predict` gives, for choosing among settings.

        It is measured by `metric` on the columns, z-scored if their units differ, whichever
        representation won. So it compares any k and any representation, but favours round clusters.

        Parameters
        ----------
        X : As for `predict`.
        y : Ignored.
        sample_weight : How much each row counts in the mean.

        Returns
        -------
        From −1 to 1; higher is better. One cluster scores 0.

        References
        ----------
        Rousseeuw (1987), "Silhouettes: a graphical aid to the interpretation and validation of
        cluster analysis".
        """
        table = self._table(X)
        weights = checked_weights(1 if sample_weight is None else sample_weight, table.X.shape[0])
        data = Data.of(table, self.columns_, self.metric, Constraints())
        return mean_silhouette(data, self.predict(X), weights, self.scaling_)

    def coordinates(self, X: Any) -> Floats:
        """The rows in the representation that was clustered.

        Parameters
        ----------
        X : As for `predict`.

        Returns
        -------
        A (rows, axes) array.
        """
        return np.asarray(self._over(self._table(X).X, np.asarray))

    def suggest(self, n: int = 10) -> Ints:
        """The pairs of fitted rows that are most worth asking about next.

        Parameters
        ----------
        n : How many pairs.

        Returns
        -------
        An (n, 2) array of row numbers, from 0, best first; fewer if no more are left.
        """
        check_is_fitted(self)
        return self._questions(n)

    def _memberships(self, points: Floats) -> Floats:
        """A (points, clusters) array whose rows sum to 1."""
        raise NotImplementedError

    def _reference_points(self) -> Floats:
        """The coordinates of the fitted rows, or of a few thousand that stand for them."""
        raise NotImplementedError

    def _questions(self, n: int) -> Ints:
        raise NotImplementedError

    def _table(self, X: Any) -> Table:
        check_is_fitted(self)
        names, fitted = column_names(X), list(getattr(self, "feature_names_in_", ()))
        if names and fitted and any(isinstance(name, str) for name in names) and names != fitted:
            odd = [name for name in fitted + names if (name in names) != (name in fitted)]
            raise InputError(
                "The feature names should match those that were passed during fit, in order. "
                + (f"Only one of the two has {odd[0]!r}." if odd else f"That was {fitted}.")
            )
        return read_table(X, self.columns_, self.donors_, self.metric, type(self).__name__)

    def _over(self, X: Any, function: Callable[[Floats], Any], rows: Ints | None = None) -> Any:
        """`function` of the coordinates of `rows`, or of all rows, worked out in blocks."""
        blocks = in_blocks(X, self.scaling_, np.arange(X.shape[0]) if rows is None else rows)
        with one_blas_thread():
            return np.concatenate([function(points) for _, points in blocks])

    def _probabilities(self, table: Table, rows: Ints) -> Floats:
        """Memberships, averaged over donors, and drawn to the clusters' shares if cells lack."""
        probabilities: Floats = self._over(table.X, self._agreeing_memberships, rows)
        gapped = np.isin(rows, table.incomplete)
        if gapped.any() and self.donors_ is not None:
            unfilled = table.unfilled[np.searchsorted(table.incomplete, rows[gapped])]
            completions = self.donors_.completions(unfilled, _DONORS)
            total = sum(self._over(each, self._agreeing_memberships) for each in completions)
            probabilities[gapped] = total / np.sum(total, axis=1, keepdims=True)
        if (doubt := table.missing[rows, None] ** 2).any():
            fitted = self.predictor_.predict(self._reference_points())
            shares = np.bincount(fitted, minlength=self.n_clusters_) / len(fitted)
            probabilities += doubt * (shares - probabilities)
        return probabilities

    def _agreeing_memberships(self, points: Floats) -> Floats:
        """Where the predicted cluster is not the likeliest, it trades places with that one."""
        memberships, labels = np.array(self._memberships(points)), self.predictor_.predict(points)
        likeliest = memberships.argmax(axis=1)
        rows = np.flatnonzero(likeliest != labels)
        rivals, own = (rows, likeliest[rows]), (rows, labels[rows])
        memberships[own], memberships[rivals] = memberships[rivals] + 1e-12, memberships[own]
        return memberships.clip(max=1)

    def _outlier_scores(self, X: Any) -> Floats:
        reference = Sample(self._reference_points())
        index, spacing = NeighbourIndex.of(reference.X), reference.spacing(NEIGHBOURS)
        usual = usual_spacing(spacing, self.predictor_.predict(reference.X), self.n_clusters_)

        def scores(points: Floats) -> Floats:
            nearest, distances = index.locate(points)
            own = usual.take(self.predictor_.predict(points))
            return np.asarray(np.maximum(distances, spacing[nearest]) / own)

        found: Floats = self._over(X, scores)
        if isinstance(self.scaling_, Steps):  # A projection hides what lies across it.
            for start in range(0, len(found), _BLOCK_ROWS):
                block = slice(start, start + _BLOCK_ROWS)
                found[block] = np.maximum(found[block], self.scaling_.remoteness(X[block]))
        return found
