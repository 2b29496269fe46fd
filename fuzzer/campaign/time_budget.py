"""Limits an activity to a fraction of a worker's time."""

from collections.abc import Iterator
from contextlib import contextmanager

from fuzzer.scheduling.fuzz_loop import Clock


class TimeBudget:
    def __init__(self, fraction: float, clock: Clock) -> None:
        self._fraction, self._clock = fraction, clock
        self._start_time, self._used_seconds = clock(), 0.0

    @property
    def available_seconds(self) -> float:
        """It is negative after an overrun."""
        return (self._clock() - self._start_time) * self._fraction - self._used_seconds

    @contextmanager
    def charge_time(self) -> Iterator[None]:
        start_time = self._clock()
        yield
        self._used_seconds += self._clock() - start_time
