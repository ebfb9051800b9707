"""The settings of a robust fit, checked and resolved."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeAlias

import attrs
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import Labels
from clustevo.methods.inputs import check_positive, check_scale
from clustevo.methods.robust.counts import CountRequest
from clustevo.methods.robust.hints import WITH_CONSTRAINTS
from clustevo.methods.robust.scoring import Scorer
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
from clustevo.values.criteria import Criteria
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence

Weighting: TypeAlias = Callable[[Evidence], ArrayLike]
Decision: TypeAlias = Callable[[Labels, Ensemble], ArrayLike]

PORTFOLIO = ("kmeans", "gmm", "spectral", "genie", "density", "leiden", "leiden-uneven")
WIDE_PORTFOLIO = ("kmeans", "leiden", "leiden-uneven")
MIXED_PORTFOLIO = ("kmeans", "latent-class", "leiden")

_MOST_COPIES = 10_000


@attrs.frozen
class RobustConfig:
    """`RobustClustering`'s parameters, with one perturber for each copy.

    `own_weights` is the user's function, or the equal vote, if either takes the place of the
    weights that follow from the scores of `weighting`.
    """

    counts: CountRequest
    clusterers: tuple[GuardedClusterer, ...]
    added_for_hints: tuple[str, ...]
    perturbers: tuple[GuardedPerturber, ...]
    weighting: Scorer
    own_weights: Weighting | None
    k_score: Scorer
    fitness: GuardedFitness
    optimizer: GuardedOptimizer | None
    decision: GuardedConsensus
    scale: bool | str
    representations: object
    max_rows: int
    n_jobs: int | None

    @property
    def search(self) -> tuple[GuardedConsensus, GuardedFitness, GuardedOptimizer | None]:
        """The consensus function, with what it minimises and how."""
        return self.decision, self.fitness, self.optimizer

    @classmethod
    def of(
        cls, given: dict[str, Any], *, wide: bool = False, mixed: bool = False, hinted: bool = False
    ) -> Self:
        """The defaults depend on whether the data is `wide`, `mixed` and `hinted`."""
        check_scale(given["scale"])
        if given["n_jobs"] not in (None, *range(-64, 0)):
            check_positive("n_jobs", given["n_jobs"])
        unhinted = MIXED_PORTFOLIO if mixed else WIDE_PORTFOLIO if wide else PORTFOLIO
        portfolio = unhinted + WITH_CONSTRAINTS * hinted
        clusterers = map(resolve_clusterer, _listed("clusterers", given["clusterers"], portfolio))
        weighting = _equal_weights if given["weighting"] == "equal" else given["weighting"]
        own_weights = weighting if callable(weighting) else None
        return cls(
            counts=CountRequest.of(given["n_clusters"]),
            clusterers=_named_apart(clusterers),
            added_for_hints=WITH_CONSTRAINTS * (hinted and given["clusterers"] is None),
            perturbers=_perturbers(given["perturbers"], given["n_copies"]),
            weighting=Scorer.of(
                "evidence" if own_weights else weighting, Criteria.default(wide=wide, mixed=mixed)
            ),
            own_weights=own_weights,
            k_score=Scorer.of(
                given["k_score"], Criteria.default(wide=wide, mixed=mixed, for_k=True)
            ),
            fitness=resolve_fitness(given["fitness"]),
            optimizer=None if given["optimizer"] is None else resolve_optimizer(given["optimizer"]),
            decision=resolve_consensus(given["decision"]),
            scale=given["scale"],
            representations=given["representations"],
            max_rows=check_positive("max_rows", given["max_rows"], least=100),
            n_jobs=given["n_jobs"],
        )


def _equal_weights(evidence: Evidence) -> ArrayLike:
    return [1.0] * len(evidence.need_ensemble("equal"))


def _perturbers(specs: object, n_copies: object) -> tuple[GuardedPerturber, ...]:
    n_copies = check_positive("n_copies", n_copies)
    if n_copies > _MOST_COPIES:
        raise InputError(f"n_copies must be at most {_MOST_COPIES:,}, not {n_copies:,}.")
    specs = _listed("perturbers", specs, ["identity"] + ["subsample"] * (n_copies - 1))
    if len(specs) > n_copies:
        raise InputError(f"{len(specs)} perturbers need as many copies, not {n_copies}.")
    perturbers = [resolve_perturber(spec) for spec in specs]
    return tuple(perturbers[copy % len(perturbers)] for copy in range(n_copies))


def _listed(name: str, specs: object, default: Iterable[str]) -> list[object]:
    if specs is None:
        return list(default)
    if not isinstance(specs, list | tuple):
        return [specs]
    if not specs:
        raise InputError(f"{name} is empty. Name at least one, or leave it at None.")
    return list(specs)


def _named_apart(clusterers: Iterable[GuardedClusterer]) -> tuple[GuardedClusterer, ...]:
    """A second "genie" becomes "genie#2"."""
    met: Counter[str] = Counter()
    renamed = []
    for clusterer in clusterers:
        met[name := clusterer.name] += 1
        renamed.append(
            attrs.evolve(clusterer, name=f"{name}#{met[name]}" if met[name] > 1 else name)
        )
    return tuple(renamed)
