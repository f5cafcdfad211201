import random
import threading
import time
from itertools import count, islice

import pytest

from mtprep.concurrency.threads import map_ordered, map_pull_based

pytestmark = pytest.mark.parametrize("mapper", [map_ordered, map_pull_based])


def return_after_delay(value):
    time.sleep(random.Random(value).random() / 2000)
    return value


@pytest.mark.parametrize("jobs", [1, 2, 7])
@pytest.mark.parametrize("length", [0, 1, 200])
def test_results_preserve_input_order(mapper, jobs, length):
    items = (return_after_delay(value) for value in range(length))
    results = mapper(lambda value: return_after_delay(value + 1000) - 1000, items, jobs)
    assert list(results) == list(range(length))


def test_prefetch_from_infinite_source_is_bounded(mapper):
    source, initial_thread_count = count(), threading.active_count()
    results = mapper(return_after_delay, source, 3)
    assert list(islice(results, 10)) == list(range(10))
    results.close()
    assert next(source) <= 10 + 2 * 3
    assert threading.active_count() <= initial_thread_count


def test_source_and_function_errors_propagate_to_caller(mapper):
    with pytest.raises(ZeroDivisionError):
        list(mapper(return_after_delay, (1 // value for value in range(20, -20, -1)), 3))
    with pytest.raises(ZeroDivisionError):
        list(mapper(lambda value: 1 // value, range(20, -20, -1), 3))
