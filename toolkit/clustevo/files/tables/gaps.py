"""What becomes of the features' empty cells."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from clustevo.errors import InputError
from clustevo.files.tables.numbers import ids_in
from clustevo.files.tables.sheet import Sheet, as_mask
from clustevo.files.tables.table import Table
from clustevo.kit.arrays import Bools, Floats

Features: TypeAlias = dict[str, Any]
"""By name, a NumPy array of numbers with NaN where empty, or Arrow strings with null."""

_TEXT = pa.string()
_NAMED_GAPS = 3
_MEDIAN_CELLS = 50_000_000


def with_gaps_handled(
    sheet: Sheet, values: Features, id: str | None, missing: str, medians: Floats | None = None
) -> Table:
    """The table of `values`, with its empty cells dealt with as `missing` says."""
    if missing not in ("keep", "error", "drop", "impute"):
        raise InputError(f"missing must be 'keep', 'error', 'drop' or 'impute', not {missing!r}.")
    features, columns = tuple(values), list(values.values())
    gaps = np.stack([np.isnan(c) if _is_numbers(c) else as_mask(c.is_null()) for c in columns], 1)
    kept, notes = np.ones(len(gaps), bool), list(sheet.notes)
    if n_gaps := int(gaps.sum()):
        incomplete = np.asarray(gaps.any(axis=1))
        if missing == "error":
            raise _gaps_error(sheet, features, gaps)
        if missing == "drop":
            if incomplete.all():
                raise InputError(f"Every row of {sheet.source} has an empty cell: none is left.")
            kept = ~incomplete
            columns = [c[kept] if _is_numbers(c) else c.filter(pa.array(kept)) for c in columns]
            notes.append(f"Rows with empty cells get no cluster: {(~kept).sum()} of {len(kept)}.")
        elif missing == "keep":
            notes.append(
                f"Empty cells: {n_gaps:,}, in {incomplete.sum():,} of {len(kept):,} rows, first on "
                f"{sheet.place(int(incomplete.argmax()))}. Each is placed by its other cells."
            )
        elif medians is None and gaps.all(axis=0).any():
            raise InputError(f"Column {features[gaps.all(axis=0).argmax()]!r} is wholly empty.")
        else:
            fills = _medians(columns) if medians is None else medians
            n_filled = 0
            for position in np.flatnonzero(gaps.any(axis=0) & ~np.isnan(fills)):
                columns[position] = np.where(gaps[:, position], fills[position], columns[position])
                n_filled += gaps[:, position].sum()
            notes.append(f"Empty cells are filled with their column's median: {n_filled} in all.")
    ids = None if id is None else ids_in(sheet, id)
    return Table(
        sheet.source, _joined(sheet, features, columns), features, kept, ids, notes=(*notes,)
    )


def medians_of(X: Any) -> Floats | None:
    """Each column's median, or NaN for a category; of evenly spaced rows, if `X` is mapped."""
    if isinstance(X, pa.Table):
        return _medians([np.asarray(c) if pa.types.is_floating(c.type) else c for c in X.columns])
    if isinstance(X, np.memmap):
        X = X[:: 1 + X.size // _MEDIAN_CELLS]
    return _medians(X.T) if isinstance(X, np.ndarray) else None


def _medians(columns: Any) -> Floats:
    known = (
        column[~np.isnan(column)] if _is_numbers(column) else np.empty(0) for column in columns
    )
    return np.array([np.median(values) if len(values) else np.nan for values in known], np.float64)


def _is_numbers(column: Any) -> bool:
    return isinstance(column, np.ndarray)


def _joined(sheet: Sheet, names: Sequence[str], columns: Sequence[Any]) -> Any:
    if all(map(_is_numbers, columns)):
        single = all(sheet.columns[name].type == pa.float32() for name in names)
        return np.stack(columns, axis=1, dtype=np.float32 if single else np.float64)
    arrays = map(pa.array, columns)
    return pa.table([a.dictionary_encode() if a.type == _TEXT else a for a in arrays], list(names))


def _gaps_error(sheet: Sheet, features: Sequence[str], gaps: Bools) -> InputError:
    cells = np.flatnonzero(gaps)
    first = (divmod(int(cell), len(features)) for cell in cells[:_NAMED_GAPS])
    places = "; ".join(sheet.place(row, features[column]) for row, column in first)
    if len(cells) > _NAMED_GAPS:
        places += f"; and {len(cells) - _NAMED_GAPS} more"
    return InputError(
        f"{sheet.source} has empty cells: {places}. Fill them in, or pass --missing drop to "
        "leave those rows without a cluster, or --missing impute to use each column's median."
    )
