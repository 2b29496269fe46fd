"""Deletes symbols and ops, and removes uses between the remaining ops."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from fuzzer.ir.core import Operation, Value
from reducers.editing import conventions
from reducers.editing.ir_repair import (
    BASIC,
    CLEANUP,
    FORWARD_OPERANDS,
    RETURN_UNUSED,
    USE_CONSTANTS,
    RepairOptions,
    erase_unused_ops,
    select_repair,
)
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.editing.replacement_values import ReplacementKind
from reducers.editing.working_copy import WorkingCopy

_MAX_ALTERNATIVES = 3


def delete_symbols(state: ReductionState, min_fraction: float = 0) -> Iterator[LazyCandidate]:
    """Delete symbols and their users, in chunks of at least `min_fraction` of the program."""
    sizes = {op: len(op.walk()) for ops in state.symbols.values() for op in ops if not state.is_entry(op)}
    for chunk_key, chunk in state.iter_chunks(list(sizes)):
        if sum(map(sizes.__getitem__, chunk)) >= min_fraction * len(state.ops):
            yield LazyCandidate(chunk_key, partial(_delete_ops, state, chunk, select_repair(state)))


def delete_dead_code(state: ReductionState) -> Iterator[LazyCandidate]:
    yield CLEANUP.propose(state, (), erase_unused_ops, lambda value: True)


def delete_ops(state: ReductionState) -> Iterator[LazyCandidate]:
    repairs = (USE_CONSTANTS, FORWARD_OPERANDS, CLEANUP) if state.is_executable else (RETURN_UNUSED, FORWARD_OPERANDS)
    for chunk_key, chunk in state.iter_chunks(state.statements):
        members = set(chunk)
        # Skip an op whose regions contain statements outside the chunk.
        contained_ops = [op for op in chunk if len(chunk) == 1 or _get_last_statement(state, op) in members]
        for repair in repairs:
            yield LazyCandidate((chunk_key, repair), partial(_delete_ops, state, contained_ops, repair))


def delete_one_op(state: ReductionState) -> Iterator[LazyCandidate]:
    """Delete one op without other changes, or with each kind of replacement value.

    An op that is only inferred to be a terminator is tried too. A certain terminator stays: the verifier could crash
    before it reports the missing terminator, and the reproducer would then be invalid for a second reason.
    """
    repairs = [BASIC, RepairOptions(ReplacementKind.EARLIER)]
    repairs += [replace(USE_CONSTANTS, number=number) for number in (None, 1, 0)]
    for op in reversed(state.ops):
        if not state.is_entry(op) and not (state.is_terminator(op) and conventions.is_certain_terminator(op)):
            is_used = any(result in state.users for result in op.results)
            for repair in repairs if is_used else [CLEANUP, BASIC]:
                yield repair.propose(state, (state.op_ids[op], repair), _erase_op, op)


def drop_operands(state: ReductionState) -> Iterator[LazyCandidate]:
    """Most ops have a fixed operand count, so only those that are likely to be variadic are tried."""
    for op in state.statements:
        if conventions.get_inherent(op, conventions.SEGMENTS) or len(op.operands) > 2 or not op.results:
            for position in reversed(range(len(op.operands))):
                yield CLEANUP.propose(state, (state.op_ids[op], position), _drop_operand, op, position)


def reuse_values(state: ReductionState) -> Iterator[LazyCandidate]:
    """Replace the uses of a value with an operand of its op or with an earlier value, so that it can be erased."""
    values_by_type: dict[tuple[Operation | None, str], list[Value]] = {}
    for op in state.ops:
        function = op if conventions.has_body(op) else conventions.find_enclosing_function(op)
        values = op.results if conventions.has_implied_region(op) else conventions.get_defined_values(op)
        for position, value in enumerate(values):
            earlier = values_by_type.setdefault((function, value.type), [])
            operands = [operand for operand in op.operands if operand.type == value.type]
            others = list(dict.fromkeys([*operands, *earlier[:_MAX_ALTERNATIVES]])) if value in state.users else []
            for choice, other in enumerate(others):
                yield CLEANUP.propose(state, (state.op_ids[op], position, choice), _replace_value, value, other)
            if op is function or conventions.is_source(op):
                earlier.append(value)


def _get_last_statement(state: ReductionState, op: Operation) -> Operation:
    if not op.regions or conventions.has_implied_region(op):
        return op
    return next(inner for inner in reversed(op.walk()) if inner is op or not state.is_terminator(inner))


def _delete_ops(state: ReductionState, ops: list[Operation], repair: RepairOptions) -> ReductionState:
    deleted = set(ops)
    return repair.build_candidate(WorkingCopy(state, lambda op: op not in deleted))


def _erase_op(working_copy: WorkingCopy, op: Operation) -> None:
    working_copy.splice(working_copy.ops[op])


def _drop_operand(working_copy: WorkingCopy, op: Operation, position: int) -> None:
    conventions.drop_operands(working_copy.ops[op], [position])


def _replace_value(working_copy: WorkingCopy, value: Value, other: Value) -> None:
    working_copy.replace(working_copy.values[value], working_copy.values[other])
