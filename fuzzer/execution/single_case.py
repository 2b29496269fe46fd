"""The encoding of one case per invocation: the program is the input file, and the pipeline is in the flags."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fuzzer.case import Case, ExitKind, Outcome
from fuzzer.execution.classification import STATISTICS_FLAGS, classify_run
from fuzzer.execution.executor import Executor
from fuzzer.execution.invalid_output import is_verifier_error
from fuzzer.execution.tool import GENERIC_FLAG, OutputEffect, Tool


@dataclass(frozen=True)
class SingleCaseExecutor(Executor):
    tool: Tool

    def run_cases(
        self, cases: Sequence[Case], *, output: bool = False, timeout: float | None = None
    ) -> Iterator[Outcome]:
        return (self.run_case(case, output=output, symbolize=False, timeout=timeout) for case in cases)

    def run_case(self, case: Case, *, output: bool, symbolize: bool, timeout: float | None) -> Outcome:
        tool = self.tool
        if reason := tool.get_refusal_reason(case):
            return Outcome(ExitKind.REJECTED, log=f"error: {reason}\n")
        run = self._run_with_output_flags if tool.output_effects else self._run_without_output_flags
        outcome = run(case, output and tool.is_opt, symbolize, timeout)
        if outcome.status is ExitKind.TIMED_OUT and tool.is_opt and (timeout or math.inf) >= tool.limits.timeout:
            tool.require_startup()
        return tool.restore_outcome(outcome)

    def close(self) -> None:
        self.tool.transport.close()

    def _run_without_output_flags(self, case: Case, output: bool, symbolize: bool, timeout: float | None) -> Outcome:
        tool, text = self.tool, case.program.text
        argv = tool.build_argv(case.pipeline, False) + [GENERIC_FLAG] * output
        first_argv = argv if output or symbolize else [tool.launcher_path, *argv[1:]]
        result = tool.run_text(first_argv, text, timeout, symbolize=symbolize)
        outcome = classify_run(result, tool.classify_log, expects_ir=tool.is_opt, keep_output=output)
        if result.exit_code == 0 or outcome.status is not ExitKind.REJECTED or not tool.is_opt:
            return outcome
        # A rejected input, a pass that declines and invalid output all have exit code 1.
        result = tool.run_text([*argv, "--verify-each=false", *STATISTICS_FLAGS], text, timeout)
        unverified = classify_run(result, tool.classify_log, expects_ir=False)
        if is_verifier_error(outcome.log, unverified):
            return replace(outcome, status=ExitKind.INVALID_OUTPUT)
        return outcome if unverified.status is ExitKind.REJECTED else replace(outcome, status=ExitKind.DECLINED)

    def _run_with_output_flags(self, case: Case, output: bool, symbolize: bool, timeout: float | None) -> Outcome:
        """The run with all flags decides whether the tool crashes. A second run gives the IR, or explains an error."""
        tool = self.tool
        argv = [tool.launcher_path, *tool.build_argv(case.pipeline, True)[1:]]
        result = tool.run_text(argv, case.program.text, timeout, symbolize=symbolize)
        prints_ir = OutputEffect.REDIRECTS not in tool.output_effects
        outcome = classify_run(result, tool.classify_log, expects_ir=prints_ir)
        if outcome.status not in (ExitKind.OUTPUT, ExitKind.REJECTED, ExitKind.DECLINED) or outcome.missing_output:
            return outcome
        if result.exit_code == 0 and prints_ir and not output:
            return outcome
        # Without `output`, the generic form still avoids custom printers, which the user's command may never call.
        rerun = self._run_without_output_flags(case, output or result.exit_code == 0, symbolize, timeout)
        verifies_diagnostics = OutputEffect.VERIFIES_DIAGNOSTICS in tool.output_effects
        if result.exit_code and rerun.status is ExitKind.OUTPUT and not verifies_diagnostics:
            return outcome  # One of the output flags caused the error.
        return rerun if output else replace(rerun, output=None)
