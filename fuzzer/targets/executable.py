"""Locates a tool's program and caches the output of `--help` and `--version`."""

import os
import re
import shutil
import time
from functools import cached_property

from fuzzer.errors import ZerostepError
from fuzzer.execution.diagnostics import decode_log
from fuzzer.execution.limits import Limits
from fuzzer.execution.process import run_process
from fuzzer.targets.help_parser import HelpListing, parse_help
from fuzzer.targets.launchers import find_launched_program
from fuzzer.targets.paths import restore_paths

STARTUP_SECONDS = 10.0  # For a run that compiles nothing. It does not grow with `Limits.timeout`.
_MIN_STARTUP_SECONDS = 1.0
_STARTUP_FACTOR = 2  # A multiple of the duration of `--help`.
_SCRATCH_DIRECTORY = re.compile(r"(?<!\S)/\S*/zerostep-\w{8}/tmp\w{8}/")


class Executable:
    def __init__(self, name: str, limits: Limits) -> None:
        if not (path := shutil.which(name)):
            reason = "is not executable" if os.path.exists(name) and os.sep in name else "was not found"
            raise ZerostepError(f"the tool {name!r} {reason}. Give --target a name on PATH, or the path of a program.")
        self.name, self._limits = name, limits
        # Runs have another working directory, so only a name in an absolute directory of PATH stays as typed.
        self.path = name if os.path.isabs(path) else os.path.join(os.getcwd(), path.removeprefix("./"))
        self._query_seconds = 0.0

    @cached_property
    def direct_path(self) -> str:
        """The program behind a pip launcher if it starts without the launcher, or else `path`."""
        direct = find_launched_program(self.path)
        return (
            direct
            if direct and run_process([direct, "--version"], Limits(STARTUP_SECONDS)).exit_code == 0
            else self.path
        )

    @cached_property
    def help(self) -> HelpListing:
        return parse_help(self._query_tool("--help"))

    @cached_property
    def hidden_help(self) -> HelpListing:
        return parse_help(self._query_tool("--help-hidden"))

    @cached_property
    def version(self) -> str:
        return self.query_version()

    def query_version(self) -> str:
        lines = [line.strip() for line in self._query_tool("--version").splitlines()]
        return next((line for line in lines if re.search(r"\d\.\d", line)), os.path.basename(self.name))[:200]

    def has_separate_value(self, flag_name: str) -> bool:
        """Return whether the word after the flag `flag_name` is its value."""
        if flag_name in ("o", "p"):
            return True
        if not self.help.passes or flag_name in self.help.passes:
            return False
        listing = self.help if flag_name in self.help.flags else self.hidden_help
        return listing.flags.get(flag_name, False)

    def get_startup_timeout(self) -> float:
        """Return the timeout for an empty module."""
        return max(
            min(self._limits.timeout / 3, STARTUP_SECONDS), _MIN_STARTUP_SECONDS, _STARTUP_FACTOR * self._query_seconds
        )

    def restore_log(self, log: str) -> str:
        """Return `log` with the tool's name and the user's paths as typed, and without the scratch directory."""
        log = restore_paths(log)
        for printed_path in (self.direct_path, f'"{self.path}"'):  # LLVM quotes an argument that contains a space.
            log = log.replace(f"Program arguments: {printed_path} ", f"Program arguments: {self.name} ")
        return (_SCRATCH_DIRECTORY.sub("", log) if "/zerostep-" in log else log).replace(self.path, self.name)

    def _query_tool(self, flag: str) -> str:
        started_at = time.monotonic()
        timeout = min(max(self._limits.timeout, STARTUP_SECONDS), 3 * STARTUP_SECONDS)
        result = run_process([self.direct_path, flag], Limits(timeout))
        if result.exceeded_limit:
            return ""
        self._query_seconds = time.monotonic() - started_at
        if result.exit_code == 127 and not result.stdout:  # The loader or the shell cannot find a library or a command.
            raise ZerostepError(f"{self.name} does not start: {decode_log(result.stderr).strip()[:300]}")
        return result.stdout.decode(errors="replace")
