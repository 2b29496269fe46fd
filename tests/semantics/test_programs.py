"""Each paragraph of `programs/*.mlir` ends in a function, under comments of the form `ARGUMENTS => OUTCOME`."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from fuzzer.case import Case, Pipeline, Program
from fuzzer.ir.types import ShapedType
from fuzzer.oracles.miscompile.main_wrapper import add_main_function
from fuzzer.oracles.miscompile.native_comparison import compare_native_result
from fuzzer.oracles.miscompile.native_executor import NativeExecutor
from fuzzer.oracles.miscompile.observations import (
    ComparisonOptions,
    ObservationKind,
    Observer,
    get_function_type,
    get_public_symbols,
    observe_program,
)
from fuzzer.oracles.miscompile.refinement_check import Difference, is_number, iter_elements
from fuzzer.semantics.constants import parse_value
from fuzzer.semantics.faults import Fault, OutOfFuel, UndefinedBehaviour
from fuzzer.semantics.values import format_value
from fuzzer.targets import open_target

PARAGRAPHS = {
    re.findall(r"func\.func @(\w+)", text)[-1]: text
    for path in sorted((Path(__file__).parent / "programs").glob("*.mlir"))
    for text in path.read_text().split("\n\n")
}


def get_rows(name):
    return re.findall(r"^// (.*) => (.*)$", PARAGRAPHS[name], re.MULTILINE)


def call_function(module, name, arguments, recent=True):
    type = get_function_type(get_public_symbols(module, "func.func")[name])
    args = [parse_value(text, input_type) for text, input_type in zip(arguments.split(" | "), type.inputs, strict=True)]
    return Observer(module, ComparisonOptions(has_recent_enums=recent)).call_function(name, type, args, 20_000)


def describe_outcome(module, name, arguments, recent=True):
    try:
        run = call_function(module, name, arguments, recent)
    except OutOfFuel:
        return "out of fuel"
    except Fault as fault:
        return f"{'undefined' if isinstance(fault, UndefinedBehaviour) else 'unsupported'}: {fault.reason}"
    return " | ".join(
        format_value(observation.value, observation.type)
        for observation in run.observations
        if observation.kind is ObservationKind.RESULT
    )


def compile_paragraphs(tool, pipeline=""):
    """Return the tool's output for each paragraph that it accepts."""
    cases = [Case(Program(text), Pipeline.parse(f"builtin.module({pipeline})")) for text in PARAGRAPHS.values()]
    outcomes = open_target(tool).run_cases(cases, output=True)
    return {name: result.output for name, result in zip(PARAGRAPHS, outcomes, strict=True) if result.output}


@pytest.fixture(scope="module")
def generic(opt22):
    return compile_paragraphs(opt22)


@pytest.mark.parametrize("name", PARAGRAPHS)
def test_outcome(generic, name):
    assert get_rows(name)
    for arguments, expected in get_rows(name):
        assert describe_outcome(generic[name].module, name, arguments) == expected, arguments


def test_mlir_19_generic_forms_give_the_same_outcomes(opt19):
    programs = compile_paragraphs(opt19)
    assert len(programs) > len(PARAGRAPHS) * 0.8
    for name, program in programs.items():
        for arguments, expected in get_rows(name):
            assert describe_outcome(program.module, name, arguments, recent=False) == expected, name


@pytest.mark.parametrize(
    "pipeline",
    [
        "one-shot-bufferize,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf",
        "func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor),linalg-generalize-named-ops",
        "func.func(lower-vector-mask,lower-vector-multi-reduction,convert-vector-to-scf)",
    ],
)
def test_lowered_programs_give_the_same_outcomes(opt22, generic, pipeline):
    changed = {
        name: program
        for name, program in compile_paragraphs(opt22, pipeline).items()
        if program.text != generic[name].text
    }
    defined = [(name, *row) for name in changed for row in get_rows(name) if not re.search("poison|un|fuel", row[1])]
    assert len(defined) >= 3
    for name, arguments, expected in defined:
        assert describe_outcome(changed[name].module, name, arguments) == expected, name


def test_mlir_runner_gives_the_same_values(opt22, generic):
    runner = NativeExecutor.find_for_target(open_target(opt22))
    if runner is None:
        pytest.skip("mlir-runner is not installed")
    programs = []
    for name, program in generic.items():
        for arguments, expected in get_rows(name):
            if not re.match("undefined|unsupported|out of fuel", expected) and "poison" not in arguments:
                run = call_function(program.module, name, arguments)
                numbers = [
                    cell
                    for observation in run.observations
                    for cell in iter_elements(observation)
                    if is_number(cell.value)
                ]
                scalars = [cell for cell in numbers if not isinstance(cell.type, ShapedType)]
                programs.append((name, add_main_function(program, run, scalars, opaque_inputs=True)))
    natives = runner.run_programs([program for _, program in programs])
    runs = [observe_program(program, ComparisonOptions()).executions[0] for _, program in programs]
    comparisons = [
        (name, compare_native_result(run, native))
        for (name, _), run, native in zip(programs, runs, natives, strict=True)
    ]
    # MLIR lowers a rounding mode to an assumption about the floating-point environment, which nothing sets.
    assert {name for name, comparison in comparisons if isinstance(comparison, Difference)} <= {"rounding_modes"}
    assert sum(comparison == "" for _, comparison in comparisons) > len(comparisons) * 0.8
    corrupted = replace(natives[0], results=(0, *natives[0].results[1:]))
    assert isinstance(compare_native_result(runs[0], corrupted), Difference), "a wrong value must be detected"
