"""Making the members: clusterers on the copies of each representation."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from clustevo.errors import ClustevoError, PluginError
from clustevo.kit.arrays import ABSENT, Ints, Labels
from clustevo.kit.partitions import canonical
from clustevo.methods.parallel import in_parallel
from clustevo.methods.progress import Progress
from clustevo.methods.representations import Represented
from clustevo.methods.robust.config import RobustConfig
from clustevo.methods.robust.hints import FewerHints, has_hints_enough
from clustevo.methods.robust.members import Members, Runs, Source
from clustevo.registry.guards import GuardedClusterer, GuardedPerturber, without_noise
from clustevo.registry.resolve import resolve_perturber
from clustevo.values.sample import Sample

FIRST_COPIES = 4
"""The copies that decide between numbers of clusters, and which sources go on."""

_HINTED_COPIES = 3

UNPERTURBED = -1
"""The number of the copy that is the sample itself."""


@attrs.frozen
class EnsemblePlan:
    """What members are made from. Only `failures`, by clusterer, changes as they are made.

    Each copy and each run has its own random stream, so no result depends on the others, on their
    order, or on where they run.
    """

    representations: Mapping[str, Represented]
    config: RobustConfig
    seed: int
    report: Progress
    failures: dict[str, str] = attrs.field(factory=dict)

    def sources(self, counts: Iterable[int]) -> list[Source]:
        """Every clusterer in every representation, at each of `counts` that its hints allow."""
        return [
            Source(representation, clusterer.name, count)
            for count in counts
            for representation, represented in self.representations.items()
            for clusterer in self.config.clusterers
            if clusterer.name not in self.config.added_for_hints
            or has_hints_enough(clusterer.name, represented.sample, count)
        ]

    def copy(self, representation: str, number: int) -> Sample:
        """The rows of a representation as one of the perturbers left them."""
        sample = self.representations[representation].sample
        return _copy(sample, self.perturber(number), number, self.seed)

    def perturber(self, number: int, clusterer: str | None = None) -> GuardedPerturber | None:
        """The copies of a clusterer that was added for the hints lack hints, not rows."""
        if number == UNPERTURBED:
            return None
        if number and clusterer in self.config.added_for_hints:
            return resolve_perturber(FewerHints())
        return self.config.perturbers[number]


def build_ensemble(
    plan: EnsemblePlan, sources: Iterable[Source], stage: str, *, required: bool = True
) -> Members:
    """Each source's partition of the unperturbed rows. One that fails there tries the copies."""
    sources = list(sources)
    first = next(iter(plan.representations))
    plain = 0 if plan.copy(first, 0) is plan.representations[first].sample else UNPERTURBED
    found = _run(plan, sources, [plain], stage)
    failed = [source for source in sources if source not in found]
    found |= _run(plan, failed, range(plain + 1, len(plan.config.perturbers))[:FIRST_COPIES], stage)
    if required and not found:
        causes = " ".join(plan.failures.values()) or "Each copy has fewer rows than clusters."
        raise PluginError(f"No clusterer gave a partition. {causes}")
    members = {}
    for source, copies in found.items():
        sample = plan.representations[source.representation].sample
        labels = without_noise(next(iter(copies.values())), sample)
        copies.pop(UNPERTURBED, None)
        members[source] = Runs(labels, copies)
    return members


def add_copies(
    plan: EnsemblePlan, members: Members, sources: Iterable[Source], n_copies: int, stage: str
) -> Members:
    """`members`, in which `sources` have also clustered each of the first `n_copies` copies."""
    members, numbers = dict(members), range(min(n_copies, len(plan.config.perturbers)))
    waiting = defaultdict(list)
    for source in sources:
        most = _HINTED_COPIES if source.clusterer in plan.config.added_for_hints else len(numbers)
        waiting[tuple(n for n in numbers[:most] if n not in members[source].copies)].append(source)
    for missing, group in waiting.items():
        for source, copies in _run(plan, group, missing, stage).items():
            members[source] = Runs(members[source].labels, {**members[source].copies, **copies})
    return members


def _run(
    plan: EnsemblePlan, sources: Sequence[Source], copies: Sequence[int], stage: str
) -> dict[Source, dict[int, Labels]]:
    """The partitions that could be made. One task gives all the counts of a clusterer on a copy."""
    counts = defaultdict(list)
    for representation, name, count in sorted(sources, key=lambda source: source.n_clusters):
        counts[representation, name].append(count)
    clusterers = {clusterer.name: clusterer for clusterer in plan.config.clusterers}
    tasks = {
        (representation, name, copy): (
            clusterers[name],
            plan.perturber(copy, name),
            copy,
            plan.representations[representation].sample,
            wanted,
            plan.seed,
        )
        for copy in copies
        for (representation, name), wanted in counts.items()
    }
    results: dict[tuple[str, str, int], Ints | str] = {}
    if tasks:
        plan.report(stage, 0, len(tasks))
        for key, result in in_parallel(_member, tasks, n_jobs=plan.config.n_jobs, prefer="threads"):
            results[key] = result
            plan.report(stage, len(results), len(tasks))
    found: dict[Source, dict[int, Labels]] = defaultdict(dict)
    for representation, name, copy in tasks:  # In this order, whichever ended first.
        if isinstance(result := results[representation, name, copy], str):
            plan.failures.setdefault(name, result)
        else:
            for count, labels in zip(counts[representation, name], result, strict=False):
                found[Source(representation, name, count)][copy] = labels
    return dict(found)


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
) -> Ints | str:
    """A partition for each of the rising counts that the copy can fill, or why there is none."""
    copy = _copy(sample, perturber, number, seed)
    counts = [count for count in cluster_counts if count <= len(copy)]
    partitions = np.full((len(counts), len(sample)), ABSENT)
    if not counts:
        return partitions
    rng = np.random.default_rng([seed, number + 1, zlib.crc32(clusterer.name.encode())])
    try:
        if clusterer.traits.chooses_k:
            found = clusterer.cluster(copy, counts[0], rng)[None]
        else:
            found = clusterer.cluster_range(copy, counts, rng)
    except ClustevoError as error:
        return str(error) if repr(clusterer.name) in str(error) else f"{clusterer.name!r}: {error}"
    if copy is sample and len(found) == len(counts):
        return found
    rows, first_draws = np.unique(copy.rows, return_index=True)
    partitions[:, np.searchsorted(sample.rows, rows)] = found[:, first_draws]
    return canonical(partitions)
