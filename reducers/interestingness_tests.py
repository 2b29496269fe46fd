"""Interestingness tests: the predicates that a candidate must satisfy to replace the best case."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from fuzzer.case import RESOURCE_LIMIT_KINDS, Case, Failure, FailureKind, Verdict
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets.target import Target
from fuzzer.triage.comparisons import get_top_frames, is_same_bug_after_reduction
from fuzzer.triage.failure_variants import has_variant
from reducers.result_printing import print_custom_syntax
from reducers.timeouts import (
    CHARACTERS_PER_SECOND,
    MIN_CANDIDATE_TIMEOUT,
    SLOWDOWN_FACTOR,
    get_candidate_timeout,
    measure_call,
)

_BASE_HANG_TIMEOUT = 0.2  # Many times the run time of a small program.
_MAX_BATCH_SIZE = 64


class InterestingnessTest(Protocol):
    @property
    def max_batch_size(self) -> int: ...

    def find_first(self, cases: Sequence[Case]) -> int | None:
        """The fast check: return the index of the first interesting case. It must be thread-safe."""

    def confirm(self, case: Case) -> Verdict | None:
        """Run `case` in isolation, exactly as it is written. Return its verdict if it is interesting."""

    def make_stricter(self) -> InterestingnessTest | None:
        """Return the test to use after `find_first` has accepted a case that `confirm` rejects."""


def is_interesting(test: InterestingnessTest, case: Case) -> bool:
    return test.find_first([case]) is not None


def _find_first_true(results: Iterable[object]) -> int | None:
    return next((index for index, result in enumerate(results) if result), None)


def _get_max_batch_size(target: Target) -> int:
    """A command that lists no passes is not an *-opt tool, and takes one file per process."""
    return _MAX_BATCH_SIZE if target.passes else 1


@dataclass(frozen=True, slots=True)
class SameFailure:
    """Candidates get a short timeout, so that one that hangs is cheap."""

    oracle: Oracle
    failure: Failure
    timeout_multiplier: float = 1.0
    input_seconds: float = 0.0  # The time until the input fails.
    variants: frozenset[str] = frozenset()  # Other known symptoms of the same bug.

    @property
    def max_batch_size(self) -> int:
        return _get_max_batch_size(self.oracle.target)

    def find_first(self, cases: Sequence[Case]) -> int | None:
        timeout = self.get_timeout(cases)
        if not self.variants and self.failure.kind not in RESOURCE_LIMIT_KINDS:
            return self.oracle.find_first_failing(cases, self.failure, timeout=timeout)
        return _find_first_true(map(self._has_same_symptom, self.oracle.judge(cases, timeout=timeout)))

    def confirm(self, case: Case) -> Verdict | None:
        verdict = self.oracle.confirm(case)
        is_same_bug = verdict.failure and is_same_bug_after_reduction(verdict.failure, self.failure)
        return verdict if is_same_bug or (self.variants and self._has_same_symptom(verdict)) else None

    def _has_same_symptom(self, verdict: Verdict) -> bool:
        has_same_key = verdict.failure and verdict.failure.dedup_key == self.failure.dedup_key
        return has_same_key or has_variant(verdict, self.variants, self.failure.blamed_pass)

    def make_stricter(self) -> InterestingnessTest | None:
        if self.failure.kind is FailureKind.HANG:  # The accepted case was only slow.
            return self.increase_timeout()
        return Checked(self, self.confirm)

    def increase_timeout(self) -> SameFailure | None:
        """Return None if the timeout is already that of the target."""
        is_at_limit = self.get_timeout(()) >= self.oracle.target.limits.timeout
        return None if is_at_limit else replace(self, timeout_multiplier=self.timeout_multiplier * SLOWDOWN_FACTOR)

    def get_timeout(self, cases: Sequence[Case]) -> float:
        limit, multiplier = self.oracle.target.limits.timeout, self.timeout_multiplier
        if self.failure.kind is FailureKind.OUT_OF_MEMORY:
            return min(limit, max(MIN_CANDIDATE_TIMEOUT * multiplier, get_candidate_timeout(limit, self.input_seconds)))
        max_length = max((len(case.program.text) for case in cases), default=0)
        seconds = (_BASE_HANG_TIMEOUT + max_length / CHARACTERS_PER_SECOND) * multiplier
        if self.failure.kind is not FailureKind.HANG:
            seconds = SLOWDOWN_FACTOR * max(seconds, self.input_seconds)
        return min(limit, seconds)


@dataclass(frozen=True, slots=True)
class SameStack:
    """Also requires the top frames of the input's crash, so that the user recognizes the crash in the result."""

    inner: SameFailure
    top_frames: tuple[str, ...]

    @staticmethod
    def create(inner: SameFailure, case: Case) -> SameStack | None:
        (verdict,), seconds = measure_call(lambda: list(inner.oracle.judge([case])))
        top_frames = get_top_frames(verdict.outcome)
        return SameStack(replace(inner, input_seconds=seconds), top_frames) if top_frames else None

    @property
    def max_batch_size(self) -> int:
        return self.inner.max_batch_size

    def find_first(self, cases: Sequence[Case]) -> int | None:
        verdicts = self.inner.oracle.judge(cases, timeout=self.inner.get_timeout(cases))
        return _find_first_true(get_top_frames(verdict.outcome) == self.top_frames for verdict in verdicts)

    def confirm(self, case: Case) -> Verdict | None:
        outcome = self.inner.oracle.target.run_case(case, output=False, symbolize=False)
        return self.inner.confirm(case) if get_top_frames(outcome) == self.top_frames else None

    def make_stricter(self) -> InterestingnessTest | None:
        return Checked(self, self.confirm)


