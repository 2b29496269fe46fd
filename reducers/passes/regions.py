"""Hoists regions out of their ops, and drops loop-carried values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from fuzzer.ir.attributes import ArrayAttr, StringAttr
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.verifier import get_symbol_name
from reducers.editing import conventions
from reducers.editing.conventions import drop_items
from reducers.editing.functions import is_call
from reducers.editing.ir_repair import CLEANUP, USE_CONSTANTS, select_repair
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.editing.working_copy import WorkingCopy

_ITERATIONS_TO_TRY = range(1, 8)


def hoist_bodies(state: ReductionState) -> Iterator[LazyCandidate]:
    parent_ops = _find_region_ops(state)
    repair = select_repair(state)
    for index in range(max((len(op.regions) for op in parent_ops), default=0)):
        ops = [op for op in parent_ops if index < len(op.regions) and len(op.regions[index].blocks) == 1]
        yield from repair.propose_in_chunks(state, ops, partial(_hoist_region, index), index)


def hoist_one_iteration(state: ReductionState) -> Iterator[LazyCandidate]:
    """In an executable program, a wrong value can occur in only one iteration of a loop."""
    for op in _find_region_ops(state) if state.is_executable else ():
        blocks = op.regions[0].blocks
        if len(blocks) == 1 and any(arg in state.users for arg in blocks[0].args[: -len(op.results) or None]):
            for iteration in _ITERATIONS_TO_TRY:
                repair = replace(USE_CONSTANTS, number=iteration)
                yield repair.propose(state, (state.op_ids[op], iteration), partial(_hoist_region, 0), op)


def empty_regions(state: ReductionState) -> Iterator[LazyCandidate]:
    """Turn a function into a declaration, or remove an optional region."""
    for op in state.ops:
        for index, region in enumerate(op.regions):
            optional = conventions.has_body(op) or len(op.regions) > 1
            if region.blocks and optional and not state.is_entry(op):
                yield CLEANUP.propose(state, (state.op_ids[op], index), _empty_region, op, index)


def inline_calls(state: ReductionState) -> Iterator[LazyCandidate]:
    """Inline each function that has exactly one reference."""
    symbol_users: dict[str, list[Operation]] = {}
    for op, names in state.references.items():
        symbol_users.setdefault(names[-1], []).append(op)
    callees = {}
    for function in state.functions:
        calls = symbol_users.get(get_symbol_name(function) or "", [])
        can_inline = len(function.regions[0].blocks) == 1 and not state.is_entry(function)
        if can_inline and len(calls) == 1 and is_call(calls[0], function) and function not in calls[0].iter_ancestors():
            callees[calls[0]] = function

    def inline_call(working_copy: WorkingCopy, call: Operation) -> None:
        _replace_with_body(working_copy, working_copy.ops[call], working_copy.ops[callees[call]].body)
        working_copy.splice(working_copy.ops[callees[call]])

    yield from CLEANUP.propose_in_chunks(state, list(callees), inline_call, ())


def drop_carried_values(state: ReductionState) -> Iterator[LazyCandidate]:
    """Initial values, block arguments, yielded values and results are aligned at the ends of their lists."""
    for op in _find_region_ops(state):
        if not all(len(region.blocks) == 1 for region in op.regions):
            continue
        op_id, all_regions = state.op_ids[op], range(len(op.regions))
        for positions in _list_position_ranges(len(op.results)):
            key = op_id, "results", *positions
            yield CLEANUP.propose(state, key, _drop_carried, op, positions, op.results, all_regions, all_regions)
        if len(op.regions) == 2 and op.body.args:
            # In a while loop, the second region yields the arguments of the first, and the reverse.
            for positions in _list_position_ranges(len(op.body.args)):
                key = op_id, "before", *positions
                yield CLEANUP.propose(state, key, _drop_carried, op, positions, op.body.args, [0], [1])
            for positions in _list_position_ranges(len(op.results)):
                key = op_id, "after", *positions
                yield CLEANUP.propose(state, key, _drop_carried, op, positions, op.results, [1], [0])
        terminator = state.get_terminator(op.body)
        if terminator and len(terminator.regions) == len(op.results):
            for positions in _list_position_ranges(len(op.results)):
                key = op_id, "reductions", *positions
                yield CLEANUP.propose(state, key, _drop_reductions, op, positions)
        if len(op.body.args) == len(op.operands):
            for position in range(len(op.operands)):
                yield CLEANUP.propose(state, (op_id, "input", position), _drop_input, op, position)


def _find_region_ops(state: ReductionState) -> list[Operation]:
    ops = (op for op in state.ops if op.regions and not conventions.has_implied_region(op))
    return [op for op in ops if conventions.get_signature(op) is None and not state.is_terminator(op)]


def _list_position_ranges(count: int) -> list[range]:
    """Return all positions together, then each single one. Positions count from the end."""
    return [range(count)] * (count > 1) + [range(position, position + 1) for position in range(count)]


def _hoist_region(index: int, working_copy: WorkingCopy, op: Operation) -> None:
    _replace_with_body(working_copy, working_copy.ops[op], working_copy.ops[op].regions[index].blocks[0])


def _replace_with_body(working_copy: WorkingCopy, op: Operation, body: Block) -> None:
    terminator = working_copy.state.get_terminator(body)
    # A loop's bounds precede its initial values. The repair replaces its induction variable.
    carried = body.args[-len(op.results) :] if op.results else []
    for old, new in _align_from_end(carried if op.regions else body.args, op.operands):
        working_copy.replace(old, new)
    for old, new in _align_from_end(op.results, terminator.operands if terminator else []):
        working_copy.replace(old, new)
    working_copy.splice(op, body.ops[:-1] if terminator else body.ops)


def _align_from_end(left: Sequence[Value], right: Sequence[Value]) -> list[tuple[Value, Value]]:
    return [(a, b) for a, b in zip(reversed(left), reversed(right), strict=False) if a.type == b.type]


def _empty_region(working_copy: WorkingCopy, op: Operation, index: int) -> None:
    copy = working_copy.ops[op]
    copy.regions[index].blocks = []
    if conventions.has_body(op):
        conventions.get_attribute_dict(copy, "sym_name")["sym_visibility"] = StringAttr("private")


def _drop_carried(
    working_copy: WorkingCopy,
    op: Operation,
    from_end: range,
    carried: list[Value],
    argument_regions: Sequence[int],
    yield_regions: Sequence[int],
) -> None:
    """Drop the positions `from_end` from every value list that ends with the types of `carried`."""
    copy = working_copy.ops[op]

    def find_positions(values: list[Value]) -> list[int]:
        matches = len(_align_from_end(carried, values)) == len(carried)
        return [len(values) - 1 - position for position in from_end] if matches else []

    initial = find_positions(copy.operands) if 0 in argument_regions and find_positions(copy.body.args) else []

    def drop_values(values: list[Value]) -> list[Value]:
        for position, source in zip(find_positions(values), initial, strict=False):
            working_copy.replace(values[position], copy.operands[source])
        return drop_items(values, find_positions(values))

    for index in argument_regions:
        block = copy.regions[index].blocks[0]
        block.args = drop_values(block.args)
    for index in yield_regions:
        if terminator := working_copy.state.get_terminator(copy.regions[index].blocks[0]):
            conventions.drop_operands(terminator, find_positions(terminator.operands))
    if carried is op.results:
        copy.results = drop_values(copy.results)
    conventions.drop_operands(copy, initial)


def _drop_reductions(working_copy: WorkingCopy, op: Operation, from_end: range) -> None:
    """Each result of a parallel loop has an initial value, and an operand and a region of the terminator."""
    copy, terminator = working_copy.ops[op], working_copy.ops[op.body.ops[-1]]
    positions = [len(op.results) - 1 - position for position in from_end]
    initial = [len(op.operands) - 1 - position for position in from_end]
    for position, source in zip(positions, initial, strict=True):
        working_copy.replace(copy.results[position], copy.operands[source])
    copy.results, terminator.regions = drop_items(copy.results, positions), drop_items(terminator.regions, positions)
    conventions.drop_operands(copy, initial)
    conventions.drop_operands(terminator, positions)


def _drop_input(working_copy: WorkingCopy, op: Operation, position: int) -> None:
    """Drop an operand, its block argument, and its entry in each array that has one entry per operand.

    For a destination operand, also drop the yielded value and the result, if there is one.
    """
    copy, destinations = working_copy.ops[op], conventions.get_operand_group(op, -1)
    if position in destinations and (terminator := working_copy.state.get_terminator(copy.body)):
        conventions.drop_operands(terminator, [destinations.index(position)])
        copy.results = drop_items(copy.results, [destinations.index(position)])
    for name, items in copy.props.items():
        if isinstance(items, ArrayAttr) and len(items.items) == len(op.operands) and "iterator" not in name:
            copy.props[name] = ArrayAttr(tuple(drop_items(items.items, [position])))
    del copy.body.args[position]
    conventions.drop_operands(copy, [position])
