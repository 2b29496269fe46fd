"""The most aggressive passes: each candidate keeps only one small part of the program."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from fuzzer.ir.attributes import Attribute, SymbolRef
from fuzzer.ir.core import Operation, Value, collect_users
from fuzzer.ir.verifier import get_symbol_name
from reducers.editing import conventions
from reducers.editing.functions import FunctionEditor, get_function_type
from reducers.editing.ir_repair import USE_CONSTANTS, RepairOptions
from reducers.editing.reduction_state import ENTRY_POINT, LazyCandidate, ReductionState
from reducers.editing.working_copy import WorkingCopy

_SLICE_REPAIR = RepairOptions(return_unused=True, drop_arguments=True)
_MAX_FUNCTION_GROUPS = 64  # The maximum number of groups into which the functions are split.
_MAX_RETURN_POINTS = 16
_RANGE_SLICE_DEPTH = 3
_MAX_OPS_TO_SLICE = 300  # A program with more ops is cheaper to reduce with other passes first.


def keep_one_function(state: ReductionState) -> Iterator[LazyCandidate]:
    """Keep one function or one range of functions, first without callees and then with them."""
    functions = [op for op in state.functions if op.regions[0].blocks]
    if state.is_executable:
        for function in functions if len(functions) > 2 else ():
            yield LazyCandidate(state.op_ids[function], partial(_keep_ops, state, function.walk()))
        return
    for parts, with_callees in ((_MAX_FUNCTION_GROUPS, False), (_MAX_FUNCTION_GROUPS, True), (8, False), (2, False)):
        if len(functions) > (1 if parts == _MAX_FUNCTION_GROUPS else 2 * parts):
            for position, part in enumerate(_split_evenly(functions, parts)):
                yield LazyCandidate(
                    (parts, with_callees, position), partial(_keep_functions, state, part, with_callees)
                )


def keep_rare_ops(state: ReductionState) -> Iterator[LazyCandidate]:
    """Keep only the ops with rare names. Most of a long program is a few common ops, which seldom trigger a bug."""
    if state.is_executable or len(state.ops) <= _MAX_OPS_TO_SLICE:
        return
    counts = Counter(op.name for op in state.statements)
    for divisor in (1000, 100, 10):
        if ops := [op for op in state.statements if counts[op.name] * divisor <= len(state.statements)]:
            yield LazyCandidate(divisor, partial(_keep_ops, state, ops))


def keep_one_range(state: ReductionState) -> Iterator[LazyCandidate]:
    """Keep one range of the statements of a long program, and the ops that define their operands."""
    if len(state.ops) <= _MAX_OPS_TO_SLICE:
        return
    for parts in (16, 3):
        for position, part in enumerate(_split_evenly(state.statements, parts)):
            yield LazyCandidate((parts, position), partial(_keep_ops, state, part))


def keep_one_op(state: ReductionState, max_op_count: int = _MAX_OPS_TO_SLICE) -> Iterator[LazyCandidate]:
    """Keep one op and its constants; then also its ancestors and more of its backward slice."""
    if len(state.ops) > max_op_count:
        return
    slices = [
        (depth, op, _compute_slice(state, op, depth))
        for depth in ((0, 1) if state.is_executable else (0, 1, _MAX_OPS_TO_SLICE))
        for op in state.statements
        if not conventions.is_constant(op)
    ]
    for depth, op, ops in sorted(slices, key=lambda entry: len(entry[2])):
        if depth == 0 or 2 * len(ops) <= len(state.statements):
            yield LazyCandidate((depth, state.op_ids[op]), partial(_keep_slice, state, op, ops, lift=depth == 0))


def keep_one_result(state: ReductionState) -> Iterator[LazyCandidate]:
    """In an executable program, return one value and drop the later ops. Earlier values are tried first."""
    if not state.is_executable:
        return
    functions = set(state.functions)
    return_points = [
        (value.owner, value)
        for value in state.known_constants
        if isinstance(value.owner, Operation) and value.owner.parent_op in functions
        if conventions.is_scalar(value.type) and not conventions.is_constant(value.owner)
    ]
    count = _MAX_RETURN_POINTS if len(state.ops) > _MAX_OPS_TO_SLICE else len(return_points)
    for part in _split_evenly(return_points, count or 1):
        op, value = part[0]
        yield USE_CONSTANTS.propose(state, (state.op_ids[op], op.results.index(value)), _return_only, value)


def _return_only(working_copy: WorkingCopy, original: Value) -> None:
    """Each caller, up to the entry point, returns directly after the call."""
    functions, value, visited = FunctionEditor(working_copy), working_copy.values[original], set[Operation]()
    while isinstance(op := value.owner, Operation) and (block := op.parent) and (function := op.parent_op):
        if function in visited or not conventions.has_body(function):
            break
        visited.add(function)
        if len(function.regions[0].blocks) == 1:
            for later_op in block.ops[block.ops.index(op) + 1 : -1]:
                working_copy.splice(later_op)
        functions.change_results(function, range(len(get_function_type(function).results)), [value])
        calls = [call for call in functions.find_calls(function) if call.results]
        if not calls:
            break
        value = calls[0].results[-1]


def _split_evenly[T](ops: Sequence[T], count: int) -> list[Sequence[T]]:
    size = math.ceil(len(ops) / count) or 1
    return [ops[start : start + size] for start in range(0, len(ops), size)]


def _keep_functions(state: ReductionState, roots: Sequence[Operation], with_callees: bool) -> ReductionState | None:
    kept = _add_required_ops(state, (op for root in roots for op in root.walk()), with_callees)
    if with_callees and 2 * len(kept) > len(state.ops):
        return None
    return _SLICE_REPAIR.build_candidate(WorkingCopy(state, kept.__contains__))


def _keep_ops(state: ReductionState, ops: Sequence[Operation]) -> ReductionState | None:
    slice_ops = _add_backward_slice(set(ops), _RANGE_SLICE_DEPTH, 2 * len(ops))
    kept = _add_required_ops(state, [*slice_ops, *filter(conventions.is_source, _iter_defining_ops(slice_ops))], False)
    return _build_slice(WorkingCopy(state, kept.__contains__), ops[-1])


def _compute_slice(state: ReductionState, op: Operation, depth: int) -> set[Operation]:
    """Return `op`, its backward slice to `depth`, and their constants. If `depth` is not 0, include their ancestors."""
    ops = _add_backward_slice(set(op.walk()), depth, len(state.statements) // 2)
    if depth:
        ops.update(
            [outer for inner in ops for outer in inner.iter_ancestors() if outer.parent and not get_symbol_name(outer)]
        )
    return ops | set(filter(conventions.is_constant, _iter_defining_ops(ops)))


def _add_backward_slice(ops: set[Operation], depth: int, max_op_count: int) -> set[Operation]:
    """Add the backward slice of `ops` to `depth`. Stop once there are more than `max_op_count` ops."""
    frontier = list(ops)
    for _ in range(depth):
        frontier = [inner for definition in set(_iter_defining_ops(frontier)) - ops for inner in definition.walk()]
        ops.update(frontier)
        if not frontier or len(ops) > max_op_count:
            break
    return ops


def _keep_slice(state: ReductionState, op: Operation, ops: set[Operation], lift: bool) -> ReductionState | None:
    working_copy = WorkingCopy(state, _add_required_ops(state, ops, lift and not state.is_executable).__contains__)
    if lift and (function := conventions.find_enclosing_function(op)):
        _replace_body(
            working_copy, function, [inner for inner in state.ops if inner in ops and inner.parent_op not in ops]
        )
    return _build_slice(working_copy, op)


def _build_slice(working_copy: WorkingCopy, kept: Operation) -> ReductionState | None:
    """In an executable program, `@main` calls the rest of the function with the arguments of its first call."""
    state = working_copy.state
    if not state.is_executable:
        return _SLICE_REPAIR.build_candidate(working_copy)
    function = conventions.find_enclosing_function(kept)
    if function is None or function.parent_op is not state.module:
        return None
    if not state.is_entry(function):
        _call_from_entry(working_copy, function)
    candidate = _SLICE_REPAIR.build_candidate(working_copy)
    has_result = any(candidate.is_entry(op) and get_function_type(op).results for op in candidate.functions)
    return candidate if has_result else None


def _call_from_entry(working_copy: WorkingCopy, function: Operation) -> None:
    copy, used = working_copy.ops[function], collect_users(working_copy.ops[function])
    unused = [position for position, arg in enumerate(copy.body.args) if arg not in used]
    FunctionEditor(working_copy).drop_arguments(copy, unused)
    callee: dict[str, Attribute] = {"callee": SymbolRef(get_symbol_name(function) or "")}
    arguments = conventions.drop_items(function.body.args, unused)
    call = Operation("func.call", arguments, get_function_type(copy).results, callee)
    scalars = [result for result in call.results if conventions.is_scalar(result.type)]
    entry = conventions.create_function(ENTRY_POINT, [call], scalars)
    others = [op for op in working_copy.module.body.ops if op is copy or not conventions.has_body(op)]
    working_copy.module.body.set_ops([*others, entry])


def _replace_body(working_copy: WorkingCopy, function: Operation, ops: list[Operation]) -> None:
    """Make `ops` the whole body of `function`."""
    copy = working_copy.ops[function]
    returns = FunctionEditor(working_copy).find_returns(copy)
    if returns:
        copy.body.set_ops([*(working_copy.ops[op] for op in ops if function in op.iter_ancestors()), returns[0]])
        del copy.regions[0].blocks[1:]


def _iter_defining_ops(ops: Iterable[Operation]) -> Iterator[Operation]:
    return (value.owner for op in ops for value in op.operands if isinstance(value.owner, Operation))


def _add_required_ops(state: ReductionState, ops: Iterable[Operation], with_callees: bool) -> set[Operation]:
    """Return `ops`, their ancestors, and the symbols that they reference."""
    kept: set[Operation] = set()
    pending = list(ops)
    while pending:
        op = pending.pop()
        if op in kept:
            continue
        kept.add(op)
        if parent := op.parent_op:
            pending.append(parent)
        for name in state.references.get(op, ()):
            for symbol in state.symbols[name]:
                if symbol not in kept and (with_callees or not conventions.has_body(symbol)):
                    # Of a module in a nested symbol reference, only the referenced symbol is needed.
                    is_container = len(state.references[op]) > 1 and symbol.regions and not conventions.has_body(symbol)
                    pending.extend([symbol] if is_container else symbol.walk())
    return kept
