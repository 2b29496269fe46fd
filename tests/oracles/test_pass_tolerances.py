"""A tolerance covers the values that depend on the ops that it selects, and no others."""

import pytest

from fuzzer.case import Case, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.oracles.miscompile import miscompile_oracle, pass_tolerances
from fuzzer.oracles.miscompile.observations import ComparisonOptions
from fuzzer.oracles.miscompile.pass_tolerances import register_tolerance
from fuzzer.oracles.miscompile.refinement_check import Difference, check_refinement, is_tolerated
from fuzzer.targets import open_target

TEMPLATE = """
func.func @f(%a: {type}, %b: {type}, %c: i1, %n: i64) -> ({type}, i64) {{
  {covered}
  %unrelated = arith.{unrelated} %n, %n : i64
  return %r, %unrelated : {type}, i64
}}"""
SUM, DIFFERENCE = "%r = arith.addf %a, %b : T", "%r = arith.subf %a, %b : T"
INTEGER_SUM, INTEGER_DIFFERENCE = "%r = arith.addi %a, %b : T", "%r = arith.subi %a, %b : T"


def compare_texts(source, output, passes):
    case = Case(Program(source), Pipeline.parse(f"builtin.module({passes})"))
    return check_refinement(case, Program(output), ComparisonOptions(min_fuel_used=8000))


def make_function(body, type, unrelated="addi"):
    return TEMPLATE.format(type=type, covered=body.replace("T", type), unrelated=unrelated)


@pytest.mark.parametrize(
    ("passes", "type", "source", "output"),
    [
        ("convert-index-to-llvm{index-bitwidth=32}", "index", INTEGER_SUM, INTEGER_DIFFERENCE),
        ("convert-arith-to-spirv", "i8", INTEGER_SUM, INTEGER_DIFFERENCE),
        ("my-demote-f64-to-f32", "f64", SUM, DIFFERENCE),
        ("my-convert-bf16-arith-to-f32", "bf16", SUM, DIFFERENCE),
        ("my-fast-math", "f32", SUM, DIFFERENCE),
        ("select-rewrite", "f32", "%r = arith.select %c, %a, %b : T", SUM),
        ("math-expand-ops", "f32", "%r = math.tanh %a : T", "%r = math.exp %a : T"),
        ("my-pass", "f32", "%r = math.sin %a : T", SUM),
        ("my-pass", "f32", "%r = math.absf %a : T", "%h = arith.truncf %a : T to f16\n%r = arith.extf %h : f16 to T"),
    ],
)
def test_a_tolerance_does_not_cover_an_unrelated_result(passes, type, source, output):
    source = make_function(source, type)
    assert is_tolerated(compare_texts(source, make_function(output, type), passes))
    assert compare_texts(source, make_function(output, type, "muli"), passes).element.observation.identifier == 1


@pytest.mark.parametrize(
    ("passes", "type"),
    [
        ("convert-index-to-llvm{index-bitwidth=64}", "index"),
        ("convert-index-to-llvm{index-bitwidth=0}", "index"),
        ("convert-index-to-llvm{index-bitwidth=32}", "i32"),
        ("my-breakfast-to-llvm", "i32"),
        ("my-demote-f64-to-f32", "i32"),
    ],
)
def test_a_tolerance_requires_its_option_and_its_type(passes, type):
    texts = (make_function(body, type) for body in (INTEGER_SUM, INTEGER_DIFFERENCE))
    assert isinstance(compare_texts(*texts, passes), Difference)


REDUCTION = """
func.func @f(%m: memref<8xf32>, %a: f32, %b: f32, %c: f32) -> (f32, f32) {{
  %total = affine.for %i = 0 to 8 iter_args(%sum = %a) -> f32 {{
    %x = affine.load %m[{index}] : memref<8xf32>
    %next = arith.addf %sum, %x : f32
    affine.yield %next : f32
  }}
  %partial = arith.mulf {first} : f32
  %product = arith.mulf %partial, {second} : f32
  return %total, %product : f32, f32
}}"""


def test_a_rounding_tolerance_covers_only_the_reduction():
    source = REDUCTION.format(index="%i", first="%a, %b", second="%c")
    reversed_sum = REDUCTION.format(index="7 - %i", first="%a, %b", second="%c")
    reassociated_product = REDUCTION.format(index="%i", first="%b, %c", second="%a")
    enabled = "affine-parallelize{parallel-reductions}"
    assert not isinstance(compare_texts(source, reversed_sum, enabled), Difference)
    assert isinstance(compare_texts(source, reversed_sum, "affine-parallelize{parallel-reductions=false}"), Difference)
    assert isinstance(compare_texts(source, reassociated_product, enabled), Difference)


ALIASING = """
func.func private @update(%a: memref<i32>, %b: memref<i32>, %v: i32) -> i32 {{
  memref.store %v, %a[] : memref<i32>
  %r = memref.load %b[] : memref<i32>
  return %r : i32
}}
func.func @f(%m: memref<i32>, %v: i32) -> (i32, i32) {{
  %r = func.call @update(%m, %m, %v) : (memref<i32>, memref<i32>, i32) -> i32
  %unrelated = arith.{unrelated} %v, %v : i32
  return %r, %unrelated : i32, i32
}}"""


