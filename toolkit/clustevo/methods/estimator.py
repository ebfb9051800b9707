"""What the two estimators share: parameters that reach into their components."""

from collections import defaultdict
from typing import Any, Self

from sklearn.base import BaseEstimator, ClusterMixin, clone

from clustevo.errors import ClustevoError, InputError, unknown_name
from clustevo.protocols.components import HELD_BY, METHODS
from clustevo.registry.active import active_registry, create
from clustevo.registry.parameters import parameters_of, with_parameters

# The kind of component that a parameter holds. The last two belong to a chain and a weighted sum.
_KINDS = HELD_BY | {"steps": "perturber", "terms": "fitness"}


class ComposedEstimator(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn clusterer whose parameters may be components.

    Nested parameters work for names as for instances: `optimizer__generations`. A member of a list
    goes by its name or its position: `clusterers__kmeans__n_starts`, `perturbers__0__sigma`.
    Components are frozen, so setting one of their parameters puts a new component in their place.
    """

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        parameters: dict[str, Any] = super().get_params(deep=False)
        return _flattened(parameters) if deep else parameters

    def set_params(self, **params: Any) -> Self:
        changed = _changed(self.get_params(deep=False), params, type(self).__name__)
        for name, value in changed.items():
            setattr(self, name, value)
        return self


def _flattened(parts: dict[str, Any], kind: str | None = None) -> dict[str, Any]:
    """`parts` and, under keys joined by "__", all that lies within them."""
    flat = dict(parts)
    for name, part in parts.items():
        if part_kind := kind or _KINDS.get(name):
            flat |= {f"{name}__{key}": value for key, value in _within(part, part_kind).items()}
    return flat


def _within(spec: Any, kind: str) -> dict[str, Any]:
    if isinstance(spec, list | tuple):
        return _flattened(_members(spec, kind), kind)
    try:
        component = create(kind, spec) if isinstance(spec, str) else spec
    except ClustevoError:  # As in scikit-learn, a bad parameter is left for fit to report.
        return {}
    if isinstance(component, BaseEstimator):
        return dict(component.get_params())
    return _flattened(parameters_of(component)) if _is_component(component, kind) else {}


def _changed(
    parts: dict[str, Any], changes: dict[str, Any], owner: str, kind: str | None = None
) -> dict[str, Any]:
    """The new value of each of `parts` that `changes` replaces or reaches into."""
    changed: dict[str, Any] = {}
    nested: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, value in changes.items():
        name, _, rest = key.partition("__")
        if name not in parts:
            raise unknown_name(f"{owner} parameter", name, parts)
        if rest:
            nested[name][rest] = value
        else:
            changed[name] = value
    for name, inner in nested.items():
        part = changed.get(name, parts[name])
        changed[name] = _evolved(name, part, kind or _KINDS.get(name), inner)
    return changed


def _evolved(name: str, spec: Any, kind: str | None, changes: dict[str, Any]) -> Any:
    if kind and isinstance(spec, list | tuple):
        members = _members(spec, kind)
        keys = {str(position): key for position, key in enumerate(members)}
        by_key = {}
        for path, value in changes.items():
            head, separator, rest = path.partition("__")
            by_key[keys.get(head, head) + separator + rest] = value
        return type(spec)((members | _changed(members, by_key, name, kind)).values())
    component = create(kind, spec) if kind and isinstance(spec, str) else spec
    if isinstance(component, BaseEstimator):
        return clone(component).set_params(**changes)
    if not (kind and _is_component(component, kind)):
        raise InputError(
            f"Cannot set {name}__{next(iter(changes))}: {name} is {spec!r}, not a component."
        )
    owner = type(component).__name__
    return with_parameters(component, _changed(parameters_of(component), changes, owner))


def _members(specs: list[Any] | tuple[Any, ...], kind: str) -> dict[str, Any]:
    """A list's members by name, or by position where names repeat."""
    registry = active_registry()
    names = [spec if isinstance(spec, str) else registry.name_of(kind, spec) for spec in specs]
    return {
        name if names.count(name) == 1 else str(position): spec
        for position, (name, spec) in enumerate(zip(names, specs, strict=True))
    }


def _is_component(candidate: object, kind: str) -> bool:
    return hasattr(candidate, METHODS[kind]) and not isinstance(candidate, type)
