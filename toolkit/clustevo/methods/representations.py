"""Which representations are worth trying on the data, and fitting one of them."""

import functools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, dense, is_sparse
from clustevo.methods.data import Data
from clustevo.methods.distances import embed_distances
from clustevo.methods.inputs import check_scale
from clustevo.models.scaling import LIKE_UNITS, WIDE_COLUMNS, Scaling, spread_ratio
from clustevo.models.transforms import Steps, UnitSphere
from clustevo.protocols.components import Transform
from clustevo.registry.representations import GuardedRepresentation
from clustevo.registry.resolve import resolve_representation
from clustevo.values.sample import Sample

_MIXED_UNITS = 10.0  # From this `spread_ratio`, z-scores are the likelier representation.
_PRIOR, _MOST_POWERS = 3.0, 3
_INSPECTED_ROWS = 4_000
_BLOCK_CELLS = 1 << 21


class Candidate(NamedTuple):
    """Representations to apply in turn, and the log-weight that they start with."""

    name: str
    steps: tuple[GuardedRepresentation, ...]
    prior: float = 0.0


class Represented(NamedTuple):
    """A fitted candidate, and the rows that it was fitted on, in its coordinates."""

    name: str
    transform: Transform
    sample: Sample
    prior: float


def candidates_for(
    data: Data, representations: object, scale: bool | str, rows: Ints | None = None
) -> list[Candidate]:
    """The candidates that the estimator's parameters ask for, judging by `rows` or a draw."""
    check_scale(scale)
    if scale not in ("auto", False) and data.metric in ("precomputed", "haversine"):
        raise InputError(f"metric={data.metric!r} has no columns to scale: drop scale=True.")
    if representations is None:
        return _defaults(data, scale, rows)
    specs = representations if isinstance(representations, list | tuple) else [representations]
    if not specs:
        raise InputError("representations is empty. Name at least one, or leave it at None.")
    first = [] if scale in ("auto", False) else ["standard"]
    met: Counter[str] = Counter()
    found = []
    for spec in specs:
        made = candidate(data, [*first, *(spec.split("+") if isinstance(spec, str) else [spec])])
        met[name := made.name] += 1
        found.append(made._replace(name=f"{name}#{met[name]}" if met[name] > 1 else name))
    return found


def candidate(data: Data, specs: Sequence[object], prior: float = 0.0) -> Candidate:
    """The representations `specs` in turn, and then any that the metric calls for."""
    steps = [step for step in map(resolve_representation, specs) if step.name != "raw"]
    if data.metric == "cosine" and "cosine" not in [step.name for step in steps]:
        steps.append(resolve_representation("cosine"))
    names = [step.name for step in steps]
    if data.metric in ("precomputed", "haversine"):
        names.insert(0, "distances" if data.metric == "precomputed" else "sphere")
    elif _is_measured(data.metric):
        names.append("distances")
    elif not steps:
        names, steps = ["raw"], [resolve_representation("raw")]
    return Candidate("+".join(names), tuple(steps), prior)


def represent(candidate: Candidate, data: Data, rows: Ints, rng: Generator) -> Represented:
    """Fit `candidate` on `rows` of the data.

    The representations apply to the columns, and the metric to their result. Precomputed
    distances and positions on a sphere get their coordinates first.
    """
    transforms: list[Transform] = []
    given: Floats | None = None
    every_row = np.array_equal(rows, np.arange(len(data)))
    if data.metric == "precomputed":
        transforms, points, given = embed_distances(data.table.X, data.origins[rows], data.metric)
    else:
        points = data.X if every_row else data.X[rows]
    if data.metric == "haversine":
        transforms, points = [UnitSphere()], UnitSphere().transform(dense(points))
    for step in candidate.steps:
        transform, points = step.fit_transform(points, rng)
        transforms, given = [*transforms, transform], None
    if _is_measured(data.metric):
        last, points, given = embed_distances(points, np.arange(len(rows)), data.metric)
        transforms += last
    whole = transforms[0] if list(map(type, transforms)) == [Scaling] else Steps((*transforms,))
    constraints = data.constraints if every_row else data.constraints.take(rows, len(data))
    sample = Sample(points, rows, constraints, given)
    return Represented(candidate.name, whole, sample, candidate.prior)


def in_blocks(X: Any, transform: Transform, rows: Ints) -> Iterator[tuple[Ints, Floats]]:
    """`rows` and their coordinates, a few megabytes at a time."""
    step = max(_BLOCK_CELLS // (X.shape[1] + 10), 256)
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        yield block, transform.transform(X[block])


def _defaults(data: Data, scale: bool | str, rows: Ints | None) -> list[Candidate]:
    """The columns as they are, their z-scores, or both if the units are in doubt."""
    wide = data.X.shape[1] > WIDE_COLUMNS
    last = ["projection"] if wide and data.metric == "euclidean" else []
    raw = functools.partial(candidate, data, last)
    standard = functools.partial(candidate, data, ["standard", *last])
    if scale != "auto":
        return [standard() if scale else raw()]
    ratio = unit_ratio(data, rows)
    if ratio < LIKE_UNITS:
        return [raw()]
    if ratio < _MIXED_UNITS:
        return [raw(_PRIOR), standard()]
    # The more powers of ten lie between the columns, the less their units can mean.
    return [raw(), standard(_PRIOR * min(math.log10(ratio), _MOST_POWERS))]


def unit_ratio(data: Data, rows: Ints | None = None) -> float:
    """The widest column's spread over the narrowest's; 1 where the columns must share a unit."""
    X = data.X
    if data.metric in ("cosine", "haversine", "precomputed") or (
        is_sparse(X) and X.shape[1] > WIDE_COLUMNS
    ):
        return 1.0
    inspected = X[:: -(-len(data) // _INSPECTED_ROWS)] if rows is None else X[rows]
    return spread_ratio(dense(inspected).astype(np.float64, copy=False))


def _is_measured(metric: object) -> bool:
    """Whether distances must be measured and embedded, as no coordinates give them."""
    return callable(metric) or metric == "manhattan"
