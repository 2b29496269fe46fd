"""The memref dialect."""

from collections.abc import Sequence
from itertools import pairwise

from fuzzer.dialects.declare.props import get_reassociation
from fuzzer.ir.affine import AffineMap
from fuzzer.ir.attributes import SymbolRef, UnitAttr
from fuzzer.ir.core import Operation
from fuzzer.ir.types import ShapedType, Type, get_element_type
from fuzzer.semantics import indexing
from fuzzer.semantics.constants import evaluate_attribute
from fuzzer.semantics.faults import UndefinedBehaviour, Unsupported
from fuzzer.semantics.indexing import check_shape, fill_dynamic, get_strides, require_shaped_type
from fuzzer.semantics.integers import Kernel
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.maps import compile_map, get_linear_form
from fuzzer.semantics.meanings import planned, register_yields, runs, speculatable
from fuzzer.semantics.memory import Origin, Strided, View, allocate_view, free_buffer, get_layout, has_strides
from fuzzer.semantics.props import get_int
from fuzzer.semantics.reductions import decode_atomic_kind, make_combiner
from fuzzer.semantics.reinterpreted_views import ByteView, resolve_positions
from fuzzer.semantics.tensor import get_result_shape
from fuzzer.semantics.values import UNKNOWN, Address, Datum, count_elements, get_static_shape, require_definite

register_yields("memref.alloca_scope.return", "memref.atomic_yield")
speculatable(*(f"memref.{name}" for name in ("cast", "subview", "reinterpret_cast", "expand_shape", "collapse_shape")))
speculatable("memref.reshape", "memref.transpose", "memref.memory_space_cast", "memref.extract_strided_metadata")


@runs("memref.alloc", "memref.alloca")
def _run_alloc(machine: Machine, op: Operation, *operands: Datum) -> View:
    type, rest = require_shaped_type(op.result.type), iter(operands)
    shape = fill_dynamic(type.shape, rest)
    machine.consume_fuel(count_elements(shape) >> 3)
    origin = Origin.STACK if op.name == "memref.alloca" else Origin.HEAP
    view = allocate_view(type, shape, [require_definite(symbol, "size") for symbol in rest], origin)
    machine.consume_fuel(max(len(view.cells) - count_elements(shape), 0) >> 3)
    if origin is Origin.STACK:
        machine.stack.append(view.buffer)
    return view


@runs("memref.alloca_scope", variadic=True)
def _run_alloca_scope(machine: Machine, op: Operation) -> list[Datum]:
    with machine.enter_allocation_scope():
        return machine.run_region(op.regions[0])


@planned("memref.dealloc")
def _plan_dealloc(machine: Machine, op: Operation) -> Kernel:
    return free_buffer


@runs("memref.realloc")
def _run_realloc(machine: Machine, op: Operation, old: View, *size: Datum) -> View:
    new = _run_alloc(machine, op, *size)
    kept = machine.memory.read_all(old).elements[: new.shape[0]]
    machine.memory.write(new, range(len(kept)), kept)
    free_buffer(old)
    return new


def get_global_view(machine: Machine, definition: Operation) -> View:
    if definition not in machine.globals:
        type, initial = definition.get_prop("type", ShapedType), definition.props.get("initial_value")
        origin = Origin.CONSTANT if "constant" in definition.props else Origin.GLOBAL
        shape = get_static_shape(type)
        if initial is None:
            raise Unsupported("external global")
        if isinstance(initial, UnitAttr):
            machine.consume_fuel(count_elements(shape) >> 3)
            machine.globals[definition] = allocate_view(type, shape, None, origin)
        else:
            machine.globals[definition] = View.from_elements(
                type, shape, evaluate_attribute(machine, initial).elements, origin
            )
    return machine.globals[definition]


@planned("memref.get_global")
def _plan_get_global(machine: Machine, op: Operation) -> Kernel:
    definition = machine.lookup_symbol(op.get_prop("name", SymbolRef).name, op)
    return lambda: get_global_view(machine, definition)


