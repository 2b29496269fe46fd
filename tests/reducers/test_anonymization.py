"""A reduced case keeps no name that its failure does not need."""

import subprocess
import time

import pytest

from fuzzer.case import Case, Pipeline, Program
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import open_target
from reducers import reduce_case
from reducers.anonymization import anonymize_case

PROGRAM = """#PRIVATE_alias = loc("/home/PRIVATE/model.py":1:2)
!PRIVATE_type = i32
// PRIVATE comment
module @PRIVATE_module attributes {PRIVATE.unit, "PRIVATE.quoted key" = {PRIVATE_inner = 1}} {
  llvm.mlir.global constant @text("PRIVATE\\0A") : !llvm.array<8 x i8>
  memref.global @"PRIVATE weights" : memref<1xi8> = dense_resource<PRIVATE_blob>
  "func.func"() <{sym_name = "PRIVATE_callee", sym_visibility = "private", function_type = () -> ()}> ({}) : () -> ()
  func.func @needed(%PRIVATE_value: !PRIVATE_type {PRIVATE.argument}) {
    cf.br ^PRIVATE_block loc("PRIVATE_layer"(#PRIVATE_alias))
  ^PRIVATE_block:
    %0 = memref.get_global @"PRIVATE weights" : memref<1xi8>
    func.call @PRIVATE_callee() : () -> ()
    return loc(fused["PRIVATE_a"("PRIVATE.py":1:1), "PRIVATE_b"])
  }
}
{-# dialect_resources: {builtin: {PRIVATE_blob: "0x0100000007"}} #-}
"""
MATMUL = """func.func @model_PRIVATE(%a: memref<2x2xi8>) {
  linalg.matmul {acme.key = "PRIVATE"} ins(%a, %a : memref<2x2xi8>, memref<2x2xi8>) outs(%a : memref<2x2xi8>)
    loc("/home/user/PRIVATE/model.py":9:1)
  return
}"""


@pytest.fixture
def matmul_failure(opt22):
    oracle = Oracle(open_target(opt22))
    verdict = oracle.confirm(Case(Program(MATMUL), Pipeline.parse("builtin.module(convert-arith-to-llvm)")))
    return verdict.case, verdict.failure, oracle


def test_every_kind_of_name_is_replaced_unless_it_is_needed(opt22):
    def is_interesting(case):
        process = subprocess.run([opt22], input=case.program.text, capture_output=True, text=True)
        return "@needed" in process.stdout and "0x0100000007" in process.stdout

    case = Case(Program(PROGRAM), Pipeline.parse("builtin.module(symbol-privatize{exclude=PRIVATE_callee})"))
    anonymous = anonymize_case(case, is_interesting)
    assert is_interesting(anonymous) and "PRIVATE" not in f"{anonymous.program.text}{anonymous.pipeline}"


def test_a_case_without_private_names_needs_no_run():
    case = Case(Program("func.func @main(%arg0: i32) { return }"), Pipeline())
    runs = []
    assert anonymize_case(case, runs.append) is case and not runs


def test_reduce_case_leaves_no_private_name(matmul_failure):
    result = reduce_case(*matmul_failure)
    assert "linalg.matmul" in result.case.program.text and "loc(" not in result.case.program.text
    assert "PRIVATE" not in result.case.program.text + result.verdict.failure.log


def test_a_reduction_that_the_deadline_ends_is_anonymized(matmul_failure, monkeypatch):
    deadline = time.monotonic() + 1000

    def expire_deadline(progress):
        monkeypatch.setattr(time, "monotonic", lambda: deadline)

    result = reduce_case(*matmul_failure, deadline=deadline, on_progress=expire_deadline)
    assert not result.finished and "memref<2x2xi8>" in result.case.program.text
    assert "PRIVATE" not in result.case.program.text + result.verdict.failure.log


def test_anonymization_starts_no_process_if_no_name_is_needed(opt22, matmul_failure, monkeypatch):
    case, failure, _ = matmul_failure
    process_counts, create_process = [], subprocess.Popen

    def count_process(*args, **options):
        process_counts[-1] += 1
        return create_process(*args, **options)

    targets = [open_target(opt22), open_target(opt22)]
    assert all(target.passes for target in targets)
    monkeypatch.setattr(subprocess, "Popen", count_process)
    for target, name in zip(targets, ("model_PRIVATE", "f"), strict=True):
        process_counts.append(0)
        renamed = Case(Program(case.program.text.replace("model_PRIVATE", name)), case.pipeline)
        assert "PRIVATE" not in reduce_case(renamed, failure, Oracle(target)).case.program.text
    assert process_counts[0] == process_counts[1] > 0


def test_only_the_needed_words_of_a_path_are_kept(zerostep, opt22):
    process = zerostep(
        "reduce", "-", "--match", r"\.py:9.*expected add", "--", opt22, "--convert-arith-to-llvm", input=MATMUL
    )
    assert 'loc("/xxxx/xxxx/xxxxxxx/xxxxx.py":9:1)' in process.stdout and "PRIVATE" not in process.stdout
