"""The registered feedback signals, and their combination."""

from collections.abc import Collection, Mapping

from fuzzer.feedback.diagnostics import DiagnosticFeedback
from fuzzer.feedback.op_changes import OpChangeFeedback
from fuzzer.feedback.protocol import Execution, Feature, Feedback
from fuzzer.generators.choices import Choices

type FeedbackStates = dict[str, tuple[int, object]]  # The version and the state, by signal name.

FEEDBACK_TYPES: list[type[Feedback]] = [OpChangeFeedback, DiagnosticFeedback]


def register_feedback[T: type[Feedback]](feedback_type: T) -> T:
    """Add a signal to each fuzz loop that is created afterwards. It can be used as a class decorator."""
    if any(registered.name == feedback_type.name for registered in FEEDBACK_TYPES):
        raise ValueError(f"duplicate feedback name {feedback_type.name!r}. Choose another `name`.")
    FEEDBACK_TYPES.append(feedback_type)
    return feedback_type


class CombinedFeedback:
    def __init__(self, choices: Choices, *, ub_free: bool) -> None:
        self._signals = [feedback_type(choices, ub_free=ub_free) for feedback_type in FEEDBACK_TYPES]

    def evaluate_execution(self, execution: Execution) -> list[Feature]:
        return [feature for signal in self._signals for feature in signal.evaluate_execution(execution)]

    def save_states(self, stored_features: Mapping[str, Collection[str]]) -> FeedbackStates:
        return {signal.name: (signal.version, signal.save_state(stored_features)) for signal in self._signals}

    def load_states(self, states: FeedbackStates) -> None:
        for signal in self._signals:
            version, state = states.get(signal.name, (None, None))
            if version == signal.version:
                signal.load_state(state)
