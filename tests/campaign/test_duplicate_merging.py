from collections import defaultdict
from itertools import combinations
from pathlib import Path

import pytest

from corpus import lit
from corpus.finding import ReplayStatus
from corpus.store import open_store
from fuzzer.campaign.duplicate_merging import merge_duplicate
from fuzzer.case import Case, Pass, Pipeline, Program
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import open_target
from fuzzer.triage.comparisons import is_same_bug_on_same_ops
from fuzzer.triage.signature import Signature
from fuzzer.triage.trigger_ops import get_trigger_ops

ATOMIC = "func.func @f(%x: {0}, %m: memref<{0}>) {{\n%0 = memref.atomic_rmw {1} %x, %m[] : ({0}, memref<{0}>) -> {0}\nreturn }}"
INTEGER_ATOMIC = ATOMIC.format("i2", "addi"), "finalize-memref-to-llvm"
FLOAT_ATOMIC = ATOMIC.format("f8E5M2", "addf"), "finalize-memref-to-llvm"
CAST_CHAIN = """func.func @f(%m: memref<2xf32>, %other: memref<f32>) {{
  %0 = memref.cast %m : memref<2xf32> to memref<*xf32>
  %1 = memref.cast %0 : memref<*xf32> to memref<f32>
  %x = arith.constant 1.0 : f32
  {}
  return
}}"""
SHUFFLE = """func.func @f(%v: vector<2x2xf32>) -> vector<1x2xf32> {
  %0 = vector.shuffle %v, %v [-1] : vector<2x2xf32>, vector<2x2xf32>
  return %0 : vector<1x2xf32>
}"""
ZERO_STEP = """func.func @f(%x: f32, %n: index, %m: memref<1xf32>) {{
  affine.for %i = 1 to 1 step 0 {{
    affine.store %x, %m[{}] : memref<1xf32>
  }}
  return
}}"""
GENERIC_ATOMIC = """func.func @f(%m: memref<i2>) {
  %0 = memref.generic_atomic_rmw %m[] : memref<i2> {
  ^bb0(%x: i2):
    memref.atomic_yield %x : i2
  }
  return
}"""


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path / "out") as store:
        store.begin_run("mlir-opt", "v1")
        yield store


@pytest.fixture
def add_reduced_finding(opt22, store):
    oracle = Oracle(open_target(opt22), wrong_results=False)

    def add_finding(text, pass_name):
        verdict = oracle.confirm(Case(Program(text), Pipeline((Pass(pass_name),))))
        command = oracle.target.build_command(verdict.case.pipeline)
        finding, is_new = store.record_failure(verdict, command)
        assert is_new
        return store.replace_case(finding.id, verdict, command)

    return add_finding


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (INTEGER_ATOMIC, FLOAT_ATOMIC),
        (
            (CAST_CHAIN.format("memref.copy %1, %other : memref<f32> to memref<f32>"), "canonicalize"),
            (CAST_CHAIN.format("%2 = memref.atomic_rmw addf %x, %1[] : (f32, memref<f32>) -> f32"), "canonicalize"),
        ),
        ((SHUFFLE, "convert-vector-to-llvm"), (SHUFFLE, "convert-to-llvm")),
        ((ZERO_STEP.format("%i ceildiv 2"), "canonicalize"), (ZERO_STEP.format("%n mod 2 + %i"), "canonicalize")),
    ],
    ids=["element types", "users of a cast chain", "a general conversion", "depths in a pattern"],
)
def test_findings_of_one_bug_are_merged(store, add_reduced_finding, first, second):
    known, duplicate = add_reduced_finding(*first), add_reduced_finding(*second)
    merged = merge_duplicate(store, duplicate.id, "v1")
    assert list(store.findings) == [known.id] == [merged.id]
    assert merged.signatures == known.signatures + duplicate.signatures
    assert merged.reduced and store.load_case(merged).program.text.strip() == first[0]


def test_findings_on_different_ops_are_not_merged(store, add_reduced_finding):
    add_reduced_finding(*INTEGER_ATOMIC)
    merge_duplicate(store, add_reduced_finding(GENERIC_ATOMIC, "finalize-memref-to-llvm").id, "v1")
    assert len(store.findings) == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("invalid-output|lower-a|requires the same shape", "invalid-output|lower-a|wrong parent"),
        ("invalid-output|convert-a-to-b|wrong parent", "invalid-output|convert-a-to-c|wrong parent"),
        ("invalid-output|convert-to-b|wrong parent", "invalid-output|convert-a-to-b|null operand"),
        ("crash|fatal error: no layout|a::fold", "crash|a::fold|1 unnamed"),
        ("crash|first message", "crash|second message"),
        ("crash|broken IR|cse", "crash|cse|1 unnamed"),
    ],
)
def test_unrelated_signatures_on_the_same_ops_are_different_bugs(first, second):
    assert not is_same_bug_on_same_ops(Signature.parse(first), Signature.parse(second))


def test_a_fixed_finding_is_not_reopened(store, add_reduced_finding):
    store.record_replay(add_reduced_finding(*INTEGER_ATOMIC).id, "v1", ReplayStatus.PASSES, update=True)
    merge_duplicate(store, add_reduced_finding(*FLOAT_ATOMIC).id, "v1")
    assert len(store.findings) == 2


def test_no_two_known_bugs_are_merged(opt22):
    texts_by_ops = defaultdict(list)
    for path in sorted((Path(__file__).parents[2] / "corpus" / "found").glob("*.mlir")):
        text = path.read_text(encoding="utf-8")
        if "SYMPTOM: crash" in text or "SYMPTOM: invalid-output" in text:
            texts_by_ops[get_trigger_ops(text)].append(text)
    oracle, pairs = Oracle(open_target(opt22), wrong_results=False), []
    for texts in (texts for ops, texts in texts_by_ops.items() if ops and len(texts) > 1):
        cases = [
            Case(Program(text), (lit.find_pipelines(text, oracle.target.passes) or [Pipeline()])[0]) for text in texts
        ]
        signatures = {failure.signature for case in cases if (failure := oracle.confirm(case).failure)}
        pairs += combinations(map(Signature.parse, signatures), 2)
    assert pairs and [pair for pair in pairs if is_same_bug_on_same_ops(*pair)] == []


@pytest.mark.parametrize("text", ["crash: inner", "hang: cse", "", "|"])
def test_a_stored_signature_of_another_form_merges_with_nothing(text):
    assert not is_same_bug_on_same_ops(Signature.parse(text), Signature.parse(text))
