"""Timing two sides in one run."""

import math
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

_SECONDS_A_SIDE = 2.0
_MOST_REPEATS = 9


class Timed(NamedTuple):
    seconds: float
    result: Any


class Race(NamedTuple):
    """One line of the table. `target` is the least that their time over ours should be."""

    work: str
    peer: str
    ours: float
    theirs: float
    target: float
    quality: str

    def cells(self) -> list[str]:
        ratio = self.theirs / self.ours
        verdict = "met" if ratio >= self.target else "MISSED"
        if self.target > 1:
            measured, target = f"{ratio:,.1f}× faster", f"≥ {self.target:g}×"
        else:
            measured, target = f"{1 / ratio:.2f}× its time", f"≤ {1 / self.target:g}×"
        times = (seconds(self.ours), seconds(self.theirs))
        return [self.work, self.peer, *times, measured, self.quality, f"{target}, {verdict}"]


HEADER = ["work", "against", "ours", "theirs", "ratio", "quality: ours, theirs", "target"]


def seconds(value: float) -> str:
    return f"{value:.2f} s" if value >= 1 else f"{1000 * value:.3g} ms"


def once(work: Callable[[], Any]) -> Timed:
    start = time.perf_counter()
    result = work()
    return Timed(time.perf_counter() - start, result)


def warm(work: Callable[[], Any]) -> Timed:
    """The median time after a first call, which loads and compiles."""
    work()
    runs = [once(work)]
    n_more = min(math.ceil(_SECONDS_A_SIDE / runs[0].seconds), _MOST_REPEATS) - 1
    runs += [once(work) for _ in range(n_more)]
    return Timed(statistics.median(run.seconds for run in runs), runs[0].result)
