"""Tensors: elements, slices, reshapes, and updates that test in-place bufferization."""

import math

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators import slices
from fuzzer.generators.builder import Builder
from fuzzer.generators.edge_types import draw_edge_container
from fuzzer.generators.edges import Edge
from fuzzer.generators.loop_nests import enter_loop
from fuzzer.generators.operand_sources import draw_initializer
from fuzzer.generators.registry import rule
from fuzzer.generators.results import combine_values, emit_cast, finish
from fuzzer.generators.rules.memref_views import emit_expand_shape
from fuzzer.generators.slices import Slice, draw_kept_axes, draw_slice, get_operands, get_shape, get_statics
from fuzzer.ir.attributes import UNIT, DenseAttr, IntArray, IntAttr
from fuzzer.ir.core import Value
from fuzzer.ir.types import I32, I64, INDEX, Shape, ShapedType, get_integer_type, get_tensor_type


def pick_small_tensor(b: Builder, min_rank: int = 0) -> Value:
    """Pick a tensor without huge extents, so that sums and products of extents do not overflow."""
    value = b.shaped("tensor", least=min_rank)
    type = require_shaped(value)
    if type.extra or any(extent and extent > 1024 for extent in type.shape):
        return b.value(get_tensor_type(tuple(n and min(n, 16) for n in type.shape), type.element))
    return value


def record_extents(b: Builder, value: Value, extents: Shape) -> Value:
    """In safe mode, record the run-time `extents` of a dynamically shaped tensor."""
    if b.safe and None in require_shaped(value).shape:
        b.views[value] = extents
    return value


def emit_empty(b: Builder, type: ShapedType) -> Value:
    """Emit a destination tensor, which is unavailable to other rules because it is uninitialized."""
    return b.hide_value(b.emit("tensor.empty", b.pick_sizes(type), type))


def _emit_extract(b: Builder, value: Value) -> Value:
    return b.emit("tensor.extract", (value, *b.pick_indices(value)), require_shaped(value).element)


def _emit_insert(b: Builder, element: Value, value: Value) -> Value:
    result = b.emit("tensor.insert", (element, value, *b.pick_indices(value)), value.type)
    return record_extents(b, result, b.get_extents(value))


@rule(3, safe=True)
def generate_extract(b: Builder) -> None:
    _emit_extract(b, b.pick_indexable("tensor"))


@rule(1, safe=True)
def generate_table_lookup(b: Builder) -> None:
    type = get_tensor_type(b.draw_shape(static=True), b.draw_element())
    table = b.emit_literal(draw_initializer(b, type), type)
    b.emit("tensor.extract", (table, *(b.known(b.draw_boundary_index(extent)) for extent in type.shape)), type.element)


@rule(3, safe=True)
def generate_insert(b: Builder) -> None:
    """Often the old value is read afterwards, so that the update must not be made in place."""
    old = b.pick_indexable("tensor")
    new = _emit_insert(b, b.value(require_shaped(old).element), old)
    if b.draw(2):
        _emit_extract(b, b.pick((old, new)))


def _extract_slice(b: Builder, value: Value, slice: Slice, kept: list[int]) -> Value:
    shape = get_shape(slice.sizes)
    type = get_tensor_type(tuple(shape[axis] for axis in kept), require_shaped(value).element)
    part = b.grouped("tensor.extract_slice", ((value,), *slice.groups), (type,), **slice.props).result
    return record_extents(b, part, tuple(slice.extents[axis] for axis in kept))


def _insert_slice(b: Builder, part: Value, dest: Value, slice: Slice) -> Value:
    return b.grouped("tensor.insert_slice", ((part,), (dest,), *slice.groups), (dest.type,), **slice.props).result


@rule(3, safe=True)
def generate_extract_slice(b: Builder) -> None:
    value = b.pick_indexable("tensor")
    for _ in range(b.pick((1, 1, 2))):
        slice = draw_slice(b, b.get_extents(value))
        value = _extract_slice(b, value, slice, draw_kept_axes(b, get_shape(slice.sizes)))


@rule(3, safe=True)
def generate_insert_slice(b: Builder) -> None:
    dest = b.shaped("tensor")
    type = require_shaped(dest)
    for _ in range(b.pick((1, 1, 2))):
        slice = draw_slice(b, type.shape, dynamic_rate=0 if b.safe else 0.15)
        shape = get_shape(slice.sizes)
        kept = draw_kept_axes(b, shape)
        part, sizes = get_tensor_type(tuple(shape[axis] for axis in kept), type.element), get_operands(slice.sizes)
        source = b.emit("tensor.empty", sizes, part) if sizes and b.draw(2) else b.value(part)
        dest = _insert_slice(b, source, dest, slice)
    if b.draw(3) == 2:
        _extract_slice(b, dest, slice, kept)


