"""Kills child processes and removes scratch files when this process ends, even by SIGKILL, which runs no handler."""

import os
import resource
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from fuzzer.execution.orphans import SCRATCH_VARIABLE

# Each line lists the process groups that are alive. The pipe closes when this process ends.
# Processes that left their group are identified by the environment variable that $2 names.
_SCRIPT = """
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
for file in $(grep -lsF -- "$2=$1/" /proc/[0-9]*/environ); do file=${file%/*}; kill -s KILL "${file##*/}"; done
rm -rf -- "$1"
"""


class Watchdog:
    """Owns a scratch directory and the watched process groups."""

    def __init__(self) -> None:
        # Children inherit this. Setting it between fork and exec would rule out the much cheaper vfork.
        resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
        self.scratch_directory = Path(tempfile.mkdtemp(prefix="zerostep-"))
        self._groups: set[int] = set()
        read_end, self.pipe = os.pipe()
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", _SCRIPT, "zerostep-watchdog", self.scratch_directory, SCRATCH_VARIABLE],
            stdin=read_end,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            start_new_session=True,
        )
        self._shell.returncode = 0  # It must outlive this process. This disables the ResourceWarning.
        os.close(read_end)

    def watch_group(self, group: int) -> None:
        with _lock:
            self._groups.add(group)
            self._send_groups()

    def unwatch_group(self, group: int) -> None:
        with _lock:
            self._groups.discard(group)
            self._send_groups()

    def _send_groups(self) -> None:
        with suppress(BrokenPipeError):  # The watchdog was killed. Each run still does its own cleanup.
            os.write(self.pipe, f"{' '.join(map(str, self._groups))}\n".encode())


_lock = threading.Lock()
_current: Watchdog | None = None


def get_watchdog() -> Watchdog:
    """Return this process's watchdog, which starts on first use."""
    global _current
    with _lock:
        _current = _current or Watchdog()
        return _current


def _reset_after_fork() -> None:
    """A forked child must not hold its parent's pipe open."""
    global _current, _lock
    if _current:
        os.close(_current.pipe)
    _current, _lock = None, threading.Lock()


os.register_at_fork(after_in_child=_reset_after_fork)
