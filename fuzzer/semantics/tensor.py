"""The tensor dialect."""

from collections.abc import Sequence

from fuzzer.ir.core import Operation
from fuzzer.ir.types import get_element_type
from fuzzer.semantics import indexing
from fuzzer.semantics.bits import reinterpret_bits
from fuzzer.semantics.faults import UndefinedBehaviour, Unsupported
from fuzzer.semantics.indexing import (
    check_shape,
    fill_dynamic,
    get_strides,
    iterate_points,
    linearize_indices,
    list_positions,
    require_shaped_type,
)
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import register_yields, runs, speculatable
from fuzzer.semantics.props import get_int, get_ints
from fuzzer.semantics.values import UNINITIALIZED, Datum, Shaped, count_elements, get_static_shape, make_splat

register_yields("tensor.yield")
speculatable(*(f"tensor.{name}" for name in ("empty", "splat", "generate", "extract", "insert", "cast", "reshape")))
speculatable(*(f"tensor.{name}" for name in ("collapse_shape", "expand_shape", "extract_slice", "insert_slice", "pad")))
speculatable(*(f"tensor.{name}" for name in ("concat", "bitcast", "gather", "scatter", "dim", "rank")))
speculatable("memref.dim", "memref.rank")


def get_result_shape(op: Operation, dynamic: Sequence[Datum]) -> tuple[int, ...]:
    return fill_dynamic(require_shaped_type(op.result.type).shape, iter(dynamic))


@runs("tensor.empty")
def run_empty(machine: Machine, op: Operation, *sizes: Datum) -> Shaped:
    return _run_splat(machine, op, make_splat(get_element_type(op.result.type), UNINITIALIZED), *sizes)


@runs("tensor.splat", "vector.splat")
def _run_splat(machine: Machine, op: Operation, element: Datum, *sizes: Datum) -> Shaped:
    shape = get_result_shape(op, sizes)
    return Shaped(shape, [element] * count_elements(shape))


@runs("tensor.from_elements", "vector.from_elements")
def _run_from_elements(machine: Machine, op: Operation, *elements: Datum) -> Shaped:
    return Shaped(get_static_shape(op.result.type), [*elements])


@runs("tensor.generate")
def _run_generate(machine: Machine, op: Operation, *sizes: Datum) -> Shaped:
    shape = get_result_shape(op, sizes)
    count_elements(shape)
    return Shaped(shape, [machine.run_block(op.body, point)[0] for point in iterate_points(shape)])


@runs("tensor.dim", "memref.dim")
def _run_dim(machine: Machine, op: Operation, source: Datum, axis: Datum) -> int:
    return indexing.get_extent(source.shape, axis)


@runs("tensor.rank", "memref.rank")
def _run_rank(machine: Machine, op: Operation, source: Datum) -> int:
    return len(source.shape)


@runs("tensor.extract")
def _run_extract(machine: Machine, op: Operation, source: Shaped, *indices: Datum) -> Datum:
    return source.elements[linearize_indices(source.shape, indices)]


@runs("tensor.insert")
def _run_insert(machine: Machine, op: Operation, element: Datum, destination: Shaped, *indices: Datum) -> Shaped:
    return indexing.scatter_elements(destination, [linearize_indices(destination.shape, indices)], [element])


@runs("tensor.cast")
def _run_cast(machine: Machine, op: Operation, source: Shaped) -> Shaped:
    check_shape(source.shape, op.result.type)
    return source


@runs("tensor.bitcast")
def _run_bitcast(machine: Machine, op: Operation, source: Shaped) -> Shaped:
    check_shape(source.shape, op.result.type)
    return Shaped(
        source.shape,
        reinterpret_bits(source.elements, get_element_type(op.operands[0].type), get_element_type(op.result.type)),
    )


def reshape_tensor(op: Operation, source: Shaped, shape: Sequence[int]) -> Shaped:
    if count_elements(shape) != len(source.elements):
        raise UndefinedBehaviour("shapes do not match")
    check_shape(tuple(shape), op.result.type)
    return Shaped(tuple(shape), source.elements)


@runs("tensor.reshape")
def _run_reshape(machine: Machine, op: Operation, source: Shaped, shape: Shaped) -> Shaped:
    return reshape_tensor(op, source, shape.elements)


@runs("tensor.collapse_shape")
def _run_collapse_shape(machine: Machine, op: Operation, source: Shaped) -> Shaped:
    return reshape_tensor(op, source, indexing.get_collapsed_shape(op, source.shape))


@runs("tensor.expand_shape")
def _run_expand_shape(machine: Machine, op: Operation, source: Shaped, *sizes: Datum) -> Shaped:
    return reshape_tensor(op, source, indexing.get_expanded_shape(op, source.shape, sizes))


