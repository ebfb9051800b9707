"""The one way in which kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, cache it on disk, and run it without the GIL.

    A kernel checks no index, and its sums may be reordered so that loops vectorise. Keep the
    kernels that it calls in its own file: numba's cache misses an edit to a callee elsewhere.

    Parameters
    ----------
    function : Python that numba can compile in nopython mode.

    Returns
    -------
    The compiled function; or `function` itself under `NUMBA_DISABLE_JIT=1`.
    """
    compiled = numba.njit(
        nogil=True, error_model="numpy", fastmath={"reassoc", "contract"}, no_cfunc_wrapper=True
    )(function)
    with suppress(RuntimeError):  # Where no folder is writable, each process compiles afresh.
        compiled._cache = _OptionalCache(function)  # As `enable_caching` does with its own.
    return cast(Function, compiled)


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, in which a damaged or unwritable file costs a compilation and not the run."""

    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *entry: Any) -> None:
        with suppress(Exception):  # It unpickles the index first.
            super().save_overload(*entry)
