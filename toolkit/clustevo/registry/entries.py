"""What the registry knows about a component, and about a plugin that does not work."""

import inspect
import pkgutil
from collections.abc import Callable
from typing import Any, NamedTuple

import attrs

from clustevo.errors import InputError, PluginError
from clustevo.registry.hooks import Factory
from clustevo.registry.parameters import (
    REQUIRED,
    Parameter,
    check_parameter_names,
    declared_parameters,
)

IMPORT_FAILURES = (Exception, SystemExit)
"""What importing a stranger's module may raise without taking the program down."""


class Origin(NamedTuple):
    """The distribution that brought a component."""

    distribution: str
    version: str = ""

    def __str__(self) -> str:
        return f"{self.distribution} {self.version}".strip()


RUN_TIME = Origin("run-time")


class Problem(NamedTuple):
    """Why a plugin, or one of its components, cannot be used as its author meant."""

    origin: Origin
    cause: str

    def __str__(self) -> str:
        return f"{self.origin}: {self.cause}"


def cause_of(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


@attrs.frozen
class Entry:
    """A registered component. Nothing is imported before it is loaded."""

    kind: str
    name: str
    factory: Factory
    origin: Origin

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name or ":" in self.name:
            raise InputError(f"A component's name must be text without a colon, not {self.name!r}.")
        if not (isinstance(self.factory, str) or callable(self.factory)):
            raise InputError(
                f"Register {self.name!r} with a class or 'package.module:Class', "
                f"not {self.factory!r}."
            )

    @property
    def qualified_name(self) -> str:
        """The name that picks this entry even when another distribution uses the plain one."""
        return f"{self.origin.distribution}:{self.name}"

    @property
    def summary(self) -> str:
        """The first paragraph of the component's docstring, on one line."""
        return " ".join((inspect.getdoc(self.load()) or "").partition("\n\n")[0].split())

    @property
    def parameters(self) -> list[Parameter]:
        return declared_parameters(self.load())

    def load(self) -> Callable[..., Any]:
        if not isinstance(self.factory, str):
            return self.factory
        try:
            factory: Callable[..., Any] = pkgutil.resolve_name(self.factory)
            if not callable(factory):
                raise TypeError(f"{factory!r} is not a callable object")
        except IMPORT_FAILURES as error:
            raise PluginError(
                f"The {self.kind} {self.name!r} of {self.origin} failed to load: {cause_of(error)}"
            ) from error
        return factory

    def create(self, /, **parameters: object) -> Any:
        factory = self.load()
        check_parameter_names(self.name, factory, parameters)
        for name, default, _ in self.parameters:
            if default is REQUIRED and name not in parameters:
                raise InputError(f"The {self.kind} {self.name!r} needs a value for {name}.")
        try:
            return factory(**parameters)
        except InputError:
            raise
        except Exception as error:
            raise PluginError(
                f"The {self.kind} {self.name!r} of {self.origin} could not be made: "
                f"{cause_of(error)}"
            ) from error

    def makes(self, cls: type) -> bool:
        """Whether `cls` is the registered class. Telling imports nothing."""
        return self.factory in (cls, f"{cls.__module__}:{cls.__qualname__}")
