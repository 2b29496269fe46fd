import os
import socket
import sys
from pathlib import Path

import pytest

from fuzzer.case import Case, ExitKind, Pass, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.execution import sandbox
from fuzzer.execution.limits import Limits
from fuzzer.execution.process import run_process
from fuzzer.targets import open_target
from fuzzer.targets.unsafe_inputs import require_safe_native_code
from reducers.script import Script

WRITING_SCRIPT = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %0 = transform.apply_registered_pass "snapshot-op-locations" with options = {"filename" = "PATH"} to %f
      : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
  func.func @f() { return }
}"""


def require_abi(version):
    return pytest.mark.skipif(sandbox.get_abi_version() < version, reason=f"requires Landlock ABI {version}")


def create_script_case(path):
    return Case(Program(WRITING_SCRIPT.replace("PATH", str(path))), Pipeline((Pass("transform-interpreter"),)))


def create_snapshot_case(path):
    return Case(Program("module {}"), Pipeline((Pass("snapshot-op-locations", (("filename", str(path)),)),)))


@pytest.fixture
def user_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "notes.txt").write_text("original")
    return path


@pytest.fixture
def no_sandbox(monkeypatch):
    monkeypatch.setattr(sandbox, "get_abi_version", lambda: 0)


@require_abi(3)
@pytest.mark.parametrize(
    "command",
    [
        "echo x > $0",
        "rm $0",
        "mv $0 .",
        "ln $0 a && echo x > a",
        "ln -s $0 a && echo x > a",
        "touch $0.new",
        "truncate -s0 $0",
        "mkdir ../other",
    ],
)
def test_a_command_cannot_modify_files_outside_its_directory(user_file, command):
    assert run_process(["sh", "-c", command, str(user_file)], Limits()).exit_code != 0
    assert (user_file.read_text(), os.listdir(user_file.parent)) == ("original", [user_file.name])


def test_a_command_can_use_temporary_files_and_standard_devices():
    command = (
        "f=$(mktemp) && mkdir d && echo x > $f && mv $f d/f && cat d/f > /dev/stderr && echo > /dev/null && rm -r d"
    )
    result = run_process(["sh", "-c", command], Limits())
    assert (result.exit_code, result.stderr) == (0, b"x\n")


@require_abi(1)
def test_a_denied_write_names_the_variable_that_allows_it(user_file, monkeypatch, capsys):
    argv = ["sh", "-c", f"echo ' run' >> {user_file}"]
    sandbox._denial_reported.clear()
    run_process(argv, Limits())
    message = capsys.readouterr().err
    assert str(user_file) in message and "ZEROSTEP_WRITABLE" in message
    monkeypatch.setenv("ZEROSTEP_WRITABLE", str(user_file))
    assert (run_process(argv, Limits()).exit_code, user_file.read_text()) == (0, "original run\n")


@require_abi(6)
def test_a_command_cannot_signal_its_parent():
    assert run_process(["sh", "-c", "kill -0 $PPID"], Limits()).exit_code != 0


@pytest.mark.parametrize(
    "kind",
    [pytest.param(socket.SOCK_STREAM, marks=require_abi(4)), pytest.param(socket.SOCK_DGRAM, marks=require_abi(10))],
)
def test_the_network_is_denied_unless_it_is_allowed(monkeypatch, kind):
    with socket.socket(type=kind) as server:
        server.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            server.listen()
        argv = [sys.executable, "-c", f"import socket; socket.socket(type={kind:d}).connect({server.getsockname()})"]
        assert b"PermissionError" in run_process(argv, Limits()).stderr
        monkeypatch.setenv("ZEROSTEP_ALLOW_NETWORK", "1")
        assert run_process(argv, Limits()).exit_code == 0


@pytest.mark.parametrize("sandboxed", [pytest.param(True, marks=require_abi(1)), False])
@pytest.mark.parametrize("create_case", [create_script_case, create_snapshot_case])
def test_a_path_from_a_file_is_not_written(opt22, user_file, request, create_case, sandboxed):
    if not sandboxed:
        request.getfixturevalue("no_sandbox")
    target = open_target(opt22)
    for case in map(create_case, [user_file, ".zerostep-cwd/notes.txt"]):
        for outcome in [target.run_case(case), *target.run_cases([case])]:
            assert ("Permission denied" if sandboxed else "has no sandbox") in outcome.log
        target.trace_case(case)
    assert target.run_case(create_case("notes.txt")).status is ExitKind.OUTPUT
    assert user_file.read_text() == "original"


@pytest.mark.parametrize("sandboxed", [True, False])
@pytest.mark.parametrize("path", ["notes.txt", "new.mlir", "./new", "{directory}/notes.txt", "{directory}/new.mlir"])
def test_a_path_in_the_users_pass_option_is_written(opt22, user_file, request, path, sandboxed):
    if not sandboxed:
        request.getfixturevalue("no_sandbox")
    case = create_snapshot_case(path := path.format(directory=user_file.parent))
    target = open_target(opt22).with_writable_paths([opt22, "--pass-pipeline", str(case.pipeline)])
    assert target.run_case(case).status is ExitKind.OUTPUT
    assert "module" in Path(path).read_text()


def test_a_new_output_file_and_directory_are_created(opt22, user_file):
    target = open_target(opt22, ["-o", "out.mlir", "--mlir-print-ir-after-all", "--mlir-print-ir-tree-dir=dumps"])
    assert target.run_case(Case(Program("module {}"), Pipeline((Pass("cse"),)))).status is ExitKind.OUTPUT
    assert "module" in Path("out.mlir").read_text() and list(Path("dumps").rglob("*cse.mlir"))


def test_the_input_is_not_overwritten_by_an_output_flag(opt22, user_file):
    target = open_target(opt22, ["-o", "notes.txt"]).with_writable_paths([], read_only=[str(user_file)])
    assert target.run_case(Case(Program("module {}"), Pipeline())).status is ExitKind.OUTPUT
    assert user_file.read_text() == "original"


@require_abi(1)
@pytest.mark.parametrize(
    "word",
    ["notes.txt", "--load-pass-plugin=notes.txt", "--transform-preload-library=transform-library-paths=notes.txt"],
)
def test_a_file_that_is_only_read_does_not_become_writable(opt22, user_file, word):
    outcome = open_target(opt22).with_writable_paths([word]).run_case(create_script_case(user_file))
    assert "Permission denied" in outcome.log and user_file.read_text() == "original"


@require_abi(1)
def test_a_path_in_stored_flags_is_not_writable(opt22, user_file):
    target = open_target(opt22, [f"--log-actions-to={user_file}"], trust_flags=False)
    target.run_case(create_script_case(user_file))
    assert user_file.read_text() == "original"


@pytest.mark.parametrize("generic", [True, False])
def test_external_calls_are_refused_without_a_sandbox(opt22, no_sandbox, generic):
    text = "llvm.func @NAME(!llvm.ptr) -> i32 attributes {a.b}\nllvm.func @main() {\nllvm.return\n}"
    text = open_target(opt22).reprint_program(Program(text), generic=generic).text
    require_safe_native_code(text.replace("NAME", "puts"))
    with pytest.raises(ZerostepError, match="uses 'unlink'"):
        require_safe_native_code(text.replace("NAME", "unlink"))


@require_abi(1)
def test_a_test_script_can_keep_a_log_unless_the_program_names_a_path(opt22, user_file, write_script):
    path = Path(write_script(f'echo run >> {user_file.parent}/log; {opt22} --transform-interpreter "$1"; exit 0'))
    for case in (Case(Program("// RUN: mlir-opt %s\nmodule {}"), Pipeline()), create_script_case(user_file)):
        assert Script.create(path, Path("input.mlir"), case.program, Limits()).confirm(case)
    assert (user_file.read_text(), Path("log").read_text()) == ("original", "run\n")
