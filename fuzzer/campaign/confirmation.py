"""Confirms a failure by running its case in isolation."""

from collections.abc import Callable
from contextlib import suppress

from fuzzer.case import Case, Verdict
from fuzzer.execution.cancellation import CancellationError, cancel_when, raise_if_cancelled
from fuzzer.oracles.oracle import Oracle
from fuzzer.scheduling.fuzz_loop import Clock


def confirm_failure(
    case: Case, oracle: Oracle, timeout: float, check_health: Callable[[], None], clock: Clock
) -> Verdict | None:
    """Return None if `case` does not fail within `timeout`. A compiler that fails `check_health` has no finding."""

    def run_confirmation() -> Verdict | None:
        verdict, deadline = None, clock() + timeout
        with suppress(CancellationError), cancel_when(lambda: clock() > deadline):
            verdict = oracle.confirm(case)
        raise_if_cancelled()
        check_health()
        return verdict

    verdict = run_confirmation()
    if verdict and verdict.failure and not (verdict.failure.log.strip() or verdict.failure.mismatch):
        # An outage that ended before the health check also causes a failure without a log.
        return run_confirmation()
    return verdict
