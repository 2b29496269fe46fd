"""The coordinator: it dispatches fuzzing and reduction tasks until the deadline, and stores their results."""

import os
import time
import uuid
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from corpus.finding import Finding, FindingStatus, ReplayStatus
from corpus.stats import Stats
from corpus.store import Store
from fuzzer.campaign import worker
from fuzzer.campaign.campaign_config import CampaignConfig
from fuzzer.campaign.duplicate_merging import merge_duplicate
from fuzzer.campaign.fuzz_task import FuzzTask, FuzzTaskResult
from fuzzer.campaign.health import CompilerReplacedError, OutageError, require_healthy
from fuzzer.campaign.outages import MIN_OUTAGE_SECONDS, OUTAGE_TIMEOUT, OutageTracker
from fuzzer.campaign.reduction_scheduler import ReductionScheduler
from fuzzer.campaign.requested_passes import PassOutcomes
from fuzzer.campaign.worker_pools import WorkerPool
from fuzzer.case import Failure, FailureKind
from fuzzer.errors import ZerostepError
from fuzzer.execution.cancellation import CancellationError, cancel_when
from fuzzer.oracles.oracle import Oracle
from fuzzer.scheduling.fuzz_loop import Clock

_GRACE_SECONDS = 1.2  # How long a task may run after the deadline.
_CHECKPOINT_INTERVAL = 120.0
_FINAL_PHASE_SECONDS = 3.0  # In it, the coordinator requests the last checkpoint and checks for a stalled compiler.
_FIRST_CASE_OUTAGE_TIMEOUT = 30.0
_MAX_ERROR_MESSAGES = 20
_RETRY_INTERVAL = 0.2


@dataclass(frozen=True, slots=True)
class _Task:
    config_id: str
    finding: Finding | None = None  # For a reduction.
    is_health_check: bool = False


