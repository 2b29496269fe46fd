import shutil
import time

import psutil
import pytest

from corpus.inputs import load_file
from fuzzer.execution.cancellation import CancellationError, cancel_when
from fuzzer.execution.limits import Limits
from fuzzer.execution.parallel import map_parallel
from fuzzer.execution.process import run_process
from fuzzer.oracles.oracle import Oracle

CRASHES = ("tile-sizes-zero", "uitofp-i0", "affine-load-empty-global")


@pytest.fixture
def input_directory(cases, tmp_path):
    (directory := tmp_path / "input_directory").mkdir()
    for number, name in enumerate(CRASHES * 2):
        shutil.copy(cases / "crash" / f"{name}.mlir", directory / f"{number}.mlir")
    (directory / "healthy.mlir").write_text("// RUN: mlir-opt %s --cse\nmodule {}")
    (directory / "unusable.mlir").write_text("// RUN: mlir-opt %s --no-such-pass\nmodule {}")
    return directory


def test_triage_and_replay_print_the_same_for_any_job_count(zerostep, opt22, input_directory, tmp_path):
    def run_commands(jobs):
        common, out = ("--target", opt22, "--jobs", jobs), tmp_path / f"out{jobs}"
        triage_log = zerostep("triage", input_directory, "--no-reduce", "--out", out, *common).stderr
        return triage_log, zerostep("replay", input_directory, *common).stdout, zerostep("replay", out, *common).stdout

    serial_output = run_commands(1)
    assert "fails: 6" in serial_output[1] and "fails: 3" in serial_output[2]
    assert run_commands(4) == serial_output


def test_check_locates_a_crash_deep_in_a_split_file(zerostep, opt22, tmp_path):
    loop = "func.func @f() { affine.for %i = 0 to 8 {} return }"
    (path := tmp_path / "split.mlir").write_text("\n// -----\n".join(["module {}"] * 170 + [loop] + ["module {}"] * 40))
    process = zerostep("check", path, "-j", 3, "--", opt22, "--split-input-file", "--affine-loop-tile=tile-sizes=0")
    assert process.stdout.count("fails (crash)") == 1 and f"{path}:341: fails" in process.stdout


def test_a_repeated_crash_has_the_failure_of_an_uncached_run(opt22, cases):
    inputs = [load_file(str(cases / "crash" / f"{name}.mlir"), target=opt22).inputs[0] for name in CRASHES]
    oracle = Oracle(inputs[0].target)
    first = [oracle.confirm(input_.cases[0]).failure for input_ in inputs]
    second = [oracle.confirm(input_.cases[0]).failure for input_ in inputs]
    assert second == first  # Including the logs, although addresses differ between runs.
    assert [failure.signature for failure in first] == [
        Oracle(input_.target).confirm(input_.cases[0]).failure.signature for input_ in inputs
    ]


def test_tools_are_killed_when_the_result_iterator_is_closed():
    start = time.monotonic()
    results = map_parallel(
        lambda seconds: run_process(["sleep", seconds], Limits(100)).exit_code, ["0.2", "91", "92", "93"], 2
    )
    assert next(results) == 0
    results.close()
    assert time.monotonic() - start < 60
    assert not [child for child in psutil.Process().children() if child.name() == "sleep"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_callers_deadline_reaches_every_job(jobs):
    with pytest.raises(CancellationError), cancel_when(lambda: True):
        list(map_parallel(lambda name: run_process([name], Limits()), ["true", "true"], jobs))
