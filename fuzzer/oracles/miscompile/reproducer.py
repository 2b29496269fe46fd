"""Turns a blamed miscompile into a complete failure, whose case is standalone."""

from collections.abc import Iterator, Sequence

from fuzzer.case import Case, Failure, FailureKind, Mismatch, Verdict
from fuzzer.oracles.miscompile.case_comparison import (
    Miscompile,
    compare_case,
    compile_and_compare,
    find_native_difference,
    format_dedup_key,
)
from fuzzer.oracles.miscompile.inconclusive import format_reason
from fuzzer.oracles.miscompile.main_wrapper import add_main_function
from fuzzer.oracles.miscompile.miscompile_signature import compute_signature, format_title
from fuzzer.oracles.miscompile.observations import MAIN, ComparisonOptions, Observation, ObservationKind, is_standalone
from fuzzer.oracles.miscompile.pass_blame import Blame, slice_pipeline
from fuzzer.oracles.miscompile.refinement_check import TOLERATED, Difference, is_tolerated, list_numeric_elements
from fuzzer.semantics.values import format_value
from fuzzer.targets.target import Target

LOST_WITH_MAIN = "the difference goes away once a @main supplies the inputs"
_MAX_RETURNED_ELEMENTS = 8


def build_reproducer(blame: Blame, target: Target, options: ComparisonOptions) -> Verdict | str:
    """Return the failing verdict, or the reason why the miscompile is inconclusive."""
    candidates, pipeline = [blame.miscompile], blame.miscompile.case.pipeline
    if reason := _check_named_pipeline_tolerances(blame.miscompile, target, options):
        return reason
    if len(pipeline.passes) > 1:
        isolated = compile_and_compare(Case(blame.pass_input, slice_pipeline(pipeline, -1)), target, options)
        if isinstance(isolated, Miscompile):
            candidates.insert(0, isolated)
        elif is_tolerated(isolated):
            return isolated
    for candidate in candidates:
        for standalone in _iter_standalone_variants(candidate, target, options):
            if isinstance(standalone, Miscompile) and standalone.difference.execution.function_name == MAIN:
                return _create_complete_verdict(standalone, target, options)
    return format_reason(LOST_WITH_MAIN, f"@{blame.miscompile.difference.execution.function_name}")


def _check_named_pipeline_tolerances(miscompile: Miscompile, target: Target, options: ComparisonOptions) -> str:
    """A named pipeline has the tolerances of its passes. Return the reason if they cover `miscompile`."""
    pipeline = miscompile.case.pipeline
    is_named = any(info.is_pipeline for pass_ in pipeline.passes if (info := target.passes.get(pass_.name)))
    if not is_named or not (expanded := target.expand_pipeline(pipeline)):
        return ""
    comparison = compare_case(Case(miscompile.case.program, expanded), miscompile.output, target, options)
    return "" if isinstance(comparison, Difference) else comparison if is_tolerated(comparison) else TOLERATED


def _iter_standalone_variants(
    miscompile: Miscompile, target: Target, options: ComparisonOptions
) -> Iterator[Miscompile | str]:
    """Yield the result of each way to supply the inputs from a `@main`, simplest first."""
    case, difference = miscompile.case, miscompile.difference
    if is_standalone(case.program.module) and difference.is_visible_in_main:
        yield miscompile
        return
    elements = list_numeric_elements(*difference.execution.observations)
    sample = elements[:: len(elements) // _MAX_RETURNED_ELEMENTS + 1]
    differing = [difference.element] if difference.element else sample
    for returned, opaque_inputs in ((differing, False), (differing, True), (differing + sample, True)):
        program = add_main_function(case.program, difference.execution, returned, opaque_inputs=opaque_inputs)
        yield compile_and_compare(Case(program, case.pipeline), target, options)


def _format_results(observations: Sequence[Observation]) -> str:
    return ", ".join(
        format_value(item.value, item.type) for item in observations if item.kind is ObservationKind.RESULT
    )


def _create_complete_verdict(miscompile: Miscompile, target: Target, options: ComparisonOptions) -> Verdict:
    case, difference = miscompile.case, miscompile.difference
    expected, actual = difference.expected, difference.actual
    if (
        difference.actual_observations
        and difference.element
        and difference.element.observation.kind is ObservationKind.RESULT
    ):
        expected, actual = map(_format_results, (difference.execution.observations, difference.actual_observations))
    native_difference = find_native_difference(miscompile, target)
    if native_difference and native_difference.kind > difference.kind:
        actual = f"{native_difference.actual} ({actual})"
    (prefix_outcome,) = target.run_cases([Case(case.program, slice_pipeline(case.pipeline, 0, -1))], output=True)
    before, after = (
        (target.reprint_program(program, generic=False) or program).text
        for program in (prefix_outcome.output or case.program, miscompile.output)
    )
    signature = compute_signature(miscompile, target, options)
    failure = Failure(
        FailureKind.WRONG_RESULT,
        format_dedup_key(case, difference),
        str(signature),
        format_title(signature),
        case.pipeline.passes[-1].name,
        miscompile.outcome.log,
        mismatch=Mismatch(expected, actual, before, after, native_difference is not None),
    )
    return Verdict(case, miscompile.outcome, failure)
