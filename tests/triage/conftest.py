import json

import pytest
from click.testing import CliRunner

from fuzzer.cli import check


@pytest.fixture
def check_text(tmp_path, monkeypatch):
    """`check_text(text, *arguments)` runs `check` on a file with `text` in the test's directory, and returns its JSON."""
    monkeypatch.chdir(tmp_path)

    def run_check(text, *arguments):
        (tmp_path / "test.mlir").write_bytes(text if isinstance(text, bytes) else text.encode())
        argv = ["--format", "json", "--jobs", "1", "test.mlir", *map(str, arguments)]
        return json.loads(CliRunner().invoke(check.command, argv, standalone_mode=False, catch_exceptions=False).stdout)

    return run_check


@pytest.fixture
def create_wrapper(opt22, tmp_path, monkeypatch):
    """`create_wrapper(code)` puts `mock-opt` on PATH. It runs mlir-opt, then `code` if the input has @trigger."""
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")

    def create(code):
        (tmp_path / "mock-opt").write_text(f"""#!/bin/sh
for file; do :; done
{opt22} "$@"
status=$?
if grep -qs trigger -- "$file"; then {code}; fi
exit $status
""")
        (tmp_path / "mock-opt").chmod(0o755)
        return "mock-opt"

    return create
