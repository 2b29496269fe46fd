"""Compares a case with its output on a target: by interpretation, or natively if the output is in the LLVM dialect."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from fuzzer.case import Case, Failure, FailureKind, Outcome, Program, Verdict
from fuzzer.ir.scanner import ParseError
from fuzzer.oracles.miscompile import native_comparison
from fuzzer.oracles.miscompile.inconclusive import join_reasons
from fuzzer.oracles.miscompile.native_executor import NOT_LOWERED, NativeExecutor
from fuzzer.oracles.miscompile.observations import ComparisonOptions, is_standalone, observe_program
from fuzzer.oracles.miscompile.refinement_check import LOWERED, Comparison, Difference, check_refinement
from fuzzer.targets.target import Target


@dataclass(frozen=True, slots=True)
class Miscompile:
    case: Case
    outcome: Outcome
    output: Program
    difference: Difference


@cache
def get_options(version: str) -> ComparisonOptions:
    """Return the options of a quick comparison for a target with this `version` line."""
    release = re.search(r"LLVM(?: version)? (\d+)", version)
    return ComparisonOptions(
        min_fuel_used=600, has_recent_enums=int(release[1]) >= 22 if release else version.startswith("zerostep")
    )


def get_parsable_program(program: Program, target: Target) -> Program | None:
    """Return `program`, or its generic form if its custom syntax is unsupported, or None if neither parses."""
    return _parse_or_reprint(program, target.reprint_program)


@lru_cache(64)
def _parse_or_reprint(program: Program, reprint: Callable[..., Program | None]) -> Program | None:
    with suppress(ParseError):
        return program if program.module else None
    with suppress(ParseError):
        generic = reprint(program, generic=True)
        return generic if generic and generic.module else None
    return None


def compare_case(case: Case, output: Program, target: Target, options: ComparisonOptions) -> Comparison:
    """Like `check_refinement`, but execute lowered `output` natively if `case` is standalone."""
    comparison = check_refinement(case, output, options)
    if comparison != LOWERED or not is_standalone(case.program.module):
        return comparison
    expected, executor = observe_program(case.program, options), NativeExecutor.find_for_target(target)
    if not (executor and expected.main_execution):
        return LOWERED
    (comparison,) = native_comparison.compare_outputs([(case, output)], executor, options)
    return comparison or (expected.inconclusive if native_comparison.is_covered_by_main(expected) else LOWERED)


def compile_and_compare(case: Case, target: Target, options: ComparisonOptions) -> Miscompile | str:
    outcome = target.run_case(case, symbolize=False)
    if outcome.output is None:
        return outcome.missing_output or str(outcome.status)
    comparison = compare_case(case, outcome.output, target, options)
    return Miscompile(case, outcome, outcome.output, comparison) if isinstance(comparison, Difference) else comparison


def compare_lowered_verdicts(verdicts: Sequence[Verdict], target: Target, options: ComparisonOptions) -> list[Verdict]:
    """Recompile the case of each `LOWERED` verdict with a `@main` for each input, and execute all in one batch."""
    results, executor, options = (
        list(verdicts),
        NativeExecutor.find_for_target(target),
        replace(options, min_fuel_used=0),
    )
    if executor is None:
        return results
    reasons: dict[int, list[str]] = {}
    trials: list[tuple[int, Case]] = []
    for index, verdict in enumerate(verdicts):
        if verdict.inconclusive == LOWERED and (program := get_parsable_program(verdict.case.program, target)):
            reasons[index] = [observe_program(program, options).inconclusive]
            standalone_programs = native_comparison.build_standalone_programs(program, options)
            trials += [(index, Case(standalone, verdict.case.pipeline)) for standalone in standalone_programs]
    compiled = []
    for (index, case), outcome in zip(trials, target.run_cases([case for _, case in trials], output=True), strict=True):
        if outcome.output:
            compiled.append((index, case, outcome, outcome.output))
        else:
            reasons[index].append(outcome.missing_output or NOT_LOWERED)
    pairs = [(case, output) for _, case, _, output in compiled]
    comparisons = native_comparison.compare_outputs(pairs, executor, options)
    for (index, case, outcome, _), comparison in zip(compiled, comparisons, strict=True):
        if isinstance(comparison, str):
            reasons[index].append(comparison)
        elif not results[index].failure:
            results[index] = create_verdict(case, outcome, comparison)
    for index, verdict_reasons in reasons.items():
        if not results[index].failure:
            results[index] = replace(results[index], inconclusive=join_reasons(verdict_reasons))
    return results


def find_native_difference(miscompile: Miscompile, target: Target) -> Difference | None:
    """Return how the native execution of the output differs from the interpretation of the source, if it does."""
    if not (executor := NativeExecutor.find_for_target(target)):
        return None
    comparison = native_comparison.compare_native_result(
        miscompile.difference.execution, *executor.run_programs([miscompile.output])
    )
    return comparison if isinstance(comparison, Difference) else None


def format_dedup_key(case: Case, difference: Difference) -> str:
    return f"wrong-result:{','.join(pass_.name for pass_ in case.pipeline.passes)}:{difference.kind:d}"


def create_verdict(case: Case, outcome: Outcome, comparison: Comparison) -> Verdict:
    if isinstance(comparison, Difference):
        return Verdict(case, outcome, Failure(FailureKind.WRONG_RESULT, format_dedup_key(case, comparison)))
    return Verdict(case, outcome, inconclusive=comparison)
