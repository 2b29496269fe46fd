"""Miscompiles of released MLIR, from the command line and through the oracle."""

import json
import re
from pathlib import Path

import pytest

from corpus import lit
from fuzzer.case import Case, FailureKind, Pipeline, Program
from fuzzer.oracles.miscompile import miscompile_oracle
from fuzzer.oracles.miscompile.observations import is_standalone
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import open_target

MISCOMPILE_PATHS = sorted((Path(__file__).parents[1] / "cases" / "wrong").glob("*.mlir"))


def make_case(text, passes):
    return Case(Program(text), Pipeline.parse(f"builtin.module({passes})"))


@pytest.fixture(scope="module")
def target(opt22):
    return open_target(opt22)


@pytest.mark.parametrize("release", ["19", "22"])
@pytest.mark.parametrize("path", MISCOMPILE_PATHS, ids=lambda path: path.stem)
def test_a_case_fails_on_exactly_the_releases_that_it_lists(path, release, tool):
    text, target = path.read_text(), open_target(tool(f"mlir-opt-{release}"))
    (pipeline,) = lit.find_pipelines(text, target.passes)
    verdict = miscompile_oracle.confirm_case(Case(Program(text), pipeline), target)
    assert not verdict.inconclusive
    assert bool(verdict.failure) == (release in re.search("FAILS-ON:(.*)", text)[1].split())
    if verdict.failure:
        expected, actual = re.search(r"right (\S+), given (\S+)", text).groups()
        mismatch = verdict.failure.mismatch
        assert verdict.failure.blamed_pass == pipeline.passes[0].name
        assert mismatch.expected == expected and mismatch.confirmed
        assert mismatch.actual.split()[0] == actual or "poison" in mismatch.actual
        assert mismatch.before != mismatch.after


def test_check_needs_no_flag(zerostep, cases, opt22):
    result = zerostep("check", cases / "wrong" / "fusion-read-after-overwrite.mlir", "--target", opt22, "--format=json")
    assert (result.returncode, json.loads(result.stdout)["kind"]) == (1, "wrong-result")


FUSIBLE_LOOPS = """
func.func @spread(%data: memref<?xi32, strided<[2], offset: 1>>, %by: i32, %tmp: memref<4xi32>) {
  affine.for %p = 0 to 4 {
    %head = affine.load %data[0] : memref<?xi32, strided<[2], offset: 1>>
    %s = arith.addi %head, %by : i32
    affine.store %s, %tmp[%p] : memref<4xi32>
  }
  affine.for %q = 0 to 4 {
    %t = affine.load %tmp[%q] : memref<4xi32>
    affine.store %t, %data[%q] : memref<?xi32, strided<[2], offset: 1>>
  }
  return
}
"""


def test_confirm_blames_the_first_wrong_pass_and_supplies_the_inputs(target):
    verdict = miscompile_oracle.confirm_case(
        make_case(FUSIBLE_LOOPS, "cse,affine-loop-fusion,canonicalize,lower-affine"), target
    )
    assert verdict.failure.blamed_pass == "affine-loop-fusion" and verdict.failure.mismatch.confirmed
    assert [pass_.name for pass_ in verdict.case.pipeline.passes] == ["affine-loop-fusion"]
    assert is_standalone(verdict.case.program.module)
    replayed = miscompile_oracle.confirm_case(verdict.case, target)
    assert replayed.case.program.text == verdict.case.program.text and replayed.failure == verdict.failure


def test_a_reducer_may_not_drop_main_or_the_blamed_pass(target):
    oracle = Oracle(target)
    verdict = oracle.confirm(make_case(FUSIBLE_LOOPS, "affine-loop-fusion"))
    others = [
        make_case(FUSIBLE_LOOPS, "affine-loop-fusion"),
        Case(verdict.case.program, Pipeline.parse("builtin.module(cse)")),
    ]
    assert oracle.find_first_failing([*others, verdict.case], verdict.failure) == 2