class Coordinator:
    def __init__(
        self,
        config: CampaignConfig,
        store: Store,
        pool: WorkerPool,
        ids_by_key: dict[str, str],
        *,
        foreign_ids: Collection[str],
        seed: int,
        reduce: bool,
        outages: OutageTracker,
        recreate_config: Callable[[], CampaignConfig],
        log_message: Callable[[str], None],
        clock: Clock,
    ) -> None:
        """The findings in `foreign_ids` belong to another compiler."""
        self._store, self._pool, self._outages, self._clock = store, pool, outages, clock
        self._foreign_ids, self._recreate_config, self._log_message = foreign_ids, recreate_config, log_message
        self._seed, self._fuzz_task_count = seed, 0
        self._tasks: dict[Future[Any], _Task] = {}
        self._error_messages: set[str] = set()
        self._reductions = (
            ReductionScheduler(store, config.target.limits.timeout, foreign_ids, clock) if reduce else None
        )
        self._checkpoint_time = self._stats_time = self._clock()
        self._has_final_checkpoint = False
        self._deadline = 0.0
        self.stats = Stats()  # Of this run alone.
        self.pass_outcomes = PassOutcomes()
        self._set_config(config, ids_by_key)

    @property
    def reduction_count(self) -> int:
        return sum(task.finding is not None for task in self._tasks.values())

    def run_until(self, deadline: float, on_tick: Callable[[], None]) -> None:
        """Raise OutageError if no task succeeds for the outage timeout."""
        self._deadline, has_checked_stall = deadline, False
        while (remaining_seconds := deadline - self._clock()) > (-_GRACE_SECONDS if self._tasks else 0):
            if not (worker_count := self._pool.size):
                self._outages.record_failure("the cluster has no worker")
            # With no worker, one task waits for the first to join.
            for _ in range(max(worker_count, 1) - len(self._tasks) if remaining_seconds > 0 else 0):
                self._submit_next_task(remaining_seconds)
            for future in wait(self._tasks, timeout=0.2, return_when=FIRST_COMPLETED).done:
                self._collect_result(future, self._tasks.pop(future))
            is_stalled = self._outages.seconds_since_success > MIN_OUTAGE_SECONDS
            if 0 < remaining_seconds < _FINAL_PHASE_SECONDS - _GRACE_SECONDS and is_stalled and not has_checked_stall:
                has_checked_stall = True
                self._check_stall()
            timeout = OUTAGE_TIMEOUT if self.stats.executions or not worker_count else _FIRST_CASE_OUTAGE_TIMEOUT
            if self._outages.is_failing and self._outages.current_seconds > timeout:
                raise OutageError(self._outages.reason)
            on_tick()

    def _set_config(self, config: CampaignConfig, ids_by_key: dict[str, str]) -> None:
        self._config, self._config_id, self._pending_config_count = config, uuid.uuid4().hex, self._pool.size
        self._ids_by_key = dict(ids_by_key)
        for finding in self._store.findings.values():
            # Miscompiles are matched heuristically, which does not prove that a fixed one has regressed.
            is_open = finding.last_change is not FindingStatus.FIXED and finding.id not in self._foreign_ids
            if finding.kind is FailureKind.WRONG_RESULT and is_open:
                self._index_finding(finding)
        self._oracle = Oracle(config.target, against=config.against)
        # With --passes, a finding is never reassigned to another pass.
        self._blame_candidates = [] if config.search.passes_under_test else [info.name for info in config.search.passes]

    def _submit_next_task(self, remaining_seconds: float) -> None:
        # A run that executes no case fails, so the unreduced findings of earlier runs must not take all of its time.
        reductions = self._reductions if self.stats.executions else None
        reduction_seconds = remaining_seconds - _GRACE_SECONDS / 2
        if self._outages.is_failing:  # A fuzzing task would consume inputs and charge its passes for the outage.
            self._submit_task(partial(require_healthy, self._config.target, self._config.against), is_health_check=True)
        elif reductions and (attempt := reductions.acquire_finding(reduction_seconds, self._pool.size)):
            finding, seconds = attempt
            case, failure = self._store.load_case(finding), self._store.load_failure(finding)
            function = partial(worker.run_reduction_task, case, failure, self._oracle, self._blame_candidates, seconds)
            self._submit_task(function, finding)
        else:
            self._submit_task(partial(worker.run_fuzz_task, self._create_fuzz_task(remaining_seconds)))

    def _submit_task(
        self, run: Callable[[], object], finding: Finding | None = None, *, is_health_check: bool = False
    ) -> None:
        future = self._pool.submit_task(partial(worker.run_with_plugins, self._config.plugins, run))
        self._tasks[future] = _Task(self._config_id, finding, is_health_check)

    def _create_fuzz_task(self, remaining_seconds: float) -> FuzzTask:
        now, is_final_phase = self._clock(), remaining_seconds < _FINAL_PHASE_SECONDS
        needs_checkpoint = now - self._checkpoint_time > _CHECKPOINT_INTERVAL
        if needs_checkpoint := needs_checkpoint or (is_final_phase and not self._has_final_checkpoint):
            self._checkpoint_time, self._has_final_checkpoint = now, is_final_phase
        self._fuzz_task_count += 1
        findings = {key: self._store.get_finding(id) for key, id in self._ids_by_key.items()}
        task = FuzzTask(
            self._config_id,
            f"{self._seed}/{self._store.latest_run.number}/{self._fuzz_task_count}",
            remaining_seconds,
            {key: finding.blamed_pass for key, finding in findings.items()},
            tuple(
                Failure(finding.kind, finding.dedup_key, signature)
                for signature, finding in findings.items()
                if finding.kind is FailureKind.WRONG_RESULT
            ),
            needs_checkpoint,
        )
        if self._pending_config_count:
            task, self._pending_config_count = replace(task, config=self._config), self._pending_config_count - 1
        return task

    def _collect_result(self, future: Future[Any], task: _Task) -> None:
        is_current, result, error = task.config_id == self._config_id, None, None
        try:
            result = future.result()
        except Exception as task_error:
            error = task_error
        if task.finding and self._reductions:
            if not is_current or isinstance(error, ZerostepError):
                self._reductions.refund_attempt(task.finding)
            else:
                is_finished = result is not None and self._store_reduction(task.finding, result)
                self._reductions.release_finding(task.finding, is_finished=is_finished)
        if not is_current:  # The compiler was replaced while the task ran.
            return
        if error:
            self._handle_task_error(error)
        elif task.is_health_check:
            self._outages.record_recovery()
        elif isinstance(result, FuzzTaskResult):
            self._store_fuzz_result(result)
        elif result is None:
            self._pending_config_count += 1

    def _handle_task_error(self, error: Exception) -> None:
        """A dead worker, a compiler that is being rebuilt or an internal error costs one task, not the run."""
        if isinstance(error, CompilerReplacedError) and self._adopt_new_compiler():
            return
        if os.environ.get("ZEROSTEP_TRACEBACK"):
            raise error
        message = str(error) if isinstance(error, ZerostepError) else repr(error)
        self._outages.record_failure(message)
        if message not in self._error_messages and len(self._error_messages) < _MAX_ERROR_MESSAGES:
            self._error_messages.add(message)
            self._log_message(f"A worker's task failed, and the campaign continues: {message}")
        if self._clock() + _RETRY_INTERVAL < self._deadline:
            time.sleep(_RETRY_INTERVAL / max(self._pool.size, 1))

    def _adopt_new_compiler(self) -> bool:
        """Probe the compiler again if it has another version here too, and not only on one cluster worker."""
        with suppress(CancellationError), cancel_when(lambda: self._clock() >= self._deadline):
            try:
                require_healthy(self._config.target, self._config.against)
            except CompilerReplacedError as error:
                self._log_message(f"Probing the compiler again: {error}")
                self._set_config(self._recreate_config(), {})  # Keys are valid for one build only.
                self._store.latest_run.version = self._config.target.version
                return True
            except ZerostepError:
                pass
        return False

    def _check_stall(self) -> None:
        """A compiler that sleeps fails no task before the deadline, so only a health check reveals the outage."""
        start_time = self._clock()
        try:
            with cancel_when(lambda: self._clock() >= self._deadline + _GRACE_SECONDS):
                require_healthy(self._config.target)
        except ZerostepError as error:
            self._outages.record_failure(str(error))
        except CancellationError:
            if self._clock() - start_time > 2 * self._config.health_check_seconds:
                self._outages.record_stall(self._outages.reason or "the compiler timed out on an empty module")

    def _store_reduction(self, finding: Finding, result: worker.ReductionTaskResult) -> bool:
        """Return whether the reduction is finished."""
        self._outages.record_success()
        version, failure = self._store.latest_run.version, result.verdict.failure
        failure_count, attempt_count = rate = result.reproduction_rate
        if not failure_count and attempt_count and finding.versions.get(version) is ReplayStatus.FAILS:
            # It failed when it was found and never since, so it is flaky.
            rate = 1, attempt_count + 1
            self._store.record_replay(finding.id, version, ReplayStatus.FAILS, update=True, reproduction_rate=rate)
        if not failure_count or (failure and self._is_foreign(failure)):
            return False
        stored = self._store.replace_case(finding.id, result.verdict, result.command, reduced=result.is_finished)
        self._index_finding(stored)
        # After a merge, the stored reproducer may be the other finding's, which has its own failure rate.
        if stored.id == finding.id or failure_count < attempt_count:
            self._store.record_replay(stored.id, version, ReplayStatus.FAILS, update=True, reproduction_rate=rate)
        self._index_finding(merge_duplicate(self._store, stored.id, version))
        return result.is_finished

    def _is_foreign(self, failure: Failure) -> bool:
        finding = self._store.find_by_signature(failure.signature)
        return finding is not None and finding.id in self._foreign_ids

    def _index_finding(self, finding: Finding) -> None:
        # The key of a miscompile identifies only the passes that ran.
        keys = [] if finding.kind is FailureKind.WRONG_RESULT else [finding.dedup_key]
        self._ids_by_key |= dict.fromkeys([*keys, *finding.signatures], finding.id)

    def _store_fuzz_result(self, result: FuzzTaskResult) -> None:
        for confirmed in result.failures:
            if confirmed.verdict.failure and not self._is_foreign(confirmed.verdict.failure):
                finding, _ = self._store.record_failure(confirmed.verdict, confirmed.command)
                self._ids_by_key[confirmed.dedup_key] = finding.id
                self._index_finding(finding)
        for key, count in result.occurrence_counts.items():
            if key in self._ids_by_key:
                self._store.count_occurrences(self._ids_by_key[key], count)
        now = self._clock()
        result.stats.seconds, self._stats_time = now - self._stats_time, now
        self.stats += result.stats
        self.pass_outcomes += result.pass_outcomes
        self._store.add_stats(result.stats)
        if result.checkpoint:
            self._store.write_checkpoint(self._config.driver, result.checkpoint)
        if result.stats.executions:
            self._outages.record_success()
        if result.error:
            self._handle_task_error(result.error)
