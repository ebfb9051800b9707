"""The hooks through which a plugin registers its components."""

from collections.abc import Callable
from typing import TypeAlias

import pluggy

PROJECT = "clustevo"

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)

Factory: TypeAlias = Callable[..., object] | str
"""A component's class, or "package.module:Class" to import it on first use."""

Register: TypeAlias = Callable[[str, Factory], None]

HOOKS = {
    "perturber": "register_perturbers",
    "clusterer": "register_clusterers",
    "fitness": "register_fitness_functions",
    "optimizer": "register_optimizers",
    "representation": "register_representations",
    "consensus": "register_consensus_functions",
}


@hookspec
def register_perturbers(register: Register) -> None:
    """Call `register(name, factory)` for each perturber."""


@hookspec
def register_clusterers(register: Register) -> None:
    """Call `register(name, factory)` for each clusterer."""


@hookspec
def register_fitness_functions(register: Register) -> None:
    """Call `register(name, factory)` for each fitness function."""


@hookspec
def register_optimizers(register: Register) -> None:
    """Call `register(name, factory)` for each optimizer."""


@hookspec
def register_representations(register: Register) -> None:
    """Call `register(name, factory)` for each representation."""


@hookspec
def register_consensus_functions(register: Register) -> None:
    """Call `register(name, factory)` for each consensus function."""
