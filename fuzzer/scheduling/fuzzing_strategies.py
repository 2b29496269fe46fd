"""The guided and the unguided strategy."""

from typing import Protocol

from fuzzer.case import Case, Pipeline, Program
from fuzzer.generators.choices import Choices
from fuzzer.generators.pipelines import generate_pass, generate_pipeline
from fuzzer.generators.programs import generate_program
from fuzzer.scheduling.fuzz_loop import Clock, Evaluator, FuzzLoop
from fuzzer.scheduling.search_config import FuzzMode, SearchConfig
from fuzzer.scheduling.state import SearchState

_UNGUIDED_SIZE = 25  # With its function and its results, a program then has about 30 ops.
_MIN_TIME_FRACTION = 0.3
_REWARD_HALF_LIFE = 120.0  # In seconds that the loop itself has run.
_MISCOMPILE_REWARD = 5  # A miscompile is rarer and more severe than a crash.


class FuzzingStrategy(Protocol):
    def run_batch(self, deadline: float) -> None: ...

    def save_state(self) -> SearchState | None: ...


class GuidedStrategy:
    """Divides the time between the loops for crashes and for miscompiles, by their recent findings."""

    def __init__(self, config: SearchConfig, evaluator: Evaluator, seed: str, state: SearchState, clock: Clock) -> None:
        choices, self._clock = Choices.from_seed(seed), clock
        self._loops: dict[str, FuzzLoop] = {}
        self._unused_states = dict(state.loops)  # Kept for a later run in another mode.
        for mode, ub_free in ((FuzzMode.CRASHES, False), (FuzzMode.WRONG_RESULTS, True)):
            if config.mode in (mode, FuzzMode.ALL) and (not ub_free or any(rule.safe for rule in config.rules)):
                loop = self._loops[mode.value] = FuzzLoop(config, evaluator, choices, clock, ub_free=ub_free)
                if mode in self._unused_states:
                    loop.load_state(self._unused_states.pop(mode))
        self._rewards = dict.fromkeys(self._loops.values(), 1.0)
        self._weighted_seconds = dict.fromkeys(self._loops.values(), 0.0)

    def run_batch(self, deadline: float) -> None:
        loop, start_time = min(self._loops.values(), key=self._weighted_seconds.__getitem__), self._clock()
        reward = loop.run_batch(deadline) * (_MISCOMPILE_REWARD if loop.ub_free else 1)
        seconds, rewards = self._clock() - start_time, self._rewards
        rewards[loop] = rewards[loop] * 0.5 ** (seconds / _REWARD_HALF_LIFE) + reward
        fraction = rewards[loop] / sum(rewards.values()) if any(rewards.values()) else 1
        self._weighted_seconds[loop] += seconds / min(max(fraction, _MIN_TIME_FRACTION), 1 - _MIN_TIME_FRACTION)

    def save_state(self) -> SearchState:
        return SearchState(self._unused_states | {mode: loop.save_state() for mode, loop in self._loops.items()})


class UnguidedStrategy:
    """Generates every case anew. This is faster if an execution costs less than its feedback."""

    def __init__(self, config: SearchConfig, evaluator: Evaluator, seed: str) -> None:
        self._config, self._evaluator, self._rules = config, evaluator, config.rules
        self._choices = Choices.from_seed(seed)
        self._passes_under_test = [info for info in config.passes if info.name in config.passes_under_test]

    def run_batch(self, deadline: float) -> None:
        self.run_case(*self.generate_case(self._choices))

    def generate_case(self, choices: Choices) -> tuple[Case, bool]:
        """Return a case, and whether its program is free of undefined behavior."""
        mode = self._config.mode
        ub_free = mode is FuzzMode.WRONG_RESULTS or (mode is FuzzMode.ALL and choices.draw_bool(0.4))
        pipeline = generate_pipeline(choices, self._config.passes, safe=ub_free)
        if self._passes_under_test:
            last_pass = generate_pass(choices, choices.pick(self._passes_under_test), safe=ub_free)
            pipeline = Pipeline((*pipeline.passes[1:], last_pass))
        module = generate_program(choices, safe=ub_free, rules=self._rules, size=_UNGUIDED_SIZE)
        return Case(Program(module), pipeline), ub_free

    def run_case(self, case: Case, ub_free: bool) -> None:
        (verdict,) = self._evaluator.evaluate_cases([case], compare=ub_free)
        self._evaluator.triage_failure(verdict)

    def save_state(self) -> None:
        return None
