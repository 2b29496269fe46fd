"""Tests of the mlir-opt-compatible command line of `zerostep opt`."""

import pytest

from fuzzer.engine.fixes import Fix
from fuzzer.engine.passes import PASSES

PROGRAM = """func.func @four() -> i32 {
  %two = arith.constant 2 : i32
  %sum = arith.addi %two, %two : i32
  return %sum : i32
}
"""


@pytest.fixture
def input_file(tmp_path):
    path = tmp_path / "café input.mlir"
    path.write_text(PROGRAM)
    return path


def test_equivalent_invocations_give_same_output(zerostep, input_file, tmp_path):
    expected = zerostep("opt", input_file, "--canonicalize")
    assert expected.returncode == 0 and "arith.constant 4 : i32" in expected.stdout and "addi" not in expected.stdout
    assert zerostep("opt", "-canonicalize", "-allow-unregistered-dialect", input=PROGRAM).stdout == expected.stdout
    input_file.write_bytes(b"\xef\xbb\xbf" + PROGRAM.replace("\n", "\r\n").encode())
    nested = "builtin.module(func.func(canonicalize{top-down=false}))"
    assert zerostep("opt", "-pass-pipeline", nested, "-o", tmp_path / "out.mlir", input_file).stdout == ""
    assert (tmp_path / "out.mlir").read_text() == expected.stdout


def test_invalid_chunk_is_located_and_other_chunks_run(zerostep):
    text = "// -----\n".join([PROGRAM, PROGRAM.replace("return %sum", "return %undefined"), PROGRAM])
    result = zerostep("opt", "--split-input-file", "--mlir-print-op-generic", input=text)
    assert result.returncode == 2 and result.stderr.startswith("<stdin>:10:10: error:")
    assert result.stdout.count('"arith.addi"') == result.stdout.count("// -----") == 2


def test_split_input_file_accepts_custom_marker(zerostep):
    result = zerostep("opt", "--split-input-file=// next", input=f"{PROGRAM}// next\n{PROGRAM}")
    assert (result.returncode, result.stdout.count("@four")) == (0, 2)


def test_verify_diagnostics_reports_missing_and_unexpected_errors(zerostep):
    text = f"// expected-error @+1 {{{{missing diagnostic}}}}\n{PROGRAM}// -----\nreturn %undefined : i32\n"
    result = zerostep("opt", "--split-input-file", "--verify-diagnostics", input=text)
    assert result.returncode == 1 and "unexpected error" in result.stderr
    assert 'expected error "missing diagnostic" was not produced' in result.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--vectorize"], "no pass 'vectorize'; it has inline,"),
        (["--cse=deep"], "has no option 'deep'"),
        (["--affine-loop-tile=tile-size=-1"], "must be a nonnegative 64-bit integer"),
        (["--revert", "everything"], "no fix named 'everything'"),
        (["--cse", "--pass-pipeline=builtin.module(cse)"], "cannot be combined"),
    ],
)
def test_invalid_flag_prints_one_line_error(zerostep, input_file, flags, message):
    result = zerostep("opt", input_file, *flags)
    assert result.returncode == 2 and message in result.stderr and result.stderr.count("\n") == 1


def test_input_file_is_never_overwritten(zerostep, input_file):
    assert zerostep("opt", input_file, "--canonicalize", "-o", input_file).returncode == 2
    assert input_file.read_text() == PROGRAM


def test_help_lists_passes_options_and_fixes(zerostep):
    text = zerostep("opt", "-help").stdout
    assert [name for name in [*PASSES, *Fix, "unroll-factor=<long>"] if name not in text] == []
