"""Loading the installed plugins, each on its own, so that a broken one harms no other."""

import functools
import importlib.metadata
import re
from collections.abc import Iterable

import pluggy

from clustevo.errors import PluginError, unknown_name
from clustevo.registry import hooks
from clustevo.registry.entries import IMPORT_FAILURES, Entry, Origin, Problem, cause_of


def discover(blocked: Iterable[str]) -> tuple[list[Entry], list[Problem]]:
    """The components of every plugin that works, and a problem for each that does not.

    A plugin whose distribution or entry point is `blocked` is not even imported.
    """
    unwanted = {_normalised(name) for name in blocked}
    entries, problems = [], []
    for entry_point in importlib.metadata.entry_points(group=hooks.PROJECT):
        assert entry_point.dist is not None  # It was found through its distribution.
        origin = _origin(entry_point.dist)
        if unwanted & {_normalised(origin.distribution), _normalised(entry_point.name)}:
            continue
        try:
            entries += _entries(entry_point.load(), origin)
        except IMPORT_FAILURES as error:
            cause = f"the plugin {entry_point.name!r} is left out. {cause_of(error)}"
            problems.append(Problem(origin, cause))
    return entries, problems


def _origin(distribution: importlib.metadata.Distribution) -> Origin:
    metadata = distribution.metadata
    return Origin(metadata["Name"], metadata["Version"])


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


def _entries(plugin: object, origin: Origin) -> list[Entry]:
    manager = pluggy.PluginManager(hooks.PROJECT)
    manager.add_hookspecs(hooks)
    manager.register(plugin)
    implemented = manager.get_hookcallers(plugin)
    if not implemented:
        raise PluginError("It implements no hook. Mark each with @clustevo.hookimpl.")
    for hook in implemented:
        if not hook.has_spec() and not all(each.optionalhook for each in hook.get_hookimpls()):
            raise unknown_name("hook", hook.name, hooks.HOOKS.values())

    entries: list[Entry] = []

    def register(kind: str, name: str, factory: hooks.Factory) -> None:
        entries.append(Entry(kind, name, factory, origin))

    for kind, hook_name in hooks.HOOKS.items():
        getattr(manager.hook, hook_name)(register=functools.partial(register, kind))
    return entries
