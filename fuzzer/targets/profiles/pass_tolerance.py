"""The record in which a profile declares that a pass is inexact or has a precondition."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from fuzzer.case import Pass
from fuzzer.ir.core import Module, Operation

type OpSelector = Callable[[Module, Pass], Iterable[Operation] | None]
"""Returns the ops of a source module that a tolerance applies to, or None for every op that the pass changes."""


@dataclass(frozen=True, slots=True)
class PassTolerance:
    pass_pattern: str  # A regular expression for the whole pass name.
    reason: str
    select_ops: OpSelector
    option_pattern: str = ""  # A regular expression for a prefix of `name=value` of an option that must be enabled.
    rounding_only: bool = False  # If set, results may differ by rounding. Otherwise they are not compared.

    def is_applicable(self, pass_: Pass) -> bool:
        if not re.fullmatch(self.pass_pattern, pass_.name):
            return False
        enabled = (f"{name}={value}" for name, value in pass_.options if value.lower() not in ("false", "0"))
        return not self.option_pattern or any(re.match(self.option_pattern, option) for option in enabled)
