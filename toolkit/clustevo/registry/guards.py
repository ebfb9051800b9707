"""The boundary around components: what they return is checked here, under their name.

Components get read-only arrays, and nothing of theirs travels on before it has been checked.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, TypeVar

import attrs
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from clustevo.errors import ClustevoError, InputError, PluginError
from clustevo.kit.arrays import Floats, Ints, Labels, count_distinct, frozen_ints
from clustevo.kit.centres import fill_empty
from clustevo.kit.neighbours import nearest
from clustevo.kit.partitions import canonical
from clustevo.protocols.components import (
    Clusterer,
    FitnessFunction,
    Objective,
    Optimizer,
    Perturber,
    RangeClusterer,
    Traits,
    traits,
)
from clustevo.registry.entries import cause_of
from clustevo.values.evidence import Evidence
from clustevo.values.sample import Sample
from clustevo.values.search import SearchResult, SearchSpace

Component = TypeVar("Component")
Returned = TypeVar("Returned")


@attrs.frozen
class Guard(Generic[Component]):
    """A component, and the name that its faults are reported under."""

    role: ClassVar[str]

    name: str
    component: Component

    def fault(self, what: str) -> PluginError:
        """The error for a fault of the component, with `what` following its name."""
        return PluginError(f"The {self.role} {self.name!r} {what}")

    def call(self, method: Callable[..., Returned], *arguments: Any) -> Returned:
        """Run one of the component's methods, and put its name on whatever goes wrong."""
        try:
            return method(*arguments)
        except (ClustevoError, MemoryError) as error:
            if type(error) is not InputError or repr(self.name) in str(error):
                raise
            raise InputError(f"The {self.role} {self.name!r} stopped: {error}") from error
        except Exception as error:
            raise self.fault(f"raised {cause_of(error)}") from error

    def integers(self, returned: object, shape: tuple[int, ...]) -> NDArray[Any]:
        """What the component returned, if it is an array of labels of this shape."""
        labels = _as_array(returned)
        if labels.shape != shape or labels.dtype.kind not in "iub":
            raise self.fault(
                f"must return integer labels of shape {shape}, not {described(labels)}."
            )
        return labels


@attrs.frozen
class GuardedPerturber(Guard[Perturber]):
    """A perturber whose copies are finite, and of rows that it was given."""

    role = "perturber"

    def perturb(self, sample: Sample, rng: Generator) -> Sample:
        copy = self.call(self.component.perturb, sample, rng)
        if not isinstance(copy, Sample):
            raise self.fault(
                f"must return a Sample, from sample.take or sample.with_X, not {described(copy)}."
            )
        if not copy.X.size:
            raise self.fault(f"returned an empty sample, of shape {copy.X.shape}.")
        if copy.rows is not sample.rows:
            known = np.isin(copy.rows, sample.rows)
            if not known.all():
                raise self.fault(f"returned row {copy.rows[known.argmin()]}, which it never got.")
        if not np.isfinite(copy.X).all():
            raise self.fault("returned NaN or infinite values.")
        return copy


@attrs.frozen
class GuardedClusterer(Guard[Clusterer]):
    """A clusterer whose labels come back canonical, for every row, in as many clusters as asked."""

    role = "clusterer"

    @property
    def traits(self) -> Traits:
        return traits(self.component)

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        self._check_size(sample)
        labels = self.call(self.component.cluster, sample, n_clusters, rng)
        return self.checked(labels, sample, n_clusters)

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        if not isinstance(self.component, RangeClusterer):
            return np.array([self.cluster(sample, count, rng) for count in cluster_counts])
        self._check_size(sample)
        returned = self.call(self.component.cluster_range, sample, tuple(cluster_counts), rng)
        partitions = self.integers(returned, (len(cluster_counts), len(sample)))
        pairs = zip(partitions, cluster_counts, strict=True)
        return np.array([self.checked(labels, sample, count) for labels, count in pairs])

    def checked(self, returned: object, sample: Sample, n_clusters: int) -> Labels:
        """Canonical labels for every row: noise joins the nearest cluster."""
        labels = canonical(self.integers(returned, (len(sample),)))
        n_found = labels.max() + 1
        if not n_found:
            raise self.fault("labelled every row as noise.")
        labels = without_noise(labels, sample)
        if n_found == n_clusters or self.traits.chooses_k:
            return labels
        if count_distinct(sample.X, n_clusters) <= n_found < n_clusters <= len(sample):
            fill_empty(labels, np.zeros(len(labels)), n_clusters)  # Identical rows have to part.
            return canonical(labels)
        raise self.fault(
            f"returned {n_found} clusters, not {n_clusters}. "
            "One that picks the number itself must declare chooses_k = True."
        )

    def _check_size(self, sample: Sample) -> None:
        limit = self.traits.max_rows
        if limit is not None and len(sample) > limit:
            raise InputError(
                f"The clusterer {self.name!r} takes at most {limit} rows, not {len(sample)}."
            )


