"""Generation of complete programs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from fuzzer.dialects.declare.shape import get_types
from fuzzer.errors import ZerostepError
from fuzzer.generators.builder import Builder
from fuzzer.generators.choices import Choices
from fuzzer.generators.registry import RULES as RULES
from fuzzer.generators.registry import Rule, load_builtin_rules
from fuzzer.generators.results import pick_returns
from fuzzer.generators.swarm_config import draw_swarm_config
from fuzzer.ir.core import Module

ENTRY = "entry"

Rules = Sequence[Rule] | Mapping[Rule, float]

load_builtin_rules()


@dataclass(frozen=True, slots=True)
class _WeightedRuleSampler:
    rules: list[Rule] = field(default_factory=list)
    cumulative_weights: list[float] = field(default_factory=list)

    def add_rule(self, rule: Rule, weight: float) -> None:
        self.cumulative_weights.append(self.cumulative_weights[-1] + weight if self.rules else weight)
        self.rules.append(rule)

    def draw_rule(self, choices: Choices) -> Rule:
        return choices.pick_weighted(self.rules, self.cumulative_weights)


@dataclass(frozen=True, slots=True)
class _RuleSamplers:
    all_rules: _WeightedRuleSampler
    by_dialect: dict[str, _WeightedRuleSampler]
    arithmetic: _WeightedRuleSampler  # For the bodies of loops and of linalg ops.


@lru_cache(1024)
def _build_samplers(rules: tuple[Rule, ...], weights: tuple[float, ...] | None, safe: bool) -> _RuleSamplers:
    samplers = _RuleSamplers(_WeightedRuleSampler(), defaultdict(_WeightedRuleSampler), _WeightedRuleSampler())
    for rule, weight in zip(rules, weights or [rule.weight for rule in rules], strict=True):
        if weight > 0 and (rule.safe or not safe):
            samplers.all_rules.add_rule(rule, weight)
            samplers.by_dialect[rule.dialect].add_rule(rule, weight)
            if rule.scalar and rule.dialect == "arith":
                samplers.arithmetic.add_rule(rule, weight)
    if not samplers.all_rules.rules:
        raise ZerostepError(f"cannot generate a program: `rules` has no {'safe ' * safe}rule with a positive weight")
    return samplers


def _draw_swarm(choices: Choices, samplers: _RuleSamplers) -> tuple[tuple[str, ...], list[Rule]]:
    """Draw a few dialects, and a few rules of each (swarm testing)."""
    rules = [samplers.all_rules.draw_rule(choices) for _ in range(choices.pick((1, 1, 2, 2, 2, 3, 4)))]
    dialects = tuple(dict.fromkeys([rule.dialect for rule in rules]))
    for dialect in dialects:
        sampler = samplers.by_dialect[dialect]
        rules += [sampler.draw_rule(choices) for _ in range(choices.pick((2, 0, 1, 3, 4, 6)))]
    if samplers.arithmetic.rules:
        rules += [samplers.arithmetic.draw_rule(choices) for _ in range(choices.draw(2 + len(rules) // 4))]
    return dialects, rules


def generate_program(choices: Choices, *, safe: bool = False, rules: Rules | None = None, size: int = 30) -> Module:
    """Generate a valid program of about `size` ops, whose public function is `ENTRY`.

    With `safe`, it has no undefined behavior for any arguments, terminates quickly, and all its results are observable.
    `rules` restricts the rules, and weights them if it is a mapping. Each program uses a small subset.
    """
    if rules is None:
        releases = ("all", "new") if choices.draw(32) == 31 else ("all",)
        rules = [rule for rule in RULES if rule.releases in releases]
    samplers = _build_samplers(tuple(rules), tuple(rules.values()) if isinstance(rules, Mapping) else None, safe)
    dialects, chosen = _draw_swarm(choices, samplers)
    return _build_program(Builder(choices, draw_swarm_config(choices, dialects, safe), chosen, safe=safe, size=size))


def generate_rule_sample(choices: Choices, rule: Rule) -> Module:
    """Generate a small program from `rule` alone, without edge cases, to probe whether a tool supports its ops."""
    config = draw_swarm_config(choices, (rule.dialect,), safe=True)
    return _build_program(Builder(choices, config, (rule,), safe=False, size=4))


def _build_program(b: Builder) -> Module:
    with b.enter_isolated() as entry:
        while b.budget > 0:
            b.fill(1)
        results = pick_returns(b)
        b.op("func.return", results)
    del b.define_function(ENTRY, entry, get_types(entry.args), get_types(results)).props["sym_visibility"]
    return b.module
