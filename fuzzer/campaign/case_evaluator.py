"""Runs batches of cases, and routes their verdicts to statistics, deduplication and confirmation."""

import math
from collections.abc import Sequence

from fuzzer.campaign.campaign_config import CampaignConfig
from fuzzer.campaign.case_statistics import count_comparison, count_execution
from fuzzer.campaign.confirmation import confirm_failure
from fuzzer.campaign.deduplication import FailureDeduplicator
from fuzzer.campaign.fuzz_task import ConfirmedFailure, FuzzTaskResult
from fuzzer.campaign.hang_confirmation import HangConfirmer
from fuzzer.campaign.health import has_printed_module, require_healthy
from fuzzer.campaign.native_sampling import NativeSampler
from fuzzer.case import RESOURCE_LIMIT_KINDS, Case, ExitKind, Failure, FailureKind, Verdict
from fuzzer.execution.executor import Executor
from fuzzer.oracles.oracle import Oracle
from fuzzer.scheduling.fuzz_loop import Clock
from fuzzer.scheduling.search_config import FuzzMode

_CONFIRMATION_TIMEOUT_FACTOR = 15
_HEALTH_CHECK_INTERVAL = 10.0  # Bounds the time for which a replaced compiler is undetected.


class CaseEvaluator:
    def __init__(self, config: CampaignConfig, executor: Executor, clock: Clock) -> None:
        self._config, self._executor, self._clock = config, executor, clock
        self._passes_under_test = config.search.passes_under_test
        self._oracles = {
            compare: Oracle(config.target, wrong_results=compare, against=config.against) for compare in (False, True)
        }
        self.result = FuzzTaskResult()
        self.deduplicator = FailureDeduplicator()
        self._hang_confirmer = HangConfirmer(self._oracles[False], self.deduplicator, clock)
        self._native_sampler = NativeSampler(config.target, clock)
        self._health_check_time = clock()
        self._mean_case_seconds = 0.004

    @property
    def batch_case_timeout(self) -> float:
        """A case that exceeds it is only a candidate for a hang."""
        return min(self._config.target.limits.timeout, max(0.2, 50 * self._mean_case_seconds))

    def evaluate_cases(self, cases: Sequence[Case], *, compare: bool) -> list[Verdict]:
        """Raise ZerostepError, and count nothing, if the compiler does not work at the end of the batch."""
        if not cases:
            return []
        start_time, timeout = self._clock(), self.batch_case_timeout
        outcomes = self._executor.run_cases(cases, output=compare or self._config.is_guided, timeout=timeout)
        verdicts = list(self._oracles[compare].judge_outcomes(cases, outcomes, timeout=timeout))
        seconds = self._clock() - start_time
        if self._needs_health_check(verdicts):
            self._check_health()
        if not any(verdict.outcome.status is ExitKind.TIMED_OUT for verdict in verdicts):
            self._mean_case_seconds += (seconds / len(cases) - self._mean_case_seconds) / 8
        for verdict in verdicts:
            count_execution(self.result.stats, verdict)
            self.result.pass_outcomes.record_verdict(verdict, self._passes_under_test)
            was_compared = verdict.inconclusive or (compare and verdict.outcome.status is ExitKind.OUTPUT)
            if was_compared and not self._native_sampler.try_enqueue(verdict):
                count_comparison(self.result.stats, verdict)
        return verdicts

    def _needs_health_check(self, verdicts: list[Verdict]) -> bool:
        """A module that was printed near the end of the batch shows that the compiler worked then."""
        if self._config.target.in_process:
            return False
        is_due = self._clock() - self._health_check_time > _HEALTH_CHECK_INTERVAL
        return is_due or not any(has_printed_module(verdict.outcome) for verdict in verdicts[len(verdicts) * 3 // 4 :])

    def _check_health(self) -> None:
        require_healthy(self._config.target)
        self._health_check_time = self._clock()

    def triage_failure(self, verdict: Verdict) -> bool:
        failure = verdict.failure
        if not failure or not self._is_in_scope(verdict.case, failure):
            return False
        key, needs_confirmation = self.deduplicator.record_occurrence(verdict, failure)
        if needs_confirmation and failure.kind not in RESOURCE_LIMIT_KINDS:
            return self._confirm_failure(verdict.case, key, failure.kind)
        if needs_confirmation:
            self._hang_confirmer.add_candidate(key, verdict.case)
        if key in self.deduplicator.blamed_passes:
            self.result.occurrence_counts[key] += 1
            self._count_failure(self.deduplicator.blamed_passes[key], verdict.case)
        return False

    def get_blamed_pass(self, failure: Failure) -> str | None:
        return self.deduplicator.blamed_passes.get(failure.dedup_key)

    def record_change(self, pass_name: str) -> None:
        self.result.stats.changed[pass_name] += 1

    def run_deferred_checks(self, deadline: float) -> None:
        """Run the native comparisons and the hang confirmation, as far as their time budgets allow."""
        for verdict in self._native_sampler.compare_pending():
            count_comparison(self.result.stats, verdict)
            self.triage_failure(verdict)
        hangs = self._hang_confirmer
        if hangs.is_ready(deadline) and not hangs.check_candidate(3 * self.batch_case_timeout, self._confirm_failure):
            self.result.stats.inconclusive["slow, but ends"] += 1

    def _is_in_scope(self, case: Case, failure: Failure) -> bool:
        if self._config.search.mode is FuzzMode.WRONG_RESULTS and failure.kind is not FailureKind.WRONG_RESULT:
            return False
        tested = self._passes_under_test
        return not tested or any(pass_.name in tested for pass_ in case.pipeline.passes)

    def _count_failure(self, blamed_pass: str, case: Case) -> None:
        if any(pass_.name == blamed_pass for pass_ in case.pipeline.passes):
            self.result.stats.failed[blamed_pass] += 1

    def _confirm_failure(self, case: Case, key: str, kind: FailureKind) -> bool:
        """Return whether `case` has a new failure."""
        # A case that fails immediately in a batch can hang in isolation, so confirmation has a timeout.
        # It doubles after each failed confirmation of `key`, to support slow compiler builds.
        factor = _CONFIRMATION_TIMEOUT_FACTOR * 2 ** self.deduplicator.backoff_exponents[key]
        timeout = math.inf if kind in RESOURCE_LIMIT_KINDS else factor * self.batch_case_timeout
        oracle = self._oracles[kind is FailureKind.WRONG_RESULT]
        verdict = confirm_failure(case, oracle, timeout, self._check_health, self._clock)
        if not verdict or not (failure := verdict.failure):
            self.deduplicator.backoff_exponents[key] += 1
            return False
        key, is_new = self.deduplicator.record_confirmation(key, failure)
        if self._passes_under_test and failure.blamed_pass not in self._passes_under_test:
            return False
        self._count_failure(failure.blamed_pass, case)
        command = self._config.target.build_command(verdict.case.pipeline)
        self.result.failures.append(ConfirmedFailure(verdict, command, key))
        return is_new
