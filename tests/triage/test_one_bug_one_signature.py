import re

import pytest

from corpus.inputs import load_file
from fuzzer.case import Case, ExitKind, FailureKind, Outcome, Pass, Pipeline, Program
from fuzzer.execution.invalid_output import is_verifier_error
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import open_target
from fuzzer.triage.comparisons import is_same_failure_in_prefix
from fuzzer.triage.failure_info import parse_failure
from fuzzer.triage.signature import Signature, describe_failure
from fuzzer.triage.verifier_errors import get_violated_rule

STEP_ZERO = "func.func @f() { affine.for %i = 1 to 9 step 0 { }\n return }"
HOLDS_I0 = 'memref.global "public" @g : memref<i0> = dense<0>'
MAKES_I0 = "func.func @f(%x: tensor<i0>) -> tensor<i0> { %0 = math.ctlz %x : tensor<i0>\n return %0 : tensor<i0> }"


@pytest.mark.parametrize(
    "triggers",
    [
        [(STEP_ZERO, "affine-loop-unroll"), (STEP_ZERO, "affine-loop-tile")],
        [(HOLDS_I0, "cse"), (MAKES_I0, "math-expand-ops")],
    ],
    ids=["two callers of a division", "a constant that cannot be printed"],
)
def test_a_bug_that_several_passes_reach_has_one_signature(opt22, triggers):
    target = open_target(opt22)
    cases = [Case(Program(text), Pipeline((target.anchor_pass(Pass(name)),))) for text, name in triggers]
    assert len({Oracle(target).confirm(case).failure.signature for case in cases}) == 1


def test_a_reported_freed_value_has_the_signature_of_a_verifier_crash():
    report = Outcome(ExitKind.INVALID_OUTPUT, log="in.mlir:3:5: error: operation's operand is unlinked\n")
    assert describe_failure(parse_failure(report), blamed_pass="my-pass").signature == "crash|broken IR|my-pass"


def create_case(target, text, name):
    return Case(Program(text), Pipeline((target.anchor_pass(Pass(name)),)))


BAD_ARRAY = "!spirv.array<3 x !spirv.array<1 x i8, stride=4>>"
IF_INSIDE = "func.func @f(%c: i1) {{ {} {{ scf.if %c {{ func.call @f(%c) : (i1) -> () }}\n }}\n return }}"
MATVEC = """func.func @f(%a: memref<1x1xi32>, %b: memref<1xi32>) {
  linalg.matvec ins(%a, %b : memref<1x1xi32>, memref<1xi32>) outs(%b : memref<1xi32>)
  return
}"""
CAST_OF_A_RESOURCE = """func.func @f() -> tensor<1xf32> {
  %c = arith.constant dense_resource<__elided__> : tensor<1xi32>
  %0 = tosa.cast %c : (tensor<1xi32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}"""


@pytest.mark.parametrize(
    "triggers",
    [
        [
            (f'spirv.func @f({BAD_ARRAY}) "None"', "convert-spirv-to-llvm"),
            (f"spirv.GlobalVariable @v : !spirv.ptr<{BAD_ARRAY}, Input>", "convert-spirv-to-llvm"),
        ],
        [(IF_INSIDE.format(outer), "convert-scf-to-cf") for outer in ("affine.for %i = 0 to 2", "memref.alloca_scope")],
        [(MATVEC, "convert-arith-to-llvm"), (MATVEC, "convert-arith-to-emitc")],
        [(CAST_OF_A_RESOURCE, "canonicalize"), (CAST_OF_A_RESOURCE, "outline-shape-computation")],
    ],
    ids=[
        "a type rule",
        "two enclosing ops",
        "two partial conversions",
        "a fold hook that leaves a message and no stack",
    ],
)
def test_a_bug_in_shared_code_has_one_signature(opt22, triggers):
    target = open_target(opt22)
    assert len({Oracle(target).confirm(create_case(target, *trigger)).failure.signature for trigger in triggers}) == 1


def test_an_invalid_op_that_a_conversion_created_is_attributed_to_it(opt22):
    target = open_target(opt22)
    text = "func.func @f(%x: vector<1xf32>, %n: vector<1xi32>) {\n%0 = math.fpowi %x, %n : vector<1xf32>, vector<1xi32>\nreturn }"
    failure = Oracle(target).confirm(create_case(target, text, "convert-math-to-llvm")).failure
    assert failure.signature.split("|")[:2] == ["invalid-output", "convert-math-to-llvm"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            "'a.x' op type 'i8' doesn't match 'i1'",
            "'a.y' op type 'memref<?xf32, strided<[1], offset: ?>>' doesn't match 'f32'",
        ),
        (
            "'a.x' op 'f' does not reference a symbol in the current scope",
            "'a.y' op 'g' does not reference a valid global",
        ),
        ("'a.x' op container 'kernel' is undefined", "'a.x' op container 'kernel_0' is undefined"),
        ("'a.x' op result below 0 in (d0) -> (d0 - 1)", "'a.x' op result below 0 in (d0, d1) -> (d1 - d0)"),
    ],
)
def test_program_specific_parts_of_a_verifier_message_are_ignored(first, second):
    assert (
        get_violated_rule(f"error: {first}\n")
        == get_violated_rule(f"error: {second}\n")
        != get_violated_rule("error: 'a.x' op is odd\n")
    )


