import json
import subprocess
import time

import psutil
import pytest

from corpus.campaign import Campaign, is_campaign


@pytest.fixture
def read_report(zerostep):
    return lambda directory: json.loads(zerostep("report", directory, "--format", "json").stdout)


@pytest.fixture
def wait_until():
    def poll_condition(condition, timeout=120):
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            assert time.monotonic() < deadline, f"the condition is still false after {timeout} s"
            time.sleep(0.1)
        return result

    return poll_condition


@pytest.fixture
def start_process():
    """Starts a command in the background, and kills it at the end of the test."""
    processes = []

    def spawn_process(*argv, stderr=subprocess.DEVNULL):
        processes.append(psutil.Popen([*map(str, argv)], stdout=subprocess.DEVNULL, stderr=stderr))
        return processes[-1]

    yield spawn_process
    for process in processes:
        if process.poll() is None:
            for member in [*process.children(recursive=True), process]:
                member.kill()
        process.wait()


@pytest.fixture
def start_campaign(tmp_path, start_process, wait_until, read_report):
    """Starts a campaign in the background. Tests wait for conditions, so a slow machine only makes them longer."""

    class RunningCampaign:
        def __init__(self, *options, seconds=600):
            self.directory, self.log_path = tmp_path / "out", tmp_path / "log"
            options = ["--out", self.directory, "--time", seconds, "--jobs", 1, "--seed", 1, *options]
            with self.log_path.open("w") as log:
                self.process = start_process("zerostep", "fuzz", *options, stderr=log)

        def read_report(self):
            return read_report(self.directory)

        def read_findings(self):
            """Return the stored records, which is cheaper than a report."""
            return list(Campaign(self.directory).findings.values()) if is_campaign(self.directory) else []

        def wait_until(self, condition):
            wait_until(lambda: condition() or self.process.poll() is not None)
            assert self.process.poll() is None, self.log_path.read_text()

        def wait_for_message(self, text):
            self.wait_until(lambda: text in self.log_path.read_text())

        def wait_for_reduction(self):
            self.wait_until(lambda: any(finding.reduced for finding in self.read_findings()))

        def wait_for_new_executions(self):
            """Two updates are needed, because the first may hold earlier executions."""
            counts = set()
            self.wait_until(lambda: counts.add(Campaign(self.directory).latest_run.executions) or len(counts) > 2)

        def interrupt(self):
            self.process.terminate()
            assert self.process.wait(30) == 130

    return RunningCampaign


@pytest.fixture
def run_short_campaign(zerostep):
    """Runs a campaign to its end, and repeats it for longer if a loaded machine completes too few cases."""

    def run_campaign(seconds, *options):
        for factor in (1, 3, 9):
            result = zerostep("fuzz", "--time", seconds * factor, "--jobs", 1, *options)
            if "--time ended before" not in result.stderr and "within --time" not in result.stderr:
                break
        return result

    return run_campaign


FAULTY_TOOL = """#!/bin/sh
case "$1" in --help*|--version) exec {tool} "$@";; esac
case $(cat {mode_file}) in
  empty) exit 0;;
  fail) echo "error: license server unreachable" >&2; exit 1;;
  segv) kill -SEGV $$;;
  sleep) exec sleep 100;;
esac
exec {tool} "$@"
"""


class FaultyTool:
    """A wrapper of `tool` that fails on every program while its mode is not empty."""

    def __init__(self, directory, tool):
        self.path, self._mode_file = directory / "faulty-opt", directory / "mode"
        self.path.write_text(FAULTY_TOOL.format(tool=tool, mode_file=self._mode_file))
        self.path.chmod(0o755)
        self.set_mode("")

    def set_mode(self, mode):
        self._mode_file.write_text(mode)


@pytest.fixture
def faulty_tool(tmp_path, opt22):
    return FaultyTool(tmp_path, opt22)


PLUGIN = """import os
from pathlib import Path

from fuzzer.generators.registry import rule
from fuzzer.ir.types import INDEX


@rule(5, safe=True, dialect="arith")
def generate_pid_record(b):
    Path(__file__).with_name(f"{os.getpid()}.pid").touch()
    b.emit("arith.addi", [b.value(INDEX), b.value(INDEX)], INDEX)


@rule(dialect="arith")
def generate_missing_op(b):
    b.emit("arith.no_such_op", [], INDEX)


@rule(dialect="arith")
def generate_with_typo(b):
    b.no_such_method()
"""


@pytest.fixture
def plugin(tmp_path):
    """A plug-in with two invalid rules, and a valid one that creates PID.pid beside it in each process that uses it."""
    (path := tmp_path / "pid_rules.py").write_text(PLUGIN)
    return path
