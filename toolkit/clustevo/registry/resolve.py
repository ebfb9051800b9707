"""From what a user wrote (a name or an instance) to a component that is safe to call."""

from typing import Any

from clustevo.errors import InputError
from clustevo.protocols.components import Clusterer, FitnessFunction, Optimizer, Perturber
from clustevo.registry.active import active_registry
from clustevo.registry.guards import (
    GuardedClusterer,
    GuardedFitness,
    GuardedOptimizer,
    GuardedPerturber,
)


def resolve_perturber(spec: object) -> GuardedPerturber:
    return GuardedPerturber(*_resolve("perturber", Perturber, spec))


def resolve_clusterer(spec: object) -> GuardedClusterer:
    return GuardedClusterer(*_resolve("clusterer", Clusterer, spec))


def resolve_fitness(spec: object) -> GuardedFitness:
    return GuardedFitness(*_resolve("fitness", FitnessFunction, spec))


def resolve_optimizer(spec: object) -> GuardedOptimizer:
    return GuardedOptimizer(*_resolve("optimizer", Optimizer, spec))


def _resolve(kind: str, protocol: type, spec: object) -> tuple[str, Any]:
    registry = active_registry()
    if isinstance(spec, str):
        return spec, registry.create(kind, spec)
    if isinstance(spec, type) or not isinstance(spec, protocol):
        raise InputError(f"Expected the name or an instance of a {kind}, not {spec!r}.")
    return registry.name_of(kind, spec), spec
