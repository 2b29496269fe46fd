"""`check` runs what the RUN lines specify, and is inconclusive about whatever it does not run."""

import os
import subprocess

import pytest

TILE = "--affine-loop-tile=tile-sizes=0"
HEALTHY = "func.func @main() -> i32 {\n%a = arith.constant 2 : i32\n%b = arith.addi %a, %a : i32\nreturn %b : i32\n}\n"
LOOP = "func.func @f() { affine.for %i = 0 to 8 {} return }\n"
# mlir-opt 22 canonicalizes this loop to zero iterations.
MISCOMPILED = """func.func @main() -> i1 {
  %from = arith.constant -100 : i8
  %to = arith.constant 100 : i8
  %no = arith.constant false
  %yes = arith.constant true
  %ran = scf.for %i = %from to %to step %to iter_args(%seen = %no) -> i1 : i8 {
    scf.yield %yes : i1
  }
  return %ran : i1
}
"""

pytestmark = pytest.mark.usefixtures("opt19", "opt22")


def create_test(commands, body):
    return "".join(f"// RUN: {command}\n" for command in commands) + body


@pytest.mark.parametrize(
    "commands",
    [
        ["mlir-opt-22 %s --cse -o %t", "mlir-opt-22 %t --canonicalize | FileCheck %s"],
        ["mlir-opt-19 %s --cse | mlir-opt-22 --canonicalize"],
        ["mlir-opt-19 %s --cse", "mlir-opt-22 %s --canonicalize"],
        ["mlir-opt-19 < %s > %/t.a", "mlir-opt-22 %t.a --cse | mlir-opt-22 --canonicalize"],
        ["mlir-opt-22 %s --canonicalize -o %t/out.mlir"],
        ["mlir-opt-22 %s %if asserts %{ --cse %} %else %{ --canonicalize %}"],
        ["mlir-opt-22 %s --no-such-pass", "mlir-opt-22 %{s:real} --canonicalize"],
        ["mlir-opt-22 %s --canonicalize --mlir-print-local-scope | mlir-translate-22 --mlir-to-llvmir"],
    ],
)
def test_the_miscompiling_command_is_run_once(check_text, commands):
    (failure,) = check_text(create_test(commands, MISCOMPILED))["failures"]
    assert (failure["kind"], failure["blamed"]) == ("wrong-result", "canonicalize")
    assert failure["command"][0] == "mlir-opt-22"


@pytest.mark.parametrize(
    ("commands", "body"),
    [
        ([f"mlir-opt-19 %s | mlir-opt-22 {TILE}"], LOOP),
        (["split-file %s %t", f"mlir-opt-22 %t/b.mlir {TILE}"], f"//--- a.mlir\nnot MLIR\n//--- b.mlir\n{LOOP}"),
    ],
    ids=["pipe", "split-file"],
)
def test_the_reported_shell_command_reproduces_the_crash(check_text, tool, commands, body):
    llvm_directory = os.path.dirname(tool("/usr/lib/llvm-22/bin/split-file"))
    environment = os.environ | {"PATH": f"{os.environ['PATH']}:{llvm_directory}"}
    report = check_text(create_test(commands, body))
    process = subprocess.run(["sh", "-c", report["shell_command"]], capture_output=True, env=environment)
    assert report["kind"] == "crash" and b"Stack dump" in process.stderr


@pytest.mark.parametrize(
    "text",
    [
        f"// RUN: mlir-opt-22 %s --cse\n// END.\n// RUN: mlir-opt-22 %s --canonicalize\n{MISCOMPILED}",
        f"// RUN: mlir-opt-22 %s --cse | mlir-opt-22 | mlir-opt-19 --canonicalize | FileCheck %s\n{HEALTHY}",
        "// RUN: mlir-opt-22 %s --cse --split-input-file --verify-diagnostics\n"
        f"{HEALTHY}// -----\n// expected-error @+1 {{{{unknown}}}}\nnonsense\n",
    ],
    ids=["end", "pipe", "expected-error"],
)
def test_a_fully_checked_file_passes(check_text, text):
    assert check_text(text)["verdict"] == "passes"


