"""MLIR's cross-dialect conventions, and the traits that can be inferred for ops without a schema."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from fuzzer import dialects
from fuzzer.ir import types
from fuzzer.ir.attribute_parser import parse_type
from fuzzer.ir.attributes import Attribute, DenseAttr, FloatAttr, IntArray, IntAttr, StringAttr
from fuzzer.ir.core import Block, Operation, Region, Value
from fuzzer.ir.types import FloatType, FunctionType, IntegerType, ShapedType, Type
from fuzzer.ir.verifier import get_symbol_name

SEGMENTS = "operandSegmentSizes"
_C_STYLE_FUNCTION_TYPE = re.compile(
    r"(![\w.]+)<([\w.!]+(?:<.*?>)?) \((.*)\)>"
)  # Such as `!llvm.func<void (i32, ptr)>`.
_COMPLETE_TYPE_NAME = re.compile(r"!|[su]?i\d|b?f\d|vector<")  # Inside it, the dialect's own types have no prefix.


@dataclass(frozen=True, slots=True)
class InferredOpTraits:
    terminators: frozenset[str]
    constant: str  # The op that creates a constant from a `value` property.
    branch: str  # The unconditional branch op.

    @staticmethod
    def infer(ops: Sequence[Operation]) -> InferredOpTraits:
        """An op without a schema is a terminator if it has no results and is always the last op of its block."""
        names = dict.fromkeys(op.name for op in ops)
        non_terminators = {op.name for op in ops if not op.successors and not _can_be_terminator(op)}
        terminators = frozenset(
            name
            for name in names
            if (schema.terminator if (schema := dialects.get_op_schema(name)) else name not in non_terminators)
        )
        constants = (op.name for op in ops if is_constant(op))
        uses_arith = any(name.startswith("arith.") for name in names)
        branches = (op.name for op in ops if len(op.successors) == 1 and not op.props)
        constant = "arith.constant" if uses_arith else next(constants, "arith.constant")
        return InferredOpTraits(terminators, constant, next(branches, "cf.br"))


def _can_be_terminator(op: Operation) -> bool:
    if not op.parent or op.parent.ops[-1] is not op or op.results or get_symbol_name(op) is not None:
        return False
    parent_schema = op.parent_op and dialects.get_op_schema(op.parent_op.name)
    return not (parent_schema and parent_schema.graph)


def is_certain_terminator(last: Operation) -> bool:
    """Whether `last`, the last op of its block, must be a terminator. A module's region, for example, has none."""
    parent = last.parent_op
    if last.successors or last.name.lower().endswith(("return", "yield", "terminator")):
        return True
    schema = dialects.get_op_schema(last.name)
    return schema.terminator if schema else parent is not None and has_body(parent)


def is_source(op: Operation) -> bool:
    """Whether `op` has one result and no operands or regions, like a constant or an allocation."""
    return len(op.results) == 1 and not op.operands and not op.regions


def is_constant(op: Operation) -> bool:
    return is_source(op) and "value" in op.props


def has_implied_region(op: Operation) -> bool:
    """Whether the name of `op` determines its region, so that editing the region would contradict the name."""
    schema = dialects.get_op_schema(op.name)
    return schema.implied_region if schema else op.name.startswith("linalg.")


def collect_implied_ops(ops: Iterable[Operation]) -> set[Operation]:
    """Return the ops that are nested in the implied regions of `ops`."""
    return {inner for op in ops if op.regions and has_implied_region(op) for inner in op.walk()[1:]}


def get_defined_values(op: Operation) -> list[Value]:
    if not op.regions:
        return op.results
    return op.results + [arg for region in op.regions for block in region.blocks for arg in block.args]


def is_scalar(type: Type) -> bool:
    return isinstance(type, IntegerType | FloatType)


def create_literal(number: int, type: Type) -> Attribute | None:
    """Return `number` as the value of a constant of `type`, or None if `type` has no such constant."""
    if isinstance(type, IntegerType):
        return IntAttr(number if type.width > number.bit_length() or type == "i1" else 0, type)
    if isinstance(type, FloatType):
        return FloatAttr(f"{number}.0", type)
    if isinstance(type, ShapedType) and type.kind != "memref" and type.size is not None and is_scalar(type.element):
        return DenseAttr.from_values([number], type)
    return None


