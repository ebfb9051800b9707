"""The estimator that finds out which algorithm suits the data."""

import warnings
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.random import Generator, RandomState
from numpy.typing import ArrayLike

from clustevo.errors import ClustevoWarning
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.partitions import canonical_with_order
from clustevo.methods.base import ClusteringEstimator
from clustevo.methods.consensus import cluster_stability
from clustevo.methods.inputs import generator
from clustevo.methods.parallel import one_blas_thread
from clustevo.methods.progress import Progress, silent
from clustevo.methods.robust.carry import carry, chances, landmarks_of
from clustevo.methods.robust.cluster_count import CountRequest
from clustevo.methods.robust.decision import decide
from clustevo.methods.robust.hints import named_rows
from clustevo.methods.robust.limits import check_memory
from clustevo.methods.robust.pipeline import Choice, choose
from clustevo.methods.robust.recipe import CountScore, Decision, Recipe, Weighting
from clustevo.methods.suggestions import suggest_pairs
from clustevo.models.beliefs import infer_beliefs
from clustevo.protocols.consensus import Combination
from clustevo.values.constraints import Constraints

_RESIDUAL_DOUBT = 0.02  # Even a unanimous ensemble is sometimes wrong, so hints can overrule it.


class RobustClustering(ClusteringEstimator):
    """Clusters perturbed copies of the data with several algorithms, and weighs their answers.

    Parameters
    ----------
    n_clusters : "auto", int or range, default="auto"
        "auto" tries 1 to 50. A tuple (from, to) includes both ends.
    clusterers : list of names or instances, default=None
        By default "kmeans", "gmm", "spectral", "genie" and "density"; and, if `fit` is given
        constraints, "constrained-spectral".
    perturbers : list of names or instances, default=None
        They take turns to make the copies. By default, the data itself and then subsamples.
    n_copies : int, default=8
        The number of copies in all.
    weighting : "evidence", "equal" or callable, default="evidence"
        A callable takes the `Evidence` and returns a weight for each member of its ensemble.
    fitness : name or instance, default="hamming"
        What the consensus minimises.
    optimizer : name, instance or None, default="local-search"
        None takes the best member as it is.
    decision : "median", "nearest" or callable, default="median"
        "median" is the best candidate of a search that starts from the members. "nearest" is the
        member nearest to that of a search from random candidates. A callable takes the median and
        the `Ensemble`, and returns labels.
    k_score : "evidence" or callable, default="evidence"
        A callable takes `(X, labels)`, as `silhouette_score` does. Higher is better.
    scale : "auto", True or False, default="auto"
        Whether to z-score the columns. "auto" tries both if their spreads differ.
    metric : "euclidean", "cosine" or "precomputed", default="euclidean"
    max_rows : int, default=4000
        With more rows, the ensemble works on about this many, and the rest follow them.
    random_state : int, generator or None, default=None
        The source of all randomness.
    n_jobs : int or None, default=None
        Threads; −1 for every core. The result does not depend on it.

    Attributes
    ----------
    labels_ : Each row's cluster, numbered in order of first appearance.
    n_clusters_, k_scores_ : The number of clusters, and the score of each that was considered.
    confidence_ : From 0 to 1, how much speaks for each row's label.
    outlier_score_ : How many times sparser each row's surroundings are than its cluster's.
    cluster_stability_ : From 0 to 1, how faithfully the members reproduce each cluster.
    best_clusterer_ : The name of the algorithm that suits the data best.
    tied_clusterers_ : It, and every other that gave the same answer.
    ranking_ : A `Rank` for each algorithm, best first: its weight, and the parts of its evidence.
    representatives_ : The rows that the ensemble saw. The next four attributes are about these.
    ensemble_ : The members, with their weights.
    partitions_ : Each algorithm's own partition, by name.
    support_ : (representatives, clusters) array: the confidence in every label.
    search_ : The optimizer's `SearchResult`.
    constraints_, violated_, suspicion_ : The constraints, and for each pair, must-links first,
        whether `labels_` breaks it and the probability that it is marked wrongly.
    failures_ : Why each clusterer that failed did so, as text.
    scaling_, predictor_ : What `predict` applies, in this order.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from sklearn.metrics import adjusted_rand_score
    >>> X, moon = make_moons(300, noise=0.05, random_state=0)
    >>> model = RobustClustering(random_state=0).fit(X)
    >>> model.n_clusters_, adjusted_rand_score(moon, model.labels_)
    (2, 1.0)
    """

    _FITTED = (
        *ClusteringEstimator._FITTED,
        *("k_scores_", "best_clusterer_", "tied_clusterers_", "ranking_", "cluster_stability_"),
        *("outlier_score_", "representatives_", "ensemble_", "partitions_", "support_"),
    )
    _PER_CLUSTER = ("support_", "cluster_stability_")

    def __init__(
        self,
        n_clusters: int | str | Iterable[int] = "auto",
        *,
        representations: object = None,
        clusterers: object = None,
        perturbers: object = None,
        n_copies: int = 8,
        weighting: str | Weighting = "evidence",
        fitness: object = "hamming",
        optimizer: object = "local-search",
        decision: str | Decision = "median",
        k_score: str | CountScore = "evidence",
        scale: bool | str = "auto",
        metric: object = "euclidean",
        max_rows: int = 4000,
        random_state: int | Generator | RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.representations = representations
        self.clusterers = clusterers
        self.perturbers = perturbers
        self.n_copies = n_copies
        self.weighting = weighting
        self.fitness = fitness
        self.optimizer = optimizer
        self.decision = decision
        self.k_score = k_score
        self.scale = scale
        self.metric = metric
        self.max_rows = max_rows
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: object = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        partial_labels: ArrayLike | None = None,
        pair_weights: ArrayLike | None = None,
        pairs_by: str = "auto",
        sample_weight: ArrayLike | None = None,
        align_to: object = None,
        progress: Progress | None = None,
    ) -> Self:
        """Cluster the rows of `X`. Any constraints count as evidence, and may be wrong.

        Parameters
        ----------
        X : Array, sparse matrix, pandas or polars frame, or Arrow table. A table may have
            categories, text, dates and empty cells. Or a square matrix of distances.
        y : Ignored.
        must_link, cannot_link : Pairs of row numbers from 0, or of a pandas index's labels.
        partial_labels : A whole number or a text for each row; −1, None or "" where unknown.
        pair_weights : One for each pair, must-links first. 2 counts as two independent marks.
        pairs_by : "position" or "index" says what whole numbers in the pairs are.
        sample_weight : 2 counts as the row twice, and 0 as absent, though it gets a label.
        align_to : An earlier model, or its id for each row, whose numbers the clusters keep.
        progress : Called with a stage's name, the steps done and the steps in all.

        Returns
        -------
        The fitted estimator.
        """
        request = CountRequest.of(self.n_clusters)
        rng, report = generator(self.random_state), progress or silent
        hints = must_link, cannot_link, partial_labels, pair_weights, pairs_by
        data = self._read(X, *hints, sample_weight, align_to)
        constraints = data.constraints
        recipe = Recipe.of(self.get_params(deep=False), constrained=bool(constraints))
        check_memory(data.X, request.counts[-1], recipe)
        with one_blas_thread():
            choice = choose(data, request, recipe, rng, report)
            self.ensemble_ = choice.trial.finish()
            verdict = decide(
                choice.view.sample,
                self.ensemble_,
                choice.n_clusters,
                recipe.decision,
                recipe.fitness,
                recipe.optimizer,
                rng,
            )
            self._label_rows(data.X, choice, verdict.labels, constraints, report)
        self._explain(choice, verdict)
        self._finish(data)
        for failure in self.failures_:
            warnings.warn(f"{failure} The run went on without it.", ClustevoWarning, stacklevel=2)
        return self

    def _memberships(self, points: Floats) -> Floats:
        return np.asarray(self.support_[self.predictor_.atlas.locate(points).homes])

    def _reference_points(self) -> Floats:
        return np.asarray(self.predictor_.atlas.points)

    def _questions(self, n: int) -> Ints:
        rows, firsts = np.unique(self.representatives_, return_index=True)
        asked = self.constraints_.take(rows, len(self.labels_))
        points = self._reference_points()[firsts]
        return np.asarray(rows[suggest_pairs(self.support_[firsts], asked, n, points)])

    def _renumber(self, order: Ints) -> None:
        super()._renumber(order)
        self.predictor_ = self.predictor_.renamed(np.argsort(order)[self.predictor_.labels], order)

    def _label_rows(
        self, X: Any, choice: Choice, consensus: Labels, constraints: Constraints, report: Progress
    ) -> None:
        """Carry the consensus to every row, then let the constraints move the rows they name."""
        self.representation_, scaling, sample, _ = choice.view
        landmarks = landmarks_of(sample, consensus)
        support = chances(sample, self.ensemble_, landmarks)
        labels, homes, self.outlier_score_ = carry(X, scaling, sample, landmarks, report)
        self.confidence_, self.suspicion_ = support[homes, labels], np.empty(0)
        if len(named := named_rows(constraints)):
            priors = support[homes[named]] + _RESIDUAL_DOUBT / support.shape[1]
            priors[np.arange(len(named)), labels[named]] += 0.5
            beliefs = infer_beliefs(np.log(priors), constraints.take(named, len(labels)))
            revised = labels.copy()
            revised[named] = beliefs.probabilities.argmax(axis=1)
            emptied = np.bincount(revised[sample.rows], minlength=support.shape[1]) == 0
            labels = labels if emptied.any() else revised
            self.confidence_[named] = beliefs.probabilities[np.arange(len(named)), labels[named]]
            self.suspicion_ = beliefs.suspicion.copy()
            seen = sample.rows[homes[named]] == named
            support[homes[named[seen]]] = beliefs.probabilities[seen]

        self.labels_, order = canonical_with_order(labels)
        self.support_ = support[:, order]
        self.scaling_, self.representatives_ = scaling, sample.rows
        self.predictor_ = landmarks.renamed(self.labels_[sample.rows], order)

    def _explain(self, choice: Choice, verdict: Combination) -> None:
        self.k_scores_, self.search_ = choice.k_scores, verdict.search
        self.ranking_, self.partitions_ = (
            choice.trial.ranking(self.ensemble_),
            choice.trial.partitions,
        )
        names = [rank.clusterer for rank in self.ranking_]
        best = self.partitions_[names[0]]
        nearest = {self.ensemble_.clusterers[member] for member in verdict.members}
        tied = nearest or {name for name in names if (self.partitions_[name] == best).all()}
        self.tied_clusterers_ = tuple(name for name in names if name in tied)
        self.best_clusterer_ = self.tied_clusterers_[0]
        self.cluster_stability_ = cluster_stability(self.ensemble_, self.predictor_.labels)
        self.failures_ = tuple(choice.workshop.failures.values())
