"""Components as files name them: by registry name and parameters, never by import path."""

import functools
import importlib
import importlib.metadata
from collections.abc import Callable, Mapping
from typing import Any

import attrs

from clustevo.errors import InputError, unknown_name
from clustevo.protocols.components import HELD_BY, METHODS
from clustevo.registry.active import active_registry, create
from clustevo.registry.composites import Chain, WeightedSum
from clustevo.registry.entries import Origin
from clustevo.registry.parameters import check_parameter_names, parameters_of

_SCIKIT = "sklearn."
# For each kind, the modules of scikit-learn whose classes a file may name, and their method.
_SCIKIT_KINDS = {
    "clusterer": (("cluster", "mixture"), "fit_predict"),
    "representation": (
        (
            *("decomposition", "feature_selection", "kernel_approximation"),
            *("manifold", "preprocessing", "random_projection"),
        ),
        "transform",
    ),
}
# Each composite's class, and the parameter that holds its parts.
_COMPOSITES: dict[tuple[str, str], tuple[type, str]] = {
    ("perturber", "chain"): (Chain, "steps"),
    ("fitness", "weighted-sum"): (WeightedSum, "terms"),
}


@attrs.frozen(repr=False)
class SavedComponent:
    """A component as a saved run records it. After loading, it stands for one that is missing."""

    kind: str
    name: str
    parameters: dict[str, Any]
    distribution: str
    version: str

    def __repr__(self) -> str:
        return f"<{self.name!r} of {self.distribution} {self.version}, which is not available>"


def kind_held_by(parameter: str) -> str | None:
    """The kind of component that an estimator's parameter holds, if any."""
    return HELD_BY.get(parameter)


def component_from(kind: str, spec: object) -> Any:
    """What a file's `spec` stands for: a name, a table with a name and parameters, or a list."""
    if isinstance(spec, list | tuple):
        return [component_from(kind, member) for member in spec]
    if isinstance(spec, str):
        return build(kind, spec, {}) if spec.startswith(_SCIKIT) else spec
    if not (isinstance(spec, dict) and isinstance(spec.get("name"), str)):
        raise InputError(
            f'Give a {kind} as "name" or as {{ name = "name", parameter = value }}, not {spec!r}.'
        )
    parameters = {key: value for key, value in spec.items() if key != "name"}
    _, parts = _COMPOSITES.get((kind, spec["name"]), (None, None))
    if parts in parameters:
        parameters[parts] = component_from(kind, parameters[parts])
    return build(kind, spec["name"], parameters)


def build(kind: str, name: str, parameters: Mapping[str, Any]) -> Any:
    """Make a registered component, a composite, or one of scikit-learn's estimators."""
    factory: Callable[..., Any]
    if (kind, name) in _COMPOSITES:
        factory = _COMPOSITES[kind, name][0]
    elif kind in _SCIKIT_KINDS and name.startswith(_SCIKIT):
        if name not in _scikit_classes(kind):
            raise unknown_name(kind, name, _scikit_classes(kind))
        factory = _scikit_classes(kind)[name]
    else:
        return create(kind, name, **parameters)
    check_parameter_names(name, factory, parameters)
    try:
        return factory(**parameters)
    except TypeError as error:
        raise InputError(f"Cannot make the {kind} {name!r}: {error}") from error


def identify(component: object) -> SavedComponent | None:
    """What `build` needs to make `component` again, or None if no name stands for it."""
    if isinstance(component, SavedComponent):
        return component
    cls, registry = type(component), active_registry()
    found = [
        (kind, registry.usable_name(entry), entry.origin)
        for kind in METHODS
        for entry in registry.entries(kind)
        if entry.makes(cls)
    ]
    found += [(*key, _origin("clustevo")) for key, (made, _) in _COMPOSITES.items() if made is cls]
    scikit_name = _SCIKIT + cls.__name__
    found += [
        (kind, scikit_name, _origin("scikit-learn"))
        for kind in _SCIKIT_KINDS
        if cls.__module__.startswith(_SCIKIT) and _scikit_classes(kind).get(scikit_name) is cls
    ]
    if not found:
        return None
    kind, name, origin = found[0]
    return SavedComponent(kind, name, parameters_of(component), *origin)


def _origin(distribution: str) -> Origin:
    return Origin(distribution, importlib.metadata.version(distribution))


@functools.cache
def _scikit_classes(kind: str) -> dict[str, type]:
    names, method = _SCIKIT_KINDS[kind]
    modules = (importlib.import_module(_SCIKIT + name) for name in names)
    public = (
        each for module in modules for name, each in vars(module).items() if name[0].isupper()
    )
    return {
        _SCIKIT + cls.__name__: cls
        for cls in public
        if hasattr(cls, method) and cls.__module__.startswith(_SCIKIT)
    }
