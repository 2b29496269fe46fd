"""Lists of numbers that are partly static and partly operands, such as the offsets, sizes and strides of a slice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fuzzer.dialects.static_dynamic_lists import SLICE_PROPS
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.ir.attributes import ArrayAttr, Attribute, IntArray, IntAttr
from fuzzer.ir.core import Value
from fuzzer.ir.types import DYNAMIC, INDEX, Shape

MixedList = Sequence[int | Value]


def get_operands(numbers: MixedList) -> list[Value]:
    return [item for item in numbers if isinstance(item, Value)]


def get_statics(numbers: MixedList) -> IntArray:
    return IntArray(tuple(DYNAMIC if isinstance(item, Value) else item for item in numbers))


def get_shape(numbers: MixedList) -> Shape:
    return tuple(None if isinstance(item, Value) else item for item in numbers)


def make_int_list(numbers: Iterable[int]) -> ArrayAttr:
    return ArrayAttr(tuple(map(IntAttr, numbers)))


def draw_mixed(b: Builder, number: int | None, edge: Edge, dynamic_rate: float = 0.2) -> int | Value:
    """Return `number` as a static value or an operand. Only operands get extreme values: verifiers check statics."""
    if b.odd(edge):
        return b.known(b.pick(edge.extreme))
    if number is None:
        return b.index(edge)
    if not b.draw_bool(dynamic_rate):
        return number
    return b.value(INDEX) if not b.safe and b.draw(2) else b.known(number)


@dataclass(frozen=True, slots=True)
class Slice:
    offsets: MixedList
    sizes: MixedList
    strides: MixedList
    extents: Shape  # The sizes at run time, in safe mode.

    @property
    def groups(self) -> list[list[Value]]:
        return [get_operands(item) for item in (self.offsets, self.sizes, self.strides)]

    @property
    def props(self) -> dict[str, Attribute]:
        return dict(zip(SLICE_PROPS, map(get_statics, (self.offsets, self.sizes, self.strides)), strict=True))


def draw_slice(b: Builder, shape: Shape, *, dynamic_rate: float = 0.15) -> Slice:
    """Draw a slice within `shape`, except in edge cases. A size is an operand with probability `dynamic_rate`."""
    offsets, sizes, strides, extents = [], [], [], []
    for full_extent in shape:
        extent = 4 if full_extent is None else min(full_extent, 64)
        size = extent if b.draw(3) == 0 or not extent else 0 if b.odd() else b.draw_int(1, extent)
        stride = 2 if 0 < 2 * size - 1 <= extent and b.draw(3) == 2 else 1
        capacity = extent - max(size - 1, 0) * stride
        offsets.append(b.position(capacity) if not capacity or b.draw(4) == 3 else b.draw(capacity))
        sizes.append(draw_mixed(b, size, Edge.EXTENT, dynamic_rate=dynamic_rate) if dynamic_rate else size)
        strides.append(draw_mixed(b, stride, Edge.DIVISOR, dynamic_rate=0.05))
        extents.append(size)
    return Slice(offsets, sizes, strides, tuple(extents))


def draw_kept_axes(b: Builder, shape: Shape) -> list[int]:
    """Return the axes of a slice's result, which is sometimes rank-reduced by dropping its unit extents."""
    drop = b.draw(3) == 2
    return [axis for axis, extent in enumerate(shape) if extent != 1 or not drop]


def draw_collapse(b: Builder, shape: Shape) -> tuple[Shape, ArrayAttr]:
    """Return `shape` with some adjacent axes merged, and the reassociation attribute."""
    if all(extent == 1 for extent in shape) and b.draw(2):
        return (), ArrayAttr(())
    groups: list[list[int]] = []
    merged: list[int | None] = []
    for axis, extent in enumerate(shape):
        if groups and b.draw(3) < 2:
            groups[-1].append(axis)
            merged[-1] = None if extent is None or merged[-1] is None else merged[-1] * extent
        else:
            groups.append([axis])
            merged.append(extent)
    return tuple(merged), ArrayAttr(tuple(map(make_int_list, groups)))


def draw_expansion(b: Builder, shape: Shape) -> tuple[Shape, ArrayAttr]:
    """Return `shape` with some axes split in two, and the reassociation attribute."""
    if not shape:
        return (1,) * b.draw_int(1, 2), ArrayAttr(())
    split: list[int | None] = []
    groups = []
    forced_axis = b.draw(len(shape))
    for axis, extent in enumerate(shape):
        start = len(split)
        if axis == forced_axis or b.draw(4) == 3:
            factor = b.pick([n for n in (2, 3, 4, 1) if extent is None or extent % n == 0])
            quotient = extent and extent // factor
            split += (factor, quotient) if b.draw(2) else (quotient, factor)
        else:
            split.append(extent)
        groups.append(make_int_list(range(start, len(split))))
    return tuple(split), ArrayAttr(tuple(groups))
