"""Applies a function to types and attributes, including nested ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from fuzzer.ir import types
from fuzzer.ir.attributes import ArrayAttr, Attribute, DenseAttr, DictAttr, FloatAttr, IntAttr, OpaqueAttr
from fuzzer.ir.core import Operation
from fuzzer.ir.literals import is_int_in_range
from fuzzer.ir.types import FloatType, FunctionType, ShapedType, Type
from reducers.editing import conventions
from reducers.editing.dense import get_byte_size, get_first_element, truncate_elements
from reducers.editing.working_copy import WorkingCopy


def iter_leaves(op: Operation) -> Iterator[Attribute]:
    """Yield the attributes of `op`, with arrays and dictionaries flattened."""
    pending = list(conventions.get_attributes(op).values())
    for attribute in pending:
        if isinstance(attribute, ArrayAttr):
            pending.extend(attribute.items)
        elif isinstance(attribute, DictAttr):
            pending.extend(value for _, value in attribute.entries)
        else:
            yield attribute


def rewrite_leaves(op: Operation, rewrite: Callable[[Attribute], Attribute]) -> None:
    """Operand segment sizes describe the structure of `op`, and are not rewritten."""

    def visit_attribute(attribute: Attribute) -> Attribute:
        if isinstance(attribute, ArrayAttr):
            return ArrayAttr(tuple(map(visit_attribute, attribute.items)))
        if isinstance(attribute, DictAttr):
            return DictAttr(tuple((name, visit_attribute(value)) for name, value in attribute.entries))
        return rewrite(attribute)

    for attributes in (op.props, op.attrs):
        attributes.update(
            {name: visit_attribute(value) for name, value in attributes.items() if name != conventions.SEGMENTS}
        )


def collect_types(ops: Sequence[Operation]) -> list[Type]:
    """Return the types of values and globals, and their element types, the longest first."""
    used_types = {value.type for op in ops for value in conventions.get_defined_values(op)}
    for leaf in (leaf for op in ops for leaf in iter_leaves(op) if isinstance(leaf, Type)):
        # A function declaration has no values of its types.
        used_types.update((*leaf.inputs, *leaf.results) if isinstance(leaf, FunctionType) else [])
        used_types.update([leaf] if isinstance(leaf, ShapedType) else [])
    used_types.update([types.get_element_type(type) for type in used_types])
    return sorted(used_types, key=lambda type: (-len(type), type))


def convert_types(working_copy: WorkingCopy, convert: Callable[[Type], Type]) -> None:
    """Apply `convert` to every type, nested types included, and convert constants to their new types.

    A cast or an extraction whose result now has the scalar type of its operand is replaced by the operand.
    """

    def visit_type(type: Type) -> Type:
        if isinstance(type, FunctionType):
            return types.get_function_type(tuple(map(visit_type, type.inputs)), tuple(map(visit_type, type.results)))
        return convert(type.with_element(visit_type(type.element)) if isinstance(type, ShapedType) else type)

    def convert_attribute(attribute: Attribute) -> Attribute:
        if isinstance(attribute, Type):
            return visit_type(attribute)
        if not isinstance(attribute, IntAttr | FloatAttr | DenseAttr | OpaqueAttr) or attribute.type is None:
            return attribute
        new = visit_type(attribute.type)
        return attribute if new == attribute.type else _convert_constant(working_copy, attribute, new)

    ops = working_copy.module.walk()
    conversions = [op for op in ops if _is_conversion(op)]
    for op in ops:
        for value in conventions.get_defined_values(op):
            value.type = visit_type(value.type)
        # The op fixes the type of an integer property other than `value`, such as a predicate.
        fixed = {name: value for name, value in op.props.items() if isinstance(value, IntAttr) and name != "value"}
        rewrite_leaves(op, convert_attribute)
        op.props.update(fixed)
    forward_operands(
        working_copy, (op for op in conversions if not _is_conversion(op) and conventions.is_scalar(op.result.type))
    )


def _is_conversion(op: Operation) -> bool:
    return bool(op.operands) and len(op.results) == 1 and not op.regions and op.operands[0].type != op.result.type


def forward_operands(working_copy: WorkingCopy, ops: Iterable[Operation]) -> None:
    for op in ops:
        working_copy.replace(op.result, op.operands[0])
        working_copy.splice(op)


def _convert_constant(
    working_copy: WorkingCopy, old: IntAttr | FloatAttr | DenseAttr | OpaqueAttr, type: Type
) -> Attribute:
    if isinstance(old, OpaqueAttr):
        if isinstance(type, ShapedType) and type.size is not None and (size := get_byte_size(type.element)):
            working_copy.resources = working_copy.resources.truncate_blob(old.text, type.size * size)
        return replace(old, type=type)
    if isinstance(old, DenseAttr) and isinstance(type, ShapedType) and type.size is not None:
        return truncate_elements(old, type.size, type)
    if isinstance(old, DenseAttr) and type == old.type.element and (first := get_first_element(old)):
        return first
    if isinstance(old, IntAttr) and is_int_in_range(old.value, type):
        return IntAttr(old.value, type)
    if isinstance(old, FloatAttr) and isinstance(type, FloatType) and not old.literal.startswith("0x"):
        return FloatAttr(old.literal, type)
    return conventions.create_literal(1, type) or old
