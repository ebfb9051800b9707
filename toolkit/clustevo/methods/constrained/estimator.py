"""The estimator for clustering under constraints."""

from typing import Any, Self

import attrs
import numpy as np
from numpy.random import Generator, RandomState
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints
from clustevo.methods.base import ClusteringEstimator
from clustevo.methods.constrained import selection
from clustevo.methods.constrained.choice import candidates_to_try, choose_representation
from clustevo.methods.constrained.fits import checked_fit, fit_mask
from clustevo.methods.constrained.hard import enforce
from clustevo.methods.constrained.posterior import Posterior, model_of
from clustevo.methods.constrained.sizes import SizeLimits, keep_sizes
from clustevo.methods.inputs import check_positive, generator
from clustevo.methods.parallel import one_blas_thread
from clustevo.methods.progress import Progress, silent
from clustevo.methods.suggestions import suggest_pairs
from clustevo.models.beliefs import softmax
from clustevo.models.mixture import ClusterFit, Mixture
from clustevo.registry.guards import GuardedClusterer
from clustevo.registry.resolve import resolve_clusterer, resolve_fitness, resolve_optimizer
from clustevo.values.groups import LinkedGroups
from clustevo.values.sample import Sample
from clustevo.values.search import SearchResult, SearchSpace

_REACH = 60  # An answer about a doubtful row moves a mixture's whole border.

# The attributes that are worked out on first use.
_DEFERRED = (
    *("confidence_", "probabilities_", "suspicion_", "error_rate_"),
    *("predictor_", "reference_rows_", "reference_points_"),
)


