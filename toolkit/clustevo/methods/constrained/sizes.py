"""Limits on the clusters' sizes, kept exactly."""

import math
from typing import NamedTuple, Self

import attrs
import numpy as np
from numpy.random import Generator

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Labels
from clustevo.kit.centres import cluster_means, fill_empty, nearest_centres, seed_centres
from clustevo.kit.neighbours import distances_between
from clustevo.methods.constrained.transport import Transport
from clustevo.methods.inputs import check_positive
from clustevo.models.beliefs import infer_beliefs
from clustevo.models.mixture import Mixture
from clustevo.values.constraints import Constraints
from clustevo.values.groups import ImpossibleConstraintsError, LinkedGroups, abridged
from clustevo.values.sample import Sample

_NEARLY_ROUND = 0.02  # The share of rows on which a model may differ from the nearest mean.
_ROUNDS = ((32, 5), (8, 15), (3, 200))  # The best so many runs go on, for so many iterations.
_SEARCH_CELLS = 300_000  # The starts are compared on this many rows × clusters,
_ROWS_PER_CLUSTER = 20  # but on no fewer rows for each cluster.
_EVALUATIONS = 15  # Of the dual, in one iteration. The next goes on from there.
_TOLERANCE = 1e-7
_EXACT_ITERATIONS, _PAIR_ITERATIONS = 20, 3


class SizeLimits(NamedTuple):
    """The fewest and the most rows in a cluster. Build it with `SizeLimits.of`."""

    low: int
    high: int

    @classmethod
    def of(cls, min_size: object, max_size: object, n_rows: int, n_clusters: int) -> Self | None:
        """The limits, None if there are none, or an error that says why no partition keeps them.

        >>> SizeLimits.of(None, 40, 100, 3)
        SizeLimits(low=1, high=40)
        """
        if min_size is None and max_size is None:
            return None
        low = 1 if min_size is None else check_positive("min_size", min_size)
        high = n_rows if max_size is None else check_positive("max_size", max_size)
        if low * n_clusters > n_rows:
            raise InputError(
                f"{n_clusters} clusters of min_size={low} need {low * n_clusters} rows, but there "
                f"are {n_rows}. Set it to at most {n_rows // n_clusters}, or ask for "
                "fewer clusters."
            )
        if high * n_clusters < n_rows:
            raise InputError(
                f"{n_clusters} clusters of max_size={high} hold {high * n_clusters} rows, but "
                f"there are {n_rows}. Set it to at least {math.ceil(n_rows / n_clusters)}, or ask "
                "for more clusters."
            )
        return cls(low, min(high, n_rows))

    def n_to_move(self, labels: Labels) -> int:
        """The fewest rows that have to change their cluster."""
        sizes = np.bincount(labels)
        return int(max((sizes - self.high).clip(0).sum(), (self.low - sizes).clip(0).sum()))


def keep_sizes(
    limits: SizeLimits,
    sample: Sample,
    labels: Labels,
    model: Mixture,
    groups: LinkedGroups | None,
    rng: Generator,
) -> tuple[Labels, Mixture]:
    """Labels within the limits, and a model of them. Labels that are so already stay.

    Where the model's shapes decide more rows than the limits overrule, they are kept, and the
    rows that cost least likelihood move. Otherwise the clusters are those of k-means under the
    limits (Bradley, Bennett and Demiriz, 2000, "Constrained k-means clustering").

    The sample's pairs count as evidence. With `groups`, which `labels` must keep, they are kept.
    """
    if not (n_to_move := limits.n_to_move(labels)):
        return labels, model
    X, n_clusters = sample.X, int(labels.max()) + 1
    assignment = _Assignment(limits, sample.constraints, groups, labels)
    centres = cluster_means(X, labels, n_clusters)
    n_shaped = np.count_nonzero(model.predict(X) != nearest_centres(X, centres)[0])
    if n_shaped > n_to_move + _NEARLY_ROUND * len(X):
        labels, prices = assignment.best(model.log_likelihoods(X), np.zeros(n_clusters))
        return labels, _at_prices(model, prices)

    run = _Run(centres, np.zeros(n_clusters))
    if not sample.constraints:  # Other starts would forget what the clusterer made of the pairs.
        run = _best_run(X, run, limits, rng)
    run = run.continued(X, limits, _ROUNDS[-1][1])
    model = Mixture.round(X, labels, n_clusters)
    model, prices = attrs.evolve(model, means=run.centres), run.prices * model.sharpness / 2
    error = math.inf
    for _ in range(_PAIR_ITERATIONS if sample.constraints else _EXACT_ITERATIONS):
        labels, prices = assignment.best(model.log_likelihoods(X), prices)
        sharpness, model = model.sharpness, Mixture.round(X, labels, n_clusters)
        prices *= model.sharpness / sharpness
        error, previous = float(((X - model.means[labels]) ** 2).sum()), error
        if error >= previous:
            break
    return labels, _at_prices(model, prices)


