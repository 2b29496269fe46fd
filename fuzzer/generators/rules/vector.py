"""Vectors in registers."""

import math

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.edge_types import make_scalable
from fuzzer.generators.edges import Edge
from fuzzer.generators.registry import rule
from fuzzer.generators.rules.arith import emit_compare, pick_rhs
from fuzzer.generators.slices import draw_collapse, get_operands, get_statics, make_int_list
from fuzzer.ir.affine import AffineMap, Dim
from fuzzer.ir.attributes import ArrayAttr, IntArray, IntAttr, OpaqueAttr
from fuzzer.ir.core import Value
from fuzzer.ir.types import (
    I1,
    I8,
    I16,
    I32,
    I64,
    INDEX,
    FloatType,
    Shape,
    ShapedType,
    Type,
    get_shaped_type,
    get_vector_type,
)

_INTEGER_KINDS = ("add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor")
_FLOAT_KINDS = ("add", "mul", "minimumf", "maximumf", "minnumf", "maxnumf")
_CONTRACTIONS = (
    ("mk", "kn", "mn"),
    ("mk", "nk", "mn"),
    ("km", "kn", "nm"),
    ("mk", "k", "m"),
    ("k", "kn", "n"),
    ("k", "k", ""),
    ("bmk", "bkn", "bmn"),
    ("mk", "mk", ""),
    ("mk", "mk", "m"),
)


def get_lanes(value: Value) -> list[int]:
    return [extent or 1 for extent in require_shaped(value).shape]


def _pick_vector(b: Builder, min_rank: int = 0) -> Value:
    """Pick a vector that may be scalable."""
    if b.draw_bool(b.config.edge_type_rate):
        return b.value(make_scalable(b, b.draw_shaped_type("vector", max(min_rank, 1) + b.draw(2))))
    return b.shaped("vector", least=min_rank)


def _select_axes(type: ShapedType, axes: list[int]) -> ShapedType:
    """Return `type` with only `axes`, in that order."""
    scalable_axes = tuple(index for index, axis in enumerate(axes) if axis in type.scalable)
    return get_shaped_type("vector", tuple(type.shape[axis] for axis in axes), type.element, (), scalable_axes)


def _unwrap_0d(type: ShapedType) -> Type:
    return type if type.rank else type.element


def _draw_kind(b: Builder, element: Type) -> OpaqueAttr:
    floats = _FLOAT_KINDS[:4] if b.safe else _FLOAT_KINDS
    return OpaqueAttr(f"#vector.kind<{b.pick(floats if isinstance(element, FloatType) else _INTEGER_KINDS)}>")


def pick_mask(b: Builder, shape: Shape, scalable_axes: tuple[int, ...] = ()) -> Value:
    type, variant = get_shaped_type("vector", shape, I1, (), scalable_axes), b.draw(4)
    if variant < 2:
        extents = [extent or 1 for extent in shape or (1,)]
        bounds = [b.index(Edge.BOUND) if b.draw(3) == 2 else b.known(b.draw_int(-1, n + 1)) for n in extents]
        return b.emit("vector.create_mask", bounds, type)
    if variant == 2:
        return b.value(type)
    left = b.value(type.with_element(I32))
    return emit_compare(b, left, pick_rhs(b, left))


@rule(1, safe=True)
def generate_create_mask(b: Builder) -> None:
    value = _pick_vector(b)
    mask = pick_mask(b, require_shaped(value).shape, require_shaped(value).scalable)
    b.emit("arith.select", (mask, value, b.value(value.type)), value.type)


@rule(0.6, safe=True, releases="new")
def generate_constant_mask(b: Builder) -> None:
    type = b.draw_shaped_type("vector", None, I1)
    sizes = tuple(b.draw_int(1, extent or 1) if b.draw(8) else 0 for extent in type.shape or (1,))
    b.emit("vector.constant_mask", (), type, mask_dim_sizes=IntArray(sizes if all(sizes) else (0,) * len(sizes)))


