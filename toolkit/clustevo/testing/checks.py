"""Running the laws: all at once, or as one pytest test each."""

from typing import Any

from clustevo.registry.active import available
from clustevo.registry.resolve import resolve
from clustevo.testing import (
    clusterer_laws,
    consensus_laws,
    fitness_laws,
    optimizer_laws,
    perturber_laws,
    representation_laws,
)
from clustevo.testing.law import MAX_EXAMPLES, Law

LAWS = {
    "perturber": perturber_laws.LAWS,
    "clusterer": clusterer_laws.LAWS,
    "fitness": fitness_laws.LAWS,
    "optimizer": optimizer_laws.LAWS,
    "representation": representation_laws.LAWS,
    "consensus": consensus_laws.LAWS,
}
"""The laws of each kind of component."""


def laws_for(kind: str, component: object) -> list[Law]:
    """The laws that bind a component.

    Parameters
    ----------
    kind : A key of `LAWS`.
    component : A name or an instance.

    Returns
    -------
    The laws of its kind, with those of each optional protocol that it offers.
    """
    bare = resolve(kind, component).component
    return [law for law in LAWS[kind] if isinstance(bare, law.protocol)]


def check_perturber(perturber: object, *, max_examples: int = MAX_EXAMPLES) -> None:
    """Raise AssertionError, with an example, at the first law that a perturber breaks.

    Parameters
    ----------
    perturber : A name or an instance.
    max_examples : How many examples to try for each law.
    """
    _check("perturber", perturber, max_examples)


def check_clusterer(clusterer: object, *, max_examples: int = MAX_EXAMPLES) -> None:
    """Raise AssertionError, with an example, at the first law that a clusterer breaks.

    Parameters
    ----------
    clusterer : A name, an instance or a scikit-learn clusterer.
    max_examples : How many examples to try for each law.
    """
    _check("clusterer", clusterer, max_examples)


def check_fitness(fitness: object, *, max_examples: int = MAX_EXAMPLES) -> None:
    """Raise AssertionError, with an example, at the first law that a fitness function breaks.

    Parameters
    ----------
    fitness : A name or an instance.
    max_examples : How many examples to try for each law.
    """
    _check("fitness", fitness, max_examples)


def check_optimizer(optimizer: object, *, max_examples: int = MAX_EXAMPLES) -> None:
    """Raise AssertionError, with an example, at the first law that an optimizer breaks.

    Parameters
    ----------
    optimizer : A name or an instance.
    max_examples : How many examples to try for each law.
    """
    _check("optimizer", optimizer, max_examples)


def check_representation(representation: object, *, max_examples: int = MAX_EXAMPLES) -> None:
    """Raise AssertionError, with an example, at the first law that a representation breaks.

    Parameters
    ----------
    representation : A name, an instance or a scikit-learn transformer.
    max_examples : How many examples to try for each law.
    """
    _check("representation", representation, max_examples)


def check_consensus(consensus: object, *, max_examples: int = MAX_EXAMPLES) -> None:
    """Raise AssertionError, with an example, at the first law that a consensus function breaks.

    Parameters
    ----------
    consensus : A name or an instance.
    max_examples : How many examples to try for each law.
    """
    _check("consensus", consensus, max_examples)


def parametrize_with_laws(kind: str, *components: object) -> Any:
    """Make one pytest test of each component and each law that binds it.

    Parameters
    ----------
    kind : A key of `LAWS`.
    components : Names or instances. Without any, all that are registered for `kind`.

    Returns
    -------
    A decorator for a test that takes `component` and `law`, and calls `law.check(component)`.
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
