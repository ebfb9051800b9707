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
    return _private.get() or _installed()


@contextmanager
def use_registry(registry: Registry | None = None) -> Iterator[Registry]:
    """Look names up in `registry`, or in a fresh one, until the block ends."""
    token = _private.set(registry or Registry())
    try:
        yield active_registry()
    finally:
        _private.reset(token)


def create(kind: str, name: str, /, **parameters: object) -> Any:
    """Make the component that is registered as `name`."""
    return active_registry().create(kind, name, **parameters)


def available(kind: str) -> list[str]:
    """The names registered for "perturber", "clusterer", "fitness" or "optimizer"."""
    return active_registry().available(kind)


def register(kind: str, name: str, factory: Factory, *, replace: bool = False) -> None:
    """Register a component at run time. A name that is taken needs `replace`."""
    active_registry().register(kind, name, factory, replace=replace)
