"""Scoring each source's partition by the criteria."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Self, TypeAlias

import attrs
import numpy as np

from clustevo.kit.arrays import Floats, Labels
from clustevo.methods.representations import Represented
from clustevo.methods.robust.hints import WITH_CONSTRAINTS, significant
from clustevo.methods.robust.members import Members, Source
from clustevo.protocols.components import Objective
from clustevo.registry.guards import GuardedFitness
from clustevo.registry.resolve import resolve_fitness
from clustevo.values.criteria import Criteria
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence, NoEnsembleError
from clustevo.values.sample import Sample

Parts: TypeAlias = dict[str, float]
"""Minus a partition's cost under each criterion."""

CountScore: TypeAlias = Callable[[Floats, Labels], float]

_WORST = -1e100  # In place of an infinite cost, whose sums and differences would be NaN.


class ScoredEnsemble(NamedTuple):
    """The members, each source's parts, and its score, in which higher is better."""

    members: Members
    parts: dict[Source, Parts]
    scores: dict[Source, float]

    @property
    def ranked(self) -> list[Source]:
        """The sources, best first."""
        return sorted(self.scores, key=lambda source: (-self.scores[source], source))


@attrs.frozen
class Scorer:
    """Resolved `Criteria`. Those made of a lone index, of unknown scale, are not `calibrated`."""

    functions: Mapping[str, GuardedFitness]
    weights: Mapping[str, float]
    finer: Mapping[str, float]
    calibrated: bool

    @classmethod
    def of(cls, given: Any, default: Criteria) -> Self:
        """`given` is "evidence", `Criteria`, a fitness function, or a function of X and labels."""
        given = default if given == "evidence" else given
        given = Criteria(given) if isinstance(given, Mapping) else given
        if not isinstance(given, Criteria):
            lone = resolve_fitness(_Index(given) if callable(given) else given)
            return cls({lone.name: lone}, {lone.name: 1.0}, {}, calibrated=False)
        functions: dict[str, GuardedFitness] = {}

        def by_name(weights: Mapping[Any, float]) -> dict[str, float]:
            named = {}
            for spec, weight in weights.items():
                function = resolve_fitness(spec)
                name = function.name
                while functions.get(name, function) != function and not isinstance(spec, str):
                    name += "'"
                if weight:
                    functions[name], named[name] = function, weight
            return named

        return cls(functions, by_name(given.weights), by_name(given.finer), calibrated=True)


def score_members(
    members: Members,
    representations: Mapping[str, Represented],
    scorer: Scorer,
    known: Mapping[Source, Parts] | None = None,
    changed: Iterable[Source] = (),
) -> ScoredEnsemble:
    """Score every source. The parts that are `known` stand, but for the `changed` sources'."""
    parts = {source: dict(found) for source, found in (known or {}).items()}
    new = [source for source in members if source not in parts]
    stale = list(dict.fromkeys([*new, *changed]))
    parts |= {source: {} for source in new}
    for name, represented in representations.items():
        comparing = {}
        own = [source for source in new if source.representation == name]
        for part, function in scorer.functions.items() if stale else ():
            if part == "constraints" and not represented.sample.constraints:
                continue
            if (objective := _alone(function, represented.sample)) is None:
                comparing[part] = function
            elif own:
                costs = objective(np.array([members[source].labels for source in own]))
                for source, cost in zip(own, costs.tolist(), strict=True):
                    parts[source][part] = max(-cost, _WORST)
        for source in stale:
            if comparing and source.representation == name:
                parts[source] |= _compared(source, members, represented.sample, comparing)
    priors = {name: each.prior * scorer.calibrated for name, each in representations.items()}
    return ScoredEnsemble(members, parts, _totals(parts, scorer, priors))


def finer_parts(parts: Mapping[Source, Parts], part: str) -> dict[Source, float]:
    """For each source, the best `part` in its representation at the next larger k, or its own k."""
    best: dict[str, dict[int, float]] = defaultdict(dict)
    for (representation, _, count), found in parts.items():
        best[representation][count] = max(found[part], best[representation].get(count, -math.inf))
    following = {}
    for representation, by_count in best.items():
        counts = sorted(by_count)
        for count, larger in zip(counts, [*counts[1:], counts[-1]], strict=True):
            following[representation, count] = by_count[larger]
    return {source: following[source.representation, source.n_clusters] for source in parts}


def _totals(
    parts: Mapping[Source, Parts], scorer: Scorer, priors: Mapping[str, float]
) -> dict[Source, float]:
    hints = significant(
        {s: each["constraints"] for s, each in parts.items() if "constraints" in each}
    )
    parts = {s: each | {"constraints": hints.get(s, 0.0)} for s, each in parts.items()}
    totals = {
        source: priors[source.representation]
        + sum(weight * found.get(part, 0.0) for part, weight in scorer.weights.items())
        for source, found in parts.items()
    }
    for part, weight in scorer.finer.items():
        for source, value in finer_parts(parts, part).items():
            totals[source] += weight * value
    return totals


def _alone(function: GuardedFitness, sample: Sample) -> Objective | None:
    """The objective, bound once for each sample; or None if it needs other partitions."""

    def bind() -> Objective | None:
        try:
            return function.bind(Evidence.of(sample))
        except NoEnsembleError:
            return None

    return sample.shared(("criterion", id(function), repr(function)), bind)


def _compared(
    source: Source, members: Members, sample: Sample, functions: Mapping[str, GuardedFitness]
) -> Parts:
    """The parts that compare a partition with other clusterers' at its k, or with its copies'."""
    runs = members[source]
    peers = [other for other in members if other.n_clusters == source.n_clusters]
    # Those fitted to the hints vouch for nobody, so hints change a score only by their own part.
    peers = [other for other in peers if other.clusterer not in WITH_CONSTRAINTS] or peers
    others = [other for other in peers if other.clusterer != source.clusterer] or peers
    ensemble = Ensemble(np.array([members[other].labels for other in others]))
    evidence = attrs.evolve(Evidence.of(sample), ensemble=ensemble, replicates=runs.replicates)
    return {
        part: max(-float(function.bind(evidence)(runs.labels[None])[0]), _WORST)
        for part, function in functions.items()
    }


@attrs.frozen
class _Index:
    """A function of X and labels, in which higher is better, as a fitness function."""

    function: CountScore

    def bind(self, evidence: Evidence) -> Objective:
        X = evidence.need_X("k_score")
        return lambda population: np.array([-float(self.function(X, each)) for each in population])
