"""Adapts the interestingness test to a failure that is slow or flaky, or depends on batching or on the syntax."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from fuzzer.case import Case, Program
from fuzzer.ir.scanner import ParseError
from fuzzer.targets.target import Target
from fuzzer.triage.failure_variants import get_original_variant, sample_variants
from reducers.editing.reduction_state import ReductionState
from reducers.interestingness_tests import InCustomSyntax, Retried, SameFailure, SameStack, Unbatched, is_interesting
from reducers.search import Search
from reducers.timeouts import measure_call

_RATE_SAMPLE_COUNT = 10  # The runs from which the reproduction rate of a flaky failure is estimated.
_VARIANT_SAMPLE_COUNT = 3
_MAX_ATTEMPTS = 20
_MISS_RATE = 0.05  # The accepted probability of rejecting a candidate that has the flaky failure.


def create_initial_state(
    search: Search, case: Case, reader: Target | None, is_executable: bool
) -> ReductionState | None:
    """Return `case` as IR if that is still interesting, otherwise as text. Return None if no test accepts it."""
    while True:
        test, parsed = search.test, None
        for parsed in _iter_parsed_states(case, reader, is_executable):
            is_accepted, seconds = measure_call(partial(is_interesting, test, parsed.case))
            if is_accepted:
                if isinstance(test, SameFailure):
                    search.test = replace(test, input_seconds=seconds)
                return parsed
        if is_interesting(test, case):
            break
        if not _relax_test(search, case):
            return None
    # Only the original text has failed: either the failure is flaky, or it depends on the syntax.
    if parsed and adapt_to_flakiness(search, parsed.case):
        return parsed
    if parsed and reader and is_interesting(custom_syntax_test := InCustomSyntax(test, reader), parsed.case):
        search.test = custom_syntax_test
        return parsed
    return ReductionState(case)


def adapt_to_flakiness(search: Search, case: Case, *, is_confirmed: bool = False) -> bool:
    """Call this after two runs of `case` have disagreed. Return whether `search.test` changed."""
    test = search.test
    if isinstance(test, Retried):
        return False
    failure_count = sum(is_interesting(test, case) for _ in range(_RATE_SAMPLE_COUNT))
    is_intermittent = (is_confirmed or failure_count > 0) and failure_count < _RATE_SAMPLE_COUNT
    if add_failure_variants(search, [case] * _VARIANT_SAMPLE_COUNT, has_original=is_intermittent):
        return True
    if failure_count == _RATE_SAMPLE_COUNT and not test.confirm(case):
        return False  # The fast check consistently accepts a different failure.
    if isinstance(test, SameStack):
        search.relax_test(test.inner)  # Top frames that vary between runs are not worth retries.
        return True
    if not failure_count:
        return False
    rate = failure_count / (_RATE_SAMPLE_COUNT + 2)  # Below the sampled rate, since an earlier run did not fail.
    attempts = math.ceil(math.log(_MISS_RATE) / math.log(1 - rate))
    search.relax_test(Retried(test, min(attempts, _MAX_ATTEMPTS)))
    return True


def add_failure_variants(search: Search, forms: Sequence[Case], *, has_original: bool = False) -> bool:
    """Accept all symptoms that the `forms` of one program alternate between. Return whether any was new.

    `has_original` means that the program has had the original symptom, which can be too rare to be sampled here.
    """
    test = search.test.inner if isinstance(search.test, SameStack) else search.test
    if not isinstance(test, SameFailure):
        return False
    variants, original = sample_variants(forms, test.failure, test.oracle.target), {get_original_variant(test.failure)}
    # A program that always has one other symptom has a different bug.
    if len(variants | original if has_original else variants) <= 1 or variants <= test.variants | original:
        return False
    search.relax_test(replace(test, variants=test.variants | variants))
    return True


def _relax_test(search: Search, case: Case) -> bool:
    """Call this for a confirmed `case` that the fast check rejects. Return whether `search.test` changed."""
    test = search.test
    if isinstance(test, SameFailure) and (slower_test := test.increase_timeout()):
        search.relax_test(slower_test)
    elif not adapt_to_flakiness(search, case, is_confirmed=True):
        if test.max_batch_size == 1 or not test.confirm(case):
            return False
        search.relax_test(Unbatched(test.confirm))  # It fails only in its own process.
    return True


def _iter_parsed_states(case: Case, reader: Target | None, is_executable: bool) -> Iterator[ReductionState]:
    """For custom syntax, `reader` is tried before zerostep's parser, which knows fewer dialects."""
    is_generic = case.program.text.startswith('"builtin.module"')
    with suppress(ParseError):
        if is_generic:
            yield ReductionState.parse(case, is_executable)
    with suppress(ParseError):
        if reader and (program := reader.reprint_program(case.program, generic=True)):
            yield ReductionState.parse(Case(program, case.pipeline), is_executable)
    with suppress(ParseError):
        if not is_generic:
            yield ReductionState.parse(Case(Program(case.program.module), case.pipeline), is_executable)
