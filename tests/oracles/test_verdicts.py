"""A verdict of "passes" means that everything was compared, and an inconclusive verdict names what was not."""

import pytest

from corpus import lit
from fuzzer.case import Case, ExitKind, Outcome, Pipeline, Program
from fuzzer.execution.classification import TRUNCATED_OUTPUT
from fuzzer.oracles.miscompile import miscompile_oracle, native_comparison
from fuzzer.oracles.miscompile.native_executor import NativeExecutor
from fuzzer.oracles.miscompile.observations import ComparisonOptions, observe_program
from fuzzer.oracles.miscompile.refinement_check import Difference, check_refinement
from fuzzer.targets import open_target


@pytest.fixture(scope="module")
def target(opt22):
    return open_target(opt22)


def make_case(text, passes="cse"):
    return Case(Program(text), Pipeline.parse(f"builtin.module({passes})"))


def confirm_file(path, target):
    text = path.read_text()
    (pipeline,) = lit.find_pipelines(text, target.passes)
    return miscompile_oracle.confirm_case(Case(Program(text), pipeline), target)


def compare_texts(source, output):
    return check_refinement(make_case(source), Program(output), ComparisonOptions(min_trials=24, min_fuel_used=8000))


@pytest.mark.parametrize(
    ("name", "blamed_pass", "expected"),
    [
        ("assert-some-inputs", "canonicalize", "a normal end"),
        ("dynamic-strides", "expand-strided-metadata", None),
        ("entry-not-public", "scf-for-loop-peeling", "21"),
        ("external-call-in-main", "canonicalize", None),
        ("hide-by-comment", "math-expand-ops", "-0.0"),
        ("hide-by-folded-exp", "inline", "1"),
        ("hide-by-transform", "canonicalize", "1"),
        ("later-pass-hides-wrong-result", "scf-for-loop-peeling", "6"),
        ("llvm-in-a-string", "scf-for-loop-peeling", "11"),
        ("lowered-difference-outvoted", "convert-scf-to-cf", "20"),
        ("lowered-print-not-compared", "canonicalize", "( ( 1, 2 ), ( 1, 2 ) )"),
        ("print-memref-call", "canonicalize", "( ( 5, 6, 7 ), ( 5, 6, 7 ), ( 5, 6, 7 ) )"),
        ("printed-string", "scf-for-loop-peeling", 'prints ""'),
        ("transform-script-waived", "transform-interpreter", "4"),
        ("unknown-op-lowered-before-bug", "scf-for-loop-peeling", "2.0"),
    ],
)
def test_a_miscompile_is_reported_and_its_reproducer_replays(name, blamed_pass, expected, cases, target):
    verdict = confirm_file(cases / "verdicts" / f"{name}.mlir", target)
    assert verdict.failure.blamed_pass == blamed_pass
    assert expected in (None, verdict.failure.mismatch.expected)
    assert miscompile_oracle.confirm_case(verdict.case, target).failure.signature == verdict.failure.signature


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("contract-casts-cancel", ""),
        ("isnormal-subnormal", ""),
        ("wide-int-to-float", ""),
        ("empty-is-not-poison", "the output depends on a value that MLIR leaves open: @main, unspecified condition"),
        ("one-function-unjudged", "the source is beyond the interpreter: @scale, argument of type complex<f32>"),
    ],
)
def test_a_case_without_a_proven_miscompile_does_not_fail(name, reason, cases, target):
    verdict = confirm_file(cases / "verdicts" / f"{name}.mlir", target)
    assert (verdict.failure, verdict.inconclusive) == (None, reason)


IDENTITY = "func.func @identity(%x: i32) -> i32 { return %x : i32 }\n"


@pytest.mark.parametrize(
    ("code", "subject"),
    [
        ("func.func private @g()\nfunc.func @f(%c: i1) { scf.if %c { func.call @g() : () -> () }\nreturn }", "@f"),
        (
            "func.func @f(%x: i8) -> i8 { %z = arith.constant 0 : i8\n%r = arith.divui %x, %z : i8\nreturn %r : i8 }",
            "@f",
        ),
        ('func.func @f() { %no = arith.constant false\ncf.assert %no, "no"\nreturn }', "@f, on every input"),
        ("module { func.func @inner() { return } }", "@inner"),
        ("memref.global @table : memref<2xf8E5M2> = dense<1.0>", "global @table"),
        (
            "func.func @f() -> i32 { %n = arith.constant 0x7FC00000 : f32\n%r = arith.bitcast %n : f32 to i32\nreturn %r : i32 }",
            "result 0",
        ),
    ],
)
def test_a_function_that_agrees_does_not_hide_what_was_not_compared(code, subject, target):
    case = make_case(f"{IDENTITY}{code}\nfunc.func @changed() {{ %unused = arith.constant 1 : i8\nreturn }}")
    assert subject in miscompile_oracle.confirm_case(case, target).inconclusive
    campaign_reason = miscompile_oracle.compare_outcome(case, target.run_case(case), target).inconclusive
    assert campaign_reason and "@" not in campaign_reason


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ('vector.print str "a"', 'vector.print str "b"'),
        ('vector.print str "a"\nvector.print %x : i8', 'vector.print %x : i8\nvector.print str "a"'),
        ("vector.print %x : i8", "vector.print %x : i8 punctuation <comma>"),
        ("vector.print %x : i8", "%w = arith.extui %x : i8 to i32\nvector.print %w : i32"),
        ('cf.assert %c, "checked"', ""),
    ],
)
def test_prints_and_assertions_are_compared(source, output):
    texts = [f"func.func @f(%x: i8, %c: i1) {{\n{body}\nreturn }}" for body in (source, output)]
    assert isinstance(compare_texts(*texts), Difference)
    assert compare_texts(texts[0], texts[0]) == ""


