"""Distinguishes the verifier's errors from a pass's own, by rerunning the case with the verifier disabled."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from fuzzer.case import ExitKind, Outcome
from fuzzer.execution.diagnostics import ERROR_MESSAGE, get_first_error, normalize_message, strip_op_names

_MAX_CACHED_MESSAGES = 20_000
_MIN_PASS_ERROR_COUNT = 2  # One is insufficient: a pass can run the verifier itself and fail with its message.


def is_verifier_error(log: str, unverified: Outcome) -> bool:
    """Return whether the first error in `log` is absent from the `unverified` run of the same case.

    A pass that declines reports the same errors in both runs, but can visit the ops in a different order.
    """
    error = get_first_error(log)
    remaining = {strip_op_names(normalize_message(text.strip())) for text in ERROR_MESSAGE.findall(unverified.log)}
    return (
        _can_be_verifier_error(error)
        and unverified.status is not ExitKind.REJECTED
        and strip_op_names(normalize_message(error)) not in remaining
    )


def _can_be_verifier_error(message: str) -> bool:
    return bool(message) and not message.startswith("failed to legalize")


class VerifierErrorCache:
    """Records the origin of each normalized error message, so that only new messages need a rerun."""

    def __init__(self) -> None:
        self._verifier_messages: set[str] = set()
        self._pass_error_counts: Counter[str] = Counter()

    def mark_invalid_outputs(
        self, outcomes: list[Outcome], run_unverified: Callable[[list[int]], list[Outcome]]
    ) -> None:
        """Replace DECLINED with INVALID_OUTPUT in `outcomes`. `run_unverified` reruns the cases at given indices."""
        messages = {
            index: message
            for index, outcome in enumerate(outcomes)
            if outcome.status is ExitKind.DECLINED
            and _can_be_verifier_error(message := normalize_message(get_first_error(outcome.log)))
        }
        if len(self._pass_error_counts) > _MAX_CACHED_MESSAGES:
            self._pass_error_counts.clear()
        unknown = {
            message: index
            for index, message in messages.items()
            if message not in self._verifier_messages and self._pass_error_counts[message] < _MIN_PASS_ERROR_COUNT
        }
        for (message, index), unverified in zip(unknown.items(), run_unverified([*unknown.values()]), strict=True):
            if is_verifier_error(outcomes[index].log, unverified):
                self._verifier_messages.add(message)
            else:
                self._pass_error_counts[message] += 1
        for index, message in messages.items():
            if message in self._verifier_messages:
                outcomes[index] = replace(outcomes[index], status=ExitKind.INVALID_OUTPUT)