def test_reordered_pass_diagnostics_are_not_invalid_output():
    first, second = (f"in.mlir:1:1: error: 'a.{name}' op is still here\n" for name in "xy")
    assert not is_verifier_error(first + second, Outcome(ExitKind.DECLINED, log=second + first))
    assert is_verifier_error(first, Outcome(ExitKind.DECLINED, log="in.mlir:1:1: error: a later pass gives up\n"))


def test_a_pattern_that_prints_a_null_op_is_not_classified_as_broken_ir(opt22):
    text = """func.func @f(%s: !shard.sharding) {
      %0:2 = shard.shard_shape dims = [] sharding = %s device = [] : index, index
      return
    }"""
    target = open_target(opt22)
    failure = Oracle(target).confirm(create_case(target, text, "convert-shard-to-mpi")).failure
    assert failure.title.startswith("SIGSEGV in") and "ShardShape" in failure.signature


def create_crash(*frames, message=""):
    lines = [
        f"{n}  libCompiler.so 0x00007f0000001{offset:03x} {name}".rstrip() for n, (offset, name) in enumerate(frames)
    ]
    header = "Stack dump:\nStack dump without symbol names (ensure you have llvm-symbolizer in your PATH):\n"
    return parse_failure(Outcome(ExitKind.CRASHED, log=f"{message}{header}" + "\n".join(lines) + "\n"))


def test_an_exported_name_in_an_outer_frame_does_not_merge_keys():
    shared_frames, bottom = (
        [(offset, "") for offset in range(5)],
        [*((0x80 + n, "") for n in range(9)), (0xFF, "run + 8")],
    )
    first, second = (create_crash(*shared_frames, (caller, ""), *bottom) for caller in (0x10, 0x20))
    assert first.stack.frames[-1].name == "run" and first.symptom_key != second.symptom_key


def test_a_long_list_of_ops_in_a_message_does_not_count():
    messages = (f"LLVM ERROR: new ops: {{{', '.join(['a.op'] * count)}}}, and so on\n" for count in (1, 200))
    assert {create_crash((1, "f() + 8"), message=message).message for message in messages} == {
        "fatal error: new ops: _, and so on"
    }


def test_an_unsymbolized_printer_crash_in_a_prefix_is_a_different_failure():
    in_pass, in_printer = (create_crash(*((start + n, "") for n in range(9))) for start in (0x10, 0x40))
    assert is_same_failure_in_prefix(in_pass, in_pass) and not is_same_failure_in_prefix(in_printer, in_pass)


def get_invalid_output_signature(op, source_op, rule):
    location = "in.mlir:2:3"
    log = f"{location}: error: '{op}' op {rule}\n  {source_op} %0\n  ^\n{location}: note: see current operation: \"{op}\"(%0)\n"
    return describe_failure(parse_failure(Outcome(ExitKind.INVALID_OUTPUT, log=log)), blamed_pass="widen").signature


def test_type_errors_in_unhandled_input_ops_have_one_signature():
    expected = get_invalid_output_signature("a.x", "a.x", "element types do not match")
    assert expected == get_invalid_output_signature("b.y", "b.y", "requires the same type for all operands")
    assert expected != get_invalid_output_signature("a.x", "a.x", "expects a region")
    assert expected != get_invalid_output_signature("a.x", "a.replaced", "element types do not match")


def get_signatures(paths):
    inputs = [load_file(str(path)).inputs[0] for path in paths]
    return {Oracle(loaded.target).examine_cases(loaded.cases)[0].failure.signature for loaded in inputs}


@pytest.mark.parametrize("names", [["cmpf-a", "cmpf-b"], ["for-to-gpu-a", "for-to-gpu-b"], ["unstable-signature"] * 2])
def test_the_variants_of_a_memory_error_have_one_signature(opt22, cases, names):
    assert len(get_signatures(cases / "duplicates" / f"{name}.mlir" for name in names)) == 1


@pytest.mark.parametrize("location", ["", ' loc("name")', " loc(unknown)", ' loc(fused["a", "b.py":1:2])'])
def test_locations_do_not_change_a_signature(opt22, cases, tmp_path, location):
    original, edited = cases / "duplicates" / "loc-changes-id.mlir", tmp_path / "edited.mlir"
    edited.write_text(re.sub(r" loc\(.*?\)", location, original.read_text()))
    assert len(get_signatures([original, edited])) == 1


@pytest.mark.parametrize("frames", [[], [(0x1E6, "")], [(0x1E6, ""), (0xB68, "")]])
def test_a_corrupt_stack_has_one_signature_however_much_of_it_is_printed(frames):
    assert (
        describe_failure(create_crash(*frames, message="no iterator\n"), blamed_pass="cse").signature
        == "crash|no iterator|cse"
    )


@pytest.mark.parametrize(
    ("text", "kind", "cause", "details"),
    [
        ("wrong-result:cse", FailureKind.WRONG_RESULT, "cse", ()),
        ("wrong-result:canonicalize:a.x,a.y", FailureKind.WRONG_RESULT, "canonicalize", ("a.x", "a.y")),
        ("invalid-output|cse|llvm: null operand", FailureKind.INVALID_OUTPUT, "cse", ("llvm: null operand",)),
        ("crash|broken IR|cse", FailureKind.CRASH, "broken IR", ("cse",)),
        ("crash|assertion: a || (b | c)|f", FailureKind.CRASH, "", ("assertion: a || (b | c)", "f")),
        ("hang", FailureKind.HANG, "", ()),
    ],
)
def test_signature_text_round_trips(text, kind, cause, details):
    assert Signature.parse(text) == Signature(kind, cause, details)
    assert str(Signature(kind, cause, details)) == text
