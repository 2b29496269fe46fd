"""Ops that move several elements to or from a memref or tensor: those of the vector dialect, and DMA."""

from collections.abc import Iterable, Sequence
from itertools import compress, islice
from operator import add

from fuzzer.ir.affine import AffineMap, Dim
from fuzzer.ir.core import Operation
from fuzzer.ir.types import ShapedType, get_element_type
from fuzzer.semantics.bits import get_bit_width
from fuzzer.semantics.faults import UndefinedBehaviour, Unsupported
from fuzzer.semantics.indexing import (
    get_strides,
    iterate_points,
    linearize_indices,
    list_positions,
    require_shaped_type,
    scatter_elements,
)
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.maps import compile_map
from fuzzer.semantics.meanings import runs, speculatable
from fuzzer.semantics.memory import View
from fuzzer.semantics.props import get_int, get_ints, group_operands
from fuzzer.semantics.reinterpreted_views import VectorView
from fuzzer.semantics.values import Datum, Shaped, count_elements, get_static_shape, require_definite
from fuzzer.semantics.vector import decode_mask, register_maskable

speculatable("vector.transfer_read", "vector.transfer_write", "vector.gather")

Positions = list[int | None]
"""The position of each lane's element, or None if the lane is masked off."""


def _locate_element(base: Datum, indices: Sequence[Datum]) -> int:
    return base.get_position(indices) if type(base) is View else linearize_indices(base.shape, indices)


def _read_lanes(machine: Machine, base: Datum, positions: Positions, fallback: Iterable[Datum]) -> list[Datum]:
    enabled = [index for index in positions if index is not None]
    machine.consume_fuel(len(positions))
    values = iter(
        machine.memory.read(base, enabled) if type(base) is View else [base.elements[index] for index in enabled]
    )
    return [other if index is None else next(values) for index, other in zip(positions, fallback, strict=True)]


def _write_lanes(machine: Machine, base: Datum, positions: Positions, values: Iterable[Datum]) -> Shaped | None:
    enabled = [index for index in positions if index is not None]
    enabled_values = compress(values, [index is not None for index in positions])
    machine.consume_fuel(len(positions))
    if type(base) is not View:
        return scatter_elements(base, enabled, enabled_values)
    machine.memory.write(base, enabled, enabled_values)
    return None


def _get_transfer_positions(
    machine: Machine, op: Operation, base: Datum, indices: Sequence[Datum], shape: Sequence[int], mask: Shaped | None
) -> Positions:
    exprs = op.get_prop("permutation_map", AffineMap).results
    axes = [expr.position if isinstance(expr, Dim) else None for expr in exprs]
    in_bounds = get_ints(op.props.get("in_bounds")) or [0] * len(axes)
    unchecked_axes = [
        axis for axis, is_in_bounds in zip(axes, in_bounds, strict=True) if axis is not None and not is_in_bounds
    ]
    # A mask omits the broadcast dimensions, and has the others in memory order.
    ordered = sorted((axis, extent) for axis, extent in zip(axes, shape, strict=True) if axis is not None)
    steps = dict(zip((axis for axis, _ in ordered), get_strides([extent for _, extent in ordered]), strict=True))
    enabled = decode_mask(mask, count_elements(shape))
    mask_positions = list_positions(0, shape, [0 if axis is None else steps[axis] for axis in axes])
    start, result = [require_definite(index, "index") for index in indices], Positions()
    for point, lane in zip(iterate_points(shape), mask_positions, strict=True):
        element_indices = start.copy()
        for axis, step in zip(axes, point, strict=True):
            if axis is not None:
                element_indices[axis] += step
        if not enabled[lane] or any(element_indices[axis] >= base.shape[axis] for axis in unchecked_axes):
            result.append(None)
        elif any(element_indices[axis] < 0 for axis in unchecked_axes):
            raise Unsupported("transfer from a negative index")
        else:
            result.append(_locate_element(base, element_indices))
    if any(axis not in axes and not 0 <= index < base.shape[axis] for axis, index in enumerate(start)):
        machine.reject_in_source("masked transfer with an index out of bounds")
    return result


def _get_cell_shape(op: Operation, base: int) -> tuple[int, ...] | None:
    """Return the element shape of operand number `base`, or None if its elements are not vectors."""
    element = get_element_type(op.operands[base].type)
    return get_static_shape(element) if isinstance(element, ShapedType) else None


def _select_mask(operand_masks: Sequence[Shaped], outer_mask: Shaped | None) -> Shaped | None:
    if operand_masks and outer_mask is not None:
        raise Unsupported("op with two masks")
    return operand_masks[0] if operand_masks else outer_mask


