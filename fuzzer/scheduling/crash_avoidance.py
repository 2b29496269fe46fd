"""Lowers the probability of running inputs that resemble known crashes, hangs and rejected options."""

from collections import Counter, defaultdict
from collections.abc import Collection

from fuzzer.scheduling.state import DECAY_FACTOR, FailureCosts

VERIFIER = ""  # The pass name for failures that occur without any pass.


class CrashAvoidance:
    def __init__(self) -> None:
        # Both are by pass name, then by input feature.
        self._run_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._costs: defaultdict[str, dict[str, float]] = defaultdict(dict)

    def record_run(self, pass_name: str, input_features: Collection[str], failure_cost: float = 0) -> None:
        """`failure_cost` is 1 for a crash, and more for a hang."""
        self._run_counts[pass_name].update(input_features)
        if failure_cost:
            costs = self._costs[pass_name]
            for feature in input_features:
                costs[feature] = costs.get(feature, 0) + failure_cost

    def get_run_probability(self, pass_name: str, input_features: frozenset[str]) -> float:
        """Return a probability that depends only on the feature with the highest failure cost per run.

        Successful runs soon dilute the cost of a feature that was merely present. The minimum is positive because an
        input that resembles a known failure can trigger a different bug.
        """
        costs, run_counts = self._costs[pass_name], self._run_counts[pass_name]
        risk = max((costs[name] / (run_counts[name] + 2) for name in input_features if name in costs), default=0)
        return max(0.01, 1 / (1 + 200 * risk * risk))

    def save_state(self) -> FailureCosts:
        return {
            pass_name: {feature: (cost, self._run_counts[pass_name][feature]) for feature, cost in costs.items()}
            for pass_name, costs in self._costs.items()
        }

    def load_state(self, state: FailureCosts) -> None:
        for pass_name, features in state.items():
            for feature, (cost, run_count) in features.items():
                self._costs[pass_name][feature] = cost * DECAY_FACTOR
                self._run_counts[pass_name][feature] = round(run_count * DECAY_FACTOR)
