"""Calls, uncalled functions and module-level ops."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from fuzzer.dialects.declare.shape import get_types, require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.edge_types import draw_edge_alloc_type
from fuzzer.generators.operand_sources import allocate_buffer
from fuzzer.generators.registry import rule
from fuzzer.generators.results import combine_values, pick_returns
from fuzzer.generators.subscripts import draw_access
from fuzzer.ir.attributes import UNIT, StringAttr, SymbolRef
from fuzzer.ir.core import Block, Module, Operation, Value
from fuzzer.ir.types import FunctionType, Type


def _build_function(b: Builder) -> Operation:
    with b.enter_isolated() as entry:
        b.fill(4)
        if b.draw(4) == 3:
            b.argument(b.draw_type() if not b.safe else b.draw_element())  # Never used.
        results = pick_returns(b)
        if b.draw(4) == 3:
            results.append(b.scalar())  # May be an argument, a constant or a duplicate result.
        b.op("func.return", results)
    return b.define_function(b.create_name("callee"), entry, get_types(entry.args), get_types(results))


def _get_symbol(function: Operation) -> SymbolRef:
    return SymbolRef(function.get_prop("sym_name", StringAttr).value)


def _pick_arguments(b: Builder, types: Sequence[Type]) -> list[Value]:
    values: list[Value] = []
    for type in types:
        values.append(b.get_unaliased(type, values))
    return values


def _emit_call(b: Builder, function: Operation) -> None:
    type = function.get_prop("function_type", FunctionType)
    op = b.op("func.call", _pick_arguments(b, type.inputs), type.results, callee=_get_symbol(function))
    if op.results and b.draw(4) == 3:
        b.hide_value(b.pick(op.results))


@rule(5, safe=True)
def generate_call(b: Builder) -> None:
    function = _build_function(b)
    for _ in range(b.pick((1, 1, 2))):
        _emit_call(b, function)
    if b.odd():
        del function.props["sym_visibility"]


@rule(1.5, safe=True)
def generate_call_that_writes(b: Builder) -> None:
    """A call between a store and a load of one element. The callee may receive the buffer twice."""
    buffer = b.shaped("memref")
    element, access = require_shaped(buffer).element, draw_access(b, buffer)
    with b.enter_isolated() as entry:
        written, read = b.argument(buffer.type), b.argument(buffer.type)
        value = combine_values(b, draw_access(b, read).load(b, read), b.value(element))
        draw_access(b, written).store(b, value, written)
        b.op("func.return")
    function = b.define_function(b.create_name("update"), entry, get_types(entry.args), ())
    access.store(b, b.value(element), buffer)
    others = _pick_arguments(b, get_types(entry.args[1:]))
    b.op("func.call", (buffer, *others), callee=_get_symbol(function))
    access.load(b, buffer)


@rule(0.7, safe=True)
def generate_call_indirect(b: Builder) -> None:
    function = _build_function(b)
    type = function.get_prop("function_type", FunctionType)
    callee = b.hide_value(b.emit("func.constant", (), type, value=_get_symbol(function)))
    b.op("func.call_indirect", (callee, *_pick_arguments(b, type.inputs)), type.results)


@rule(0.8, safe=True)
def generate_uncalled(b: Builder) -> None:
    _build_function(b)


@rule(2)
def generate_declaration(b: Builder) -> None:
    operands = b.pick_values(3)
    results = [b.draw_type() for _ in range(b.draw(3))]
    function = b.define_function(b.create_name("external"), None, get_types(operands), results)
    if b.odd():
        function.attrs["llvm.emit_c_interface"] = UNIT
    if b.draw(8) < 7:
        b.op("func.call", operands, results, callee=_get_symbol(function))


@rule(0.6)
def generate_recursion(b: Builder) -> None:
    name = b.create_name("recursive")
    with b.enter_isolated() as entry:
        b.fill(2)
        results = get_types(b.pick_values())
        call = b.op("func.call", (), results, callee=SymbolRef(name))
        b.op("func.return", call.results if b.draw(2) else b.get_values(results))
    call.operands = [*entry.args]
    function = b.define_function(name, entry, get_types(entry.args), results)
    if b.draw(2):
        _emit_call(b, function)


@contextmanager
def _enter_module_level(b: Builder) -> Iterator[Block]:
    with b.enter_isolated(takes_arguments=False) as entry:
        yield entry
    for op in entry.ops:
        b.module.body.append(op)


@rule(1)
def generate_odd_buffer_across_call(b: Builder) -> None:
    """A pass that rewrites an edge-case type must update the signature and all callers, even at module level."""
    type = draw_edge_alloc_type(b)
    with b.enter_isolated() as entry:
        buffer = allocate_buffer(b, type) if b.draw(2) else b.argument(type)
        b.fill(1)
        b.op("func.return", [buffer])
    function = b.define_function(b.create_name("buffer"), entry, get_types(entry.args), [type])
    with _enter_module_level(b) if b.odd() else nullcontext():
        _emit_call(b, function)


@rule(1)
def generate_module_level(b: Builder) -> None:
    with _enter_module_level(b) as entry:
        b.fill(3)
    for op in entry.ops:
        if op.name.startswith(("arith.", "index.", "math.")) and op.operands and b.odd():
            # A module is a graph region, where an op may use its own result or a later one.
            candidates = [value for other in entry.ops for value in other.results if value.type == op.operands[0].type]
            op.operands[0] = b.pick(candidates)


@rule(0.4)
def generate_nested_module(b: Builder) -> None:
    outer, b.module = b.module, Module()
    if b.draw(4):
        del _build_function(b).props["sym_visibility"]
    outer.body.append(Operation("builtin.module", regions=b.module.regions))
    b.module = outer


@rule(0.6)
def generate_unrealized_cast(b: Builder) -> None:
    values = b.pick_values()
    cast = b.op("builtin.unrealized_conversion_cast", values, [b.draw_type() for _ in range(b.draw_int(1, 2))])
    if values and b.draw(2):
        b.op("builtin.unrealized_conversion_cast", cast.results, get_types(values))
