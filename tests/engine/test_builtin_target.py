import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pytest

from fuzzer.case import Case, ExitKind, FailureKind, Pipeline, Program
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets.builtin import BuiltinTarget

IR_DIRECTORY = Path(__file__).parent / "ir"
VALID_PROGRAM = "func.func @f(%x: i32) -> i32 {\n %y = arith.ori %x, %x : i32\n return %y : i32\n}"


def make_case(text, passes):
    return Case(Program(text), Pipeline.parse(f"builtin.module({passes})"))


@dataclass(frozen=True)
class FaultyPass:
    name: ClassVar[str] = "faulty"
    mode: str = ""

    def run(self, root, context):
        while self.mode == "hang":
            pass
        root.body.ops[0].body.ops.pop(0 if self.mode == "erase" else 99)
        return True


@pytest.mark.parametrize(
    ("text", "passes", "status", "log"),
    [
        ("func.func @", "cse", ExitKind.REJECTED, "error:"),
        (VALID_PROGRAM.replace("-> i32", "-> i8"), "cse", ExitKind.REJECTED, "error:"),
        (VALID_PROGRAM, "nonexistent", ExitKind.REJECTED, "no pass 'nonexistent'"),
        (VALID_PROGRAM, "canonicalize{max-iterations=0 test-convergence}", ExitKind.DECLINED, "did not converge"),
        (VALID_PROGRAM, "faulty{mode=erase},cse", ExitKind.INVALID_OUTPUT, "the pass 'faulty'"),
        (VALID_PROGRAM, "faulty", ExitKind.CRASHED, "in FaultyPass::run "),
        (VALID_PROGRAM, "faulty{mode=hang}", ExitKind.TIMED_OUT, ""),
    ],
)
def test_run_alone_reports_status_and_log(text, passes, status, log):
    outcome = BuiltinTarget(extra_passes=[FaultyPass]).run_case(make_case(text, passes), timeout=0.2)
    assert outcome.status is status and log in outcome.log


def test_input_is_not_mutated_and_is_returned_if_unchanged():
    unchanged = make_case(VALID_PROGRAM, "symbol-dce")
    changed = make_case(VALID_PROGRAM, "symbol-dce,func.func(canonicalize)")
    first, second = BuiltinTarget().run_cases([unchanged, changed], output=True)
    assert first.output is unchanged.program and first.changed_by == ()
    assert second.changed_by == ("canonicalize",) and "arith.ori" not in second.output.text
    assert "arith.ori" in [op.name for op in changed.program.module.walk()]


def test_parallel_step_that_folds_to_zero_is_declined():
    text = """func.func @f(%n: index) {
      %step = arith.subi %n, %n : index
      scf.parallel (%i) = (%n) to (%n) step (%step) { "other.use"(%i) : (index) -> () }
      return
    }"""
    assert BuiltinTarget().run_case(make_case(text, "canonicalize")).status is ExitKind.DECLINED


def test_reproducer_command_replays_crash(zerostep):
    target = pickle.loads(pickle.dumps(BuiltinTarget(["pipeline-zero-step"])))
    path = IR_DIRECTORY / "fix-pipeline-zero-step.mlir"
    crashing_case = make_case(path.read_text(), "cse,test-scf-pipelining{annotate no-epilogue-peeling=false}")
    result = zerostep(*target.build_command(crashing_case.pipeline)[1:], path)
    assert result.returncode == 1
    assert result.stderr.splitlines()[:3] == target.run_case(crashing_case).log.splitlines()[:3]


@pytest.mark.parametrize(
    ("fix", "kind", "pipelines"),
    [
        ("zero-d-access-relation", FailureKind.CRASH, ["affine-scalrep", "cse,func.func(affine-scalrep)"]),
        ("global-load-bounds", FailureKind.SANITIZER, ["canonicalize", "sccp", "inline"]),
        ("pipeline-zero-step", FailureKind.SANITIZER, ["test-scf-pipelining", "sccp,test-scf-pipelining"]),
        ("pack-zero-tile", FailureKind.SANITIZER, ["inline", "sccp,canonicalize"]),
        ("bool-splat-map", FailureKind.WRONG_RESULT, ["canonicalize", "sccp", "inline"]),
    ],
)
def test_reverted_fix_has_one_signature_across_pipelines(fix, kind, pipelines):
    cases = [make_case((IR_DIRECTORY / f"fix-{fix}.mlir").read_text(), passes) for passes in pipelines]
    failures = [Oracle(BuiltinTarget(["all"])).confirm(case).failure for case in cases]
    assert {failure.kind for failure in failures} == {kind}
    assert len({failure.signature for failure in failures}) == 1
    assert not any(Oracle(BuiltinTarget()).confirm(case).failure for case in cases)
