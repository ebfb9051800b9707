"""Validated parameters for components: a bad value gets an error that gives the valid range.

>>> import attrs
>>> @attrs.frozen
... class Walk:
...     steps: int = integer(10, low=1)
>>> Walk(steps=0)
Traceback (most recent call last):
clustevo.errors.InputError: Walk: steps must be an integer of at least 1, not 0.
"""

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import attrs
import numpy as np

from clustevo.errors import InputError


def integer(default: int | None, *, low: int, high: int | None = None) -> Any:
    """An integer from `low` to `high`. A default of None also makes None valid."""
    valid = f"an integer of at least {low}" if high is None else f"an integer from {low} to {high}"
    top = math.inf if high is None else high
    return _field(default, valid, lambda value: _is(value, Integral) and low <= value <= top)


def real(default: float | None, *, low: float, high: float = math.inf, above: bool = False) -> Any:
    """A finite number from `low` (excluded if `above`) to `high`."""
    valid = f"a number {'above' if above else 'of at least'} {low:g}"
    if high < math.inf:
        valid += f" and at most {high:g}"

    def accepts(value: Any) -> bool:
        in_range = _is(value, Real) and math.isfinite(value) and low <= value <= high
        return bool(in_range and not (above and value == low))

    return _field(default, valid, accepts)


def choice(default: str, *others: str) -> Any:
    """One of several words, the first being the default."""
    options = (default, *others)
    return _field(default, f"one of {', '.join(map(repr, options))}", options.__contains__)


def flag(default: bool) -> Any:
    """True or False."""
    return _field(default, "True or False", lambda value: isinstance(value, bool | np.bool_))


def _is(value: object, number_type: type) -> bool:
    return isinstance(value, number_type) and not isinstance(value, bool)


def _field(default: object, valid: str, accepts: Callable[[Any], bool]) -> Any:
    if default is None:
        valid += ", or None"

    def validate(owner: object, field: "attrs.Attribute[Any]", value: object) -> None:
        if not (value is default or accepts(value)):
            raise InputError(
                f"{type(owner).__name__}: {field.name} must be {valid}, not {value!r}."
            )

    return attrs.field(default=default, validator=validate, metadata={"valid": valid})
