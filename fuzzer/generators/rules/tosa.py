"""The integer core of TOSA. Signed overflow is undefined there, so safe mode gives arithmetic small operands."""

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators import edges
from fuzzer.generators.builder import Builder
from fuzzer.generators.registry import rule
from fuzzer.generators.rules.tensor import pick_concat_operands
from fuzzer.generators.rules.tosa_layout import emit_const_shape
from fuzzer.generators.slices import draw_collapse, draw_expansion
from fuzzer.ir.attributes import DenseAttr, IntArray, IntAttr
from fuzzer.ir.core import Value
from fuzzer.ir.types import I1, I8, I16, I32, IntegerType, Shape, ShapedType, get_tensor_type

_ELEMENTS = (I32, I8, I16)


def _pick_tensor(b: Builder, *elements: IntegerType, min_rank: int = 0) -> Value:
    """Pick a tensor with one of `elements`. It is never empty, since TOSA has no empty tensors."""

    def is_usable(type: ShapedType) -> bool:
        is_small = all(extent is None or 0 < extent < 1024 for extent in type.shape)
        return is_small and type.element in (elements or _ELEMENTS) and type.rank >= min_rank and not type.extra

    if existing := b.pick_recent([value for value in b.find_values("tensor int") if is_usable(require_shaped(value))]):
        return existing
    shape = tuple(n if n is None else min(n or 1, 16) for n in b.draw_shape(min_rank + b.draw(2) if min_rank else None))
    return b.value(get_tensor_type(shape, b.pick(elements or _ELEMENTS)))


def _draw_broadcastable(b: Builder, value: Value) -> ShapedType:
    type = require_shaped(value)
    return type if b.draw(3) < 2 else type.with_shape(tuple(1 if b.draw(2) else n for n in type.shape))


def _clamp_to_16_bits(b: Builder, value: Value) -> Value:
    """Only in safe mode; otherwise return `value`."""
    if not b.safe:
        return value
    low, high = (
        b.constant(n, require_shaped(value).with_shape((1,) * require_shaped(value).rank)) for n in (-32768, 32767)
    )
    return b.emit("tosa.minimum", (b.emit("tosa.maximum", (value, low), value.type), high), value.type)


def _pick_bounded(b: Builder, type: ShapedType, low: int, high: int, *, excluded: tuple[int, ...] = ()) -> Value:
    """Return a constant with elements in [low, high], or in unconstrained mode sometimes any value."""
    if type.size is None or (not b.safe and b.draw(2)):
        return b.value(type)
    allowed = [n for n in (low, high, 0, 1, -1, 2, 3, 7, -5) if low <= n <= high and n not in excluded]
    count = type.size if type.size <= 64 and b.draw(2) else 1
    return b.emit_literal(DenseAttr.from_values([b.pick(allowed) for _ in range(count)], type), type)


def _pick_operands(b: Builder, *elements: IntegerType) -> tuple[Value, Value, ShapedType]:
    left = _pick_tensor(b, *elements)
    right = b.value(_draw_broadcastable(b, left))
    return (left, right, require_shaped(left)) if b.draw(2) else (right, left, require_shaped(left))


@rule(2.5, safe=True, each="bitwise_and bitwise_or bitwise_xor maximum minimum")
def generate_total(b: Builder, name: str) -> None:
    *operands, type = _pick_operands(b, *((I32,) if name.endswith("mum") else ()))
    b.emit(name, operands, type)


@rule(1.5, safe=True, each="add sub")
def generate_additive(b: Builder, name: str) -> None:
    left = _clamp_to_16_bits(b, _pick_tensor(b, I32))
    b.emit(name, b.choices.shuffle((left, _pick_bounded(b, _draw_broadcastable(b, left), -(2**30), 2**30))), left.type)


@rule(1, safe=True, releases="new")
def generate_mul(b: Builder) -> None:
    left = _clamp_to_16_bits(b, _pick_tensor(b, I32))
    right = _pick_bounded(b, _draw_broadcastable(b, left), -32767, 32767)
    b.emit("tosa.mul", (left, right, b.constant(b.pick((0, 0, 1, 7, 31)), get_tensor_type((1,), I8))), left.type)


@rule(0.8, safe=True, releases="new")
def generate_intdiv(b: Builder) -> None:
    left = _pick_tensor(b, I32)
    divisor = _pick_bounded(b, _draw_broadcastable(b, left), -(2**31), 2**31 - 1, excluded=(0, -1) * b.safe)
    b.emit("tosa.intdiv", (left, divisor), left.type)


