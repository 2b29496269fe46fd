"""The interface of a failure detector."""

from collections.abc import Collection
from typing import Protocol

from fuzzer.case import Case, Failure, FailureKind, Outcome, Verdict

NO_MODULE = "the compiler printed no complete module"


class Detector(Protocol):
    """Detects one kind of failure in the runs of one target. It must be picklable, and threads may share it."""

    @property
    def kinds(self) -> Collection[FailureKind]:
        """The kinds of its failures. `Oracle(wrong_results=False)` skips a detector of wrong results."""

    @property
    def requires_output(self) -> bool:
        """Whether `judge_outcome` reads `Outcome.output`."""

    def judge_outcome(self, case: Case, outcome: Outcome, timeout: float | None, /) -> Verdict | None:
        """Judge a batch run cheaply, or return None if it does not apply. A failure needs only its kind and key."""

    def confirm_outcome(self, case: Case, outcome: Outcome, /) -> Verdict | None:
        """Judge an isolated run that kept no output, or return None if it does not apply. A failure is complete."""

    def is_same_bug(self, verdict: Verdict, failure: Failure, timeout: float | None, /) -> bool:
        """Whether `verdict`, a failing result of `judge_outcome`, shows the bug of the confirmed `failure`."""
