"""Checks by interpretation that an output program refines its source: it has no behavior that the source lacks."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial

from fuzzer.case import Case, Program
from fuzzer.ir.queries import collect_op_names
from fuzzer.ir.scanner import ParseError
from fuzzer.ir.types import FloatType, FunctionType, ShapedType, Type
from fuzzer.oracles.miscompile.calling_conventions import IncompatibleSignature, repeat_call
from fuzzer.oracles.miscompile.exemptions import find_exemptions, find_inexact_ops
from fuzzer.oracles.miscompile.inconclusive import describe_fault, format_reason, get_reason_key, join_reasons
from fuzzer.oracles.miscompile.observations import (
    MAIN,
    ComparisonOptions,
    FunctionExecution,
    Observation,
    ObservationKind,
    Observer,
    get_function_type,
    get_public_symbols,
    observe_program,
)
from fuzzer.semantics.faults import AssertionFailed, DataRace, Fault, UndefinedBehaviour
from fuzzer.semantics.printing import PrintedOutput
from fuzzer.semantics.values import POISON, UNINITIALIZED, Address, Datum, Shaped, format_value, may_equal

LOWERED = "the output is lowered to LLVM"
TOLERATED = "a pass gives up exactness or has a precondition"
UNPARSABLE = "the program cannot be parsed"
PRINTS_DIFFERENTLY = "the output prints in another way"
SIGNATURE_CHANGED = "the entry point is gone or has another signature"
_UNSPECIFIED = "the output depends on a value that MLIR leaves open"
_RACE = "the output has a race that may be harmless"
NORMAL_TERMINATION = "a normal end"
_MAX_DISPLAYED_CHARACTERS = 200


class MismatchKind(IntEnum):
    """Ordered by the likelihood that a native execution reproduces the mismatch. The values are stored."""

    UNDEFINED = 0
    POISON = 1  # Only if the expected value is not zero, since newly allocated memory often is.
    VALUE = 2


@dataclass(frozen=True, slots=True)
class ObservedElement:
    """One scalar of an observation."""

    observation: Observation
    indices: tuple[tuple[int, ...], ...]  # One tuple for each level: a memref of vectors has two.
    type: Type
    value: Datum


@dataclass(frozen=True, slots=True)
class Difference:
    execution: FunctionExecution  # Of the source.
    kind: MismatchKind
    expected: str
    actual: str
    element: ObservedElement | None = None  # The expected element, if the difference is in one.
    actual_observations: tuple[Observation, ...] = ()
    is_textual: bool = False  # The printed text differs in more than the values of scalars.

    @property
    def is_visible_in_main(self) -> bool:
        """Whether the difference is in what `@main` returns or prints."""
        is_in_memory = self.element and self.element.observation.kind in (
            ObservationKind.ARGUMENT,
            ObservationKind.GLOBAL,
        )
        return self.execution.function_name == MAIN and not is_in_memory


type Comparison = Difference | str
"""A difference, an inconclusive reason, or "" if the output refines the source."""


def iter_elements(observation: Observation) -> Iterator[ObservedElement]:
    def iter_nested(value: Datum, type: Type, indices: tuple[tuple[int, ...], ...]) -> Iterator[ObservedElement]:
        if isinstance(value, Shaped) and isinstance(type, ShapedType):
            for point, element in zip(itertools.product(*map(range, value.shape)), value.elements, strict=True):
                yield from iter_nested(element, type.element, (*indices, point))
        else:
            yield ObservedElement(observation, indices, type, value)

    return iter_nested(observation.value, observation.type, ())


def is_number(value: Datum) -> bool:
    return isinstance(value, int | float) and type(value) is not Address


def list_numeric_elements(*observations: Observation) -> list[ObservedElement]:
    return [
        element for observation in observations for element in iter_elements(observation) if is_number(element.value)
    ]


def _is_identical(expected: Datum, actual: Datum) -> bool:
    """A fast path with false negatives. `==` is not sufficient, because 0.0 == -0.0."""
    if type(expected) is Shaped:
        if type(actual) is not Shaped or expected.shape != actual.shape:
            return False
        if expected.elements and type(expected.elements[0]) is int:
            return expected.elements == actual.elements
        return all(map(_is_identical, expected.elements, actual.elements, strict=False))
    if expected is actual or expected is POISON:
        return True
    return is_number(expected) and is_number(actual) and may_equal(expected, actual)


def _format_stdout(execution: FunctionExecution) -> str:
    scalars = tuple((item.value, item.type) for item in execution.observations if item.kind is ObservationKind.PRINT)
    return PrintedOutput(execution.printed_text, scalars).format_text()


def _compare_text(source: FunctionExecution, output: FunctionExecution) -> Difference:
    texts = [_format_stdout(source), _format_stdout(output)]
    common_length = next((index for index, (a, b) in enumerate(itertools.zip_longest(*texts)) if a != b), 0)
    start = max(common_length - _MAX_DISPLAYED_CHARACTERS // 2, 0)
    expected, actual = (f"prints {json.dumps(text[start : start + _MAX_DISPLAYED_CHARACTERS])}" for text in texts)
    return Difference(source, MismatchKind.VALUE, expected, actual, is_textual=True)


def _compare_observations(
    source: FunctionExecution, output: FunctionExecution, expected: Observation, actual: Observation
) -> Iterator[Comparison]:
    unspecified = format_reason(_UNSPECIFIED, f"@{source.function_name}, {expected.label}")
    if isinstance(expected.value, Shaped):
        if actual.value is POISON:
            if list_numeric_elements(expected):
                contents = format_value(expected.value, expected.type)
                yield Difference(source, MismatchKind.UNDEFINED, contents, "poison or freed memory")
            return
        if not isinstance(actual.value, Shaped):
            yield unspecified
            return
        if expected.value.shape != actual.value.shape:
            shapes = [f"a shape of {list(item.value.shape)}" for item in (expected, actual)]
            container = ObservedElement(expected, (), expected.type, expected.value)
            yield Difference(source, MismatchKind.VALUE, shapes[0], shapes[1], container, output.observations)
            return
    for element, actual_element in zip(iter_elements(expected), iter_elements(actual), strict=False):
        if not is_number(element.value) or _is_identical(element.value, actual_element.value):
            continue
        if is_number(actual_element.value):
            kind = MismatchKind.VALUE
        elif actual_element.value is POISON or actual_element.value is UNINITIALIZED:
            kind = MismatchKind.POISON if element.value else MismatchKind.UNDEFINED
        else:
            yield unspecified
            continue
        texts = [format_value(item.value, item.type) for item in (element, actual_element)]
        if expected.kind is ObservationKind.PRINT and len(source.printed_text) < _MAX_DISPLAYED_CHARACTERS // 8:
            texts = [json.dumps(", ".join(_format_stdout(side).splitlines()))[1:-1] for side in (source, output)]
        yield Difference(source, kind, texts[0], texts[1], element, output.observations)
        if kind is MismatchKind.VALUE:
            return


def compare_executions(source: FunctionExecution, output: FunctionExecution) -> Iterator[Comparison]:
    """Compare in a fixed order: termination, results, printed values, arguments, globals, printed text."""
    if source.failed_assertion or output.failed_assertion:
        if not (source.failed_assertion and output.failed_assertion):
            yield Difference(source, MismatchKind.VALUE, _describe_termination(source), _describe_termination(output))
        return
    actual_by_key = {(item.kind, item.identifier): item for item in output.observations}
    is_text_equal = source.printed_text == output.printed_text
    for expected in source.observations:
        actual, is_print = (
            actual_by_key.get((expected.kind, expected.identifier)),
            expected.kind is ObservationKind.PRINT,
        )
        if is_print and not is_text_equal:
            continue
        if actual is None or (actual.type != expected.type and not is_print):
            yield format_reason("a global is gone or has another type", expected.label)
        elif is_print and isinstance(expected.type, FloatType) != isinstance(actual.type, FloatType):
            yield format_reason(PRINTS_DIFFERENTLY, f"@{source.function_name}")
        elif not _is_identical(expected.value, actual.value):
            yield from _compare_observations(source, output, expected, actual)
    if not is_text_equal:
        yield _compare_text(source, output)


def _describe_termination(execution: FunctionExecution) -> str:
    assertion = execution.failed_assertion
    return f"failed assertion {assertion.props.get('msg')}" if assertion else NORMAL_TERMINATION


def merge_comparisons(comparisons: Iterable[Comparison]) -> Comparison:
    """Return the first difference of the highest kind, or else the joined inconclusive reasons."""
    strongest: Difference | None = None
    reasons = []
    for comparison in comparisons:
        if isinstance(comparison, str):
            reasons.append(comparison)
        elif comparison.kind is MismatchKind.VALUE:
            return comparison
        elif strongest is None or comparison.kind > strongest.kind:
            strongest = comparison
    return strongest or (join_reasons(reasons) if any(reasons) else "")


def _compare_call(expected: FunctionExecution, observer: Observer, type: FunctionType, source: Program) -> Comparison:
    """Repeat the source's `expected` call in the output, where the function has `type`."""
    name = expected.function_name
    try:
        actual = repeat_call(expected, observer, type, 40 * expected.fuel_used + 4_000)
    except IncompatibleSignature:
        return format_reason(SIGNATURE_CHANGED, f"@{name}")
    except DataRace:
        return format_reason(_RACE, f"@{name}")
    except UndefinedBehaviour as fault:
        if expected.failed_assertion:  # An op without side effects may be moved above the assertion.
            return ""
        if expected.has_masked_buffers:
            return TOLERATED
        values = ", ".join(
            format_value(item.value, item.type) for item in expected.observations if is_number(item.value)
        )
        description = f"undefined behaviour: {fault.reason}" + (f" in {fault.op.name}" if fault.op else "")
        return Difference(expected, MismatchKind.UNDEFINED, values or "no fault", description)
    except Fault as fault:
        return describe_fault(fault, "output", name)
    if actual.failed_assertion and not expected.failed_assertion:
        message = actual.failed_assertion.props.get("msg")
        if not any(op.name == "cf.assert" and op.props.get("msg") == message for op in source.module.walk()):
            # A check that a pass inserted may be stricter than the interpreter.
            return describe_fault(AssertionFailed(f"inserted check {message}"), "output", name)
    return merge_comparisons(compare_executions(expected, actual))


