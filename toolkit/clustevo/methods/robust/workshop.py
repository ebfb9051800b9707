"""Making the members: every clusterer on every copy."""

import zlib
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np

from clustevo.errors import ClustevoError, PluginError
from clustevo.kit.arrays import ABSENT, Ints
from clustevo.kit.partitions import canonical
from clustevo.methods.parallel import in_parallel
from clustevo.methods.progress import Progress
from clustevo.methods.robust.recipe import Recipe
from clustevo.registry.guards import GuardedClusterer, GuardedPerturber
from clustevo.values.sample import Sample

UNPERTURBED = -1
"""The number of the copy that is the sample itself."""

Members: TypeAlias = dict[tuple[str, int], Ints]
"""By clusterer and copy, a (counts, rows) array of partitions of the whole sample."""


class Workshop:
    """Runs clusterers on the copies of one sample, and remembers how they failed.

    Each copy and each run has its own random stream, so no result depends on the others, on their
    order, or on where they run.
    """

    def __init__(self, sample: Sample, recipe: Recipe, seed: int, report: Progress) -> None:
        self.sample = sample
        self.failures: dict[str, str] = {}
        self._recipe, self._seed, self._report = recipe, seed, report

    def copy(self, number: int) -> Sample:
        """The sample as one of the perturbers left it."""
        return _copy(self.sample, self._perturber(number), number, self._seed)

    def run(
        self,
        stage: str,
        clusterers: Sequence[GuardedClusterer],
        copies: Iterable[int],
        cluster_counts: Sequence[int],
    ) -> Members:
        """The members that could be made. A row that a copy lacks is ABSENT."""
        shared = self.sample, cluster_counts, self._seed
        tasks = {
            (clusterer.name, copy): (clusterer, self._perturber(copy), copy, *shared)
            for clusterer in clusterers
            for copy in copies
        }
        results: dict[tuple[str, int], Ints | str | None] = {}
        self._report(stage, 0, len(tasks))
        for key, found in in_parallel(_member, tasks, n_jobs=self._recipe.n_jobs, prefer="threads"):
            results[key] = found
            self._report(stage, len(results), len(tasks))
        members = {}
        for name, copy in tasks:  # In this order, whichever ended first.
            if isinstance(found := results[name, copy], str):
                self.failures.setdefault(name, found)
            elif found is not None:
                members[name, copy] = found
        return members

    def all_failed(self) -> PluginError:
        causes = " ".join(self.failures.values()) or "Each copy has fewer rows than clusters."
        return PluginError(f"No clusterer gave a partition. {causes}")

    def _perturber(self, copy: int) -> GuardedPerturber | None:
        return None if copy == UNPERTURBED else self._recipe.perturbers[copy]


def _copy(sample: Sample, perturber: GuardedPerturber | None, number: int, seed: int) -> Sample:
    if perturber is None:
        return sample
    rng = np.random.default_rng([seed, number])
    # Kept on the sample, so that the copy's geometry outlives one task, here or on a worker.
    # None stands for the sample itself, whose memory a cycle would hold on to.
    copy = sample.shared(
        ("copy", seed, number, repr(perturber)),
        lambda: None if (made := perturber.perturb(sample, rng)) is sample else made,
    )
    return sample if copy is None else copy


def _member(
    clusterer: GuardedClusterer,
    perturber: GuardedPerturber | None,
    number: int,
    sample: Sample,
    cluster_counts: Sequence[int],
    seed: int,
) -> Ints | str | None:
    """The partitions, or why there are none, or None if the copy is too small."""
    copy = _copy(sample, perturber, number, seed)
    if len(copy) < max(cluster_counts):
        return None
    rng = np.random.default_rng([seed, number + 1, zlib.crc32(clusterer.name.encode())])
    try:
        if clusterer.traits.chooses_k:
            found = clusterer.cluster(copy, cluster_counts[0], rng)[None]
        else:
            found = clusterer.cluster_range(copy, cluster_counts, rng)
    except ClustevoError as error:
        return str(error) if repr(clusterer.name) in str(error) else f"{clusterer.name!r}: {error}"
    rows, first_draws = np.unique(copy.rows, return_index=True)
    partitions = np.full((len(cluster_counts), len(sample)), ABSENT)
    partitions[:, np.searchsorted(sample.rows, rows)] = found[:, first_draws]
    return canonical(partitions)
