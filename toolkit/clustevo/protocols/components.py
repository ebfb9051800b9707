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

    def perturb(self, sample: Sample, rng: Generator) -> Sample:
        """Make one copy.

        Parameters
        ----------
        sample : The data. Derive the copy with its `take` or `with_X`, which keep the row numbers
            and the constraints right.
        rng : The only source of randomness.

        Returns
        -------
        A sample of finite values, of any of those rows, in any order and with any repeats.
        """


@runtime_checkable
class Clusterer(Protocol):
    """Labels each row of a sample, using exactly `n_clusters` labels. A negative one is noise.

    It may declare any of the attributes of `Traits`.
    """

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        """Partition the rows.

        Parameters
        ----------
        sample : The rows, their constraints, and the geometry that clusterers share.
        n_clusters : From 1 to the number of rows. If there are fewer distinct rows, one cluster for
            each is enough.
        rng : The only source of randomness.

        Returns
        -------
        An integer for each row.
        """


@runtime_checkable
class FitnessFunction(Protocol):
    """Scores partitions. Renaming their labels must change nothing."""

    def bind(self, evidence: Evidence) -> Objective:
        """Do once the work that all candidates share.

        Parameters
        ----------
        evidence : The data, the ensemble and the constraints. Any may be missing.

        Returns
        -------
        A function from a (population, rows) array of labels to one cost each. Lower is better, and
        a cost may be +inf.
        """


@runtime_checkable
class Optimizer(Protocol):
    """Searches integer vectors for the least cost."""

    def minimize(self, objective: Objective, space: SearchSpace, rng: Generator) -> SearchResult:
        """Run one search.

        Parameters
        ----------
        objective : Takes a (population, genes) array, and gives one cost each.
        space : The genes, any seeds to start from, and how to align and repair candidates.
        rng : The only source of randomness.

        Returns
        -------
        The best feasible candidate that was scored, its cost, and the best cost after each step.
        """


@runtime_checkable
class Transform(Protocol):
    """A fitted representation: it gives any row its coordinates."""

    def transform(self, data: Any) -> Floats:
        """Place rows, each independently of the others that come with it.

        Parameters
        ----------
        data : Any number of rows, fitted or new, with the columns that were fitted.

        Returns
        -------
        A dense (rows, coordinates) array of finite numbers.
        """


@runtime_checkable
class Representation(Protocol):
    """Learns the coordinates in which rows are clustered.

    It gets a dense array of finite numbers or, if it declares `accepts_sparse`, maybe a CSR matrix.
    """

    def fit(self, data: Any, rng: Generator) -> Transform:
        """Learn the coordinates. The representation itself stays unchanged.

        Parameters
        ----------
        data : (rows, columns) array. Of large data, it holds only some of the rows.
        rng : The only source of randomness.

        Returns
        -------
        What places these rows, and new ones.
        """


@runtime_checkable
class ConsensusFunction(Protocol):
    """Combines the members of an ensemble into one partition of exactly `n_clusters` clusters."""

    def combine(self, ensemble: Ensemble, n_clusters: int, rng: Generator) -> Labels:
        """Make the consensus partition.

        Parameters
        ----------
        ensemble : The members and their weights. They may differ in their number of clusters. A
            label of −1 marks a row that a member did not see; some member saw each row.
        n_clusters : From 1 to the number of rows.
        rng : The only source of randomness.

        Returns
        -------
        An integer for each row. A negative one leaves the row for the caller to place.
        """


@runtime_checkable
class RangeClusterer(Clusterer, Protocol):
    """A clusterer that gives many numbers of clusters for the price of one, as a tree does."""

    def cluster_range(self, sample: Sample, cluster_counts: Sequence[int], rng: Generator) -> Ints:
        """Partition the rows several times over.

        Parameters
        ----------
        sample, rng : As for `cluster`.
        cluster_counts : The numbers of clusters, in any order.

        Returns
        -------
        A (counts, rows) array: one partition for each of `cluster_counts`.
        """


class Traits(NamedTuple):
    """What a clusterer can declare about itself, as attributes of these names.

    Attributes
    ----------
    chooses_k : It may return any number of clusters.
    uses_constraints : It heeds `sample.constraints`, so that there are pairs to select for it.
    max_rows : More rows than this are refused before any work.
    scan_limit : Beyond this many clusters it is too slow to try every k, and tries the leading few.
    """

    chooses_k: bool = False
    uses_constraints: bool = False
    max_rows: int | None = None
    scan_limit: int | None = None


def traits(clusterer: Clusterer) -> Traits:
    """What `clusterer` declares, with the defaults for the rest."""
    defaults: dict[str, Any] = Traits._field_defaults
    return Traits._make(getattr(clusterer, name, value) for name, value in defaults.items())
