"""Views and casts, which alias a buffer."""

from collections.abc import Sequence

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.dialects.memref import format_strided_layout, multiply_static
from fuzzer.dialects.memref import get_layout_text as layout_of
from fuzzer.generators import slices
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.registry import rule
from fuzzer.generators.rules.arith import pick_condition
from fuzzer.generators.slices import Slice, draw_mixed, draw_slice, get_operands, get_shape, get_statics
from fuzzer.generators.subscripts import draw_access
from fuzzer.ir.affine import AffineMap, Dim
from fuzzer.ir.core import Value
from fuzzer.ir.types import Shape, ShapedType, get_memref_type

Layout = tuple[Sequence[int | None], int | None]  # Strides and offset.


def _compute_strides(shape: Shape) -> list[int | None]:
    strides: list[int | None] = [1]
    for extent in shape[:0:-1]:
        strides.insert(
            0, multiply_static(strides[0], extent or None)
        )  # MLIR makes the strides above an empty axis dynamic.
    return strides[: len(shape)]


def _make_strided_type(source: ShapedType, shape: Shape, layout: Layout) -> ShapedType:
    return get_memref_type(shape, source.element, format_strided_layout(tuple(layout[0]), layout[1]), *source.extra)


def _record_view(b: Builder, value: Value, extents: Shape) -> Value:
    if b.safe:
        b.views[value] = extents
    return value


def emit_memref_cast(b: Builder, buffer: Value) -> Value:
    type = require_shaped(buffer)
    shape = tuple(None if b.draw(2) else extent for extent in type.shape)
    if b.draw(4) == 3:
        dynamic_type = _make_strided_type(type, shape, ([None] * type.rank, None))
        return _record_view(b, b.emit("memref.cast", (buffer,), dynamic_type), type.shape)
    return _record_view(b, b.emit("memref.cast", (buffer,), type.with_shape(shape)), type.shape)


def _emit_subview(b: Builder, buffer: Value, layout: Layout) -> tuple[Value, Layout]:
    type = require_shaped(buffer)
    slice, offset = draw_slice(b, b.get_extents(buffer)), layout[1]
    for start, stride in zip(get_shape(slice.offsets), layout[0], strict=True):
        step = multiply_static(start, stride)
        offset = None if offset is None or step is None else offset + step
    shape = get_shape(slice.sizes)
    kept = slices.draw_kept_axes(b, shape)
    strides = [multiply_static(layout[0][axis], get_shape(slice.strides)[axis]) for axis in kept]
    unstrided = get_memref_type(
        type.shape, type.element, *(text for text in type.extra if not text.startswith("strided"))
    )
    result = _make_strided_type(unstrided, tuple(shape[axis] for axis in kept), (strides, offset))
    view = b.grouped("memref.subview", ((buffer,), *slice.groups), (result,), **slice.props).result
    return _record_view(b, view, tuple(slice.extents[axis] for axis in kept)), (strides, offset)


def _emit_subviews(b: Builder, buffer: Value) -> Value:
    view, layout = _emit_subview(b, buffer, (_compute_strides(require_shaped(buffer).shape), 0))
    return _emit_subview(b, view, layout)[0] if b.draw(3) == 2 else view


def _emit_collapse(b: Builder, buffer: Value) -> Value:
    type = require_shaped(buffer)
    shape, groups = slices.draw_collapse(b, type.shape)
    if len(shape) == type.rank:
        return _emit_expand(b, buffer)
    view = b.emit("memref.collapse_shape", (buffer,), type.with_shape(shape), reassociation=groups)
    return _record_view(b, view, shape)


def emit_expand_shape(b: Builder, name: str, value: Value) -> Value:
    """`name` is `memref.expand_shape` or `tensor.expand_shape`."""
    shape, groups = slices.draw_expansion(b, require_shaped(value).shape)
    sizes = [b.index(Edge.EXTENT) if extent is None else extent for extent in shape]
    operands, type = (value, *get_operands(sizes)), require_shaped(value).with_shape(shape)
    return b.emit(name, operands, type, reassociation=groups, static_output_shape=get_statics(sizes))


def _emit_expand(b: Builder, buffer: Value) -> Value:
    view = emit_expand_shape(b, "memref.expand_shape", buffer)
    return _record_view(b, view, require_shaped(view).shape)


def _emit_transpose(b: Builder, buffer: Value) -> Value:
    type = require_shaped(buffer)
    order, strides = b.choices.shuffle(range(type.rank)), _compute_strides(type.shape)
    shape = tuple(type.shape[axis] for axis in order)
    result = _make_strided_type(type, shape, ([strides[axis] for axis in order], 0))
    permutation = AffineMap(type.rank, 0, tuple(map(Dim, order)))
    return _record_view(b, b.emit("memref.transpose", (buffer,), result, permutation=permutation), shape)


def _emit_reinterpret(b: Builder, buffer: Value) -> Value:
    type = require_shaped(buffer)
    size = type.size or 4
    offset = b.draw(size) if b.draw(2) else 0
    columns = b.draw_int(1, size - offset)
    extents: Shape = b.pick(((columns,), ((size - offset) // columns, columns), ()))
    sizes = [draw_mixed(b, extent, Edge.EXTENT) for extent in extents]
    strides = [draw_mixed(b, stride, Edge.DIVISOR) for stride in _compute_strides(extents)]
    slice = Slice([draw_mixed(b, offset, Edge.POSITION)], sizes, strides, extents)
    result = _make_strided_type(type, get_shape(sizes), (get_shape(strides), get_shape(slice.offsets)[0]))
    op = b.grouped("memref.reinterpret_cast", ((buffer,), *slice.groups), (result,), **slice.props)
    return _record_view(b, op.result, extents)


def _emit_select(b: Builder, buffer: Value) -> Value:
    view = b.emit("arith.select", (pick_condition(b), buffer, b.value(buffer.type)), buffer.type)
    return _record_view(b, view, require_shaped(buffer).shape)


_VIEWS = {
    "memref.cast": emit_memref_cast,
    "memref.subview": _emit_subviews,
    "memref.collapse_shape": _emit_collapse,
    "memref.expand_shape": _emit_expand,
    "memref.transpose": _emit_transpose,
    "memref.reinterpret_cast": _emit_reinterpret,
    "memref.select": _emit_select,
}


def is_simple(type: ShapedType) -> bool:
    """Return whether `type` has the default layout and small extents, so that view types are easy to compute."""
    return not layout_of(type) and all(extent is None or extent < 1024 for extent in type.shape)


def pick_simple_buffer(b: Builder) -> Value:
    buffer = b.shaped("memref")
    type = require_shaped(buffer)
    return (
        buffer
        if is_simple(type)
        else b.value(get_memref_type(tuple(n and min(n, 16) for n in type.shape), type.element))
    )


def create_alias(b: Builder, buffer: Value) -> Value:
    """Create an alias of all or part of `buffer`."""
    emitters = (emit_memref_cast, _emit_subviews, *_VIEWS.values())
    return b.pick(emitters)(b, buffer) if is_simple(require_shaped(buffer)) else buffer


@rule(7, safe=True, each="cast subview collapse_shape expand_shape transpose reinterpret_cast select")
def generate_view(b: Builder, name: str) -> None:
    buffer = pick_simple_buffer(b)
    view = _VIEWS[name](b, buffer)
    written, read = b.pick(((view, buffer), (buffer, view), (view, view)))
    if b.draw(2):
        draw_access(b, written).store(b, b.value(require_shaped(buffer).element), written)
    draw_access(b, read).load(b, read)
