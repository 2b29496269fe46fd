"""Compares output in the LLVM dialect, which the interpreter does not support, by executing it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from fuzzer.case import Case, Program
from fuzzer.ir.types import ShapedType
from fuzzer.oracles.miscompile.main_wrapper import add_main_function
from fuzzer.oracles.miscompile.native_executor import CRASHED, NativeExecutor, NativeResult
from fuzzer.oracles.miscompile.observations import (
    ComparisonOptions,
    FunctionExecution,
    Observation,
    ObservationKind,
    ObservedExecutions,
    observe_prints,
    observe_program,
)
from fuzzer.oracles.miscompile.op_diff import count_op_names, drop_boilerplate
from fuzzer.oracles.miscompile.refinement_check import (
    NORMAL_TERMINATION,
    PRINTS_DIFFERENTLY,
    SIGNATURE_CHANGED,
    TOLERATED,
    Comparison,
    Difference,
    MismatchKind,
    ObservedElement,
    compare_executions,
    compare_with_tolerances,
    list_numeric_elements,
    merge_comparisons,
)
from fuzzer.semantics.values import Shaped
from fuzzer.targets.profiles.mlir_lowering import splits_printed_integers

_MAX_RESULTS = 96
_CODEGEN_AT_FAULT = "the output runs right once LLVM optimizes it"
_LOWERING_AT_FAULT = "the rest of the lowering may be at fault"


def build_standalone_programs(program: Program, options: ComparisonOptions) -> Iterator[Program]:
    """For each input on which `program` is defined, yield a standalone program that exposes every observation.

    Its `@main` returns up to `_MAX_RESULTS` scalars, and prints the observations that do not fit.
    """
    for execution in observe_program(program, options).executions:
        returned: list[ObservedElement] = []
        printed: list[Observation] = []
        for observation in (item for item in execution.observations if item.kind is not ObservationKind.PRINT):
            type, value, elements = observation.type, observation.value, list_numeric_elements(observation)
            if isinstance(value, Shaped) and elements and len(returned) + len(elements) > _MAX_RESULTS:
                printed.append(observation)
                continue
            returned += elements
            has_dynamic_shape = isinstance(type, ShapedType) and type.size is None and isinstance(value, Shaped)
            if has_dynamic_shape and observation.kind is ObservationKind.RESULT:
                returned.append(ObservedElement(observation, (), type, value))
        yield add_main_function(program, execution, returned, opaque_inputs=True, printed=printed)


def is_covered_by_main(expected: ObservedExecutions) -> bool:
    """Whether a native execution of `@main` exposes every observation in `expected`."""
    return len(expected.executions) == 1 and all(
        item.kind is not ObservationKind.GLOBAL for item in expected.executions[0].observations
    )


def compare_native_result(expected: FunctionExecution, native: NativeResult) -> Comparison:
    """`expected` is the interpretation of the `@main` of a standalone program."""
    if native == CRASHED:
        crash = Difference(expected, MismatchKind.UNDEFINED, NORMAL_TERMINATION, "a crash or a hang")
        return "" if expected.failed_assertion else crash
    if isinstance(native, str):
        return native
    if len(native.results) != len(expected.type.results):
        return SIGNATURE_CHANGED
    visible = tuple(item for item in expected.observations if item.kind is not ObservationKind.GLOBAL)
    expected_results = (item for item in visible if item.kind is ObservationKind.RESULT)
    results = (replace(item, value=value) for item, value in zip(expected_results, native.results, strict=False))
    observations = (*results, *observe_prints(native.printed))
    actual = replace(expected, observations=observations, printed_text=native.printed.text, failed_assertion=None)
    return merge_comparisons(compare_executions(replace(expected, observations=visible), actual))


def _compare_main(source: Program, output: Program, native: NativeResult, options: ComparisonOptions) -> Comparison:
    expected = observe_program(source, options)
    if not expected.main_execution:
        return expected.inconclusive
    # A mask does not apply to native code, and a crash cannot be attributed to a value.
    if options.masked_ops and (native == CRASHED or not options.masked_ops.isdisjoint(output.module.walk())):
        return TOLERATED
    return compare_native_result(expected.main_execution, native)


def compare_outputs(
    pairs: Sequence[tuple[Case, Program]], executor: NativeExecutor, options: ComparisonOptions
) -> list[Comparison]:
    """Compare standalone cases with their outputs. Each of the three stages is one batch."""
    comparisons: list[Comparison] = []
    for (case, output), native in zip(pairs, executor.run_programs([output for _, output in pairs]), strict=True):
        compare = partial(_compare_main, case.program, output, native)
        comparison = compare_with_tolerances(case, output, options, compare)
        if isinstance(comparison, Difference) and comparison.is_textual and splits_printed_integers(case.pipeline):
            comparison = PRINTS_DIFFERENTLY
        comparisons.append(comparison)
    # If the executor's lowering had ops left to convert and also miscompiles the source, it may be at fault.
    suspects = {
        index: comparison.execution
        for index, comparison in enumerate(comparisons)
        if isinstance(comparison, Difference)
        and (comparison.kind is not MismatchKind.VALUE or drop_boilerplate(count_op_names(pairs[index][1])))
    }
    for index, native in zip(
        suspects, executor.run_programs([pairs[index][0].program for index in suspects]), strict=True
    ):
        if compare_native_result(suspects[index], native):
            comparisons[index] = _LOWERING_AT_FAULT
    # A bug in LLVM's code generator rarely affects both of its instruction selectors.
    suspects = {index: item.execution for index, item in enumerate(comparisons) if isinstance(item, Difference)}
    optimized = replace(executor, optimization_flag="--O2").run_programs([pairs[index][1] for index in suspects])
    for index, native in zip(suspects, optimized, strict=True):
        if not compare_native_result(suspects[index], native):
            comparisons[index] = _CODEGEN_AT_FAULT
    return comparisons
