"""The table of tags under which a saved run names its value types."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value", bound=type)

TAGS: dict[str, type] = {}
"""A tag is part of the saved format, so it outlives any renaming of its class."""


def tagged(tag: str) -> Callable[[Value], Value]:
    """Let saved runs hold an attrs class of `clustevo.values` or `clustevo.models`."""

    def enter(cls: Value) -> Value:
        TAGS[tag] = cls
        return cls

    return enter
