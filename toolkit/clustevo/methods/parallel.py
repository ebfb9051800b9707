"""Running independent tasks on threads, or on a Dask cluster."""

import functools
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from threadpoolctl import ThreadpoolController

from clustevo.errors import InputError

_CONNECTION_SECONDS = 10

_thread_pools = functools.cache(ThreadpoolController)  # Finding the libraries takes a while.


def one_blas_thread() -> AbstractContextManager[object]:
    """Keep BLAS serial in a block: its threads would fight ours, and are slow on small matrices."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@contextmanager
def on_scheduler(address: str | None) -> Iterator[None]:
    """Send the block's parallel work to the Dask scheduler at `address`; None keeps it here."""
    if address is None:
        yield
        return
    import joblib

    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask: install clustevo's 'dask' extra.") from error
    try:
        client = Client(address, timeout=_CONNECTION_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        yield
