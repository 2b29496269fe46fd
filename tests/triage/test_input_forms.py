"""For any encoding or layout of a file, all commands give the same result or an error that names the cause."""

import math
import re
import subprocess

import pytest
from click.testing import CliRunner

from corpus.campaign import Campaign
from corpus.input_decoding import read_source
from corpus.seeds import MAX_FILE_BYTES, read_seeds
from fuzzer.case import Pass
from fuzzer.cli import check, opt, reduce, replay, run, triage
from fuzzer.errors import ZerostepError
from fuzzer.targets import open_target

RUN = "// RUN: mlir-opt %s --canonicalize\n"
# It crashes mlir-opt 22, and the built-in engine without one of its fixes.
BODY = """memref.global "private" constant @pair : memref<2xi32> = dense<[1, 2]>
func.func @peek() -> i32 {
  %g = memref.get_global @pair : memref<2xi32>
  %v = affine.load %g[1000000000000000] : memref<2xi32>
  return %v : i32
}
func.func @main() -> i32 {
  %seven = arith.constant 7 : i32
  return %seven : i32
}
"""
CLEAN = RUN + BODY
REVERT = "--revert=global-load-bounds"
WEIGHTS = (
    'memref.global @w : memref<1xi8> = dense_resource<w>\n{-# dialect_resources: {builtin: {w: "0x0100000007"}} #-}'
)
REPRODUCER = '{-# external_resources: {mlir_reproducer: {pipeline: "builtin.module(canonicalize)"}} #-}'
ACCENTED = "// © Zoë\n" + CLEAN.replace("@main() -> i32", '@main() -> i32 attributes {x.by = "Zoë"}')

FORMS = {
    "clean": CLEAN.encode(),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "accents, as in café": ACCENTED.encode(),
    "latin-1": ACCENTED.encode("latin-1"),
    "licence": f"//===- A test -===//\n//\n// SPDX-License-Identifier: MIT\n\n{CLEAN}".encode(),
    "several lines": f"// RUN: mlir-opt %s | mlir-opt | FileCheck %s\n{CLEAN}".encode(),
    "continued": f"// RUN: mlir-opt %s \\ \r\n// RUN:   -canonicalize 2>&1 \\\r\n// RUN: | FileCheck %s\r\n{BODY}".encode(),
    "pipeline": f"// RUN: mlir-opt -pass-pipeline='builtin.module(func.func(canonicalize))' %s\n{BODY}".encode(),
    "split": f"// RUN: mlir-opt %s -split-input-file -canonicalize\nfunc.func private @f()\n// -----\n{BODY}".encode(),
    "aliases": f"{RUN}!pair = memref<2xi32>\n{BODY.replace('memref<2xi32>', '!pair')}".encode(),
    "locations": (CLEAN.replace("return %v : i32", "return %v : i32 loc(#at)") + '#at = loc("a.py":1:2)').encode(),
    "resources": (CLEAN + WEIGHTS).encode(),
    "reproducer": (BODY + REPRODUCER).encode(),
}


def invoke_command(module, *args):
    return CliRunner().invoke(module.command, list(map(str, args)), standalone_mode=False, catch_exceptions=False)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    path = tmp_path_factory.mktemp("mes tests à moi")
    for name, data in FORMS.items():
        (path / f"{name}.mlir").write_bytes(data)
    return path


@pytest.fixture(params=FORMS)
def file(request, directory):
    return directory / f"{request.param}.mlir"


@pytest.fixture
def bytecode(opt22, tmp_path):
    path = tmp_path / "saved.mlirbc"
    subprocess.run([opt22, "--emit-bytecode", "-o", path], input=FORMS["reproducer"], check=True)
    return path


def test_check_finds_the_crash(opt22, file):
    assert (
        "fails (crash): SIGSEGV in affine::AffineLoadOp::fold" in invoke_command(check, file, "--target", opt22).stdout
    )
    assert "fails (sanitizer)" in invoke_command(check, file, REVERT).stdout


def test_opt_and_run_compute_the_value(file):
    assert "arith.constant 7 : i32" in invoke_command(opt, file, "-canonicalize").stdout
    assert invoke_command(run, file).stdout == "7\n"


def test_reduce_keeps_just_the_crash(file):
    reduced = invoke_command(reduce, file, REVERT, "-o", "-", "-j", 1).stdout
    assert "affine.load" in reduced and "arith.constant 7" not in reduced and "\r" not in reduced


def test_triage_and_replay_see_one_bug(directory, tmp_path):
    invoke_command(triage, directory, REVERT, "--no-reduce", "--out", tmp_path / "out")
    assert [finding.occurrence_count for finding in Campaign(tmp_path / "out").findings.values()] == [len(FORMS)]
    assert invoke_command(replay, directory, REVERT).stdout.endswith(f"fails: {len(FORMS)}\n")


def test_a_corpus_gives_the_program_and_its_pass(opt22, directory, bytecode):
    target = open_target(opt22)
    for path in [*directory.iterdir(), bytecode.parent]:
        corpus = read_seeds([path], target, deadline=math.inf, shuffle=0)
        (seed,) = [seed for seed in corpus.seeds if "affine.load" in seed.text]
        assert (corpus.skipped_count, [pass_.name for (pass_,) in seed.pipelines]) == (0, ["canonicalize"]), path


