"""Builds an op's schema, with its parser, printer and verifier, from one declaration."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

from fuzzer.dialects.declare.props import Prop, make_int_array
from fuzzer.dialects.declare.shape import SEGMENTS, OpShape, get_types
from fuzzer.dialects.declare.template import Template
from fuzzer.ir.attributes import IntArray
from fuzzer.ir.core import Operation, Region
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer
from fuzzer.ir.schema import Check, EffectKind, MemoryEffect, OpSchema, OpTraits, SymbolTable
from fuzzer.ir.types import I32

SyntaxFunctions = tuple[Callable[[Parser, Operation], None], Callable[[Printer, Operation], str | None]]

_MAX_CACHE_ENTRIES = 4096


@dataclass(frozen=True)
class Op(OpTraits):
    """Declares one or more ops that differ only in name. The traits of `OpTraits` are keyword arguments."""

    names: str
    shape: str  # See the `shape` module.
    syntax: str | SyntaxFunctions  # A template or, for irregular syntax, a parse and a print function.
    props: Mapping[str, Prop] = field(default_factory=dict)
    check_types: Check | None = None  # Its result is cached, so it may read only types and segment sizes.
    check: Check | None = None  # Both checks run after the shape is verified; `check` also after the regions.
    check_symbols: Callable[[Operation, SymbolTable], str | None] | None = None
    regions: str = ""  # One character per region: "1" one block, "?" at most one, "n" any. A final "*" repeats "1".
    ends: str = ""  # The terminator of every region.
    parents: str = ""  # The names of the allowed parent ops.
    successors: int | None = 0  # The number of successors, or None if `check` verifies it.
    reads: str = ""  # The name of the memref operand that it reads. An op that declares any effect is not `pure`.
    writes: str = ""
    frees: str = ""
    allocates: bool = False  # Its result is a new buffer.

    def build_schema(self, name: str) -> OpSchema[Parser, Printer]:
        """Return the schema of the op `name`. Raises KeyError or ValueError if the declaration is inconsistent."""
        accesses = {EffectKind.READ: self.reads, EffectKind.WRITE: self.writes, EffectKind.FREE: self.frees}
        effects = [MemoryEffect(kind, self._shape.get_operand_index(slot)) for kind, slot in accesses.items() if slot]
        effects += [MemoryEffect(EffectKind.ALLOCATE, None)] if self.allocates else []
        traits = {trait.name: getattr(self, trait.name) for trait in fields(OpTraits)}
        return OpSchema(
            name=name,
            operands=self._shape.operands,
            results=self._shape.results,
            props=frozenset(self._props),
            segment_count=len(self._shape.operands) if self._shape.segmented else 0,
            effects=tuple(effects),
            verify=self._verify_op,
            verify_symbols=self.check_symbols,
            parse=self._syntax_functions[0],
            print=self._print_op,
            **traits | {"pure": self.pure and not effects},
        )

    @cached_property
    def _shape(self) -> OpShape:
        return OpShape(self.shape)

    @cached_property
    def _props(self) -> Mapping[str, Prop]:
        return {**self.props, SEGMENTS: make_int_array(I32)} if self._shape.segmented else self.props

    @cached_property
    def _syntax_functions(self) -> SyntaxFunctions:
        if not isinstance(self.syntax, str):
            return self.syntax
        template = Template(self.syntax, self._shape, self._props)
        return template.parse, template.print

    @cached_property
    def _verified_signatures(self) -> set[tuple[object, ...]]:
        return set()

    def _print_op(self, printer: Printer, op: Operation) -> str | None:
        if not op.props.keys() <= self._props.keys() or self._verify_op(op):
            return None
        return self._syntax_functions[1](printer, op)

    def _verify_op(self, op: Operation) -> str | None:
        for name, prop in self._props.items():
            attribute = op.props.get(name)
            if attribute is None:
                if prop.required:
                    return f"needs the property '{name}'"
            elif attribute is not prop.default and not prop.accepts(attribute):
                return f"cannot have {str(attribute)[:80]} as its '{name}'"
        key: list[object] = [op.get_prop(SEGMENTS, IntArray).values if self._shape.segmented else len(op.operands)]
        for value in op.operands + op.results:
            key.append(value.type)
        if tuple(key) not in self._verified_signatures:
            if error := self._shape.check_op(op) or (self.check_types and self.check_types(op)):
                return error
            if len(self._verified_signatures) > _MAX_CACHE_ENTRIES:
                self._verified_signatures.clear()
            self._verified_signatures.add(tuple(key))
        if len(op.successors) != self.successors and self.successors is not None:
            return f"needs {self.successors} successors"
        if (op.regions or self.regions) and (error := self._check_regions(op)):
            return error
        if self.parents and ((parent := op.parent_op) is None or parent.name not in self.parents.split()):
            return f"must stand directly in {' or '.join(self.parents.split())}"
        return self.check(op) if self.check else None

    def _check_regions(self, op: Operation) -> str | None:
        kinds = self.regions[:-1].ljust(len(op.regions), "1") if self.regions.endswith("*") else self.regions
        if len(kinds) != len(op.regions):
            return f"needs {len(kinds)} regions"
        for kind, region in zip(kinds, op.regions, strict=True):
            if kind != "n" and len(region.blocks) != 1 and (region.blocks or kind == "1"):
                return f"cannot have {len(region.blocks)} blocks in a region"
            if self.ends and region.blocks and not has_terminator(region, self.ends):
                return f"needs its regions to end in '{self.ends}'"
        return None


def mark_speculatable(*ops: Op) -> tuple[Op, ...]:
    return tuple([replace(op, speculatable=True) for op in ops])


def has_terminator(region: Region, terminator: str) -> bool:
    ops = region.blocks[0].ops
    return bool(ops) and ops[-1].name == terminator


def check_yields(op: Operation) -> str | None:
    """Check that the terminator of each single-block region of `op` yields the types of its results."""
    for region in op.regions:
        if region.blocks and get_types(region.blocks[0].ops[-1].operands) != get_types(op.results):
            return "yields other types than those of its results"
    return None


def check_branches(op: Operation) -> str | None:
    """Check an op that executes one of its regions."""
    for region in op.regions:
        if op.results and not region.blocks:
            return "has results, and so needs every region"
        if region.blocks and region.blocks[0].args:
            return "cannot have block arguments"
    return check_yields(op)


YIELD_SHAPE, YIELD_SYNTAX = "values: any*", "$attrs{ $values : $type(values)}"
