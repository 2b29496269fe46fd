"""Selects, mutates or generates the next input for a pass."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from fuzzer import dialects
from fuzzer.case import Pass, PassInfo
from fuzzer.feedback.program_input import ProgramInput
from fuzzer.generators.choices import Choices
from fuzzer.generators.mutators import mutate_program
from fuzzer.generators.programs import generate_program
from fuzzer.generators.registry import Rule
from fuzzer.ir.queries import collect_op_names
from fuzzer.ir.scanner import ParseError
from fuzzer.scheduling.in_memory_corpus import InMemoryCorpus
from fuzzer.scheduling.pass_scheduler import InterestingInput
from fuzzer.targets.profiles.mlir_passes import OP_WORDS_BY_PASS_WORD

_SIZES = (4, 8, 12, 12, 20, 20, 35)
_UB_FREE_SIZES = (8, 16, 16, 30, 30, 45)


@dataclass(frozen=True, slots=True)
class ScheduledInput:
    source: ProgramInput
    target_op_name: str = ""
    remaining_passes: tuple[Pass, ...] = ()  # Those that a RUN line applies to the output.


class InputSelector:
    def __init__(self, rules: Sequence[Rule], corpus: InMemoryCorpus, choices: Choices, *, ub_free: bool) -> None:
        self._corpus, self._choices, self._ub_free = corpus, choices, ub_free
        # A mutation can introduce undefined behavior, so every new UB-free program is generated.
        self._generation_probability = 0.85 if ub_free else 0.45
        self._rules = tuple(rule for rule in rules if rule.safe or not ub_free)
        self._rules_by_op: dict[str, list[Rule]] = {}
        self._rules_by_dialect: dict[str, list[Rule]] = {}
        self._hints_by_pass: dict[str, list[str]] = {}
        self._hinted_op_count = 0
        for rule in self._rules:
            self._rules_by_dialect.setdefault(rule.dialect, []).append(rule)
            samples = [generate_program(choices, safe=ub_free, rules=[rule], size=3) for _ in range(3)]
            for name in dict.fromkeys(name for sample in samples for name in collect_op_names(sample)):
                if name.startswith(rule.dialect) and not name.endswith(("yield", "return")):
                    self._rules_by_op.setdefault(name, []).extend([rule] * math.ceil(rule.weight))

    def select_input(self, info: PassInfo, interesting: InterestingInput | None) -> ScheduledInput:
        """Derive an input from `interesting`, or else from the ops that `info` mentions."""
        choices, corpus = self._choices, self._corpus
        if interesting:
            op_name = interesting.feature.target_op_name
            if interesting.source.rules and choices.draw_bool(self._generation_probability * 0.7):
                return ScheduledInput(self._generate_input(interesting.source.rules), op_name)
            source = interesting.source if choices.draw_bool(0.7) else corpus.select_program(op_name)
        else:
            hints = self._get_hints(info) if choices.draw_bool(0.75) else None
            if not hints and self._rules and choices.draw_bool(0.4):  # This uses the rules' own weights.
                return ScheduledInput(self._generate_input(self._rules))
            op_name = choices.pick(hints or corpus.op_names or [""])
            source = corpus.select_program(op_name)
        if self._rules and (
            source is None or (op_name in self._rules_by_op and choices.draw_bool(self._generation_probability))
        ):
            return ScheduledInput(self._generate_input(self._select_rules(op_name)), op_name)
        source = source or corpus.select_program(choices.pick(corpus.op_names))
        assert source, "a campaign without rules has seeds"
        if not self._ub_free and choices.draw_bool(0.95 if interesting else 0.8):
            source = self._mutate_input(source, op_name)
        return ScheduledInput(source, op_name)

    def _select_rules(self, op_name: str) -> tuple[Rule, ...]:
        choices, by_dialect = self._choices, self._rules_by_dialect
        main = choices.pick(self._rules_by_op.get(op_name) or self._rules)
        others = [choices.pick(by_dialect[main.dialect]) for _ in range(choices.draw(5))]
        others += [choices.pick(self._rules) for _ in range(choices.pick((0, 0, 1, 2)))]
        others += [choices.pick(by_dialect.get("arith", [main])) for _ in range(choices.draw(3))]
        return (main,) * (1 + len(others) // 2) + tuple(others)

    def _generate_input(self, rules: tuple[Rule, ...]) -> ProgramInput:
        size = self._choices.pick(_UB_FREE_SIZES if self._ub_free else _SIZES)
        text = dialects.generic_text(generate_program(self._choices, safe=self._ub_free, rules=rules, size=size))
        return ProgramInput(text, () if rules is self._rules else rules)

    def _mutate_input(self, source: ProgramInput, op_name: str) -> ProgramInput:
        try:
            text = mutate_program(source.text, self._choices, self._corpus.select_donor_op, op_name)
        except ParseError:
            return source
        return source if text == source.text else ProgramInput(text)

    def _get_hints(self, info: PassInfo) -> list[str]:
        op_names = self._corpus.op_names
        if len(op_names) > self._hinted_op_count * 1.1:
            self._hints_by_pass, self._hinted_op_count = {}, len(op_names)
        if info.name not in self._hints_by_pass:
            self._hints_by_pass[info.name] = _find_mentioned_ops(info, dict.fromkeys([*self._rules_by_op, *op_names]))
        return self._hints_by_pass[info.name]


def _find_mentioned_ops(info: PassInfo, op_names: Iterable[str]) -> list[str]:
    """Return the ops that the pass's name, or else its description, mentions. Each is repeated by its score."""
    source = set(info.name.partition("-to-")[0].split("-"))
    source |= {op_word for word in source for op_word in OP_WORDS_BY_PASS_WORD.get(word, ())}
    described = set(re.findall(r"[a-z]+", info.description.lower()))
    parts = {name: _split_op_name(name) for name in op_names}
    scores = {name: 3 * (dialect in source) + 8 * len(source & words) for name, (dialect, words) in parts.items()}
    if not any(scores.values()):
        scores = {name: (dialect in described) + len(described & words) for name, (dialect, words) in parts.items()}
    return [name for name, score in scores.items() for _ in range(score)]


@lru_cache(20_000)
def _split_op_name(op_name: str) -> tuple[str, frozenset[str]]:
    dialect, *words = re.split(r"[._]", op_name)
    return dialect, frozenset(words)
