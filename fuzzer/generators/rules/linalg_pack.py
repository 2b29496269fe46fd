"""Packing a tensor into a tiled layout, and unpacking it."""

from dataclasses import dataclass

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.operand_sources import emit_opaque_constant
from fuzzer.generators.registry import rule
from fuzzer.generators.rules.tensor import emit_empty, pick_small_tensor, record_extents
from fuzzer.generators.slices import MixedList, get_operands, get_shape, get_statics
from fuzzer.ir.attributes import Attribute, IntArray
from fuzzer.ir.core import Value
from fuzzer.ir.types import INDEX, Shape, ShapedType, get_tensor_type


@dataclass(frozen=True, slots=True)
class _Tiling:
    tiles: MixedList
    props: dict[str, Attribute]
    packed: ShapedType
    extents: Shape  # The run-time shape of the packed tensor, unless a tile size is extreme or unknown.
    exact: bool  # Every tile divides its axis.


def _draw_tile(b: Builder, size: int) -> int | Value:
    """The verifier checks constant tile sizes, so an extreme size is always an opaque constant."""
    if b.odd(Edge.DIVISOR):
        return emit_opaque_constant(b, b.pick(Edge.DIVISOR.extreme), INDEX)
    if b.draw(4) < 3:
        return size
    return b.argument(INDEX) if not b.safe and b.draw(2) else b.known(size)


def _draw_tiling(b: Builder, type: ShapedType) -> _Tiling:
    axes = b.choices.shuffle(range(type.rank))[: b.draw_int(1, min(type.rank, 2))]
    sizes = [b.pick((2, 1, 4, 3, type.shape[axis] or 8)) for axis in axes]
    tiles = [_draw_tile(b, size) for size in sizes]
    shape, extents, exact = [*type.shape], [*type.shape], True
    for axis, size, tile in zip(axes, sizes, tiles, strict=True):
        extent = type.shape[axis]
        extents[axis] = extent and -(-extent // size)
        shape[axis] = None if isinstance(tile, Value) else extents[axis]
        exact &= (extent or 0) % size == 0
    props: dict[str, Attribute] = {"inner_dims_pos": IntArray(tuple(axes)), "static_inner_tiles": get_statics(tiles)}
    order = [*range(type.rank)]
    if b.draw(3) == 2:
        order = b.choices.shuffle(order)
        props["outer_dims_perm"] = IntArray(tuple(order))
    packed = get_tensor_type((*(shape[axis] for axis in order), *get_shape(tiles)), type.element)
    return _Tiling(tiles, props, packed, (*(extents[axis] for axis in order), *sizes), exact)


def _pick_destination(b: Builder, tiling: _Tiling) -> Value:
    """Usually sized by the tile operands, so that facts inferred about a tile also apply to the destination."""
    if not b.safe and b.draw(4) == 3:
        return emit_empty(b, tiling.packed) if b.draw(2) else b.value(tiling.packed)
    outer = zip(tiling.extents[: -len(tiling.tiles)], tiling.packed.shape, strict=False)
    counts = [b.index(Edge.EXTENT) if n is None else b.known(n) for n, static in outer if static is None]
    return b.hide_value(b.emit("tensor.empty", counts + get_operands(tiling.tiles), tiling.packed))


def _emit_pack(b: Builder, dialect: str, source: Value, tiling: _Tiling) -> Value:
    padding = [] if tiling.exact and b.draw(2) else [b.value(tiling.packed.element)]
    groups = ((source,), (_pick_destination(b, tiling),), padding, get_operands(tiling.tiles))
    op = b.grouped(f"{dialect}.pack", groups, (tiling.packed,), **tiling.props)
    return record_extents(b, op.result, tiling.extents)


def _emit_unpack(b: Builder, dialect: str, packed: Value, type: ShapedType, tiling: _Tiling) -> Value:
    return b.emit(f"{dialect}.unpack", (packed, emit_empty(b, type), *get_operands(tiling.tiles)), type, **tiling.props)


def _build_pack_sequence(b: Builder, dialect: str) -> None:
    """Emit a pack, an unpack, or both in either order."""
    source = pick_small_tensor(b, min_rank=1)
    type, variant = require_shaped(source), b.draw(6)
    tiling = _draw_tiling(b, type)
    if variant < 4 or (b.safe and None in tiling.packed.shape):
        packed = _emit_pack(b, dialect, source, tiling)
        if variant >= 3:
            _emit_unpack(b, dialect, packed, type, tiling)
    else:
        unpacked = _emit_unpack(b, dialect, b.value(tiling.packed), type, tiling)
        if variant == 5:
            _emit_pack(b, dialect, unpacked, tiling if b.draw(2) else _draw_tiling(b, type))


@rule(6, safe=True, releases="new")
def generate_pack(b: Builder) -> None:
    _build_pack_sequence(b, "linalg")


@rule(4, releases="old")
def generate_pack_in_tensor_dialect(b: Builder) -> None:
    _build_pack_sequence(b, "tensor")
