import pickle
import time

import pytest

from corpus.inputs import load_file
from fuzzer.case import Case, ExitKind, Failure, FailureKind, Pass, Pipeline, Program, Verdict
from fuzzer.execution.diagnostics import normalize_message
from fuzzer.execution.limits import Limits
from fuzzer.oracles import oracle as oracle_module
from fuzzer.oracles.oracle import Oracle, register_detector
from fuzzer.targets import open_target
from reducers import reduce_case

SHORT_TIMEOUT = Limits(timeout=0.5)
PASSING_CASE = Case(Program("func.func @f() { return }"), Pipeline((Pass("canonicalize"),)))


@pytest.fixture(scope="module")
def oracle(opt22):
    return Oracle(open_target(opt22, limits=SHORT_TIMEOUT), wrong_results=False)


@pytest.fixture(scope="module")
def load_crash(cases, opt22):
    def load_case(name, before=(), after=()):
        (case,) = load_file(str(cases / "crash" / f"{name}.mlir"), target=opt22).inputs[0].cases
        return Case(case.program, Pipeline((*map(Pass, before), *case.pipeline.passes, *map(Pass, after))))

    return load_case


@pytest.mark.parametrize(
    "name",
    [
        "tile-sizes-zero",
        "coalesce-inner-iter-args",
        "affine-licm-captured-value",
        "normalize-call-outside-func",
        "graph-region-self-fold-hang",
    ],
)
def test_other_passes_change_neither_blame_nor_key_nor_signature(oracle, load_crash, name):
    padded = load_crash(name, before=["strip-debuginfo"], after=["cse"])
    (unconfirmed,) = oracle.judge([padded])
    plain, padded_failure = oracle.confirm(load_crash(name)).failure, oracle.confirm(padded).failure
    assert padded_failure.blamed_pass == plain.blamed_pass == load_crash(name).pipeline.passes[0].name
    assert padded_failure.signature == plain.signature
    assert unconfirmed.failure.dedup_key == plain.dedup_key


def test_a_fold_hook_crash_has_one_signature_in_every_pass(oracle, load_crash):
    case = load_crash("delinearize-zero-basis")
    other = oracle.confirm(Case(case.program, Pipeline((Pass("int-range-optimizations"),)))).failure
    assert (other.signature, other.blamed_pass) == (oracle.confirm(case).failure.signature, "int-range-optimizations")


def test_invalid_output_from_folding_has_one_signature_in_every_pass(oracle):
    program = Program("""func.func @f(%n: index, %m: memref<?xindex>) {
      %zero = arith.subi %n, %n : index
      %one = arith.constant 1 : index
      %minus = arith.subi %zero, %one : index
      scf.parallel (%i) = (%zero) to (%n) step (%minus) { memref.store %i, %m[%i] : memref<?xindex> }
      return
    }""")
    passes = ["int-range-optimizations", "convert-vector-to-scf"]
    failures = [oracle.confirm(Case(program, Pipeline((Pass(name),)))).failure for name in passes]
    assert [(failure.kind, failure.blamed_pass) for failure in failures] == [
        (FailureKind.INVALID_OUTPUT, name) for name in passes
    ]
    assert failures[0].signature == failures[1].signature


def test_a_pattern_with_no_symbol_is_named_by_the_trace(oracle, load_crash):
    assert oracle.confirm(load_crash("extui-tensor-to-spirv")).failure.title == "SIGSEGV in ExtUIPattern"


def test_a_crash_that_needs_no_pass_blames_none(opt19, load_crash):
    failure = Oracle(open_target(opt19)).confirm(load_crash("dense-complex-splat", after=["cse"])).failure
    assert (failure.kind, failure.blamed_pass) == (FailureKind.CRASH, "")


@pytest.mark.parametrize(
    ("expected", "other"),
    [
        ("uitofp-i0", "affine-load-empty-global"),
        ("rdv-orphan-predecessor", "affine-licm-captured-value"),
        ("cf-dead-loop-self-add-hang", "graph-region-self-fold-hang"),
    ],
)
def test_find_first_failing_skips_other_bugs(oracle, load_crash, expected, other):
    failure = oracle.confirm(load_crash(expected)).failure
    unpickled = pickle.loads(pickle.dumps(oracle))
    assert (
        unpickled.find_first_failing(
            [PASSING_CASE, load_crash(other), load_crash(expected), load_crash(expected)], failure
        )
        == 2
    )
    assert unpickled.find_first_failing([load_crash(expected)], failure, deadline=time.monotonic()) is None


def test_a_key_from_another_build_still_finds_its_bug(oracle, opt19, load_crash):
    failure = Oracle(open_target(opt19)).confirm(load_crash("tile-sizes-zero")).failure
    assert failure.dedup_key != oracle.confirm(load_crash("tile-sizes-zero")).failure.dedup_key
    assert oracle.find_first_failing([load_crash("uitofp-i0"), load_crash("tile-sizes-zero")], failure) == 1


def test_a_case_that_was_only_slow_is_no_hang(opt22, tmp_path):
    slow = tmp_path / "slow"
    slow.write_text("#!/bin/sh\ntest $1 = input.mlir && sleep 0.5\nexit 0\n")
    slow.chmod(0o755)
    oracle, case = Oracle(open_target(str(slow))), Case(Program(""), Pipeline())
    assert next(oracle.judge([case], timeout=0.05)).failure.kind is FailureKind.HANG
    assert oracle.confirm(case).failure is None


