"""Worker processes, for Python code that holds the GIL."""

import signal
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from loky import BrokenProcessPool, ProcessPoolExecutor

from mtprep.concurrency.threads import map_ordered
from mtprep.errors import MtprepError


class _Processes(ProcessPoolExecutor):  # type: ignore[misc]
    """A loky pool. Unlike the standard library's, its workers do not rerun the main script."""

    def __init__(self, worker_count: int) -> None:
        # Ctrl-C reaches the workers too. The main process stops them, without their tracebacks.
        ignore_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
        super().__init__(worker_count, initializer=ignore_interrupts)

    def shutdown(
        self, wait: bool = True, kill_workers: bool = False, cancel_futures: bool = False
    ) -> None:
        super().shutdown(wait, kill_workers=True)


def map_in_processes[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], worker_count: int
) -> Iterator[Result]:
    """Yield `function(item)` for each of `items`, in order, using `worker_count` processes.

    If `worker_count` is 1, everything runs in the calling process.
    """
    try:
        yield from map_ordered(function, items, worker_count, _Processes)
    except BrokenProcessPool as error:
        message = (
            f"a worker process died, possibly out of memory. Use fewer than {worker_count} jobs"
        )
        raise MtprepError(message) from error
