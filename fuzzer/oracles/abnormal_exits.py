"""The detectors for failures that the exit status shows: crashes, invalid output and resource limits."""

from collections.abc import Collection
from dataclasses import replace

from fuzzer.case import RESOURCE_LIMIT_KINDS, Case, ExitKind, Failure, FailureKind, Outcome, Pipeline, Verdict
from fuzzer.targets.logs import RANDOMIZED_ADDRESS_BITS
from fuzzer.targets.target import ActionTrace, Target
from fuzzer.triage import blame
from fuzzer.triage.comparisons import is_same_hang
from fuzzer.triage.failure_info import FailureInfo, parse_failure
from fuzzer.triage.failure_variants import run_isolated
from fuzzer.triage.signature import describe_failure


class AbnormalExitDetector:
    """Blames and describes a run that ended with one of `statuses`. Its caches only save runs."""

    kinds: Collection[FailureKind]
    statuses: Collection[ExitKind]
    requires_output = False

    def __init__(self, target: Target) -> None:
        self._target = target
        self._blamed_passes_by_symptom: dict[str, frozenset[str]] = {}
        self._signature_by_key: dict[str, str] = {}
        self._failure_by_log: dict[tuple[Pipeline, str], Failure] = {}
        self._stripped_modules: set[str] = set()  # The symbolizer adds no names to their frames.

    def judge_outcome(self, case: Case, outcome: Outcome, timeout: float | None) -> Verdict | None:
        if outcome.status not in self.statuses or not (info := parse_failure(outcome)):
            return None
        blamed_pass = self._estimate_blamed_pass(case, info, timeout) if info.is_location_independent else ""
        return Verdict(case, outcome, Failure(info.kind, info.build_dedup_key(blamed_pass)))

    def confirm_outcome(self, case: Case, outcome: Outcome) -> Verdict | None:
        if outcome.status not in self.statuses or not (info := parse_failure(outcome)):
            return None
        # A crash with the same pipeline and the same whole stack as an earlier one needs no further run.
        cache_key = case.pipeline, RANDOMIZED_ADDRESS_BITS.sub("", outcome.log)
        if failure := self._failure_by_log.get(cache_key):
            return Verdict(case, replace(outcome, log=failure.log), failure)
        outcome, failure = self._analyze_failure(case, info)
        if not info.is_location_independent:
            self._failure_by_log[cache_key] = failure
        return Verdict(case, outcome, failure)

    def is_same_bug(self, verdict: Verdict, failure: Failure, timeout: float | None) -> bool:
        assert verdict.failure
        key = verdict.failure.dedup_key
        if key == failure.dedup_key:
            return True
        if key not in self._signature_by_key:  # One bug can have several keys, so each new key is confirmed once.
            confirmed = self.confirm_outcome(verdict.case, run_isolated(verdict.case, self._target))
            self._signature_by_key[key] = confirmed.failure.signature if confirmed and confirmed.failure else ""
        return self._signature_by_key[key] == failure.signature

    def _estimate_blamed_pass(self, case: Case, info: FailureInfo, timeout: float | None) -> str:
        """No run is needed if a pass of the pipeline has been blamed for the same symptom before."""
        symptom_key = info.symptom_key
        known_passes = self._blamed_passes_by_symptom.get(symptom_key, frozenset())
        if name := next((step.name for step in case.pipeline.passes if step.name in known_passes), ""):
            return name
        name = blame.find_blamed_pass(case, info, self._target, timeout)
        self._blamed_passes_by_symptom[symptom_key] = known_passes | {name}
        return name

    def _analyze_failure(self, case: Case, info: FailureInfo) -> tuple[Outcome, Failure]:
        blamed_pass = blame.find_blamed_pass(case, info, self._target)
        symbolized = self._symbolize_stack(case, info)
        trace = blame.trace_failure(case, symbolized, blamed_pass, self._target)
        failure = describe_failure(
            blame.rerun_without_locations(case, symbolized, self._target),
            dedup_key=info.build_dedup_key(blamed_pass),
            blamed_pass=blamed_pass,
            trace=trace,
            program_text=case.program.text if trace.folding else "",
            timeout=self._target.limits.timeout,
        )
        return symbolized.outcome, replace(failure, log=symbolized.outcome.log)

    def _symbolize_stack(self, case: Case, info: FailureInfo) -> FailureInfo:
        """The symbolizer takes as long as several runs, and adds nothing to a module that has only exported names."""
        modules = {frame.module for frame in info.stack.frames if not frame.name}
        if info.is_killed or modules <= self._stripped_modules:
            return info
        symbolized = parse_failure(self._target.run_case(case, output=False))
        if not symbolized or symbolized.kind is not info.kind:
            return info
        if [frame.name for frame in symbolized.stack.frames] == [frame.name for frame in info.stack.frames]:
            self._stripped_modules |= modules
        return symbolized


class CrashDetector(AbnormalExitDetector):
    kinds = FailureKind.CRASH, FailureKind.SANITIZER
    statuses = (ExitKind.CRASHED,)


class InvalidOutputDetector(AbnormalExitDetector):
    kinds = (FailureKind.INVALID_OUTPUT,)
    statuses = (ExitKind.INVALID_OUTPUT,)


class ResourceLimitDetector(AbnormalExitDetector):
    kinds = RESOURCE_LIMIT_KINDS
    statuses = ExitKind.TIMED_OUT, ExitKind.OUT_OF_MEMORY

    def is_same_bug(self, verdict: Verdict, failure: Failure, timeout: float | None) -> bool:
        """All hangs in one pass have the same key, so only a trace distinguishes them."""
        case, info = verdict.case, parse_failure(verdict.outcome)
        assert info and verdict.failure
        if not info.is_killed:
            return super().is_same_bug(verdict, failure, timeout)
        if verdict.failure.dedup_key != info.build_dedup_key(failure.blamed_pass):
            return False
        trace = self._target.trace_case(case, timeout=min(timeout or blame.TRACE_SECONDS, blame.TRACE_SECONDS))
        traced = describe_failure(info, blamed_pass=failure.blamed_pass, trace=trace, program_text=case.program.text)
        return trace == ActionTrace() or is_same_hang(traced, failure)
