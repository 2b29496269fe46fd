"""Cooperative cancellation of tool runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class CancellationError(Exception):
    """The predicate of `cancel_when` became true. Any running tool has been killed."""


_should_stop: ContextVar[Callable[[], bool]] = ContextVar("should_stop", default=lambda: False)


@contextmanager
def cancel_when(should_stop: Callable[[], bool]) -> Iterator[None]:
    """Make this thread's tool runs inside the block raise CancellationError once `should_stop` returns true."""
    outer = _should_stop.get()
    token = _should_stop.set(lambda: outer() or should_stop())
    try:
        yield
    finally:
        _should_stop.reset(token)


def raise_if_cancelled() -> None:
    if _should_stop.get()():
        raise CancellationError
