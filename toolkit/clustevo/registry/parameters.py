"""A component's parameters: reading them, and making a copy with other values."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import attrs

from clustevo.errors import unknown_name

REQUIRED = inspect.Parameter.empty

_BY_KEYWORD = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


class Parameter(NamedTuple):
    """A parameter's name, its default (or REQUIRED), and its valid values in words, if known."""

    name: str
    default: object
    valid: str | None


def declared_parameters(factory: Callable[..., object]) -> list[Parameter]:
    """What `factory` takes by keyword."""
    fields = attrs.fields(factory) if isinstance(factory, type) and attrs.has(factory) else ()
    valid = {field.alias: field.metadata.get("valid") for field in fields}
    return [
        Parameter(name, parameter.default, valid.get(name))
        for name, parameter in _signature(factory).items()
        if parameter.kind in _BY_KEYWORD
    ]


def check_parameter_names(
    owner: str, factory: Callable[..., object], given: Mapping[str, object]
) -> None:
    """Raise for a keyword that `factory` does not take, and offer the nearest that it does."""
    taken = _signature(factory) if given else {}
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in taken.values()):
        return
    for name in given:
        if name not in taken:
            raise unknown_name(f"{owner} parameter", name, taken)


def parameters_of(component: object) -> dict[str, Any]:
    """The values that `component` was made with, as far as it keeps them under the same names."""
    names = (parameter.name for parameter in declared_parameters(type(component)))
    return {name: getattr(component, name) for name in names if hasattr(component, name)}


def with_parameters(component: object, changes: Mapping[str, object]) -> object:
    """A new component that differs by `changes`. They are validated as at any construction."""
    cls = type(component)
    check_parameter_names(cls.__name__, cls, changes)
    return cls(**{**parameters_of(component), **changes})


def _signature(factory: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    return (_read_once if isinstance(factory, type) else _read)(factory)


def _read(factory: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(factory).parameters
    except ValueError:  # A class written in C need not tell.
        return {}


_read_once = functools.lru_cache(_read)  # Reading takes longer than a small fit's other set-up.
