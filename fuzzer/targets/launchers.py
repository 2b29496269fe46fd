"""Finds the program behind a launcher that pip installed, whose start-up can be ten times slower."""

import os
import re
import shutil

from fuzzer.execution.limits import Limits
from fuzzer.execution.process import run_process

# Matches only generated launchers. A hand-written wrapper has effects, so it must not be bypassed.
_ENTRY_POINT = re.compile(
    rb"^from [\w.]+ import (\w+)\nif __name__ == .__main__.:\n(?: .*\n)*? +sys\.exit\(\1\(\)\)\s*\Z", re.M
)
_SELF_REFERENCE = re.compile(rb"Try: '(/.*) --help'")


def find_launched_program(tool: str) -> str | None:
    """LLVM's tools print their own path in the error for an unknown flag."""
    try:
        with open(shutil.which(tool) or tool, "rb") as file:
            header = file.read(2048)
    except OSError:
        return None
    if not (header.startswith(b"#!") and _ENTRY_POINT.search(header)):
        return None
    match = _SELF_REFERENCE.search(run_process([tool, "--no-such-flag"], Limits()).stderr)
    return shutil.which(os.fsdecode(match[1])) if match else None
