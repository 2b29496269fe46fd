"""A reduction distinguishes a hang from a slow compile, and keeps a crash that takes long to occur."""

import math
import os
import time
from dataclasses import dataclass

import pytest

from fuzzer.case import Case, ExitKind, FailureKind, Pipeline, Program
from fuzzer.execution.limits import Limits
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import open_target
from fuzzer.targets.builtin import BuiltinTarget
from reducers.reduction import ReductionOptions, reduce_case, reduce_failure
from reducers.speculative_hang_reduction import SpeculativeHangReducer

PROGRAM = """func.func @f(%x: i32) -> i32 {
  %a = arith.muli %x, %x : i32
  %b = arith.xori %a, %x : i32
  return %b : i32
}
"""


@pytest.fixture
def reduce_with_compiler(zerostep, opt22, tmp_path):
    """`reduce_with_compiler(code, *options)` reduces PROGRAM against a shell script that runs `code`."""

    def run_reduce(code, *options):
        (compiler := tmp_path / "compile").write_text(f'#!/bin/sh\ncase "$1" in -*) exit 1;; esac\n{code}\nexit 0\n')
        compiler.chmod(0o755)
        arguments = ["-", "--jobs", 1, "--reader", opt22, *options, "--", compiler]
        return zerostep("reduce", *arguments, input=PROGRAM)

    return run_reduce


def test_a_hang_is_not_reduced_to_a_slow_compile(reduce_with_compiler):
    # A sleeping process times out after three times --timeout.
    code = 'grep -q muli "$1" || exit 0\ngrep -q xori "$1" && exec sleep 100\nsleep 0.8'
    process = reduce_with_compiler(code, "--timeout", "0.5")
    assert "muli" in process.stdout and "xori" in process.stdout and "--timeout raises" in process.stderr


def test_a_slow_crash_is_reduced(reduce_with_compiler):
    process = reduce_with_compiler('grep -q muli "$1" && sleep 1.2 && kill -SEGV $$')
    assert "muli" in process.stdout and "xori" not in process.stdout and "SIGSEGV" in process.stdout


def test_a_time_budget_below_the_timeout_leaves_time_for_the_search(opt22, cases):
    text = (cases / "crash" / "cf-dead-loop-self-add-hang.mlir").read_text() + PROGRAM.replace("@f", "@unrelated")
    case = Case(Program(text), Pipeline.parse("builtin.module(canonicalize)"))
    verdict = Oracle(open_target(opt22, limits=Limits(timeout=0.5))).confirm(case)

    def stop_when_smaller(progress):
        if "xori" not in progress.best.program.text:
            raise KeyboardInterrupt

    target = open_target(opt22, limits=Limits(timeout=90))
    options = ReductionOptions(deadline=time.monotonic() + 80, on_progress=stop_when_smaller, grace_seconds=math.inf)
    with pytest.raises(KeyboardInterrupt):
        reduce_failure(verdict, Oracle(target), target, options)


@dataclass(frozen=True)
class SpinOnMultiply:
    """Never returns if the program has an `arith.muli`."""

    name = "spin"

    def run(self, root, context):
        while any(op.name == "arith.muli" for op in root.walk()):
            pass
        return False


@pytest.fixture
def builtin_hang():
    case = Case(Program(PROGRAM), Pipeline.parse("builtin.module(spin)"))
    return case, BuiltinTarget(limits=Limits(timeout=0.7), extra_passes=[SpinOnMultiply])


def record_full_timeouts(target, monkeypatch):
    """Return a list that gains each case that runs for the whole timeout of `target` in this process."""
    cases, run_case = [], target.run_case

    def run_and_record(case, *, timeout=None, **options):
        outcome = run_case(case, timeout=timeout, **options)
        if outcome.status is ExitKind.TIMED_OUT and (timeout or math.inf) >= target.limits.timeout:
            cases.append(case)
        return outcome

    monkeypatch.setattr(target, "run_case", run_and_record)
    return cases


def test_a_hang_is_confirmed_again_only_if_it_changed(builtin_hang, monkeypatch):
    case, target = builtin_hang
    oracle = Oracle(target)
    failure = oracle.confirm(case).failure
    timed_out_cases = record_full_timeouts(target, monkeypatch)
    first = reduce_case(case, failure, oracle)
    assert "xori" not in first.case.program.text and timed_out_cases == [first.case]
    second = reduce_case(first.case, first.verdict.failure, oracle)
    assert second.finished and second.case.program.text == first.case.program.text and len(timed_out_cases) == 1


def test_a_hang_of_the_built_in_engine_is_reduced_in_another_process(builtin_hang, tmp_path):
    case, target = builtin_hang

    def find_reader(case):
        (tmp_path / "pid").write_text(str(os.getpid()))
        return target

    steps = []
    with SpeculativeHangReducer([case], target, find_reader, ReductionOptions()) as hang_reducer:
        verdict = Oracle(target).confirm(case)
        result = hang_reducer.wait_for_result(verdict, ReductionOptions(on_progress=steps.append))
        assert hang_reducer.is_reducing(verdict)
    assert steps and result.verdict.failure.kind is FailureKind.HANG and "xori" not in result.case.program.text
    assert len({id(step.best) for step in steps}) == len({step.best.program.text for step in steps}) < len(steps)
    assert int((tmp_path / "pid").read_text()) != os.getpid()
