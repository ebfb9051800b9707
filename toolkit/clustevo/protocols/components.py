"""The six kinds of component. One method each is always enough."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

from numpy.random import Generator

from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence
from clustevo.values.sample import Sample
from clustevo.values.search import SearchResult, SearchSpace

Objective: TypeAlias = Callable[[Ints], Floats]
"""A (population, genes) array in, one cost each out. Lower is better."""

METHODS = {
    "perturber": "perturb",
    "clusterer": "cluster",
    "fitness": "bind",
    "optimizer": "minimize",
    "representation": "fit",
    "consensus": "combine",
}
"""The one method that each kind of component must have."""

HELD_BY = {
    "perturbers": "perturber",
    "clusterer": "clusterer",
    "clusterers": "clusterer",
    "fitness": "fitness",
    "optimizer": "optimizer",
    "representations": "representation",
    "decision": "consensus",
    "method": "consensus",
}
"""The kind of component that each parameter of the estimators and of `consensus` holds."""


@runtime_checkable
class Perturber(Protocol):
    """Makes a copy of the data that a real cluster should survive."""

    def perturb(self, sample: Sample, rng: Generator) -> Sample: ...


@runtime_checkable
class Clusterer(Protocol):
    """Labels each row of a sample, using exactly `n_clusters` labels. A negative one is noise.

    It may declare any of the attributes of `Traits`.
    """

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels: ...


@runtime_checkable
class FitnessFunction(Protocol):
    """Scores partitions. Renaming their labels must change nothing."""

    def bind(self, evidence: Evidence) -> Objective: ...


@runtime_checkable
class Optimizer(Protocol):
    """Searches integer vectors for the least cost."""

    def minimize(
        self, objective: Objective, space: SearchSpace, rng: Generator
    ) -> SearchResult: ...


@runtime_checkable
class Transform(Protocol):
    """A fitted representation: it gives any row its coordinates."""

    def transform(self, data: Any) -> Floats: ...


@runtime_checkable
class Representation(Protocol):
    """Learns the coordinates in which rows are clustered.

    It gets a dense array of finite numbers or, if it declares `accepts_sparse`, maybe a CSR matrix.
    """

    def fit(self, data: Any, rng: Generator) -> Transform: ...


@runtime_checkable
class ConsensusFunction(Protocol):
    """Combines the members of an ensemble into one partition of exactly `n_clusters` clusters."""

    def combine(self, ensemble: Ensemble, n_clusters: int, rng: Generator) -> Labels: ...


@runtime_checkable
class RangeClusterer(Clusterer, Protocol):
    """A clusterer that gives many numbers of clusters for the price of one, as a tree does."""

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        """A (counts, rows) array: one partition for each of `cluster_counts`."""


class Traits(NamedTuple):
    """What a clusterer can declare about itself, as attributes of these names."""

    chooses_k: bool = False
    uses_constraints: bool = False
    max_rows: int | None = None


def traits(clusterer: Clusterer) -> Traits:
    """What `clusterer` declares, with the defaults for the rest."""
    defaults: dict[str, Any] = Traits._field_defaults
    return Traits._make(getattr(clusterer, name, value) for name, value in defaults.items())