@pytest.mark.parametrize(
    ("command", "suffix", "expected_message"),
    [
        ("mlir-opt-22 %s --cse | mlir-runner-22 -e main", "", "line 2: mlir-runner-22 was not run"),
        ("mlir-translate-22 %s --mlir-to-llvmir", "", "line 2: mlir-translate-22 was not run"),
        ("absent-opt %s --cse", "", "absent-opt, which is not on PATH"),
        ("sed s/2/3/ %s | mlir-opt-22 --cse", "", "line 2: mlir-opt-22 was not run"),
        ("mlir-opt-22 %s --cse --no-implicit-module", "", "--no-implicit-module"),
        ("mlir-opt-22 %s %{undefined}", "", "%{undefined}"),
        ("mlir-opt-22 %s --load-pass-plugin=x.so", "", "refused"),
        ("mlir-opt-22 %s --split-input-file --cse", "// -----\nnonsense\n", "rejected the chunk at line 9"),
        ("mlir-opt-22 %s --transform-interpreter --canonicalize", "", "the other passes were not checked"),
    ],
)
def test_what_was_not_run_is_named(check_text, command, suffix, expected_message):
    report = check_text(create_test(["mlir-opt-22 %s --split-input-file", command], HEALTHY + suffix))
    assert report["verdict"] == "inconclusive" and expected_message in "\n".join(report["inconclusive"])


def test_a_crash_in_reading_piped_output_is_found(check_text, create_wrapper):
    # Only the printer's output has this spelling.
    tool = create_wrapper("""grep -q '^module {' "$file" && kill -SEGV $$""")
    report = check_text(create_test([f"{tool} %s | {tool}"], "func.func private @trigger()"))
    assert report["kind"] == "crash" and " | " in report["shell_command"]


def test_reduce_starts_from_the_output_of_the_previous_tool(zerostep, tmp_path):
    (path := tmp_path / "test.mlir").write_text(create_test([f"mlir-opt-19 %s | mlir-opt-22 {TILE}"], HEALTHY + LOOP))
    reduced = zerostep("reduce", path, "-o", "-", "--jobs", 1).stdout
    assert reduced.startswith("// RUN: mlir-opt-22 %s") and "affine.for" in reduced and "addi" not in reduced


@pytest.mark.parametrize(
    ("commands", "body", "expected"),
    [
        (["mlir-opt-19 %s --cse", "mlir-opt-22 %s --canonicalize"], MISCOMPILED, "fails"),
        ([f"mlir-opt-19 %s | mlir-opt-22 {TILE}"], LOOP, "fails"),
        (["mlir-opt-22 %s --cse | mlir-runner-22 -e main"], HEALTHY, "inconclusive"),
        (["mlir-opt-22 %s --cse --split-input-file"], f"{HEALTHY}// -----\nnonsense\n", "inconclusive"),
        (["mlir-opt-22 %s --cse | mlir-opt-19 --canonicalize"], HEALTHY, "passes"),
    ],
    ids=["second-tool", "pipe", "not-run", "rejected-chunk", "healthy"],
)
def test_check_triage_and_replay_agree(zerostep, check_text, commands, body, expected):
    assert check_text(create_test(commands, body))["verdict"] == expected
    assert zerostep("replay", "test.mlir", "--jobs", 1).stdout.split()[0] == expected
    stderr = zerostep("triage", "test.mlir", "--out", "out", "--no-reduce", "--jobs", 1).stderr
    if expected == "fails":
        assert zerostep("replay", "out", "--jobs", 1).stdout.split()[0] == "fails"
    else:
        assert f"test.mlir: {expected.replace('passes', 'does not fail')}" in stderr
