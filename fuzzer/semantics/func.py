"""The func dialect. A function value is represented by its op."""

from collections.abc import Sequence

from fuzzer.ir.attributes import SymbolRef
from fuzzer.ir.core import Operation
from fuzzer.ir.types import FunctionType
from fuzzer.ir.verifier import get_symbol_name
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.integers import Kernel
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import planned, register_constant, register_yields, runs
from fuzzer.semantics.printing import MEMREF_PRINTER, print_memref
from fuzzer.semantics.values import Datum, make_use_fault

_MAX_CALL_DEPTH = 100

register_yields("func.return")


def call_function(machine: Machine, function: Operation, args: Sequence[Datum]) -> list[Datum]:
    if function.name != "func.func":
        raise Unsupported(f"op {function.name}")
    if not function.regions[0].blocks:
        name, type = get_symbol_name(function) or "", function.get_prop("function_type", FunctionType)
        if not MEMREF_PRINTER.fullmatch(name) or len(args) != 1 or type.results:
            raise Unsupported("call to an external function")
        print_memref(machine, args[0], type.inputs[0])
        return []
    if machine.call_depth == _MAX_CALL_DEPTH:
        raise Unsupported("calls nested too deeply")
    caller_frame, machine.frame = machine.frame, {}
    machine.call_depth += 1
    with machine.enter_allocation_scope():
        results = machine.run_region(function.regions[0], args)
    machine.call_depth -= 1
    machine.frame = caller_frame
    return results


@planned("func.call", variadic=True)
def _plan_call(machine: Machine, op: Operation) -> Kernel:
    callee = machine.lookup_symbol(op.get_prop("callee", SymbolRef).name, op)
    return lambda *args: call_function(machine, callee, args)


@register_constant("func.constant")
def _evaluate_constant(machine: Machine, op: Operation) -> Operation:
    return machine.lookup_symbol(op.get_prop("value", SymbolRef).name, op)


@runs("func.call_indirect", variadic=True)
def _run_call_indirect(machine: Machine, op: Operation, callee: Datum, *args: Datum) -> list[Datum]:
    if not isinstance(callee, Operation):
        raise make_use_fault(callee, "callee")
    return call_function(machine, callee, args)