@dataclass(frozen=True, slots=True)
class SameDiagnostic:
    target: Target
    pattern: re.Pattern[str]
    candidate_timeout: float | None = None  # In seconds. None is the target's own timeout.

    @property
    def max_batch_size(self) -> int:
        return _get_max_batch_size(self.target)

    def find_first(self, cases: Sequence[Case]) -> int | None:
        outcomes = self.target.run_cases(cases, timeout=self.candidate_timeout)
        return _find_first_true(self.pattern.search(outcome.log) for outcome in outcomes)

    def confirm(self, case: Case) -> Verdict | None:
        outcome = self.target.run_case(case, output=False)
        return Verdict(case, outcome) if self.pattern.search(outcome.log) else None

    def make_stricter(self) -> InterestingnessTest | None:
        return Checked(self, self.confirm)


@dataclass(frozen=True, slots=True)
class Unbatched:
    """Uses `confirm` as the fast check too, for tests that take one file per process."""

    confirm: Callable[[Case], Verdict | None]
    max_batch_size: int = 1

    def find_first(self, cases: Sequence[Case]) -> int | None:
        return _find_first_true(map(self.confirm, cases))

    def make_stricter(self) -> InterestingnessTest | None:
        return None


@dataclass(frozen=True, slots=True)
class _Wrapper:
    inner: InterestingnessTest

    @property
    def max_batch_size(self) -> int:
        return self.inner.max_batch_size

    def confirm(self, case: Case) -> Verdict | None:
        return self.inner.confirm(case)

    def make_stricter(self) -> InterestingnessTest | None:
        return None


@dataclass(frozen=True, slots=True)
class Checked(_Wrapper):
    """A case that `inner` accepts must also pass `check`, which is too expensive to run on every candidate."""

    check: Callable[[Case], object]

    def find_first(self, cases: Sequence[Case]) -> int | None:
        start = 0
        while start < len(cases) and (index := self.inner.find_first(cases[start:])) is not None:
            if self.check(cases[start + index]):
                return start + index
            start += index + 1
        return None


@dataclass(frozen=True, slots=True)
class Retried(_Wrapper):
    """Repeats `inner`, for a flaky failure."""

    attempts: int

    def find_first(self, cases: Sequence[Case]) -> int | None:
        """Each case before the returned index gets all `attempts`, because the search never proposes it again."""
        first_index, recurring = None, Checked(self.inner, self._is_recurring)
        for _ in range(self.attempts):
            if first_index != 0 and (index := recurring.find_first(cases[:first_index])) is not None:
                first_index = index
        return first_index

    def _is_recurring(self, case: Case) -> bool:
        """Accepting a single failing run could leave the search with a case that fails too rarely to be reduced."""
        return any(is_interesting(self.inner, case) for _ in range(self.attempts))

    def confirm(self, case: Case) -> Verdict | None:
        return next(filter(None, (self.inner.confirm(case) for _ in range(2 * self.attempts))), None)

    def make_stricter(self) -> InterestingnessTest | None:
        inner = self.inner.make_stricter()
        return inner and replace(self, inner=inner)


@dataclass(frozen=True, slots=True)
class InCustomSyntax(_Wrapper):
    """Prints each candidate with `target` first, for a script or tool that requires custom syntax."""

    target: Target

    def find_first(self, cases: Sequence[Case]) -> int | None:
        printed_cases = (print_custom_syntax(case, self.target) for case in cases)
        return _find_first_true(case and is_interesting(self.inner, case) for case in printed_cases)
