import shlex
import subprocess

import pytest

from corpus import reproducer
from fuzzer.case import Failure, FailureKind, Mismatch, Pipeline, Program

PIPELINE = Pipeline.parse("builtin.module(func.func(affine-loop-unroll{unroll-factor=2 cleanup-unroll=true}),cse)")
PROGRAM = Program("func.func @f() {\n  return\n}\n")


@pytest.mark.parametrize("tool", [("mlir-opt",), ("/a directory/it's-opt",), ("zerostep", "opt")])
def test_the_path_follows_the_tool(tool):
    text = reproducer.render_text(PROGRAM, [*tool, "--revert", "all", f"--pass-pipeline={PIPELINE}"])
    assert text.startswith(f"// RUN: {shlex.join(tool)} %s --revert all '--pass-pipeline=")
    assert reproducer.strip_header(text) == PROGRAM.text.strip()


def test_the_run_line_works_in_a_shell(tmp_path, opt22):
    failure = Failure(FailureKind.CRASH, "", title="two\nlines, RUN: false")
    text = reproducer.render_text(
        Program("// RUN: old\n" + PROGRAM.text), [opt22, f"--pass-pipeline={PIPELINE}"], failure
    )
    (tmp_path / "a.mlir").write_text(text)
    line = text.splitlines()[0].removeprefix("// RUN: ").replace("%s", "a.mlir")
    assert text.count("RUN:") == 1
    assert "func.func @f" in subprocess.check_output(line, shell=True, cwd=tmp_path, text=True)


def test_a_wrong_result_header_has_both_values():
    failure = Failure(FailureKind.WRONG_RESULT, "", mismatch=Mismatch("81\n3", "9\n3"))
    assert "// RIGHT: 81 3\n// WRONG: 9 3\n" in reproducer.render_text(PROGRAM, ["mlir-opt"], failure)
