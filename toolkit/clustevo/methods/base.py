"""The front end of both estimators: from the user's input to a fit, and back to their rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import attrs
import numpy as np
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.methods.alignment import Reference, digest
from clustevo.methods.data import Data, row_counts
from clustevo.methods.display import ShowsVerdict
from clustevo.methods.frames import column_names
from clustevo.methods.metrics import check_metric
from clustevo.methods.numbering import number_clusters
from clustevo.methods.pairs import as_positions
from clustevo.methods.predictions import PredictingEstimator
from clustevo.methods.table import fit_table
from clustevo.values.constraints import Constraints


@contextmanager
def in_rounds(model: "ClusteringEstimator") -> Iterator[None]:
    """Let `model` keep the work that no hint changes. Its fits may differ only in their hints."""
    model._rounds = {}
    try:
        yield
    finally:
        del model._rounds


class ClusteringEstimator(ShowsVerdict, PredictingEstimator):
    """A subclass's `fit` begins with `_read` and ends with `_finish`.

    Between the two it clusters the `Data`, and sets `labels_` and `confidence_` for its rows,
    `representation_`, `scaling_`, and a `predictor_` whose `predict` labels coordinates.
    """

    _FITTED: ClassVar[tuple[str, ...]] = (
        *("labels_", "n_clusters_", "cluster_names_", "confidence_"),
        *("constraints_", "violated_", "suspicion_", "search_", "failures_"),
        *("alignment_", "data_digest_"),
        *("n_features_in_", "columns_", "donors_", "representation_", "scaling_", "predictor_"),
    )
    """What every fit sets, and so every saved run holds."""

    _PER_ROW = ("labels_", "confidence_", "probabilities_", "outlier_score_")
    """Arrays whose first axis is the rows, where the estimator has them."""

    _PER_CLUSTER: ClassVar[tuple[str, ...]] = ()
    """Arrays whose last axis is the clusters, and values whose `take` reorders them."""

    _rounds: dict[str, Any] | None = None
    """Within `in_rounds`, what one fit leaves for the next."""

    def _read(
        self,
        X: Any,
        must_link: Any,
        cannot_link: Any,
        partial_labels: Any,
        pair_weights: Any,
        pairs_by: str,
        sample_weight: ArrayLike | None,
        align_to: object,
        *,
        every_row: bool = False,
    ) -> Data:
        """Check the arguments of `fit`, forget any earlier fit, and learn the columns."""
        check_metric(self.metric)
        table, columns, donors = fit_table(X, self.metric)
        pairs = as_positions(X, must_link, cannot_link, pairs_by)
        n_rows, data_digest = table.X.shape[0], digest(table.X)
        constraints = Constraints.of(n_rows, *pairs, partial_labels, pair_weights)
        reference = None if align_to is None else Reference.of(align_to, X, n_rows, data_digest)
        counts = None if every_row else row_counts(table, constraints, sample_weight)
        for name in {*self._FITTED, *self._PER_CLUSTER, "feature_names_in_"} & set(vars(self)):
            delattr(self, name)
        self.columns_, self.donors_, self.n_features_in_ = columns, donors, len(columns.names)
        if (names := column_names(X)) and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, object)
        self.data_digest_ = data_digest
        data = Data.of(table, columns, self.metric, constraints, counts)
        return attrs.evolve(data, reference=reference)

    def _finish(self, data: Data, *, fixed: bool = False) -> None:
        """Go back to the user's rows, and number the clusters. If `fixed`, no label may move."""
        self.n_clusters_ = int(self.labels_.max()) + 1
        if not data.is_whole:
            self._restore_rows(data)
        if data.table.missing.any():
            self._doubt_incomplete_rows(data, fixed=fixed)
        self.constraints_ = data.given_constraints
        self.violated_ = self.constraints_.violated(self.labels_)
        order, names, self.alignment_ = number_clusters(
            self.labels_, self.constraints_, data.reference
        )
        self._renumber(order)
        self.cluster_names_ = names

    def _renumber(self, order: Ints) -> None:
        """Make cluster `order[i]` cluster i, in every attribute."""
        self.labels_ = np.argsort(order)[self.labels_]
        for name in set(self._PER_CLUSTER) & set(vars(self)):
            value = getattr(self, name)
            setattr(
                self,
                name,
                value[..., order] if isinstance(value, np.ndarray) else value.take(order),
            )

    def _restore_rows(self, data: Data) -> None:
        """A repeated row takes the results of its first copy, and an absent one is predicted."""
        table = data.table
        present, firsts = np.unique(data.origins, return_index=True)
        sources = np.zeros(table.X.shape[0], np.int64)
        sources[present] = firsts
        if len(np.unique(self.labels_[firsts])) < self.n_clusters_:
            raise InputError("A cluster is only copies of weighted rows. Ask for fewer clusters.")
        for name in self._PER_ROW:
            if hasattr(self, name):
                setattr(self, name, getattr(self, name)[sources])
        if hasattr(self, "representatives_"):
            self.representatives_: Ints = data.origins[self.representatives_]
        if len(absent := np.setdiff1d(np.arange(len(sources)), present)):
            self._assign(absent, self._probabilities(table, absent))
            if hasattr(self, "outlier_score_"):
                self.outlier_score_[absent] = self._outlier_scores(table.X[absent])

    def _doubt_incomplete_rows(self, data: Data, *, fixed: bool) -> None:
        """Rows that lack cells get what `predict_proba` gives them, unless hints place them."""
        constraints = data.given_constraints
        hinted = np.union1d(constraints.pairs, constraints.labelled_rows()[0])
        rows = np.setdiff1d(np.flatnonzero(data.table.missing), hinted)
        if not len(rows):
            return
        probabilities = self._probabilities(data.table, rows)
        labels = self.labels_.copy()
        labels[rows] = probabilities.argmax(axis=1)
        if len(np.unique(labels)) < self.n_clusters_ or fixed:
            labels = self.labels_
        self._assign(rows, probabilities, labels[rows])

    def _assign(self, rows: Ints, probabilities: Floats, labels: Labels | None = None) -> None:
        labels = probabilities.argmax(axis=1) if labels is None else labels
        values = {
            "confidence_": probabilities[np.arange(len(rows)), labels],
            "probabilities_": probabilities,
            "labels_": labels,
        }
        for name, value in values.items():
            if hasattr(self, name):
                setattr(self, name, np.array(getattr(self, name)))
                getattr(self, name)[rows] = value