def test_aliased_arguments_cover_only_the_values_read_from_them():
    source = ALIASING.format(unrelated="addi")
    stale_load = source.replace("memref.store %v, %a[] : memref<i32>", "")
    assert is_tolerated(compare_texts(source, stale_load, "affine-scalrep"))
    assert isinstance(compare_texts(source, stale_load.replace("addi", "muli"), "affine-scalrep"), Difference)


SCRIPT = """
"transform.named_sequence"() <{{sym_name = "__transform_main"}}> ({{
  "transform.{}"() : () -> ()
  "transform.yield"() : () -> ()
}}) : () -> ()"""


@pytest.mark.parametrize(
    ("script", "covers_loop", "covers_rest"),
    [(SCRIPT.format("apply_cse"), False, False), (SCRIPT.format("loop.fuse_sibling"), True, False), ("", True, True)],
)
def test_a_transform_script_covers_only_the_payload_of_unchecked_transforms(script, covers_loop, covers_rest):
    source = REDUCTION.format(index="%i", first="%a, %b", second="%c").replace("memref<8xf32>", "tensor<8xf32>")
    source = source.replace("affine.load", "tensor.extract") + script
    outputs = (source.replace("arith.addf", "arith.subf"), source.replace("arith.mulf", "arith.divf"))
    assert [is_tolerated(compare_texts(source, output, "transform-interpreter")) for output in outputs] == [
        covers_loop,
        covers_rest,
    ]


@pytest.fixture
def isolated_registry(monkeypatch):
    monkeypatch.setattr(pass_tolerances, "_TOLERANCES", [*pass_tolerances._TOLERANCES])


@pytest.mark.parametrize("ops", [r"arith\.addf", lambda module, pass_: [module.body.ops[0].body.ops[0]]])
def test_a_registered_tolerance_applies_to_a_pass_that_was_already_compared(ops, isolated_registry):
    source, output = make_function(SUM, "f32"), make_function(DIFFERENCE, "f32")
    assert isinstance(compare_texts(source, output, "my-pass{coarse}"), Difference)
    register_tolerance("my-pass", "it estimates sums", ops=ops, option="coarse")
    assert compare_texts(source, output, "my-pass{coarse}").endswith(": my-pass, it estimates sums")
    assert isinstance(compare_texts(source, output, "my-pass"), Difference)
    assert isinstance(compare_texts(source, make_function(DIFFERENCE, "f32", "muli"), "my-pass{coarse}"), Difference)


def test_a_registered_rounding_tolerance_does_not_cover_a_larger_difference(isolated_registry):
    source, reversed_sum = (REDUCTION.format(index=index, first="%a, %b", second="%c") for index in ("%i", "7 - %i"))
    assert isinstance(compare_texts(source, reversed_sum, "my-pass"), Difference)
    register_tolerance("my-pass", "it reorders sums", ops=r"arith\.addf", rounding_only=True)
    assert not isinstance(compare_texts(source, reversed_sum, "my-pass"), Difference)
    assert isinstance(compare_texts(source, source.replace("addf", "subf"), "my-pass"), Difference)


@pytest.mark.parametrize("ops", ["arith.(", ["arith.addf"]])
def test_registration_rejects_an_invalid_pattern(ops, isolated_registry):
    with pytest.raises(ZerostepError, match=r"ops=.* is not a regular expression"):
        register_tolerance("my-pass", "it is inexact", ops=ops)


# LLVM 22's canonicalizer computes the trip count of this loop in i8, and removes the loop.
WRAPPING_LOOP = """
func.func @f(%x: i32) -> i32 {
  %lower = arith.constant -100 : i8
  %upper = arith.constant 100 : i8
  %r = scf.for %i = %lower to %upper step %upper iter_args(%sum = %x) -> i32 : i8 {
    %next = arith.addi %sum, %x : i32
    scf.yield %next : i32
  }
  return %r : i32
}"""
UNKNOWN_TRANSFORM = """
module attributes {transform.with_named_sequence} {
  FUNCTION
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.annotate %root "test.visited" : !transform.any_op
    transform.yield
  }
}""".replace("FUNCTION", WRAPPING_LOOP)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("text", "tolerated_pass"), [(WRAPPING_LOOP, "cse"), (UNKNOWN_TRANSFORM, "transform-interpreter")]
)
def test_an_unrestricted_tolerance_does_not_cover_another_pass(text, tolerated_pass, order, opt22, isolated_registry):
    register_tolerance("cse", "it is unrestricted, like a test pass", ops=lambda module, pass_: None)
    passes = ",".join([tolerated_pass, "canonicalize"][::order])
    target = open_target(opt22)
    case = Case(target.reprint_program(Program(text), generic=True), Pipeline.parse(f"builtin.module({passes})"))
    outcome = target.run_case(case)
    assert is_tolerated(check_refinement(case, outcome.output, ComparisonOptions()))
    assert miscompile_oracle.compare_outcome(case, outcome, target).failure
    assert miscompile_oracle.confirm_case(case, target).failure.blamed_pass == "canonicalize"
