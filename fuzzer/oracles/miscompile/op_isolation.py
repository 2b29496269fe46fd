"""Builds standalone programs that contain one op, with the operand values that it had in an execution."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from fuzzer.case import Program
from fuzzer.ir import types
from fuzzer.ir.attributes import StringAttr, SymbolRef
from fuzzer.ir.core import Block, Module, Operation, Region, Value
from fuzzer.ir.types import FloatType, IntegerType, get_element_type
from fuzzer.oracles.miscompile.main_wrapper import make_attribute
from fuzzer.oracles.miscompile.observations import MAIN, ComparisonOptions, FunctionExecution, Observer, is_memref
from fuzzer.semantics.faults import Fault
from fuzzer.semantics.values import Datum, Shaped

_MAX_INSTANCES, _MAX_INSTANCES_PER_OP = 40, 8


@dataclass(frozen=True, slots=True)
class OpInstance:
    op: Operation
    operands: tuple[Datum, ...]


def get_elements(value: Datum) -> list[Datum]:
    return value.elements if isinstance(value, Shaped) else [value]


def _can_isolate(op: Operation) -> bool:
    if not op.operands or not op.results or op.regions or "callee" in op.props:
        return False
    is_numeric = all(isinstance(get_element_type(value.type), IntegerType | FloatType) for value in op.operands)
    return is_numeric and not any(is_memref(value.type) for value in op.results)


def collect_op_instances(
    program: Program, execution: FunctionExecution, op_names: set[str], options: ComparisonOptions
) -> list[OpInstance]:
    """Repeat `execution`, and return the distinct instances of the ops in `op_names` that can be isolated."""
    instances: dict[tuple[Operation, str], OpInstance] = {}
    counts: Counter[Operation] = Counter()

    def record_instance(op: Operation, operands: Sequence[Datum], results: Sequence[Datum]) -> Sequence[Datum]:
        is_candidate = op.name in op_names and counts[op] < _MAX_INSTANCES_PER_OP and _can_isolate(op)
        if is_candidate and all(type(element) in (int, float) for value in operands for element in get_elements(value)):
            counts[op] += (op, repr(operands)) not in instances
            instances[op, repr(operands)] = OpInstance(op, tuple(operands))
        return results

    with suppress(Fault):
        observer = Observer(program.module, options, on_op=record_instance)
        observer.call_function(execution.function_name, execution.type, execution.args, options.fuel, execution.layout)
    return list(instances.values())[:_MAX_INSTANCES]


def _build_function(name: str, body: Block, results: Sequence[Value]) -> Operation:
    body.append(Operation("func.return", results))
    type = types.get_function_type(tuple(arg.type for arg in body.args), tuple(value.type for value in results))
    return Operation("func.func", props={"function_type": type, "sym_name": StringAttr(name)}, regions=[Region([body])])


def isolate_op(instance: OpInstance, *, constant_operands: bool) -> Program:
    """Without `constant_operands`, the op is in a function to which `@main` passes the operands."""
    op, main, operands = instance.op, Block(), []
    for operand, value in zip(op.operands, instance.operands, strict=True):
        attribute = make_attribute(value, operand.type)
        constant = main.append(Operation("arith.constant", (), [getattr(attribute, "type", "")], {"value": attribute}))
        if constant.result.type != operand.type:
            constant = main.append(Operation("tensor.cast", constant.results, [operand.type]))
        operands.append(constant.result)
    result_types = [value.type for value in op.results]
    if constant_operands:
        copy = main.append(Operation(op.name, operands, result_types, {**op.props}))
        return Program(Module([_build_function(MAIN, main, copy.results)]))
    body = Block(value.type for value in operands)
    copy = body.append(Operation(op.name, body.args, result_types, {**op.props}))
    call = main.append(Operation("func.call", operands, result_types, {"callee": SymbolRef("op")}))
    return Program(Module([_build_function("op", body, copy.results), _build_function(MAIN, main, call.results)]))
