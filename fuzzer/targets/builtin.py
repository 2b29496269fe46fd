"""The built-in engine as a target."""

from collections.abc import Iterable, Mapping, Sequence

from fuzzer import __version__, dialects
from fuzzer.case import Case, Outcome, Pass, PassInfo, Pipeline, Program
from fuzzer.engine.context import EnginePass
from fuzzer.engine.fixes import parse_fixes
from fuzzer.engine.folds import FOLDS, PATTERNS
from fuzzer.engine.options import describe_pass
from fuzzer.engine.passes import PASSES
from fuzzer.errors import ZerostepError
from fuzzer.execution.in_process import InProcessExecutor
from fuzzer.execution.limits import Limits
from fuzzer.targets.target import ActionTrace, Target


class BuiltinTarget(Target):
    in_process = True

    def __init__(
        self, revert: Iterable[str] = (), limits: Limits | None = None, extra_passes: Iterable[type[EnginePass]] = ()
    ) -> None:
        """`extra_passes` are additional pass classes that a pipeline can name."""
        self.reverted = parse_fixes(revert)
        self.limits = limits or Limits()
        self._pass_types = PASSES | {pass_type.name: pass_type for pass_type in extra_passes}

    @property
    def version(self) -> str:
        return f"zerostep {__version__}, built-in engine"

    @property
    def passes(self) -> Mapping[str, PassInfo]:
        return {name: describe_pass(pass_type) for name, pass_type in self._pass_types.items()}

    @property
    def fuzzable_passes(self) -> Sequence[PassInfo]:
        return list(self.passes.values())

    @property
    def dialects(self) -> frozenset[str]:
        # `func` has no fold hooks, but the engine has passes for calls.
        return frozenset({"func", "ub", *(name.partition(".")[0] for name in (*FOLDS, *PATTERNS))})

    def query_version(self) -> str:
        return self.version

    def has_flag(self, name: str) -> bool:
        return name == "allow-unregistered-dialect"

    def with_flags(self, flags: Sequence[str], *, trusted: bool = True) -> BuiltinTarget:
        if unknown := [flag for flag in flags if not self.has_flag(flag.lstrip("-"))]:
            raise ZerostepError(f"the built-in engine has no flag {unknown[0]}. Name a compiler with --target.")
        return self

    def with_writable_paths(self, words: Sequence[str], *, read_only: Sequence[str] = ()) -> BuiltinTarget:
        return self

    def open_executor(self, *, share_contexts: bool = False) -> InProcessExecutor:
        return InProcessExecutor(self._pass_types, self.reverted, self.limits)

    def anchor_pass(self, pass_: Pass) -> Pass | None:
        return pass_ if pass_.name in self._pass_types else None

    def build_command(self, pipeline: Pipeline) -> list[str]:
        revert_flags = [word for fix in sorted(self.reverted) for word in ("--revert", str(fix))]
        if any(pass_.anchor for pass_ in pipeline.passes):
            return ["zerostep", "opt", *revert_flags, f"--pass-pipeline={pipeline}"]
        return ["zerostep", "opt", *revert_flags, *(pass_.flag for pass_ in pipeline.passes)]

    def run_case(
        self, case: Case, *, output: bool = True, symbolize: bool = True, timeout: float | None = None
    ) -> Outcome:
        return self.open_executor().run_case(case, output=output, timeout=timeout)

    def trace_case(self, case: Case, *, timeout: float | None = None) -> ActionTrace:
        return ActionTrace()

    def expand_pipeline(self, pipeline: Pipeline) -> Pipeline | None:
        return pipeline

    def reprint_program(self, program: Program, *, generic: bool) -> Program | None:
        try:
            dialects.verify(program.module)
        except ZerostepError:
            return None
        return Program((dialects.generic_text if generic else dialects.custom_text)(program.module))
