"""Moving vectors to and from memrefs and tensors."""

from dataclasses import dataclass

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.registry import rule
from fuzzer.generators.rules.memref_views import is_simple
from fuzzer.generators.rules.vector import mask_last_op, pick_mask
from fuzzer.ir.affine import AffineMap, Dim, Expr
from fuzzer.ir.attributes import ArrayAttr, Attribute, DenseAttr, IntAttr
from fuzzer.ir.core import Value
from fuzzer.ir.types import I1, I32, I64, INDEX, Shape, ShapedType, get_memref_type, get_shaped_type, get_vector_type

_BYTE_SIZED_TYPES = ("i8", "i16", "i32", "i64", "index", "f16", "bf16", "f32", "f64")


def pick_vectorizable(b: Builder, kind: str, min_rank: int = 1) -> Value:
    """Safe mode uses only byte-sized elements: a vector of other integers is packed in memory, but an array is not."""
    value = b.shaped(kind, least=min_rank)
    type = require_shaped(value)
    if is_simple(type) and (type.element in _BYTE_SIZED_TYPES if b.safe else type.element != "i0"):
        return value
    return b.value(get_shaped_type(kind, tuple(n and min(n, 16) for n in type.shape), I32))


@dataclass(frozen=True, slots=True)
class _Transfer:
    type: ShapedType
    indices: list[Value]
    props: dict[str, Attribute]
    mask: list[Value]
    is_minor_identity: bool  # It transfers the innermost axes, in order.


def _draw_transfer(b: Builder, base: Value, *, broadcasts: bool) -> _Transfer:
    type = require_shaped(base)
    axes = [*range(type.rank)][-b.draw_int(1, type.rank) :] if type.rank and b.draw(16) < 15 else []
    is_minor_identity = not axes or b.draw(4) < 3
    axes = axes if is_minor_identity else b.choices.shuffle(range(type.rank))[: len(axes)]
    sizes, in_bounds, indices = {}, {}, []
    for axis, extent in enumerate(type.shape):
        capacity = extent or 4
        sizes[axis] = b.draw_int(1, min(capacity, 8)) if axis in axes else 1
        in_bounds[axis] = axis not in axes or b.draw(3) < 2
        indices.append(b.position(capacity - sizes[axis] + 1 if in_bounds[axis] else capacity))
        sizes[axis] += not in_bounds[axis] and b.draw(2)
    results: list[Expr] = [*map(Dim, axes)]
    shape, flags = [sizes[axis] for axis in axes], [in_bounds[axis] for axis in axes]
    masks = [pick_mask(b, tuple(sizes[axis] for axis in sorted(axes)))] if axes and b.draw(4) == 3 else []
    if broadcasts and axes and b.draw(6) == 5:
        index, is_minor_identity = b.draw(len(axes) + 1), False
        results.insert(index, 0)
        shape.insert(index, 2)
        flags.insert(index, True)
    props: dict[str, Attribute] = {"in_bounds": ArrayAttr(tuple(IntAttr(flag, I1) for flag in flags))}
    props["permutation_map"] = AffineMap(type.rank, 0, tuple(results))
    return _Transfer(get_vector_type(tuple(shape), type.element), indices, props, masks, is_minor_identity)


def _mask_optionally(b: Builder, transfer: _Transfer) -> None:
    if transfer.is_minor_identity and transfer.type.rank and not transfer.mask and b.draw(8) == 7:
        mask_last_op(b, transfer.type.shape)


def _emit_read(b: Builder, base: Value, transfer: _Transfer) -> None:
    groups = ((base,), transfer.indices, (b.value(transfer.type.element),), transfer.mask)
    b.grouped("vector.transfer_read", groups, (transfer.type,), **transfer.props)


def _emit_write(b: Builder, base: Value, transfer: _Transfer) -> Value:
    results = (base.type,) if require_shaped(base).kind == "tensor" else ()
    groups = ((b.value(transfer.type),), (base,), transfer.indices, transfer.mask)
    b.grouped("vector.transfer_write", groups, results, **transfer.props)
    _mask_optionally(b, transfer)
    return b.locals[-1] if results else base


def _pick_base(b: Builder) -> Value:
    return pick_vectorizable(b, b.pick(("memref", "tensor")), b.pick((1, 1, 2, 0)))


@rule(3, safe=True)
def generate_transfer_read(b: Builder) -> None:
    base = _pick_base(b)
    transfer = _draw_transfer(b, base, broadcasts=True)
    _emit_read(b, base, transfer)
    _mask_optionally(b, transfer)


@rule(3.5, safe=True)
def generate_transfer_write(b: Builder) -> None:
    """A write, optionally followed by writes or reads of the same or overlapping elements."""
    base = _pick_base(b)
    transfer = _draw_transfer(b, base, broadcasts=False)
    if b.draw(4) == 3:
        _emit_read(b, base, transfer)
    base = _emit_write(b, base, transfer)
    for _ in range(b.draw(3)):
        b.pick((_emit_read, _emit_write))(b, base, transfer if b.draw(2) else _draw_transfer(b, base, broadcasts=False))


def _draw_window(b: Builder, base: Value, rank: int = 1) -> tuple[ShapedType, list[Value]]:
    """Return a vector type that fits the innermost `rank` axes of `base`, and its start indices."""
    extents = [extent or 4 for extent in require_shaped(base).shape]
    shape: Shape = tuple(b.draw_int(1, min(extent, 8)) for extent in extents[-rank:])
    sizes = (1,) * (len(extents) - len(shape)) + shape
    indices = [b.position(extent - (size or 1) + 1) for extent, size in zip(extents, sizes, strict=True)]
    return get_vector_type(shape, require_shaped(base).element), indices


@rule(2.5, safe=True, each="load store")
def generate_contiguous(b: Builder, name: str) -> None:
    base = pick_vectorizable(b, "memref")
    type, indices = _draw_window(b, base, b.pick((1, 1, 1, 2)))
    if name == "vector.load":
        b.emit(name, (base, *indices), type)
    else:
        b.op(name, (b.value(type), base, *indices))


@rule(2, safe=True, each="maskedload maskedstore expandload compressstore")
def generate_with_mask(b: Builder, name: str) -> None:
    base = pick_vectorizable(b, "memref")
    type, indices = _draw_window(b, base)
    b.op(name, (base, *indices, pick_mask(b, type.shape), b.value(type)), (type,) if name.endswith("load") else ())


@rule(1.2, safe=True, each="gather scatter")
def generate_indexed(b: Builder, name: str) -> None:
    base = pick_vectorizable(b, b.pick(("memref", "tensor")) if name == "vector.gather" else "memref")
    type, indices = _draw_window(b, base)
    offsets = type.with_element(b.pick((I32, INDEX, I64)))
    if b.safe or b.draw(2):
        count = range(type.size or 1)
        lanes = b.emit_literal(
            DenseAttr.from_values(b.choices.shuffle(count) if b.draw(2) else [*count], offsets), offsets
        )
    else:
        lanes = b.value(offsets)
    operands = (base, *indices, lanes, pick_mask(b, type.shape), b.value(type))
    b.op(name, operands, (type,) if name == "vector.gather" else ())


@rule(0.3)
def generate_type_cast(b: Builder) -> None:
    type = b.draw_shaped_type("vector", b.draw_int(1, 2))
    buffer = b.emit("vector.type_cast", [b.value(get_memref_type(type.shape, type.element))], get_memref_type((), type))
    b.emit("memref.load", (buffer,), type)
