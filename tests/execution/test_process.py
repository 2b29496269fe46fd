import subprocess
import sys
import time
import tracemalloc

import psutil
import pytest

from fuzzer.case import ExitKind
from fuzzer.errors import ZerostepError
from fuzzer.execution import process
from fuzzer.execution.cancellation import CancellationError, cancel_when
from fuzzer.execution.classification import classify_termination
from fuzzer.execution.limits import Limits
from fuzzer.execution.process import run_process
from fuzzer.targets.external import classify_log


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_exited(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_command_runs_with_its_files_in_a_temporary_directory(tmp_path):
    result = run_process(["sh", "-c", "cat input; pwd >&2; ulimit -c; exit 3"], Limits(), files={"input": b"text "})
    assert (result.exit_code, result.stdout, result.exceeded_limit) == (3, b"text 0\n", None)
    assert not (tmp_path / result.stderr.decode().strip()).exists()


def test_a_hang_is_killed_with_its_children():
    result = run_process(["sh", "-c", "trap '' ABRT; sleep 100 & echo $!; wait"], Limits(timeout=0.1))
    assert result.exceeded_limit is ExitKind.TIMED_OUT
    wait_until(lambda: has_exited(int(result.stdout)))


def test_a_child_left_in_the_background_is_not_a_hang():
    result = run_process(["sh", "-c", "sleep 100 & echo $!"], Limits())
    assert (result.exit_code, result.exceeded_limit) == (0, None)
    wait_until(lambda: has_exited(int(result.stdout)))


def test_memory_is_counted_over_the_whole_tree():
    allocate_command = f"{sys.executable} -c 'import time; x = b\"x\" * (120 << 20); time.sleep(100)'; true"
    assert (
        run_process(["sh", "-c", allocate_command], Limits(memory=100 << 20)).exceeded_limit is ExitKind.OUT_OF_MEMORY
    )


def test_output_above_the_capture_limit_keeps_its_head_and_tail(monkeypatch):
    monkeypatch.setattr(process, "MAX_CAPTURE_BYTES", 1 << 20)
    result = run_process(["sh", "-c", "echo first; head -c 40000000 /dev/zero; echo last"], Limits())
    assert result.truncated and len(result.stdout) <= 17 << 20
    assert result.stdout.startswith(b"first") and result.stdout.endswith(b"last\n")


def test_output_larger_than_the_memory_buffer_is_complete():
    result = run_process(["seq", "4000000"], Limits())
    assert not result.truncated
    assert result.stdout == subprocess.check_output(["seq", "4000000"])


@pytest.mark.parametrize("redirection", ["", ">&2"])
def test_endless_output_times_out_in_bounded_memory(redirection):
    tracemalloc.start()
    try:
        result = run_process(["sh", "-c", f"exec yes flood {redirection}"], Limits(timeout=0.5))
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result.exceeded_limit is ExitKind.TIMED_OUT and peak_bytes < 60 << 20


@pytest.mark.parametrize("launcher", ["setsid", "env -i setsid", "cd / && setsid"])
def test_a_daemon_is_killed_when_the_run_ends(launcher):
    daemon = f"""({launcher} sh -c "echo \\$\\$ > $TMPDIR/pid; exec sleep 100" >/dev/null 2>&1 &)"""
    result = run_process(["sh", "-c", f"{daemon}; until [ -s pid ]; do sleep 0.02; done; cat pid"], Limits())
    wait_until(lambda: has_exited(int(result.stdout)))


def test_the_extra_time_of_a_sleeping_process_is_capped(monkeypatch):
    monkeypatch.setattr(process, "_WALL_CLOCK_FACTOR", 1000)
    monkeypatch.setattr(process, "_MAX_EXTRA_SECONDS", 0.2)
    assert run_process(["sleep", "30"], Limits(timeout=0.2)).exceeded_limit is ExitKind.TIMED_OUT


def test_a_process_that_waits_for_a_cpu_does_not_time_out(monkeypatch):
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    assert run_process(["sleep", "1.5"], Limits(timeout=0.2)).exceeded_limit is None


def test_a_run_can_be_interrupted(tmp_path, writable_tmp_path):
    started = tmp_path / "started"
    with pytest.raises(CancellationError), cancel_when(started.exists):
        run_process(["sh", "-c", f"touch '{started}'; sleep 100"], Limits(timeout=100))


def test_a_file_that_is_not_executable_is_an_error(tmp_path):
    with pytest.raises(ZerostepError, match="cannot run"):
        run_process([str(tmp_path)], Limits())


def test_nothing_outlives_a_sigkill(tmp_path, writable_tmp_path):
    pid_file = tmp_path / "pid_file"
    script = f"setsid sleep 100 & sleep 0.2; echo $! $PWD > '{pid_file}.part'; mv '{pid_file}.part' '{pid_file}'; wait"
    code = f"from fuzzer.execution.process import *; run_process(['sh', '-c', {script!r}], Limits(100))"
    with subprocess.Popen([sys.executable, "-c", code]) as runner:
        wait_until(pid_file.exists)
        runner.kill()
    pid, directory = pid_file.read_text().split()
    wait_until(lambda: has_exited(int(pid)) and not (tmp_path / directory).parent.exists())


def test_a_crash_that_deadlocks_in_its_handler_is_not_a_hang():
    result = run_process(["sh", "-c", "echo 'Stack dump:' >&2; exec sleep 600"], Limits())
    assert classify_termination(result, result.stderr.decode(), classify_log).status is ExitKind.CRASHED


def test_output_is_kept_if_the_tool_exits_between_two_polls():
    with cancel_when(lambda: time.sleep(0.6)):  # The predicate runs between polls, so this simulates load.
        assert run_process(["sh", "-c", "sleep 0.3; echo result"], Limits()).stdout == b"result\n"