@rule(2.5, safe=True)
def generate_broadcast(b: Builder) -> None:
    type = require_shaped(_pick_vector(b)) if b.draw(2) else b.draw_shaped_type("vector")
    tail = type.shape[b.draw(type.rank + 1) :]
    source = get_vector_type(tuple(1 if b.draw(4) == 3 else extent for extent in tail), type.element)
    b.emit("vector.broadcast", [b.value(type.element if type.scalable or b.draw(2) else source)], type)


def _draw_position(b: Builder, type: ShapedType) -> tuple[list[int | Value], Type]:
    """Return a position in `type`, and the type of the element or subvector at it."""
    depth = b.draw_int(1, type.rank) if type.rank else 0
    position = [b.position(n) if b.draw(4) == 3 else b.draw(n or 1) for n in type.shape[:depth]]
    return position, _unwrap_0d(_select_axes(type, [*range(depth, type.rank)]))


def _emit_extract(b: Builder, value: Value) -> Value:
    position, part = _draw_position(b, require_shaped(value))
    return b.emit("vector.extract", (value, *get_operands(position)), part, static_position=get_statics(position))


@rule(4, safe=True)
def generate_extract(b: Builder) -> None:
    part = _emit_extract(b, _pick_vector(b))
    if isinstance(part.type, ShapedType) and b.draw(2):
        _emit_extract(b, part)


@rule(3, safe=True)
def generate_insert(b: Builder) -> None:
    value = _pick_vector(b, min_rank=1)
    for _ in range(b.draw_int(1, 3)):
        position, part = _draw_position(b, require_shaped(value))
        operands = (b.value(part), value, *get_operands(position))
        value = b.emit("vector.insert", operands, value.type, static_position=get_statics(position))
    if b.draw(2):
        _emit_extract(b, value)


@rule(0.3, releases="new")
def generate_poison_position(b: Builder) -> None:
    value = b.shaped("vector", 1)
    element = b.emit("vector.extract", (value,), require_shaped(value).element, static_position=IntArray((-1,)))
    b.emit("vector.insert", (element, value), value.type, static_position=IntArray((-b.draw(2),)))


@rule(1, releases="old")
def generate_element_ops(b: Builder) -> None:
    value = b.shaped("vector", 1)
    element = b.emit("vector.extractelement", (value, b.position(get_lanes(value)[0])), require_shaped(value).element)
    b.emit("vector.insertelement", (element, b.emit("vector.splat", (element,), value.type), b.position(1)), value.type)


@rule(2, safe=True)
def generate_extract_strided_slice(b: Builder) -> None:
    value = b.shaped("vector", least=1)
    for _ in range(b.draw_int(1, 2)):
        extents = get_lanes(value)
        sizes = [b.draw_int(1, extent) for extent in extents[: b.draw_int(1, len(extents))]]
        offsets = make_int_list(b.draw(extent - size + 1) for extent, size in zip(extents, sizes, strict=False))
        type, strides = (
            require_shaped(value).with_shape((*sizes, *extents[len(sizes) :])),
            make_int_list([1] * len(sizes)),
        )
        props = {"offsets": offsets, "sizes": make_int_list(sizes), "strides": strides}
        value = b.emit("vector.extract_strided_slice", (value,), type, **props)


@rule(1.5, safe=True)
def generate_insert_strided_slice(b: Builder) -> None:
    dest = b.shaped("vector", least=1)
    extents = get_lanes(dest)
    sizes = [b.draw_int(1, extent) for extent in extents[b.draw(len(extents)) :]]
    padded = [1] * (len(extents) - len(sizes)) + sizes
    offsets = make_int_list(b.draw(extent - size + 1) for extent, size in zip(extents, padded, strict=True))
    operands = (b.value(require_shaped(dest).with_shape(tuple(sizes))), dest)
    b.emit("vector.insert_strided_slice", operands, dest.type, offsets=offsets, strides=make_int_list([1] * len(sizes)))


@rule(2, safe=True)
def generate_transpose(b: Builder) -> None:
    value = _pick_vector(b, min_rank=b.draw_int(1, 2))
    order = b.choices.shuffle(range(require_shaped(value).rank))
    b.emit("vector.transpose", (value,), _select_axes(require_shaped(value), order), permutation=IntArray(tuple(order)))


