import json
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from fuzzer.cli.check import command

CRASHES = sorted((Path(__file__).parents[1] / "cases" / "crash").glob("*.mlir"))
FAILING = [
    pytest.param(path, version, id=f"{path.stem}-{version}")
    for path in CRASHES
    for version in ("19", "22")
    if version in path.read_text().split("\n")[1].split()
]
HEALTHY = "func.func @main() -> i32 {\n%a = arith.constant 2 : i32\n%b = arith.addi %a, %a : i32\nreturn %b : i32\n}\n"
TILE = "--affine-loop-tile=tile-sizes=0"


def run_check(*args):
    result = CliRunner().invoke(
        command, ["--format", "json", *map(str, args)], standalone_mode=False, catch_exceptions=False
    )
    return result.return_value, json.loads(result.stdout)


@pytest.fixture
def loop(cases):
    return (cases / "crash" / "tile-sizes-zero.mlir").read_text().split("\n", 3)[3]


@pytest.mark.parametrize(("path", "version"), FAILING)
def test_each_known_failure_has_its_kind(tool, path, version):
    symptom = path.read_text().split("\n")[2].split()[2]
    status, report = run_check(
        path, "--target", tool(f"mlir-opt-{version}"), "--timeout", "0.3" if symptom == "hang" else "10"
    )
    assert (status, report["verdict"], report["kind"]) == (
        1,
        "fails",
        "crash" if symptom.startswith("SIG") else symptom,
    )


def test_a_healthy_program_passes(zerostep, opt22, tmp_path):
    path = tmp_path / "fine.mlir"
    path.write_text(HEALTHY)
    process = zerostep("check", path, "--", opt22, "-canonicalize")
    assert (process.returncode, process.stdout, process.stderr) == (0, f"{path}: passes\n", "")


def test_stdin_and_bytecode_are_read(zerostep, opt22, loop, tmp_path):
    assert zerostep("check", "-", "--", opt22, TILE, input=loop).returncode == 1
    subprocess.run([opt22, "--emit-bytecode", "-o", tmp_path / "a.mlirbc"], input=loop.encode(), check=True)
    assert run_check(tmp_path / "a.mlirbc", "--", opt22, TILE)[1]["blamed"] == "affine-loop-tile"


def test_a_crash_reproducer_supplies_its_pipeline(opt22, loop, tmp_path):
    path = tmp_path / "reproducer.mlir"
    subprocess.run(
        [opt22, TILE, f"--mlir-pass-pipeline-crash-reproducer={path}"], input=loop.encode(), capture_output=True
    )
    assert run_check(path, "--target", opt22)[1]["blamed"] == "affine-loop-tile"


def test_every_run_line_runs_on_every_chunk(opt22, loop, tmp_path):
    path = tmp_path / "split.mlir"
    runs = (
        f"// RUN: {opt22} %s -split-input-file -cse\n// RUN: {opt22} %s -split-input-file -verify-diagnostics {TILE}\n"
    )
    path.write_text(f"{runs}{HEALTHY}// -----\n// expected-error @+1 {{{{bad}}}}\nnonsense\n// -----\n{loop}")
    status, report = run_check(path)
    assert (status, report["line"], report["outcomes"]) == (1, 12, {"output": 3, "rejected": 2, "crashed": 1})
    assert b"Stack dump" in subprocess.run([*report["command"], path], capture_output=True).stderr


def test_a_pasted_command_may_name_the_file_and_its_output(opt22, loop, tmp_path):
    path = tmp_path / "a.mlir"
    path.write_text(loop)
    pasted = [opt22, f"{tmp_path}/./a.mlir", "-o", "-", TILE, "--mlir-elide-elementsattrs-if-larger", "8"]
    flags = ["--mlir-disable-threading", "-o=-", "--mlir-elide-elementsattrs-if-larger=8", TILE]
    assert run_check(path, "--", *pasted)[1]["command"] == [opt22, *flags]


def test_a_flag_before_the_dashes_gets_a_hint(zerostep):
    assert "go after `--`" in zerostep("check", "a.mlir", "--cse").stderr


def test_a_library_is_found_beside_a_test_whose_directory_has_a_space(opt22, tmp_path):
    (directory := tmp_path / "my tests").mkdir()
    (directory / "library.mlir").write_text("module attributes {transform.with_named_sequence} {}")
    flag = "--transform-preload-library=transform-library-paths=%S/library.mlir"
    (directory / "a.mlir").write_text(f"// RUN: {opt22} %s {flag}\n{HEALTHY}")
    assert run_check(directory / "a.mlir")[1]["outcomes"] == {"output": 1}


def test_a_pass_that_declines_is_no_failure(zerostep, opt22):
    process = zerostep("check", "-", "--", opt22, "--transform-interpreter", input=HEALTHY)
    assert process.returncode == 0 and "a pass declined it" in process.stdout


def test_nothing_in_a_file_reaches_a_shell(opt22, tmp_path):
    path, marker_file = tmp_path / "a.mlir", tmp_path / "marker_file"
    path.write_text(f"// RUN: {opt22} %s -cse `touch {marker_file}` > {marker_file}; touch {marker_file}\n{HEALTHY}")
    assert run_check(path)[0] == 0 and not marker_file.exists()


@pytest.mark.parametrize(
    ("text", "args", "message"),
    [
        (HEALTHY, ["--target", "no-such-opt"], "'no-such-opt' was not found"),
        (HEALTHY, [], "no RUN line"),
        (None, ["--target", "mlir-opt-22"], "cannot read a.mlir: No such file"),
        (HEALTHY, ["--", "mlir-opt-22", "--canonicalise"], "Did you mean 'canonicalize'?"),
        (HEALTHY, ["--", "mlir-opt-22", "--pass-pipeline=builtin.module(nope)"], "has no pass 'nope'"),
        (HEALTHY, ["--", "mlir-opt-22", "--canonicalize=nope=1"], "nope"),
        ("\nfunc.func @f() -> i32 { return }", ["--", "mlir-opt-22", "--cse"], "rejects a.mlir: a.mlir:2:25: error"),
        ("// RUN: ./my-opt %s", [], "Add --target"),
        ("// RUN: absent-opt %s", [], "not on PATH"),
        ("// RUN: mlir-opt-22 %s --load-pass-plugin=x.so", [], "refused"),
    ],
)
def test_a_usage_error_prints_one_line(zerostep, opt22, tmp_path, text, args, message):
    if text:
        (tmp_path / "a.mlir").write_text(text)
    process = zerostep("check", "a.mlir", *args, cwd=tmp_path)
    assert (process.returncode, process.stdout, process.stderr.count("\n")) == (2, "", 1)
    assert message in process.stderr
