"""The table of components by kind and name."""

import functools
import importlib.metadata
import pkgutil
from typing import Any

import pluggy

from clustevo.errors import unknown_name
from clustevo.registry import hooks


class Registry:
    """Components by kind and name, starting with those of the installed plugins."""

    def __init__(self) -> None:
        self._factories: dict[str, dict[str, hooks.Factory]] = {kind: {} for kind in hooks.HOOKS}
        manager = pluggy.PluginManager(hooks.PROJECT)
        manager.add_hookspecs(hooks)
        for entry_point in importlib.metadata.entry_points(group=hooks.PROJECT):
            manager.register(entry_point.load())
        for kind, hook in hooks.HOOKS.items():
            getattr(manager.hook, hook)(register=functools.partial(self.register, kind))

    def register(self, kind: str, name: str, factory: hooks.Factory) -> None:
        self._of_kind(kind)[name] = factory

    def available(self, kind: str) -> list[str]:
        return sorted(self._of_kind(kind))

    def create(self, kind: str, name: str, /, **parameters: object) -> Any:
        factories = self._of_kind(kind)
        if name not in factories:
            raise unknown_name(kind, name, factories)
        factory = factories[name]
        return (pkgutil.resolve_name(factory) if isinstance(factory, str) else factory)(
            **parameters
        )

    def name_of(self, kind: str, component: object) -> str:
        """The name that `component`'s class is registered under, or else the class's own."""
        cls = type(component)
        known = (cls, f"{cls.__module__}:{cls.__qualname__}")
        return next((n for n, made in self._of_kind(kind).items() if made in known), cls.__name__)

    def _of_kind(self, kind: str) -> dict[str, hooks.Factory]:
        if kind not in self._factories:
            raise unknown_name("kind", kind, self._factories)
        return self._factories[kind]
