"""Numbers, dates and lists as they are written in sentences."""

import math
from collections.abc import Iterable

import numpy as np

_LISTED = 30


def counted(count: int, noun: str) -> str:
    """A count and its noun, as in "1 row" and "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], most: int = _LISTED, conjunction: str = "and") -> str:
    """As in "a, b and c", or "a, b and 5 more"."""
    words = list(map(str, items))
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def percent(share: float) -> str:
    """A share that reads 0% or 100% only if it is.

    >>> percent(0.999), percent(1), percent(0.001)
    ('99%', '100%', '1%')
    """
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"


def rounded(value: float, spread: float) -> float:
    """`value` to its last whole unit, three digits, or two digits of `spread`: the finest."""
    sizes = [size for size in (abs(value) / 10, spread) if 0 < size < math.inf]
    decimals = max((1 - math.floor(math.log10(size)) for size in sizes), default=0)
    return round(value, max(decimals, 0) if abs(value) < 1e12 else decimals)


def number(value: float) -> str:
    """A value in a user's column. Four digits take no separator, since they may be a year.

    >>> number(2007.0), number(52300.5), number(-0.25)
    ('2007', '52,300.5', '-0.25')
    """
    return f"{value:z,.15g}" if abs(value) >= 10_000 else f"{value:z.15g}"


def date(days: float, *, with_time: bool = False) -> str:
    """The date that lies so many days after the start of 1970.

    >>> date(365), date(0.5, with_time=True)
    ('1971-01-01', '1970-01-01 12:00:00')
    """
    moment = np.datetime64(round(days * 86_400), "s")
    return str(moment if with_time else moment.astype("datetime64[D]")).replace("T", " ")
