"""Selects the ops of a program that a pass tolerance applies to."""

import re
from collections.abc import Iterable, Iterator

from fuzzer.case import Pass
from fuzzer.ir.attributes import SymbolRef
from fuzzer.ir.core import Block, Module, Operation, Value
from fuzzer.ir.types import INDEX, FloatType, IntegerType, ShapedType, Type, get_element_type
from fuzzer.ir.verifier import get_symbol_name
from fuzzer.targets.profiles.pass_tolerance import OpSelector

FLOAT_TYPE_PATTERN = r"b?f\d+\w*"


def _get_types(op: Operation) -> list[Type]:
    return [value.type for value in (*op.operands, *op.results)]


def make_op_selector(name_pattern: str = ".*", element_type_pattern: str = "") -> OpSelector:
    """Select by regular expressions for the whole op name, and for the element type of an operand or a result."""

    def is_selected(op: Operation) -> bool:
        if not re.fullmatch(name_pattern, op.name):
            return False
        element_types = map(get_element_type, _get_types(op))
        return not element_type_pattern or any(re.fullmatch(element_type_pattern, type) for type in element_types)

    return lambda module, pass_: filter(is_selected, module.walk())


def select_index_dependent_ops(module: Module, pass_: Pass) -> Iterator[Operation]:
    """Select the ops that compute with `index`, which includes the address computation of a buffer with a rank."""
    for op in module.walk():
        for type in _get_types(op):
            is_addressed = isinstance(type, ShapedType) and type.kind != "vector" and (type.rank or not type.ranked)
            if is_addressed or get_element_type(type) == INDEX or op.name == "memref.alloc":
                yield op


def select_converted_type_ops(module: Module, pass_: Pass) -> Iterable[Operation] | None:
    """For a pass named like `demote-f64-to-f32`, select the ops on the first type in its name."""
    source_type = re.search(r"\b(b?f|i)\d+\b", pass_.name)
    return make_op_selector(".*", f"[su]?{source_type[0]}")(module, pass_) if source_type else None


def select_emulated_float_ops(module: Module, pass_: Pass) -> Iterable[Operation] | None:
    source_types = re.findall(r"\w+", dict(pass_.options).get("source-types", ""))
    return make_op_selector(".*", "|".join(source_types))(module, pass_) if source_types else ()


def select_wide_integer_conversions(module: Module, pass_: Pass) -> Iterator[Operation]:
    max_width = dict(pass_.options).get("widest-int-supported", "")
    for op in module.walk():
        if op.name in ("arith.sitofp", "arith.uitofp"):
            source = get_element_type(op.operands[0].type)
            if isinstance(source, IntegerType) and source.width > (int(max_width) if max_width.isdecimal() else 32):
                yield op


def select_loop_reductions(module: Module, pass_: Pass) -> Iterator[Operation]:
    """Select the float ops that update a loop-carried value."""
    for loop in module.walk():
        if loop.results and loop.name in ("affine.for", "scf.for"):
            carried = {arg for arg in loop.body.args if isinstance(get_element_type(arg.type), FloatType)}
            yield from (op for op in loop.body.ops if not carried.isdisjoint(op.operands))


def _is_memref(value: Value) -> bool:
    return isinstance(value.type, ShapedType) and value.type.kind == "memref"


def _find_sources(value: Value) -> set[object]:
    """Return the values, and the names of the globals, that the memref `value` may be a view of."""
    sources: set[object] = set()
    visited, worklist = {value}, [value]
    while worklist:
        current = worklist.pop()
        op = current.owner
        if isinstance(op, Operation) and op.name == "memref.get_global":
            sources.add(op.props.get("name"))
        elif isinstance(op, Operation) and not op.name.startswith("memref.alloc"):
            operands = {operand for inner in op.walk() for operand in filter(_is_memref, inner.operands)} - visited
            visited |= operands
            worklist += operands
        sources.add(current)
    return sources


def _may_alias(values: Iterable[Value]) -> bool:
    sources = [_find_sources(value) for value in values if _is_memref(value)]
    return sum(map(len, sources)) > len(set().union(*sources))


def select_aliased_argument_accesses(module: Module, pass_: Pass) -> Iterator[Operation]:
    """Select the ops on memref arguments in each function that is reachable from a call with aliasing operands."""
    functions = {get_symbol_name(op): op for op in module.body.ops}
    calls = [op for op in module.walk() if op.name == "func.call" and _may_alias(op.operands)]
    while calls:
        function = functions.pop(calls.pop().get_prop("callee", SymbolRef).name, None)
        for op in function.walk() if function else ():
            sources = (source for value in op.operands if _is_memref(value) for source in _find_sources(value))
            if op.name == "func.call":
                calls.append(op)
            elif any(isinstance(source, Value) and isinstance(source.owner, Block) for source in sources):
                yield op


def _is_static_allocation(value: Value) -> bool:
    return isinstance(value.owner, Operation) and value.owner.name == "memref.alloc" and not value.owner.operands


def select_returned_buffer_accesses(module: Module, pass_: Pass) -> Iterator[Operation]:
    """Select the ops on each buffer that a function returns, unless it returns only distinct new allocations."""
    ops, sources, function_names = module.walk(), set[object](), set[str | None]()
    for op in ops:
        returned = [*filter(_is_memref, op.operands)] if op.name == "func.return" else []
        if op.parent_op and (_may_alias(returned) or not all(map(_is_static_allocation, returned))):
            sources.update(*map(_find_sources, returned))
            function_names.add(get_symbol_name(op.parent_op))
    for op in ops:
        callee = op.props.get("callee")
        if not sources.isdisjoint((*op.operands, *op.results)) or getattr(callee, "name", "") in function_names:
            yield op


def select_memref_calls(module: Module, pass_: Pass) -> Iterator[Operation]:
    calls = (op for op in module.walk() if op.name.startswith("func.call"))
    return (op for op in calls if any(map(_is_memref, (*op.operands, *op.results))))