@rule(1.5, releases="old")
def generate_mul_and_int_div(b: Builder) -> None:
    *operands, type = _pick_operands(b, I32)
    if b.draw(2):
        b.emit("tosa.int_div", operands, type)
    else:
        b.emit("tosa.mul", operands, type, shift=IntAttr(b.pick((0, 1, 31, 63)), I8))


@rule(1.2, safe=True, each="logical_left_shift logical_right_shift arithmetic_right_shift")
def generate_shift(b: Builder, name: str) -> None:
    value = _pick_tensor(b)
    amount = _pick_bounded(b, _draw_broadcastable(b, value), 0, int(require_shaped(value).element[1:]) - 1)
    op = b.op(name, (value, amount), (value.type,))
    if name == "tosa.arithmetic_right_shift":
        op.props["round"] = IntAttr(b.draw(2), I1)


@rule(1.2, safe=True, each="equal greater greater_equal")
def generate_comparison(b: Builder, name: str) -> None:
    *operands, type = _pick_operands(b, I32)
    b.emit(name, operands, type.with_element(I1))


@rule(1, safe=True, each="logical_and logical_or logical_xor logical_not")
def generate_logical(b: Builder, name: str) -> None:
    *operands, type = _pick_operands(b, I1)
    b.emit(name, [b.value(type)] if name == "tosa.logical_not" else operands, type)


@rule(1.2, safe=True, each="abs clz bitwise_not identity")
def generate_unary(b: Builder, name: str) -> None:
    value = _clamp_to_16_bits(b, _pick_tensor(b, I32)) if name == "tosa.abs" else _pick_tensor(b, I32)
    for _ in range(b.draw_int(1, 2)):
        value = b.emit(name, (value,), value.type)


@rule(0.5, safe=True, releases="new")
def generate_negate(b: Builder) -> None:
    value = _pick_tensor(b, I8) if b.draw(2) else _clamp_to_16_bits(b, _pick_tensor(b, I32))
    element = require_shaped(value).element
    for _ in range(b.draw_int(1, 2)):
        zeros = [
            b.constant(b.pick((0, 0, 5, -128, 127)) * (element == I8), get_tensor_type((1,), element)) for _ in range(2)
        ]
        value = b.emit("tosa.negate", (value, *zeros), value.type)


@rule(1, safe=True)
def generate_select(b: Builder) -> None:
    left, right, type = _pick_operands(b)
    b.emit(
        "tosa.select",
        (b.value(b.pick((require_shaped(left), require_shaped(right))).with_element(I1)), left, right),
        type,
    )


@rule(2, safe=True)
def generate_cast(b: Builder) -> None:
    value = _pick_tensor(b, *_ELEMENTS, I1)
    for _ in range(b.draw_int(1, 2)):
        value = b.emit("tosa.cast", (value,), require_shaped(value).with_element(b.pick((*_ELEMENTS, I1))))


@rule(1, safe=True, releases="new")
def generate_clamp(b: Builder) -> None:
    element = b.pick((I8, I16))
    value = _pick_tensor(b, element)
    for _ in range(b.draw_int(1, 2)):
        low, high = sorted(edges.draw_integer(b.choices, element) for _ in range(2))
        limits = {"min_val": IntAttr(low, element), "max_val": IntAttr(high, element)}
        value = b.emit("tosa.clamp", (value,), value.type, **limits)


@rule(0.7, safe=True, releases="new")
def generate_const(b: Builder) -> None:
    type = get_tensor_type(tuple(min(n or 1, 16) for n in b.draw_shape()), b.pick((*_ELEMENTS, I1)))
    b.emit("tosa.const", (), type, values=edges.draw_dense(b.choices, type))


@rule(0.3, safe=True)
def generate_table(b: Builder) -> None:
    value, entries = _pick_tensor(b, I8), get_tensor_type((256,), I8)
    contents = DenseAttr.from_values([edges.wrap_integer(n * 37, 8) for n in range(256)], entries)
    b.emit("tosa.table", (value, b.emit_literal(contents, entries)), value.type)


def _draw_axis(b: Builder, value: Value) -> tuple[IntAttr, Shape, Shape]:
    """Return an axis of `value`, and the extents before and after it."""
    shape = require_shaped(value).shape
    axis = b.draw(len(shape))
    return IntAttr(axis, I32), shape[:axis], shape[axis + 1 :]


