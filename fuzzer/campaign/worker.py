"""The tasks of a worker process. They are the same locally and on a cluster, and access no shared file."""

import gc
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from fuzzer.campaign.atheris_worker import AtherisWorker
from fuzzer.campaign.blame_reassignment import reassign_blame
from fuzzer.campaign.fuzz_task import FuzzTask, FuzzTaskResult
from fuzzer.campaign.fuzz_worker import FuzzWorker
from fuzzer.campaign.health import require_healthy
from fuzzer.campaign.reproduction import measure_failure_rate
from fuzzer.case import Case, Failure, Verdict
from fuzzer.execution.cancellation import CancellationError, cancel_when
from fuzzer.oracles.oracle import Oracle
from fuzzer.plugins import load_plugins
from fuzzer.scheduling.search_config import Driver
from reducers import reduce_case

# The workers of this process that have no task, each with its `FuzzTask.config_id`. Dask gives a task to any of a
# process's threads, so thread-local state would be duplicated for each.
_idle_workers: list[tuple[str, FuzzWorker | AtherisWorker]] = []


@cache
def prepare_process(plugins: tuple[str, ...]) -> None:
    load_plugins(plugins)
    # IR is cyclic. Most of it is short-lived, but that of a batch survives, so full collections must not be rare.
    gc.set_threshold(20_000, 20, 10)


def run_with_plugins[T](plugins: tuple[str, ...], function: Callable[[], T]) -> T:
    prepare_process(plugins)
    return function()


def run_fuzz_task(task: FuzzTask) -> FuzzTaskResult | None:
    """Return None if this process has not yet received the configuration."""
    start_time = time.monotonic()
    worker = _acquire_worker(task.config_id)
    if worker is None:
        if task.config is None:
            return None
        is_atheris = task.config.driver is Driver.ATHERIS
        worker = AtherisWorker() if is_atheris else FuzzWorker(task.config, task.seed, time.monotonic)
        gc.freeze()
    try:
        return worker.run_task(replace(task, remaining_seconds=task.remaining_seconds - time.monotonic() + start_time))
    finally:
        _idle_workers.append((task.config_id, worker))


def _acquire_worker(config_id: str) -> FuzzWorker | AtherisWorker | None:
    """Return an idle worker for `config_id`, and close those of earlier configurations. `list.pop` is atomic."""
    with suppress(IndexError):
        while True:
            worker_config_id, worker = _idle_workers.pop()
            if worker_config_id == config_id:
                return worker
            worker.close()
    return None


@dataclass(frozen=True, slots=True)
class ReductionTaskResult:
    verdict: Verdict  # On the smallest case so far. It is the stored one if `reproduction_rate` has no failure.
    command: list[str]
    is_finished: bool
    reproduction_rate: tuple[int, int]  # Failures, and attempts.


def run_reduction_task(
    case: Case, failure: Failure, oracle: Oracle, blame_candidates: Sequence[str], seconds: float
) -> ReductionTaskResult:
    """Reduce `case`, and reassign its failure if one of the passes in `blame_candidates` is the likelier cause."""
    deadline = time.monotonic() + seconds
    reduced = reduce_case(case, failure, oracle, deadline=deadline)
    reassigned = None
    with suppress(CancellationError), cancel_when(lambda: time.monotonic() > deadline):
        reassigned = reassign_blame(reduced.verdict, oracle, blame_candidates)
    if reassigned and reassigned.failure:
        reduced = reduce_case(reassigned.case, reassigned.failure, oracle, deadline=deadline)
    verdict, target = reduced.verdict, oracle.target
    assert verdict.failure
    is_confirmed = verdict.failure is not failure  # The reducer returns its input if it could confirm no case.
    rate = measure_failure_rate(verdict.case, verdict.failure.kind, target, [True] if is_confirmed else [])
    require_healthy(target)
    return ReductionTaskResult(verdict, target.build_command(verdict.case.pipeline), reduced.finished, rate)
