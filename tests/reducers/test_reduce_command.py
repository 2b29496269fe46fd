"""`zerostep reduce`, as a user runs it."""

import os
import pty
import shlex
import signal
import subprocess

import pytest

TILE = "--affine-loop-tile=tile-sizes=0"
LOOP = """func.func @f(%m: memref<9xi32>, %x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  affine.for %i = 0 to 9 {
    affine.store %y, %m[%i] : memref<9xi32>
  }
  return %y : i32
}
"""


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "my café.mlir"
    path.write_text(LOOP)
    return path


def create_script(directory, body, name="test.sh"):
    path = directory / name
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def run_reproducer(path):
    command = path.read_text().partition("\n")[0].removeprefix("// RUN: ")
    argv = [str(path) if word == "%s" else word for word in shlex.split(command)]
    return subprocess.run(argv, capture_output=True, env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"})


def test_the_result_replays_and_no_other_file_changes(zerostep, opt22, source):
    existing = source.with_name("my café.reduced.mlir")
    existing.write_text("notes")
    process = zerostep("reduce", source, "--", opt22, "--cse", TILE)
    result = source.with_name("my café.reduced-2.mlir")
    assert (process.returncode, source.read_text(), existing.read_text()) == (0, LOOP, "notes")
    assert process.stdout == result.read_text() and "affine.for %" in process.stdout
    assert "cse" not in process.stdout and "muli" not in process.stdout
    assert run_reproducer(result).returncode == -signal.SIGFPE


def test_the_failing_chunk_of_a_split_file_with_a_licence_and_crlf(zerostep, opt22, source):
    text = f"// Licence\n// RUN: {opt22} %s --split-input-file {TILE}\nfunc.func private @ok()\n// -----\n{LOOP}"
    source.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    process = zerostep("reduce", source, "-o", "-")
    assert "affine.for" in process.stdout and "@ok" not in process.stdout and process.stdout.count("RUN:") == 1
    assert list(source.parent.iterdir()) == [source]


def test_the_pipeline_is_read_from_a_crash_reproducer(zerostep, opt22, source):
    pipeline = "builtin.module(cse,func.func(affine-loop-tile{tile-sizes=0}))"
    source.write_text(f'{LOOP}{{-# external_resources: {{ mlir_reproducer: {{ pipeline: "{pipeline}" }} }} #-}}\n')
    process = zerostep("reduce", source, "--target", opt22)
    assert "tile-sizes=0" in process.stdout and "mlir_reproducer" not in process.stdout and "muli" not in process.stdout


@pytest.mark.parametrize("wrapped", [False, True])
def test_bytecode_and_a_command_that_is_no_opt_tool(zerostep, opt22, source, wrapped):
    bytecode = source.with_suffix(".mlirbc")
    subprocess.run([opt22, source, "--emit-bytecode", "-o", bytecode], check=True)
    compiler = create_script(source.parent, f'[ "$1" = -O2 ] && exec {opt22} {TILE} "$2"', "compile")
    process = zerostep("reduce", bytecode, "--", *([compiler, "-O2"] if wrapped else [opt22, TILE]))
    assert "affine.for %" in process.stdout and "muli" not in process.stdout, process.stderr


def test_match_keeps_a_verifier_error(zerostep, opt22, source):
    source.write_text(LOOP.replace("return %y : i32", "return %m : memref<9xi32>"))
    process = zerostep("reduce", source, "--match", "doesn't match function result", "--", opt22)
    assert "return" in process.stdout and "affine" not in process.stdout, process.stderr


def test_a_script_in_either_style_may_look_for_custom_syntax(zerostep, opt22, source):
    test = create_script(source.parent, """grep -q 'arith.muli %' 'my café.mlir' && cd / && grep -q muli "$1" """)
    process = zerostep("reduce", source, "--test", test)
    assert "arith.muli %" in process.stdout and "affine" not in process.stdout and "memref" not in process.stdout


def test_a_flaky_failure_is_retried(zerostep, opt22, source):
    runs = source.with_name("runs")
    body = f'grep -q arith.muli "$1" && echo >>"{runs}" && [ $(($(wc -l <"{runs}") % 3)) = 0 ]'
    process = zerostep("reduce", source, "--jobs", 1, "--test", create_script(source.parent, body))
    assert "flaky" in process.stderr and "arith.muli" in process.stdout and "affine" not in process.stdout


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_the_best_so_far_is_on_disk_when_it_is_stopped(opt22, cases, tmp_path, number, status):
    large_path, output_path = cases / "large" / "tile-sizes-zero.mlir", tmp_path / "out.mlir"
    slow_script = create_script(tmp_path, 'grep -q affine.for "$1" || exit 1\n[ $(wc -l <"$1") -gt 100 ] || sleep 60')
    argv = [
        "zerostep",
        "reduce",
        large_path,
        "-o",
        output_path,
        "--test",
        slow_script,
        "--timeout",
        "60s",
        "--jobs",
        "2",
    ]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as child:
        next(line for line in child.stderr if "keeping one function" in line)
        child.send_signal(number)
        assert child.wait(30) == status
    assert len(output_path.read_text().splitlines()) < len(large_path.read_text().splitlines())
    assert subprocess.run([opt22, output_path], capture_output=True).returncode == 0


def test_a_terminal_gets_a_chart(opt22, source):
    controller, terminal = pty.openpty()
    argv = ["zerostep", "reduce", source, "--", opt22, TILE]
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=terminal, env={**os.environ, "TERM": "xterm"}):
        output = b""
        while b"Wrote" not in output and b"zerostep:" not in output:
            output += os.read(controller, 1 << 16)
    os.close(controller)
    os.close(terminal)
    assert "█" in output.decode(errors="replace") and b"candidates, " in output


def test_usage_errors_get_one_clear_message(zerostep, opt22, source):
    link = source.with_name("link.mlir")
    link.symlink_to(source)
    usage_errors = {
        "nothing to reduce": ["--", opt22, "--cse"],
        "never changed": ["-o", link, "--", opt22, TILE],
        "not a regular file": ["-o", os.devnull, "--", opt22, TILE],
        "not a regular expression": ["--match", "(", "--", opt22],
        "the opposite convention": ["--test", create_script(source.parent, "exit 1")],
        "not executable": ["--test", source],
    }
    for message, arguments in usage_errors.items():
        process = zerostep("reduce", source, *arguments)
        assert process.returncode == 2 and message in process.stderr and not process.stdout
    assert source.read_text() == LOOP


def test_the_result_keeps_the_top_frames_of_the_crash(zerostep, cases, opt22):
    # Without allow-padding=false, the same pass dies of a null pointer one frame further down.
    process = zerostep("reduce", cases / "crash" / "block-pack-factor-zero.mlir", "-o", "-", "--target", opt22)
    assert "allow-padding=false" in process.stdout
    assert "SIGFPE in linalg::blockPackMatmul" in process.stdout