@rule(2, safe=True, each="reduce_sum reduce_max reduce_min reduce_all reduce_any")
def generate_reduction(b: Builder, name: str) -> None:
    elements = (I1,) if name.endswith(("all", "any")) else (I32,) if name.endswith("sum") else ()
    value = _pick_tensor(b, *elements, min_rank=1)
    value = _clamp_to_16_bits(b, value) if name.endswith("sum") else value
    axis, before, after = _draw_axis(b, value)
    b.emit(name, (value,), require_shaped(value).with_shape((*before, 1, *after)), axis=axis)


@rule(0.5, safe=True)
def generate_argmax(b: Builder) -> None:
    value = _pick_tensor(b, I8, I16, min_rank=1)
    axis, before, after = _draw_axis(b, value)
    b.emit("tosa.argmax", (value,), get_tensor_type((*before, *after), I32), axis=axis)


@rule(0.7, safe=True)
def generate_reverse(b: Builder) -> None:
    value = _pick_tensor(b, min_rank=1)
    b.emit("tosa.reverse", (value,), value.type, axis=_draw_axis(b, value)[0])


def _pick_static_tensor(b: Builder) -> Value:
    value = _pick_tensor(b, min_rank=1)
    type = require_shaped(value)
    return b.value(type.with_shape(tuple(extent or 2 for extent in type.shape))) if None in type.shape else value


@rule(0.8, safe=True)
def generate_concat(b: Builder) -> None:
    first = _pick_static_tensor(b)
    axis = _draw_axis(b, first)[0]
    parts, type = pick_concat_operands(b, first, axis.value)
    if all(0 not in require_shaped(part).shape for part in parts):
        b.emit("tosa.concat", parts, type, axis=axis)


@rule(4, safe=True, releases="new", each="reshape transpose slice tile pad")
def generate_layout(b: Builder, name: str) -> None:
    value = _pick_static_tensor(b)
    for _ in range(b.draw_int(1, 2)):
        type = require_shaped(value)
        extents = [extent or 1 for extent in type.shape]
        props = {}
        if name == "tosa.reshape":
            shape = [extent or 1 for extent in b.pick((draw_collapse, draw_expansion))(b, type.shape)[0] or (1,)]
            operands = [emit_const_shape(b, shape)]
        elif name == "tosa.transpose":
            order = b.choices.shuffle(range(type.rank))
            shape, operands, props = [extents[axis] for axis in order], [], {"perms": IntArray(tuple(order), I32)}
        elif name == "tosa.slice":
            shape = [b.draw_int(1, extent) for extent in extents]
            starts = [b.draw(extent - size + 1) for extent, size in zip(extents, shape, strict=True)]
            operands = [emit_const_shape(b, starts), emit_const_shape(b, shape)]
        elif name == "tosa.tile":
            multiples = [b.pick((1, 2)) if (type.size or 1) < 24 else 1 for _ in extents]
            shape, operands = [n * m for n, m in zip(extents, multiples, strict=True)], [emit_const_shape(b, multiples)]
        else:
            padding = [b.pick((0, 1, 0, 2)) if (type.size or 1) < 24 else 0 for _ in range(2 * type.rank)]
            shape = [extent + sum(padding[2 * axis : 2 * axis + 2]) for axis, extent in enumerate(extents)]
            operands = [emit_const_shape(b, padding), b.value(type.with_shape((1,)))]
        value = b.emit(name, (value, *operands), type.with_shape(tuple(shape)), **props)


@rule(0.6, safe=True, releases="new")
def generate_matmul(b: Builder) -> None:
    batch, rows, inner, columns = b.draw_int(1, 2), *(min(b.draw_extent(), 3) for _ in range(3))
    operands = b.get_values([get_tensor_type((batch, rows, inner), I8), get_tensor_type((batch, inner, columns), I8)])
    zeros = [b.constant(b.pick((0, 0, 3, -128)), get_tensor_type((1,), I8)) for _ in range(2)]
    b.emit("tosa.matmul", operands + zeros, get_tensor_type((batch, rows, columns), I32))


@rule(0.5, safe=True)
def generate_gather(b: Builder) -> None:
    batch, rows, index_count, columns = b.draw_int(1, 2), b.draw_extent(), b.draw_extent(), b.draw_int(1, 2)
    table = b.value(get_tensor_type((batch, rows, columns), element := b.pick(_ELEMENTS)))
    operands = (table, _pick_bounded(b, get_tensor_type((batch, index_count), I32), 0, rows - 1))
    b.emit("tosa.gather", operands, get_tensor_type((batch, index_count, columns), element))
