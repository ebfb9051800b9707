"""What every clusterer must do, and what the optional protocols add."""

from functools import partial

import attrs
import numpy as np
from hypothesis import strategies as st
from numpy.random import Generator, default_rng

from clustevo.kit.arrays import Labels
from clustevo.kit.partitions import canonical
from clustevo.methods.constrained.fits import checked_decoder, checked_fit
from clustevo.protocols.components import RangeClusterer
from clustevo.protocols.constrained import MaskClusterer, ModelClusterer
from clustevo.registry.guards import GuardedClusterer
from clustevo.testing import strategies
from clustevo.testing.law import Law, require, require_repeatable, require_unchanged
from clustevo.values.sample import Sample


@attrs.frozen(eq=False)
class Example:
    sample: Sample
    n_clusters: int
    seed: int

    def arguments(self) -> tuple[Sample, int, Generator]:
        # A new sample each time: whatever a clusterer shares on one would hide a difference.
        return attrs.evolve(self.sample), self.n_clusters, default_rng(self.seed)

    def clustered(self, clusterer: GuardedClusterer) -> Labels:
        return clusterer.cluster(*self.arguments())


_examples = st.sampled_from([2, 3, 4, 1]).flatmap(
    lambda k: st.builds(Example, strategies.samples(k), st.just(k), strategies.seeds)
)


@st.composite
def _repeated_rows(draw: st.DrawFn) -> Example:
    n_clusters = draw(st.integers(2, 4))
    distinct = draw(strategies.data(draw(st.integers(1, n_clusters - 1))))
    rows = draw(strategies.partitions(draw(st.integers(n_clusters, 30)), len(distinct)))
    return Example(Sample(distinct[rows]), n_clusters, draw(strategies.seeds))


def inputs_unchanged(clusterer: GuardedClusterer, example: Example) -> None:
    """The sample is left as it was."""
    require_unchanged(example, partial(example.clustered, clusterer))


def valid_partition(clusterer: GuardedClusterer, example: Example) -> None:
    """Every row gets an integer label, of exactly k clusters unless it chooses k."""
    example.clustered(clusterer)


def same_seed(clusterer: GuardedClusterer, example: Example) -> None:
    """The same seed gives the same partition."""
    require_repeatable(partial(example.clustered, clusterer))


def few_distinct_rows(clusterer: GuardedClusterer, example: Example) -> None:
    """With fewer distinct rows than k, it gives at least as many clusters as there are of them."""
    example.clustered(clusterer)
    if isinstance(clusterer.component, RangeClusterer):
        valid_range(clusterer, example)


def valid_range(clusterer: GuardedClusterer, example: Example) -> None:
    """`cluster_range` gives a valid partition for each count, in the order asked."""
    sample, n_clusters, rng = example.arguments()
    clusterer.cluster_range(sample, (1 + rng.permutation(n_clusters)).tolist(), rng)


def model_agrees(clusterer: GuardedClusterer, example: Example) -> None:
    """`fit_model` gives the partition that `cluster` gives."""
    labels = checked_fit(clusterer, *example.arguments()).labels
    _require_same(canonical(labels), example.clustered(clusterer))


def batch_equals_single(clusterer: GuardedClusterer, example: Example) -> None:
    """`bind_masks` gives for each mask what `cluster` gives with those pairs alone."""
    sample = example.sample
    masks = default_rng(example.seed).random((3, len(sample.constraints))) < [[0.5], [0], [1]]
    batch = checked_decoder(clusterer, *example.arguments())(masks)
    for mask, labels in zip(masks, canonical(batch), strict=True):
        kept = sample.with_constraints(sample.constraints.select(mask))
        _require_same(labels, attrs.evolve(example, sample=kept).clustered(clusterer))


def _require_same(found: Labels, plain: Labels) -> None:
    require(np.array_equal(found, plain), f"It gave {found}, but cluster gives {plain}.")


_law = partial(Law, "clusterer")

LAWS = (
    _law("inputs-unchanged", _examples, inputs_unchanged),
    _law("valid-partition", _examples, valid_partition),
    _law("same-seed", _examples, same_seed),
    _law("valid-range", _examples, valid_range, RangeClusterer),
    _law("few-distinct-rows", _repeated_rows(), few_distinct_rows),
    _law("model-agrees", _examples, model_agrees, ModelClusterer),
    _law("batch-equals-single", _examples, batch_equals_single, MaskClusterer),
)