@register_maskable("vector.transfer_read")
def _run_transfer_read(machine: Machine, op: Operation, *operands: Datum, mask: Shaped | None = None) -> Shaped:
    (base,), indices, (padding,), operand_masks = group_operands(op, operands)
    shape, cell = get_static_shape(op.result.type), _get_cell_shape(op, 0)
    positions = _get_transfer_positions(
        machine, op, base, indices, shape[: len(shape) - len(cell or ())], _select_mask(operand_masks, mask)
    )
    values = _read_lanes(machine, base, positions, [padding] * len(positions))
    elements = values if cell is None else [element for value in values for element in value.elements]
    if len(elements) != count_elements(shape) or get_element_type(
        get_element_type(op.operands[0].type)
    ) != get_element_type(op.result.type):
        raise Unsupported("transfer that changes the element type")
    return Shaped(shape, elements)


@register_maskable("vector.transfer_write")
def _run_transfer_write(machine: Machine, op: Operation, *operands: Datum, mask: Shaped | None = None) -> Shaped | None:
    (vector,), (base,), indices, operand_masks = group_operands(op, operands)
    shape, cell, values = vector.shape, _get_cell_shape(op, 1), vector.elements
    if get_element_type(get_element_type(op.operands[1].type)) != get_element_type(op.operands[0].type):
        raise Unsupported("transfer that changes the element type")
    positions = _get_transfer_positions(
        machine, op, base, indices, shape[: len(shape) - len(cell or ())], _select_mask(operand_masks, mask)
    )
    if cell is not None:
        size = count_elements(cell)
        if len(positions) * size != len(values):
            raise Unsupported("transfer that changes the element type")
        values = [Shaped(cell, values[start : start + size]) for start in range(0, len(values), size)]
    return _write_lanes(machine, base, positions, values)


def _get_block_positions(
    view: View, indices: Sequence[Datum], shape: Sequence[int], enabled: Iterable[bool]
) -> Positions:
    """Return the positions of a block of `shape` in the innermost dimensions of `view`."""
    extra, start = len(shape) - len(indices), [require_definite(index, "index") for index in indices]
    if count_elements(shape[: max(extra, 0)]) != 1:
        raise Unsupported("vector with more dimensions than its memref")
    steps = ((*[0] * -extra, *point[max(extra, 0) :]) for point in iterate_points(shape))
    return [
        view.get_position([*map(add, start, step, strict=False)]) if is_enabled else None
        for step, is_enabled in zip(steps, enabled, strict=True)
    ]


def _check_alignment(op: Operation) -> None:
    """Buffers have no addresses, so an element is only known to be aligned to its own size."""
    if "alignment" in op.props:
        element = get_element_type(get_element_type(op.operands[0].type))
        if 8 * get_int(op.props["alignment"]) > max(get_bit_width(element), 8):
            raise Unsupported("alignment that may not hold")


def _get_unmasked_positions(op: Operation, view: View, indices: Sequence[Datum], shape: Sequence[int]) -> Positions:
    _check_alignment(op)
    if "map" in op.props:
        indices = compile_map(op.get_prop("map", AffineMap))(indices)
    try:
        return _get_block_positions(view, indices, shape, decode_mask(None, count_elements(shape)))
    except UndefinedBehaviour:
        raise Unsupported("vector load or store out of bounds") from None  # It is target-specific.


@runs("vector.load", "affine.vector_load")
def _run_load(machine: Machine, op: Operation, view: View, *indices: Datum) -> Datum:
    if _get_cell_shape(op, 0) is not None:
        return _read_lanes(machine, view, _get_unmasked_positions(op, view, indices, ()), [None])[0]
    shape = get_static_shape(op.result.type)
    positions = _get_unmasked_positions(op, view, indices, shape)
    return Shaped(shape, _read_lanes(machine, view, positions, positions))


@runs("vector.store", "affine.vector_store")
def _run_store(machine: Machine, op: Operation, vector: Shaped, view: View, *indices: Datum) -> None:
    cells = vector if _get_cell_shape(op, 1) is None else Shaped((), [vector])
    _write_lanes(machine, view, _get_unmasked_positions(op, view, indices, cells.shape), cells.elements)


def _get_masked_positions(op: Operation, view: View, indices: Sequence[Datum], mask: Shaped) -> Positions:
    _check_alignment(op)
    enabled = decode_mask(mask)
    if op.name in ("vector.maskedload", "vector.maskedstore"):
        return _get_block_positions(view, indices, mask.shape, enabled)
    if len(mask.shape) != 1:
        raise Unsupported(f"op {op.name} with several dimensions")
    packed = iter(_get_block_positions(view, indices, [sum(enabled)], decode_mask(None, sum(enabled))))
    return [next(packed) if is_enabled else None for is_enabled in enabled]


