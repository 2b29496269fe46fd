"""The bufferization dialect."""

from fuzzer.ir.core import Operation
from fuzzer.ir.types import get_element_type
from fuzzer.semantics import tensor
from fuzzer.semantics.faults import UndefinedBehaviour
from fuzzer.semantics.indexing import check_shape, require_shaped_type
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import runs
from fuzzer.semantics.memory import Origin, View, free_buffer
from fuzzer.semantics.props import group_operands
from fuzzer.semantics.values import UNKNOWN, Datum, Shaped, make_splat, require_definite


@runs("bufferization.alloc_tensor")
def _run_alloc_tensor(machine: Machine, op: Operation, *operands: Datum) -> Datum:
    sizes, copied, _ = group_operands(op, operands)
    return copied[0] if copied else tensor.run_empty(machine, op, *sizes)


@runs("bufferization.to_tensor")
def _run_to_tensor(machine: Machine, op: Operation, view: View) -> Shaped:
    """Bufferization makes the tensor alias the buffer, so a program that distinguishes them is unspecified."""
    contents = machine.memory.read_all(view)
    if "writable" in op.props and view.buffer.writable:
        unknown = make_splat(get_element_type(op.result.type), UNKNOWN)
        machine.memory.write(view, view.list_positions(), [unknown] * len(contents.elements))
    view.buffer.writable = False
    return contents


def _copy_to_buffer(machine: Machine, op: Operation, contents: Shaped, origin: Origin) -> View:
    machine.consume_fuel(len(contents.elements))
    check_shape(contents.shape, op.result.type)
    return View.from_elements(require_shaped_type(op.result.type), contents.shape, contents.elements, origin)


@runs("bufferization.to_buffer", "bufferization.to_memref")
def _run_to_buffer(machine: Machine, op: Operation, source: Shaped) -> View:
    return _copy_to_buffer(machine, op, source, Origin.TENSOR)


@runs("bufferization.clone")
def _run_clone(machine: Machine, op: Operation, view: View) -> View:
    """The clone may alias its source, so both become read-only."""
    clone = _copy_to_buffer(machine, op, machine.memory.read_all(view), Origin.HEAP)
    clone.buffer.writable = view.buffer.writable = False
    return clone


@runs("bufferization.materialize_in_destination")
def _run_materialize(machine: Machine, op: Operation, source: Shaped, destination: Datum) -> Shaped:
    if source.shape != destination.shape:
        raise UndefinedBehaviour("shapes do not match")
    if type(destination) is View:
        machine.consume_fuel(len(source.elements))
        machine.memory.write(destination, destination.list_positions(), source.elements)
    return source


@runs("bufferization.dealloc", variadic=True)
def _run_dealloc(machine: Machine, op: Operation, *operands: Datum) -> list[int]:
    views, conditions, retained = group_operands(op, operands)
    owned = {
        view.buffer: view for view, owns in zip(views, conditions, strict=True) if require_definite(owns, "condition")
    }
    for buffer, view in owned.items():
        if all(retained_view.buffer is not buffer for retained_view in retained):
            free_buffer(view)
    return [-(view.buffer in owned) for view in retained]
