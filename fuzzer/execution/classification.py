"""Derives the outcome of a run from its exit code and its log."""

import re
import signal
from collections.abc import Callable
from enum import Enum, auto

from fuzzer.case import ExitKind, Outcome, Program
from fuzzer.execution.diagnostics import decode_log
from fuzzer.execution.process import ProcessResult

_EMPTY_OUTPUT = "the tool exited with status 0 but printed no IR"
TRUNCATED_OUTPUT = "the output is too large to capture"
# The statistics report is printed after the passes have run, even if they failed, so its absence identifies a
# rejected input. `--dump-pass-pipeline` has the same property, but crashes on the options of some passes.
STATISTICS_FLAGS = ("--mlir-pass-statistics", "--mlir-pass-statistics-display=list")

_STATISTICS_REPORT = re.compile(r"===-+===\n +\.\.\. Pass statistics report \.\.\.\n===-+===\n(?:  .*\n)*\n?")
_FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT, signal.SIGTRAP)
# A shell reports signal N as 128 + N, and a Python wrapper that exits with -N reports it as 256 - N.
_SIGNAL_NAMES = {code: number.name for number in _FATAL_SIGNALS for code in (-number, 128 + number, 256 - number)}
_SIGKILL_CODES = (-signal.SIGKILL, 128 + signal.SIGKILL, 256 - signal.SIGKILL)


class CrashEvidence(Enum):
    """The strongest sign of a crash in a log."""

    MESSAGE = auto()  # Such as a fatal error, without a stack trace.
    STACK_TRACE = auto()
    SANITIZER_REPORT = auto()
    OUT_OF_MEMORY = auto()


type LogClassifier = Callable[[str], CrashEvidence | None]


def classify_termination(result: ProcessResult, log: str, classify_log: LogClassifier) -> Outcome | None:
    """Return the outcome of a process that crashed or exceeded a limit, or None if it exited normally."""
    log = strip_statistics(log)
    if result.exceeded_limit:
        return Outcome(result.exceeded_limit, log=log)
    evidence = classify_log(log)
    if evidence is CrashEvidence.OUT_OF_MEMORY or (result.exit_code in _SIGKILL_CODES and not evidence):
        return Outcome(ExitKind.OUT_OF_MEMORY, log=log)
    # LLVM reports a usage error as a fatal error with exit code 1 and no stack trace.
    is_usage_error = evidence is CrashEvidence.MESSAGE and result.exit_code in (0, 1)
    if result.exit_code in _SIGNAL_NAMES or (evidence and not is_usage_error):
        return Outcome(ExitKind.CRASHED, log=log, signal=_SIGNAL_NAMES.get(result.exit_code, ""))
    return None


def classify_run(
    result: ProcessResult, classify_log: LogClassifier, *, expects_ir: bool, keep_output: bool = False
) -> Outcome:
    """Return the outcome of a process that ran one case. With `expects_ir`, empty stdout is not a success."""
    log = decode_log(result.stderr)
    if failure := classify_termination(result, log, classify_log):
        return failure
    if result.exit_code:
        return classify_error(log)
    if expects_ir and (not result.stdout or result.stdout.isspace()):
        return Outcome(ExitKind.REJECTED, log=log, missing_output=_EMPTY_OUTPUT)
    if keep_output and result.truncated:
        return Outcome(ExitKind.OUTPUT, log=log, missing_output=TRUNCATED_OUTPUT)
    return Outcome(ExitKind.OUTPUT, Program(result.stdout.decode(errors="replace")) if keep_output else None, log)


def classify_error(log: str) -> Outcome:
    """Classify a run with `STATISTICS_FLAGS` that printed no IR. DECLINED here includes invalid output."""
    passes_ran = _STATISTICS_REPORT.search(log) and "error: trying to schedule" not in log
    return Outcome(ExitKind.DECLINED if passes_ran else ExitKind.REJECTED, log=strip_statistics(log))


def strip_statistics(log: str) -> str:
    return _STATISTICS_REPORT.sub("", log) if "===" in log else log
