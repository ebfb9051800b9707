"""Running the laws: all at once, or as one pytest test each."""

from typing import Any

from clustevo.registry.active import available
from clustevo.registry.resolve import resolve
from clustevo.testing import clusterer_laws, fitness_laws, optimizer_laws, perturber_laws
from clustevo.testing.law import MAX_EXAMPLES, Law

LAWS = {
    "perturber": perturber_laws.LAWS,
    "clusterer": clusterer_laws.LAWS,
    "fitness": fitness_laws.LAWS,
    "optimizer": optimizer_laws.LAWS,
}


def laws_for(kind: str, component: object) -> list[Law]:
    """The laws that bind `component`: those of its kind, and of each protocol that it offers."""
    bare = resolve(kind, component).component
    return [law for law in LAWS[kind] if isinstance(bare, law.protocol)]


def check_perturber(perturber: object, *, max_examples: int = MAX_EXAMPLES) -> None:
    """Raise AssertionError with the name of the first law broken, and a shrunk example."""
    _check("perturber", perturber, max_examples)


def check_clusterer(clusterer: object, *, max_examples: int = MAX_EXAMPLES) -> None:
    """Raise AssertionError with the name of the first law broken, and a shrunk example."""
    _check("clusterer", clusterer, max_examples)


def check_fitness(fitness: object, *, max_examples: int = MAX_EXAMPLES) -> None:
    """Raise AssertionError with the name of the first law broken, and a shrunk example."""
    _check("fitness", fitness, max_examples)


def check_optimizer(optimizer: object, *, max_examples: int = MAX_EXAMPLES) -> None:
    """Raise AssertionError with the name of the first law broken, and a shrunk example."""
    _check("optimizer", optimizer, max_examples)


def parametrize_with_laws(kind: str, *components: object) -> Any:
    """A pytest decorator that gives a test each `component` with each `law` that binds it.

    The test calls `law.check(component)`. Without components, all of `kind` are taken.
    """
    import pytest

    cases = [
        pytest.param(component, law, id=f"{resolve(kind, component).name}-{law.name}")
        for component in components or available(kind)
        for law in laws_for(kind, component)
    ]
    return pytest.mark.parametrize(("component", "law"), cases)


def _check(kind: str, component: object, max_examples: int) -> None:
    for law in laws_for(kind, component):
        law.check(component, max_examples)
