"""A study written as a TOML file."""

import pkgutil
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clustevo.errors import InputError, unknown_name
from clustevo.files.components import component_from, kind_held_by
from clustevo.files.settings import configure
from clustevo.files.source import reading
from clustevo.registry.resolve import resolve
from clustevo.studies.design import Dataset, RandomPairs
from clustevo.studies.sources import bundled, from_file

_ESTIMATORS = {"robust": "RobustClustering", "constrained": "ConstrainedClustering"}
_SCIKIT = "sklearn:"
_NAME_LISTS = ("columns", "exclude", "categories")

# The keys that each table may have, and their types.
_Schema = Mapping[str, tuple[type, ...]]
_STUDY: _Schema = {
    "datasets": (dict,),
    "methods": (dict,),
    "seeds": (int, list),
    "true_k": (bool,),
    "zscore": (bool,),
    "pairs": (dict,),
}
_PAIRS: _Schema = {"count": (int,), "per_row": (float, int), "flip": (float, int)}
_DATASET: _Schema = {
    **dict.fromkeys(["path", "truth", "id", "missing", "metric", "constraints"], (str,)),
    **dict.fromkeys(_NAME_LISTS, (list,)),
    "n_clusters": (int,),
}


def read_study(path: Path) -> tuple[dict[str, Any], list[str]]:
    """The arguments for `compare`, and notes on how the data was read."""
    content = path.read_bytes()
    with reading(str(path), "TOML"):
        study = tomllib.loads(content.decode("utf-8-sig"))
    with _within(str(path)):
        _check(study, _STUDY, required=("datasets", "methods"))
    if "pairs" in study:
        with _within(f"{path}, pairs"):
            _check(study["pairs"], _PAIRS)
            study["pairs"] = RandomPairs(**study["pairs"])
    for name, spec in study["methods"].items():
        with _within(f"{path}, methods.{name}"):
            study["methods"][name] = _method(spec)
    notes = []
    for name, spec in study["datasets"].items():
        with _within(f"{path}, datasets.{name}"):
            study["datasets"][name], remarks = _dataset(spec, path.parent)
        notes += remarks
    return study, notes


def _dataset(spec: Any, folder: Path) -> tuple[Dataset, list[str]]:
    if isinstance(spec, str) and spec.startswith(_SCIKIT):
        return bundled(spec.removeprefix(_SCIKIT)), []
    if not isinstance(spec, dict):
        raise InputError(
            f'Give a data set as "sklearn:iris", or as {{ path = "data.csv", truth = "class" }}, '
            f"not {spec!r}."
        )
    _check(spec, _DATASET, required=("path",))
    paths = {key: folder / spec[key] for key in ("path", "constraints") if key in spec}
    names = {key: list(map(str, spec[key])) for key in _NAME_LISTS if key in spec}
    arguments: dict[str, Any] = spec | paths | names
    return from_file(**arguments)


def _method(spec: Any) -> object:
    if not (isinstance(spec, dict) and "estimator" in spec):
        clusterer = component_from("clusterer", spec)
        resolve("clusterer", clusterer)
        return clusterer
    settings = dict(spec)
    name = str(settings.pop("estimator"))
    if name not in _ESTIMATORS:
        raise unknown_name("estimator", name, _ESTIMATORS)
    estimator = pkgutil.resolve_name(f"clustevo:{_ESTIMATORS[name]}")()
    configure(estimator, None, settings, [])
    # A misspelt name should stop the study, not fail each of its runs.
    for key in settings:
        if (kind := kind_held_by(key)) and (held := getattr(estimator, key)) is not None:
            for member in held if isinstance(held, list) else [held]:
                resolve(kind, member)
    return estimator


def _check(table: dict[str, Any], schema: _Schema, required: tuple[str, ...] = ()) -> None:
    for key, value in table.items():
        if key not in schema:
            raise unknown_name("key", key, schema)
        if type(value) not in schema[key]:
            expected = " or ".join(cls.__name__ for cls in schema[key]).replace("dict", "table")
            raise InputError(f"{key} must be of type {expected}, not {value!r}.")
    for key in required:
        if key not in table:
            raise InputError(f"The key {key!r} is missing.")


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