def _update_slice(b: Builder, dest: Value) -> Value:
    slice = draw_slice(b, require_shaped(dest).shape)
    part = _extract_slice(b, dest, slice, draw_kept_axes(b, get_shape(slice.sizes)))
    if b.draw(4) < 3:
        part = _emit_insert(b, combine_values(b, _emit_extract(b, b.pick((part, dest))), b.scalar()), part)
    if b.draw(3) == 2:  # Insert at other offsets, which may overlap the source slice.
        slice = Slice([0] * len(slice.sizes), slice.sizes, slice.strides, slice.extents)
    return _insert_slice(b, part, dest if b.draw(4) < 3 else b.value(dest.type), slice)


@rule(2, safe=True)
def generate_update_slice(b: Builder) -> None:
    old = b.shaped("tensor", least=1)
    _update_slice(b, old)
    if b.draw(2):
        _emit_extract(b, old)


@rule(2, safe=True)
def generate_update_in_loop(b: Builder) -> None:
    """The body may also read the tensor as it was before the loop, or swap two."""
    first, count = b.shaped("tensor", least=1), b.draw_trip_count()
    initial = [first, *b.get_values([first.type] * b.draw(2))]
    with b.region((INDEX, *[first.type] * len(initial)), trip_count=count) as body:
        enter_loop(b, body.args[0], (0, max(count - 1, 0)))
        current = body.args[1]
        if b.draw(3) == 2:
            updated = _update_slice(b, current)
        else:
            element = _emit_extract(b, b.pick((*body.args[1:], first)))
            updated = _emit_insert(b, combine_values(b, element, body.args[0]), current)
        b.op("scf.yield", [*body.args[2:], updated] if b.draw(2) else [updated, *body.args[2:]])
    b.op("scf.for", (b.constant(0), b.known(count), b.constant(1), *initial), [first.type] * len(initial), [body])


@rule(1.5, safe=True)
def generate_cast(b: Builder) -> None:
    value = b.shaped("tensor")
    type = require_shaped(value)
    cast_type = type.with_shape(None if b.odd() else tuple(None if b.draw(2) else extent for extent in type.shape))
    value = record_extents(b, b.emit("tensor.cast", (value,), cast_type), type.shape)
    if b.draw(2):
        extents = (b.draw_extent() if b.odd() and n is None else n for n in cast_type.shape)
        shape = tuple(extents) if cast_type.ranked else b.draw_shape()
        b.emit("tensor.cast", (value,), type if b.safe else type.with_shape(shape))


@rule(3, safe=True)
def generate_reshape_by_groups(b: Builder) -> None:
    value = pick_small_tensor(b)
    for _ in range(b.draw_int(1, 2)):
        type = require_shaped(value)
        shape, groups = slices.draw_collapse(b, type.shape)
        if len(shape) < type.rank and b.draw(3):
            value = b.emit("tensor.collapse_shape", (value,), type.with_shape(shape), reassociation=groups)
        else:
            value = emit_expand_shape(b, "tensor.expand_shape", value)


@rule(0.8, safe=True)
def generate_reshape(b: Builder) -> None:
    value = pick_small_tensor(b)
    type = require_shaped(value)
    shape = tuple(b.choices.shuffle(slices.draw_collapse(b, type.shape)[0])) or (1,)
    sizes = get_tensor_type((len(shape),), b.pick((INDEX, I32, I64)))
    if None in shape or b.odd():
        shape_operand = b.value(sizes)
    else:
        shape_operand = b.emit_literal(DenseAttr.from_values([extent or 0 for extent in shape], sizes), sizes)
    b.emit("tensor.reshape", (value, shape_operand), get_tensor_type(shape, type.element))


@rule(1.2, safe=True)
def generate_dim(b: Builder) -> None:
    value = b.value(get_tensor_type(None, b.draw_element())) if b.odd() else b.pick_indexable("tensor")
    type = require_shaped(value)
    if (type.rank or not type.ranked) and b.draw(4) < 3:
        b.emit("tensor.dim", (value, b.position(type.rank)), INDEX)
    else:
        b.emit("tensor.rank", (value,), INDEX)


@rule(1)
def generate_empty(b: Builder) -> None:
    type = draw_edge_container(b, "tensor") if b.odd() else b.draw_shaped_type("tensor")
    b.emit("tensor.empty", b.pick_sizes(type), type)


