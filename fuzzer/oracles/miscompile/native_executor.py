"""Executes programs natively: the target finishes their lowering, and the mlir-runner in its directory runs them."""

import platform
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fuzzer.case import Case, Outcome, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.execution.process import run_process
from fuzzer.oracles.miscompile import native_harness
from fuzzer.oracles.miscompile.inconclusive import format_reason
from fuzzer.oracles.miscompile.native_harness import LoweredProgram, NativeExecution
from fuzzer.targets.profiles import mlir_lowering
from fuzzer.targets.target import Target
from fuzzer.targets.unsafe_inputs import require_safe_native_code

NOT_LOWERED = "the program cannot be lowered to LLVM"
NOT_COMPILED = "mlir-runner cannot compile the program"
CRASHED = "the program dies or hangs under mlir-runner"
NEEDS_SANDBOX = "the program cannot be executed without a sandbox"

type NativeResult = NativeExecution | str
"""An execution, or the reason why there is none."""


@dataclass(frozen=True, slots=True)
class NativeExecutor:
    target: Target
    runner_path: Path
    optimization_flag: str = "--O0"

    @staticmethod
    def find_for_target(target: Target) -> NativeExecutor | None:
        """Return None if `target` cannot lower to LLVM, or if its directory has no mlir-runner."""
        compiler_path = shutil.which(target.build_command(Pipeline())[0])
        if compiler_path is None or mlir_lowering.REQUIRED_LOWERING_PASS not in target.passes:
            return None
        directory = Path(compiler_path).resolve().parent
        paths = (shutil.which(name, path=directory) for name in mlir_lowering.RUNNER_NAMES)
        return next((NativeExecutor(target, Path(path)) for path in paths if path), None)

    def build_pipeline(self, program: Program) -> Pipeline:
        return mlir_lowering.build_lowering_pipeline(program.module, self.target.passes)

    def run_programs(self, programs: Sequence[Program]) -> list[NativeResult]:
        """Execute the `@main()` of each standalone program. They share one compiler batch and one mlir-runner."""
        cases = [Case(program, self.build_pipeline(program)) for program in programs]
        prepared = [*map(_prepare_output, self.target.run_cases(cases, output=True))]
        results = iter(self._execute_batch([item for item in prepared if isinstance(item, LoweredProgram)]))
        return [item if isinstance(item, str) else next(results) for item in prepared]

    def _execute_batch(self, batch: list[LoweredProgram]) -> list[NativeResult]:
        if not batch:
            return []
        executions = native_harness.decode_executions(self._run_module(native_harness.link_programs(batch)), batch)
        if executions is None:
            half = len(batch) // 2
            return self._execute_batch(batch[:half]) + self._execute_batch(batch[half:]) if half else [NOT_COMPILED]
        if not executions:
            return [CRASHED, *self._execute_batch(batch[1:])]
        # A program that crashed after others is retried in a new process, since they may have corrupted the heap.
        return [*executions, *self._execute_batch(batch[len(executions) :])]

    def _run_module(self, text: str) -> str:
        """Return the standard output of mlir-runner."""
        directory = self.runner_path.parent.parent / "lib"
        libraries = (min(directory.glob(f"lib{name}.*"), default=None) for name in mlir_lowering.RUNTIME_LIBRARIES)
        argv = [str(self.runner_path), self.optimization_flag, "-e", native_harness.ENTRY_POINT]
        argv += ["--entry-point-result=void", *(f"--shared-libs={library}" for library in libraries if library)]
        if platform.machine() == "x86_64":  # These instructions flush bf16 subnormals to zero.
            argv.append("--mattr=-avx512bf16,-avxneconvert")
        files, environment = {"linked.mlir": text.encode()}, {"LLVM_DISABLE_SYMBOLIZATION": "1"}
        result = run_process([*argv, *files], self.target.limits, files=files, env=environment)
        return result.stdout.decode(errors="replace")


def _prepare_output(outcome: Outcome) -> LoweredProgram | str:
    """Return the output of a lowering if it can be executed, and otherwise the inconclusive reason."""
    if outcome.output is None:
        return outcome.missing_output or NOT_LOWERED
    try:
        require_safe_native_code(outcome.output.text)
    except ZerostepError as error:
        return format_reason(NEEDS_SANDBOX, str(error))
    return native_harness.prepare_program(outcome.output.module) or NOT_LOWERED
