"""Telling whether a recorded run had the same data, settings and code as a planned one."""

import functools
import importlib.metadata
import inspect
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import joblib
import numpy as np
from scipy import sparse

from clustevo.errors import ClustevoError
from clustevo.registry.active import active_registry
from clustevo.registry.hooks import HOOKS, PROJECT
from clustevo.registry.parameters import parameters_of

_version = functools.cache(importlib.metadata.version)


def fingerprint(*parts: object) -> str:
    """A digest that is the same in every process."""
    return str(joblib.hash(repr([_version(PROJECT), _essence(parts, ())])))


def _essence(value: object, enclosing: tuple[int, ...]) -> object:
    """`value` without memory addresses, and without the state that it gathers as it works."""
    if id(value) in enclosing:
        return None
    if isinstance(value, str):
        return [value, *map(_code, _factories(value))]
    if value is None or isinstance(value, bytes | int | float | range | np.generic):
        return value
    if isinstance(value, np.ndarray | os.PathLike):
        return joblib.hash(value)
    if isinstance(value, sparse.csr_array | sparse.csr_matrix):
        return joblib.hash([value.data, value.indices, value.indptr])
    return [_essence(part, (*enclosing, id(value))) for part in _parts(value)]


def _parts(value: object) -> list[object]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return [(key, value[key]) for key in sorted(value, key=str)]
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__self__, value.__func__]
    if inspect.isfunction(value):
        # A list that a function closes over is mostly where it gathers its results.
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        settings = [item for item in captured if not isinstance(item, list)]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, settings]
    if inspect.iscode(value):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, type):
        return [value.__qualname__, _code(value)]
    return [type(value), parameters_of(value)]


def _factories(name: str) -> list[object]:
    """The components that `name` may stand for."""
    registry = active_registry()
    factories: list[object] = []
    for kind in HOOKS:
        if name in registry.available(kind):
            with suppress(ClustevoError):  # The run that needs it reports that.
                factories.append(registry.entry(kind, name).load())
    return factories


def _code(factory: object) -> object:
    """A digest of the file that defines `factory`; in a script or notebook, of its own code."""
    module = inspect.getmodule(factory)
    file = getattr(module, "__file__", None)
    if module and module.__name__ != "__main__" and file and Path(file).is_file():
        return joblib.hash(Path(file).read_bytes())
    functions = [factory, *getattr(factory, "__dict__", {}).values()]
    return joblib.hash(repr(_essence([f.__code__ for f in functions if inspect.isfunction(f)], ())))
