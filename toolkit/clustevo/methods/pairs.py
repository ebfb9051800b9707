"""Pairs that name rows by the labels of a pandas frame's index."""

import itertools
import warnings
from collections.abc import Sized
from numbers import Real
from typing import Any

import numpy as np

from clustevo.errors import ClustevoWarning, InputError, unknown_name

_READINGS = ("auto", "position", "index")


def as_positions(X: Any, must_link: Any, cannot_link: Any, pairs_by: str) -> tuple[Any, Any]:
    """Both lists of pairs, in row numbers from 0.

    Under "auto", names are index labels if they cannot be positions. Whole numbers that could be
    either are positions, with a warning.
    """
    if pairs_by not in _READINGS:
        raise unknown_name("pairs_by", pairs_by, _READINGS)
    index = X.index if hasattr(X, "iloc") else None
    if index is None and pairs_by == "index":
        raise InputError("pairs_by='index' needs a pandas frame, as only that has an index.")
    if index is None or pairs_by == "position" or (must_link is None and cannot_link is None):
        return must_link, cannot_link
    together, apart = _listed(must_link), _listed(cannot_link)
    if not all(isinstance(pair, Sized) and len(pair) == 2 for pair in together + apart):
        return together, apart  # Constraints.of says what is wrong with them.
    names = list(itertools.chain(*together, *apart))
    if not names:
        return together, apart
    single = ~index.duplicated(keep=False)
    found = np.append(np.flatnonzero(single), -1)[index[single].get_indexer(names)]
    numbers = np.array(names if all(isinstance(name, Real) for name in names) else [])
    if pairs_by == "auto" and len(numbers):
        labels = index.nlevels == 1 and all(name in index for name in set(names))
        if not labels or (found == numbers).all():
            return together, apart
        if ((numbers >= 0) & (numbers < len(index))).all():
            warnings.warn(
                "The pairs are read as positions, from 0, but could be labels of the frame's "
                "index. Say which with pairs_by='position' or pairs_by='index'.",
                ClustevoWarning,
                stacklevel=4,
            )
            return together, apart
    if found.min() < 0:
        name = names[found.argmin()]
        cause = "has more than once" if name in index else "does not have"
        raise InputError(f"A pair names the row {name!r}, which the frame's index {cause}.")
    pairs = found.reshape(-1, 2)
    return pairs[: len(together)], pairs[len(together) :]


def _listed(pairs: Any) -> list[Any]:
    if hasattr(pairs, "to_numpy"):
        pairs = pairs.to_numpy()
    return [] if pairs is None else list(pairs) if np.iterable(pairs) else [pairs]