def get_attribute_dict(op: Operation, name: str) -> dict[str, Attribute]:
    """Return the dictionary of the inherent attribute `name`: `attrs` in dialects that do not use properties."""
    return op.attrs if name in op.attrs else op.props


def get_inherent(op: Operation, name: str) -> Attribute | None:
    return get_attribute_dict(op, name).get(name)


def set_inherent(op: Operation, name: str, value: Attribute) -> None:
    get_attribute_dict(op, name)[name] = value


def get_attributes(op: Operation) -> dict[str, Attribute]:
    return op.props | op.attrs


def get_signature(op: Operation) -> FunctionType | None:
    """Return the type of a function of any dialect, or None for any other op."""
    type = get_inherent(op, "function_type") if op.regions else None
    if isinstance(type, FunctionType):
        return type
    match = _C_STYLE_FUNCTION_TYPE.fullmatch(type) if isinstance(type, Type) else None
    if not match or "..." in match[3] or not op.regions[0].blocks:
        return None
    dialect, result = match[1].partition(".")[0], match[2]
    result_text = result if _COMPLETE_TYPE_NAME.match(result) else f"{dialect}.{result}"
    return types.get_function_type(
        tuple(arg.type for arg in op.body.args), () if result == "void" else (parse_type(result_text),)
    )


def get_max_result_count(function: Operation) -> int | None:
    return None if isinstance(get_inherent(function, "function_type"), FunctionType) else 1


def set_signature(function: Operation, inputs: Iterable[Type], results: Iterable[Type]) -> None:
    function_type = types.get_function_type(tuple(inputs), tuple(results))
    match = _C_STYLE_FUNCTION_TYPE.fullmatch(str(get_inherent(function, "function_type")))
    text = match and f"{match[1]}<{', '.join(function_type.results) or 'void'} ({', '.join(function_type.inputs)})>"
    set_inherent(function, "function_type", Type(text) if text else function_type)


def create_function(name: str, ops: Iterable[Operation], results: Sequence[Value] = ()) -> Operation:
    """Create a `func.func` without arguments."""
    type = types.get_function_type((), tuple(result.type for result in results))
    body = Region([Block((), [*ops, Operation("func.return", results)])])
    return Operation("func.func", props={"sym_name": StringAttr(name), "function_type": type}, regions=[body])


def has_body(op: Operation) -> bool:
    """Whether `op` is a function definition."""
    return bool(op.regions and op.regions[0].blocks) and get_signature(op) is not None


def find_enclosing_function(op: Operation) -> Operation | None:
    return next(filter(has_body, op.iter_ancestors()), None)


def drop_items[T](items: Iterable[T], positions: Collection[int]) -> list[T]:
    return [item for position, item in enumerate(items) if position not in positions]


def replace_item[T](items: Sequence[T], position: int, item: T) -> tuple[T, ...]:
    return (*items[:position], item, *items[position + 1 :])


def drop_operands(op: Operation, positions: Collection[int]) -> None:
    op.operands = drop_items(op.operands, positions)
    sizes = get_inherent(op, SEGMENTS)
    if isinstance(sizes, IntArray):
        groups = drop_items((group for group, size in enumerate(sizes.values) for _ in range(size)), positions)
        set_inherent(op, SEGMENTS, replace(sizes, values=tuple(map(groups.count, range(len(sizes.values))))))


def get_operand_group(op: Operation, group: int) -> range:
    """Return the positions of the operands in `group`, if it exists. A negative `group` counts from the end."""
    sizes = get_inherent(op, SEGMENTS)
    if not isinstance(sizes, IntArray) or not -len(sizes.values) <= group < len(sizes.values):
        return range(0)
    start = sum(sizes.values[:group])
    return range(start, start + sizes.values[group])


def append_call_operand(call: Operation, value: Value) -> None:
    call.operands.append(value)
    sizes = get_inherent(call, SEGMENTS)
    if isinstance(sizes, IntArray) and sizes.values:
        last = max((group for group, size in enumerate(sizes.values) if size), default=0)
        values = tuple(size + (group == last) for group, size in enumerate(sizes.values))
        set_inherent(call, SEGMENTS, replace(sizes, values=values))


def get_successor_operands(op: Operation, successor: int) -> range:
    """Return the positions of the operands that `op` forwards to `successor`. Successor operands come last."""
    start = len(op.operands) - sum(len(block.args) for block in op.successors[successor:])
    return range(start, start + len(op.successors[successor].args)) if start >= 0 else range(0)
