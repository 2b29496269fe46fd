"""Element positions: row-major order, strides and slices."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from operator import mul

from fuzzer.dialects.declare.props import get_reassociation
from fuzzer.dialects.static_dynamic_lists import find_dropped_dims, get_static_values
from fuzzer.ir.core import Operation
from fuzzer.ir.types import DYNAMIC, ShapedType, Type
from fuzzer.semantics.faults import UndefinedBehaviour, Unsupported
from fuzzer.semantics.props import get_ints
from fuzzer.semantics.values import Datum, Shaped, count_elements, make_use_fault, require_definite

Ints = Sequence[int]


def require_shaped_type(type: Type) -> ShapedType:
    if not isinstance(type, ShapedType):
        raise Unsupported(f"type {type}")
    return type


def fill_dynamic(static: Iterable[int | None], dynamic: Iterator[Datum], role: str = "size") -> tuple[int, ...]:
    """Return `static` with each dynamic entry replaced by the next value of `dynamic`."""
    return tuple(
        [require_definite(next(dynamic), role) if entry is None or entry == DYNAMIC else entry for entry in static]
    )


def get_strides(shape: Ints) -> tuple[int, ...]:
    """Return the row-major strides of `shape`."""
    strides, stride = [], 1
    for extent in reversed(shape):
        strides.append(stride)
        stride *= extent
    return tuple(reversed(strides))


def iterate_points(shape: Ints) -> Iterator[tuple[int, ...]]:
    return product(*map(range, shape))


def list_positions(offset: int, shape: Ints, strides: Ints) -> list[int]:
    """Return the position of every element, in row-major order."""
    if not count_elements(shape):
        return []
    result = [offset]
    for extent, stride in zip(shape, strides, strict=True):
        result = [start + step * stride for start in result for step in range(extent)]
    return result


def may_overlap(shape: Ints, strides: Ints) -> bool:
    """Return whether two elements may share a position. They cannot if each stride exceeds the smaller spans."""
    span = 0
    for stride, extent in sorted(zip(map(abs, strides), shape, strict=True)):
        if extent > 1 and stride <= span:
            return 0 not in shape
        span += stride * (extent - 1)
    return False


def linearize_indices(shape: Ints, indices: Sequence[Datum]) -> int:
    offset = 0
    for index, extent in zip(indices, shape, strict=True):
        if type(index) is not int:
            raise make_use_fault(index, "index")
        if not 0 <= index < extent:
            raise UndefinedBehaviour("access out of bounds")
        offset = offset * extent + index
    return offset


def gather_elements(source: Shaped, shape: Ints, strides: Ints, offset: int = 0) -> Shaped:
    elements = source.elements
    return Shaped(tuple(shape), [elements[index] for index in list_positions(offset, shape, strides)])


def scatter_elements(destination: Shaped, indices: Iterable[int], values: Iterable[Datum]) -> Shaped:
    elements = destination.elements.copy()
    for index, value in zip(indices, values, strict=True):
        elements[index] = value
    return Shaped(destination.shape, elements)


def transpose_elements(source: Shaped, permutation: Ints) -> Shaped:
    strides = get_strides(source.shape)
    return gather_elements(
        source, [source.shape[axis] for axis in permutation], [strides[axis] for axis in permutation]
    )


def broadcast_elements(source: Shaped, shape: Ints) -> Shaped:
    """Add leading dimensions, and expand those of extent 1."""
    if source.shape == shape:
        return source
    added = len(shape) - len(source.shape)
    if any(actual not in (1, expected) for actual, expected in zip(source.shape, shape[added:], strict=True)):
        raise UndefinedBehaviour("shapes do not match")
    strides = [
        0 if extent == 1 else stride for extent, stride in zip(source.shape, get_strides(source.shape), strict=True)
    ]
    return gather_elements(source, shape, [0] * added + strides)


def concatenate_elements(parts: Sequence[Shaped], axis: int) -> Shaped:
    outer_shape, inner_shape = parts[0].shape[:axis], parts[0].shape[axis + 1 :]
    if any(part.shape[:axis] != outer_shape or part.shape[axis + 1 :] != inner_shape for part in parts):
        raise UndefinedBehaviour("shapes do not match")
    shape = (*outer_shape, sum(part.shape[axis] for part in parts), *inner_shape)
    elements = []
    for row in range(count_elements(outer_shape) if count_elements(shape) else 0):
        for part in parts:
            row_size = count_elements(part.shape[axis:])
            elements += part.elements[row * row_size : (row + 1) * row_size]
    return Shaped(shape, elements)


def check_shape(shape: Ints, type: Type) -> None:
    """Raise UndefinedBehaviour unless `shape` matches the static extents of `type`."""
    if isinstance(type, ShapedType) and type.ranked and type.shape != shape:
        type_shape = type.shape
        if len(type_shape) != len(shape) or any(
            expected not in (None, actual) for expected, actual in zip(type_shape, shape, strict=True)
        ):
            raise UndefinedBehaviour("shape differs from its type")


def get_slice_args(op: Operation, dynamic: Iterable[Datum]) -> tuple[Ints, Ints, Ints]:
    """Return the offsets, sizes and strides of `op`."""
    rest, props = iter(dynamic), op.props
    return (
        fill_dynamic(get_ints(props["static_offsets"]), rest, "index"),
        fill_dynamic(get_ints(props["static_sizes"]), rest),
        fill_dynamic(get_ints(props["static_strides"]), rest, "index"),
    )


def compute_slice(shape: Ints, strides: Ints, offsets: Ints, sizes: Ints, steps: Ints) -> tuple[int, Ints, Ints]:
    """Return the offset, shape and strides of a slice. An empty slice is never out of bounds."""
    if count_elements(sizes):
        for extent, first, size, step in zip(shape, offsets, sizes, steps, strict=True):
            if not (0 <= first < extent and 0 <= first + (size - 1) * step < extent):
                raise UndefinedBehaviour("slice out of bounds")
    return sum(map(mul, offsets, strides, strict=False)), sizes, tuple(map(mul, steps, strides, strict=False))


def list_slice_positions(shape: Ints, offsets: Ints, sizes: Ints) -> list[int]:
    """Return the positions of a unit-stride slice of a row-major `shape`."""
    return list_positions(*compute_slice(shape, get_strides(shape), offsets, sizes, [1] * len(sizes)))


def get_retained_axes(op: Operation) -> list[int]:
    """Return the axes of the slice that its rank-reduced result type retains."""
    sizes = get_static_values(op, "static_sizes")
    dropped = find_dropped_dims(sizes, require_shaped_type(op.result.type).shape)
    if dropped is None:
        raise ValueError("the sizes do not match the slice's type")
    return [axis for axis in range(len(sizes)) if axis not in dropped]


def get_expanded_shape(op: Operation, shape: Ints, dynamic: Iterable[Datum]) -> tuple[int, ...]:
    result = fill_dynamic(get_ints(op.props["static_output_shape"]), iter(dynamic))
    for extent, group in zip(shape, get_reassociation(op), strict=True):
        if count_elements([result[axis] for axis in group]) != extent:
            raise UndefinedBehaviour("shapes do not match")
    check_shape(result, op.result.type)
    return result


def get_collapsed_shape(op: Operation, shape: Ints) -> tuple[int, ...]:
    result = tuple(count_elements([shape[axis] for axis in group]) for group in get_reassociation(op))
    check_shape(result, op.result.type)
    return result


def get_extent(shape: Ints, axis: Datum) -> int:
    if not 0 <= require_definite(axis, "index") < len(shape):
        raise UndefinedBehaviour("dimension out of range")
    return int(shape[axis])
