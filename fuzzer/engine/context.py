"""The pass protocol, and the context that a pass receives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import ClassVar, Protocol

from fuzzer.engine.constants import read_elements
from fuzzer.engine.fixes import Fix
from fuzzer.engine.symbols import SymbolTableCache
from fuzzer.errors import ZerostepError
from fuzzer.ir.attributes import DenseAttr
from fuzzer.ir.core import Operation


class PassDeclinedError(ZerostepError):
    """A pass failed with a diagnostic. This is an expected outcome, not a compiler bug."""

    def __init__(self, op: Operation, reason: str) -> None:
        super().__init__(f"'{op.name}' op {reason}")
        self.op = op


@dataclass(frozen=True, slots=True)
class Context:
    """The configuration and caches for one run of one pass."""

    reverted_fixes: frozenset[Fix]
    passes: Mapping[str, type[EnginePass]]  # The registry, for passes whose options name other passes.
    symbols: SymbolTableCache = field(default_factory=SymbolTableCache)
    # `read_elements` with an unbounded cache: a program can index any number of constants, each many times.
    read_dense: Callable[[DenseAttr], tuple[float, ...] | None] = field(default_factory=lambda: cache(read_elements))

    def has_fix(self, fix: Fix) -> bool:
        return fix not in self.reverted_fixes


class EnginePass(Protocol):
    """A frozen dataclass whose fields are the pass options and whose docstring is the help text."""

    name: ClassVar[str]

    def run(self, root: Operation, context: Context) -> bool:
        """Transform the ops nested in `root`, and return whether the IR changed."""
