"""Dialect-independent mutation of programs in the generic form."""

from collections.abc import Callable
from itertools import accumulate

from fuzzer import dialects
from fuzzer.generators.choices import Choices
from fuzzer.generators.mutators import structure_mutators, text_mutators
from fuzzer.generators.mutators.invalid_mutant_filter import is_invalid_mutant
from fuzzer.generators.mutators.site import MutationSite
from fuzzer.ir.core import Operation

_STRUCTURAL = list(structure_mutators.MUTATIONS), list(accumulate(structure_mutators.MUTATIONS.values()))
_TEXTUAL = list(text_mutators.MUTATIONS), list(accumulate(text_mutators.MUTATIONS.values()))
# Pairs of structural and textual mutation counts. Each additional mutation makes a valid result less likely.
_MUTATION_COUNTS = ((0, 1), (0, 1), (0, 1), (0, 2), (1, 0), (1, 0), (1, 1), (1, 1), (2, 0), (2, 0), (2, 1), (3, 0))


def mutate_program(
    text: str, choices: Choices, get_donor: Callable[[str], Operation | None], target_op_name: str = ""
) -> str:
    """Return a mutant of `text`, a valid program in the generic form. Only a target can tell if the mutant is valid.

    Mutations prefer ops named `target_op_name`. `get_donor` returns an op from another program; see `MutationSite`.
    """
    structural_count, textual_count = choices.pick(_MUTATION_COUNTS)
    if structural_count:
        module = dialects.parse(text)
        for _ in range(structural_count):
            ops = module.walk()[1:]
            targets = [op for op in ops if op.name == target_op_name] if choices.draw_bool(0.75) else []
            if ops and (op := choices.pick(targets or ops)).parent:
                choices.pick_weighted(*_STRUCTURAL)(MutationSite(module, op, op.parent, choices, get_donor))
        text = dialects.generic_text(module)
    for _ in range(textual_count):
        for _attempt in range(4):
            mutant = choices.pick_weighted(*_TEXTUAL)(text, choices, target_op_name)
            if mutant != text and not is_invalid_mutant(mutant):
                text = mutant
                break
    return text
