import itertools
import os
import random
import resource
import signal
import subprocess
import sys
import time

import pytest

from corpus.campaign import Campaign
from corpus.finding import compute_finding_id
from corpus.store import open_store
from fuzzer.errors import ZerostepError

LOCK_HOLDER_SCRIPT = """
import os, sys, pathlib
from corpus.store import open_store
with open_store(pathlib.Path(sys.argv[1])):
    if os.fork():
        print(flush=True)
    sys.stdin.read()
    os._exit(0)
"""


def test_the_lock_is_exclusive_and_released_when_the_writer_dies(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", LOCK_HOLDER_SCRIPT, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as writer:
        writer.stdout.readline()
        with pytest.raises(ZerostepError, match=f"in use .*process {writer.pid}"), open_store(tmp_path):
            pass
        assert Campaign(tmp_path).findings == {}
        writer.kill()
        writer.wait()
        # The killed writer's child process is still running.
        with open_store(tmp_path), pytest.raises(ZerostepError, match="in use"), open_store(tmp_path):
            pass


def write_until_killed(directory, create_crash, prefix, pipe):
    with open_store(directory) as store:
        store.begin_run("mlir-opt", "v1")
        for number in itertools.count():
            finding, _ = store.record_failure(*create_crash(f"{prefix}.{number}", "module {" + " " * 5000 + "}"))
            os.write(pipe, f"{prefix}.{number}\n".encode())
            store.replace_case(finding.id, *create_crash(f"{prefix}.{number // 2 * 2}"))  # Merges each odd number.


def test_stored_findings_survive_sigkill(tmp_path, create_crash):
    rng, stored = random.Random(0), []
    for attempt in range(20):
        read_fd, write_fd = os.pipe()
        if not (child := os.fork()):
            try:
                write_until_killed(tmp_path, create_crash, attempt, write_fd)
            finally:
                os._exit(1)
        os.close(write_fd)
        with open(read_fd) as lines:
            stored.append(lines.readline().strip())
            time.sleep(rng.random() / 100)
            os.kill(child, signal.SIGKILL)
            assert os.waitpid(child, 0)[1] == signal.SIGKILL
            stored += lines.read().split()
        campaign = Campaign(tmp_path)
        assert not campaign.damaged_files
        assert {signature for finding in campaign.findings.values() for signature in finding.signatures} >= set(stored)
    assert all(campaign.load_case(finding).program.text.endswith("}\n") for finding in campaign.findings.values())


def test_a_write_that_fails_changes_nothing(tmp_path, create_crash):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with open_store(tmp_path) as store:
        store.record_failure(*create_crash("a", log="old"))
        store.write_checkpoint("random", b"checkpoint")
        before = {path: path.read_bytes() for path in (tmp_path / "findings").iterdir()}
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 26, limits[1]))
        try:
            with pytest.raises(ZerostepError, match="stored so far are safe"):
                store.replace_case(compute_finding_id("a"), *create_crash("a", "x" * (1 << 26), log="new"))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert store.read_checkpoint("random") is None
    assert {path: path.read_bytes() for path in (tmp_path / "findings").iterdir()} == before


@pytest.mark.parametrize(("record_length", "program"), [(None, "module {}\n"), (-3, "module { }\n")])
def test_an_interrupted_write_is_completed_or_rolled_back(tmp_path, create_crash, record_length, program):
    for name, text in (("old", "module { }"), ("new", "module {}")):
        with open_store(tmp_path / name) as store:
            store.record_failure(*create_crash("a", text))
    for path in (tmp_path / "new" / "findings").iterdir():
        data = path.read_bytes()[: record_length if path.suffix == ".json" else None]
        (tmp_path / "old" / "findings" / f"{path.name}.partial").write_bytes(data)
    with open_store(tmp_path / "old") as store:
        assert store.load_case(store.get_finding(compute_finding_id("a"))).program.text == program
    assert not list(tmp_path.rglob("*.partial"))
