"""Reading an ensemble that was made elsewhere."""

from collections.abc import Hashable
from numbers import Real
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from clustevo.errors import InputError
from clustevo.kit.arrays import ABSENT, Labels
from clustevo.values.ensemble import Ensemble

_TELLING_ROWS = 1_000  # Most members differ within so many rows.


def read_members(members: Any, weights: ArrayLike | None) -> Ensemble:
    """An `Ensemble` from one partition a row, whatever its labels are.

    The members are put in an order that does not depend on the one they came in.
    """
    if not isinstance(members, Ensemble):
        partitions = _partitions(members)
        heads = Ensemble(partitions[..., :_TELLING_ROWS])
        heads = heads if weights is None else attrs.evolve(heads, weights=weights)
        if len(set(map(np.ndarray.tobytes, heads.labels))) == len(heads):
            heads = heads.in_canonical_order()  # This spares two copies of all the labels.
            return attrs.evolve(heads, labels=partitions[heads.copies])
        members = Ensemble(partitions)
    ensemble: Ensemble = members if weights is None else attrs.evolve(members, weights=weights)
    return ensemble.in_canonical_order()


def _partitions(members: Any) -> NDArray[Any]:
    """A (members, rows) array of the narrowest integers that hold the labels."""
    rows = np.asarray(members) if hasattr(members, "__array__") else members
    partitions = [_numbered(labels, index) for index, labels in enumerate(rows)]
    for index, labels in enumerate(partitions):
        if len(labels) != len(partitions[0]):
            raise InputError(
                f"Member {index} labels {len(labels)} rows, but member 0 labels "
                f"{len(partitions[0])}. Mark each row that a member did not see with -1."
            )
    greatest = max((int(labels.max(initial=0)) for labels in partitions), default=0)
    return np.array(partitions, np.min_scalar_type(-greatest - 1))


def _numbered(member: Any, index: int) -> Labels:
    # NumPy would turn a NaN in a list of text into the label "nan".
    labels = member if isinstance(member, np.ndarray) else np.asarray(member, dtype=object)
    if labels.ndim != 1:
        raise InputError(f"Member {index} must be a list with one label a row, not {member!r:.60}.")
    if labels.dtype.kind in "ib" and labels.min(initial=0) >= ABSENT:
        return labels.astype(np.int64, copy=False)
    values = labels.tolist()
    numbers = {
        value: ABSENT if _is_absent(value) else number
        for number, value in enumerate(dict.fromkeys(values))
    }
    return np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def _is_absent(label: Hashable) -> bool:
    if isinstance(label, Real):
        return label == ABSENT or label != label
    return label is None or str(label) in ("", "-1", "<NA>")
