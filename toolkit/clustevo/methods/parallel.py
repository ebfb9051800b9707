"""Running independent tasks on threads, on processes, or on a Dask cluster."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from clustevo.errors import InputError

Key = TypeVar("Key")
Result = TypeVar("Result")

_CONNECTION_SECONDS = 10
_MOST_THREADS = 8  # A stage seldom has more tasks of any length.

_thread_pools = functools.cache(ThreadpoolController)  # Finding the libraries takes a while.


def in_parallel(
    function: Callable[..., Result], tasks: Mapping[Key, tuple[Any, ...]], **options: Any
) -> Iterator[tuple[Key, Result]]:
    """Each task's key and result, as it ends. `options` are those of `joblib.Parallel`.

    Dask gets an argument that is an array once a call, and one that is a `Sample` once for all.
    """
    hints = {name: options.get(name) for name in ("prefer", "require")}
    backend, _ = joblib.parallel.get_active_backend(**hints)
    if client := getattr(backend, "client", None):
        from clustevo.methods.remote import on_dask

        return on_dask(client, function, tasks)
    if isinstance(backend, joblib.parallel.ThreadingBackend) and (options.get("n_jobs") or 1) != 1:
        return _on_threads(function, tasks, backend.effective_n_jobs(options["n_jobs"]))
    return_as = "generator_unordered" if backend.supports_return_generator else "list"
    calls = [joblib.delayed(_keyed)(key, function, *task) for key, task in tasks.items()]
    results: Iterable[tuple[Key, Result]] = joblib.Parallel(return_as=return_as, **options)(calls)
    return iter(results)


def _on_threads(
    function: Callable[..., Result], tasks: Mapping[Key, tuple[Any, ...]], n_threads: int
) -> Iterator[tuple[Key, Result]]:
    # joblib polls for results every 10 ms, which is as long as many tasks take.
    pool = ThreadPoolExecutor(n_threads)
    try:
        futures = [pool.submit(_keyed, key, function, *task) for key, task in tasks.items()]
        yield from (future.result() for future in as_completed(futures))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def usual_threads() -> int:
    """As many as joblib is set to or else BLAS may use: every core, unless something limits it."""
    pools = _thread_pools().select(user_api="blas").info()
    allowed = min([joblib.cpu_count(), _MOST_THREADS, *(pool["num_threads"] for pool in pools)])
    return int(joblib.parallel.get_active_backend()[1] or allowed)


def _keyed(key: Key, function: Callable[..., Result], *arguments: Any) -> tuple[Key, Result]:
    return key, function(*arguments)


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
