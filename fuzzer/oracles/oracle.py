"""`Oracle`, the facade over the failure detectors, and their registry."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain

from fuzzer.case import Case, ExitKind, Failure, FailureKind, Outcome, Verdict
from fuzzer.execution.cancellation import CancellationError, cancel_when, raise_if_cancelled
from fuzzer.execution.parallel import map_parallel
from fuzzer.oracles.abnormal_exits import CrashDetector, InvalidOutputDetector, ResourceLimitDetector
from fuzzer.oracles.detector import NO_MODULE, Detector
from fuzzer.oracles.screening import screen_cases
from fuzzer.oracles.wrong_results import WrongResultDetector
from fuzzer.targets.target import Target, get_job_count
from fuzzer.triage.failure_info import parse_failure
from fuzzer.triage.failure_variants import is_deterministic, run_isolated, select_most_frequent

type DetectorFactory = Callable[[Target], Detector]

_DETECTOR_FACTORIES: list[DetectorFactory] = [
    CrashDetector,
    InvalidOutputDetector,
    ResourceLimitDetector,
    WrongResultDetector,
]
_MIN_SCREENED_CASE_COUNT = 4  # Screening takes three runs.
_CASES_PER_JOB = 100


def register_detector[Factory: DetectorFactory](factory: Factory) -> Factory:
    """Add a detector, after the existing ones, to every oracle that is created later. Usable as a class decorator."""
    if factory not in _DETECTOR_FACTORIES:
        _DETECTOR_FACTORIES.append(factory)
    return factory


class Oracle:
    """The first detector that reports a failure decides. An oracle is picklable, and threads may share it.

    With `against`, a failure counts only if that target compiles the case correctly.
    """

    def __init__(self, target: Target, *, wrong_results: bool = True, against: Target | None = None) -> None:
        self.target, self.wrong_results, self.against = target, wrong_results, against
        self._detectors = [create_detector(target) for create_detector in _DETECTOR_FACTORIES]
        self._reference_detectors = [create(against) for create in _DETECTOR_FACTORIES] if against else []
        self._deterministic_signatures: set[str] = set()
        self._variant_signatures: dict[str, set[str]] = {}  # By the signature that was selected.

    @property
    def requires_output(self) -> bool:
        return any(detector.requires_output for detector in self._get_enabled_detectors())

    def judge(self, cases: Sequence[Case], *, output: bool = False, timeout: float | None = None) -> Iterator[Verdict]:
        """Run `cases` in a batch. A failure has only its kind and its key, and may not recur in isolation."""
        outcomes = self.target.run_cases(cases, output=output or self.requires_output, timeout=timeout)
        return self.judge_outcomes(cases, outcomes, timeout=timeout)

    def judge_outcomes(
        self, cases: Sequence[Case], outcomes: Iterable[Outcome], *, timeout: float | None = None
    ) -> Iterator[Verdict]:
        """Like `judge`, for cases that the caller ran. With `requires_output`, it must have requested output."""
        for case, outcome in zip(cases, outcomes, strict=True):
            raise_if_cancelled()
            yield self._filter_by_reference(self._judge_outcome(case, outcome, timeout), timeout)

    def confirm(self, case: Case) -> Verdict:
        """Run `case` in isolation, as its reproducer would be run. A failure is complete."""
        outcome = run_isolated(case, self.target)
        verdicts = (detector.confirm_outcome(case, outcome) for detector in self._get_enabled_detectors())
        return self._filter_by_reference(_select_verdict(case, outcome, verdicts), None)

    def examine_cases(self, cases: Sequence[Case], *, jobs: int = 1) -> list[Verdict]:
        """Return a complete verdict on each case, as thorough as that of `confirm`.

        A case that fails differently from run to run gets the verdict of its most frequent failure.
        """
        if len(cases) > _CASES_PER_JOB:
            batches = batched(cases, _CASES_PER_JOB, strict=False)
            return list(
                chain.from_iterable(map_parallel(self.examine_cases, batches, get_job_count(jobs, self.target)))
            )
        if len(cases) < _MIN_SCREENED_CASE_COUNT:
            return [self._confirm_repeatedly(case) for case in cases]
        screened = screen_cases(cases, self.target, self._judge_outcome, compare=self.requires_output)
        return [verdict or self._confirm_repeatedly(case) for case, verdict in zip(cases, screened, strict=True)]

    def get_variant_signatures(self, failure: Failure) -> list[str]:
        """Return the signatures that `examine_cases` saw on reruns of the cases for which it reported `failure`."""
        return sorted(self._variant_signatures.get(failure.signature, ()))

    def find_first_failing(
        self, cases: Sequence[Case], failure: Failure, *, timeout: float | None = None, deadline: float | None = None
    ) -> int | None:
        """Return the index of the first case with the bug of the confirmed `failure`, or None at `deadline`."""
        detectors = [detector for detector in self._detectors if failure.kind in detector.kinds]
        requires_output = any(detector.requires_output for detector in detectors)
        try:
            with cancel_when(lambda: deadline is not None and time.monotonic() >= deadline):
                outcomes = self.target.run_cases(cases, output=requires_output, timeout=timeout)
                for index, (case, outcome) in enumerate(zip(cases, outcomes, strict=True)):
                    raise_if_cancelled()
                    if any(self._has_same_bug(detector, case, outcome, failure, timeout) for detector in detectors):
                        return index
        except CancellationError:
            raise_if_cancelled()  # The caller's own condition may have caused it.
        return None

    def _get_enabled_detectors(self) -> list[Detector]:
        return [
            detector
            for detector in self._detectors
            if self.wrong_results or FailureKind.WRONG_RESULT not in detector.kinds
        ]

    def _judge_outcome(self, case: Case, outcome: Outcome, timeout: float | None = None) -> Verdict:
        verdicts = (detector.judge_outcome(case, outcome, timeout) for detector in self._get_enabled_detectors())
        return _select_verdict(case, outcome, verdicts)

    def _has_same_bug(
        self, detector: Detector, case: Case, outcome: Outcome, failure: Failure, timeout: float | None
    ) -> bool:
        verdict = detector.judge_outcome(case, outcome, timeout)
        if not (verdict and verdict.failure and verdict.failure.kind is failure.kind):
            return False
        return bool(self._filter_by_reference(verdict, timeout).failure) and detector.is_same_bug(
            verdict, failure, timeout
        )

    def _confirm_repeatedly(self, case: Case) -> Verdict:
        verdict = self.confirm(case)
        if not verdict.failure or verdict.failure.signature in self._deterministic_signatures:
            return verdict
        if is_deterministic(verdict, self.target):
            self._deterministic_signatures.add(verdict.failure.signature)
            return verdict
        selected, signatures = select_most_frequent(verdict, lambda: self._sample_failure(case))
        assert selected.failure
        self._variant_signatures.setdefault(selected.failure.signature, set()).update(signatures)
        return selected

    def _sample_failure(self, case: Case) -> Verdict:
        outcome = run_isolated(case, self.target)
        detectors = (detector for detector in self._detectors if not detector.requires_output)
        return _select_verdict(case, outcome, (detector.confirm_outcome(case, outcome) for detector in detectors))

    def _filter_by_reference(self, verdict: Verdict, timeout: float | None) -> Verdict:
        """Remove the failure from `verdict` unless `against` compiles its case correctly."""
        if not (self.against and verdict.failure):
            return verdict
        detectors = [detector for detector in self._reference_detectors if verdict.failure.kind in detector.kinds]
        requires_output = any(detector.requires_output for detector in detectors)
        (outcome,) = self.against.run_cases([verdict.case], output=requires_output, timeout=timeout)
        if outcome.status is ExitKind.REJECTED:
            return replace(verdict, failure=None, inconclusive="the other tool rejects it")
        if parse_failure(outcome):
            return replace(verdict, failure=None)
        verdicts = (detector.judge_outcome(verdict.case, outcome, timeout) for detector in detectors)
        reference = _select_verdict(verdict.case, outcome, verdicts)
        if reference.failure:
            return replace(verdict, failure=None)
        if requires_output and (reference.inconclusive or not outcome.output):
            return replace(verdict, failure=None, inconclusive="the other tool gives no result")
        return verdict


def _select_verdict(case: Case, outcome: Outcome, verdicts: Iterable[Verdict | None]) -> Verdict:
    """Return the first failing verdict, or else the first inconclusive one, or else the first."""
    selected = None
    for verdict in filter(None, verdicts):
        if verdict.failure:
            return verdict
        if not selected or (verdict.inconclusive and not selected.inconclusive):
            selected = verdict
    return selected or Verdict(case, outcome, inconclusive=NO_MODULE if outcome.missing_output else "")
