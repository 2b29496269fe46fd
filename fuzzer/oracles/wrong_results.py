"""The detector for miscompiles. It imports the interpreter on first use, which keeps start-up fast."""

from dataclasses import dataclass, replace

from fuzzer.case import Case, ExitKind, Failure, FailureKind, Outcome, Verdict
from fuzzer.oracles.detector import NO_MODULE
from fuzzer.targets.target import Target

_GENERIC_RUN_FAILED = "the compiler fails when it prints the generic form"


@dataclass(frozen=True, slots=True)
class WrongResultDetector:
    target: Target
    kinds = (FailureKind.WRONG_RESULT,)
    requires_output = True

    def judge_outcome(self, case: Case, outcome: Outcome, timeout: float | None) -> Verdict | None:
        if outcome.status is not ExitKind.OUTPUT:
            return None
        from fuzzer.oracles.miscompile import miscompile_oracle

        verdict = miscompile_oracle.compare_outcome(case, outcome, self.target)
        return _require_output(verdict) if case.pipeline.passes else verdict

    def confirm_outcome(self, case: Case, outcome: Outcome) -> Verdict | None:
        if outcome.status is not ExitKind.OUTPUT or not case.pipeline.passes:
            return None
        from fuzzer.oracles.miscompile import miscompile_oracle

        return _require_output(miscompile_oracle.confirm_case(case, self.target))

    def is_same_bug(self, verdict: Verdict, failure: Failure, timeout: float | None) -> bool:
        from fuzzer.oracles.miscompile import miscompile_oracle

        return miscompile_oracle.is_same_miscompile(verdict, failure, self.target)


def _require_output(verdict: Verdict) -> Verdict:
    """Make `verdict` inconclusive if its run printed no module to compare."""
    output = verdict.outcome.output
    if verdict.failure or output is verdict.case.program or (output and output.text.strip()):
        return verdict
    if verdict.outcome.status is not ExitKind.OUTPUT:
        return replace(verdict, inconclusive=_GENERIC_RUN_FAILED)
    return replace(verdict, inconclusive=verdict.outcome.missing_output or NO_MODULE)
