"""Runs a fuzzing strategy in time slices, one for each task."""

from collections.abc import Callable
from contextlib import suppress

from fuzzer.campaign.campaign_config import CampaignConfig
from fuzzer.campaign.case_evaluator import CaseEvaluator
from fuzzer.campaign.checkpoint import decode_checkpoint, encode_checkpoint
from fuzzer.campaign.fuzz_task import FuzzTask, FuzzTaskResult
from fuzzer.errors import ZerostepError
from fuzzer.execution.cancellation import CancellationError, cancel_when
from fuzzer.scheduling.fuzz_loop import Clock
from fuzzer.scheduling.fuzzing_strategies import FuzzingStrategy, GuidedStrategy, UnguidedStrategy
from fuzzer.scheduling.search_config import Driver
from fuzzer.scheduling.state import SearchState

_TIME_SLICE_SECONDS = 1.0


class TimeSlice:
    def __init__(self, task: FuzzTask, evaluator: CaseEvaluator, clock: Clock) -> None:
        self._task, self._evaluator, self._clock = task, evaluator, clock
        self.deadline = clock() + task.remaining_seconds  # Of the whole run.
        self._end_time = min(clock() + _TIME_SLICE_SECONDS, self.deadline)
        evaluator.deduplicator.blamed_passes.update(task.blamed_passes)
        evaluator.deduplicator.miscompiles = task.miscompiles

    @property
    def is_over(self) -> bool:
        """A confirmed failure ends it, so that the failure is stored immediately."""
        return self._clock() >= self._end_time or bool(self._evaluator.result.failures)

    def take_result(self, save_state: Callable[[], SearchState | None]) -> FuzzTaskResult:
        result, self._evaluator.result = self._evaluator.result, FuzzTaskResult()
        if self._task.needs_checkpoint and (state := save_state()):
            result.checkpoint = encode_checkpoint(state)
        return result


class FuzzWorker:
    def __init__(self, config: CampaignConfig, seed: str, clock: Clock) -> None:
        self._clock, self._executor = clock, config.target.open_executor(share_contexts=config.is_guided)
        self._evaluator = CaseEvaluator(config, self._executor, clock)
        self._strategy = self._create_strategy(config, seed)

    def _create_strategy(self, config: CampaignConfig, seed: str) -> FuzzingStrategy:
        if config.driver is Driver.HYPOTHESIS:
            from fuzzer.scheduling.hypothesis_driver import HypothesisStrategy

            return HypothesisStrategy(config.search, self._evaluator, seed)
        if config.is_guided:
            state = decode_checkpoint(config.checkpoint)
            return GuidedStrategy(config.search, self._evaluator, seed, state, self._clock)
        return UnguidedStrategy(config.search, self._evaluator, seed)

    def run_task(self, task: FuzzTask) -> FuzzTaskResult:
        time_slice = TimeSlice(task, self._evaluator, self._clock)
        try:
            with suppress(CancellationError), cancel_when(lambda: self._clock() > time_slice.deadline):
                while not time_slice.is_over:
                    self._strategy.run_batch(time_slice.deadline)
                if not self._evaluator.result.failures:
                    self._evaluator.run_deferred_checks(time_slice.deadline)
        except ZerostepError as error:
            self._evaluator.result.error = error
        return time_slice.take_result(self._strategy.save_state)

    def close(self) -> None:
        self._executor.close()
