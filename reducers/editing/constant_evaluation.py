"""Uses the interpreter to find constants that can replace a program's values."""

from collections.abc import Sequence
from contextlib import suppress

from fuzzer.dialects import is_pure
from fuzzer.ir.attributes import Attribute, DenseAttr, FloatAttr, IntAttr
from fuzzer.ir.core import Module, Operation, Value
from fuzzer.ir.types import FloatType, IntegerType, ShapedType, Type
from fuzzer.semantics.faults import Fault, Unsupported
from fuzzer.semantics.interpreter import DEFAULT_FUEL, Interpreter
from fuzzer.semantics.values import Datum, Shaped
from reducers.editing.conventions import create_function

_MAX_ELEMENTS = 1024
_MAX_FAULTS = 8


def observe_values(module: Module, entry: str) -> dict[Value, Attribute]:
    """Return the first value of each SSA value in an execution of `entry`, up to the first fault."""
    return _execute_function(module, entry)[0]


def _execute_function(module: Module, entry: str) -> tuple[dict[Value, Attribute], Fault | None]:
    data: dict[Value, Datum] = {}

    def record_values(op: Operation, operands: Sequence[Datum], results: Sequence[Datum]) -> Sequence[Datum]:
        for value, datum in zip([*op.operands, *op.results], [*operands, *results], strict=False):
            data.setdefault(value, datum)
        return results

    try:
        Interpreter(module, observer=record_values).call(entry)
    except Fault as fault:
        return _create_constants(data), fault
    return _create_constants(data), None


def measure_fuel(module: Module, entry: str, max_fuel: int = DEFAULT_FUEL) -> int | None:
    """Return None if `entry` has undefined behavior or exceeds `max_fuel`, and 0 if it is unsupported."""
    interpreter = Interpreter(module)
    try:
        interpreter.call(entry, fuel=max_fuel)
    except Fault as fault:
        return 0 if isinstance(fault, Unsupported) else None
    return max_fuel - interpreter.fuel


def fold_values(module: Module) -> dict[Value, Attribute]:
    """Return the values that depend only on constants, by executing a function that holds clones of their ops."""
    ops = [op for op in module.walk() if op.results and not op.regions and is_pure(op.name)]
    for _ in range(_MAX_FAULTS):
        copies: dict[Value, Value] = {}
        body = {op.clone(copies): op for op in ops if all(value in copies for value in op.operands)}
        constants, fault = _execute_function(Module([create_function("fold", body)]), "fold")
        if not fault or fault.op not in body:
            break
        ops.remove(body[fault.op])
    return {value: constants[copy] for value, copy in copies.items() if copy in constants}


def _create_constants(data: dict[Value, Datum]) -> dict[Value, Attribute]:
    constants = {}
    for value, datum in data.items():
        with suppress(ValueError, OverflowError):  # A float that has no literal.
            if constant := _create_constant(datum, value.type):
                constants[value] = constant
    return constants


def _create_constant(datum: Datum, type: Type) -> Attribute | None:
    if isinstance(type, IntegerType) and isinstance(datum, int):
        return IntAttr(int(datum), type)
    if isinstance(type, FloatType) and isinstance(datum, float):
        return FloatAttr.from_value(float(datum), type)
    if isinstance(type, ShapedType) and isinstance(datum, Shaped) and 0 < (type.size or 0) <= _MAX_ELEMENTS:
        return DenseAttr.from_values([item if isinstance(item, int | float) else 0 for item in datum.elements], type)
    return None