PRINTING = r"""
func.func @f(%v: vector<2x2xi8>, %b: vector<2xi1>, %h: vector<f16>, %i: index, %d: f64, %s: f32, %n: bf16) {
  vector.print str "values:\t\22\n"
  vector.print %v : vector<2x2xi8>
  vector.print %b : vector<2xi1> punctuation <comma>
  vector.print %h : vector<f16>
  vector.print %i : index
  vector.print %d : f64
  vector.print %s : f32
  vector.print %n : bf16
  return
}"""


@pytest.mark.parametrize("passes", ["convert-vector-to-scf", "convert-vector-to-scf,convert-scf-to-cf,convert-to-llvm"])
def test_lowered_prints_match_the_source(passes, target):
    verdict = miscompile_oracle.confirm_case(make_case(PRINTING, passes), target)
    assert (verdict.failure, verdict.inconclusive) == (None, "")


def test_the_runtime_format_of_a_printed_memref_is_not_a_difference(cases, target):
    text = (cases / "verdicts" / "print-memref-call.mlir").read_text()
    verdict = miscompile_oracle.confirm_case(make_case(text, "finalize-memref-to-llvm"), target)
    assert (verdict.failure, verdict.inconclusive) == (None, "the program cannot be lowered to LLVM")


def test_a_native_run_compares_every_element_of_a_large_buffer(target):
    text = """
    func.func @f(%m: memref<20x20xi32>, %v: i32) {
      %i = arith.constant INDEX : index
      memref.store %v, %m[%i, %i] : memref<20x20xi32>
      return
    }"""
    source, other = (
        next(
            native_comparison.build_standalone_programs(
                Program(text.replace("INDEX", index)), ComparisonOptions(min_trials=1)
            )
        )
        for index in "12"
    )
    expected = observe_program(source, ComparisonOptions()).main_execution
    same, different = (
        native_comparison.compare_native_result(expected, native)
        for native in NativeExecutor.find_for_target(target).run_programs([source, other])
    )
    assert same == "" and isinstance(different, Difference)


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("%r = arith.addi %offset, %zero : index", "%r = arith.addi %zero, %zero : index"),
        ("%r = arith.addi %strides#1, %zero : index", "%r = arith.constant 1 : index"),
        ("%r = arith.addi %strides#0, %zero : index", "%r = arith.muli %sizes#1, %strides#1 : index"),
        ("%r = arith.addi %sizes#0, %zero : index", "%r = arith.addi %sizes#1, %zero : index"),
        ("%r = arith.addi %sizes#0, %zero : index", "%r = tensor.dim %t, %zero : tensor<?xi8>"),
    ],
)
def test_inputs_vary_offsets_strides_and_extents(source, output):
    type = "memref<?x?xi8, strided<[?, ?], offset: ?>>"
    source, output = (
        f"""func.func @f(%m: {type}, %t: tensor<?xi8>) -> index {{
          %zero = arith.constant 0 : index
          %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
              : {type} -> memref<i8>, index, index, index, index, index
          {body}
          return %r : index
        }}"""
        for body in (source, output)
    )
    assert isinstance(compare_texts(source, output), Difference)


@pytest.mark.parametrize(("op", "is_wrong"), [("addi", True), ("andi", False), ("muli", False)])
def test_an_uninitialized_operand_is_wrong_only_if_it_must_reach_the_result(op, is_wrong):
    source = "func.func @f() -> i8 { %r = arith.constant 0 : i8\nreturn %r : i8 }"
    load = f"%m = memref.alloc() : memref<i8>\n%u = memref.load %m[] : memref<i8>\n%s = arith.{op} %r, %u : i8"
    assert isinstance(compare_texts(source, source.replace("return %r", f"{load}\nreturn %s")), Difference) == is_wrong


def test_an_outcome_without_output_is_inconclusive(target, monkeypatch):
    case, outcome = make_case(IDENTITY), Outcome(ExitKind.OUTPUT, missing_output=TRUNCATED_OUTPUT)
    monkeypatch.setattr(target, "run_case", lambda *args, **kwargs: outcome)
    assert miscompile_oracle.compare_outcome(case, outcome, target).inconclusive == TRUNCATED_OUTPUT
    assert miscompile_oracle.confirm_case(case, target).inconclusive == TRUNCATED_OUTPUT


def test_a_speculated_use_of_a_poison_condition_is_a_miscompile(target):
    """The source prints nothing if %enabled is false. The output branches on `%enabled & poison`, and may print."""
    text = """
    func.func @f(%enabled: i1, %x: i32) {
      %slot = memref.alloca() : memref<i1>
      %flag = memref.load %slot[] : memref<i1>
      scf.if %enabled {
        scf.if %flag { vector.print %x : i32 }
      }
      return
    }"""
    assert miscompile_oracle.confirm_case(make_case(text, "mem2reg"), target).failure is None
    assert (
        miscompile_oracle.confirm_case(make_case(text, "mem2reg,canonicalize"), target).failure.blamed_pass
        == "canonicalize"
    )
