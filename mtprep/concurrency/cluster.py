"""Mapping a function on a Dask cluster, with results in input order.

Text is sent through the scheduler's client, so workers need mtprep but none of the user's files.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from mtprep import __version__
from mtprep.concurrency.threads import iterate_ordered_results
from mtprep.errors import MtprepError
from mtprep.extras import require_extra

_TIMEOUT_SECONDS = 30


def _run_task(
    client_version: str, pickled_function: bytes, item: Any
) -> tuple[Any, MtprepError | None]:
    """Return `(result, error)`. If an MtprepError were raised, the worker would log a traceback."""
    try:
        if client_version != __version__:
            raise MtprepError(
                f"a worker has mtprep {__version__}, expected {client_version}. "
                "Install the same version on the client and every worker"
            )
        return pickle.loads(pickled_function)(item), None
    except MtprepError as error:
        return None, error


def map_on_cluster[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], scheduler: str
) -> Iterator[Result]:
    """Yield `function(item)` for each of `items`, in order, on the cluster at `scheduler`.

    Dask reschedules the tasks of a worker that dies.
    """
    require_extra("a cluster", ("distributed",), "cluster")
    import cloudpickle
    import distributed

    try:
        client: Any = distributed.Client(scheduler, timeout=_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MtprepError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_TIMEOUT_SECONDS)
            # A task, unlike scattered data, can be recomputed if its worker dies.
            function_future = client.submit(bytes, cloudpickle.dumps(function), pure=False)
            submit = partial(client.submit, _run_task, __version__, function_future, pure=False)
            for result, worker_error in iterate_ordered_results(
                submit, items, sum(client.nthreads().values())
            ):
                if worker_error:
                    raise worker_error
                yield result
        except (TimeoutError, distributed.KilledWorker, CancelledError) as error:
            raise MtprepError(f"the cluster at {scheduler} failed: {error}") from error
