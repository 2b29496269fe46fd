"""The refinement relation, on handwritten pairs of programs and on the output of correct passes."""

import pytest

from fuzzer.case import Case, Pipeline, Program
from fuzzer.oracles.miscompile import miscompile_oracle
from fuzzer.oracles.miscompile.inconclusive import get_reason_key
from fuzzer.oracles.miscompile.observations import ComparisonOptions
from fuzzer.oracles.miscompile.refinement_check import TOLERATED, Difference, check_refinement
from fuzzer.targets import open_target


def classify_output(source, output, passes="cse"):
    comparison = check_refinement(
        Case(Program(source), Pipeline.parse(f"builtin.module({passes})")),
        Program(output),
        ComparisonOptions(min_fuel_used=8000),
    )
    return "differs" if isinstance(comparison, Difference) else get_reason_key(comparison) or "refines"


def make_function(body, type):
    return f"func.func @f(%a: {type}, %b: {type}, %c: {type}) -> {type} {{\n{body.replace('T', type)}\nreturn %r : {type}\n}}"


LEFT_ASSOCIATED = "%s = arith.addf %a, %b {0} : T\n%r = arith.addf %s, %c {0} : T"
RIGHT_ASSOCIATED = "%s = arith.addf %b, %c : T\n%r = arith.addf %a, %s : T"
F16_ROUND_TRIP = "%h = arith.truncf %a : T to f16\n%w = arith.extf %h : f16 to T\n"
FIRST_ARGUMENT = "%r = arith.andi %a, %a : T"


@pytest.mark.parametrize(
    ("type", "source", "output", "verdict"),
    [
        ("i8", "%r = arith.addi %a, %b : T", "%r = arith.addi %b, %a : T", "refines"),
        ("i8", "%r = arith.addi %a, %b : T", "%r = arith.ori %a, %b : T", "differs"),
        ("i8", "%r = arith.muli %a, %b overflow<nsw> : T", "%r = arith.muli %a, %b : T", "refines"),
        ("i8", "%r = arith.muli %a, %b : T", "%r = arith.muli %a, %b overflow<nsw> : T", "differs"),
        ("i8", "%r = ub.poison : T", FIRST_ARGUMENT, "refines"),
        ("i8", FIRST_ARGUMENT, "%z = arith.constant 0 : T\n%q = arith.divui %a, %z : T\n" + FIRST_ARGUMENT, "differs"),
        (
            "i8",
            "%z = arith.constant 0 : T\n%r = arith.divui %a, %z : T",
            FIRST_ARGUMENT,
            "the source has undefined behaviour",
        ),
        (
            "i8",
            FIRST_ARGUMENT,
            '%r = "other.op"(%a) : (T) -> T',
            "the output has an op of other that the interpreter lacks",
        ),
        ("f32", "%r = arith.constant 0.0 : T", "%r = arith.constant -0.0 : T", "differs"),
        ("f32", "%r = arith.constant 0x7FC00000 : T", "%r = arith.constant 0xFFC00001 : T", "refines"),
        ("f32", LEFT_ASSOCIATED.format(""), RIGHT_ASSOCIATED, "differs"),
        ("f32", LEFT_ASSOCIATED.format("fastmath<reassoc>"), RIGHT_ASSOCIATED, "refines"),
        ("f32", LEFT_ASSOCIATED.format("fastmath<reassoc>"), "%r = arith.addf %a, %b : T", "differs"),
        ("f32", "%x = arith.constant 1.0 : T\n%r = math.exp %x : T", "%r = arith.constant 2.7182822 : T", "refines"),
        ("f32", "%x = arith.constant 1.0 : T\n%r = math.exp %x : T", "%r = arith.constant 2.73 : T", "differs"),
        ("f32", "%r = arith.negf %a : T", F16_ROUND_TRIP + "%r = arith.negf %w : T", TOLERATED),
        ("f32", F16_ROUND_TRIP + "%r = arith.negf %w : T", F16_ROUND_TRIP + "%r = arith.negf %a : T", "differs"),
        ("f32", "%r = math.round %a : T", "%r = math.roundeven %a : T", "differs"),
    ],
)
def test_an_output_must_refine_its_source(type, source, output, verdict):
    assert classify_output(make_function(source, type), make_function(output, type)) == verdict


SIDE_EFFECT_TEMPLATE = """
memref.global {visibility} @g : memref<i32> = dense<0>
func.func @f(%m: memref<?xi32>, %v: i32) {{
  %index = arith.constant 0 : index
  %g = memref.get_global @g : memref<i32>
  {effect}
  return
}}
"""


