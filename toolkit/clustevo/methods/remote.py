"""Tasks on a Dask cluster. joblib's own back end waits for ever on a task that ends in error."""

import pickle
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import cloudpickle
import distributed
import numpy as np
from scipy import sparse

from clustevo.errors import ClustevoError
from clustevo.values.sample import Sample

Key = TypeVar("Key")
Result = TypeVar("Result")

_ATTEMPTS = 3

# A sample cannot change, so the workers keep it for as long as it lives here.
_samples_sent: WeakKeyDictionary[Sample, Any] = WeakKeyDictionary()


def on_dask(
    client: Any, function: Callable[..., Result], tasks: Mapping[Key, tuple[Any, ...]]
) -> Iterator[tuple[Key, Result]]:
    """Each task's key and result, as it ends.

    Dask cancels the tasks whose data a dead worker held, so those are sent again.
    """
    left, n_fruitless = dict(tasks), 0
    while left:
        n_before = len(left)
        keys: dict[Any, Key] = {}
        try:
            keys = _submit(client, function, left)
            for future in distributed.as_completed(keys, loop=client.loop):
                try:
                    result = future.result()
                except CancelledError:
                    continue
                del left[keys[future]]
                yield keys[future], result
        except ClustevoError:
            raise
        except Exception as error:
            raise ClustevoError(_explain(error)) from error
        finally:
            client.cancel(list(keys))
        n_fruitless = n_fruitless + 1 if len(left) == n_before else 0
        if n_fruitless == _ATTEMPTS:
            raise ClustevoError(_explain(None))


def _submit(
    client: Any, function: Callable[..., Any], tasks: Mapping[Key, tuple[Any, ...]]
) -> dict[Any, Key]:
    sent: dict[int, Any] = {}
    keys = {}
    for key, task in tasks.items():
        data = {place: each for place, each in enumerate(task) if _is_data(each)}
        for each in data.values():
            if id(each) not in sent:
                sent[id(each)] = _send(client, each)
        # As bytes, so that a module which a worker lacks fails the task and not the connection.
        call = cloudpickle.dumps((function, [None if _is_data(each) else each for each in task]))
        futures = {place: sent[id(each)] for place, each in data.items()}
        keys[client.submit(_run, call, futures, pure=False)] = key
    return keys


def _is_data(argument: object) -> bool:
    return isinstance(argument, Sample | np.ndarray) or sparse.issparse(argument)


def _send(client: Any, data: Any) -> Any:
    if not isinstance(data, Sample):
        return client.scatter(data, hash=False)
    future = _samples_sent.get(data)
    if future is None or future.client is not client or future.status != "finished":
        future = _samples_sent[data] = client.scatter(data, hash=False)
    return future


def _run(call: bytes, data: dict[int, Any]) -> Any:
    function, arguments = pickle.loads(call)
    return function(*(data.get(place, each) for place, each in enumerate(arguments)))


def _explain(error: BaseException | None) -> str:
    if error is None or isinstance(error, distributed.KilledWorker):
        return (
            "The Dask workers died each time that they ran a task. It may need more memory than "
            "they have, or crash in compiled code: see their logs."
        )
    error = error.__cause__ or error
    advice = " Install clustevo and its plugins on the scheduler and every worker."
    return (
        f"A task failed on the Dask cluster. {type(error).__name__}: {error}."
        f"{advice if isinstance(error, ImportError) else ''}"
    )
