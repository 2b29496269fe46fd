"""Selects passes by their reward per cost, and keeps the inputs on which each showed a new feature."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from fuzzer.case import PassInfo
from fuzzer.feedback.program_input import SMALL_PROGRAM_LENGTH, ProgramInput
from fuzzer.feedback.protocol import MAX_FEATURES_PER_PASS, Feature
from fuzzer.generators.choices import Choices
from fuzzer.scheduling.search_config import SearchConfig
from fuzzer.scheduling.state import DECAY_FACTOR, PassOptions, StoredPass
from fuzzer.targets.profiles.mlir_passes import FOLDING_PASS

_MAX_INPUTS_PER_PASS = 300
_FOLDING_PASS_FACTOR = 4  # It has patterns for every dialect, but other passes share most of its features.
_COMMON_FEATURE_PASS_COUNT = 12


@dataclass(frozen=True, slots=True)
class InterestingInput:
    """The first input on which a pass showed `feature`."""

    source: ProgramInput
    options: PassOptions
    feature: Feature


@dataclass(slots=True)
class PassState:
    info: PassInfo
    reward: float = 0.0  # For features that few other passes have.
    is_folding_only: bool = False  # It has few features beyond those of every pass that uses the greedy driver.
    new_failure_count: float = 0.0
    cost: float = 0.0  # In cases.
    feature_weights: dict[str, float] = field(default_factory=dict)
    inputs: list[InterestingInput] = field(default_factory=list)

    @property
    def has_own_effect(self) -> bool:
        return bool(self.inputs) and not self.is_folding_only


class PassScheduler:
    def __init__(self, config: SearchConfig, choices: Choices, *, ub_free: bool) -> None:
        self._choices, self._passes_under_test, self._ub_free = choices, config.passes_under_test, ub_free
        self.states = {info.name: PassState(info) for info in config.passes}
        self._state_list = list(self.states.values())
        self._pass_counts: Counter[str] = Counter()  # By feature name.
        self._unscored_feature_count = 0
        self._rewriters: dict[str, list[PassState]] = {}  # By op name.
        self.update_weights()

    def update_weights(self) -> None:
        if self._unscored_feature_count > self._pass_counts.total() / 10:
            self._unscored_feature_count = 0
            for state in self._state_list:
                features, counts = state.feature_weights, self._pass_counts
                state.reward = sum(weight / counts[name] ** 2 for name, weight in features.items())
                state.is_folding_only = (
                    state.reward < 1.5 and sum(counts[name] > _COMMON_FEATURE_PASS_COUNT for name in features) > 8
                )
        weights = {name: (self._compute_score(state) / (state.cost + 30)) ** 2 for name, state in self.states.items()}
        adjusted = self._favor_passes_under_test(weights) if self._passes_under_test else weights.values()
        self._cumulative_weights = list(accumulate(adjusted))

    def _compute_score(self, state: PassState) -> float:
        factor = _FOLDING_PASS_FACTOR if state.info.name == FOLDING_PASS else 1
        if not self._ub_free:
            return float(factor * (1 + state.reward**0.6) + state.new_failure_count)
        # Loop optimizations miscompile most often, but have few features: their input and output have the same ops.
        return float(factor * (1 + 3 * state.has_own_effect + state.reward**0.4) + state.new_failure_count)

    def _favor_passes_under_test(self, weights: dict[str, float]) -> list[float]:
        """The other passes keep a fraction to build input, above all those that lower to a dialect under test."""
        tested = self._passes_under_test
        source_words = {word for name in tested for word in name.partition("-to-")[0].split("-")}
        for name in weights.keys() - tested:
            weights[name] *= 400 if source_words & set(name.partition("-to-")[2].split("-")) else 1
        fraction = 0.1 if all(self.states[name].has_own_effect for name in tested) else 0.5
        tested_total = sum(weights[name] for name in tested)
        other_total = sum(weight for name, weight in weights.items() if name not in tested)
        return [
            weight / tested_total * (1 - fraction) if name in tested else weight / other_total * fraction
            for name, weight in weights.items()
        ]

    def select_pass(self) -> PassState:
        return self._choices.pick_weighted(self._state_list, self._cumulative_weights)

    def select_rewriter(self, op_name: str) -> PassState | None:
        """Return a pass that is known to rewrite `op_name`."""
        rewriters = self._rewriters.get(op_name)
        rewriter = self._choices.pick(rewriters) if rewriters else None
        return None if rewriter is None or rewriter.is_folding_only else rewriter

    def select_successor(self, state: PassState) -> PassState:
        """Return a pass that is likely to act on the output of the pass of `state`."""
        op_name = ""
        if interesting := self.select_interesting_input(state):
            op_name = interesting.feature.added_op_name or self._choices.pick(
                interesting.source.distinct_op_names or [""]
            )
        return self.select_rewriter(op_name) or self.select_pass()

    def select_interesting_input(self, state: PassState) -> InterestingInput | None:
        """Prefer short programs, and features that few passes have: any pass may remove dead code."""
        if not state.inputs:
            return None
        return min(
            (self._choices.pick(state.inputs) for _ in range(2)),
            key=lambda item: self._pass_counts[item.feature.name] + len(item.source.text) // SMALL_PROGRAM_LENGTH * 4,
        )

    def add_interesting_input(self, state: PassState, interesting: InterestingInput) -> None:
        feature = interesting.feature
        if feature.name in state.feature_weights or len(state.feature_weights) >= MAX_FEATURES_PER_PASS:
            return
        state.feature_weights[feature.name] = feature.weight
        self._unscored_feature_count += 1
        self._pass_counts[feature.name] += 1
        pass_count = self._pass_counts[feature.name]
        if feature.is_removal and (feature.weight >= 1 or pass_count <= 2):
            self._rewriters.setdefault(feature.target_op_name, []).append(state)
        if len(state.inputs) < _MAX_INPUTS_PER_PASS:
            state.inputs.append(interesting)
        elif self._choices.draw_bool(1 / pass_count):
            state.inputs[self._choices.draw(_MAX_INPUTS_PER_PASS)] = interesting

    def save_state(self, indices: Mapping[ProgramInput, int]) -> dict[str, StoredPass]:
        """Inputs whose programs are not in `indices` are omitted."""
        return {
            name: StoredPass(
                state.cost,
                state.new_failure_count,
                [(indices[item.source], item.options, item.feature) for item in state.inputs if item.source in indices],
            )
            for name, state in self.states.items()
        }

    def load_state(self, stored_passes: Mapping[str, StoredPass], programs: Sequence[ProgramInput]) -> None:
        for name, stored in stored_passes.items():
            if state := self.states.get(name):
                for index, options, feature in stored.inputs:
                    self.add_interesting_input(state, InterestingInput(programs[index], options, feature))
                state.cost = stored.cost * DECAY_FACTOR
                state.new_failure_count = stored.new_failure_count * DECAY_FACTOR
