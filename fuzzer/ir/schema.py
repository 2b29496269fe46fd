"""The shape, traits and memory effects of an op, for every layer. `fuzzer.dialects` has the schemas, by op name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from fuzzer.ir.core import Operation

Check = Callable[[Operation], str | None]
"""Returns None for a valid op, otherwise an error message that reads as a phrase after the op's name."""

SymbolTable = Mapping[str, Operation]


class Slot(NamedTuple):
    """A named group of operands or results."""

    name: str
    constraint: str  # A type constraint or, if `source` is set, how the type is derived.
    source: str  # The name of the slot that the type is derived from, or "".
    arity: str  # "" for exactly one value, "?" for optional, "*" for variadic.


class EffectKind(Enum):
    READ = auto()
    WRITE = auto()
    ALLOCATE = auto()
    FREE = auto()


class MemoryEffect(NamedTuple):
    kind: EffectKind
    operand_index: int | None  # None for ALLOCATE, which applies to the result.


@dataclass(frozen=True, kw_only=True)
class OpTraits:
    pure: bool = True  # The op accesses no memory. It can still trap, and ops in its regions can have effects.
    pure_on_tensors: bool = False  # It is not `pure`, but has effects only if an operand is a memref.
    speculatable: bool = False  # It is `pure` and has no undefined behavior for any operands.
    divides: bool = False  # It is an integer division or remainder, and operand 1 is the divisor.
    view: bool = False  # Its result aliases the memref that is operand 0.
    terminator: bool = False
    isolated: bool = False  # Its regions cannot use values that are defined outside it.
    graph: bool = False  # Its regions need no terminator, and a use can precede its definition.
    transparent: bool = False  # Its regions are ordinary code that passes may rewrite.
    loop: bool = False  # It is a structured control-flow loop.
    implied_region: bool = False  # Its name determines its region, which must not be edited.


@dataclass(frozen=True, kw_only=True)
class OpSchema[ParserType = Any, PrinterType = Any](OpTraits):
    """The parser and the printer depend on this class, so their types are parameters."""

    name: str
    operands: tuple[Slot, ...]
    results: tuple[Slot, ...]
    props: frozenset[str]  # The names of the inherent attributes, in either dictionary of the text.
    segment_count: int  # The number of entries in `operandSegmentSizes`, or 0 if the op lacks that property.
    effects: tuple[MemoryEffect, ...]  # If this is empty and the op is not `pure`, it may access any memory.
    verify: Check
    verify_symbols: Callable[[Operation, SymbolTable], str | None] | None  # Gets the nearest symbol table.
    parse: Callable[[ParserType, Operation], None]  # Parses the text after the op name into an empty op.
    print: Callable[[PrinterType, Operation], str | None]  # The text after the op name, or None for the generic form.


SchemaLookup = Callable[[str], OpSchema | None]
"""Returns the schema for a full op name, or None for an unknown op."""
