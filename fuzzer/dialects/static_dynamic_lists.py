"""Lists of static integers and dynamic values, and the slices and reshapes that they describe."""

from collections.abc import Sequence

from fuzzer.ir.attributes import IntArray
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import DYNAMIC, Shape

MixedList = list[int | Value]

SLICE_PROPS = ("static_offsets", "static_sizes", "static_strides")


def merge_mixed(static: IntArray, dynamic: Sequence[Value]) -> MixedList:
    """Return the entries of `static`, with each `DYNAMIC` replaced by the next value of `dynamic`."""
    values = iter(dynamic)
    return [next(values) if number == DYNAMIC else number for number in static.values]


def get_static_values(op: Operation, prop: str) -> Shape:
    return tuple([None if number == DYNAMIC else number for number in op.get_prop(prop, IntArray).values])


def check_mixed(
    op: Operation, props: Sequence[str], groups: Sequence[Sequence[Value]], allow_extra: bool = False
) -> str | None:
    """`allow_extra` is for ops on which MLIR accepts more operands than dynamic entries."""
    for prop, group in zip(props, groups, strict=True):
        extra_count = len(group) - op.get_prop(prop, IntArray).values.count(DYNAMIC)
        if extra_count < 0 or (extra_count and not allow_extra):
            return f"needs one operand for each dynamic entry of '{prop}'"
    return None


def check_slice(op: Operation, source_shape: Shape, slice_shape: Shape) -> str | None:
    if error := check_mixed(op, SLICE_PROPS, op.get_segments()[-3:]):
        return error
    offsets, sizes, strides = (get_static_values(op, name) for name in SLICE_PROPS)
    if not len(source_shape) == len(offsets) == len(sizes) == len(strides):
        return f"needs {len(source_shape)} offsets, sizes and strides"
    for extent, offset, size, stride in zip(source_shape, offsets, sizes, strides, strict=True):
        if (offset or 0) < 0 or (size or 0) < 0:
            return "has a negative offset or size"
        if extent is not None and offset is not None:
            last = offset if size is None or stride is None else offset + (size - 1) * stride
            if offset >= extent or extent <= last < 2**63:
                return "takes a slice that is out of bounds"
    return "has sizes that do not give the slice's shape" if find_dropped_dims(sizes, slice_shape) is None else None


def find_dropped_dims(sizes: Shape, reduced: Shape) -> list[int] | None:
    """Return the indices of the unit `sizes` that a slice drops to get `reduced`, or None if none give that shape."""
    dropped, kept_count = [], 0
    for index, size in enumerate(sizes):
        if kept_count < len(reduced) and reduced[kept_count] == size:
            kept_count += 1
        elif size == 1:
            dropped.append(index)
        else:
            return None
    return dropped if kept_count == len(reduced) else None


def check_reassociation(groups: Sequence[Sequence[int]], expanded: Shape, collapsed: Shape) -> str | None:
    if not collapsed and not groups:
        return None if all(extent in (1, None) for extent in expanded) else "can only collapse unit extents to rank 0"
    if len(groups) != len(collapsed) or [dim for group in groups for dim in group] != list(range(len(expanded))):
        return "needs one group for each collapsed extent, and each expanded extent once, in order"
    for group, extent in zip(groups, collapsed, strict=True):
        product: int | None = 1
        for size in [expanded[dim] for dim in group]:
            product = None if product is None or size is None else product * size
        if product != extent:
            return "has a group of extents whose product is not the collapsed extent"
    return None
