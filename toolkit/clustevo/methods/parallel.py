"""Running independent tasks on threads, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from clustevo.errors import InputError

_CONNECTION_SECONDS = 10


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
