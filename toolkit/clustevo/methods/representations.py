"""Which representations are worth trying on the data, and fitting one of them."""

import functools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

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
_NARROW_COLUMNS = 40
_WHITENED_COLUMNS, _WHITENING_PRIOR = 3, 3.0
_LOGARITHM_PRICE = 5.0
_INSPECTED_ROWS = 4_000
_BLOCK_CELLS = 1 << 21


FittedSteps: TypeAlias = dict[str, tuple[Transform, Floats]]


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
    exact: Sample | None = None

    def settled(self) -> "Represented":
        """With the rows at their own coordinates, if `sample` has them jittered."""
        return self if self.exact is None else self._replace(sample=self.exact, exact=None)


def candidates_for(
    data: Data,
    representations: object,
    scale: bool | str,
    rows: Ints | None = None,
    *,
    learned: bool = False,
) -> list[Candidate]:
    """The candidates that the estimator's parameters ask for, judging by `rows` or a draw.

    With `learned`, the defaults go beyond a choice of units.
    """
    check_scale(scale)
    if scale not in ("auto", False) and data.metric in ("precomputed", "haversine"):
        raise InputError(f"metric={data.metric!r} has no columns to scale: drop scale=True.")
    if representations is None:
        plain = _defaults(data, scale, rows)
        return _learned(data, plain, scale) if learned else plain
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


def represent(
    candidate: Candidate, data: Data, rows: Ints, rng: Generator, fitted: FittedSteps | None = None
) -> Represented:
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
    fitted = {} if fitted is None else fitted
    for position, step in enumerate(candidate.steps):
        if (key := repr(candidate.steps[: position + 1])) not in fitted:
            fitted[key] = step.fit_transform(points, rng)
        transform, points = fitted[key]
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
    """The columns as they are, their z-scores, or both if the units are in doubt.

    Only "table" suits categories beside measurements. Few-valued columns that are independent of
    the rest are in no candidate, since their perfect gaps would win.
    """
    if scale and data.profile.mixed:
        return [candidate(data, ["table"])]
    first = ["related"] if scale and data.profile.unrelated else []
    wide = data.X.shape[1] > WIDE_COLUMNS
    last = ["projection"] if wide and data.metric == "euclidean" else []
    raw = functools.partial(candidate, data, [*first, *last])
    standard = functools.partial(candidate, data, [*first, "standard", *last])
    if scale != "auto":
        return [standard() if scale else raw()]
    ratio = unit_ratio(data, rows)
    if ratio < LIKE_UNITS:
        return [raw()]
    if ratio < _MIXED_UNITS:
        return [raw(_PRIOR), standard()]
    # The more powers of ten lie between the columns, the less their units can mean.
    return [raw(), standard(_PRIOR * min(math.log10(ratio), _MOST_POWERS))]


def _learned(data: Data, plain: list[Candidate], scale: bool | str) -> list[Candidate]:
    """A locally whitened candidate, and then the `plain` ones, projected if they are wide."""
    if scale and data.profile.mixed:
        return plain
    if _has_many_columns(data):
        projected = [candidate(data, [*c.steps, "principal-components"], c.prior) for c in plain]
        _, steps, prior = max(projected, key=lambda each: each.prior)
        whitened = candidate(data, [*steps, "local-whitening", "gnomonic"], prior)
        return projected if data.is_flat else [whitened, *projected]
    if not scale or data.metric != "euclidean":
        return plain
    learned, prior = [], max(each.prior for each in plain)
    if data.X.shape[1] - len(data.profile.unrelated) >= _WHITENED_COLUMNS or data.profile.tilted:
        specs = ["related"] * bool(data.profile.unrelated) + ["standard", "local-whitening"]
        learned.append(candidate(data, specs, prior + _WHITENING_PRIOR))
    if data.profile.skewed:
        learned.append(candidate(data, ["table"], prior - _LOGARITHM_PRICE))
    return [*learned, *plain]


def is_wide(data: Data) -> bool:
    """Whether the rows spread in so many directions that only their neighbours can be trusted."""
    return _has_many_columns(data) and not data.is_flat


def _has_many_columns(data: Data) -> bool:
    return data.metric in ("euclidean", "cosine") and data.X.shape[1] > _NARROW_COLUMNS


def unit_ratio(data: Data, rows: Ints | None = None) -> float:
    """The widest column's spread over the narrowest's; 1 where the columns must share a unit."""
    X = data.X
    if data.metric in ("cosine", "haversine", "precomputed") or (
        is_sparse(X) and X.shape[1] > WIDE_COLUMNS
    ):
        return 1.0
    inspected = X[:: -(-len(data) // _INSPECTED_ROWS)] if rows is None else X[rows]
    if data.profile.unrelated:
        inspected = inspected[:, np.setdiff1d(np.arange(X.shape[1]), data.profile.unrelated)]
    if not _has_many_columns(data):
        return spread_ratio(dense(inspected).astype(np.float64, copy=False))
    # Among many columns in one unit, such as pixels or components, some are always narrow.
    spreads = dense(inspected[:: max(inspected.shape[0] // 500, 1)]).std(axis=0)
    return float(spreads.max() / np.median(spreads[spreads > 0])) if spreads.any() else 1.0


def _is_measured(metric: object) -> bool:
    """Whether distances must be measured and embedded, as no coordinates give them."""
    return callable(metric) or metric == "manhattan"
