"""Runs compilers in parallel. Threads are sufficient, because the work happens in child processes."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from threading import Event

from fuzzer.execution.cancellation import cancel_when


def map_parallel[T, R](function: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[R]:
    """Like `map`. If the caller stops iterating, for example on Ctrl-C, the running tools are killed."""
    if jobs == 1:
        yield from map(function, items)
        return
    from concurrent.futures import ThreadPoolExecutor

    cancelled, caller_context = Event(), copy_context()  # A new thread does not inherit `cancel_when`.

    def run_item(item: T) -> R:
        with cancel_when(cancelled.is_set):
            return function(item)

    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield from pool.map(lambda item: caller_context.copy().run(run_item, item), items)
        finally:
            cancelled.set()
