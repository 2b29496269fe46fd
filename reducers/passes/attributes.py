"""Drops and shrinks attributes and locations."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from fuzzer.ir.attributes import (
    ArrayAttr,
    Attribute,
    DenseAttr,
    DictAttr,
    FloatAttr,
    IntArray,
    IntAttr,
    OpaqueAttr,
    StringAttr,
)
from fuzzer.ir.core import Operation
from fuzzer.ir.types import DYNAMIC
from reducers.editing import conventions
from reducers.editing.conventions import replace_item
from reducers.editing.ir_repair import BASIC
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.editing.working_copy import WorkingCopy
from reducers.passes.shrinking import iter_shorter_tuples, list_smaller_numbers

_STRUCTURAL_NAMES = ("sym_name", "function_type", "value", conventions.SEGMENTS)
_MINIMAL_LITERAL = re.compile(r"[01](?:\.0*(?:[eE]\+0+)?)?|true|false|")
_MAX_ITEMS = 16


def drop_metadata(state: ReductionState) -> Iterator[LazyCandidate]:
    """Drop locations and discardable attributes."""
    ops = [state.module, *state.ops]
    yield from BASIC.propose_in_chunks(state, [op for op in state.op_ids if op.location], _drop_location, "locations")
    yield from BASIC.propose_in_chunks(state, [op for op in ops if op.attrs], _drop_discardable, "attributes")


def drop_attributes(state: ReductionState) -> Iterator[LazyCandidate]:
    ops_by_attribute: dict[tuple[str, str], list[Operation]] = {}
    for op in [state.module, *state.ops]:
        for name, value in conventions.get_attributes(op).items():
            if name not in _STRUCTURAL_NAMES and not (name in op.props and _is_likely_default(value)):
                ops_by_attribute.setdefault((op.name, name), []).append(op)
    for key, ops in ops_by_attribute.items():
        yield from BASIC.propose_in_chunks(state, ops, partial(_drop_attribute, key[1]), key)


def shrink_constants(state: ReductionState) -> Iterator[LazyCandidate]:
    """Set many constants to 1 in one candidate."""
    ops = [op for op in state.ops if "value" in op.props and any(_shrink_attribute(op.props["value"]))]
    for chunk_key, chunk in state.iter_chunks(ops):
        if len(chunk) > 1:
            yield BASIC.propose(state, chunk_key, _minimize_constants, chunk)


def shrink_attributes(state: ReductionState) -> Iterator[LazyCandidate]:
    for op in [state.module, *state.ops]:
        for name, value in conventions.get_attributes(op).items():
            # Another predicate changes the op's meaning without simplifying it.
            if name not in (conventions.SEGMENTS, "sym_name", "sym_visibility", "predicate"):
                for choice, smaller in enumerate(_shrink_attribute(value)):
                    yield BASIC.propose(state, (state.op_ids[op], name, choice), _set_attribute, op, name, smaller)


def _is_likely_default(value: Attribute) -> bool:
    """Custom syntax omits such a property, so dropping it would cost a failing run and not shorten the result."""
    if isinstance(value, OpaqueAttr):
        return value.text.endswith("<none>")
    return (isinstance(value, IntAttr) and not value.value) or (isinstance(value, IntArray) and not value.values)


def _shrink_attribute(attribute: Attribute) -> Iterator[Attribute]:
    match attribute:
        case IntAttr(value) if attribute.type != "i1":
            # The minimum integer means `?` only in an array.
            yield from (replace(attribute, value=number) for number in list_smaller_numbers(max(value, DYNAMIC + 1)))
        case FloatAttr(text) if not _MINIMAL_LITERAL.fullmatch(text):
            yield from (replace(attribute, literal=literal) for literal in ("1.0", "0.0"))
        case DenseAttr(body) if not _MINIMAL_LITERAL.fullmatch(body):
            yield from filter(None, (conventions.create_literal(number, attribute.type) for number in (1, 0)))
        case StringAttr(text) if len(text) > _MAX_ITEMS:
            yield StringAttr("")
        case IntArray(values):
            for position, value in enumerate(values[:_MAX_ITEMS]):
                for number in list_smaller_numbers(value)[:3]:
                    yield replace(attribute, values=replace_item(values, position, number))
            yield from (replace(attribute, values=shorter) for shorter in iter_shorter_tuples(values))
        case ArrayAttr(items):
            yield from map(ArrayAttr, iter_shorter_tuples(items))
            for position, item in enumerate(items[:_MAX_ITEMS]):
                yield from (ArrayAttr(replace_item(items, position, new)) for new in _shrink_attribute(item))
        case DictAttr(entries):
            yield from map(DictAttr, iter_shorter_tuples(entries))
            for position, (name, item) in enumerate(entries[:_MAX_ITEMS]):
                for new in _shrink_attribute(item):
                    yield DictAttr(replace_item(entries, position, (name, new)))


def _drop_location(working_copy: WorkingCopy, op: Operation) -> None:
    working_copy.ops[op].location = None


def _drop_discardable(working_copy: WorkingCopy, op: Operation) -> None:
    working_copy.ops[op].attrs = {name: value for name, value in op.attrs.items() if name in _STRUCTURAL_NAMES}


def _drop_attribute(name: str, working_copy: WorkingCopy, op: Operation) -> None:
    del conventions.get_attribute_dict(working_copy.ops[op], name)[name]


def _minimize_constants(working_copy: WorkingCopy, ops: list[Operation]) -> None:
    for op in ops:
        _set_attribute(working_copy, op, "value", next(_shrink_attribute(op.props["value"])))


def _set_attribute(working_copy: WorkingCopy, op: Operation, name: str, value: Attribute) -> None:
    conventions.set_inherent(working_copy.ops[op], name, value)
