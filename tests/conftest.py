import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
# A background job of a shell ignores SIGINT, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# RUN lines name `zerostep`, and it must be the one under test.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(scope="session")
def tool():
    """`tool(name)` returns `name` if it is installed. Otherwise the test skips, or fails in CI."""

    def require_tool(name):
        if not shutil.which(name):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return name

    return require_tool


@pytest.fixture(scope="session")
def opt22(tool):
    return tool("mlir-opt-22")


@pytest.fixture(scope="session")
def opt19(tool):
    return tool("mlir-opt-19")


@pytest.fixture(scope="session")
def zerostep():
    """Runs the command line as a user would."""

    def run_command(*args, **options):
        result = subprocess.run(["zerostep", *map(str, args)], capture_output=True, text=True, timeout=240, **options)
        assert "internal error" not in result.stderr, result.stderr
        return result

    return run_command


@pytest.fixture(scope="session")
def cases():
    """Programs that trigger bugs in released MLIR, under `crash`, `wrong` and `large`."""
    return Path(__file__).parent / "cases"


@pytest.fixture
def write_script(tmp_path):
    """`write_script(body)` creates an executable shell script under `tmp_path` and returns its path."""

    def write_file(body, name="mock-opt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return str(path)

    return write_file


@pytest.fixture
def writable_tmp_path(tmp_path, monkeypatch):
    """`tmp_path`, made writable in the sandbox, for mock tools that keep a counter or a log."""
    monkeypatch.setenv("ZEROSTEP_WRITABLE", str(tmp_path))
    return tmp_path
