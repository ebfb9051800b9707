"""The registry that names are looked up in."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from clustevo.registry.catalogue import Registry
from clustevo.registry.hooks import Factory

_private: ContextVar[Registry | None] = ContextVar("registry", default=None)
_installed = functools.cache(Registry)


def active_registry() -> Registry:
    """The registry of the enclosing `use_registry`, or else that of the installed plugins."""
    return _private.get() or _installed()


@contextmanager
def use_registry(registry: Registry | None = None) -> Iterator[Registry]:
    """Look names up in another registry until the `with` block ends.

    Parameters
    ----------
    registry : By default a fresh one, which holds the installed plugins.

    Returns
    -------
    A context manager that gives that registry.
    """
    token = _private.set(registry or Registry())
    try:
        yield active_registry()
    finally:
        _private.reset(token)


def create(kind: str, name: str, /, **parameters: object) -> Any:
    """Make a registered component.

    Parameters
    ----------
    kind : The kind of component, as for `available`.
    name : A registered name, or "distribution:name".
    parameters : The component's own, as `clustevo plugins` lists them.

    Returns
    -------
    The component.
    """
    return active_registry().create(kind, name, **parameters)


def available(kind: str) -> list[str]:
    """List the registered components of one kind.

    Parameters
    ----------
    kind : "perturber", "clusterer", "fitness", "optimizer", "representation" or "consensus".

    Returns
    -------
    Their names, in order. One that clashes is qualified by its distribution.
    """
    return active_registry().available(kind)


def register(kind: str, name: str, factory: Factory, *, replace: bool = False) -> None:
    """Register a component at run time.

    Parameters
    ----------
    kind : The kind of component, as for `available`.
    name : Text without a colon.
    factory : A class, or "package.module:Class" to import it on first use.
    replace : Whether to take over a name that is in use. A class that is only defined again, as
        when a notebook's cell runs twice, needs none.
    """
    active_registry().register(kind, name, factory, replace=replace)