CONSTANT_CEILDIV = """
func.func @f(%x: index) -> index {{
  %min = index.constant -9223372036854775808
  %d = index.constant {divisor}
  %q = index.ceildivs %min, %d
  %r = index.{op} %q, %x
  return %r : index
}}
"""


def test_each_bug_has_one_signature_whichever_pass_exposes_it(target, cases):
    parameters = [("canonicalize", 2, "add"), ("sccp", 1024, "xor"), ("cse,inline", 8, "sub")]
    variants = [
        make_case(CONSTANT_CEILDIV.format(divisor=divisor, op=op), passes) for passes, divisor, op in parameters
    ]
    failures = [miscompile_oracle.confirm_case(case, target).failure for case in variants]
    assert {failure.signature for failure in failures} == {"wrong-result:fold:index.ceildivs"}
    assert [failure.blamed_pass for failure in failures] == ["canonicalize", "sccp", "inline"]

    text = (cases / "wrong" / "while-if-duplicate-forward.mlir").read_text()
    others = [
        miscompile_oracle.confirm_case(make_case(text, passes), target).failure for passes in ("canonicalize", "inline")
    ]
    assert {failure.signature for failure in others} == {"wrong-result:canonicalize:scf.if,scf.while"}

    verdicts = list(Oracle(target).judge([variants[1], make_case(text, "canonicalize")]))
    assert [miscompile_oracle.is_explained_by(verdict, failures[0]) for verdict in verdicts] == [True, False]
    assert [miscompile_oracle.is_explained_by(verdict, others[0]) for verdict in verdicts] == [False, True]


def test_a_misfolded_splat_has_one_signature_for_any_op_and_pass():
    target = open_target("builtin", revert=["bool-splat-map"])
    folds = ["arith.trunci %c : tensor<3xi8> to tensor<3xi1>", "arith.cmpi slt, %c, %c2 : tensor<3xi8>"]
    text = """
    func.func private @bits() -> tensor<3xi1> {{
      %c = arith.constant dense<5> : tensor<3xi8>
      %c2 = arith.constant dense<6> : tensor<3xi8>
      %r = {}
      return %r : tensor<3xi1>
    }}
    func.func @f() -> tensor<3xi1> {{
      %r = func.call @bits() : () -> tensor<3xi1>
      return %r : tensor<3xi1>
    }}"""
    variants = [make_case(text.format(fold), passes) for fold in folds for passes in ("canonicalize", "sccp", "inline")]
    assert {miscompile_oracle.confirm_case(case, target).failure.signature for case in variants} == {
        "wrong-result:fold:splat of i1"
    }


DYNAMIC_CEILDIV = """
func.func @f(%a: index) -> index {
  %d = index.constant 1024
  %q = index.ceildivs %a, %d
  return %q : index
}
"""


def test_a_wrong_lowering_to_llvm_is_found_by_running_it(target):
    verdict = miscompile_oracle.confirm_case(
        make_case(DYNAMIC_CEILDIV, "convert-index-to-llvm,convert-func-to-llvm"), target
    )
    assert verdict.failure.kind is FailureKind.WRONG_RESULT and verdict.failure.mismatch.confirmed
    assert verdict.failure.signature == "wrong-result:convert-index-to-llvm:index.ceildivs"


def test_a_bug_in_the_remaining_lowering_is_not_blamed_on_the_pipeline(target):
    verdict = miscompile_oracle.confirm_case(make_case(DYNAMIC_CEILDIV, "convert-func-to-llvm"), target)
    assert not verdict.failure


def test_lowered_cases_are_executed_in_one_batch(target):
    correct_program = DYNAMIC_CEILDIV.replace("ceildivs", "xor")
    verdicts = list(
        Oracle(target).judge([make_case(text, "convert-to-llvm") for text in (correct_program, DYNAMIC_CEILDIV)])
    )
    assert [verdict.inconclusive for verdict in verdicts] == ["the output is lowered to LLVM"] * 2
    correct, miscompiled = miscompile_oracle.compare_lowered(verdicts, target, trials=8)
    assert (correct.failure, correct.inconclusive, miscompiled.failure.kind) == (None, "", FailureKind.WRONG_RESULT)
