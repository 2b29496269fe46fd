"""Measures the time and peak memory of a command."""

import subprocess
import sys
from dataclasses import dataclass

# A child inherits its parent's peak memory, which large inputs inflate, so a small intermediate process measures.
_MEASUREMENT_SCRIPT = """
import resource, subprocess, sys, time
start = time.monotonic()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status)
"""


@dataclass(frozen=True)
class ResourceUsage:
    seconds: float
    cpu_seconds: float
    megabytes: int  # Peak resident memory of the largest process, zerostep or the tool.
    status: int
    stderr: str


def measure_command(argv) -> ResourceUsage:
    result = subprocess.run(
        [sys.executable, "-S", "-c", _MEASUREMENT_SCRIPT, *map(str, argv)], capture_output=True, text=True
    )
    seconds, cpu, kilobytes = map(float, result.stdout.split())
    return ResourceUsage(seconds, cpu, round(kilobytes / 1024), result.returncode, result.stderr)
