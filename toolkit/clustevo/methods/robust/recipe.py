"""The settings of a robust fit, checked and resolved."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import attrs
from numpy.typing import ArrayLike

from clustevo.errors import InputError, unknown_name
from clustevo.kit.arrays import Floats, Labels
from clustevo.methods.inputs import check_positive, check_scale
from clustevo.registry.consensus import GuardedConsensus
from clustevo.registry.guards import (
    GuardedClusterer,
    GuardedFitness,
    GuardedOptimizer,
    GuardedPerturber,
)
from clustevo.registry.resolve import (
    resolve_clusterer,
    resolve_consensus,
    resolve_fitness,
    resolve_optimizer,
    resolve_perturber,
)
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence

Weighting: TypeAlias = Callable[[Evidence], ArrayLike]
Decision: TypeAlias = Callable[[Labels, Ensemble], ArrayLike]
CountScore: TypeAlias = Callable[[Floats, Labels], float]

PORTFOLIO = ("kmeans", "gmm", "spectral", "genie", "density")
_WITH_CONSTRAINTS = (*PORTFOLIO, "constrained-spectral")


@attrs.frozen
class Recipe:
    """`RobustClustering`'s parameters, with one perturber for each copy."""

    clusterers: tuple[GuardedClusterer, ...]
    perturbers: tuple[GuardedPerturber, ...]
    weighting: str | Weighting
    fitness: GuardedFitness
    optimizer: GuardedOptimizer | None
    decision: GuardedConsensus
    k_score: str | CountScore
    scale: bool | str
    representations: object
    max_rows: int
    n_jobs: int | None

    @classmethod
    def of(cls, given: dict[str, Any], *, constrained: bool = False) -> "Recipe":
        check_scale(given["scale"])
        n_copies = check_positive("n_copies", given["n_copies"])
        specs = _listed(
            "perturbers", given["perturbers"], ["identity"] + ["subsample"] * (n_copies - 1)
        )
        perturbers = [resolve_perturber(spec) for spec in specs]
        if len(perturbers) > n_copies:
            raise InputError(f"{len(perturbers)} perturbers need as many copies, not {n_copies}.")
        portfolio = _WITH_CONSTRAINTS if constrained else PORTFOLIO
        specs = _listed("clusterers", given["clusterers"], portfolio)
        if given["n_jobs"] not in (None, *range(-64, 0)):
            check_positive("n_jobs", given["n_jobs"])
        return cls(
            clusterers=_named_apart([resolve_clusterer(spec) for spec in specs]),
            perturbers=tuple(perturbers[copy % len(perturbers)] for copy in range(n_copies)),
            weighting=_word_or_function(given, "weighting", "evidence", "equal"),
            fitness=resolve_fitness(given["fitness"]),
            optimizer=None if given["optimizer"] is None else resolve_optimizer(given["optimizer"]),
            decision=resolve_consensus(given["decision"]),
            k_score=_word_or_function(given, "k_score", "evidence"),
            scale=given["scale"],
            representations=given["representations"],
            max_rows=check_positive("max_rows", given["max_rows"], least=100),
            n_jobs=given["n_jobs"],
        )


def _listed(name: str, specs: object, default: Iterable[str]) -> list[object]:
    if specs is None:
        return list(default)
    if not isinstance(specs, list | tuple):
        return [specs]
    if not specs:
        raise InputError(f"{name} is empty. Name at least one, or leave it at None.")
    return list(specs)


def _named_apart(clusterers: list[GuardedClusterer]) -> tuple[GuardedClusterer, ...]:
    """A second "genie" becomes "genie#2"."""
    met: Counter[str] = Counter()
    renamed = []
    for clusterer in clusterers:
        met[name := clusterer.name] += 1
        renamed.append(
            attrs.evolve(clusterer, name=f"{name}#{met[name]}" if met[name] > 1 else name)
        )
    return tuple(renamed)


def _word_or_function(given: dict[str, Any], name: str, *words: str) -> Any:
    return given[name] if callable(given[name]) else _word(name, given[name], words)


def _word(name: str, value: object, words: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in words:
        raise unknown_name(name, value, words)
    return value
