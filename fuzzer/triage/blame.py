"""Reruns a failing case to find the pass, the rewrite pattern or the fold hook that causes the failure."""

import time
from dataclasses import replace
from itertools import takewhile

from fuzzer.case import Case, FailureKind, Pass
from fuzzer.targets.profiles.mlir_passes import FOLDING_PASS, PROPAGATING_PASS
from fuzzer.targets.target import ActionTrace, Target
from fuzzer.triage.comparisons import is_same_failure_in_prefix
from fuzzer.triage.failure_info import FailureInfo, parse_failure

TRACE_SECONDS = 0.4  # Enough for a pass that hangs to apply its patterns thousands of times.
_MAX_TRACE_ATTEMPTS = 4


def find_blamed_pass(case: Case, info: FailureInfo, target: Target, timeout: float | None = None) -> str:
    """Return the last pass of the shortest pipeline prefix that fails in the same way, or "" if none is needed.

    Each prefix gets the whole `timeout`: with less, a slow pass would be blamed for a later pass's hang.
    """
    passes = case.pipeline.passes
    requires_pass = info.stack.is_in_pass or info.kind is FailureKind.INVALID_OUTPUT
    lengths = range(int(requires_pass), len(passes))
    prefixes = [_replace_passes(case, passes[:length]) for length in lengths]
    for length, outcome in zip(lengths, target.run_cases(prefixes, timeout=timeout), strict=True):
        if (prefix_info := parse_failure(outcome)) and is_same_failure_in_prefix(prefix_info, info):
            return passes[length - 1].name if length else ""
    return passes[-1].name if passes else ""


def trace_failure(case: Case, info: FailureInfo, blamed_pass: str, target: Target) -> ActionTrace:
    """Return what `blamed_pass` was executing when it failed, if the signature depends on that."""
    if info.kind is FailureKind.INVALID_OUTPUT:
        return ActionTrace(folding=_is_caused_by_folding(case, info, blamed_pass, target))
    if not blamed_pass:
        return ActionTrace()
    if info.is_killed:
        return _trace_hang(case, blamed_pass, target)
    trace = ActionTrace()
    if not (info.is_identified_by_stack or info.has_corrupt_heap or info.stack.is_in_verifier_or_printer):
        # A nondeterministic crash may not recur in the traced run.
        for _ in range(_MAX_TRACE_ATTEMPTS if info.stack.is_in_pattern else 1):
            if (trace := target.trace_case(case)).active_pattern or trace == ActionTrace():
                break
    if info.has_no_stack and not (trace.active_pattern or trace.folding):
        return replace(trace, folding=_is_caused_by_folding(case, info, blamed_pass, target))
    return trace


def rerun_without_locations(case: Case, info: FailureInfo, target: Target) -> FailureInfo:
    """Return the invalid output on the program without its locations, if that breaks the same rule.

    The signature depends on the source line that the verifier quotes, and a location points to another file's line.
    """
    if info.kind is not FailureKind.INVALID_OUTPUT or "loc(" not in case.program.text:
        return info
    program = target.reprint_program(case.program, generic=False)
    rerun = program and parse_failure(target.run_case(replace(case, program=program), output=False, symbolize=False))
    return rerun if rerun and rerun.symptom_key == info.symptom_key else info


def _trace_hang(case: Case, blamed_pass: str, target: Target) -> ActionTrace:
    """Trace from the input of `blamed_pass`, so that a slow parse or earlier pass does not use up the time."""
    earlier_passes = _get_passes_before(case, blamed_pass)
    start_time = time.monotonic()
    output = target.run_case(_replace_passes(case, earlier_passes), symbolize=False).output
    elapsed = time.monotonic() - start_time
    if earlier_passes and output and elapsed > TRACE_SECONDS:
        remaining_passes = case.pipeline.passes[len(earlier_passes) :]
        return _trace_hang(_replace_passes(replace(case, program=output), remaining_passes), blamed_pass, target)
    return target.trace_case(case, timeout=TRACE_SECONDS + 2 * elapsed)


def _is_caused_by_folding(case: Case, info: FailureInfo, blamed_pass: str, target: Target) -> bool:
    """Most passes call fold hooks, so a hook that corrupts the IR or the stack would be a finding in each."""
    if blamed_pass == FOLDING_PASS:
        return True
    earlier_passes = _get_passes_before(case, blamed_pass)
    # The canonicalizer may erase the op that it broke, so the constant propagation pass is tried too.
    names = [name for name in (FOLDING_PASS, PROPAGATING_PASS) if name in target.passes]
    outcomes = target.run_cases([_replace_passes(case, (*earlier_passes, Pass(name))) for name in names])
    return any(other and other.symptom_key == info.symptom_key for other in map(parse_failure, outcomes))


def _get_passes_before(case: Case, name: str) -> tuple[Pass, ...]:
    return tuple(takewhile(lambda step: step.name != name, case.pipeline.passes))


def _replace_passes(case: Case, passes: tuple[Pass, ...]) -> Case:
    return Case(case.program, replace(case.pipeline, passes=passes))
