"""Builds ops and applies batches of replacements, in time linear in the size of the program."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fuzzer.dialects.arith import INT_PREDICATES
from fuzzer.engine.checked import IntLike
from fuzzer.engine.constants import make_scalar
from fuzzer.ir.attributes import Attribute, IntAttr
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.types import I1, INDEX, Type

STAGE_ATTR, ORDER_ATTR = "__test_pipelining_stage__", "__test_pipelining_op_order__"


def create_constant(value: Attribute, type: Type) -> Operation:
    return Operation("arith.constant", (), [type], {"value": value})


@dataclass(slots=True)
class Rewrite:
    """The `ops` that replace one op, and a map from replaced `values` to their replacements."""

    ops: list[Operation] = field(default_factory=list)
    values: dict[Value, Value] = field(default_factory=dict)

    def add_op(self, op: Operation) -> Operation:
        self.ops.append(op)
        return op

    def add_constant(self, number: IntLike | float, type: Type = INDEX) -> Value:
        attribute = make_scalar(number if isinstance(number, float) else int(number), type)
        return self.add_op(create_constant(attribute, type)).result

    def arith(self, name: str, *operands: Value) -> Value:
        """Add the op `arith.NAME`, whose result has the type of its last operand, and return that result."""
        return self.add_op(Operation(f"arith.{name}", operands, [operands[-1].type])).result

    def add_cmpi(self, predicate: str, left: Value, right: Value) -> Value:
        code = IntAttr(INT_PREDICATES.index(predicate))
        return self.add_op(Operation("arith.cmpi", [left, right], [I1], {"predicate": code})).result

    def replace(self, old: Iterable[Value], new: Iterable[Value]) -> Rewrite:
        self.values.update(zip(old, new, strict=True))
        return self

    def splice_block(self, block: Block, arguments: Sequence[Value]) -> list[Value]:
        """Move the ops of `block` into this rewrite, and return the operands of its terminator."""
        self.replace(block.args, arguments)
        for op in block.ops[:-1]:
            op.attrs.pop(STAGE_ATTR, None)  # The stage refers to the source loop, not to the destination loop.
            self.ops.append(op)
        return block.ops[-1].operands

    def clone_block(self, block: Block, arguments: Sequence[Value]) -> list[Value]:
        """Add clones of the ops of `block`, and return the values that the cloned body yields."""
        values = dict(zip(block.args, arguments, strict=True))
        self.ops.extend(op.clone(values) for op in block.ops[:-1])
        return [values.get(value, value) for value in block.ops[-1].operands]


class Replacements(dict[Value, Value]):
    """Maps values to their replacements, transitively: a replacement can itself be replaced later."""

    def resolve_value(self, value: Value) -> Value:
        target = value
        while target in self:
            target = self[target]
        while value is not target:  # Path compression, so that each chain is traversed once.
            self[value], value = target, self[value]
        return target

    def update_operands(self, op: Operation) -> None:
        if not self.keys().isdisjoint(op.operands):
            op.operands = [*map(self.resolve_value, op.operands)]

    def update_nested(self, root: Operation) -> None:
        if self:
            for op in root.walk():
                self.update_operands(op)


def apply_rewrites(root: Operation, rewrites: dict[Operation, Rewrite]) -> bool:
    """Replace each op with its rewrite, and return whether there were any. An empty rewrite erases its op."""
    for block in {op.parent for op in rewrites}:
        assert block is not None
        block.set_ops([new for op in block.ops for new in (rewrites[op].ops if op in rewrites else (op,))])
    replacements = Replacements()
    for rewrite in rewrites.values():
        replacements.update(rewrite.values)
    replacements.update_nested(root)
    return bool(rewrites)
