"""The configuration of the search."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from fuzzer.case import Pass, PassInfo
from fuzzer.generators.programs import RULES
from fuzzer.generators.registry import Rule


class FuzzMode(StrEnum):
    CRASHES = "crashes"
    WRONG_RESULTS = "wrong-results"
    ALL = "all"


class Driver(StrEnum):
    RANDOM = "random"
    ATHERIS = "atheris"
    HYPOTHESIS = "hypothesis"


@dataclass(frozen=True, slots=True)
class SearchConfig:
    passes: tuple[PassInfo, ...]
    rule_names: frozenset[str]  # A rule's function may not be picklable.
    mode: FuzzMode = FuzzMode.ALL
    passes_under_test: frozenset[str] = frozenset()  # If not empty, the other passes only prepare input.
    anchors: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # `Pass.anchor`, by pass name.
    seeds: Mapping[str, tuple[tuple[Pass, ...], ...]] = field(default_factory=dict)  # RUN pipelines, by program.

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(rule for rule in RULES if rule.name in self.rule_names)
