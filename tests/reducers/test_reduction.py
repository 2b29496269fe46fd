"""Complete reductions on real compilers."""

import time

import pytest

from fuzzer import dialects
from fuzzer.case import Case, FailureKind, Pipeline, Program
from fuzzer.execution.limits import Limits
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import open_target
from reducers import reduce_case


@pytest.fixture(scope="module")
def oracle(opt22):
    return Oracle(open_target(opt22, limits=Limits(timeout=1)))


def confirm_failure(oracle, path, passes):
    verdict = oracle.confirm(Case(Program(path.read_text()), Pipeline.parse(f"builtin.module({passes})")))
    assert verdict.failure
    return verdict.case, verdict.failure, oracle


def list_op_names(program):
    return [op.name for op in program.module.walk()[1:]]


@pytest.mark.parametrize(
    ("name", "passes"),
    [
        ("affine-load-empty-global", "canonicalize"),
        ("delinearize-zero-basis", "canonicalize"),
    ],
)
def test_a_large_case_is_reduced_to_the_size_of_the_reference_case(oracle, cases, name, passes):
    _, reference, _ = confirm_failure(oracle, cases / "crash" / f"{name}.mlir", passes)
    reduced = reduce_case(*confirm_failure(oracle, cases / "large" / f"{name}.mlir", passes))
    assert reduced.finished and reduced.verdict.failure.signature == reference.signature
    assert len(list_op_names(reduced.case.program)) <= len(
        list_op_names(Program((cases / "crash" / f"{name}.mlir").read_text()))
    )
    assert '"func.func"' not in reduced.case.program.text


def test_jobs_do_not_change_the_result(oracle, cases):
    arguments = confirm_failure(
        oracle, cases / "large" / "tile-sizes-zero.mlir", "func.func(affine-loop-tile{tile-sizes=0})"
    )
    serial_ops, parallel_ops = (list_op_names(reduce_case(*arguments, jobs=jobs).case.program) for jobs in (1, 3))
    assert serial_ops == parallel_ops == ["func.func", "affine.for", "affine.yield", "func.return"]


def test_leading_passes_are_applied_to_the_input(oracle, tmp_path):
    path = tmp_path / "copy.mlir"
    path.write_text("""func.func @f(%a: memref<8xf32>, %b: memref<8xf32>) {
      linalg.copy ins(%a : memref<8xf32>) outs(%b : memref<8xf32>)
      return
    }""")
    passes = "cse,convert-linalg-to-affine-loops,func.func(affine-loop-tile{tile-sizes=0 separate}),symbol-dce"
    reduced = reduce_case(*confirm_failure(oracle, path, passes))
    assert [str(pass_) for pass_ in reduced.case.pipeline.passes] == ["affine-loop-tile{tile-sizes=0}"]
    assert "affine.for" in list_op_names(reduced.case.program)


def test_two_inputs_with_one_wrong_result_are_reduced_to_one_signature(oracle, cases, tmp_path):
    path = tmp_path / "buried.mlir"
    path.write_text("""func.func @scale(%n: i64) -> i64 {
      %least = index.constant -9223372036854775808
      %by = index.constant 4096
      %q = index.ceildivs %least, %by
      %w = index.casts %q : index to i64
      %s = arith.addi %w, %n : i64
      return %s : i64
    }
    func.func @main() -> i64 {
      %five = arith.constant 5 : i64
      %r = func.call @scale(%five) : (i64) -> i64
      %x = arith.xori %r, %five : i64
      return %x : i64
    }""")
    starts = (path, cases / "wrong" / "index-ceildivs-intmin.mlir")
    first, second = (reduce_case(*confirm_failure(oracle, start, "cse,canonicalize")) for start in starts)
    assert first.verdict.failure.kind is FailureKind.WRONG_RESULT
    assert first.verdict.failure.signature == second.verdict.failure.signature
    assert len(list_op_names(first.case.program)) == len(list_op_names(second.case.program)) == 5
    assert "func.func @main() ->" in first.case.program.text


def test_a_hang_is_reduced_and_still_hangs(oracle, cases):
    case, failure, _ = confirm_failure(oracle, cases / "crash" / "cf-dead-loop-self-add-hang.mlir", "canonicalize")
    reduced = reduce_case(case, failure, oracle)
    assert reduced.verdict.failure.kind is FailureKind.HANG
    assert len(list_op_names(reduced.case.program)) < len(list_op_names(case.program))


def test_a_deadline_gives_the_best_so_far(oracle, cases, monkeypatch):
    case, failure, _ = confirm_failure(oracle, cases / "large" / "uitofp-i0.mlir", "canonicalize")
    now = time.monotonic()
    assert reduce_case(case, failure, oracle, deadline=now).case is case

    def expire_deadline(progress):
        if progress.op_count < 1000:
            monkeypatch.setattr(time, "monotonic", lambda: now + 1000)

    reduced = reduce_case(case, failure, oracle, deadline=now + 1000, on_progress=expire_deadline)
    assert not reduced.finished and reduced.verdict.failure.signature == failure.signature
    assert 10 < len(list_op_names(reduced.case.program)) < 1000


def test_a_crash_in_the_parser_is_reduced_as_text(opt19, cases):
    case, failure, oracle = confirm_failure(
        Oracle(open_target(opt19)), cases / "crash" / "forall-wrong-terminator.mlir", ""
    )
    reduced = reduce_case(case, failure, oracle)
    assert reduced.verdict.failure.signature == failure.signature
    assert "scf.forall" in reduced.case.program.text and "func" not in reduced.case.program.text


def test_a_crash_of_the_built_in_engine_is_reduced(tmp_path):
    path = tmp_path / "step.mlir"
    path.write_text("""func.func @f(%m: memref<8xi32>, %x: i32) -> i32 {
      %c0 = arith.constant 0 : index
      %c8 = arith.constant 8 : index
      %y = arith.muli %x, %x : i32
      scf.for %i = %c0 to %c8 step %c0 {
        %v = memref.load %m[%i] {__test_pipelining_stage__ = 0, __test_pipelining_op_order__ = 1} : memref<8xi32>
        memref.store %v, %m[%i] {__test_pipelining_stage__ = 1, __test_pipelining_op_order__ = 0} : memref<8xi32>
      } {__test_pipelining_loop__}
      return %y : i32
    }""")
    oracle = Oracle(open_target("builtin", revert=["pipeline-zero-step"]))
    reduced = reduce_case(*confirm_failure(oracle, path, "test-scf-pipelining"))
    dialects.verify(reduced.case.program.module)
    assert "scf.for" in list_op_names(reduced.case.program) and "arith.muli" not in list_op_names(reduced.case.program)