def _compare_iteration_orders(
    expected: FunctionExecution, source: Program, output: Program, type: FunctionType, options: ComparisonOptions
) -> Difference | None:
    """A new race is a difference only if it changes an observation, since two iterations may store the same value."""
    forward = _compare_call(expected, Observer(output.module, options, is_output=True, order="forward"), type, source)
    if isinstance(forward, Difference):
        return forward
    backward = _compare_call(expected, Observer(output.module, options, is_output=True, order="backward"), type, source)
    if isinstance(backward, Difference):
        actual = f"{backward.actual} if parallel iterations run backwards"
        return replace(backward, kind=MismatchKind.UNDEFINED, actual=actual, actual_observations=())
    return None


def _collect_printed_vector_types(program: Program) -> set[Type]:
    prints = (op for op in program.module.walk() if op.name == "vector.print")
    return {value.type for op in prints for value in op.operands if isinstance(value.type, ShapedType)}


def _compare_calls(source: Program, output: Program, options: ComparisonOptions) -> Iterator[Comparison]:
    observer, functions = (
        Observer(output.module, options, is_output=True),
        get_public_symbols(output.module, "func.func"),
    )
    for expected in observe_program(source, options).executions:
        name = expected.function_name
        if name not in functions:
            yield format_reason(SIGNATURE_CHANGED, f"@{name}")
            continue
        type = get_function_type(functions[name])
        comparison = _compare_call(expected, observer, type, source)
        if isinstance(comparison, str) and comparison.startswith(_RACE):
            comparison = _compare_iteration_orders(expected, source, output, type, options) or comparison
        # Wide-integer emulation prints an integer as the vector of its halves.
        is_textual = isinstance(comparison, Difference) and comparison.is_textual
        if is_textual and _collect_printed_vector_types(output) - _collect_printed_vector_types(source):
            comparison = format_reason(PRINTS_DIFFERENTLY, f"@{name}")
        yield comparison
        if isinstance(comparison, Difference) and name == MAIN and not expected.args:
            return  # The program is already a reproducer of this difference.


