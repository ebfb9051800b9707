"""Saved runs: a fitted estimator as a zip of JSON and .npy arrays, without pickle."""

import functools
import hashlib
import importlib.metadata
import json
import platform
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from clustevo.errors import ClustevoError, InputError
from clustevo.files.components import kind_held_by
from clustevo.files.publish import publish
from clustevo.files.runs.encoding import decode, encode
from clustevo.files.runs.migrations import VERSION, migrated
from clustevo.files.source import StrPath, reading
from clustevo.files.tables.results import RUN_FILE
from clustevo.kit.arrays import Floats, frozen_floats, is_sparse
from clustevo.methods.constrained.estimator import ConstrainedClustering
from clustevo.methods.frames import read_columns, read_numbers
from clustevo.methods.robust.estimator import RobustClustering
from clustevo.registry.active import active_registry

FORMAT = "clustevo-run"

_INDEX = "run.json"
_HASHED_CELLS = 1 << 20  # At a time, so that a mapped or float32 array is not copied whole.
_ESTIMATORS = {cls.__name__: cls for cls in (RobustClustering, ConstrainedClustering)}
_LIBRARIES = ("clustevo", "numpy", "scipy", "numba", "scikit-learn")


def current_versions() -> dict[str, str]:
    versions = {name: importlib.metadata.version(name) for name in _LIBRARIES}
    return versions | {"python": platform.python_version()}


@attrs.frozen(eq=False)
class Run:
    """A fitted estimator, and what is known of its data.

    Attributes
    ----------
    data_hash : The `hash_of` the data, or None.
    medians : Each feature's median, if the data came from a file.
    row_names : Each fitted row's id or position in that file.
    versions : Those of the libraries that made the run.
    reading : The options with which that file was read.
    optional_files : The SHA-256 of the files beside the run that not every run writes.
    """

    model: Any
    data_hash: str | None = None
    medians: Floats | None = None
    row_names: list[str] | NDArray[Any] | None = None
    versions: dict[str, str] = attrs.field(factory=current_versions)
    reading: dict[str, Any] | None = None
    optional_files: dict[str, str] = attrs.field(factory=dict)


def save(model: Any, path: StrPath, X: Any = None, *, force: bool = False) -> None:
    """Write a fitted estimator to the file `path`. The file holds rows of the data.

    Parameters
    ----------
    model : A fitted `RobustClustering` or `ConstrainedClustering`.
    path : The file to write.
    X : The data that `model` was fitted on, to record its hash.
    force : Replace the file if it exists.
    """
    run = Run(model, None if X is None else hash_of(X))
    publish(Path(path).parent, {Path(path).name: functools.partial(write_run, run)}, force=force)


def load(path: StrPath) -> Any:
    """The fitted estimator in a saved run, or in an output folder. It needs no plugins.

    Parameters
    ----------
    path : A file that `save` wrote, or a folder that `--out` did, in this or an earlier release.

    Returns
    -------
    The estimator, with its settings and all of its fitted attributes.
    """
    return read_run(path).model


def hash_of(X: Any) -> str:
    """The SHA-256 of the data's shape and its values as float64, and of any categories' names."""
    digest, numbers = hashlib.sha256(), read_numbers(X)
    if numbers is None:
        columns = read_columns(X)[1]
        digest.update("".join(json.dumps(c.levels) for c in columns if c.levels).encode())
        numbers = np.column_stack([column.values for column in columns])
    if is_sparse(numbers):
        matrix = sparse.csr_array(numbers).sorted_indices()
        parts = [matrix.indptr, matrix.indices, matrix.data]
    else:
        parts = np.array_split(numbers, 1 + numbers.size // _HASHED_CELLS)
    for part in (numbers.shape, *parts):
        digest.update(frozen_floats(part).tobytes())
    return f"sha256:{digest.hexdigest()}"


def write_run(run: Run, file: BinaryIO) -> None:
    model = run.model
    if type(model) not in _ESTIMATORS.values() or not hasattr(model, "labels_"):
        raise InputError(f"Only a fitted {' or '.join(_ESTIMATORS)} can be saved, not {model!r}.")
    settings = model.get_params(deep=False)
    fitted = {name: value for name, value in model.__getstate__().items() if _is_fitted_name(name)}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def store(array: NDArray[Any]) -> str:
            name = f"arrays/{len(archive.namelist())}.npy"
            # Floats take long to compress and hardly shrink.
            member = zipfile.ZipInfo(name) if array.dtype.kind == "f" else name
            with archive.open(member, "w", force_zip64=True) as stream:
                np.save(stream, array, allow_pickle=False)
            return name

        index = {
            "format": FORMAT,
            "version": VERSION,
            "estimator": type(model).__name__,
            "versions": run.versions,
            "components": _named_components(settings, fitted),
            "data_hash": run.data_hash,
            "settings": {name: encode(value, store) for name, value in settings.items()},
            "fitted": {name: encode(value, store, name) for name, value in fitted.items()},
            "medians": encode(run.medians, store),
            "row_names": encode(run.row_names, store),
            "reading": run.reading,
            "optional_files": run.optional_files,
        }
        archive.writestr(_INDEX, json.dumps(index, allow_nan=False))


def read_run(path: StrPath) -> Run:
    file = Path(path, RUN_FILE) if Path(path).is_dir() else Path(path)
    with reading(str(file), "a saved run"), zipfile.ZipFile(file) as archive:

        def fetch(name: str) -> NDArray[Any]:
            with archive.open(name) as stream:
                return np.lib.format.read_array(stream, allow_pickle=False)

        index = json.loads(archive.read(_INDEX))
        if index["format"] != FORMAT or index["version"] not in range(1, VERSION + 1):
            raise InputError(
                f"{file} has format {index['format']!r}, version {index['version']!r}. This "
                f"clustevo reads {FORMAT!r}, up to version {VERSION}: a newer one may read it."
            )
        settings = {name: decode(node, fetch) for name, node in index["settings"].items()}
        model = _ESTIMATORS[index["estimator"]](**settings)
        fitted = {name: decode(node, fetch) for name, node in index["fitted"].items()}
        try:
            fitted = migrated(fitted, index["version"])
            model.__dict__.update(fitted | {name: fitted[name] for name in model._FITTED})
        except KeyError as error:
            raise InputError(f"{file} is damaged: it lacks the attribute {error}.") from error
        if odd := [name for name in fitted if not _is_fitted_name(name)]:
            raise InputError(f"{file} is damaged: {odd[0]!r} is not a fitted attribute.")
        medians, row_names = decode([index["medians"], index["row_names"]], fetch)
        since_2 = {key: index[key] for key in ("reading", "optional_files") if key in index}
        return Run(model, index["data_hash"], medians, row_names, index["versions"], **since_2)


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _named_components(settings: dict[str, Any], fitted: dict[str, Any]) -> list[dict[str, str]]:
    """Where each component that the run names came from. An instance records that itself."""
    named = [("clusterer", rank.clusterer) for rank in fitted.get("ranking_", ())]
    for parameter, value in settings.items():
        if kind := kind_held_by(parameter):
            specs = value if isinstance(value, list | tuple) else [value]
            named += [(kind, spec) for spec in specs if isinstance(spec, str)]
    records = []
    for kind, name in dict.fromkeys(named):
        try:
            origin = active_registry().entry(kind, name).origin
        except ClustevoError:  # Not a registered name, such as that of a scikit-learn class.
            continue
        records.append({"kind": kind, "name": name, **origin._asdict()})
    return records
