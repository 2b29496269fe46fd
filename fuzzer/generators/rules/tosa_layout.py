"""TOSA's data layout ops and shape values. Old releases use attributes instead of shape values."""

from collections.abc import Sequence

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.registry import rule
from fuzzer.generators.rules.tosa_float import pick_tosa_tensor
from fuzzer.generators.version_variants import versioned_rule
from fuzzer.ir.attributes import DenseAttr, IntArray, IntAttr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import I32, I64, INDEX, Shape, ShapedType, Type, get_tensor_type

_SHAPE_ARITHMETIC = "add_shape sub_shape mul_shape div_floor_shape div_ceil_shape mod_shape max_shape min_shape"


def draw_result_type(b: Builder, shape: Shape, element: Type) -> ShapedType:
    """Draw a tensor type of `shape` in which some extents may be dynamic, although they could be inferred."""
    return get_tensor_type(
        tuple(None if b.draw_bool(b.config.dynamic_rate) or (n or 0) >> 40 else n for n in shape), element
    )


def emit_const_shape(b: Builder, numbers: Sequence[int]) -> Value:
    values = DenseAttr.from_values([*numbers], get_tensor_type((len(numbers),), INDEX))
    return b.hide_value(b.emit("tosa.const_shape", (), Type(f"!tosa.shape<{len(numbers)}>"), values=values))


def emit_shape_op(b: Builder, old: bool, name: str, source: Value, result: Type, **lists: Sequence[int]) -> Operation:
    if old:
        return b.op(name, (source,), (result,), **{key: IntArray(tuple(numbers)) for key, numbers in lists.items()})
    return b.op(name, (source, *[emit_const_shape(b, numbers) for numbers in lists.values()]), (result,))


@versioned_rule(1)
def generate_slice(b: Builder, old: bool) -> None:
    source = pick_tosa_tensor(b, 1)
    for _ in range(b.draw_int(1, 2)):
        type = require_shaped(source)
        start = [b.draw(min(n or 3, 64)) for n in type.shape]
        size = [b.draw_int(1, min((n or 4) - offset, 64)) for n, offset in zip(type.shape, start, strict=True)]
        result = draw_result_type(b, tuple(size), type.element)
        if b.odd():
            b.pick((start, size))[b.draw(type.rank)] = b.pick((-1, -1, b.draw_number(Edge.POSITION)))
        source = emit_shape_op(b, old, "tosa.slice", source, result, start=start, size=size).result


@versioned_rule(0.7)
def generate_tile(b: Builder, old: bool) -> None:
    type = require_shaped(source := pick_tosa_tensor(b, 1))
    multiples = [b.pick((-1, 1 << 31, 1 << 62)) if b.odd() else b.pick((1, 1, 2, 3)) for _ in type.shape]
    shape = tuple(n * times if n and times > 0 else None for n, times in zip(type.shape, multiples, strict=True))
    emit_shape_op(b, old, "tosa.tile", source, draw_result_type(b, shape, type.element), multiples=multiples)


@versioned_rule(1)
def generate_reshape(b: Builder, old: bool) -> None:
    type = require_shaped(source := pick_tosa_tensor(b))
    extents = b.choices.shuffle([min(n, 1 << 32) if n else None for n in type.shape])
    while len(extents) > 1 and b.draw(2):
        left, right = extents.pop(), extents.pop()
        extents.append(left * right if left and right and left * right < 1 << 40 else None)
    extents = [n for n in extents if n != 1 or b.draw(2)] + [1] * b.pick((0, 0, 1, 2))
    inferred_axis = extents.index(None) if None in extents else b.draw(3 * len(extents) + 1)
    numbers = [-1 if index == inferred_axis else n or 2 for index, n in enumerate(extents)]
    emit_shape_op(b, old, "tosa.reshape", source, draw_result_type(b, tuple(extents), type.element), new_shape=numbers)


def emit_pad(b: Builder, old: bool, source: Value) -> Value:
    type = require_shaped(source)
    padding = [b.pick((-1, 1 << 31, 64)) if b.odd() else b.pick((0, 0, 1, 2)) for _ in range(2 * type.rank)]
    pairs = zip(type.shape, padding[::2], padding[1::2], strict=True)
    result = draw_result_type(b, tuple(n + x + y if n and min(x, y) >= 0 else None for n, x, y in pairs), type.element)
    if old:
        amounts = get_tensor_type((type.rank, 2), I64)
        return b.emit("tosa.pad", (source, b.emit_literal(DenseAttr.from_values(padding, amounts), amounts)), result)
    fill = get_tensor_type((1,), type.element)
    operands = (source, emit_const_shape(b, padding), b.value(fill) if b.draw(2) else b.constant(0, fill))
    return b.emit("tosa.pad", operands, result)


@versioned_rule(0.7)
def generate_pad(b: Builder, old: bool) -> None:
    emit_pad(b, old, pick_tosa_tensor(b, 1))


@versioned_rule(1)
def generate_transpose(b: Builder, old: bool) -> None:
    type = require_shaped(source := pick_tosa_tensor(b, 1))
    order = b.choices.shuffle(range(type.rank))
    result = draw_result_type(b, tuple(type.shape[axis] for axis in order), type.element)
    if old:
        perms = get_tensor_type((type.rank,), I32)
        b.emit("tosa.transpose", (source, b.emit_literal(DenseAttr.from_values(order, perms), perms)), result)
    else:
        b.emit("tosa.transpose", (source,), result, perms=IntArray(tuple(order), I32))


@rule(2, each="reduce_sum reduce_max reduce_min argmax reverse concat")
@rule(0.3, each="reduce_product", releases="new")
def generate_along_axis(b: Builder, name: str) -> None:
    type = require_shaped(source := pick_tosa_tensor(b, 1))
    axis, operands, element = b.draw(type.rank), [source], type.element
    extent = type.shape[axis]
    middle: Shape = (extent,) if name == "tosa.reverse" else (1,)
    if name == "tosa.argmax":
        middle, element = (), I32
    elif name == "tosa.concat":
        operands += b.get_values([type] * b.draw(3))
        middle = (extent and extent * len(operands),)
    shape = (*type.shape[:axis], *middle, *type.shape[axis + 1 :])
    result = type if name == "tosa.reverse" else draw_result_type(b, shape, element)
    b.emit(name, operands, result, axis=IntAttr(axis, I32))


@rule(0.5, releases="new")
def generate_computed_shape(b: Builder) -> None:
    source, rank = pick_tosa_tensor(b, 1), b.draw_int(1, 2)
    left = emit_const_shape(b, [b.draw_number(Edge.EXTENT) for _ in range(rank)])
    right = emit_const_shape(b, [b.draw_number(Edge.DIVISOR) for _ in range(rank)])
    if rank == 1 and b.draw(2):
        left = b.hide_value(
            b.emit("tosa.dim", (source,), left.type, axis=IntAttr(b.draw(require_shaped(source).rank), I32))
        )
    if b.draw(4) == 3:
        left = b.hide_value(b.emit(f"tosa.{b.pick(('exp2', 'log2_ceil', 'log2_floor'))}_shape", (left,), left.type))
    shape = b.hide_value(b.emit(f"tosa.{b.pick(_SHAPE_ARITHMETIC.split())}", (left, right), left.type))
    name = "tosa.tile" if require_shaped(source).rank == rank and b.draw(2) else "tosa.reshape"
    b.emit(name, (source, shape), get_tensor_type((None,) * rank, require_shaped(source).element))