@rule(2, safe=True)
def generate_shape_cast(b: Builder) -> None:
    value = b.shaped("vector", least=1)
    type, variant = require_shaped(value), b.draw(3)
    shape = (1, *type.shape) if variant == 0 else (*type.shape, 1) if variant == 1 else draw_collapse(b, type.shape)[0]
    value = b.emit("vector.shape_cast", (value,), type.with_shape(shape or (1,)))
    if b.draw(3) == 2:
        b.emit("vector.shape_cast", (value,), type.with_shape((type.size,)))


@rule(1, safe=True)
def generate_bitcast(b: Builder) -> None:
    """Only between integer types, since the bits of a NaN are unspecified."""
    source, target = b.pick((I32, I8, I16, I64)), b.pick((I8, I32, I16, I64))
    *outer, last = b.draw_shape(b.draw_int(1, 2), static=True)
    bits = min(last or 1, 2) * max(source.width, target.width)
    outer = [min(extent or 1, 4) for extent in outer]
    value = b.value(get_vector_type((*outer, bits // source.width), source))
    b.emit("vector.bitcast", (value,), get_vector_type((*outer, bits // target.width), target))


def _emit_shuffle(b: Builder, *, dense: bool) -> None:
    left = b.shaped("vector", least=1)
    type = require_shaped(left)
    right = b.value(type if b.draw(2) else type.with_shape((b.draw_extent(), *type.shape[1:])))
    lane_count = get_lanes(left)[0] + get_lanes(right)[0]
    indices = [-1 if dense and b.odd() else b.draw(lane_count) for _ in range(b.draw_extent())]
    result = type.with_shape((len(indices), *type.shape[1:]))
    b.emit("vector.shuffle", (left, right), result, mask=IntArray(tuple(indices)) if dense else make_int_list(indices))


@rule(1.5, safe=True, releases="new")
def generate_shuffle(b: Builder) -> None:
    _emit_shuffle(b, dense=True)


@rule(1.5, releases="old")
def generate_shuffle_by_list(b: Builder) -> None:
    _emit_shuffle(b, dense=False)


@rule(1, safe=True)
def generate_interleave(b: Builder) -> None:
    left = _pick_vector(b, min_rank=1)
    type = require_shaped(left)
    result_type = type.with_shape((*type.shape[:-1], 2 * get_lanes(left)[-1]))
    if b.draw(2):
        b.emit("vector.interleave", (left, pick_rhs(b, left)), result_type)
    else:
        b.op("vector.deinterleave", [b.value(result_type)], (type, type))


@rule(1, safe=True)
def generate_from_elements(b: Builder) -> None:
    shape, element = b.pick(((2,), (1,), (), (2, 2), (3,), (4,))), require_shaped(b.shaped("vector")).element
    b.emit("vector.from_elements", b.get_values([element] * math.prod(shape)), get_vector_type(shape, element))


@rule(0.6, safe=True, releases="new")
def generate_to_elements(b: Builder) -> None:
    value = b.value(
        get_vector_type(b.pick(((2,), (1,), (2, 2), (3,))), b.draw_element("float" if b.draw(2) else "int"))
    )
    elements = b.op(
        "vector.to_elements", (value,), [require_shaped(value).element] * math.prod(get_lanes(value))
    ).results
    if b.draw(2):
        b.emit("vector.from_elements", b.choices.shuffle(elements), value.type)


@rule(0.6, safe=True)
def generate_step(b: Builder) -> None:
    steps = b.emit("vector.step", (), get_vector_type((b.draw_extent(),), INDEX))
    if b.draw(2):
        emit_compare(b, *b.choices.shuffle((steps, b.constant(b.draw_int(-1, 6), steps.type))))


@rule(0.2)
def generate_vscale(b: Builder) -> None:
    b.emit("arith.muli", (b.emit("vector.vscale", (), INDEX), b.index(Edge.DIVISOR)), INDEX)


@rule(0.5, safe=True)
def generate_fma(b: Builder) -> None:
    value = b.shaped("vector", family="float")
    b.emit("vector.fma", (value, pick_rhs(b, value), pick_rhs(b, value)), value.type)


def mask_last_op(b: Builder, shape: Shape) -> None:
    """Move the last op into a `vector.mask`."""
    op = b.block.ops.pop()
    del b.locals[len(b.locals) - len(op.results) :]
    mask = pick_mask(b, shape)
    with b.region() as body:
        body.append(op)
        b.op("vector.yield", op.results)
    b.op("vector.mask", (mask,), [result.type for result in op.results], [body])


@rule(2, safe=True)
def generate_reduction(b: Builder) -> None:
    value = b.shaped("vector", 1)
    element = require_shaped(value).element
    accumulator = b.get_values([element] * b.draw(2))
    b.emit("vector.reduction", (value, *accumulator), element, kind=_draw_kind(b, element))
    if accumulator and b.draw(3) == 2:
        mask_last_op(b, require_shaped(value).shape)


def _emit_multi_reduction(b: Builder, *, dense: bool) -> None:
    value = b.shaped("vector", least=1)
    type = require_shaped(value)
    dropped = tuple(axis for axis in range(type.rank) if b.draw(2)) or (() if b.odd() else (0,))
    result = _unwrap_0d(_select_axes(type, [axis for axis in range(type.rank) if axis not in dropped]))
    axes, kind = IntArray(dropped) if dense else make_int_list(dropped), _draw_kind(b, type.element)
    b.emit("vector.multi_reduction", (value, b.value(result)), result, kind=kind, reduction_dims=axes)
    if b.draw(4) == 3:
        mask_last_op(b, type.shape)


@rule(2, safe=True, releases="new")
def generate_multi_reduction(b: Builder) -> None:
    _emit_multi_reduction(b, dense=True)


@rule(2, releases="old")
def generate_multi_reduction_by_list(b: Builder) -> None:
    _emit_multi_reduction(b, dense=False)


@rule(0.7, safe=True)
def generate_scan(b: Builder) -> None:
    value = b.shaped("vector", least=1)
    type = require_shaped(value)
    axis = b.draw(type.rank)
    initial = b.value(_select_axes(type, [other for other in range(type.rank) if other != axis]))
    props = {"inclusive": IntAttr(b.draw(2), I1), "reduction_dim": IntAttr(axis)}
    b.op("vector.scan", (value, initial), (type, initial.type), kind=_draw_kind(b, type.element), **props)


@rule(1, safe=True)
def generate_outerproduct(b: Builder) -> None:
    left = b.shaped("vector", 1)
    element = require_shaped(left).element
    columns = (b.draw_extent(),) * b.pick((1, 1, 0))
    result = get_vector_type((*get_lanes(left), *columns), element)
    operands = (left, *b.get_values([_unwrap_0d(get_vector_type(columns, element)), *[result] * b.draw(2)]))
    b.emit("vector.outerproduct", operands, result, kind=_draw_kind(b, element))


@rule(2, safe=True)
def generate_contract(b: Builder) -> None:
    subscripts = b.pick(_CONTRACTIONS)
    extents = {letter: min(b.draw_extent(), 3) if b.draw(4) else 1 for letter in "".join(subscripts)}
    loops, element = [*extents], b.draw_element()
    element = I32 if element in (INDEX, "i0") else element
    types = [
        _unwrap_0d(get_vector_type(tuple(extents[letter] for letter in subscript), element)) for subscript in subscripts
    ]
    maps = tuple(AffineMap(len(loops), 0, tuple(map(Dim, map(loops.index, subscript)))) for subscript in subscripts)
    kinds = ["parallel" if letter in subscripts[2] else "reduction" for letter in loops]
    iterators = ArrayAttr(tuple(OpaqueAttr(f"#vector.iterator_type<{kind}>") for kind in kinds))
    operands = b.get_values(types)
    kind = _draw_kind(b, element) if b.draw(4) == 3 else OpaqueAttr("#vector.kind<add>")
    b.emit("vector.contract", operands, types[2], indexing_maps=ArrayAttr(maps), iterator_types=iterators, kind=kind)
    if b.draw(6) == 5:
        mask_last_op(b, tuple(extents.values()))


@rule(0.4)
def generate_print(b: Builder) -> None:
    value = _pick_vector(b) if b.draw(2) else b.scalar()
    b.op("vector.print", [value], punctuation=OpaqueAttr("#vector.punctuation<newline>"))