def test_against_keeps_only_failures_that_the_reference_lacks(opt22, opt19, load_crash):
    oracle = Oracle(open_target(opt22), wrong_results=False, against=open_target(opt19))
    regression, old, unknown = oracle.judge(
        [load_crash("rdv-orphan-predecessor"), load_crash("tile-sizes-zero"), load_crash("fma-vector-apfloat")]
    )
    assert regression.failure.kind is FailureKind.INVALID_OUTPUT
    assert (old.failure, old.outcome.status, old.inconclusive) == (None, ExitKind.CRASHED, "")
    assert (unknown.failure, unknown.inconclusive) == (None, "the other tool rejects it")
    assert oracle.confirm(load_crash("tile-sizes-zero")).failure is None


def test_normalize_message_removes_program_specific_parts():
    first = normalize_message("'arith.addi' op operand #0 has 'tensor<2x?xf32>', not 'i8', in @f at [1, 2]")
    assert first == normalize_message(
        "'arith.addi' op operand #12 has 'memref<4xvector<2xi1>>', not 'index', in @main at [0]"
    )
    assert first != normalize_message("'arith.muli' op operand #0 has 'tensor<2x?xf32>', not 'i8', in @f at [1, 2]")


def test_a_slow_pass_is_not_blamed_for_a_later_hang(opt22, tmp_path):
    tool = tmp_path / "slow-opt"
    tool.write_text(f"""#!/bin/sh
case "$*" in
  --help*) echo "Passes:"; {opt22} "$@" | grep -v run-reproducer; exit;;
  *--cse*--sccp*) sleep 60;;
  *--cse*) sleep 1.2;;
esac
exec {opt22} "$@"
""")
    tool.chmod(0o755)
    case = Case(PASSING_CASE.program, Pipeline((Pass("cse"), Pass("sccp"))))
    failure = Oracle(open_target(str(tool), limits=Limits(timeout=1.5))).confirm(case).failure
    assert (failure.title, failure.signature) == ("sccp hangs (exceeded the 1.5 s timeout)", "hang|sccp")


def test_a_screened_case_gets_the_verdict_of_an_isolated_run(opt22):
    program = Program("""func.func @f(%x: index) -> index {
      %c1 = arith.constant 1 : index
      %c5 = arith.constant 5 : index
      %r = scf.for %i = %c1 to %c5 step %c1 iter_args(%sum = %x) -> index {
        %next = arith.addi %sum, %i : index
        scf.yield %next : index
      }
      return %r : index
    }""")
    lowered = Case(program, Pipeline((Pass("convert-scf-to-cf"), Pass("convert-to-llvm"))))
    oracle = Oracle(open_target(opt22))
    cases = [lowered, PASSING_CASE, PASSING_CASE, PASSING_CASE]
    assert oracle.examine_cases(cases)[0].inconclusive == oracle.confirm(lowered).inconclusive
    assert oracle.confirm(lowered).inconclusive != next(oracle.judge([lowered])).inconclusive


def test_an_unchanged_program_names_its_inconclusive_function(opt22):
    text = """func.func @count_threads() -> index {
      %0 = gpu.thread_id x
      return %0 : index
    }"""
    case, oracle = Case(Program(text), Pipeline((Pass("cse"),))), Oracle(open_target(opt22))
    reason = oracle.examine_cases([case, *[PASSING_CASE] * 3])[0].inconclusive
    assert "@count_threads" in reason and reason == oracle.confirm(case).inconclusive


class PoisonDetector:
    """Reports output that contains a poison value."""

    kinds = (FailureKind.INVALID_OUTPUT,)
    requires_output = True

    def __init__(self, target):
        self.target = target

    def judge_outcome(self, case, outcome, timeout):
        if outcome.output and "ub.poison" in outcome.output.text:
            return Verdict(case, outcome, Failure(self.kinds[0], "poison", "invalid-output|poison", "emits poison"))
        return None

    def confirm_outcome(self, case, outcome):
        return self.judge_outcome(case, self.target.run_case(case), None)

    def is_same_bug(self, verdict, failure, timeout):
        return verdict.failure.dedup_key == failure.dedup_key


def test_a_registered_detector_applies_to_judging_confirmation_and_reduction(opt22, monkeypatch):
    text = """func.func @f(%x: i32, %v: vector<2xi32>) -> (i32, i32) {
      %sum = arith.addi %x, %x : i32
      %element = vector.extract %v[-1] : i32 from vector<2xi32>
      return %sum, %element : i32, i32
    }"""
    case, target = Case(Program(text), PASSING_CASE.pipeline), open_target(opt22)
    assert not Oracle(target).confirm(case).failure
    monkeypatch.setattr(oracle_module, "_DETECTOR_FACTORIES", list(oracle_module._DETECTOR_FACTORIES))
    register_detector(PoisonDetector)
    oracle, cases = Oracle(target), [*[PASSING_CASE] * 3, case]
    for verdicts in (oracle.judge(cases), oracle.examine_cases(cases)):
        assert [bool(verdict.failure) for verdict in verdicts] == [False, False, False, True]
    reduced = reduce_case(case, oracle.confirm(case).failure, oracle).case
    assert "arith.addi" not in reduced.program.text and oracle.confirm(reduced).failure.title == "emits poison"
