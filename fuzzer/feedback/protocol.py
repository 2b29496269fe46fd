"""The interface of a feedback signal, and a base class for signals that attribute features to one pass."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Protocol

import msgspec

from fuzzer.case import Verdict
from fuzzer.feedback.program_input import SMALL_PROGRAM_LENGTH, ProgramInput
from fuzzer.generators.choices import Choices

MAX_FEATURES_PER_PASS = 5000


@dataclass(frozen=True, slots=True)
class Execution:
    source: ProgramInput
    target_op_name: str  # The op for which `source` was selected, or "".
    verdict: Verdict
    changed_output: ProgramInput | None = None  # Set if the pipeline succeeded and changed the program.


class Feature(msgspec.Struct, frozen=True, array_like=True):
    """One behavior of a pass. Checkpoints store the fields by position."""

    name: str
    weight: float  # Its contribution to the pass's reward, from 0 to 1.
    target_op_name: str  # The op on which the pass probably acted.
    is_removal: bool = False  # The pass removed `target_op_name`.
    added_op_name: str = ""


class Feedback(Protocol):
    name: ClassVar[str]  # The key of its state in checkpoints.
    version: ClassVar[int]  # A stored state of another version is discarded.

    def __init__(self, choices: Choices, *, ub_free: bool) -> None:
        """`ub_free` is true in the search for miscompiles, whose programs have no undefined behavior."""

    def evaluate_execution(self, execution: Execution) -> list[Feature]:
        """Return the features that no earlier execution showed. They are credited to the pipeline's first pass."""

    def save_state(self, stored_features: Mapping[str, Collection[str]]) -> object:
        """Return JSON data. `stored_features` names, by pass, the features for which the checkpoint has an input."""

    def load_state(self, state: object) -> None:
        """Raise ValueError if `state` is malformed."""


class PerPassFeedback(ABC):
    """Reports a feature once for each pass. It ignores long programs, and pipelines of several passes."""

    name: ClassVar[str]
    version: ClassVar[int] = 1

    def __init__(self, choices: Choices, *, ub_free: bool) -> None:
        self._choices, self._ub_free = choices, ub_free
        self._seen_features: defaultdict[str, set[str]] = defaultdict(set)

    @abstractmethod
    def extract_features(self, execution: Execution) -> Iterable[Feature]:
        """Return the distinct features of `execution`, whether or not they are new."""

    def evaluate_execution(self, execution: Execution) -> list[Feature]:
        passes = execution.verdict.case.pipeline.passes
        if len(passes) != 1 or len(execution.source.text) > 2 * SMALL_PROGRAM_LENGTH:
            return []
        seen = self._seen_features[passes[0].name]
        if len(seen) >= MAX_FEATURES_PER_PASS:
            return []
        features = [feature for feature in self.extract_features(execution) if feature.name not in seen]
        seen.update(feature.name for feature in features)
        return features

    def save_state(self, stored_features: Mapping[str, Collection[str]]) -> object:
        # The other features are omitted, so that the next run reports them again with an input.
        return {name: sorted(self._seen_features[name].intersection(names)) for name, names in stored_features.items()}

    def load_state(self, state: object) -> None:
        self._seen_features.update(msgspec.convert(state, dict[str, set[str]]))
