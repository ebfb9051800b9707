"""The table of components by kind and name."""

import os
import warnings
from collections.abc import Iterable
from typing import Any

from clustevo.errors import ClustevoWarning, InputError, PluginError, unknown_name
from clustevo.registry.discovery import discover
from clustevo.registry.entries import RUN_TIME, Entry, Problem
from clustevo.registry.hooks import HOOKS, PROJECT, Factory

BLOCK_VARIABLE = "CLUSTEVO_BLOCK"


class Registry:
    """Components by kind and name, starting with those of the installed plugins.

    Parameters
    ----------
    blocked : Distributions or entry points to leave out, besides those that the environment
        variable CLUSTEVO_BLOCK lists, separated by commas.

    Attributes
    ----------
    problems : The plugins that failed to load, and the names that clash. Each gives a warning.
    """

    def __init__(self, blocked: Iterable[str] = ()) -> None:
        names = [blocked] if isinstance(blocked, str) else list(blocked)
        entries, self.problems = discover(names + os.environ.get(BLOCK_VARIABLE, "").split(","))
        self._claims: dict[str, dict[str, list[Entry]]] = {kind: {} for kind in HOOKS}
        for entry in entries:
            self._claims[entry.kind].setdefault(entry.name, []).append(entry)
        self.problems += [
            Problem(entry.origin, _clash(self._claims[entry.kind][entry.name]))
            for entry in entries
            if entry is not _owner(self._claims[entry.kind][entry.name])
        ]
        for problem in self.problems:
            warnings.warn(str(problem), ClustevoWarning, stacklevel=2)

    def register(self, kind: str, name: str, factory: Factory, *, replace: bool = False) -> None:
        """Add a component.

        Parameters
        ----------
        kind, name, factory, replace : As for `clustevo.register`.
        """
        entry, claims = Entry(kind, name, factory, RUN_TIME), self._of_kind(kind)
        for rival in claims.get(name, ()):
            if not (replace or _is_redefinition(rival.factory, factory)):
                raise InputError(
                    f"The {kind} {name!r} is already registered ({rival.origin}). "
                    "Choose another name, or pass replace=True."
                )
        claims[name] = [entry]

    def available(self, kind: str) -> list[str]:
        """List the components of one kind.

        Parameters
        ----------
        kind : The kind of component, such as "clusterer".

        Returns
        -------
        The names that `create` takes. One that clashes is qualified by its distribution.
        """
        return [self.usable_name(entry) for entry in self.entries(kind)]

    def entries(self, kind: str) -> list[Entry]:
        """Every component of `kind`, in order of name.

        Parameters
        ----------
        kind : Such as "clusterer".

        Returns
        -------
        Their entries.
        """
        claims = self._of_kind(kind)
        return [entry for name in sorted(claims) for entry in claims[name]]

    def entry(self, kind: str, name: str) -> Entry:
        """The component called `name` or "distribution:name".

        Parameters
        ----------
        kind : Such as "clusterer".
        name : Its name.

        Returns
        -------
        Its entry. An unknown or ambiguous name is an error.
        """
        claims = self._of_kind(kind).get(str(name).rpartition(":")[2], [])
        meant = [entry for entry in claims if name in (entry.name, entry.qualified_name)]
        if not meant:
            error = unknown_name(kind, name, self.available(kind))
            raise InputError("\n".join(map(str, [error, *self.problems])))
        owner = _owner(meant)
        if owner is None:
            raise PluginError(_clash(meant))
        return owner

    def create(self, kind: str, name: str, /, **parameters: object) -> Any:
        """Make a registered component.

        Parameters
        ----------
        kind, name, parameters : As for `clustevo.create`.

        Returns
        -------
        The component.
        """
        return self.entry(kind, name).create(**parameters)

    def usable_name(self, entry: Entry) -> str:
        """The shortest name that picks `entry`.

        Parameters
        ----------
        entry : One of this registry.

        Returns
        -------
        Its plain name, or its qualified one.
        """
        owns_name = entry is _owner(self._claims[entry.kind][entry.name])
        return entry.name if owns_name else entry.qualified_name

    def name_of(self, kind: str, component: object) -> str:
        """The name that `component`'s class is registered under, or else the class's own.

        Parameters
        ----------
        kind : Such as "clusterer".
        component : An instance.

        Returns
        -------
        The name.
        """
        cls = type(component)
        names = (self.usable_name(entry) for entry in self.entries(kind) if entry.makes(cls))
        return next(names, cls.__name__)

    def _of_kind(self, kind: str) -> dict[str, list[Entry]]:
        if kind not in self._claims:
            raise unknown_name("kind", kind, self._claims)
        return self._claims[kind]


def _owner(claims: list[Entry]) -> Entry | None:
    """Who has a plain name. A built-in keeps it, so that no installation changes a result."""
    if len(claims) == 1:
        return claims[0]
    return next((entry for entry in claims if entry.origin.distribution == PROJECT), None)


def _clash(claims: list[Entry]) -> str:
    meaning = "stays the built-in one" if _owner(claims) else "is ambiguous"
    return (
        f"The {claims[0].kind} {claims[0].name!r} is registered more than once, and {meaning}. "
        f"Write {' or '.join(repr(entry.qualified_name) for entry in claims)}, "
        f"or name a distribution in {BLOCK_VARIABLE} to block it."
    )


def _is_redefinition(old: Factory, new: Factory) -> bool:
    """Whether a notebook's cell has run again."""
    if isinstance(old, type) and isinstance(new, type):
        return (old.__module__, old.__qualname__) == (new.__module__, new.__qualname__)
    return old == new
