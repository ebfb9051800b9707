"""Choosing the number of clusters."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import attrs

from clustevo.methods.robust.ensemble import FIRST_COPIES, EnsemblePlan, add_copies, build_ensemble
from clustevo.methods.robust.hints import hinted_counts, significant
from clustevo.methods.robust.members import Members, Source
from clustevo.methods.robust.repeats import first_duplicate
from clustevo.methods.robust.scoring import ScoredEnsemble, score_members

_LEADING_COUNTS, _LEADING_SOURCES = 4, 12
_REFINED_COUNTS = _HINTED_COUNTS = 2
_STRUCTURE = 10.0  # From the margin of the test for structure to a difference in score.
_LUCKY_HINTS = 1.0  # What the best of many partitions may gain by chance, beyond a lead in nats.
_STAGE = "choosing the number of clusters"


class CountChoice(NamedTuple):
    """The number of clusters, the score of each that was tried, and the members behind them."""

    n_clusters: int
    k_scores: dict[int, float]
    scan: ScoredEnsemble
    at_limit: bool = False


def select_k(plan: EnsemblePlan, structure: float, known: ScoredEnsemble) -> CountChoice:
    """Score each k by its best source, from coarse to fine. Only the leading ones get copies.

    No criterion is defined for one cluster. It trails the best k by the margin of `structure`, or
    of the hints if they speak more clearly. What is `known` is not worked out again.
    """
    sample = next(iter(plan.representations.values())).sample
    counts = plan.config.counts.feasible(len(sample), len(set(first_duplicate(sample.X).tolist())))
    scan = score_members(known.members, plan.representations, plan.config.k_score, known.parts)
    if len(counts) == 1:
        return CountChoice(counts[0], {}, scan)
    splits = [count for count in counts if count > 1]
    waiting = plan.config.counts.first_tried(splits)
    if plan.config.k_score.finer and splits[-1] < len(sample):
        waiting = [*waiting, splits[-1] + 1]
    tried = {source.n_clusters for source in scan.members}
    proposed = hinted_counts(plan.representations).intersection(splits)
    waiting = sorted({*waiting, *proposed} - tried)
    while waiting:
        scan = _with_sources(plan, scan, quick_sources(plan, waiting))
        tried |= set(waiting)
        waiting = _between(_leading(scan, splits)[:_REFINED_COUNTS], tried, splits)
    leading = _leading(scan, splits)[:_LEADING_COUNTS]
    leading += _leading(_without_hints(plan, scan), splits)[:_HINTED_COUNTS]
    wanted = [
        source
        for source in plan.sources(sorted({*leading, *proposed}))
        if source.clusterer not in plan.config.added_for_hints
        or source.n_clusters in {*leading[:_HINTED_COUNTS], *proposed}
    ]
    scan = _with_sources(plan, scan, [source for source in wanted if source not in scan.members])
    scan = _with_copies(plan, scan, splits)

    k_scores = {s.n_clusters: scan.scores[s] for s in scan.ranked[::-1] if s.n_clusters in splits}
    if 1 in counts:
        margin = max(_STRUCTURE * structure, hinted_margin(scan))
        k_scores[1] = max(k_scores.values(), default=0.0) - margin
    k_scores = dict(sorted(k_scores.items())) or {counts[0]: 0.0}
    n_clusters = max(k_scores, key=k_scores.__getitem__)
    at_limit = n_clusters == counts[-1] or n_clusters == counts[0] > 2
    return CountChoice(n_clusters, k_scores, scan, at_limit)


def hinted_margin(scored: ScoredEnsemble) -> float:
    """Positive if some partition meets the hints better than one of many might by chance."""
    ratios = {
        s: parts["constraints"] for s, parts in scored.parts.items() if "constraints" in parts
    }
    return max(significant(ratios).values(), default=-math.inf) - _LUCKY_HINTS


def quick_sources(plan: EnsemblePlan, counts: Iterable[int]) -> list[Source]:
    """The sources within their clusterers' `scan_limit`, or all where fewer than two are."""
    limits = {each.name: each.traits.scan_limit for each in plan.config.clusterers}
    sources = []
    for count in counts:
        quick = [name for name, limit in limits.items() if limit is None or count <= limit]
        sources += [s for s in plan.sources([count]) if s.clusterer in quick or len(quick) < 2]
    return sources


def _with_sources(
    plan: EnsemblePlan, scan: ScoredEnsemble, sources: list[Source]
) -> ScoredEnsemble:
    """A clusterer that chooses its own k is entered under the one that it found."""
    members: Members = dict(scan.members)
    for source, runs in build_ensemble(plan, sources, _STAGE, required=not members).items():
        members.setdefault(source._replace(n_clusters=int(runs.labels.max()) + 1), runs)
    members = {source: runs for source, runs in members.items() if source.n_clusters > 1}
    new = [source for source in members if source not in scan.members]
    counts = {s.n_clusters for s in new if s.clusterer not in plan.config.added_for_hints}
    changed = [source for source in members if source.n_clusters in counts]
    return score_members(members, plan.representations, plan.config.k_score, scan.parts, changed)


def _with_copies(plan: EnsemblePlan, scan: ScoredEnsemble, counts: list[int]) -> ScoredEnsemble:
    """Measure the leading sources on copies, until the best is one that has been measured."""
    measured: set[Source] = set()
    while ranked := [source for source in scan.ranked if source.n_clusters in counts]:
        if ranked[0] in measured:
            break
        batch = [source for source in ranked if source not in measured][:_LEADING_SOURCES]
        members = add_copies(plan, scan.members, batch, FIRST_COPIES, _STAGE)
        scan = score_members(members, plan.representations, plan.config.k_score, scan.parts, batch)
        measured.update(batch)
    return scan


def _without_hints(plan: EnsemblePlan, scan: ScoredEnsemble) -> ScoredEnsemble:
    """The scan as the other criteria alone rank it."""
    scorer = plan.config.k_score
    blind = attrs.evolve(scorer, weights={**scorer.weights, "constraints": 0.0})
    return score_members(scan.members, plan.representations, blind, scan.parts)


def _leading(scan: ScoredEnsemble, counts: list[int]) -> list[int]:
    return [k for k in dict.fromkeys(source.n_clusters for source in scan.ranked) if k in counts]


def _between(leading: list[int], tried: set[int], counts: list[int]) -> list[int]:
    """The counts half way from each of `leading` to the nearest that were tried on either side."""
    found = set()
    for count in leading:
        below = max((other for other in tried if other < count), default=count)
        above = min((other for other in tried if other > count), default=count)
        found |= {(below + count) // 2, (count + above + 1) // 2}
    return sorted(found.intersection(counts) - tried)
