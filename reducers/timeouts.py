"""The timeout for runs on candidates, which must not inherit the long timeout that confirms a hang."""

import time
from collections.abc import Callable

MIN_CANDIDATE_TIMEOUT = 10.0
CHARACTERS_PER_SECOND = 500_000  # A large program gets a proportionally longer timeout.
SLOWDOWN_FACTOR = 5  # How many times as long as the input a candidate may run.


def get_candidate_timeout(max_timeout: float, input_seconds: float) -> float:
    """Return the timeout for candidates of an input that ran for `input_seconds`."""
    return min(max_timeout, max(MIN_CANDIDATE_TIMEOUT, SLOWDOWN_FACTOR * input_seconds))


def measure_call[T](function: Callable[[], T]) -> tuple[T, float]:
    """Return the result of `function` and its duration in seconds."""
    start = time.monotonic()
    return function(), time.monotonic() - start
