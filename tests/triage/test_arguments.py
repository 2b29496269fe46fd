"""The command after `--`, output paths and limits."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from corpus.input_decoding import read_source
from fuzzer.cli import check, reduce
from fuzzer.errors import ZerostepError
from fuzzer.targets.response_files import expand_response_files

TILE = "--affine-loop-tile=tile-sizes=0"
LOOP = "func.func @trigger() { affine.for %i = 0 to 8 {} return }\n"


@pytest.mark.parametrize(
    "flag",
    ["--emit-bytecode", "--mlir-print-debuginfo", "--verify-each=false", "--mlir-timing", "--verify-diagnostics"],
)
def test_a_flag_after_the_dashes_reaches_the_tool(check_text, create_wrapper, flag):
    tool = create_wrapper(f'case "$*" in *{flag}*) kill -SEGV $$;; esac')
    assert check_text(LOOP, "--", tool, "--cse")["kind"] is None
    assert check_text(LOOP, "--", tool, "--cse", flag)["kind"] == "crash"


def test_an_output_format_in_a_run_line_reaches_the_tool(check_text, create_wrapper):
    tool = create_wrapper('case "$*" in *--emit-bytecode*) kill -SEGV $$;; esac')
    assert check_text(f"// RUN: {tool} %s --cse -emit-bytecode -o %t\n{LOOP}")["kind"] == "crash"


def test_nested_response_files_name_passes(check_text, opt22, tmp_path):
    (tmp_path / "flags").mkdir()
    (tmp_path / "flags/outer.rsp").write_text("--symbol-dce\n@flags/inner.rsp --cse")
    (tmp_path / "flags/inner.rsp").write_text("'--affine-loop-tile=tile-sizes=0 separate'")
    assert check_text(LOOP, "--", opt22, "@flags/outer.rsp")["blamed"] == "affine-loop-tile"
    assert subprocess.run([opt22, "@flags/outer.rsp", "test.mlir"], capture_output=True).returncode < 0


@pytest.mark.parametrize("word", [r"a\ b", r"'a\'b'", r'"a\nb"c', "a#b", "a''b", "'a \"b'", "'a b"])
def test_response_files_are_tokenized_as_llvm_does(opt22, tmp_path, word):
    (path := tmp_path / "flags.rsp").write_text(f"\r\n --mlir-timing\t{word}", encoding="utf-8-sig")
    flag, file_name = expand_response_files([f"@{path}"])
    stderr = subprocess.run([opt22, f"@{path}"], capture_output=True, text=True).stderr
    assert flag == "--mlir-timing" and f"cannot open input file '{file_name}'" in stderr


def test_a_recursive_response_file_is_an_error(tmp_path):
    (path := tmp_path / "flags.rsp").write_text(f"--cse @{path}")
    with pytest.raises(ZerostepError, match="includes itself"):
        list(expand_response_files([f"@{path}"]))


@pytest.mark.parametrize("condition", ["true", 'case "$*" in *--cse*) ;; *) false;; esac'], ids=["reader", "pass"])
def test_a_crash_that_needs_the_bytecode_is_found(check_text, create_wrapper, opt22, condition):
    tool = create_wrapper(f'[ "$(head -c 2 "$file")" = ML ] && {condition} && kill -SEGV $$')
    bytecode = subprocess.run([opt22, "--emit-bytecode"], input=LOOP.encode(), capture_output=True).stdout
    assert check_text(bytecode, "--", tool, "--cse")["kind"] == "crash"


@pytest.mark.parametrize("module", [check, reduce])
def test_the_default_timeout_allows_a_slow_compile(module):
    assert module.command.make_context("zerostep", ["test.mlir"]).params["timeout"] == 90


def test_a_hang_names_the_option_that_raises_the_limit(zerostep, opt22, cases):
    path = cases / "crash" / "graph-region-self-fold-hang.mlir"
    stdout = zerostep("check", path, "--target", opt22, "--timeout", "0.3").stdout
    assert "fails (hang)" in stdout and "--timeout raises it" in stdout


def test_no_command_writes_into_a_campaign(zerostep, opt22, tmp_path):
    campaign = shutil.copytree(Path(__file__).parents[1] / "corpus/format1", tmp_path / "campaign")
    (source := tmp_path / "test.mlir").write_text(LOOP)
    (link := tmp_path / "link").symlink_to(campaign / "campaign.json")

    def read_files():
        return {path: path.read_bytes() for path in campaign.rglob("*") if path.is_file()}

    expected = read_files()
    for arguments in (
        ["reduce", source, "-o", campaign / "campaign.json", "--", opt22, TILE],
        ["reduce", source, "-o", link, "--", opt22, TILE],
        ["opt", source, "-o", next(campaign.glob("findings/*.mlir"))],
        ["gen", "--out", campaign / "findings"],
    ):
        process = zerostep(*arguments)
        assert process.returncode == 2 and "campaign" in process.stderr, arguments
    assert read_files() == expected


def test_an_oversized_file_is_refused_before_it_is_read(tmp_path):
    (path := tmp_path / "large.mlir").touch()
    os.truncate(path, 2 << 20)
    saved_stdin = os.dup(0)
    with path.open("rb") as file:  # As stdin it shares its offset with `file`, which shows how much was read.
        os.dup2(file.fileno(), 0)
        try:
            with pytest.raises(ZerostepError, match="over the limit of 1 MB"):
                read_source("-", 1 << 20)
        finally:
            os.dup2(saved_stdin, 0)
            os.close(saved_stdin)
        assert file.tell() == 0


def test_a_relative_library_path_is_found(check_text, opt22, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/x.mlir").write_text("""module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
        transform.apply_registered_pass "affine-loop-tile" with options = {"tile-sizes" = 0} to %f
          : (!transform.any_op) -> !transform.any_op
        transform.yield
      }
    }""")
    flags = ["--transform-preload-library=transform-library-paths=lib/x.mlir", "--transform-interpreter"]
    assert check_text(LOOP, "--", opt22, *flags)["kind"] == "crash"


def test_an_output_path_is_written_unless_it_is_the_input(check_text, opt22, tmp_path):
    check_text(LOOP, "--", opt22, "--cse", "-o", "out.mlir")
    check_text(LOOP, "--", opt22, "--cse", "-o", "test.mlir")
    assert "@trigger" in (tmp_path / "out.mlir").read_text() and (tmp_path / "test.mlir").read_text() == LOOP


def test_a_result_that_was_reduced_with_an_output_path_replays(zerostep, check_text, opt22):
    reduced = zerostep("reduce", "-", "--jobs", 1, "--", opt22, TILE, "-o", "private.mlir", input=LOOP).stdout
    assert "private" not in reduced and check_text(reduced)["kind"] == "crash"