@planned("memref.load")
def _plan_load(machine: Machine, op: Operation) -> Kernel:
    return machine.memory.load


@planned("memref.store")
def _plan_store(machine: Machine, op: Operation) -> Kernel:
    return machine.memory.store


@runs("memref.copy")
def _run_copy(machine: Machine, op: Operation, source: View, target: View) -> None:
    if source.shape != target.shape:
        raise UndefinedBehaviour("shapes do not match")
    machine.consume_fuel(count_elements(source.shape) >> 2)
    sources, targets = source.list_positions(), target.list_positions()
    if source.buffer is target.buffer:
        if source.cells is target.cells and sources == targets:
            return
        if not set(resolve_positions(source.cells, sources)).isdisjoint(resolve_positions(target.cells, targets)):
            raise Unsupported("copy between memrefs that overlap")
    if sources:
        machine.memory.write(target, targets, machine.memory.read(source, sources))


def _update_atomically(machine: Machine, view: View, indices: Sequence[Datum], update: Kernel) -> Datum:
    """Return the old value. In a parallel loop an atomic update is not a race, but its order is unspecified."""
    if machine.memory.accesses is not None:
        raise Unsupported("atomic update in a parallel loop")
    old = machine.memory.load(view, *indices)
    machine.memory.store(update(old), view, *indices)
    return old


@runs("memref.atomic_rmw")
def _run_atomic_rmw(machine: Machine, op: Operation, value: Datum, view: View, *indices: Datum) -> Datum:
    combine = make_combiner(decode_atomic_kind(machine, get_int(op.props["kind"]), op.result.type), op.result.type)
    return _update_atomically(machine, view, indices, lambda old: combine(old, value))


@runs("memref.generic_atomic_rmw")
def _run_generic_atomic_rmw(machine: Machine, op: Operation, view: View, *indices: Datum) -> Datum:
    _update_atomically(machine, view, indices, lambda old: machine.run_block(op.body, [old])[0])
    return UNKNOWN  # The documentation specifies the stored value, but the lowering returns the previous one.


def cast_view(view: View, type: Type) -> View:
    """Check `view` against the static shape and layout of `type`. Unused strides take the values of `type`."""
    memref_type = require_shaped_type(type)
    check_shape(view.shape, memref_type)
    layout = get_layout(memref_type)
    if not memref_type.ranked or (isinstance(layout, AffineMap) and (layout.symbols or not has_strides(memref_type))):
        return view
    if not isinstance(layout, Strided):
        layout = Strided(*get_linear_form(layout)) if layout else Strided(0, get_strides(view.shape))
    offset = view.offset if layout.offset is None else layout.offset
    strides = tuple(
        actual if expected is None else expected for actual, expected in zip(view.strides, layout.strides, strict=True)
    )
    if (offset, strides) == (view.offset, view.strides):
        return view
    has_other_strides = any(
        actual != expected and extent > 1
        for actual, expected, extent in zip(view.strides, strides, view.shape, strict=True)
    )
    if (has_other_strides or offset != view.offset) and 0 not in view.shape:
        raise UndefinedBehaviour("layout differs from its type")
    return view.with_layout(offset, view.shape, strides)


@runs("memref.cast", "memref.memory_space_cast")
def _run_cast(machine: Machine, op: Operation, view: View) -> View:
    return cast_view(view, op.result.type)


@runs("memref.assume_alignment", "memref.distinct_objects", variadic=True)
def _run_assume(machine: Machine, op: Operation, *views: View) -> Sequence[View]:
    if len({view.buffer for view in views}) < len(views):
        raise Unsupported("distinct objects in one buffer")
    return views[: len(op.results)]


@runs("memref.prefetch", "affine.prefetch", "memref.dma_wait", "affine.dma_wait")
def _run_no_effect(machine: Machine, op: Operation, *operands: Datum) -> None:
    """A DMA transfer completes when it starts."""


def _check_strided(op: Operation) -> None:
    if not has_strides(require_shaped_type(op.operands[0].type)):
        raise Unsupported("view of a memref without strides")


