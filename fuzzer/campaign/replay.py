"""Runs stored findings on a compiler, and records which still fail."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import batched, groupby

from corpus.finding import Finding, FindingStatus, ReplayStatus
from corpus.steps import can_run_pass
from corpus.store import Store
from fuzzer.campaign.health import CompilerReplacedError, OutageError, require_healthy, retry_until_timeout
from fuzzer.campaign.outages import OUTAGE_TIMEOUT, OutageTracker
from fuzzer.campaign.reproduction import ReplayResult, get_stored_rate, reproduce_finding
from fuzzer.case import RESOURCE_LIMIT_KINDS, Case, Failure, FailureKind, Pipeline
from fuzzer.errors import ZerostepError
from fuzzer.execution.cancellation import CancellationError, cancel_when, raise_if_cancelled
from fuzzer.execution.parallel import map_parallel
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets.target import Target, get_job_count
from fuzzer.triage.comparisons import has_same_kind_and_pass, has_same_stack

_MAX_ATTEMPTS = 4
_BATCH_SIZE = 100
_RESOURCE_LIMIT_BATCH_SIZE = 4


@dataclass(frozen=True, slots=True)
class ReplayOptions:
    record: bool = True  # Add each result to the table of versions.
    update: bool = False  # Change statuses too.
    quick: bool = False  # Run the cases in batches first, and accept a failure that has its stored key.
    jobs: int = 1
    long_timeout: float | None = None  # Replaces the target's timeout for findings that are not hangs.
    outage_timeout: float = 3.0
    outages: OutageTracker = field(default_factory=OutageTracker)


def replay_at_startup(
    store: Store, findings: Sequence[Finding], target: Target, outages: OutageTracker, deadline: float
) -> dict[str, str]:
    """Update statuses until `deadline`. Return the ids of the findings that fail, by their keys in this build."""
    options = ReplayOptions(update=True, quick=True, outage_timeout=OUTAGE_TIMEOUT, outages=outages)
    ids_by_key = {}
    try:
        with cancel_when(lambda: outages.clock() >= deadline):
            for finding, result in replay_findings(store, findings, target, options):
                if (
                    result.status is ReplayStatus.FAILS
                    and result.failure
                    and finding.kind is not FailureKind.WRONG_RESULT
                ):
                    ids_by_key[result.failure.dedup_key] = finding.id
    except CancellationError:
        raise_if_cancelled()
    except CompilerReplacedError as error:
        outages.record_failure(str(error))  # The coordinator's health check then finds the new compiler.
    store.flush()
    return ids_by_key


def replay_findings(
    store: Store, findings: Sequence[Finding], target: Target, options: ReplayOptions
) -> Iterator[tuple[Finding, ReplayResult]]:
    """Yield the result of each finding that has a reproducer. Raise OutageError if `target` stops working."""
    if any(finding.command for finding in findings):
        wait_until_healthy(target, options)
    runnable = []
    for finding in findings:
        if store.is_reproducer_damaged(finding):
            yield finding, ReplayResult(ReplayStatus.DAMAGED, reason="the reproducer is missing or truncated")
        elif finding.command and (name := _find_unknown_pass(finding, target)):
            result = ReplayResult(ReplayStatus.REJECTED, reason=f"the compiler has no pass {name!r}")
            yield finding, _record_result(store, finding, result, target.version, options)
        elif finding.command:
            runnable.append(finding)
    # If time runs out, the slow findings and the most recently seen ones remain unchecked.
    runnable.sort(key=lambda finding: (_get_group(finding), finding.last_seen.time))
    for (is_resource_limit, is_wrong_result, is_hang), group in groupby(runnable, _get_group):
        timeout = target.limits.timeout if is_hang else options.long_timeout or target.limits.timeout
        oracle = Oracle(target.with_limits(replace(target.limits, timeout=timeout)), wrong_results=is_wrong_result)
        batch_size = _RESOURCE_LIMIT_BATCH_SIZE if is_resource_limit and options.quick else _BATCH_SIZE
        for batch in batched(group, batch_size, strict=False):
            cases = [store.load_case(finding) for finding in batch]
            batch_failures: Sequence[Failure | None] = [None] * len(batch)
            if options.quick and not is_wrong_result:
                run_batch = partial(_run_batch, cases, oracle, is_resource_limit=is_resource_limit)
                batch_failures = retry_after_outages(run_batch, target, options, lambda _: []) or batch_failures
            items = zip(batch, cases, batch_failures, strict=True)
            results = map_parallel(
                partial(_replay_finding, oracle, options), items, get_job_count(options.jobs, target)
            )
            for finding, result in zip(batch, results, strict=True):
                recorded = _record_result(store, finding, result, target.version, options)
                yield store.get_finding(finding.id), recorded


def wait_until_healthy(target: Target, options: ReplayOptions) -> None:
    retry_until_timeout(
        partial(require_healthy, target), options.outage_timeout, options.outages.record_failure, options.outages.clock
    )
    options.outages.record_success()


def retry_after_outages[T](
    action: Callable[[], T], target: Target, options: ReplayOptions, fallback: Callable[[str], T]
) -> T:
    """Repeat `action` after each outage. Return `fallback(message)` if it keeps failing on a healthy `target`."""
    for _ in range(_MAX_ATTEMPTS):
        try:
            result = action()
        except OutageError:
            raise
        except ZerostepError as error:
            message = str(error)
            options.outages.record_failure(message)
            wait_until_healthy(target, options)
        else:
            options.outages.record_success()
            return result
    return fallback(message)


def create_inconclusive_result(reason: str) -> ReplayResult:
    return ReplayResult(ReplayStatus.INCONCLUSIVE, reason=reason)


def _find_unknown_pass(finding: Finding, target: Target) -> str | None:
    names = (pass_.name for pass_ in Pipeline.parse(finding.pipeline).passes)
    return next((name for name in names if not can_run_pass(target, name)), None)


def _get_group(finding: Finding) -> tuple[bool, bool, bool]:
    return (
        finding.kind in RESOURCE_LIMIT_KINDS,
        finding.kind is FailureKind.WRONG_RESULT,
        finding.kind is FailureKind.HANG,
    )


def _run_batch(cases: list[Case], oracle: Oracle, *, is_resource_limit: bool) -> list[Failure | None]:
    timeout = oracle.target.limits.timeout
    verdicts = oracle.judge(cases, timeout=min(timeout, max(timeout / 10, 1)) if is_resource_limit else None)
    failures = [verdict.failure for verdict in verdicts]
    require_healthy(oracle.target)
    return failures


def _replay_finding(oracle: Oracle, options: ReplayOptions, item: tuple[Finding, Case, Failure | None]) -> ReplayResult:
    finding, case, batch_failure = item
    has_stored_key = batch_failure is not None and batch_failure.dedup_key == finding.dedup_key
    if has_stored_key and not finding.is_flaky and finding.last_change is not FindingStatus.FIXED:
        return ReplayResult(ReplayStatus.FAILS, batch_failure, reproduction_rate=get_stored_rate(finding))
    reproduce = partial(
        reproduce_finding,
        finding,
        case,
        oracle,
        quick=options.quick,
        update=options.update,
        clock=options.outages.clock,
    )
    result = retry_after_outages(reproduce, oracle.target, options, create_inconclusive_result)
    if (
        options.quick
        and finding.kind is not FailureKind.HANG
        and result.failure
        and result.failure.kind is FailureKind.HANG
    ):
        # A campaign's timeout is short, and `triage` may have stored a reproducer that needs longer.
        return create_inconclusive_result(f"it ran for more than {oracle.target.limits.timeout:g} s")
    return result


def _record_result(
    store: Store, finding: Finding, result: ReplayResult, version: str, options: ReplayOptions
) -> ReplayResult:
    if result.failure and result.failure.signature and not _is_same_bug(store, finding, result.failure):
        result = ReplayResult(ReplayStatus.DIFFERS, result.failure)
    if options.record:
        failure = result.failure if result.status is ReplayStatus.FAILS else None
        if options.update and failure and failure.signature:
            store.add_signature(finding.id, failure.signature)
        key = failure.dedup_key if failure else ""
        store.record_replay(
            finding.id,
            version,
            result.status,
            update=options.update,
            dedup_key=key,
            reproduction_rate=result.reproduction_rate,
        )
    return result


def _is_same_bug(store: Store, finding: Finding, failure: Failure) -> bool:
    if has_same_stack(failure, finding):
        return True  # A release of zerostep may give two findings one signature.
    if owner := store.find_by_signature(failure.signature):
        return owner.id == finding.id
    return has_same_kind_and_pass(failure, finding)
