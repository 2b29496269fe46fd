"""The state that a checkpoint stores. Field names are stored keys, and must not change."""

from typing import Annotated

from msgspec import Meta, Struct

from fuzzer.feedback.protocol import Feature
from fuzzer.feedback.registry import FeedbackStates

DECAY_FACTOR = 0.5  # Applied to restored counts, because the compiler may have changed.

type Count = Annotated[int, Meta(ge=0, le=2**62)]
type Cost = Annotated[float, Meta(ge=0, le=1e18)]
type PassOptions = tuple[tuple[str, str], ...]
type FailureCosts = dict[str, dict[str, tuple[Cost, Count]]]  # The cost and run count, by pass and input feature.


class StoredPass(Struct):
    cost: Cost
    new_failure_count: Cost
    inputs: list[tuple[Count, PassOptions, Feature]]  # The number is an index into `LoopState.programs`.


class LoopState(Struct):
    programs: list[str]
    passes: dict[str, StoredPass]
    failure_costs: FailureCosts
    feedback: FeedbackStates = {}

    def __post_init__(self) -> None:
        for stored in self.passes.values():
            if any(index >= len(self.programs) or not 0 <= feature.weight <= 1 for index, _, feature in stored.inputs):
                raise ValueError("a program index or a feature weight is out of range")


class SearchState(Struct):
    loops: dict[str, LoopState] = {}  # By `FuzzMode`.
    atheris_inputs: list[bytes] = []
