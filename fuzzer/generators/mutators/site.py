"""The location of a structural mutation, and the values that are available there."""

from collections.abc import Callable
from dataclasses import dataclass

from fuzzer.generators.choices import Choices
from fuzzer.ir import types
from fuzzer.ir.attributes import Attribute, DenseAttr, FloatAttr, IntAttr, OpaqueAttr
from fuzzer.ir.core import Block, Module, Operation, Value
from fuzzer.ir.types import FloatType, FunctionType, IntegerType, ShapedType, Type


@dataclass(frozen=True, slots=True)
class MutationSite:
    module: Module
    op: Operation
    block: Block
    choices: Choices
    get_donor: Callable[[str], Operation | None]  # Returns another program's op by name or dialect; "" is any.

    def insert_op(self, op: Operation) -> Operation:
        return self.block.insert(self.block.ops.index(self.op), op)

    def find_function(self) -> Operation | None:
        return next(
            (op for op in self.op.iter_ancestors() if isinstance(op.props.get("function_type"), FunctionType)), None
        )

    def get_visible_values(self) -> list[Value]:
        """Return the values that dominate the op: those before it, or before an ancestor, in the same block."""
        values: list[Value] = []
        for op in (self.op, *self.op.iter_ancestors()):
            if op.parent is None or "sym_name" in op.props:
                break
            values += op.parent.args
            for earlier in op.parent.ops[: op.parent.ops.index(op)]:
                values += earlier.results
        return values

    def pick_existing(self, type: Type) -> Value | None:
        candidates = [value for value in self.get_visible_values() if value.type == type]
        return self.choices.pick(candidates) if candidates else None

    def create_argument(self, type: Type) -> Value:
        """Create a value that is opaque to the compiler."""
        function = self.find_function()
        if function is None or function.name != "func.func":
            return self.insert_op(Operation("builtin.unrealized_conversion_cast", (), [type])).result
        signature = function.get_prop("function_type", FunctionType)
        function.props["function_type"] = types.get_function_type((*signature.inputs, type), signature.results)
        function.props.pop("arg_attrs", None)
        return function.body.add_arg(type)

    def create_constant(self, type: Type) -> Value:
        """Create an edge-case constant of `type`, or poison if the type has no literals."""
        value = None if self.choices.draw_bool(0.12) else self._draw_literal(type)
        if value is None:
            return self.insert_op(Operation("ub.poison", (), [type], {"value": OpaqueAttr("#ub.poison")})).result
        return self.insert_op(Operation("arith.constant", (), [type], {"value": value})).result

    def _draw_literal(self, type: Type) -> Attribute | None:
        element = types.get_element_type(type)
        scalar: IntAttr | FloatAttr
        if isinstance(element, FloatType):
            scalar = FloatAttr(self.choices.pick(("0.0", "-0.0", "1.0", "-1.0", "2.5", "1.0e+38")), element)
        elif isinstance(element, IntegerType) and not element.signedness:
            limit = 1 << element.width >> 1
            edge = self.choices.pick((0, 0, 0, 1, -1, -1, 2, 5, 100, -limit, limit - 1))
            scalar = IntAttr(edge if -limit <= edge < limit else 0, element)
        else:
            return None
        if not isinstance(type, ShapedType):
            return scalar
        if type.kind == "memref" or not type.ranked or None in type.shape:
            return None
        return DenseAttr(str(scalar).partition(" ")[0], type)

    def pick_value(self, type: Type) -> Value:
        existing = self.pick_existing(type) if self.choices.draw_bool(0.7) else None
        return existing or (self.create_constant if self.choices.draw_bool(0.3) else self.create_argument)(type)


def get_captured_values(op: Operation) -> list[Value]:
    """Return the values that `op` and its regions use and that are defined outside it."""
    ops = op.walk()
    owners: set[Operation | Block] = {*ops, *(b for nested in ops for r in nested.regions for b in r.blocks)}
    return list(dict.fromkeys(value for nested in ops for value in nested.operands if value.owner not in owners))
