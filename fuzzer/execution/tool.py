"""The configuration of the executors for an external compiler. The target provides it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Flag, auto

from fuzzer.case import Case, ExitKind, Outcome, Pass, Pipeline
from fuzzer.errors import ZerostepError
from fuzzer.execution.classification import LogClassifier
from fuzzer.execution.invalid_output import VerifierErrorCache
from fuzzer.execution.limits import Limits
from fuzzer.execution.process import ProcessResult, ProgressMarker
from fuzzer.execution.scratch import FileAccess
from fuzzer.execution.transport import Invocation, ProcessTransport, Transport

INPUT_NAME = "input.mlir"
EMPTY_MODULE = "module {}"
GENERIC_FLAG = "--mlir-print-op-generic"

_SYMBOLIZED_ENV = {f"{name}SAN_OPTIONS": "symbolize=1" for name in ("HWA", "L", "M", "T")} | {
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "ASAN_OPTIONS": "detect_leaks=0",
}
_UNSYMBOLIZED_ENV = {name: f"{value}:symbolize=0" for name, value in _SYMBOLIZED_ENV.items()} | {
    "LLVM_DISABLE_SYMBOLIZATION": "1"
}


class OutputEffect(Flag):
    """How a flag of the user's changes what the tool prints. A flag with any effect is an output flag."""

    NONE = 0
    PRINTS_DIFFERENTLY = auto()  # The IR is textual, but not the complete generic form that the oracles compare.
    REDIRECTS = auto()  # Stdout may contain no textual IR.
    REPORTS = auto()  # The diagnostics or separators from which outcomes are parsed change.
    VERIFIES_DIAGNOSTICS = auto()


@dataclass(frozen=True, slots=True)
class ToolCache:
    """The results of probes, which all executors of a tool share. It is picklable."""

    verifier_errors: VerifierErrorCache = field(default_factory=VerifierErrorCache)
    nested_module_support: dict[tuple[str, ...], bool] = field(default_factory=dict)  # By argv.


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool:
    name: str  # As typed, for error messages.
    launcher_path: str  # The program that the user named. `build_argv` bypasses it if it is a pip launcher.
    limits: Limits
    startup_timeout: float  # For an empty module.
    is_opt: bool  # It is built on mlir-opt's driver.
    supports_chunks: bool
    nested_module_passes: tuple[Pass, Pass] | None  # One strips locations, one dumps to stderr. None if unsupported.
    output_effects: OutputEffect
    build_argv: Callable[[Pipeline, bool], list[str]]  # The second argument is whether to include the output flags.
    resolve_cases: Callable[[Sequence[Case]], list[Case]]  # Makes nesting explicit, and paths usable in a run.
    get_file_access: Callable[[], FileAccess]
    get_refusal_reason: Callable[[Case], str | None]  # Why a case is unsafe to run without a sandbox.
    classify_log: LogClassifier
    restore_log: Callable[[str], str]  # Restores the paths that the user typed.
    cache: ToolCache
    transport: Transport = field(default_factory=ProcessTransport)

    def run_files(
        self,
        argv: Sequence[str],
        files: Mapping[str, bytes],
        timeout: float | None,
        *,
        symbolize: bool = False,
        progress: ProgressMarker | None = None,
    ) -> ProcessResult:
        """Run `argv` with `INPUT_NAME`, one of `files`, as the last argument."""
        limits = replace(self.limits, timeout=timeout) if timeout else self.limits
        env = _SYMBOLIZED_ENV if symbolize else _UNSYMBOLIZED_ENV
        invocation = Invocation([*argv, INPUT_NAME], limits, files, env, self.get_file_access(), progress)
        return self.transport.run_invocation(invocation)

    def run_text(
        self, argv: Sequence[str], text: str, timeout: float | None = None, *, symbolize: bool = False
    ) -> ProcessResult:
        return self.run_files(argv, {INPUT_NAME: text.encode(errors="surrogateescape")}, timeout, symbolize=symbolize)

    def require_startup(self) -> None:
        """Raise ZerostepError if the tool exceeds a limit on an empty module, since no input is then the cause."""
        exceeded_limit = self.run_text(
            self.build_argv(Pipeline(), False), EMPTY_MODULE, self.startup_timeout
        ).exceeded_limit
        if exceeded_limit is ExitKind.TIMED_OUT:
            raise ZerostepError(
                f"{self.name} timed out, even on an empty module with no passes (--timeout is "
                f"{self.limits.timeout:g} s). Check that the tool works, or raise --timeout."
            )
        if exceeded_limit:
            raise ZerostepError(f"{self.name} exceeds --memory, even on an empty module with no passes")

    def restore_outcome(self, outcome: Outcome) -> Outcome:
        return replace(outcome, log=self.restore_log(outcome.log)) if outcome.log else outcome
