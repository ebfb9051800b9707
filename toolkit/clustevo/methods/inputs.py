"""Checks on the data and settings that both estimators take."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.random import Generator, RandomState
from scipy import sparse
from sklearn.utils.validation import validate_data

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, count_distinct, is_sparse

_LARGEST_VALUE = 1e150  # Squares of larger values overflow.
_ENCODING_ADVICE = (
    "Leave it out, or encode its categories as numbers first, for example with "
    "sklearn.preprocessing.OneHotEncoder or pandas.get_dummies."
)


def checked_data(estimator: object, X: Any, *, reset: bool, accept_sparse: bool = False) -> Any:
    """`X` as a finite float64 array or CSR matrix. `reset` records its columns on `estimator`."""
    _refuse_categories(X)
    try:
        data = validate_data(
            estimator,
            X,
            reset=reset,
            dtype=np.float64,
            accept_sparse="csr" if accept_sparse else False,
            ensure_all_finite=False,
        )
    except ValueError as error:
        _refuse_text(X)
        raise InputError(str(error)) from error
    _refuse_non_finite(data, getattr(estimator, "feature_names_in_", None))
    return data


def check_cluster_count(n_clusters: object, X: Floats) -> int:
    """`n_clusters` as an int, provided that `X` has as many distinct rows."""
    wanted = check_positive("n_clusters", n_clusters)
    distinct = count_distinct(X, wanted)
    if distinct < wanted:
        raise too_few_rows(wanted, distinct, len(X))
    return wanted


def too_few_rows(n_clusters: int, n_distinct: int, n_rows: int) -> InputError:
    return InputError(
        f"Cannot make {n_clusters} clusters from {n_distinct} distinct rows "
        f"(n_samples={n_rows}). Ask for fewer clusters."
    )


def check_positive(name: str, value: object, least: int = 1) -> int:
    """`value` as an int, provided that it is a whole number of at least `least`."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{name} must be an integer of at least {least}, not {value!r}.")
    return int(value)


def check_scale(scale: object) -> None:
    if not isinstance(scale, bool | np.bool_) and scale != "auto":
        raise InputError(f"scale must be 'auto', True or False, not {scale!r}.")


def generator(random_state: int | Generator | RandomState | None) -> Generator:
    """The source of all of a fit's randomness."""
    if isinstance(random_state, RandomState):
        random_state = int(random_state.randint(2**31))
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"random_state must be None, an integer of at least 0 or a generator, "
            f"not {random_state!r}."
        ) from error


def _refuse_categories(X: Any) -> None:
    # Categories that look like numbers would be converted without complaint.
    if hasattr(X, "columns"):
        for name, dtype in zip(X.columns, X.dtypes, strict=True):
            if str(dtype).lower().startswith(("categor", "enum", "str")):
                raise InputError(f"Column {name!r} is categorical. {_ENCODING_ADVICE}")


def _refuse_text(X: Any) -> None:
    cells = np.asarray(X, dtype=object)
    if cells.ndim == 2:
        for (row, column), cell in np.ndenumerate(cells):
            try:
                float(cell if isinstance(cell, str) else 0)
            except ValueError:
                name = list(getattr(X, "columns", range(cells.shape[1])))[column]
                raise InputError(
                    f"Column {name!r} is categorical: row {row} holds {cell!r}. {_ENCODING_ADVICE}"
                ) from None


def _refuse_non_finite(data: Any, names: Any) -> None:
    values = data.data if is_sparse(data) else data
    if values.min(initial=0) > -_LARGEST_VALUE and values.max(initial=0) < _LARGEST_VALUE:
        return
    cells = sparse.coo_array(data)
    first = np.argmin(np.abs(cells.data) < _LARGEST_VALUE)
    row, column, value = cells.row[first], cells.col[first], cells.data[first]
    raise InputError(
        f"X holds {'NaN' if np.isnan(value) else value} at row {row}, column "
        f"{column if names is None else repr(names[column])}. Every value must be a finite number "
        f"below {_LARGEST_VALUE:g} in size: drop that row or impute the value."
    )