def test_a_corpus_names_the_files_that_it_cannot_read(tmp_path):
    (tmp_path / "wide.mlir").write_text(CLEAN, encoding="utf-16")
    (tmp_path / "large.mlir").write_text(CLEAN + " " * MAX_FILE_BYTES)
    (tmp_path / "FINE.MLIR").write_text(CLEAN)
    corpus = read_seeds([tmp_path], open_target("builtin"), deadline=math.inf, shuffle=0)
    large, wide = sorted(corpus.errors)
    assert "large.mlir is over the limit of 2 MB" in large and "wide.mlir is in UTF-16" in wide
    assert [seed.pipelines for seed in corpus.seeds] == [((Pass("canonicalize"),),)] and corpus.skipped_count == 2


def test_a_chain_of_calls_does_not_make_a_corpus_quadratic(tmp_path):
    note = "x" * 4000
    chain = (
        f'func.func @f{n}() {{ call @f{n + 1}() {{x.note = "{note}"}} : () -> ()\n return }}\n' for n in range(200)
    )
    (tmp_path / "chain.mlir").write_text("".join(chain) + "func.func private @f200()")
    corpus = read_seeds([tmp_path], open_target("builtin"), deadline=math.inf, shuffle=0)
    assert 0 < sum(len(seed.text) for seed in corpus.seeds) < 3 * MAX_FILE_BYTES


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["check", "-", REVERT], "<stdin>: fails"),
        (["reduce", "-", REVERT, "-j", 1], "affine.load"),
        (["triage", "-", REVERT, "--no-reduce"], "1 new"),
        (["opt", "-", "--cse"], "affine.load"),
        (["run", "-"], "7\n"),
    ],
)
def test_stdin_is_read_like_a_file(zerostep, tmp_path, args, expected):
    assert expected in zerostep(*args, input="\ufeff" + ACCENTED.replace("\n", "\r"), cwd=tmp_path).stdout


def test_bytecode_needs_a_real_tool(opt22, bytecode):
    assert "fails (crash)" in invoke_command(check, bytecode, "--target", opt22).stdout
    for module, *flags in ((check, REVERT), (reduce, REVERT), (opt,), (run,)):
        with pytest.raises(ZerostepError, match="is bytecode"):
            invoke_command(module, bytecode, *flags)


def test_bytecode_from_a_newer_release_is_reported_as_such(opt22, bytecode):
    data = bytecode.read_bytes()
    bytecode.write_bytes(data[:4] + b"\xff" + data[5:])
    with pytest.raises(ZerostepError, match="version 127 is newer"):
        invoke_command(check, bytecode, "--target", opt22)


def test_a_string_keeps_bytes_that_are_not_utf_8(opt22, tmp_path):
    path = tmp_path / "a.mlir"
    path.write_bytes(b'llvm.mlir.global constant @s("caf\xe9\xff\xc3\xa9") : !llvm.array<7 x i8>')
    direct = subprocess.run([opt22, path], capture_output=True, check=True)
    assert (
        subprocess.run([opt22], input=read_source(path).decode_text().encode(), capture_output=True).stdout
        == direct.stdout
    )


@pytest.mark.parametrize("command", [(check, REVERT), (reduce, REVERT), (opt,), (run,)], ids=lambda c: c[0].__name__)
@pytest.mark.parametrize(
    ("create_file", "cause"),
    [
        (lambda path: path.write_text(CLEAN, encoding="utf-16"), "a.mlir is in UTF-16"),
        (lambda path: path.write_text(CLEAN, encoding="utf-16-le"), "a.mlir is in UTF-16"),
        (lambda path: path.write_text(CLEAN, encoding="utf-16-be"), "a.mlir is in UTF-16"),
        (lambda path: path.mkdir(), "a.mlir is a directory"),
        (lambda path: None, "a.mlir: No such file"),
        (lambda path: path.symlink_to(path), "a.mlir: Too many levels"),
    ],
    ids=["utf-16", "utf-16-le", "utf-16-be", "directory", "missing", "unreadable"],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, command, create_file, cause):
    create_file(tmp_path / "a.mlir")
    with pytest.raises(ZerostepError, match=re.escape(cause)):
        invoke_command(command[0], tmp_path / "a.mlir", *command[1:])


@pytest.mark.parametrize("module", [check, reduce])
def test_an_empty_file_does_not_pass(tmp_path, module):
    (tmp_path / "a.mlir").write_text("\n")
    with pytest.raises(ZerostepError, match="is empty"):
        invoke_command(module, tmp_path / "a.mlir", REVERT)


def test_run_says_that_it_does_not_split(tmp_path):
    (tmp_path / "a.mlir").write_text(f"{BODY}// -----\n{BODY}")
    with pytest.raises(ZerostepError, match="2 chunks were parsed as one"):
        invoke_command(run, tmp_path / "a.mlir")