@rule(1.5, safe=True)
def generate_from_elements(b: Builder) -> None:
    shape = (0,) if b.odd() else b.pick(((2,), (), (1,), (2, 2), (b.draw_extent(),), (1, 3)))
    element = b.draw_element()
    b.emit("tensor.from_elements", b.get_values([element] * math.prod(shape)), get_tensor_type(shape, element))


@rule(0.8, safe=True)
def generate_splat(b: Builder) -> None:
    value = b.scalar()
    type = b.draw_shaped_type("tensor", None, value.type)
    b.emit("tensor.splat", (value, *b.pick_sizes(type)), type)


@rule(1.2, safe=True)
def generate_generate(b: Builder) -> None:
    type = b.draw_shaped_type("tensor")
    with b.region((INDEX,) * type.rank, trip_count=type.size or 1, scalar=True) as body:
        for induction in body.args[: b.draw(3)]:
            emit_cast(b, induction, type.element)
        b.fill(2)
        finish(b, "tensor.yield", [type.element])
    b.op("tensor.generate", b.pick_sizes(type), (type,), [body])


@rule(2.5, safe=True)
def generate_pad(b: Builder) -> None:
    """One or two pads, sometimes followed by a slice that may lie in the padding."""
    value = pick_small_tensor(b, min_rank=1)
    padding = b.value(require_shaped(value).element)
    for _ in range(b.pick((1, 1, 2)) if require_shaped(value).rank < 3 else 1):
        type = require_shaped(value)
        amounts = [[b.pick((0, 1, 0, 2)) for _ in type.shape] for _ in range(2)]
        low, high = [[slices.draw_mixed(b, n, Edge.EXTENT, dynamic_rate=0.1) for n in side] for side in amounts]
        parts = zip(type.shape, get_shape(low), get_shape(high), strict=True)
        shape = tuple(None if None in part else sum(n or 0 for n in part) for part in parts)
        with b.region((INDEX,) * type.rank, scalar=True) as body:
            b.op("tensor.yield", [padding if b.draw(4) < 3 else combine_values(b, padding, body.args[0])])
        groups = ((value,), get_operands(low), get_operands(high))
        result = get_tensor_type(shape, type.element)
        statics = {"static_low": get_statics(low), "static_high": get_statics(high)}
        op = b.grouped("tensor.pad", groups, (result,), [body], **statics)
        if b.draw(8) == 7:
            op.props["nofold"] = UNIT
        extents = tuple(sum(n or 0 for n in part) for part in zip(b.get_extents(value), *amounts, strict=True))
        value = record_extents(b, op.result, extents)
    if b.draw(3) == 2:
        _extract_slice(b, value, draw_slice(b, b.get_extents(value)), [*range(type.rank)])


def pick_concat_operands(b: Builder, first: Value, axis: int) -> tuple[list[Value], ShapedType]:
    """Return the operands and the result type of a concatenation along `axis`."""
    type = require_shaped(first)

    def with_extent(extent: int | None) -> ShapedType:
        return type.with_shape((*type.shape[:axis], extent, *type.shape[axis + 1 :]))

    parts = [first, *(b.value(with_extent(b.draw_shape(1)[0]) if b.draw(2) else type) for _ in range(b.draw(3)))]
    extents = [require_shaped(part).shape[axis] for part in parts]
    return parts, with_extent(None if None in extents else sum(extent or 0 for extent in extents))


@rule(1.2, safe=True)
def generate_concat(b: Builder) -> None:
    first = pick_small_tensor(b, min_rank=1)
    axis = b.draw(require_shaped(first).rank)
    b.emit("tensor.concat", *pick_concat_operands(b, first, axis), dim=IntAttr(axis))


@rule(0.5, each="gather scatter")
def generate_indexed(b: Builder, name: str) -> None:
    dest, count = pick_small_tensor(b, min_rank=1), b.draw_extent()
    type = require_shaped(dest)
    indices, part = (
        b.value(get_tensor_type((count, 1), INDEX)),
        get_tensor_type((count, 1, *type.shape[1:]), type.element),
    )
    if name == "tensor.gather":
        b.emit(name, (dest, indices), part, gather_dims=IntArray((0,)))
    else:
        b.emit(name, (b.value(part), dest, indices), type, scatter_dims=IntArray((0,)), unique=UNIT)


@rule(0.3)
def generate_bitcast(b: Builder) -> None:
    element = b.draw_element("float")
    value = b.value(b.draw_shaped_type("tensor", None, element))
    for signedness in ("", "u")[: b.draw_int(1, 2)]:
        value = b.emit(
            "tensor.bitcast", (value,), require_shaped(value).with_element(get_integer_type(element.width, signedness))
        )
