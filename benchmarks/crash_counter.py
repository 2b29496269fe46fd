"""Replays cases and identifies crashes without zerostep's code, so that benchmarks count independently of it."""

import itertools
import os
import re
import resource
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

OPT = "mlir-opt-22"
CASES = Path(__file__).resolve().parents[1] / "tests" / "cases"
SHARED_FRAME = re.compile(r"llvm::(sys::|report_)|mlir::(detail::OperandStorage|Operation::create|OpBuilder::create)")


@dataclass(frozen=True)
class Case:
    path: Path
    flags: list[str]
    versions: list[str]
    symptom: str

    @property
    def tool(self) -> str:
        return OPT if "22" in self.versions else "mlir-opt-19"


def read_case(path: Path) -> Case:
    run_line, versions, symptom = path.read_text().split("\n")[:3]
    return Case(path, parse_run_flags(run_line), versions.split(":")[1].split(), symptom.split(":", 1)[1].strip())


def read_cases(directory: Path) -> list[Case]:
    return [read_case(path) for path in sorted(directory.glob("*.mlir"))]


def parse_run_flags(text: str) -> list[str]:
    """Return the flags of the RUN line at the start of `text`."""
    return shlex.split(text.partition("\n")[0].split("%s", 1)[1])


def _set_resource_limits() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def run_command(argv: list[str], text: str | None = None, timeout: float = 10) -> tuple[int | None, str, str]:
    """Return the exit status (None on a timeout), stdout and stderr."""
    env = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
    try:
        result = subprocess.run(
            argv,
            input=text,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            env=env,
            preexec_fn=_set_resource_limits,
        )
    except subprocess.TimeoutExpired:
        return None, "", ""
    return result.returncode, result.stdout, result.stderr


def compute_signature(status: int | None, stderr: str) -> tuple[str, ...] | None:
    """Return the first three crash-specific frames, or None if the tool did not crash."""
    if status is None or (status >= 0 and "Stack dump" not in stderr):
        return None
    frames = re.findall(r"(?m)^\d+ +(\S+) +0x([0-9a-f]+) ?(.*)$", stderr)
    below_handler = itertools.dropwhile(lambda frame: not frame[0].startswith("libc."), frames)
    # An unsymbolized frame is identified by its page offset, which address randomization preserves.
    names = [
        re.sub(r"[(<].*| \+ \d+$", "", function) or f"{library}+{address[-3:]}"
        for library, address, function in below_handler
        if not library.startswith(("libc.", "libstdc++")) and not SHARED_FRAME.match(function)
    ]
    return tuple(dict.fromkeys(names))[:3] or (f"status {status}",)


def list_passes(tool: str) -> list[str]:
    """Return the passes of `tool`, except MLIR's test passes."""
    listing = run_command([tool, "--help"])[1].split("Passes:", 1)[1].split("Pass Pipelines:")[0]
    return [name for name in re.findall(r"(?m)^ {6}--([\w-]+)", listing) if "test" not in name.split("-")]


def run_for_signature(tool: str, flags: list[str], text: str, timeout: float = 10) -> tuple[str, ...] | None:
    status, _, stderr = run_command([tool, "--mlir-disable-threading", *flags], text, timeout)
    return compute_signature(status, stderr)


def measure_size(tool: str, text: str, timeout: float = 10) -> tuple[int, int] | None:
    """Return the operation and token counts of `text` as `tool` prints it, or None if it is invalid."""
    status, generic, _ = run_command([tool, "--mlir-print-op-generic", "--mlir-print-local-scope"], text, timeout)
    if status != 0:
        return None
    custom = run_command([tool, "--mlir-print-local-scope"], text, timeout)[1]
    return len(re.findall(r'"[\w.]+"\(', generic)) - 1, len(re.findall(r"[%@^]?\w+|\S", custom))
