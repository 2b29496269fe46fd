"""Decides whether one finding still reproduces, with enough evidence to change its status."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from corpus.finding import Finding, FindingStatus, ReplayStatus
from fuzzer.campaign.health import (
    can_reject_input,
    describe_outcome,
    has_printed_module,
    is_conclusive,
    require_healthy,
)
from fuzzer.case import RESOURCE_LIMIT_KINDS, Case, ExitKind, Failure, FailureKind, Outcome, Verdict
from fuzzer.errors import ZerostepError
from fuzzer.execution.diagnostics import get_first_error
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets.target import Target

_FIXING_RESULTS = (ReplayStatus.PASSES, ReplayStatus.DECLINED)

# These failures can depend on the memory layout, and one run shows them cheaply.
_STATUS_BY_KIND = {
    FailureKind.CRASH: ExitKind.CRASHED,
    FailureKind.SANITIZER: ExitKind.CRASHED,
    FailureKind.INVALID_OUTPUT: ExitKind.INVALID_OUTPUT,
}
_MIN_RUN_COUNT = 4
_SAMPLE_RUN_COUNT = 20  # Measures the failure rate of a flaky finding, and confirms the fix of a deterministic one.
_UNMEASURED_RUN_COUNT = 60  # Confirms a fix if the failure rate is unknown and the version is unchanged.
_NEW_VERSION_RUN_COUNT = 100
_MAX_RUN_COUNT = 1000
_FALSE_FIX_PROBABILITY = 0.001
_REPETITION_TIMEOUT = 15.0  # After it, `_MIN_RUN_COUNT` runs suffice for a finding that is not flaky.


@dataclass(frozen=True, slots=True)
class ReplayResult:
    status: ReplayStatus
    failure: Failure | None = None
    reason: str = ""  # The diagnostic, or why the result is inconclusive.
    reproduction_rate: tuple[int, int] = (1, 1)  # The numbers of failures and of attempts.
    is_conclusive: bool = False  # An outage cannot produce this result.


def _classify_verdict(verdict: Verdict, target: Target) -> ReplayResult:
    """Return the result of one run, without regard to any stored finding."""
    outcome = verdict.outcome
    if verdict.failure:
        return ReplayResult(ReplayStatus.FAILS, verdict.failure)
    if outcome.status in (ExitKind.REJECTED, ExitKind.DECLINED):
        status = ReplayStatus.REJECTED if outcome.status is ExitKind.REJECTED else ReplayStatus.DECLINED
        reason = get_first_error(outcome.log) or describe_outcome(outcome)
        return ReplayResult(status, reason=reason, is_conclusive=is_conclusive(verdict, target))
    if verdict.inconclusive or outcome.status is not ExitKind.OUTPUT:
        return ReplayResult(ReplayStatus.INCONCLUSIVE, reason=verdict.inconclusive or describe_outcome(outcome))
    return ReplayResult(ReplayStatus.PASSES)


def require_input_validation(result: ReplayResult, target: Target) -> ReplayResult:
    """Return `result`, or an inconclusive one if it only shows that `target` accepts any input."""
    if result.status is ReplayStatus.PASSES and not can_reject_input(target):
        return ReplayResult(ReplayStatus.INCONCLUSIVE, reason="the tool also exits with status 0 on invalid input")
    return result


def reproduce_finding(
    finding: Finding, case: Case, oracle: Oracle, *, quick: bool, update: bool, clock: Callable[[], float]
) -> ReplayResult:
    """Run `case` until its result is established. Raise ZerostepError if the compiler fails a health check.

    The caller has checked the compiler's health beforehand. With `quick`, a deterministic failure keeps its
    stored failure rate. Without `update` no status changes, so a finding that is not flaky needs fewer runs.
    """
    target, start_time = oracle.target, clock()
    required_count = _get_required_run_count(finding, target.version)
    if required_count and not update and not finding.is_flaky:
        required_count = min(required_count, _MIN_RUN_COUNT)
    runner = _ReproducerRunner(finding, case, oracle)
    results: list[ReplayResult] = []
    while len(results) < (required_count or _SAMPLE_RUN_COUNT):
        result = runner.run_once(len(results))
        is_repeated = _is_repeated(result, results)
        results.append(result)
        if result.status not in _FIXING_RESULTS:
            # An outage can look like any failure or rejection, but not twice with a passed health check after each.
            is_established = result.is_conclusive or _is_expected_failure(finding, result, target.version)
            if not is_established:
                require_healthy(target)
            if is_established or is_repeated:
                return _add_failure_rate(finding, result, results, case, target, quick=quick)
            required_count = required_count and max(required_count, len(results) + 1)
        is_overdue = clock() - start_time > _REPETITION_TIMEOUT
        if is_overdue and not finding.is_flaky and len(results) >= _MIN_RUN_COUNT:
            break
    require_healthy(target)
    if outlier := next((result for result in results if result.status not in _FIXING_RESULTS), None):
        reason = outlier.failure.title if outlier.failure else outlier.reason
        return ReplayResult(ReplayStatus.INCONCLUSIVE, reason=f"in 1 of {len(results)} runs: {reason}")
    if required_count is None:
        return ReplayResult(ReplayStatus.INCONCLUSIVE, reason="it failed too rarely on this version to show a fix")
    return require_input_validation(results[0], target)


def _get_required_run_count(finding: Finding, version: str) -> int | None:
    """Return the number of clean runs that show a fix, or None if no feasible number does."""
    if finding.last_change is FindingStatus.FIXED:
        return _SAMPLE_RUN_COUNT if finding.is_flaky else 2
    is_same_version = finding.last_seen.version == version
    if not finding.is_flaky:
        is_unmeasured = finding.attempts < _MIN_RUN_COUNT
        return _UNMEASURED_RUN_COUNT if is_same_version and is_unmeasured else _SAMPLE_RUN_COUNT
    # The probability of `run_count` clean runs without a fix, if the failure rate is Beta(failures, successes + 1).
    probability, success_count = 1.0, finding.attempts - finding.reproduced
    for run_count in range(1, (_MAX_RUN_COUNT if is_same_version else _NEW_VERSION_RUN_COUNT) + 1):
        probability *= (success_count + run_count) / (finding.attempts + run_count)
        if probability <= _FALSE_FIX_PROBABILITY:
            return max(run_count, _SAMPLE_RUN_COUNT)
    return None if is_same_version else _NEW_VERSION_RUN_COUNT


def measure_failure_rate(
    case: Case, kind: FailureKind, target: Target, observed: list[bool], min_run_count: int = _MIN_RUN_COUNT
) -> tuple[int, int]:
    """Return (failures, attempts), including `observed`, which says for each earlier run whether it failed."""
    failed = list(observed)
    while kind in _STATUS_BY_KIND and len(failed) < (min_run_count if all(failed) else _SAMPLE_RUN_COUNT):
        failed.append(target.run_case(case, output=False, symbolize=False).status is _STATUS_BY_KIND[kind])
        if not failed[-1] and all(failed[:-1]):
            require_healthy(target)  # An outage must not make a deterministic failure flaky.
    return sum(failed), len(failed)


class _ReproducerRunner:
    """Runs one reproducer repeatedly."""

    def __init__(self, finding: Finding, case: Case, oracle: Oracle) -> None:
        self._kind, self._case, self._oracle = finding.kind, case, oracle
        self._correct_output: str | None = None

    def run_once(self, index: int) -> ReplayResult:
        target = self._oracle.target
        if self._kind is FailureKind.WRONG_RESULT:
            return self._compare_results()
        if self._kind in RESOURCE_LIMIT_KINDS and index > 0:
            return self._run_with_margin()
        # The reproducer's own command discards the output, so some runs request it as evidence.
        if index % _MIN_RUN_COUNT == 1:
            return self._classify_outcome(target.run_case(self._case, symbolize=False))
        return self._confirm_case()

    def _confirm_case(self) -> ReplayResult:
        return _classify_verdict(self._oracle.confirm(self._case), self._oracle.target)

    def _classify_outcome(self, outcome: Outcome) -> ReplayResult:
        """Classify a run that requested the output."""
        if outcome.status is ExitKind.OUTPUT:
            target = self._oracle.target
            if target.passes and not target.in_process and not has_printed_module(outcome):
                raise ZerostepError("the compiler exited with status 0 and printed no module")
            return ReplayResult(ReplayStatus.PASSES)
        result = _classify_verdict(Verdict(self._case, outcome), self._oracle.target)
        if result.status is ReplayStatus.INCONCLUSIVE and (confirmed := self._confirm_case()).failure:
            return confirmed
        return result

    def _compare_results(self) -> ReplayResult:
        """Output that equals an output with correct results needs no interpretation."""
        if self._correct_output is not None:
            output = self._oracle.target.run_case(self._case, symbolize=False).output
            if output and output.text == self._correct_output:
                return ReplayResult(ReplayStatus.PASSES)
        verdict = self._oracle.confirm(self._case)
        result = _classify_verdict(verdict, self._oracle.target)
        if result.status is ReplayStatus.PASSES:
            result = self._classify_outcome(verdict.outcome)
            self._correct_output = verdict.outcome.output.text if verdict.outcome.output else None
        return result

    def _run_with_margin(self) -> ReplayResult:
        """Run with reduced limits, since a case that ends just below a limit can exceed it in another run."""
        limits = self._oracle.target.limits
        if self._kind is FailureKind.HANG:
            limits = replace(limits, timeout=max(limits.timeout / 4, min(limits.timeout, 1)))
        else:
            limits = replace(limits, memory=limits.memory // 2)
        target = self._oracle.target.with_limits(limits)
        result = self._classify_outcome(target.run_case(self._case, symbolize=False))
        if result.status is ReplayStatus.INCONCLUSIVE:
            return replace(result, reason=f"it ends, but too close to the limit ({result.reason})")
        return result


def _is_repeated(result: ReplayResult, earlier_results: list[ReplayResult]) -> bool:
    """Whether `result` has occurred before. A memory error may have a new signature each time, so three count too."""
    failures = [earlier.failure for earlier in earlier_results if earlier.status is result.status]
    signatures = [failure and failure.signature for failure in failures]
    return (result.failure and result.failure.signature) in signatures or len(signatures) >= 2


def _is_expected_failure(finding: Finding, result: ReplayResult, version: str) -> bool:
    """Whether `result` repeats the failure of an open finding in a way that an outage cannot imitate."""
    failure = result.failure
    if not failure or failure.signature not in finding.signatures or finding.last_change is FindingStatus.FIXED:
        return False
    return bool(failure.stack or failure.mismatch) or finding.versions.get(version) is ReplayStatus.FAILS


def _add_failure_rate(
    finding: Finding, result: ReplayResult, results: list[ReplayResult], case: Case, target: Target, *, quick: bool
) -> ReplayResult:
    if not result.failure:
        return result
    observed = [earlier.failure is not None for earlier in results]
    if quick and all(observed) and not finding.is_flaky and finding.last_change is not FindingStatus.FIXED:
        return replace(result, reproduction_rate=get_stored_rate(finding))
    min_run_count = _SAMPLE_RUN_COUNT if finding.is_flaky else _MIN_RUN_COUNT
    failures, attempts = measure_failure_rate(case, result.failure.kind, target, observed, min_run_count)
    is_deterministic = failures == attempts >= _SAMPLE_RUN_COUNT
    if finding.is_flaky and finding.last_seen.version == target.version and not is_deterministic:
        failures, attempts = failures + finding.reproduced, attempts + finding.attempts
    return replace(result, reproduction_rate=(failures, attempts))


def get_stored_rate(finding: Finding) -> tuple[int, int]:
    return (finding.reproduced, finding.attempts) if finding.attempts else (1, 1)