@pytest.mark.parametrize(
    ("visibility", "effect", "verdict"),
    [
        ("", "memref.store %v, %m[%index] : memref<?xi32>", "differs"),
        ("", "memref.store %v, %g[] : memref<i32>", "differs"),
        ('"private"', "memref.store %v, %g[] : memref<i32>", "refines"),
        ("", "vector.print %v : i32", "differs"),
        ("", "memref.dealloc %m : memref<?xi32>", "refines"),
    ],
)
def test_an_effect_may_be_dropped_only_if_it_is_unobservable(visibility, effect, verdict):
    source, output = (SIDE_EFFECT_TEMPLATE.format(visibility=visibility, effect=op) for op in (effect, ""))
    assert classify_output(source, output) == verdict


TENSORS = """
func.func @f(%t: tensor<4xi64>, %v: i64) -> (tensor<4xi64>, i64) {
  %index = arith.constant 1 : index
  %old = tensor.extract %t[%index] : tensor<4xi64>
  %r = tensor.insert %v into %t[%index] : tensor<4xi64>
  return %r, %old : tensor<4xi64>, i64
}
"""
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}"
PRODUCT = make_function("%p = arith.muli %a, %b : T\n%r = arith.subi %p, %c : T", "i64")


@pytest.mark.parametrize(
    ("source", "passes", "mutation"),
    [
        (TENSORS, "one-shot-bufferize{bufferize-function-boundaries}", ("value = 1 : index", "value = 2 : index")),
        (
            TENSORS,
            f"{BUFFERIZE},buffer-results-to-out-params{{modify-public-functions}}",
            ("= 1 : index", "= 2 : index"),
        ),
        (PRODUCT, "arith-emulate-wide-int", ("arith.subi", "arith.addi")),
    ],
)
def test_a_function_with_a_changed_signature_is_compared(source, passes, mutation, opt22):
    case = Case(Program(source), Pipeline.parse(f"builtin.module({passes})"))
    output = open_target(opt22).run_case(case).output.text
    assert classify_output(source, output, passes) == "refines"
    assert classify_output(source, output.replace(*mutation), passes) == "differs"


@pytest.mark.parametrize(
    ("source", "output", "verdict"),
    [
        ("%r = math.sin %a : T", "%s = arith.mulf %a, %a : T\n%r = arith.subf %a, %s : T", TOLERATED),
        ("%r = math.sin %a : T", "%r = math.cos %a : T", "differs"),
        ("%r = math.ceil %a : T", "%r = arith.addf %a, %a : T", "differs"),
    ],
)
def test_any_pass_may_approximate_a_transcendental_function(source, output, verdict):
    assert classify_output(make_function(source, "f32"), make_function(output, "f32"), "my-pass") == verdict


GUARDED_EXTRACT = """
func.func @f(%t: tensor<4xi32>, %n: index, %v: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %out_of_bounds = arith.constant 9 : index
  %r = scf.for %i = %zero to %zero step %one iter_args(%x = %v) -> i32 {
    %e = tensor.extract %t[%out_of_bounds] : tensor<4xi32>
    scf.yield %e : i32
  }
  return %r : i32
}
"""


@pytest.mark.parametrize(
    ("source", "passes", "reason"),
    [
        (GUARDED_EXTRACT, "loop-invariant-code-motion", ""),
        (make_function("%r = math.exp2 %a : T", "f32"), "math-expand-ops", ""),
        (make_function("%r = math.rsqrt %a : T", "f32"), "math-expand-ops", ""),
        (make_function("%r = math.exp2 %a : T", "bf16"), "math-expand-ops", TOLERATED),
        (make_function("%r = math.sinh %a : T", "f32"), "math-expand-ops", TOLERATED),
        (make_function("%p = ub.poison : T\n%r = arith.addi %a, %p : T", "i32"), "canonicalize", ""),
        (PRODUCT, "convert-to-llvm", ""),
        (PRODUCT, "symbol-privatize,symbol-dce", "the entry point is gone or has another signature"),
        (PRODUCT.replace("func.func", "func.func private"), "cse", ""),
        ("func.func private @declared()", "cse", "there is no public function"),
        (
            "func.func @f(%a: !emitc.size_t) { return }",
            "cse",
            "the source is beyond the interpreter",
        ),
    ],
)
def test_a_correct_pass_does_not_fail(source, passes, reason, opt22):
    verdict = miscompile_oracle.confirm_case(
        Case(Program(source), Pipeline.parse(f"builtin.module({passes})")), open_target(opt22)
    )
    assert (verdict.failure, get_reason_key(verdict.inconclusive)) == (None, reason)


@pytest.mark.parametrize(
    ("stored", "verdict"), [("%i", "differs"), ("%v", "the output has a race that may be harmless")]
)
def test_a_new_race_is_a_difference_only_if_it_can_change_a_value(stored, verdict):
    text = "func.func @f(%m: memref<index>, %v: index) {{ {} {{ affine.store {}, %m[] : memref<index> }}\nreturn }}"
    loops = ("affine.for %i = 0 to 4", "affine.parallel (%i) = (0) to (4)")
    assert classify_output(*(text.format(loop, stored) for loop in loops)) == verdict
