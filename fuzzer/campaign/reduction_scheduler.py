"""Decides which finding is reduced next, and for how long."""

from collections import Counter
from collections.abc import Collection

from corpus.finding import Finding
from corpus.store import Store
from fuzzer.case import RESOURCE_LIMIT_KINDS
from fuzzer.scheduling.fuzz_loop import Clock

_BASE_TIME_BUDGET = 12.0  # Most reductions take one or two seconds.
_RETRY_BUDGET_FACTOR = 3
_RETRY_TIME_FRACTION = 0.1
_MAX_REFUNDS = 2


class ReductionScheduler:
    """Each finding gets a short attempt immediately. Retries are limited, so that a flaky one cannot stop fuzzing."""

    def __init__(self, store: Store, timeout: float, excluded_ids: Collection[str], clock: Clock) -> None:
        self._store, self._timeout, self._clock = store, timeout, clock
        self._attempt_counts: Counter[str] = Counter()
        self._refund_counts: Counter[str] = Counter()
        self._unavailable_ids = set(excluded_ids)
        self._start_time, self._retry_seconds = clock(), 0.0

    def acquire_finding(self, remaining_seconds: float, worker_count: int) -> tuple[Finding, float] | None:
        """Return a finding and its time budget, or None if none is due."""
        retry_budget = (self._clock() - self._start_time) * worker_count * _RETRY_TIME_FRACTION - self._retry_seconds
        pending = [item for item in self._store.get_unreduced_findings() if item.id not in self._unavailable_ids]
        for finding in sorted(pending, key=lambda item: self._attempt_counts[item.id]):
            attempt_count = self._attempt_counts[finding.id]
            confirmation_seconds = 1.5 * self._timeout if finding.kind in RESOURCE_LIMIT_KINDS else 0
            budget = confirmation_seconds + _BASE_TIME_BUDGET * _RETRY_BUDGET_FACTOR**attempt_count
            seconds = min(remaining_seconds, budget)
            if seconds > confirmation_seconds + 0.5 and (not attempt_count or seconds <= retry_budget):
                self._retry_seconds += seconds if attempt_count else 0
                self._attempt_counts[finding.id] += 1
                self._unavailable_ids.add(finding.id)
                return finding, seconds
        return None

    def refund_attempt(self, finding: Finding) -> None:
        """Release a finding whose reduction an outage interrupted, without counting the attempt."""
        self._unavailable_ids.remove(finding.id)
        self._refund_counts[finding.id] += 1
        if self._refund_counts[finding.id] <= _MAX_REFUNDS:  # Beyond that, the finding itself causes the error.
            self._attempt_counts[finding.id] -= 1

    def release_finding(self, finding: Finding, *, is_finished: bool) -> None:
        self._unavailable_ids.remove(finding.id)
        if is_finished:  # It needs another reduction if it later gets a case with stronger evidence.
            del self._attempt_counts[finding.id]
