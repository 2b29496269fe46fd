"""The unguided strategy, with choices from Hypothesis."""

from hypothesis import HealthCheck, Phase, given, seed, settings

from fuzzer.case import Case
from fuzzer.generators import strategies
from fuzzer.scheduling.fuzzing_strategies import UnguidedStrategy

_BATCH_SIZE = 100


class HypothesisStrategy(UnguidedStrategy):
    def run_batch(self, deadline: float) -> None:
        # A failure raises no exception, so the search continues. The campaign's reducer replaces shrinking.
        @seed(self._choices.draw(2**32))
        @settings(
            max_examples=_BATCH_SIZE,
            phases=[Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        @given(strategies.from_choices(self.generate_case))
        def run_example(example: tuple[Case, bool]) -> None:
            self.run_case(*example)

        run_example()
