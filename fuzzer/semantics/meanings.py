"""The registry of op semantics, and the decorators that add to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from fuzzer.errors import ZerostepError
from fuzzer.ir.attributes import Attribute
from fuzzer.ir.core import Block, Operation
from fuzzer.ir.types import Type
from fuzzer.semantics.integers import Flags, Kernel
from fuzzer.semantics.invalidation import invalidate_caches
from fuzzer.semantics.values import Datum

Jump = Callable[..., tuple[Block, Sequence[Datum]]]
"""Maps the operands of a branch to the selected successor and its block arguments."""


@dataclass(frozen=True, slots=True)
class ElementwiseOpInfo:
    """The inputs that determine the kernel of an elementwise op. `source` and `result` are element types."""

    name: str  # Without the dialect.
    source: Type  # Of the first operand.
    result: Type
    props: dict[str, Attribute]
    flags: Flags


ELEMENTWISE: dict[str, Callable[[ElementwiseOpInfo], Kernel]] = {}
PLANNERS: dict[str, Callable[[Any, Operation], Kernel]] = {}  # The first argument is the `Machine`.
CONSTANTS: dict[str, Callable[[Any, Operation], Datum]] = {}
BRANCHES: dict[str, Callable[[Operation], Jump]] = {}
VARIADIC: set[str] = set()
SPECULATABLE: set[str] = set()
YIELDS: set[str] = set()
_PLUGIN_OPS: set[str] = set()


def _make_decorator[F: Callable[..., Any]](
    table: dict[str, Any], names: Sequence[str], *, variadic: bool = False, takes_operands: bool = False
) -> Callable[[F], F]:
    """A registration replaces an earlier one, except that a built-in one never replaces a plug-in's."""
    if not names or not all(isinstance(name, str) and "." in name for name in names):
        raise ZerostepError(f"invalid op names {names!r}: pass one or more full names, such as 'mod_arith.add'")

    def register_function(function: F) -> F:
        is_builtin = str(getattr(function, "__module__", "")).startswith(f"{__package__}.")
        for name in names:
            if is_builtin and name in _PLUGIN_OPS:
                continue
            for other_table in (ELEMENTWISE, PLANNERS, CONSTANTS, BRANCHES):
                other_table.pop(name, None)
            table[name] = partial(partial, function) if takes_operands else function
            (VARIADIC.add if variadic else VARIADIC.discard)(name)
        _PLUGIN_OPS.update(() if is_builtin else names)
        invalidate_caches()
        return function

    return register_function


def elementwise[F: Callable[..., Any]](*names: str) -> Callable[[F], F]:
    """Register `function(site) -> kernel`. The kernel takes scalars, and is mapped over tensors and vectors."""
    return _make_decorator(ELEMENTWISE, names)


def register_constant[F: Callable[..., Any]](*names: str) -> Callable[[F], F]:
    """Register `function(machine, op) -> value`, which is called once per op."""
    return _make_decorator(CONSTANTS, names)


def planned[F: Callable[..., Any]](*names: str, variadic: bool = False) -> Callable[[F], F]:
    """Register `function(machine, op) -> kernel`, which is called once per op. The kernel takes the operands.

    The name `dialect.*` matches each op of the dialect that has no registration of its own.
    """
    return _make_decorator(PLANNERS, names, variadic=variadic)


def runs[F: Callable[..., Any]](*names: str, variadic: bool = False) -> Callable[[F], F]:
    """Register `function(machine, op, *operands) -> result`. With `variadic`, it returns a list of results."""
    return _make_decorator(PLANNERS, names, variadic=variadic, takes_operands=True)


def register_branch[F: Callable[..., Any]](*names: str) -> Callable[[F], F]:
    """Register `function(op) -> jump`, which is called once per op."""
    return _make_decorator(BRANCHES, names)


def register_yields(*names: str) -> None:
    """Register terminators that pass their operands to the parent op."""
    YIELDS.update(names)
    invalidate_caches()


def speculatable(*names: str) -> None:
    """Register ops that have preconditions, but that MLIR considers pure and may hoist out of their guards."""
    SPECULATABLE.update(names)
    invalidate_caches()
