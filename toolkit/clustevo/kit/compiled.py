"""The one way in which kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, cache it on disk, and run it without the GIL.

    A kernel checks no index, and its sums may be reordered so that loops vectorise. Keep the
    kernels that it calls in its own file: numba's cache misses an edit to a callee elsewhere.
    """
    compiled = numba.njit(
        nogil=True, error_model="numpy", fastmath={"reassoc", "contract"}, no_cfunc_wrapper=True
    )(function)
    with suppress(RuntimeError):  # Where no folder is writable, each process compiles afresh.
        compiled.enable_caching()
    return cast(Function, compiled)
