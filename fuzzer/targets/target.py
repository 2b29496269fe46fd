"""The interface of a compiler under test."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from fuzzer.case import Case, Outcome, Pass, PassInfo, Pipeline, Program
from fuzzer.execution.executor import Executor
from fuzzer.execution.limits import Limits


@dataclass(frozen=True, slots=True)
class ActionTrace:
    """The compiler's activity when a run ended."""

    active_pattern: str = ""  # The rewrite pattern that had started and not finished.
    repeating_patterns: tuple[str, ...] = ()  # The most frequently attempted patterns, if the run was in a loop.
    folding: bool = False  # The greedy driver was running, outside any pattern.
    between_passes: bool = False  # No pass was running, so the verifier or the printer was.


class Target(Protocol):
    limits: Limits
    in_process: bool  # If true, threads add no throughput, and only the main thread can interrupt a pass.

    @property
    def version(self) -> str:
        """One line that identifies the compiler's release. It is cached."""

    @property
    def passes(self) -> Mapping[str, PassInfo]:
        """Empty for a tool that is not built on mlir-opt's driver."""

    @property
    def fuzzable_passes(self) -> Sequence[PassInfo]:
        """The passes to fuzz by default. Each can be scheduled and has no side effects."""

    @property
    def dialects(self) -> frozenset[str] | None:
        """The dialects for which programs should be generated, or None for all."""

    def query_version(self) -> str:
        """Return the current value of `version`, bypassing the cache."""

    def has_flag(self, name: str) -> bool:
        """Return whether the compiler has the flag `name`, which has no dashes and is not a pass."""

    def with_flags(self, flags: Sequence[str], *, trusted: bool = True) -> Target:
        """Return the same compiler with other `flags`. The paths in them become writable only if they are `trusted`."""

    def with_writable_paths(self, words: Sequence[str], *, read_only: Sequence[str] = ()) -> Target:
        """Return a target that can write to the paths in the flags and pass options among the user's `words`.

        Positional words, plugins and libraries do not become writable. Pass the user's input files as `read_only`:
        they are then not overwritten even if a flag such as `-o` names them.
        """

    def with_limits(self, limits: Limits) -> Target:
        other = copy.copy(self)
        other.limits = limits
        return other

    def anchor_pass(self, pass_: Pass) -> Pass | None:
        """Return `pass_` with the nesting that an explicit pipeline requires, or None if it cannot be scheduled."""

    def build_command(self, pipeline: Pipeline) -> list[str]:
        """Return the argv that reproduces a case when the path of its program is appended."""

    def open_executor(self, *, share_contexts: bool = False) -> Executor:
        """Return the fastest executor that the compiler supports.

        With `share_contexts`, consecutive cases with equal pipelines may share an MLIRContext, which is faster. It
        applies to programs in the generic form without aliases. All cases then run before the first outcome is
        yielded, and an outcome can differ from that of an isolated run.
        """

    def run_cases(
        self, cases: Sequence[Case], *, output: bool = False, timeout: float | None = None
    ) -> Iterator[Outcome]:
        """Call `Executor.run_cases` on a temporary executor."""
        with self.open_executor() as executor:
            yield from executor.run_cases(cases, output=output, timeout=timeout)

    def run_case(
        self, case: Case, *, output: bool = True, symbolize: bool = True, timeout: float | None = None
    ) -> Outcome:
        """Run `case` in isolation. `output` requests the generic form; without it, the argv is `build_command`'s."""

    def trace_case(self, case: Case, *, timeout: float | None = None) -> ActionTrace:
        """Return the compiler's activity at its crash or at `timeout`. It is empty if tracing is unsupported."""

    def expand_pipeline(self, pipeline: Pipeline) -> Pipeline | None:
        """Replace each named pipeline with its registered passes. Return None if the compiler cannot list them."""

    def reprint_program(self, program: Program, *, generic: bool) -> Program | None:
        """Return `program` in the generic form or in custom syntax, or None if the compiler cannot parse it."""


def get_job_count(jobs: int, *targets: Target) -> int:
    return 1 if any(target.in_process for target in targets) else jobs
