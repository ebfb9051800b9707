"""Reading an ensemble that was made elsewhere."""

from collections.abc import Hashable
from numbers import Real
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from clustevo.errors import InputError
from clustevo.kit.arrays import ABSENT, Labels
from clustevo.values.ensemble import Ensemble


def read_members(members: Any, weights: ArrayLike | None) -> Ensemble:
    """An `Ensemble` from one partition a row, whatever its labels are."""
    if not isinstance(members, Ensemble):
        rows = np.asarray(members) if hasattr(members, "__array__") else members
        partitions = [_numbered(labels, index) for index, labels in enumerate(rows)]
        for index, labels in enumerate(partitions):
            if len(labels) != len(partitions[0]):
                raise InputError(
                    f"Member {index} labels {len(labels)} rows, but member 0 labels "
                    f"{len(partitions[0])}. Mark each row that a member did not see with -1."
                )
        members = Ensemble(partitions)
    ensemble: Ensemble = members
    return ensemble if weights is None else attrs.evolve(ensemble, weights=weights)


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
