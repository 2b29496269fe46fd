"""Runs one command in a sandbox and a scratch directory, under limits, and leaves no process or file behind."""

import fcntl
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fuzzer.case import ExitKind
from fuzzer.errors import ZerostepError
from fuzzer.execution import sandbox
from fuzzer.execution.cancellation import raise_if_cancelled
from fuzzer.execution.capture import StreamCapture
from fuzzer.execution.limits import Limits
from fuzzer.execution.orphans import SCRATCH_VARIABLE, kill_orphans
from fuzzer.execution.scratch import FileAccess, create_scratch_directory
from fuzzer.execution.watchdog import get_watchdog

if TYPE_CHECKING:
    import psutil

MAX_CAPTURE_BYTES = 512 << 20  # Bytes of stdout. Beyond it, the middle is dropped.
_POLL_SECONDS = 0.05
_PIPE_BYTES = 1 << 19
_READ_DELAY = 0.002  # LLVM writes one token at a time to stderr, and one wake-up per write is expensive.
# A sleeping process times out at the smaller of these two bounds. Time spent waiting for a CPU does not count.
_WALL_CLOCK_FACTOR = 3
_MAX_EXTRA_SECONDS = 30
# The last value of an option wins, so these override the user's. They send every report to stderr.
_REQUIRED_SANITIZER_OPTIONS = "log_path=stderr:halt_on_error=1:color=never"
_DUMP_SECONDS = 1.0  # The time that a process has to print its stack trace after it exceeds a limit.
_SYMBOLIZER_SECONDS = 10.0
_CRASH_BANNER = b"Stack dump:"
_DEADLOCK_SECONDS = 2.0  # After a crash inside malloc, the handler that dumps the stack blocks on its lock.


@dataclass(frozen=True, slots=True)
class ProcessResult:
    exit_code: int  # Negative for a signal.
    stdout: bytes
    stderr: bytes
    exceeded_limit: ExitKind | None = None  # Set if the process exceeded a limit.
    truncated: bool = False  # The middle of stdout is missing.


@dataclass(frozen=True, slots=True)
class ProgressMarker:
    """For a process that runs many cases: stderr is merged into stdout, where each `marker` restarts the timeout."""

    marker: bytes  # One byte.
    filler: bytes  # Bytes to drop.
    startup_timeout: float  # For the first marker.


def run_process(
    argv: Sequence[str],
    limits: Limits,
    *,
    files: Mapping[str, bytes] | None = None,
    env: Mapping[str, str] | None = None,
    progress: ProgressMarker | None = None,
    access: FileAccess | None = None,
) -> ProcessResult:
    """Run `argv` in a new directory that contains `files`. It can write only there, and to the paths in `access`.

    `env` holds defaults, which the user's environment overrides.
    """
    raise_if_cancelled()
    watchdog, access = get_watchdog(), access or FileAccess()
    with create_scratch_directory(files or {}, access) as directory, ExitStack() as stack:
        environment = _build_environment(env or {}, directory)

        def spawn_child() -> subprocess.Popen[bytes]:
            try:
                return subprocess.Popen(
                    argv,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT if progress else subprocess.PIPE,
                    cwd=directory,
                    env=environment,
                    start_new_session=True,
                )
            except OSError as error:
                raise ZerostepError(f"cannot run {argv[0]}: {error.strerror}") from error

        child = stack.enter_context(sandbox.spawn_sandboxed(spawn_child, [directory, *access.writable_paths]))
        stdout, stderr = (stack.enter_context(closing(StreamCapture(size))) for size in (MAX_CAPTURE_BYTES, 0))
        stack.callback(kill_orphans, child.pid, directory)
        with child:
            monitor = _ProcessMonitor(child, limits, progress, stdout, stderr)
            try:
                watchdog.watch_group(child.pid)
                stopped = monitor.wait_for_end()
            finally:
                monitor.send_signal(signal.SIGKILL)
                watchdog.unwatch_group(child.pid)
        output, log = stdout.read_output(include_spilled=not stopped), stderr.read_output(include_spilled=False)
    sandbox.report_denial(output.partition(progress.marker)[0] if progress and b"denied" in output[:4096] else log)
    return ProcessResult(child.returncode, output, log, stopped, stdout.truncated)


def _build_environment(defaults: Mapping[str, str], directory: str) -> dict[str, str]:
    sanitizer_options = {
        name: ":".join(filter(None, [value, os.environ.get(name), _REQUIRED_SANITIZER_OPTIONS]))
        for name, value in defaults.items()
        if name.endswith("SAN_OPTIONS")
    }
    return {**defaults, **os.environ, **sanitizer_options, "TMPDIR": directory, SCRATCH_VARIABLE: f"{directory}/"}


