"""Packing tensors into tiles. These ops moved from the tensor dialect to linalg in MLIR 21."""

from collections.abc import Sequence

from fuzzer.ir.core import Operation
from fuzzer.semantics import indexing
from fuzzer.semantics.faults import UndefinedBehaviour, Unsupported
from fuzzer.semantics.indexing import fill_dynamic, get_strides
from fuzzer.semantics.integers import divide_ceiling
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import runs, speculatable
from fuzzer.semantics.props import get_ints
from fuzzer.semantics.tensor import pad_tensor
from fuzzer.semantics.values import Datum, Shaped

speculatable("linalg.pack", "linalg.unpack", "tensor.pack", "tensor.unpack")


def _compute_tiling(
    op: Operation, shape: tuple[int, ...], dynamic: Sequence[Datum]
) -> tuple[list[int], list[int], list[int]]:
    """Return the unpacked `shape` padded to whole tiles, the packed shape, and its strides in the padded one."""
    tiles = dict(
        zip(
            get_ints(op.props["inner_dims_pos"]),
            fill_dynamic(get_ints(op.props["static_inner_tiles"]), iter(dynamic)),
            strict=True,
        )
    )
    if min(tiles.values(), default=1) <= 0:
        raise UndefinedBehaviour("tile size that is not positive")
    outer = [divide_ceiling(extent, tiles.get(axis, 1)) for axis, extent in enumerate(shape)]
    padded_shape = [extent * tiles.get(axis, 1) for axis, extent in enumerate(outer)]
    strides, order = get_strides(padded_shape), get_ints(op.props.get("outer_dims_perm")) or range(len(shape))
    steps = [strides[axis] * tiles.get(axis, 1) for axis in order] + [strides[axis] for axis in tiles]
    return padded_shape, [outer[axis] for axis in order] + [*tiles.values()], steps


def _check_packed(op: Operation, packed: Shaped, shape: Sequence[int]) -> None:
    if not op.results:
        raise Unsupported(f"op {op.name} on memrefs")
    if packed.shape != tuple(shape):
        raise Unsupported("packed shape with more or fewer tiles than it needs")


@runs("linalg.pack", "tensor.pack")
def _run_pack(machine: Machine, op: Operation, source: Shaped, destination: Shaped, *rest: Datum) -> Shaped:
    has_padding = len(op.get_segments()[2])
    padded_shape, shape, strides = _compute_tiling(op, source.shape, rest[has_padding:])
    _check_packed(op, destination, shape)
    padding_sizes = [padded_extent - extent for padded_extent, extent in zip(padded_shape, source.shape, strict=True)]
    if any(padding_sizes):
        if not has_padding:
            raise UndefinedBehaviour("partial tile without a padding value")
        source = pad_tensor(source, [0] * len(padded_shape), padding_sizes, rest[0])
    return indexing.gather_elements(source, shape, strides)


@runs("linalg.unpack", "tensor.unpack")
def _run_unpack(machine: Machine, op: Operation, source: Shaped, destination: Shaped, *tiles: Datum) -> Shaped:
    padded_shape, shape, strides = _compute_tiling(op, destination.shape, tiles)
    _check_packed(op, source, shape)
    unpacked = indexing.scatter_elements(
        Shaped(tuple(padded_shape), source.elements), indexing.list_positions(0, shape, strides), source.elements
    )
    return indexing.gather_elements(unpacked, destination.shape, get_strides(padded_shape))
