"""The errors with which a pass declines a program, and those of the verifier on its output."""

import re
from collections.abc import Iterator

from fuzzer.case import ExitKind
from fuzzer.feedback.protocol import Execution, Feature, PerPassFeedback

_ERROR = re.compile(r"error: ([^\n]{0,70})")
_VARIABLE_TEXT = re.compile(r"<.*|\d+|@\w+")


class DiagnosticFeedback(PerPassFeedback):
    name = "diagnostics"

    def extract_features(self, execution: Execution) -> Iterator[Feature]:
        outcome, failure, target = execution.verdict.outcome, execution.verdict.failure, execution.target_op_name
        if self._ub_free:
            return
        if failure and outcome.status is ExitKind.INVALID_OUTPUT:
            # It costs no restart, and a pass that produces invalid IR often crashes on similar inputs.
            yield Feature(failure.dedup_key, 0.2, target)
        elif not failure and not outcome.output and (error := _ERROR.search(outcome.log)):
            op_name = next((name for name in execution.source.op_names if f"'{name}'" in error[1]), target)
            yield Feature(_VARIABLE_TEXT.sub("", error[1]), 0.1, op_name)