class _ProcessMonitor:
    """Reads a child's output until it exits or exceeds a limit. A short run is not sampled, and imports no psutil."""

    def __init__(
        self,
        child: subprocess.Popen[bytes],
        limits: Limits,
        progress: ProgressMarker | None,
        stdout: StreamCapture,
        stderr: StreamCapture,
    ) -> None:
        self._stdout, self._stderr = stdout, stderr
        self._child, self._limits, self._progress = child, limits, progress
        self._tree: list[psutil.Process] = []
        self._sample_count = 0
        self._has_crashed = False
        self._cpu, self._active_at = 0.0, time.monotonic()
        self._pipes = selectors.PollSelector()
        for pipe, capture in ((child.stdout, stdout), (child.stderr, stderr)):
            if pipe:
                self._pipes.register(pipe, selectors.EVENT_READ, capture)
                with suppress(OSError, AttributeError):  # Only Linux has this, and it has a quota.
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        self._restart_clock(progress.startup_timeout if progress else limits.timeout)

    def wait_for_end(self) -> ExitKind | None:
        while self._pipes.get_map() or not self._wait_for_exit():
            has_exited = self._child.poll() is not None  # Before the read, so that no output then means the end.
            has_output = self._read_pipes()
            raise_if_cancelled()
            if time.monotonic() < self._next_check:
                continue
            if has_exited and not has_output:
                break  # A background process holds the pipes open.
            if exceeded := self._check_limits():
                if self._has_crashed:
                    break  # Only the stack dump exceeded the limit.
                self._request_stack_dump()
                return exceeded
        return None

    def send_signal(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, number)
        if number == signal.SIGKILL and self._tree:
            import psutil

            for process in self._tree:  # Some may have left the process group.
                with suppress(psutil.Error):
                    process.kill()

    def _wait_for_exit(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_POLL_SECONDS)
        return self._child.returncode is not None

    def _restart_clock(self, timeout: float) -> None:
        self._timeout, self._started_at = timeout, time.monotonic()
        self._next_check = self._started_at + min(timeout, 2 * _POLL_SECONDS)
        self._cpu_before: float | None = None
        self._sampled_at, self._starved_seconds = self._started_at, 0.0
        self._reader_cpu_before = time.thread_time()

    def _read_pipes(self) -> bool:
        ready = self._pipes.select(_POLL_SECONDS) if self._pipes.get_map() else []
        if ready and self._progress:
            time.sleep(_READ_DELAY)
        for key, _ in ready:
            data = os.read(key.fd, _PIPE_BYTES)
            if not data:
                self._pipes.unregister(key.fileobj)
            if self._progress:
                data = data.translate(None, self._progress.filler)
                if self._progress.marker in data:
                    self._restart_clock(self._limits.timeout)
            if _CRASH_BANNER in data and not self._has_crashed:  # Symbolization has its own timeout.
                self._has_crashed, self._active_at = True, time.monotonic()
                self._restart_clock(max(self._timeout, _SYMBOLIZER_SECONDS))
            key.data.append_data(data)
        return bool(ready)

    def _check_limits(self) -> ExitKind | None:
        memory, cpu, runnable = self._sample_usage()
        now = time.monotonic()
        self._next_check = now + _POLL_SECONDS
        if self._cpu_before is None:
            self._cpu_before = max(cpu - (now - self._started_at), 0)
        if memory > self._limits.memory:
            return ExitKind.OUT_OF_MEMORY
        if runnable:
            self._starved_seconds += now - self._sampled_at - max(cpu - max(self._cpu, self._cpu_before), 0)
        self._sampled_at = now
        if cpu != self._cpu or runnable:
            self._cpu, self._active_at = cpu, now
        if self._has_crashed and now - self._active_at >= _DEADLOCK_SECONDS:
            return ExitKind.TIMED_OUT
        elapsed, cpu_seconds = now - self._started_at, cpu - self._cpu_before
        if self._stdout.truncated or self._stderr.truncated:  # A process that floods a pipe waits for its reader.
            cpu_seconds += time.thread_time() - self._reader_cpu_before
        wall_clock_limit = min(_WALL_CLOCK_FACTOR * self._timeout, self._timeout + _MAX_EXTRA_SECONDS)
        if min(elapsed, cpu_seconds) >= self._timeout or elapsed - max(self._starved_seconds, 0) >= wall_clock_limit:
            return ExitKind.TIMED_OUT
        return None

    def _sample_usage(self) -> tuple[int, float, bool]:
        """Return the resident bytes and CPU seconds of the process tree, and whether any process is runnable."""
        import psutil

        if self._sample_count % 8 == 0:  # Finding children means reading the whole process table.
            with suppress(psutil.Error):
                root = psutil.Process(self._child.pid)
                self._tree = [root, *root.children(recursive=True)]
        self._sample_count += 1
        memory, cpu, runnable = 0, 0.0, False
        for process in self._tree:
            with suppress(psutil.Error):
                memory += process.memory_info().rss
                cpu += sum(process.cpu_times()[:4])
                runnable |= process.status() == psutil.STATUS_RUNNING
        return memory, cpu, runnable

    def _request_stack_dump(self) -> None:
        """LLVM prints its stack on SIGABRT. Older releases then continue, so a pause in the output ends the wait."""
        self.send_signal(signal.SIGABRT)
        deadline, has_output = time.monotonic() + _DUMP_SECONDS, False
        while self._pipes.get_map() and time.monotonic() < deadline:
            raise_if_cancelled()
            if self._read_pipes():
                has_output = True
            elif has_output and b" 0x" in (self._stderr.buffer or self._stdout.buffer)[-400:]:
                break