class ConstrainedClustering(ClusteringEstimator):
    """Clustering with must-link and cannot-link pairs, some of which may be wrong.

    Parameters
    ----------
    n_clusters : int, default=2
        The number of clusters.
    representations : list of names, instances or scikit-learn transformers, default=None
        The one in which the fit best predicts the hints wins; without hints, the first. By default
        they are chosen for the data.
    clusterer : name or instance, default="constrained-gmm"
        The default learns the clusters' shapes and the constraints' error rate together.
    fitness : name or instance, default="likelihood"
        What `optimizer` minimises.
    optimizer : name, instance or None, default=None
        Searches for the pairs to keep. None keeps them all.
    hard : bool, default=False
        Keep every constraint, or raise an `UnmetConstraintsError` that names the rows in conflict:
        an `ImpossibleConstraintsError` if it is proven that no partition can.
    min_size, max_size : int or None, default=None
        The fewest and the most fitted rows in a cluster, kept exactly. `predict` does not count.
    scale : "auto", True or False, default="auto"
        Whether to z-score the columns. "auto" tries both if their spreads differ.
    metric : name or callable, default="euclidean"
        Also "cosine", "manhattan", "haversine" (radians), "precomputed", or a function of two rows.
    random_state : int, generator or None, default=None
        The source of all randomness.
    n_jobs : int or None, default=None
        Threads for the search. The result does not depend on it.

    Attributes
    ----------
    labels_ : Each row's cluster, numbered by first appearance, the partial labels or `align_to`.
    cluster_names_ : Each cluster's name: its class in the partial labels, or its lasting id.
    alignment_ : What moved, split or merged since `align_to`, or None.
    confidence_ : The probability of each row's label.
    probabilities_ : (rows, clusters) array: the probability of every label.
    constraints_ : The constraints as given.
    selected_ : Which pairs the clusterer was given. One entry a pair, must-links first.
    violated_ : Which pairs `labels_` breaks.
    suspicion_ : The probability that each pair is marked wrongly.
    error_rate_ : The estimated share of wrong constraints.
    search_ : The optimizer's `SearchResult`, or None.
    failures_ : Why each of the clusterer's failed attempts failed, as text.
    representation_ : The name of the representation that won.
    columns_, donors_, scaling_, predictor_ : What `predict` applies, in this order.
    reference_rows_, reference_points_ : Up to 2,000 fitted rows and their coordinates, by which
        `outlier_score` and `suggest` judge.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]]
    >>> model = ConstrainedClustering(2, random_state=0)
    >>> model.fit(X, must_link=[(0, 1), (2, 3)], cannot_link=[(0, 5)]).labels_.tolist()
    [0, 0, 0, 1, 1, 1]
    >>> model.violated_.tolist()
    [False, True, False]
    """

    _FITTED = (*ClusteringEstimator._FITTED, *_DEFERRED, "selected_")
    _PER_CLUSTER = ("probabilities_", "predictor_", "_posterior")

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        representations: object = None,
        clusterer: object = "constrained-gmm",
        fitness: object = "likelihood",
        optimizer: object = None,
        hard: bool = False,
        min_size: int | None = None,
        max_size: int | None = None,
        scale: bool | str = "auto",
        metric: object = "euclidean",
        random_state: int | Generator | RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.representations = representations
        self.clusterer = clusterer
        self.fitness = fitness
        self.optimizer = optimizer
        self.hard = hard
        self.min_size = min_size
        self.max_size = max_size
        self.scale = scale
        self.metric = metric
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
        """Cluster the rows of `X`.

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
        sized = self.min_size is not None or self.max_size is not None
        if sized and sample_weight is not None:
            raise InputError("min_size and max_size count rows, so they take no sample_weight.")
        if not isinstance(self.hard, bool | np.bool_):
            raise InputError(f"hard must be True or False, not {self.hard!r}.")
        n_clusters = check_positive("n_clusters", self.n_clusters)
        clusterer = resolve_clusterer(self.clusterer)
        rng, report = generator(self.random_state), progress or silent
        start = np.random.default_rng(rng.integers(2**63))
        hints = must_link, cannot_link, partial_labels, pair_weights, pairs_by
        data = self._read(X, *hints, sample_weight, align_to, every_row=sized)
        limits = SizeLimits.of(self.min_size, self.max_size, len(data), n_clusters)
        groups = LinkedGroups.of(data.constraints, len(data), n_clusters) if self.hard else None
        with one_blas_thread():
            candidates = candidates_to_try(data, self.representations, self.scale, clusterer)
            winner, fit = choose_representation(candidates, data, clusterer, n_clusters, start)
            fit = self._cluster(winner.sample, clusterer, fit, start, rng, report)
            sample = winner.sample
            sample = sample if data.is_whole else attrs.evolve(sample, rows=data.origins)
            posterior = Posterior(sample, fit.labels, fit.model)
            posterior = _with_pairs_kept(posterior, groups, rng)
            posterior = _with_sizes_kept(posterior, limits, groups, rng)
        self.representation_, self.scaling_ = winner.name, winner.transform
        self.labels_, self.failures_, self._posterior = posterior.labels, fit.failures, posterior
        self._finish(data, fixed=sized)
        return self

    def __getattr__(self, name: str) -> Any:
        if name in _DEFERRED and "_posterior" in vars(self):
            with one_blas_thread():
                return getattr(self._posterior, name)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *(_DEFERRED if "_posterior" in vars(self) else ())})

    def __getstate__(self) -> dict[str, Any]:
        """With the deferred attributes in place of all the rows that they are worked out from."""
        state = dict(super().__getstate__())
        if state.pop("_posterior", None):
            state |= {name: getattr(self, name) for name in _DEFERRED}
        return state

    def _cluster(
        self,
        sample: Sample,
        clusterer: GuardedClusterer,
        with_all_pairs: ClusterFit | None,
        start: Generator,
        rng: Generator,
        report: Progress,
    ) -> ClusterFit:
        """Select the pairs, if there is an optimizer, and cluster with them."""
        fitness, n_clusters = resolve_fitness(self.fitness), int(self.n_clusters)
        optimizer = None if self.optimizer is None else resolve_optimizer(self.optimizer)
        n_pairs = len(sample.constraints)
        self.search_: SearchResult | None = None
        if optimizer is None or n_pairs == 0:
            report("clustering", 0, 1)
            self.selected_ = np.ones(n_pairs, bool)
            fit = with_all_pairs or checked_fit(clusterer, sample, n_clusters, start)
            report("clustering", 1, 1)
            return fit
        objective = selection.mask_objective(
            sample, n_clusters, clusterer, fitness, start, self.n_jobs, report
        )
        self.search_ = optimizer.minimize(objective, SearchSpace(n_pairs), rng)
        best = self.search_.best.astype(bool)
        self.selected_, fit = fit_mask(clusterer, sample, best, n_clusters, start)
        report(selection.STAGE, 1, 1)
        return fit

    def _memberships(self, points: Floats) -> Floats:
        return softmax(self.predictor_.log_likelihoods(points))

    def _reference_points(self) -> Floats:
        return np.asarray(self.reference_points_)

    def _questions(self, n: int) -> Ints:
        rows = self.reference_rows_  # A run of format version 1 has none.
        sample = None if rows is None else Sample(self.reference_points_)
        return suggest_pairs(self.probabilities_, self.constraints_, n, sample, rows, _REACH)


def _with_pairs_kept(found: Posterior, groups: LinkedGroups | None, rng: Generator) -> Posterior:
    if groups is None:
        return found
    labels = enforce(groups, found.labels, found.probabilities_, rng)
    return Posterior(found.sample, labels, found.predictor_)


def _with_sizes_kept(
    found: Posterior, limits: SizeLimits | None, groups: LinkedGroups | None, rng: Generator
) -> Posterior:
    if limits is None:
        return found
    sample, model = found.sample, found.predictor_
    mixture = model if isinstance(model, Mixture) else model_of(sample.X, found.labels)
    return Posterior(sample, *keep_sizes(limits, sample, found.labels, mixture, groups, rng))
