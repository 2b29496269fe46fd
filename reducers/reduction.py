"""A complete reduction: find a form of the input that still fails, search, and confirm the result."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from corpus.reproducer import strip_header
from fuzzer.case import RESOURCE_LIMIT_KINDS, Case, ExitKind, Failure, FailureKind, Outcome, Program, Verdict
from fuzzer.execution.cancellation import CancellationError, cancel_when
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets.target import Target, get_job_count
from fuzzer.triage.failure_variants import get_implied_variants
from reducers import calibration, schedule
from reducers.anonymization import anonymize_case
from reducers.interestingness_tests import (
    Checked,
    InCustomSyntax,
    InterestingnessTest,
    Retried,
    SameFailure,
    SameStack,
    is_interesting,
)
from reducers.result_printing import list_mixed_forms, print_custom_syntax
from reducers.search import ReductionProgress, Search
from reducers.timeouts import get_candidate_timeout, measure_call

_MAX_SAME_STACK_LINES = 30
_SAME_STACK_RUN_BUDGET = 150  # For a memory error, in run times of the input.
_MAX_UNCHECKED_LINES = 15  # A longer result suggests a flaky failure, whose candidates were rejected at random.
_RECHECK_COUNT = 3
_MAX_CUSTOM_SYNTAX_EXTRA_LINES = 5
_MAX_LATE_ANONYMIZATION_LENGTH = 500_000  # Scanning a longer program would take much of the grace period.
_CONFIRMATION_TIMEOUT_FACTOR = 1.2
_EXIT_KINDS = {
    FailureKind.WRONG_RESULT: ExitKind.OUTPUT,
    FailureKind.INVALID_OUTPUT: ExitKind.INVALID_OUTPUT,
    FailureKind.HANG: ExitKind.TIMED_OUT,
    FailureKind.OUT_OF_MEMORY: ExitKind.OUT_OF_MEMORY,
}


@dataclass(frozen=True, slots=True)
class ReductionResult:
    verdict: Verdict  # Of the smallest case that was confirmed as written, or of the input if none was.
    finished: bool  # False if the deadline ended the search.
    tested_count: int = 0
    flaky: bool = False

    @property
    def case(self) -> Case:
        return self.verdict.case


@dataclass(frozen=True, slots=True)
class ReductionOptions:
    jobs: int = 1
    deadline: float | None = None  # A value of `time.monotonic`.
    on_progress: Callable[[ReductionProgress], None] | None = None
    recheck: bool = False  # Rerun even a small result, to detect more flaky failures.
    same_stack: bool = False  # Also keep the top frames of a crash, unless that leaves a large result.
    grace_seconds: float = 1.0  # The time after `deadline` in which the result can still be confirmed.


def reduce_case(
    case: Case,
    failure: Failure,
    oracle: Oracle,
    *,
    jobs: int = 1,
    deadline: float | None = None,
    on_progress: Callable[[ReductionProgress], None] | None = None,
) -> ReductionResult:
    """`case` and `failure` must come from a confirmed verdict. `deadline` is a value of `time.monotonic`."""
    verdict = Verdict(case, Outcome(_EXIT_KINDS.get(failure.kind, ExitKind.CRASHED), log=failure.log), failure)
    return reduce_failure(verdict, oracle, oracle.target, ReductionOptions(jobs, deadline, on_progress))


def reduce_failure(
    verdict: Verdict, oracle: Oracle, reader: Target | None, options: ReductionOptions
) -> ReductionResult:
    failure = verdict.failure
    assert failure
    oracle = copy(oracle)  # The copy shares the caches.
    oracle.wrong_results = failure.kind is FailureKind.WRONG_RESULT
    options = replace(options, jobs=get_job_count(options.jobs, oracle.target))
    reserve = _CONFIRMATION_TIMEOUT_FACTOR * oracle.target.limits.timeout if failure.kind in RESOURCE_LIMIT_KINDS else 0
    if options.deadline and options.grace_seconds == math.inf:  # A long timeout must leave time for the search.
        reserve = min(reserve, max(options.deadline - time.monotonic(), 0) / 2)
    test, tested_count = SameFailure(oracle, failure, variants=get_implied_variants(failure)), 0
    needs_same_stack = options.same_stack and failure.kind is FailureKind.CRASH
    if needs_same_stack and (stack_test := SameStack.create(test, verdict.case)):
        deadline = options.deadline
        if test.variants:  # The crash site of a memory error is random, and a search for a rare one barely progresses.
            budget = _SAME_STACK_RUN_BUDGET * stack_test.inner.input_seconds
            deadline = min(time.monotonic() + budget, deadline or math.inf)
        result = reduce_with_test(stack_test, verdict, reader, replace(options, deadline=deadline))
        # The crash site can depend on the whole program. In that case, continue with any symptom of the bug.
        if result.finished and result.verdict is not verdict and _count_lines(result.case) <= _MAX_SAME_STACK_LINES:
            return result
        verdict, tested_count = result.verdict, result.tested_count
    result = reduce_with_test(test, verdict, reader, options, reserve)
    return replace(result, tested_count=result.tested_count + tested_count)


def reduce_with_test(
    test: InterestingnessTest, verdict: Verdict, reader: Target | None, options: ReductionOptions, reserve: float = 0
) -> ReductionResult:
    """`reader` converts between custom syntax and the generic form, and runs leading passes.

    The search stops `reserve` seconds before the deadline, to leave time to confirm its result.
    """
    search = Search(test, options.jobs, options.deadline and options.deadline - reserve, options.on_progress)
    reduction, finished = _Reduction(search, verdict, reader, options), False
    with suppress(CancellationError), cancel_when(lambda: search.is_past_deadline(reserve + options.grace_seconds)):
        while not finished and not search.is_past_deadline():
            finished = reduction.run_search()
    return ReductionResult(reduction.result, finished, search.tested_count, isinstance(search.test, Retried))


def is_same_case(first: Case, second: Case) -> bool:
    """Whether the cases are equal, apart from the header comments of a reproducer."""
    return first.pipeline == second.pipeline and strip_header(first.program.text) == strip_header(second.program.text)


class _Confirmation(NamedTuple):
    case: Case
    printed: Case | None  # `case` in custom syntax.
    verdict: Verdict | None
    is_custom_syntax: bool = False  # `verdict` is that of `printed`.


class _Reduction:
    """The search uses the fast check. If its result is not confirmed, the search is repeated with an adapted test."""

    def __init__(self, search: Search, verdict: Verdict, reader: Target | None, options: ReductionOptions) -> None:
        self._search, self._reader, self._options = search, reader, options
        self._kind = verdict.failure.kind if verdict.failure else None
        self._best = verdict  # Always confirmed. The next search starts from it.
        self._generic_result: Verdict | None = None  # An earlier result that fails only in the generic form.

    @property
    def result(self) -> Verdict:
        generic = self._generic_result
        if generic and _count_lines(generic.case) + _MAX_CUSTOM_SYNTAX_EXTRA_LINES < _count_lines(self._best.case):
            return generic
        return self._best

    def run_search(self) -> bool:
        """Search once, and return whether the reduction is finished."""
        search, is_executable = self._search, self._kind is FailureKind.WRONG_RESULT
        with cancel_when(search.is_past_deadline):
            state, seconds = measure_call(
                partial(calibration.create_initial_state, search, self._best.case, self._reader, is_executable)
            )
        if state is None:
            return True
        is_ir, passes = state.traits is not None, schedule.TEXT_SCHEDULE
        if is_ir:
            passes = schedule.create_ir_schedule(partial(self._compile_case, seconds), search.test.max_batch_size > 1)
        with suppress(CancellationError), cancel_when(search.is_past_deadline):
            search.run_passes(state, passes)
        is_in_time = not search.is_past_deadline()
        case, printed, verdict, is_custom_syntax = self._confirm_anonymized(search.steps[-1], is_ir)
        self._best = verdict or self._best
        is_stable = verdict and self._is_deterministic(case)
        if is_in_time and not is_stable and calibration.adapt_to_flakiness(search, case, is_confirmed=bool(verdict)):
            self._best = verdict or search.test.confirm(case) or self._best
            return False
        if not verdict:
            return not self._backtrack() and is_in_time
        if not is_ir:
            return is_in_time and len(search.steps) == 1  # The smaller text may now parse.
        if is_in_time and printed and not is_custom_syntax:
            return not (calibration.add_failure_variants(search, [case, printed]) or self._backtrack_to_custom_syntax())
        return is_in_time

    def _compile_case(self, input_seconds: float, case: Case) -> Program | None:
        if not self._reader:
            return None
        timeout = get_candidate_timeout(self._reader.limits.timeout, input_seconds)
        return next(self._reader.run_cases([case], output=True, timeout=timeout)).output

    def _confirm_anonymized(self, case: Case, is_ir: bool) -> _Confirmation:
        """Few failures depend on a name, so all names are replaced first. That needs no run beyond the confirmation."""
        is_late = self._search.is_past_deadline() and self._options.grace_seconds < math.inf
        if is_late and len(case.program.text) > _MAX_LATE_ANONYMIZATION_LENGTH:
            return self._confirm_any_form(case, is_ir)
        anonymized = anonymize_case(case, lambda _: True)
        confirmation = self._confirm_any_form(anonymized, is_ir)
        if confirmation.verdict or anonymized is case:
            return confirmation
        if not is_late:
            case = anonymize_case(case, partial(is_interesting, self._search.test))
        return confirmation if is_same_case(case, anonymized) else self._confirm_any_form(case, is_ir)

    def _confirm_any_form(self, case: Case, is_ir: bool) -> _Confirmation:
        """Confirm `case` with as few ops in the generic form as possible."""
        test = self._search.test
        printed = print_custom_syntax(case, self._reader) if is_ir else None
        if printed and (verdict := self._confirm_case(printed)):
            return _Confirmation(case, printed, verdict, is_custom_syntax=True)
        if printed and self._kind in RESOURCE_LIMIT_KINDS and is_interesting(test, printed):
            return _Confirmation(case, printed, None)  # It is only slow, and each other form would be as slow.
        forms = list_mixed_forms(case) if is_ir else []
        index = test.find_first(forms) if forms else None
        verdict = None if index is None else self._confirm_case(forms[index])
        return _Confirmation(case, printed, verdict or self._confirm_case(case))

    def _confirm_case(self, case: Case) -> Verdict | None:
        """Confirming a hang takes the whole timeout, so a case that is already confirmed is not run again."""
        if self._kind is FailureKind.HANG and is_same_case(case, self._best.case):
            return replace(self._best, case=case)
        return self._search.test.confirm(case)

    def _is_deterministic(self, case: Case) -> bool:
        is_suspect = self._kind not in (FailureKind.WRONG_RESULT, *RESOURCE_LIMIT_KINDS)
        needs_recheck = self._options.recheck or (is_suspect and _count_lines(self._best.case) > _MAX_UNCHECKED_LINES)
        return not needs_recheck or all(is_interesting(self._search.test, case) for _ in range(_RECHECK_COUNT))

    def _backtrack(self) -> bool:
        """Return to a step before the search switched to another failure. Return whether a stricter test exists."""
        search = self._search
        self._best = next(filter(None, map(search.test.confirm, _iter_backwards(search.steps[1:-1]))), self._best)
        if stricter_test := search.test.make_stricter():
            search.test = stricter_test
        else:  # No further search will anonymize this result.
            anonymized = anonymize_case(self._best.case, lambda case: bool(search.test.confirm(case)))
            if anonymized is not self._best.case:
                self._best = search.test.confirm(anonymized) or self._best
        return stricter_test is not None

    def _backtrack_to_custom_syntax(self) -> bool:
        """Revert an edit that left a valid op without valid custom syntax. Return whether that succeeded."""
        search = self._search
        is_expensive = self._kind in RESOURCE_LIMIT_KINDS or isinstance(search.test, Retried)
        if self._generic_result or not self._reader or is_expensive:
            return False
        is_interesting_when_printed = partial(is_interesting, InCustomSyntax(search.test, self._reader))
        step = next(filter(is_interesting_when_printed, _iter_backwards(search.steps[:-1])), None)
        verdict = search.test.confirm(step) if step else None
        if verdict:
            self._generic_result, self._best = self._best, verdict
            search.test = Checked(search.test, is_interesting_when_printed)
        return verdict is not None


def _iter_backwards(steps: list[Case]) -> Iterator[Case]:
    """Yield steps from the last to the first, with a doubling stride, since a wrong step is usually a late one."""
    index, stride = len(steps) - 1, 1
    while index > 0:
        yield steps[index]
        index, stride = index - stride, 2 * stride
    yield from steps[:1]


def _count_lines(case: Case) -> int:
    return case.program.text.count("\n")
