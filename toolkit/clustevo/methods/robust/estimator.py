"""The estimator that finds out which algorithm suits the data."""

import warnings
from collections.abc import Iterable
from typing import Any, Self

import attrs
import numpy as np
from numpy.random import Generator, RandomState
from numpy.typing import ArrayLike

from clustevo.errors import ClustevoWarning, InputError
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.partitions import canonical
from clustevo.methods.base import ClusteringEstimator
from clustevo.methods.consensus import cluster_stability
from clustevo.methods.data import Data
from clustevo.methods.inputs import generator
from clustevo.methods.parallel import one_blas_thread, usual_threads
from clustevo.methods.progress import Progress, silent
from clustevo.methods.representations import is_wide
from clustevo.methods.robust.assign import Assignment, assign_remaining
from clustevo.methods.robust.config import RobustConfig
from clustevo.methods.robust.decision import decide
from clustevo.methods.robust.ensemble import EnsemblePlan
from clustevo.methods.robust.hints import revise
from clustevo.methods.robust.levels import nearest_in_cluster, nested_levels, rival
from clustevo.methods.robust.limits import check_memory
from clustevo.methods.robust.preparation import Prepared, prepare
from clustevo.methods.robust.select_k import CountChoice, hinted_margin, select_k
from clustevo.methods.robust.splits import without_pieces
from clustevo.methods.robust.stability import likely_refits, soft_memberships
from clustevo.methods.robust.weights import Vote, score_ensemble, weigh_members
from clustevo.methods.suggestions import suggest_pairs
from clustevo.protocols.consensus import Combination
from clustevo.values.ranking import Level
from clustevo.values.sample import Sample

_THREADED_ROWS = 1_000


