"""What a consensus function may offer beyond `combine`."""

from typing import NamedTuple, Protocol, runtime_checkable

from numpy.random import Generator

from clustevo.kit.arrays import Labels
from clustevo.protocols.components import ConsensusFunction, FitnessFunction, Optimizer
from clustevo.values.evidence import Evidence
from clustevo.values.search import SearchResult


class Combination(NamedTuple):
    """A consensus partition, and how it was reached.

    Attributes
    ----------
    labels : Each row's cluster, or −1 where the caller is to place the row.
    search : The optimizer's result, if there was a search.
    members : If `labels` is a member of the ensemble: its index, then those of any that tied.
    """

    labels: Labels
    search: SearchResult | None = None
    members: tuple[int, ...] = ()


@runtime_checkable
class SearchConsensus(ConsensusFunction, Protocol):
    """A consensus function that uses the caller's `fitness` and `optimizer`."""

    def search(
        self,
        evidence: Evidence,
        n_clusters: int,
        fitness: FitnessFunction,
        optimizer: Optimizer | None,
        rng: Generator,
    ) -> Combination:
        """Combine `evidence.ensemble`. It is called in place of `combine`.

        Parameters
        ----------
        evidence : The ensemble and, within an estimator, the data and the constraints. There may
            be rows that no member saw.
        n_clusters : The number of clusters to make.
        fitness : What to minimise.
        optimizer : What to minimise it with, or None if no search is wanted.
        rng : The only source of randomness.

        Returns
        -------
        The labels, as from `combine`, with the search that becomes an estimator's `search_`.
        """
