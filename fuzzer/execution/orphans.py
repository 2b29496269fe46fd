"""Kills the descendants of a run that left its process group, such as daemons. Requires Linux's /proc."""

import os
import signal
from contextlib import suppress
from pathlib import Path

SCRATCH_VARIABLE = "ZEROSTEP_SCRATCH"  # Inherited by every descendant; its value identifies the run.
_MAX_SCANS = 20  # A process can fork between a scan and its SIGKILL.
_MAX_PID_RANGE = 64  # Above this, listing /proc is cheaper than trying each pid.


def kill_orphans(child_pid: int, scratch_directory: str) -> None:
    """Kill the processes that were created after `child_pid` by the run in `scratch_directory`."""
    killed_pids = {child_pid}
    for _ in range(_MAX_SCANS):
        new_pids = set(_list_newer_pids(child_pid)) - killed_pids
        orphan_pids = [pid for pid in new_pids if _belongs_to_run(pid, scratch_directory)]
        if not orphan_pids:
            return
        for pid in orphan_pids:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        killed_pids.update(orphan_pids)


def _list_newer_pids(child_pid: int) -> list[int]:
    try:
        last_pid = int(Path("/proc/sys/kernel/ns_last_pid").read_bytes())
        if 0 <= last_pid - child_pid <= _MAX_PID_RANGE:
            return list(range(child_pid + 1, last_pid + 1))
    except OSError, ValueError:
        pass
    with suppress(OSError):  # Pids wrap around, so after a long run any process can be newer.
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]
    return []


def _belongs_to_run(pid: int, scratch_directory: str) -> bool:
    try:
        environment = Path(f"/proc/{pid}/environ").read_bytes()
        if os.fsencode(f"{SCRATCH_VARIABLE}={scratch_directory}/") in environment:
            return True
        # The variable is missing during exec and after `env -i`. A user's shell in that directory has HOME.
        return b"HOME=" not in environment and os.readlink(f"/proc/{pid}/cwd") == os.path.realpath(scratch_directory)
    except OSError:
        return False
