import math

import pytest

from fuzzer.campaign.worker import run_reduction_task
from fuzzer.case import Case, Pass, Pipeline, Program
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import open_target
from fuzzer.targets.profiles.mlir_passes import select_fuzzable_passes

REALLOC_TO_EMPTY = """func.func @f(%m: memref<4xf32>) -> memref<0xf32> {
  %0 = memref.realloc %m : memref<4xf32> to memref<0xf32>
  return %0 : memref<0xf32>
}"""
ROUND_TRIP = """func.func @f(%x: index) -> index {
  %0 = arith.index_castui %x : index to i1
  %1 = arith.index_castui %0 : i1 to index
  return %1 : index
}"""
NARROW_ATOMIC = """func.func @f(%x: i2, %m: memref<i2>) {
  %0 = memref.atomic_rmw addi %x, %m[] : (i2, memref<i2>) -> i2
  return
}"""


def reduce_and_reassign(tool, text, name, *, reassign=True):
    oracle = Oracle(open_target(tool))
    verdict = oracle.confirm(Case(Program(text), Pipeline((oracle.target.anchor_pass(Pass(name)),))))
    pass_names = [info.name for info in select_fuzzable_passes(oracle.target.passes.values())] if reassign else []
    return run_reduction_task(verdict.case, verdict.failure, oracle, pass_names, math.inf).verdict


@pytest.mark.parametrize(
    ("text", "initial_pass", "expected_pass"),
    [
        (REALLOC_TO_EMPTY, "buffer-deallocation-pipeline", "expand-realloc"),
        (NARROW_ATOMIC, "convert-to-llvm", "finalize-memref-to-llvm"),
        (ROUND_TRIP, "buffer-deallocation-pipeline", "canonicalize"),
    ],
    ids=["a named pipeline", "a shared pattern", "a wrong result"],
)
def test_a_finding_is_reassigned_to_the_pass_that_contains_its_bug(opt22, text, initial_pass, expected_pass):
    reassigned = reduce_and_reassign(opt22, text, initial_pass)
    assert reassigned.case.pipeline.passes == (Pass(expected_pass),)
    assert reassigned.failure.signature == reduce_and_reassign(opt22, text, expected_pass).failure.signature


def test_a_pass_under_test_keeps_its_finding(opt22):
    assert (
        reduce_and_reassign(opt22, NARROW_ATOMIC, "convert-to-llvm", reassign=False).failure.blamed_pass
        == "convert-to-llvm"
    )


def test_two_passes_with_the_same_wrong_value_keep_separate_findings(opt22):
    text = """func.func @f(%m: memref<1xi32>, %x: i32) {
      %zero = arith.constant 0 : index
      affine.for %i = 0 to affine_map<()[s0] -> (s0 - 1)>()[%zero] {
        affine.store %x, %m[0] : memref<1xi32>
      }
      return
    }"""
    for name in ("affine-loop-invariant-code-motion", "affine-loop-unroll"):
        assert reduce_and_reassign(opt22, text, name).failure.blamed_pass == name
