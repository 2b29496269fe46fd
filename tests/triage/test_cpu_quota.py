import os

import pytest

from fuzzer.execution.cpu_quota import count_usable_cpus

V2_MOUNT = "30 20 0:26 {root} {directory} rw shared:4 - cgroup2 cgroup2 rw"
V1_MOUNT = "31 20 0:27 {root} {directory} rw - cgroup cgroup rw,cpu,cpuacct"


def create_v1_files(directory, quota):
    return {f"{directory}/cpu.cfs_quota_us": str(quota), f"{directory}/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("cgroup", "mount", "root", "files", "expected"),
    [
        ("0::/", V2_MOUNT, "/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", V2_MOUNT, "/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", V2_MOUNT, "/", {"cpu.max": "max 100000"}, 16),
        ("0::/", V2_MOUNT, "/", {"cpu.max": "6400000 100000"}, 16),
        ("0::/a/b", V2_MOUNT, "/", {"a/cpu.max": "300000 100000", "a/b/cpu.max": "800000 100000"}, 3),
        ("0::/a", V2_MOUNT, "/", {"other/cpu.max": "100000 100000"}, 16),
        (
            "5:cpuset:/x\n4:cpu,cpuacct:/a/b",
            V1_MOUNT,
            "/",
            create_v1_files("a", 400000) | create_v1_files("a/b", -1),
            4,
        ),
        ("4:cpu,cpuacct:/docker/id", V1_MOUNT, "/docker/id", create_v1_files(".", 250000), 3),
    ],
)
def test_the_smallest_quota_limits_the_cpu_count(tmp_path, monkeypatch, cgroup, mount, root, files, expected):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 16)
    mount_point = tmp_path / "cgroup mount"
    for name, contents in files.items():
        (mount_point / name).parent.mkdir(parents=True, exist_ok=True)
        (mount_point / name).write_text(f"{contents}\n")
    (tmp_path / "cgroup").write_text(f"{cgroup}\n")
    (tmp_path / "mountinfo").write_text(mount.format(root=root, directory=str(mount_point).replace(" ", r"\040")))
    assert count_usable_cpus(tmp_path) == expected


def test_without_procfs_the_affinity_mask_decides(tmp_path):
    assert count_usable_cpus(tmp_path) == os.process_cpu_count()