@runs("vector.maskedload", "vector.expandload")
def _run_masked_load(machine: Machine, op: Operation, view: View, *rest: Datum) -> Shaped:
    *indices, mask, passthru = rest
    return Shaped(
        passthru.shape, _read_lanes(machine, view, _get_masked_positions(op, view, indices, mask), passthru.elements)
    )


@runs("vector.maskedstore", "vector.compressstore")
def _run_masked_store(machine: Machine, op: Operation, view: View, *rest: Datum) -> None:
    *indices, mask, vector = rest
    _write_lanes(machine, view, _get_masked_positions(op, view, indices, mask), vector.elements)


def _get_flat_positions(base: Datum, indices: Sequence[Datum], offsets: Iterable[Datum | None]) -> Positions:
    """`offsets` apply to the innermost dimension. In row-major memory they may cross into other rows."""
    strides = get_strides(base.shape)
    *outer, inner = [require_definite(index, "index") for index in indices] or [0]
    start, result = sum(index * stride for index, stride in zip(outer, strides, strict=False)) + inner, Positions()
    for offset in offsets:
        if offset is None:
            result.append(None)
        elif base.shape and 0 <= inner + require_definite(offset, "index") < base.shape[-1]:
            result.append(_locate_element(base, [*outer, inner + offset]))
        elif type(base) is View and base.strides != strides and outer:
            raise Unsupported("offset that leaves its row in a strided memref")
        elif not 0 <= start + offset < count_elements(base.shape):
            raise UndefinedBehaviour("access out of bounds")
        else:
            result += base.check_positions([base.offset + start + offset]) if type(base) is View else [start + offset]
    return result


def _get_scatter_positions(
    machine: Machine, op: Operation, base: Datum, indices: Sequence[Datum], offsets: Shaped, enabled: Iterable[bool]
) -> Positions:
    _check_alignment(op)
    enabled_offsets = [
        offset if is_enabled else None for offset, is_enabled in zip(offsets.elements, enabled, strict=True)
    ]
    positions = _get_flat_positions(base, indices, enabled_offsets)
    if indices and any(
        offset is not None and not 0 <= indices[-1] + offset < base.shape[-1] for offset in enabled_offsets
    ):
        machine.reject_in_source("offset that leaves its row")  # The vectorizer emits such gathers.
    return positions


@register_maskable("vector.gather")
def _run_gather(machine: Machine, op: Operation, base: Datum, *rest: Datum, mask: Shaped | None = None) -> Shaped:
    *indices, offsets, operand_mask, passthru = rest
    enabled = map(bool.__and__, decode_mask(operand_mask), decode_mask(mask, len(operand_mask.elements)), strict=False)
    positions = _get_scatter_positions(machine, op, base, indices, offsets, enabled)
    return Shaped(passthru.shape, _read_lanes(machine, base, positions, passthru.elements))


@runs("vector.scatter")
def _run_scatter(machine: Machine, op: Operation, base: Datum, *rest: Datum) -> Shaped | None:
    *indices, offsets, mask, vector = rest
    positions = _get_scatter_positions(machine, op, base, indices, offsets, decode_mask(mask))
    if len(set(positions) - {None}) != len(positions) - positions.count(None):
        raise Unsupported("scatter with duplicate indices")
    return _write_lanes(machine, base, positions, vector.elements)


@runs("vector.type_cast")
def _run_type_cast(machine: Machine, op: Operation, view: View) -> View:
    type, cell = require_shaped_type(op.result.type), _get_cell_shape(op, 0)
    if view.strides != get_strides(view.shape):
        raise Unsupported("type cast of a strided memref")
    cells = VectorView(
        view.cells, view.offset, None if cell is None else count_elements(cell), get_static_shape(type.element)
    )
    return View(view.buffer, cells, 0, get_static_shape(type), get_strides(get_static_shape(type)))


@runs("affine.dma_start", "memref.dma_start")
def _run_dma_start(machine: Machine, op: Operation, *operands: Datum) -> None:
    rest = iter(operands)

    def take_endpoint(name: str) -> tuple[View, Sequence[Datum]]:
        view, map = next(rest), op.props.get(name) or op.attrs.get(name)
        if isinstance(map, AffineMap):
            return view, compile_map(map)([*islice(rest, map.dims + map.symbols)])
        return view, [*islice(rest, len(view.shape))]

    source, target = take_endpoint("src_map"), take_endpoint("dst_map")
    counts = [next(rest)] if op.name == "memref.dma_start" else []
    take_endpoint("tag_map")
    size, *striding = (require_definite(operand, "size") for operand in (*counts, *rest))
    machine.consume_fuel(count_elements([size]))
    if striding or source[0].buffer is target[0].buffer:
        raise Unsupported("DMA with strides, or within one buffer")
    sources, targets = (_get_flat_positions(view, indices, range(size)) for view, indices in (source, target))
    _write_lanes(machine, target[0], targets, _read_lanes(machine, source[0], sources, sources))
