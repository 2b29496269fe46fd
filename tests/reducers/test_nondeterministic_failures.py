"""Failures that vary between runs, or depend on the program's syntax."""

from collections import Counter
from dataclasses import replace

import pytest

from fuzzer.case import Case, FailureKind, Pipeline, Program
from fuzzer.execution.limits import Limits
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import open_target
from fuzzer.triage.failure_variants import get_implied_variants, sample_variants
from reducers import reduce_case
from reducers.interestingness_tests import Retried, SameFailure, Unbatched
from reducers.reduction import ReductionOptions
from reducers.speculative_hang_reduction import SpeculativeHangReducer

LOOP = """func.func @f(%m: memref<9xi32>, %x: i32, %n: index) -> i32 {
  %y = arith.muli %x, %x : i32
  affine.for %j = 0 to 9 {
  }
  affine.for %i = 0 to %n {
    affine.store %y, %m[%i] : memref<9xi32>
  }
  return %y : i32
}"""


@pytest.fixture(scope="module")
def oracle(opt22):
    return Oracle(open_target(opt22))


def create_case(text, passes=""):
    return Case(Program(text), Pipeline.parse(f"builtin.module({passes})"))


def confirm_and_reduce(oracle, case):
    verdict = oracle.confirm(case)
    return reduce_case(verdict.case, verdict.failure, oracle)


def test_a_crash_with_two_variants_needs_no_retries(opt22, writable_tmp_path):
    tool, toggle = writable_tmp_path / "compile", writable_tmp_path / "toggle"
    tool.write_text(f"""#!/bin/sh
case "$1" in -*) exit 1;; esac
rm '{toggle}' 2>/dev/null && exec {opt22} --affine-loop-tile=tile-sizes=0 "$1"
touch '{toggle}'
exec {opt22} --int-range-optimizations "$1"
""")
    tool.chmod(0o755)
    result = confirm_and_reduce(Oracle(open_target(str(tool))), create_case(LOOP))
    assert result.verdict.failure.kind is FailureKind.CRASH and not result.flaky
    assert "affine.for" in result.case.program.text and "muli" not in result.case.program.text


def test_a_rare_variant_does_not_block_the_search(oracle):
    case = create_case(LOOP, "affine-loop-tile{tile-sizes=0}")
    rare = replace(oracle.confirm(case).failure, dedup_key="crash|elsewhere", signature="crash|elsewhere")
    result = reduce_case(case, rare, oracle)
    assert not result.flaky and "muli" not in result.case.program.text


def test_a_deterministic_crash_has_one_unique_variant(oracle):
    tile = create_case(LOOP, "affine-loop-tile{tile-sizes=0}")
    ranges = create_case(LOOP, "int-range-optimizations")
    failure = oracle.confirm(tile).failure
    variants = sample_variants([tile, tile], failure, oracle.target)
    assert len(variants) == 1 and not get_implied_variants(failure) and oracle.confirm(ranges).failure
    assert SameFailure(oracle, failure, variants=variants).find_first([ranges, tile]) == 1


def test_memory_corruption_matches_any_site_but_only_the_same_pass(oracle):
    nest = """func.func @f(%x: index) {
      affine.for %i = 0 to 4 {
        %r = affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) iter_args(%a = %x) -> index { affine.yield %x : index }
      }
      return
    }"""
    case = create_case(nest, "affine-super-vectorize{virtual-vector-size=2}")
    failure = oracle.confirm(case).failure
    for blamed, expected in (("affine-super-vectorize", 0), ("cse", None)):
        heap = replace(
            failure,
            dedup_key=f"crash|corrupt heap@{blamed}",
            signature=f"crash|corrupt heap|{blamed}",
            blamed_pass=blamed,
        )
        assert SameFailure(oracle, heap, variants=get_implied_variants(heap)).find_first([case]) == expected


def test_retries_select_the_first_candidate_that_fails_twice():
    runs = Counter()
    failing_runs = {"never": (), "once": (1,), "late": (3, 5), "always": range(9)}

    def run_test(name):
        runs[name] += 1
        return runs[name] in failing_runs[name]

    assert Retried(Unbatched(run_test), attempts=3).find_first(list(failing_runs)) == 2


def test_only_the_op_that_needs_it_is_left_generic(oracle):
    # Custom syntax leaves out an operand that the map does not use.
    text = """func.func @f(%m: memref<1xf32>, %n: index) {
      %two = arith.constant 2 : index
      scf.for %i = %n to %n step %n {
        %k = arith.xori %two, %two : index
        %v = "affine.load"(%m, %k) <{map = affine_map<()[s0] -> (0)>}> : (memref<1xf32>, index) -> f32
      }
      return
    }"""
    result = confirm_and_reduce(oracle, create_case(text, "convert-arith-to-emitc")).case.program.text
    assert '"affine.load"(' in result and result.count('"') == 2


def test_an_edit_without_valid_custom_syntax_is_reverted(oracle):
    # With no values to carry, this loop prints as something that does not parse.
    text = """func.func @f(%go: tensor<1xi1>, %x: tensor<i32>) {
      %r = tosa.while_loop (%a = %x) : (tensor<i32>) -> tensor<i32> {
        tosa.yield %go : tensor<1xi1>
      } do {
      ^bb0(%b: tensor<i32>):
        %s = tosa.add %b, %b : (tensor<i32>, tensor<i32>) -> tensor<i32>
        tosa.yield %s : tensor<i32>
      }
      return
    }"""
    result = confirm_and_reduce(oracle, create_case(text, "tosa-to-scf")).case.program.text
    assert "tosa.while_loop (" in result and '"' not in result and "tosa.add" not in result


def test_a_speculative_reduction_applies_only_to_the_suspected_hang(opt22, cases):
    target = open_target(opt22, limits=Limits(timeout=1))
    case = create_case((cases / "crash" / "graph-region-self-fold-hang.mlir").read_text(), "canonicalize")
    steps = []
    with SpeculativeHangReducer([case], target, lambda _: target, ReductionOptions(jobs=1)) as hang_reducer:
        hang = Oracle(target).confirm(case)
        result = hang_reducer.wait_for_result(hang, ReductionOptions(on_progress=steps.append))
        crash = Oracle(target).confirm(create_case(LOOP, "affine-loop-tile{tile-sizes=0}"))
        assert hang_reducer.is_reducing(hang) and not hang_reducer.is_reducing(crash)
    assert steps and result.finished and result.verdict.failure.kind is FailureKind.HANG
