"""The feedback-guided loop for one mode: crashes or miscompiles."""

from collections.abc import Callable, Sequence
from typing import Protocol

from fuzzer.case import Case, ExitKind, Failure, Verdict
from fuzzer.feedback.program_input import ProgramInput
from fuzzer.feedback.protocol import Execution
from fuzzer.feedback.registry import CombinedFeedback
from fuzzer.generators.choices import Choices
from fuzzer.scheduling.case_scheduler import GROUP_SIZE, CaseScheduler
from fuzzer.scheduling.input_selection import ScheduledInput
from fuzzer.scheduling.search_config import SearchConfig
from fuzzer.scheduling.state import LoopState

type Clock = Callable[[], float]

_MIN_BATCH_SIZE = GROUP_SIZE // 2


class Evaluator(Protocol):
    """What the search requires of a campaign."""

    def evaluate_cases(self, cases: Sequence[Case], *, compare: bool) -> list[Verdict]:
        """Run `cases`. With `compare`, also check their outputs for miscompiles."""

    def triage_failure(self, verdict: Verdict) -> bool:
        """Deduplicate and confirm the failure of `verdict`, if it has one. Return whether it is new."""

    def get_blamed_pass(self, failure: Failure) -> str | None:
        """Return None if `failure` has not been confirmed."""

    def record_change(self, pass_name: str) -> None:
        """Count a change of the program that the compiler did not report itself."""


class FuzzLoop:
    def __init__(
        self, config: SearchConfig, evaluator: Evaluator, choices: Choices, clock: Clock, *, ub_free: bool
    ) -> None:
        self._evaluator, self._clock, self.ub_free = evaluator, clock, ub_free
        self._scheduler = CaseScheduler(config, choices, ub_free=ub_free)
        self._feedback = CombinedFeedback(choices, ub_free=ub_free)
        self._max_batch_size = GROUP_SIZE * (12 if ub_free else 50)
        self._batch_size, self._batch_seconds = 0, 0.0  # Of the latest batch.

    def run_batch(self, deadline: float) -> int:
        """Run one batch of cases and return the number of new failures."""
        start_time = self._clock()
        batch_size = self._compute_batch_size(deadline - start_time)
        selected = self._scheduler.select_cases(batch_size)
        verdicts = self._evaluator.evaluate_cases([case for case, _ in selected], compare=self.ub_free)
        self._batch_size, self._batch_seconds = batch_size, self._clock() - start_time
        new_failure_count = 0
        for (_, scheduled), verdict in zip(selected, verdicts, strict=True):
            is_new = self._evaluator.triage_failure(verdict)
            blamed_pass = self._evaluator.get_blamed_pass(verdict.failure) if verdict.failure else None
            self._scheduler.record_cost(scheduled.source, verdict, blamed_pass, is_new=is_new)
            if execution := self._record_execution(scheduled, verdict):
                self._scheduler.record_features(execution, self._feedback.evaluate_execution(execution))
            new_failure_count += is_new
        return new_failure_count

    def _compute_batch_size(self, remaining_seconds: float) -> int:
        """The deadline discards a running batch, so the size starts small, doubles, and shrinks near the deadline."""
        size = min(2 * self._batch_size, self._max_batch_size)
        if self._batch_seconds:
            size = int(min(size, self._batch_size / self._batch_seconds * remaining_seconds / 2))
        return max(size - size % GROUP_SIZE, _MIN_BATCH_SIZE)

    def _record_execution(self, scheduled: ScheduledInput, verdict: Verdict) -> Execution | None:
        """Give the scheduler the valid programs of `verdict`. Return None if it provides no feedback."""
        source, outcome, passes = scheduled.source, verdict.outcome, verdict.case.pipeline.passes
        if verdict.failure:
            return Execution(source, scheduled.target_op_name, verdict)
        if outcome.status is ExitKind.REJECTED or (self.ub_free and verdict.inconclusive):
            return None
        output, is_changed = None, False
        if outcome.output:
            output = source if outcome.output is verdict.case.program else ProgramInput(outcome.output.text)
            is_changed = bool(outcome.changed_by) or output.op_names != source.op_names
        if is_changed and len(passes) == 1 and not outcome.changed_by:
            self._evaluator.record_change(passes[0].name)
        self._scheduler.record_valid_programs(scheduled, output, is_changed=is_changed)
        return Execution(source, scheduled.target_op_name, verdict, output if is_changed else None)

    def save_state(self) -> LoopState:
        state = self._scheduler.save_state()
        features = {name: [feature.name for *_, feature in stored.inputs] for name, stored in state.passes.items()}
        state.feedback = self._feedback.save_states(features)
        return state

    def load_state(self, state: LoopState) -> None:
        self._scheduler.load_state(state)
        self._feedback.load_states(state.feedback)
