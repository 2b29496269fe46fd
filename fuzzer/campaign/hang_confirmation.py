"""Queues the cases that reached a resource limit in a batch, because confirming one takes the whole timeout."""

import re
from collections.abc import Callable

from fuzzer.campaign.deduplication import FailureDeduplicator
from fuzzer.campaign.time_budget import TimeBudget
from fuzzer.case import RESOURCE_LIMIT_KINDS, Case, FailureKind, Pipeline, Program
from fuzzer.oracles.oracle import Oracle
from fuzzer.scheduling.fuzz_loop import Clock

_TIME_FRACTION = 0.04
_LARGE_INTEGER = re.compile(r"(?<![\w.%])\d{4,}(?![\d.])|(?<=x)\d{4,}")


class HangConfirmer:
    def __init__(self, oracle: Oracle, deduplicator: FailureDeduplicator, clock: Clock) -> None:
        self._oracle, self._deduplicator, self._clock = oracle, deduplicator, clock
        self._budget = TimeBudget(_TIME_FRACTION, clock)
        self._candidates: dict[str, Case] = {}  # The shortest for each deduplication key.

    def add_candidate(self, key: str, case: Case) -> None:
        if key not in self._candidates or len(case.program.text) < len(self._candidates[key].program.text):
            self._candidates[key] = case

    def is_ready(self, deadline: float) -> bool:
        timeout = self._oracle.target.limits.timeout
        has_time = self._budget.available_seconds >= timeout / 8 and self._clock() + 1.5 * timeout <= deadline
        return bool(self._candidates) and has_time

    def check_candidate(self, screening_timeout: float, confirm: Callable[[Case, str, FailureKind], object]) -> bool:
        """Call `confirm` on the most frequent unknown candidate. Return False if it terminates before that."""
        known, counts = self._deduplicator.blamed_passes, self._deduplicator.occurrence_counts
        key = min(self._candidates, key=lambda key: (key in known, -counts[key]))
        case = _replace_large_integers(self._candidates.pop(key))
        with self._budget.charge_time():
            (verdict,) = self._oracle.judge([case], timeout=min(self._oracle.target.limits.timeout, screening_timeout))
            if not verdict.failure or verdict.failure.kind not in RESOURCE_LIMIT_KINDS:
                return False
            confirm(case, key, verdict.failure.kind)
            return True


def _replace_large_integers(case: Case) -> Case:
    """A long run is not a bug if, for example, the unroll factor is a billion."""
    pipeline = Pipeline.parse(_LARGE_INTEGER.sub("6", str(case.pipeline)))
    return Case(Program(_LARGE_INTEGER.sub("6", case.program.text)), pipeline)