def _compare_programs(source: Program, output: Program, options: ComparisonOptions) -> Comparison:
    expected = observe_program(source, options)
    if not expected.executions:
        return expected.inconclusive
    if any(name.startswith("llvm.") for name in collect_op_names(output.module)):
        return LOWERED
    return merge_comparisons(itertools.chain([expected.inconclusive], _compare_calls(source, output, options)))


def compare_with_tolerances(
    case: Case, output: Program, options: ComparisonOptions, compare: Callable[[ComparisonOptions], Comparison]
) -> Comparison:
    """Call `compare`. While it finds a difference, repeat it with the inexact ops, and then with the masked ops."""
    comparison = compare(options)
    if isinstance(comparison, Difference) and (inexact_ops := find_inexact_ops(case, output)):
        options = replace(options, inexact_ops=inexact_ops)
        comparison = compare(options)
    if not isinstance(comparison, Difference) or not (exemptions := find_exemptions(case, output, options.inexact_ops)):
        return comparison
    # An exemption for every op that its pass changes covers any difference that the pass causes.
    if all(exemption.ops for exemption in exemptions):
        masked_ops = frozenset(op for exemption in exemptions for op in exemption.ops or ())
        if isinstance(remaining := compare(replace(options, masked_ops=masked_ops)), Difference):
            return remaining
    return join_reasons(format_reason(TOLERATED, exemption.reason) for exemption in exemptions)


def is_tolerated(comparison: Comparison) -> bool:
    return isinstance(comparison, str) and get_reason_key(comparison) == TOLERATED


def check_refinement(case: Case, output: Program, options: ComparisonOptions) -> Comparison:
    """Interpret the program of `case` and the `output` of its pipeline, and compare their observations."""
    if output is case.program:
        return ""
    try:
        return compare_with_tolerances(case, output, options, partial(_compare_programs, case.program, output))
    except ParseError:
        return UNPARSABLE
