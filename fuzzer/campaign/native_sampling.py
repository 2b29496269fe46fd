"""Natively executes a sample of the outputs that were lowered beyond the interpreter's dialects."""

from collections.abc import Iterator

from fuzzer.campaign.time_budget import TimeBudget
from fuzzer.case import Verdict
from fuzzer.oracles.miscompile import miscompile_oracle
from fuzzer.oracles.miscompile.refinement_check import LOWERED
from fuzzer.scheduling.fuzz_loop import Clock
from fuzzer.targets.target import Target

_TIME_FRACTION = 0.05
_BATCH_SIZE = 16


class NativeSampler:
    def __init__(self, target: Target, clock: Clock) -> None:
        self._target, self._budget = target, TimeBudget(_TIME_FRACTION, clock)
        self._pending: list[Verdict] = []

    def try_enqueue(self, verdict: Verdict) -> bool:
        if is_accepted := verdict.inconclusive == LOWERED and len(self._pending) < _BATCH_SIZE:
            self._pending.append(verdict)
        return is_accepted

    def compare_pending(self) -> Iterator[Verdict]:
        """Yield nothing until the batch is full. The caller's time for each verdict is charged to the budget too."""
        if len(self._pending) == _BATCH_SIZE and self._budget.available_seconds >= 0:
            verdicts, self._pending = self._pending, []
            with self._budget.charge_time():
                yield from miscompile_oracle.compare_lowered(verdicts, self._target, trials=1)
