"""Terminator operands. In safe mode, every unused value is merged into them, which makes it observable."""

from collections.abc import Sequence

from fuzzer.dialects.arith import FLOAT_PREDICATES
from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators.base_builder import classify_type
from fuzzer.generators.builder import Builder
from fuzzer.generators.loop_nests import ElementAccess, build_loop_nest
from fuzzer.ir.affine import make_identity_map
from fuzzer.ir.attributes import IntArray, IntAttr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import (
    F64,
    I1,
    I64,
    INDEX,
    FloatType,
    IntegerType,
    ShapedType,
    Type,
    get_element_type,
    get_memref_type,
)

_LESS_THAN = IntAttr(FLOAT_PREDICATES.index("olt"))


def with_element(type: Type, element: Type) -> Type:
    """Return `type` with its element type replaced, or `element` if `type` is a scalar."""
    return type.with_element(element) if isinstance(type, ShapedType) else element


def emit_cast(b: Builder, value: Value, element: Type) -> Value:
    """Convert `value` to the integer or float element type `element`, without producing poison."""
    source = get_element_type(value.type)
    if source == element:
        return value
    assert isinstance(source, IntegerType | FloatType) and isinstance(element, IntegerType | FloatType)
    if isinstance(source, FloatType) and isinstance(element, IntegerType):
        operands = (value, b.constant(1, value.type))
        return emit_cast(b, b.emit("arith.cmpf", operands, with_element(value.type, I1), predicate=_LESS_THAN), element)
    if isinstance(source, FloatType):
        if source.width == element.width:
            return emit_cast(b, emit_cast(b, value, F64), element)
        name = "arith.extf" if source.width < element.width else "arith.truncf"
    elif isinstance(element, FloatType):
        name, value = "arith.sitofp", emit_cast(b, value, I64) if source == INDEX else value
    elif INDEX in (source, element):
        name = "arith.index_cast"
    else:
        name = "arith.extsi" if source.width < element.width else "arith.trunci"
    return b.emit(name, (value,), with_element(value.type, element))


def combine_values(b: Builder, left: Value, right: Value) -> Value:
    """Emit a value of the type of `left` that depends on both operands."""
    element = get_element_type(left.type)
    is_float = isinstance(element, FloatType)
    names = ("arith.addf", "arith.subf") if is_float else ("arith.addi", "arith.xori", "arith.subi")
    return b.emit(b.pick(names), (left, emit_cast(b, right, element)), left.type)


def _find_unused(b: Builder, values: Sequence[Value]) -> list[Value]:
    unused = [value for value in values if value not in b.used and value.owner is not b.scope.entry]
    return [value for value in unused if not (b.safe and value.type.startswith("memref"))]


def _extract_scalar(b: Builder, value: Value) -> Value:
    if not isinstance(value.type, ShapedType):
        return value
    kind, element = value.type.kind, value.type.element
    if kind == "vector":
        position = IntArray(tuple(b.draw(extent or 1) for extent in value.type.shape))
        return b.emit("vector.extract", (value,), element, static_position=position)
    return b.emit("tensor.extract" if kind == "tensor" else "memref.load", (value, *b.pick_indices(value)), element)


def pick_yields(b: Builder, types: Sequence[Type]) -> list[Value]:
    """Pick operands of `types` for the terminator of the current scope."""
    unused = _find_unused(b, b.locals[b.locals_start :])
    values = []
    for type in types:
        matching = [value for value in unused if value.type == type and value not in b.views]
        if matching and not b.odd():
            unused.remove(matching[-1])
            values.append(matching[-1])
        else:
            values.append(b.value(type))
    if b.safe:
        unused += [value for value in b.locals[b.locals_start :] if value in b.local_buffers]
        # A value of a dialect's own type cannot be merged with arith ops.
        unused = [value for value in unused if isinstance(get_element_type(value.type), IntegerType | FloatType)]
        _merge_scalars(b, [_extract_scalar(b, value) for value in unused], values)
    b.used.update(values)
    return values


def _merge_scalars(b: Builder, scalars: list[Value], values: list[Value]) -> None:
    indices = [index for index, value in enumerate(values) if classify_type(value.type) in ("int", "float")]
    if indices:
        for scalar in scalars:
            category = classify_type(scalar.type)
            index = next((index for index in indices if classify_type(values[index].type) == category), indices[0])
            values[index] = combine_values(b, values[index], scalar)
    elif scalars:
        buffer = b.scope.entry.add_arg(get_memref_type((), scalars[-1].type))
        access = ElementAccess((), make_identity_map(0) if b.dims else None)
        total = access.load(b, buffer)
        for scalar in scalars:
            total = combine_values(b, total, scalar)
        access.store(b, total, buffer)


def finish(b: Builder, terminator: str, types: Sequence[Type] = ()) -> Operation:
    return b.op(terminator, pick_yields(b, types))


def pick_returns(b: Builder) -> list[Value]:
    """Pick a function's return values. In safe mode, local buffers are first copied to where the caller sees them."""
    if not b.safe:
        unused = _find_unused(b, b.locals)
        variant = b.draw(8)
        return unused if variant < 5 else unused[-1:] if variant < 7 else b.pick_values()
    all_values = b.scope.values + b.locals
    values = b.scope.results + [_cast_to_static(b, value) for value in _find_unused(b, all_values)]
    for buffer in all_values:
        if buffer in b.local_buffers:
            with build_loop_nest(b, require_shaped(buffer).shape) as access:
                value = access.load(b, buffer)
                if access.operands:
                    access.store(b, value, b.scope.entry.add_arg(buffer.type))
                else:
                    values.append(value)
    return values


def _cast_to_static(b: Builder, value: Value) -> Value:
    if value not in b.views:
        return value
    return b.emit("tensor.cast", (value,), require_shaped(value).with_shape(b.views[value]))