def without_noise(labels: Labels, sample: Sample) -> Labels:
    """Canonical `labels`, with each noise row in the cluster of its nearest labelled row."""
    noise = labels < 0
    if not noise.any():
        return labels
    if sample.given_distances is None:
        closest = nearest(sample.X[noise], sample.X[~noise], 1).indices[:, 0]
    else:
        closest = sample.given_distances[np.ix_(noise, ~noise)].argmin(axis=1)
    joined = labels.copy()
    joined[noise] = labels[~noise][closest]
    return canonical(joined)


@attrs.frozen
class GuardedFitness(Guard[FitnessFunction]):
    """A fitness function that gives one cost for each candidate, never NaN or −inf."""

    role = "fitness function"

    def bind(self, evidence: Evidence) -> Objective:
        objective = self.call(self.component.bind, evidence)
        if not callable(objective):
            raise self.fault(f"must return a function from bind, not {described(objective)}.")
        return _CheckedCosts(self, objective)


@attrs.frozen
class _CheckedCosts:
    guard: GuardedFitness
    objective: Objective

    def __call__(self, candidates: Ints) -> Floats:
        costs = _as_array(self.guard.call(self.objective, frozen_ints(candidates)))
        if costs.shape != (len(candidates),) or costs.dtype.kind not in "fiub":
            raise self.guard.fault(
                f"must return one cost for each of {len(candidates)} candidates, "
                f"not {described(costs)}."
            )
        costs = costs.astype(np.float64)  # A copy: the function may reuse its buffer.
        # argmin stops at a NaN, and has a fraction of the overhead of isnan and any.
        if len(costs) and not costs[costs.argmin()] > -math.inf:
            raise self.guard.fault(
                f"returned a cost of {'NaN' if np.isnan(costs).any() else '-inf'}."
            )
        return costs


@attrs.frozen
class GuardedOptimizer(Guard[Optimizer]):
    """An optimizer whose candidates lie in the space, and whose best is feasible."""

    role = "optimizer"

    def minimize(self, objective: Objective, space: SearchSpace, rng: Generator) -> SearchResult:
        objective_errors: list[Exception] = []

        def checked_objective(candidates: Ints) -> Floats:
            population = self._in_space(candidates, space, "passed the objective")
            try:
                return objective(population)
            except Exception as error:
                objective_errors.append(error)
                raise

        try:
            result = self.call(self.component.minimize, checked_objective, space, rng)
        except ClustevoError as error:
            if error.__cause__ not in objective_errors:
                raise
        else:
            return self._checked(result, space)
        raise objective_errors[-1]  # The caller's own, and no fault of the optimizer.

    def _checked(self, result: object, space: SearchSpace) -> SearchResult:
        if not isinstance(result, SearchResult):
            raise self.fault(f"must return a SearchResult, not {described(result)}.")
        best = self._in_space(result.best[None], space, "returned as its best")
        if not np.array_equal(space.repair(best.copy()), best):
            raise self.fault("returned an infeasible best. Pass candidates through space.repair.")
        if math.isnan(result.cost) or result.history.ndim != 1 or np.isnan(result.history).any():
            raise self.fault("must report a cost, and a flat history of costs, without NaN.")
        return result

    def _in_space(self, candidates: object, space: SearchSpace, deed: str) -> Ints:
        population = _as_array(candidates)
        if population.shape[1:] != (space.n_genes,) or population.dtype.kind not in "iub":
            raise self.fault(
                f"{deed} {described(population)}, "
                f"not integers of shape (population, {space.n_genes})."
            )
        population = np.ascontiguousarray(population, np.int64)
        # Read as unsigned, a negative gene is huge, so one pass checks both ends of the range.
        genes = population.view(np.uint64)
        if genes.size and genes.item(genes.argmax()) >= space.n_values:
            raise self.fault(
                f"{deed} a gene of {population.item(genes.argmax())}, "
                f"outside 0 to {space.n_values - 1}."
            )
        return population


def _as_array(returned: object) -> NDArray[Any]:
    try:
        return np.asarray(returned)
    except ValueError:  # Rows of unequal length.
        return np.asarray(returned, dtype=object)


def described(returned: object) -> str:
    """The type of what a component returned and, for an array, its shape."""
    if not isinstance(returned, np.ndarray):
        return type(returned).__name__
    if returned.ndim == 0:
        return type(returned.item()).__name__
    return f"{returned.dtype} of shape {returned.shape}"
