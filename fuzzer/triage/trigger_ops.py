"""Finds the ops of a reduced program that trigger its failure."""

import re

from fuzzer.targets.profiles.mlir_op_roles import ACCESS_DIRECTION, CAST_OP, OPERAND_SOURCE_OP, STRUCTURAL_OP

# The program may be in the custom syntax of a dialect that only its compiler can parse. Printers start a line per op.
_OP_NAME = re.compile(r'^[ \t]*+(?:%[^=\n]++= )?"?(\w++\.[\w.]++)', re.M)


def get_trigger_ops(program_text: str) -> frozenset[str]:
    """Return normalized op names, without those that only enclose the trigger or provide its operands."""
    names = [name for name in _OP_NAME.findall(program_text) if not STRUCTURAL_OP.fullmatch(name)]
    names = [name for name in names if not OPERAND_SOURCE_OP.fullmatch(name)] or names
    casts = [name for name in names if CAST_OP.fullmatch(name)]
    if len(casts) >= 2 and len(names) == len(casts) + 1:  # Any user of a wrongly folded chain of casts fails.
        names = casts
    return frozenset(ACCESS_DIRECTION.sub("access", name) for name in names)