@runs("tensor.concat")
def _run_concat(machine: Machine, op: Operation, *parts: Shaped) -> Shaped:
    return _run_cast(machine, op, indexing.concatenate_elements(parts, get_int(op.props["dim"])))


def get_slice_layout(
    op: Operation, tensor: Shaped, dynamic: Sequence[Datum]
) -> tuple[int, Sequence[int], Sequence[int]]:
    return indexing.compute_slice(tensor.shape, get_strides(tensor.shape), *indexing.get_slice_args(op, dynamic))


@runs("tensor.extract_slice")
def _run_extract_slice(machine: Machine, op: Operation, source: Shaped, *dynamic: Datum) -> Shaped:
    offset, sizes, strides = get_slice_layout(op, source, dynamic)
    kept = indexing.get_retained_axes(op)
    return indexing.gather_elements(source, [sizes[axis] for axis in kept], [strides[axis] for axis in kept], offset)


def get_insert_positions(op: Operation, source: Shaped, destination: Shaped, dynamic: Sequence[Datum]) -> list[int]:
    offset, sizes, strides = get_slice_layout(op, destination, dynamic)
    if [size for size in sizes if size != 1] != [size for size in source.shape if size != 1]:
        raise UndefinedBehaviour("shapes do not match")
    indices = list_positions(offset, sizes, strides)
    if 0 in strides and len(set(indices)) != len(indices):
        raise Unsupported("insertion with a stride of zero")
    return indices


@runs("tensor.insert_slice")
def _run_insert_slice(machine: Machine, op: Operation, source: Shaped, destination: Shaped, *dynamic: Datum) -> Shaped:
    return indexing.scatter_elements(
        destination, get_insert_positions(op, source, destination, dynamic), source.elements
    )


def pad_tensor(source: Shaped, low: Sequence[int], high: Sequence[int], padding: Datum) -> Shaped:
    if min((*low, *high), default=0) < 0:
        raise Unsupported("negative padding")
    shape = tuple(map(sum, zip(low, source.shape, high, strict=True)))
    indices = indexing.list_slice_positions(shape, low, source.shape)
    return indexing.scatter_elements(Shaped(shape, [padding] * count_elements(shape)), indices, source.elements)


@runs("tensor.pad")
def _run_pad(machine: Machine, op: Operation, source: Shaped, *dynamic: Datum) -> Shaped:
    rest = iter(dynamic)
    low = fill_dynamic(get_ints(op.props["static_low"]), rest)
    high = fill_dynamic(get_ints(op.props["static_high"]), rest)
    result = _run_cast(machine, op, pad_tensor(source, low, high, None))
    pairs = zip(iterate_points(result.shape), result.elements, strict=True)
    return Shaped(
        result.shape, [machine.run_block(op.body, point)[0] if element is None else element for point, element in pairs]
    )


def _get_coordinate_positions(shape: tuple[int, ...], axes: Sequence[int], coordinates: Shaped) -> list[int]:
    """Return the positions of the slice that each row of `coordinates` selects along `axes`."""
    sizes = [1 if axis in axes else extent for axis, extent in enumerate(shape)]
    strides, indices = get_strides(shape), []
    for start in range(0, len(coordinates.elements), len(axes)):
        coordinate = dict(zip(axes, coordinates.elements[start : start + len(axes)], strict=True))
        indices += list_positions(
            linearize_indices(shape, [coordinate.get(axis, 0) for axis in range(len(shape))]), sizes, strides
        )
        count_elements([len(indices)])
    return indices


@runs("tensor.gather")
def _run_gather(machine: Machine, op: Operation, source: Shaped, coordinates: Shaped) -> Shaped:
    axes, batch = get_ints(op.props["gather_dims"]), coordinates.shape[:-1]
    reduced = require_shaped_type(op.result.type).rank < len(batch) + len(source.shape)
    sizes = [
        1 if axis in axes else extent for axis, extent in enumerate(source.shape) if not (reduced and axis in axes)
    ]
    indices = _get_coordinate_positions(source.shape, axes, coordinates)
    if "unique" in op.props and len(set(indices)) != len(indices):
        raise UndefinedBehaviour("coordinates that are not unique")
    return Shaped((*batch, *sizes), [source.elements[index] for index in indices])


@runs("tensor.scatter")
def _run_scatter(machine: Machine, op: Operation, source: Shaped, destination: Shaped, coordinates: Shaped) -> Shaped:
    indices = _get_coordinate_positions(destination.shape, get_ints(op.props["scatter_dims"]), coordinates)
    if len(set(indices)) != len(indices):
        raise UndefinedBehaviour("scatter with duplicate indices")
    return indexing.scatter_elements(destination, indices, source.elements)
