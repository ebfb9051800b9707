"""From what a user wrote (a name or an instance) to a component that is safe to call."""

from collections.abc import Callable
from typing import Any

from clustevo.errors import InputError, PluginError, unknown_name
from clustevo.protocols.components import METHODS
from clustevo.registry.active import active_registry
from clustevo.registry.consensus import GuardedConsensus, RevisedMedian
from clustevo.registry.guards import (
    Guard,
    GuardedClusterer,
    GuardedFitness,
    GuardedOptimizer,
    GuardedPerturber,
)
from clustevo.registry.representations import GuardedRepresentation
from clustevo.registry.scikit import ScikitClusterer, is_scikit_clusterer


def resolve_perturber(spec: object) -> GuardedPerturber:
    return GuardedPerturber(*_named_component("perturber", spec))


def resolve_clusterer(spec: object) -> GuardedClusterer:
    return GuardedClusterer(*_named_component("clusterer", spec))


def resolve_fitness(spec: object) -> GuardedFitness:
    return GuardedFitness(*_named_component("fitness", spec))


def resolve_optimizer(spec: object) -> GuardedOptimizer:
    return GuardedOptimizer(*_named_component("optimizer", spec))


def resolve_representation(spec: object) -> GuardedRepresentation:
    return GuardedRepresentation(*_named_component("representation", spec))


def resolve_consensus(spec: object) -> GuardedConsensus:
    """A name, an instance, or a function of the median partition and the ensemble."""
    if callable(spec) and not isinstance(spec, type) and not hasattr(spec, "combine"):
        name = getattr(spec, "__name__", type(spec).__name__)
        return GuardedConsensus(name, RevisedMedian(resolve_consensus("median"), spec))
    return GuardedConsensus(*_named_component("consensus", spec))


def resolve(kind: str, spec: object) -> Guard[Any]:
    """The guarded component, for callers that learn its kind only as they run."""
    resolvers: dict[str, Callable[[object], Guard[Any]]] = {
        "perturber": resolve_perturber,
        "clusterer": resolve_clusterer,
        "fitness": resolve_fitness,
        "optimizer": resolve_optimizer,
        "representation": resolve_representation,
        "consensus": resolve_consensus,
    }
    if kind not in resolvers:
        raise unknown_name("kind", kind, resolvers)
    return resolvers[kind](spec)


def _named_component(kind: str, spec: object) -> tuple[str, Any]:
    """The name to report `spec` under, and the bare component that it stands for."""
    if isinstance(spec, Guard):
        return spec.name, _named_component(kind, spec.component)[1]
    registry, method = active_registry(), METHODS[kind]
    if isinstance(spec, str):
        name, component = spec, registry.create(kind, spec)
    else:
        name, component = registry.name_of(kind, spec), spec
    if not isinstance(component, type) and callable(getattr(component, method, None)):
        return name, component
    if kind == "clusterer" and is_scikit_clusterer(component):
        return name, ScikitClusterer(component)
    if isinstance(spec, str):
        raise PluginError(f"The {kind} {name!r} has no method {method!r}.")
    raise InputError(
        f"Expected the name of a {kind}, or an instance with a method {method!r}, not {spec!r}."
    )
