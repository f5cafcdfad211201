"""Parallel maps with results in input order and bounded memory use."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import chain, islice, pairwise, repeat
from threading import Event

from mtprep.errors import validate_range


def resolve_job_count(jobs: int | None) -> int:
    """Return `jobs`, or if it is None, the number of CPUs available to this process."""
    if jobs is None:
        return os.process_cpu_count() or 1
    validate_range("jobs", jobs, 1)
    return jobs


def iterate_ordered_results[Item, Result](
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], worker_count: int
) -> Iterator[Result]:
    """Call `submit` on each of `items`, and yield the results of the futures in order.

    Unlike `Executor.map`, which consumes all of `items` first, this prefetches `2 * worker_count`
    items.
    """
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(submit(item))
        if len(pending) > 2 * worker_count:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def map_ordered[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int | None = None,
    create_executor: Callable[[int], Executor] = ThreadPoolExecutor,
) -> Iterator[Result]:
    """Yield `function(item)` for each of `items`, in order, using `jobs` workers.

    `create_executor` takes the worker count. The default, a thread pool, suits kernels, which
    release the GIL.
    """
    worker_count = resolve_job_count(jobs)
    if worker_count == 1:
        yield from map(function, items)
        return
    pool = create_executor(worker_count)
    try:
        yield from iterate_ordered_results(
            lambda item: pool.submit(function, item), items, worker_count
        )
    finally:
        pool.shutdown(cancel_futures=True)


def map_one_ahead[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[Result]:
    """Like `map_ordered` for large `items`: with several `jobs`, one thread runs one item ahead."""
    if resolve_job_count(jobs) == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(1) as pool:
        futures = map(pool.submit, repeat(function), items)
        for future, _ in pairwise(chain(futures, [None])):
            assert future is not None
            yield future.result()


def map_pull_based[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[Result]:
    """Like `map_ordered`, but each worker thread pulls its item from `items`, one at a time.

    Iterating over `items` must never block. A separate producer thread would compete with the
    workers for cores and for the GIL.
    """
    source = iter(items)

    def process_next_item(events: tuple[Event, Event]) -> list[Result]:
        start_event, next_event = events
        start_event.wait()
        try:
            pulled_items = list(islice(source, 1))
        finally:
            next_event.set()
        return [function(item) for item in pulled_items]

    first_event = Event()
    first_event.set()
    event_pairs = pairwise(chain([first_event], iter(Event, None)))
    for results in map_ordered(process_next_item, event_pairs, jobs):
        if not results:
            return
        yield from results
