"""Settings and fitted values as JSON and arrays, and back. Only the types named here are made."""

import functools
import importlib
import math
import pkgutil
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

import clustevo.models
import clustevo.values
from clustevo.errors import ClustevoError, InputError
from clustevo.files.components import SavedComponent, build, identify
from clustevo.registry.guards import Guard
from clustevo.values.tags import TAGS


@attrs.frozen(repr=False)
class Unsaved:
    """Stands for a setting that no file can hold, such as a function. Only `fit` needs it."""

    name: str

    def __repr__(self) -> str:
        return f"<{self.name}, which a saved run cannot hold: set it again>"


def encode(value: Any, store: Callable[[NDArray[Any]], str], attribute: str | None = None) -> Any:
    """`value` as JSON. `store` keeps an array, and returns the name that it is kept under.

    A setting that no file can hold is noted as such. In a fitted `attribute`, that is an error.
    """
    inner = functools.partial(encode, store=store, attribute=attribute)
    match value:
        case np.generic():
            return inner(value.item())
        case float() if not math.isfinite(value):
            return {"type": "float", "value": str(value)}
        case None | bool() | int() | float() | str():
            return value
        case list():
            return list(map(inner, value))
        case tuple():
            return {"type": "tuple", "items": list(map(inner, value))}
        case dict():
            return {"type": "dict", "items": [[inner(k), inner(v)] for k, v in value.items()]}
        case range():
            return {"type": "range", "items": [value.start, value.stop, value.step]}
        case np.ndarray() if value.dtype == object:
            return {"type": "objects", "items": inner(value.tolist())}
        case np.ndarray():
            return {"type": "array", "file": store(value)}
        case Unsaved():
            return {"type": "unsaved", "name": value.name}
    cls = type(value)
    if tag := next((tag for tag, known in _value_classes().items() if known is cls), None):
        fields = {f.alias: inner(getattr(value, f.name)) for f in attrs.fields(cls) if f.init}
        return {"type": "value", "class": tag, "fields": fields}
    if saved := identify(value):
        parameters = {name: inner(setting) for name, setting in saved.parameters.items()}
        return {"type": "component", **attrs.asdict(saved, recurse=False), "parameters": parameters}
    name = value.name if isinstance(value, Guard) else getattr(value, "__name__", cls.__qualname__)
    if attribute:
        raise InputError(
            f"This model cannot be saved: its {attribute} holds {name!r}, and a saved run holds "
            "only plain arrays and clustevo's own types. Keep the model with pickle instead."
        )
    return inner(Unsaved(getattr(value, "__qualname__", name)))


def decode(node: Any, fetch: Callable[[str], NDArray[Any]]) -> Any:
    """The value that `encode` wrote as `node`. `fetch` returns the array kept under a name."""
    inner = functools.partial(decode, fetch=fetch)
    match node:
        case None | bool() | int() | float() | str():
            return node
        case list():
            return list(map(inner, node))
        case {"type": "float", "value": text}:
            return float(text)
        case {"type": "tuple", "items": items}:
            return tuple(inner(items))
        case {"type": "dict", "items": items}:
            return dict(inner(items))
        case {"type": "range", "items": items}:
            return range(*items)
        case {"type": "objects", "items": items}:
            return np.array(inner(items), object)
        case {"type": "array", "file": name}:
            return fetch(name)
        case {"type": "unsaved", "name": name}:
            return Unsaved(name)
        case {"type": "value", "class": name, "fields": fields} if name in _value_classes():
            return _value_classes()[name](**{key: inner(field) for key, field in fields.items()})
        case {"type": "component", "kind": kind, "name": name, "parameters": parameters}:
            parameters = {key: inner(setting) for key, setting in parameters.items()}
            try:
                return build(kind, name, parameters)
            except ClustevoError:  # Its plugin is gone, and `predict` does not need it.
                return SavedComponent(kind, name, parameters, node["distribution"], node["version"])
    raise InputError(f"The saved run holds a value of an unknown type: {node!r:.120}")


@functools.cache
def _value_classes() -> dict[str, Any]:
    """The value types by tag. Each enters the table when its module is imported."""
    for package in (clustevo.values, clustevo.models):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    return TAGS
