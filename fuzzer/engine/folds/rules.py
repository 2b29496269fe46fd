"""The types of folds and rewrite patterns, and their registries."""

from collections.abc import Callable, Sequence

from fuzzer.engine.context import Context
from fuzzer.engine.editing import Rewrite
from fuzzer.ir.attributes import Attribute
from fuzzer.ir.core import Operation, Value

Constants = Sequence[Attribute | None]
FoldResult = Attribute | Value | None

Fold = Callable[[Operation, Constants, Context], FoldResult]
"""Returns an op's single result as a constant or an existing value, given the operands that are known constants.

A fold does not modify the IR, so `sccp` can call it with constants that are only assumed.
"""

Pattern = Callable[[Operation, Context], Rewrite | None]
"""Returns the replacement for an op. A pattern that modifies the op in place returns `Rewrite([op])`."""

FOLDS: dict[str, Fold] = {}
PATTERNS: dict[str, list[Pattern]] = {}


def folds(*op_names: str) -> Callable[[Fold], Fold]:
    def register_rule(fold: Fold) -> Fold:
        FOLDS.update(dict.fromkeys(op_names, fold))
        return fold

    return register_rule


def rewrites(*op_names: str) -> Callable[[Pattern], Pattern]:
    def register_rule(pattern: Pattern) -> Pattern:
        for name in op_names:
            PATTERNS.setdefault(name, []).append(pattern)
        return pattern

    return register_rule