class RobustClustering(ClusteringEstimator):
    """Clusters perturbed copies of the data in several ways, and weighs the answers.

    Data of over 40 columns is wide, unless it lies nearly flat in three directions. Wide data and
    tables with categories have their own defaults.

    Parameters
    ----------
    n_clusters : "auto", int or range, default="auto"
        "auto" tries 1 to 300. A tuple (from, to) includes both ends.
    representations : list of names or instances, default=None
        The coordinates to cluster in. By default they are chosen for the data. A name such as
        "standard+neighbour-embedding" applies several in turn.
    clusterers : list of names or instances, default=None
        By default "kmeans", "leiden" and "leiden-uneven"; unless the data is wide, "gmm",
        "spectral", "genie" and "density" too; and, if there are hints, some that use them.
    perturbers : list of names or instances, default=None
        They take turns to make the copies. By default, the data itself and then subsamples.
    n_copies : int, default=8
        The number of copies in all.
    weighting : "evidence", `Criteria`, fitness function, "equal" or callable, default="evidence"
        What the members' weights follow. "evidence" is `Criteria.default`. A callable takes the
        `Evidence` and returns a weight for each member of its ensemble.
    fitness : name or instance, default="hamming"
        What the consensus minimises.
    optimizer : name, instance or None, default="local-search"
        None takes the best member as it is.
    decision : name, instance or callable, default="median"
        The consensus function. A callable takes the median and the `Ensemble`, and returns labels.
    k_score : "evidence", `Criteria`, fitness function or callable, default="evidence"
        What chooses k. A callable is like `silhouette_score`: of `(X, labels)`, higher better.
    scale : "auto", True or False, default="auto"
        Whether to z-score the columns. "auto" also tries other units, and False only the given.
    metric : name or callable, default="euclidean"
        "euclidean", "cosine", "manhattan", "haversine", "precomputed", or a function of two rows.
    max_rows : int, default=4000
        With more rows, the ensemble works on about this many representatives.
    random_state : int, generator or None, default=None
        The source of all randomness.
    n_jobs : int or None, default=None
        Threads; −1 for every core. None is as many as BLAS may use, or one with components of your
        own. The result does not depend on it.

    Attributes
    ----------
    labels_, cluster_names_ : Each row's cluster, from 0, and each cluster's lasting id or name.
    n_clusters_, k_scores_ : The number of clusters, and the score of each that was tried.
    levels_ : Up to five nested `Level`s, from coarse to fine. One of them has `labels_`.
    rival_ : A clearly different `Level` that scores almost as well, or None.
    structure_found_ : Whether the data or the hints speak for more than one cluster.
    k_at_limit_ : Whether the chosen k is at an edge of its range: a better may lie beyond.
    cluster_stability_ : The Jaccard index to expect of each cluster in a fit of 80% of the rows.
    confidence_ : The chance that each row would stay with its cluster in such a fit.
    outlier_score_ : How many times sparser each row's surroundings are than its cluster's.
    representation_ : The name of the representation that got most weight.
    best_clusterer_ : The name of the algorithm that suits the data best.
    tied_clusterers_ : It, and every other that gave the same answer.
    ranking_ : A `Rank` for each algorithm, best first: its weight, and the parts of its score.
    representatives_ : The rows that the ensemble saw. The next four attributes are about these.
    ensemble_ : The members, with their weights.
    partitions_ : Each algorithm's best partition, by name.
    support_ : (representatives, clusters) array: the confidence in every label.
    search_ : The optimizer's `SearchResult`, or None if the consensus function uses none.
    constraints_, violated_, suspicion_ : The constraints, and for each pair, must-links first,
        whether `labels_` breaks it and the probability that it is marked wrongly.
    alignment_ : What moved, split or merged since the model given as `align_to`, or None.
    failures_ : Why each clusterer that failed did so, as text.
    columns_, scaling_, predictor_ : What `predict` applies, in this order.

    References
    ----------
    von der Gablentz, Köppen and Dimitriadou (2000), "Robust clustering by evolutionary
    computation". Its unweighted vote is `weighting="equal"`; see docs/papers.md.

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
        *("levels_", "rival_", "structure_found_", "k_at_limit_"),
    )
    _PER_CLUSTER = ("support_", "cluster_stability_", "predictor_")

    def __init__(
        self,
        n_clusters: int | str | Iterable[int] = "auto",
        *,
        representations: object = None,
        clusterers: object = None,
        perturbers: object = None,
        n_copies: int = 8,
        weighting: object = "evidence",
        fitness: object = "hamming",
        optimizer: object = "local-search",
        decision: object = "median",
        k_score: object = "evidence",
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
        rng, report = generator(self.random_state), progress or silent
        hints = must_link, cannot_link, partial_labels, pair_weights, pairs_by
        data = self._read(X, *hints, sample_weight, align_to)
        config = self._config(data)
        with one_blas_thread():
            work = self._kept_work(data) or prepare(data, config, rng, report)
            plan = EnsemblePlan(work.representations, config, work.seed, report)
            choice = without_pieces(select_k(plan, work.structure, work.scan), data, plan)
            scored = score_ensemble(plan, choice, work.scored)
            vote = weigh_members(plan, scored)
            consensus = decide(
                vote.winner.sample, vote.ensemble, choice.n_clusters, *config.search, rng
            )
            assignment = assign_remaining(data.X, vote.winner, consensus.labels, work.graph, report)
            self._record_rows(data, choice, vote, assignment)
            self._record_reasons(plan, choice, vote, consensus, work.structure)
            self._finish(data)
            self._record_levels(data, choice, vote, assignment)
        self._keep_work(work.keeping(choice.scan, scored))
        for failure in self.failures_:
            warnings.warn(f"{failure} The run went on without it.", ClustevoWarning, stacklevel=2)
        return self

    def predict(self, X: Any, level: int | None = None) -> Labels:
        """The cluster of each row, along the clusters' shapes. No hint applies to these rows.

        Parameters
        ----------
        X : Rows with the columns that `fit` had. For precomputed distances, the distances from
            each new row to each fitted one.
        level : A position in `levels_`, to get that level's clusters in place of `labels_`'s.

        Returns
        -------
        One label a row.
        """
        labels = super().predict(X)
        if level is None:
            return labels
        if level not in range(-len(self.levels_), len(self.levels_)) or isinstance(level, float):
            raise InputError(f"level must be from 0 to {len(self.levels_) - 1}, not {level!r}.")
        if self.levels_[level].n_clusters == self.n_clusters_:
            return labels
        nearest = self._representing(self._table(X).X, labels, np.full(len(labels), -1))
        return np.asarray(self.levels_[level].labels[self.representatives_[nearest]])

    def _config(self, data: Data) -> RobustConfig:
        settings = self.get_params(deep=False)
        if self.n_jobs is None and self._has_default_parts() and len(data) >= _THREADED_ROWS:
            settings["n_jobs"] = usual_threads()
        config = RobustConfig.of(
            settings, wide=is_wide(data), mixed=data.profile.mixed, hinted=bool(data.constraints)
        )
        check_memory(data.X, config)
        return config

    def _kept_work(self, data: Data) -> Prepared | None:
        """What the last round of `ask` left, if it still serves."""
        earlier: Prepared | None = self._rounds.get("work") if self._rounds else None
        return earlier and earlier.under(data)

    def _keep_work(self, work: Prepared) -> None:
        if self._rounds is not None and self._has_default_parts():
            self._rounds["work"] = work

    def _has_default_parts(self) -> bool:
        """Of these alone it is known which use the hints, and that threads can share them."""
        scorers = self.weighting, self.k_score
        chosen = self.clusterers is not None or self.perturbers is not None
        return not chosen and all(isinstance(each, str) and each == "evidence" for each in scorers)

    def _memberships(self, points: Floats) -> Floats:
        return np.asarray(self.support_[self.predictor_.atlas.locate(points).homes])

    def _reference_points(self) -> Floats:
        return np.asarray(self.predictor_.atlas.points)

    def _questions(self, n: int) -> Ints:
        rows, firsts = np.unique(self.representatives_, return_index=True)
        asked = self.constraints_.take(rows, len(self.labels_))
        sample = Sample(self._reference_points()[firsts])
        if self._rounds and len(rows) == len(self.representatives_):  # Its graph is at hand.
            sample = self._rounds["work"].representations[self.representation_].sample
        return np.asarray(rows[suggest_pairs(self.support_[firsts], asked, n, sample)])

    def _record_rows(
        self, data: Data, choice: CountChoice, vote: Vote, assignment: Assignment
    ) -> None:
        self.representation_, self.scaling_, sample, *_ = vote.winner
        refits = likely_refits(choice, vote)
        support = soft_memberships(sample, vote.ensemble, refits, assignment.landmarks)
        revised = revise(assignment, support, sample, data.constraints)
        self.labels_, self.confidence_, self.support_, self.suspicion_ = revised
        self.outlier_score_, self.representatives_ = assignment.outlier_score, sample.rows
        self.predictor_ = attrs.evolve(assignment.landmarks, labels=self.labels_[sample.rows])
        self.cluster_stability_ = cluster_stability(refits, self.predictor_.labels)

    def _record_reasons(
        self,
        plan: EnsemblePlan,
        choice: CountChoice,
        vote: Vote,
        consensus: Combination,
        structure: float,
    ) -> None:
        self.k_scores_ = choice.k_scores or {choice.n_clusters: max(vote.scored.scores.values())}
        self.k_at_limit_ = choice.at_limit
        self.structure_found_ = max(structure, hinted_margin(vote.scored)) > 0
        self.ensemble_, self.search_ = vote.ensemble, consensus.search
        self.ranking_, self.partitions_ = vote.ranking(), vote.partitions()
        names = [rank.clusterer for rank in self.ranking_]
        best = self.partitions_[names[0]]
        nearest = {self.ensemble_.clusterers[member] for member in consensus.members}
        tied = nearest or {name for name in names if (self.partitions_[name] == best).all()}
        self.tied_clusterers_ = tuple(name for name in names if name in tied)
        self.best_clusterer_ = self.tied_clusterers_[0]
        self.failures_ = tuple(plan.failures.values())

    def _record_levels(
        self, data: Data, choice: CountChoice, vote: Vote, assignment: Assignment
    ) -> None:
        choice, answer = choice._replace(k_scores=self.k_scores_), self.predictor_.labels
        levels = nested_levels(choice, answer, vote.winner.sample.X)
        other = rival(choice, vote.scored, answer)
        nearest = np.full(len(self.labels_), -1)
        nearest[data.origins] = assignment.nearest_representative
        if len(levels) > 1 or other is not None:
            nearest = self._representing(data.table.X, self.labels_, nearest)

        def of_all_rows(labels: Labels, score: float) -> Level:
            labels = self.labels_ if labels is answer else canonical(labels[nearest])
            return Level(int(labels.max()) + 1, labels, score)

        self.levels_ = tuple(of_all_rows(*level) for level in levels)
        self.rival_ = other and of_all_rows(*other)

    def _representing(self, X: Any, labels: Labels, nearest: Ints) -> Ints:
        points, own = self._reference_points(), self.labels_[self.representatives_]
        return nearest_in_cluster(
            labels, nearest, points, own, lambda rows: self._over(X, np.asarray, rows)
        )
