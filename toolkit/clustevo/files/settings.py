"""An estimator's settings, from a TOML file and from options."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any, Self

from clustevo.errors import InputError
from clustevo.files.components import component_from, kind_held_by
from clustevo.files.source import StrPath, as_utf8, read_bytes, reading
from clustevo.methods.consensus import consensus
from clustevo.methods.estimator import ComposedEstimator
from clustevo.registry.parameters import declared_parameters
from clustevo.values.criteria import Criteria


class ConsensusSettings(ComposedEstimator):
    """The arguments of `consensus`, held so that they can be set like an estimator's."""

    def __init__(
        self,
        n_clusters: Any,
        weights: Any,
        method: Any,
        fitness: Any,
        optimizer: Any,
        random_state: Any,
    ) -> None:
        self.n_clusters, self.weights, self.random_state = n_clusters, weights, random_state
        self.method, self.fitness, self.optimizer = method, fitness, optimizer

    @classmethod
    def default(cls) -> Self:
        _members, *others = declared_parameters(consensus)
        return cls(**{parameter.name: parameter.default for parameter in others})


def configure(
    estimator: Any, config: StrPath | None, options: Mapping[str, Any], assignments: Iterable[str]
) -> None:
    """Set parameters from a TOML file, then from the options that are given, then KEY=VALUE."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    for settings in (_read_toml(config) if config else {}, given, assigned(assignments)):
        estimator.set_params(**{name: _parameter(name, value) for name, value in settings.items()})


def assigned(assignments: Iterable[str]) -> dict[str, Any]:
    """Settings written as KEY=VALUE. A value is TOML, or else plain text.

    >>> assigned(["optimizer.generations=100", "metric=cosine"])
    {'optimizer__generations': 100, 'metric': 'cosine'}
    """
    settings = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not (key and equals):
            raise InputError(f"Write a setting as KEY=VALUE, not {assignment!r}.")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = {"True": True, "False": False}.get(text, text)
        settings[key.replace(".", "__")] = value
    return settings


def _read_toml(path: StrPath) -> dict[str, Any]:
    with reading(str(path), "TOML"):
        return tomllib.loads(as_utf8(read_bytes(path)).decode())


def _parameter(name: str, value: Any) -> Any:
    if isinstance(value, str) and value.lower() == "none":  # TOML has no null.
        return None
    if name == "n_clusters" and isinstance(value, str):
        return _cluster_counts(value)
    if name in ("weighting", "k_score"):
        return _criteria(value)
    if kind := kind_held_by(name):
        wants_list = name == f"{kind}s" and not isinstance(value, list | tuple)
        return component_from(kind, [value] if wants_list else value)
    return value


def _criteria(value: Any) -> Any:
    """A name, a fitness function with its parameters, or weights as a table or as "a=1,b=2"."""
    if isinstance(value, str) and "=" in value:
        with reading(repr(value), "weights such as stability=14,valley=12"):
            value = tomllib.loads(f"value = {{{value}}}")["value"]
    if not isinstance(value, dict):
        return value
    return component_from("fitness", value) if "name" in value else Criteria(value)


def _cluster_counts(text: str) -> int | range | str:
    if text == "auto":
        return text
    match = re.fullmatch(r"(\d{1,9})(?:(?:-|\.\.|:)(\d{1,9}))?", text)
    if match and not match[2]:
        return int(text)
    if match and int(match[1]) <= int(match[2]):
        return range(int(match[1]), int(match[2]) + 1)
    raise InputError(
        f"Give the number of clusters as a number, a range such as 2-10, or auto; not {text!r}."
    )
