"""What every consensus function must do."""

from functools import partial

import attrs
import numpy as np
from hypothesis import strategies as st
from numpy.random import default_rng

from clustevo.kit.arrays import ABSENT, Labels
from clustevo.kit.partitions import canonical
from clustevo.protocols.consensus import SearchConsensus
from clustevo.registry.consensus import GuardedConsensus
from clustevo.registry.resolve import resolve_fitness, resolve_optimizer
from clustevo.testing import strategies
from clustevo.testing.law import Law, require, require_repeatable, require_unchanged
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence

_OVERWHELMING = 1_000


@attrs.frozen(eq=False)
class Example:
    """An ensemble whose first member labels every row, in the number of clusters asked for."""

    ensemble: Ensemble
    seed: int

    @property
    def n_clusters(self) -> int:
        return int(self.ensemble.cluster_counts[0])

    def combined(self, consensus: GuardedConsensus) -> Labels:
        return consensus.combine(self.ensemble, self.n_clusters, default_rng(self.seed))


@st.composite
def _examples(draw: st.DrawFn) -> Example:
    first = draw(strategies.partitions())
    others = draw(strategies.ensembles(len(first)))
    ensemble = Ensemble([first, *others.labels], [1, *others.weights])
    return Example(ensemble, draw(strategies.seeds))


@st.composite
def _identical(draw: st.DrawFn, absent: bool = False) -> Example:
    labels = draw(strategies.planted()).labels
    copies = np.tile(labels, (5, 1))
    if absent:
        rows = st.integers(0, len(labels) - 1)
        copies[1:, draw(st.lists(rows, min_size=1, max_size=len(labels) // 3))] = ABSENT
    return Example(Ensemble(copies), draw(strategies.seeds))


@st.composite
def _outnumbered(draw: st.DrawFn) -> Example:
    labels = draw(strategies.planted()).labels
    other = np.array(draw(st.permutations(labels.tolist())))
    ensemble = Ensemble([labels, other, other, other], [_OVERWHELMING, 1, 1, 1])
    return Example(ensemble, draw(strategies.seeds))


def inputs_unchanged(consensus: GuardedConsensus, example: Example) -> None:
    """The ensemble is left as it was."""
    require_unchanged(example, partial(example.combined, consensus))


def valid_partition(consensus: GuardedConsensus, example: Example) -> None:
    """Every row gets an integer label, of exactly k clusters."""
    example.combined(consensus)


def same_seed(consensus: GuardedConsensus, example: Example) -> None:
    """The same seed gives the same partition."""
    require_repeatable(partial(example.combined, consensus))


def unanimity(consensus: GuardedConsensus, example: Example) -> None:
    """Identical members give their own partition."""
    _require_first_member(consensus, example)


def absent_is_no_cluster(consensus: GuardedConsensus, example: Example) -> None:
    """Members that differ only in the rows that they saw give their common partition."""
    _require_first_member(consensus, example)


def weights_count(consensus: GuardedConsensus, example: Example) -> None:
    """A member with nearly all the weight prevails over a majority."""
    _require_first_member(consensus, example)


def valid_search(consensus: GuardedConsensus, example: Example) -> None:
    """`search` gives a valid Combination, with an optimizer and without."""
    evidence, fitness = Evidence(ensemble=example.ensemble), resolve_fitness("hamming")
    for optimizer in (resolve_optimizer("local-search"), None):
        rng = default_rng(example.seed)
        consensus.search(evidence, example.n_clusters, fitness, optimizer, rng)


def _require_first_member(consensus: GuardedConsensus, example: Example) -> None:
    found, due = example.combined(consensus), example.ensemble.labels[0]
    undecided = (found == ABSENT) & (example.ensemble.labels == ABSENT).any(axis=0)
    agrees = np.array_equal(found, canonical(np.where(undecided, ABSENT, due)))
    require(agrees, f"It gave {found}, not {due}.")


_law = partial(Law, "consensus")

LAWS = (
    _law("inputs-unchanged", _examples(), inputs_unchanged),
    _law("valid-partition", _examples(), valid_partition),
    _law("same-seed", _examples(), same_seed),
    _law("unanimity", _identical(), unanimity),
    _law("absent-is-no-cluster", _identical(absent=True), absent_is_no_cluster),
    _law("weights-count", _outnumbered(), weights_count),
    _law("valid-search", _examples(), valid_search, SearchConsensus),
)