def _at_prices(model: Mixture, prices: Floats) -> Mixture:
    """The model whose own choice of clusters comes close to the limits."""
    return attrs.evolve(model, offsets=model.offsets - prices / model.sharpness)


@attrs.frozen(eq=False)
class _Assignment:
    limits: SizeLimits
    constraints: Constraints
    groups: LinkedGroups | None
    start: Labels

    def __attrs_post_init__(self) -> None:
        if self.groups is None:
            return
        group_of_row = self.groups.group_of_row
        rows = np.flatnonzero(group_of_row == np.bincount(group_of_row).argmax()).tolist()
        if len(rows) > self.limits.high:
            raise ImpossibleConstraintsError(
                f"The constraints are impossible: must-links join {len(rows)} rows, more than "
                f"max_size={self.limits.high}: {abridged(rows)}. Raise it, or set hard=False.",
                rows,
            )

    def best(self, log_likelihoods: Floats, prices: Floats) -> tuple[Labels, Floats]:
        """The likeliest labels within the limits, and the clusters' prices, found from these."""
        if (groups := self.groups) is not None:
            group_of_row, offered = groups.group_of_row, np.empty(len(groups), np.int64)
            offered[group_of_row] = self.start
            sizes = np.bincount(group_of_row).astype(np.float64)
            problem = Transport(groups.total(-log_likelihoods), sizes, *self.limits)
            prices = problem.prices(prices)
            rivals = group_of_row[groups.cannot_links]
            return problem.solve(prices, rivals, offered)[group_of_row], prices
        problem = Transport(-log_likelihoods, np.ones(len(log_likelihoods)), *self.limits)
        prices = problem.prices(prices)
        for _ in range(_PAIR_ITERATIONS if self.constraints else 0):
            said = _said_by_pairs(log_likelihoods - prices, self.constraints)
            problem = problem._replace(costs=-log_likelihoods - said)
            prices = problem.prices(prices)
        return problem.solve(prices, np.empty((0, 2), np.int64)), prices


def _said_by_pairs(log_likelihoods: Floats, constraints: Constraints) -> Floats:
    """What the constraints add to each row's log-likelihoods, up to a constant for each row."""
    alone, together = (
        infer_beliefs(log_likelihoods, given).probabilities
        for given in (Constraints(), constraints)
    )
    return np.asarray(np.log(together.clip(1e-300) / alone))


class _Run(NamedTuple):
    """k-means in which prices keep the sizes near their limits, and its squared error there."""

    centres: Floats
    prices: Floats
    error: float = math.inf

    def continued(self, X: Floats, limits: SizeLimits, n_iterations: int) -> "_Run":
        (centres, prices, error), ones = self, np.ones(len(X))
        for iteration in range(n_iterations):
            problem = Transport(distances_between(X, centres) ** 2, ones, *limits)
            prices, previous = problem.prices(prices, _EVALUATIONS), error
            labels, loads, error = problem.dual(prices)
            if not loads.all():
                fill_empty(labels, problem.costs.min(axis=1), len(centres))
            centres = cluster_means(X, labels, len(centres))
            if iteration and abs(previous - error) <= _TOLERANCE * error:
                break
        return _Run(centres, prices, error)


def _best_run(X: Floats, first: _Run, limits: SizeLimits, rng: Generator) -> _Run:
    """Successive halving among `first` and runs from k-means++ centres."""
    n_clusters = len(first.centres)
    size = max(_SEARCH_CELLS // n_clusters, _ROWS_PER_CLUSTER * n_clusters)
    if size < len(X):
        share, X = size / len(X), X[rng.choice(len(X), size, replace=False)]
        limits = SizeLimits(math.floor(limits.low * share), math.ceil(limits.high * share))
    seeded = (seed_centres(X, n_clusters, rng) for _ in range(_ROUNDS[0][0] - 1))
    runs = [first, *(first._replace(centres=centres) for centres in seeded)]
    for n_runs, n_iterations in _ROUNDS:
        runs = [run.continued(X, limits, n_iterations) for run in runs[:n_runs]]
        runs.sort(key=lambda run: run.error)
    return runs[0]
