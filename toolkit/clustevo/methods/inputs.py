"""Checks on the settings that both estimators take."""

from numbers import Integral

import numpy as np
from numpy.random import Generator, RandomState

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, count_distinct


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
