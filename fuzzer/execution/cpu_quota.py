"""Counts the CPUs that this process can use, given its affinity mask and the CPU quotas of its cgroups."""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path


def count_usable_cpus(proc_directory: Path = Path("/proc/self")) -> int:
    """Return the size of the affinity mask or the smallest cgroup quota, whichever is less. Quotas round up."""
    try:
        directories = list(_find_cgroup_directories(proc_directory))
    except OSError:  # The system has no procfs.
        directories = []
    return min([os.process_cpu_count() or 1, *filter(None, map(_read_quota, directories))])


def _find_cgroup_directories(proc_directory: Path) -> Iterator[Path]:
    """Yield the directories of the process's v2 cgroup, of its v1 `cpu` cgroup, and of their mounted ancestors."""
    cgroup_paths = {}
    for line in os.fsdecode((proc_directory / "cgroup").read_bytes()).splitlines():
        if match := re.fullmatch(r"\d+:(|(?:[^:]*,)?cpu(?:,[^:]*)?):(.*)", line):
            cgroup_paths["cgroup" if match[1] else "cgroup2"] = Path(match[2])
    for line in os.fsdecode((proc_directory / "mountinfo").read_bytes()).splitlines():
        match = re.match(r"(?:\S+ ){3}(\S+) (\S+) .* - (\S+) ", line)
        if match and (cgroup_path := cgroup_paths.get(match[3])):
            mount_root, mount_point = map(_decode_mount_path, match.group(1, 2))
            # In a container, only a subtree of the hierarchy may be mounted.
            relative_path = cgroup_path.relative_to(mount_root) if cgroup_path.is_relative_to(mount_root) else Path()
            yield from (mount_point / path for path in (relative_path, *relative_path.parents))


def _decode_mount_path(field: str) -> Path:
    return Path(re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), field))


def _read_quota(directory: Path) -> int | None:
    """Return the quota of the cgroup at `directory` in CPUs, or None if it has none (`max` in v2, -1 in v1)."""
    names = ["cpu.max"] if os.path.exists(directory / "cpu.max") else ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
    try:
        quota, period = (int(field) for name in names for field in (directory / name).read_text().split())
    except OSError, ValueError:
        return None
    return math.ceil(quota / period) if quota > 0 and period > 0 else None