def _check_no_overlap(machine: Machine, shape: Sequence[int], strides: Sequence[int]) -> None:
    if indexing.may_overlap(shape, strides):
        machine.reject_in_source("memref layout that overlaps itself")


@runs("memref.subview")
def _run_subview(machine: Machine, op: Operation, view: View, *dynamic: Datum) -> View:
    offset, sizes, strides = indexing.compute_slice(view.shape, view.strides, *indexing.get_slice_args(op, dynamic))
    if 0 in strides:
        _check_no_overlap(machine, sizes, strides)
    kept = indexing.get_retained_axes(op)
    result = view.with_layout(view.offset + offset, [sizes[axis] for axis in kept], [strides[axis] for axis in kept])
    return cast_view(result, op.result.type)


@runs("memref.reinterpret_cast")
def _run_reinterpret_cast(machine: Machine, op: Operation, view: View, *dynamic: Datum) -> View:
    _check_strided(op)
    (offset,), sizes, strides = indexing.get_slice_args(op, dynamic)
    count_elements(sizes)
    _check_no_overlap(machine, sizes, strides)
    return cast_view(view.with_layout(offset, sizes, strides), op.result.type)


@runs("memref.extract_strided_metadata", variadic=True)
def _run_extract_strided_metadata(machine: Machine, op: Operation, view: View) -> list[Datum]:
    _check_strided(op)
    return [view.with_layout(0, (), ()), view.offset, *view.shape, *view.strides]


@runs("memref.extract_aligned_pointer_as_index")
def _run_extract_pointer(machine: Machine, op: Operation, view: View) -> Address:
    return Address(view.buffer.serial)


@runs("memref.transpose")
def _run_transpose(machine: Machine, op: Operation, view: View) -> View:
    permute = compile_map(op.get_prop("permutation", AffineMap))
    return view.with_layout(view.offset, permute(view.shape), permute(view.strides))


@runs("memref.expand_shape")
def _run_expand_shape(machine: Machine, op: Operation, view: View, *sizes: Datum) -> View:
    shape = indexing.get_expanded_shape(op, view.shape, sizes)
    strides = [
        stride * inner
        for stride, group in zip(view.strides, get_reassociation(op), strict=True)
        for inner in get_strides([shape[axis] for axis in group])
    ]
    return cast_view(view.with_layout(view.offset, shape, strides or [1] * len(shape)), op.result.type)


@runs("memref.collapse_shape")
def _run_collapse_shape(machine: Machine, op: Operation, view: View) -> View:
    strides = []
    for group in get_reassociation(op):
        axes = [axis for axis in group if view.shape[axis] != 1] or [group[-1]]
        gaps = (view.strides[outer] != view.strides[inner] * view.shape[inner] for outer, inner in pairwise(axes))
        if 0 not in view.shape and any(gaps):
            raise UndefinedBehaviour("collapse of dimensions that are not contiguous")
        strides.append(view.strides[axes[-1]])
    return cast_view(
        view.with_layout(view.offset, indexing.get_collapsed_shape(op, view.shape), strides), op.result.type
    )


@runs("memref.reshape")
def _run_reshape(machine: Machine, op: Operation, view: View, extents: View) -> View:
    shape = machine.memory.read_all(extents).elements
    if count_elements(shape) != count_elements(view.shape):
        raise UndefinedBehaviour("shapes do not match")
    return cast_view(view.with_layout(view.offset, shape, get_strides(shape)), op.result.type)


@runs("memref.view")
def _run_view(machine: Machine, op: Operation, view: View, byte_offset: Datum, *sizes: Datum) -> View:
    shape = get_result_shape(op, sizes)
    cells = ByteView.create(
        view.cells, view.offset + require_definite(byte_offset, "index"), get_element_type(op.result.type)
    )
    if byte_offset < 0 or byte_offset + count_elements(shape) * cells.size > view.shape[0]:
        raise Unsupported("view that leaves its buffer")
    return View(view.buffer, cells, 0, shape, get_strides(shape))
