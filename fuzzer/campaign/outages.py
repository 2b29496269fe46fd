"""Measures the time in which a run could execute no case."""

import time
from collections.abc import Callable

MIN_OUTAGE_SECONDS = 2.0  # Failures that stop within this time are transient, and are not counted.
OUTAGE_TIMEOUT = 600.0  # A campaign waits this long for its compiler, so that a rebuild can finish.
_MAX_DETECTION_DELAY = 35.0  # A compiler that sleeps is killed after 30 s of wall time.
_MAX_OUTAGE_FRACTION = 0.5


class OutageTracker:
    """An outage lasts from the last success before a failure until the compiler recovers."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self._start_time = self._success_time = clock()
        self._failure_time: float | None = None  # Of the first failure since the last success.
        self._recovery_time: float | None = None  # Of a health check that passed after the latest failure.
        self._past_seconds = 0.0
        self.reason = ""  # The message of the latest failure.

    @property
    def is_failing(self) -> bool:
        return self._failure_time is not None and self._recovery_time is None

    @property
    def elapsed_seconds(self) -> float:
        return self.clock() - self._start_time

    @property
    def seconds_since_success(self) -> float:
        return self.clock() - self._success_time

    @property
    def current_seconds(self) -> float:
        """The duration of the outage since the last success, or 0."""
        end_time = self.clock() if self._recovery_time is None else self._recovery_time
        if self._failure_time is None or end_time - self._failure_time < MIN_OUTAGE_SECONDS:
            return 0.0
        return end_time - max(self._success_time, self._failure_time - _MAX_DETECTION_DELAY)

    @property
    def total_seconds(self) -> float:
        return self._past_seconds + self.current_seconds

    @property
    def is_fatal(self) -> bool:
        """Whether a run that ends now has failed: the outage continues, or outages took most of the time."""
        is_ongoing = self.is_failing and self.current_seconds > 0
        return is_ongoing or self.total_seconds > _MAX_OUTAGE_FRACTION * self.elapsed_seconds

    def record_failure(self, reason: str) -> None:
        if self._failure_time is None:
            self._failure_time = self.clock()
        self._recovery_time, self.reason = None, reason

    def record_stall(self, reason: str) -> None:
        """Record a failure that is known to have lasted since the last success."""
        self._failure_time = self._success_time
        self.record_failure(reason)

    def record_recovery(self) -> None:
        """Record a passed health check. If the next task fails too, the same outage continues."""
        if self.is_failing:
            self._recovery_time = self.clock()

    def record_success(self) -> None:
        self._past_seconds += self.current_seconds
        self._success_time, self._failure_time, self._recovery_time = self.clock(), None, None
