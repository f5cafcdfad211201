"""Mapping a function that holds the GIL: on threads for small inputs, and then on processes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from mtprep.concurrency import MAX_DEFAULT_PROCESSES
from mtprep.concurrency.processes import map_in_processes
from mtprep.concurrency.threads import map_ordered, resolve_job_count


def map_adaptive[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int | None,
    get_size: Callable[[Item], int],
    process_threshold: int,
) -> Iterator[Result]:
    """Yield `function(item)` for each of `items`, in order, using `jobs` workers.

    Items run on threads until the sum of `get_size(item)` reaches `process_threshold`, and the
    remaining items run in processes. Starting processes takes one or two seconds, and the size of a
    piped input is not known in advance.
    """
    remaining = iter(items)

    def iterate_initial_items() -> Iterator[Item]:
        total_size = 0
        for item in remaining:
            yield item
            total_size += get_size(item)
            if total_size >= process_threshold:
                return

    yield from map_ordered(function, iterate_initial_items(), jobs)
    process_count = jobs or min(resolve_job_count(None), MAX_DEFAULT_PROCESSES)
    for next_item in remaining:  # Runs at most once, so no process starts without an item.
        yield from map_in_processes(function, chain([next_item], remaining), process_count)
