"""Drops the arguments and results of functions."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from fuzzer.ir.attributes import IntAttr
from fuzzer.ir.core import Operation
from reducers.editing import conventions
from reducers.editing.functions import FunctionEditor, get_function_type
from reducers.editing.ir_repair import BASIC, CLEANUP, USE_CONSTANTS
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.editing.working_copy import WorkingCopy
from reducers.passes.shrinking import iter_coarse_spans

_WORKGROUP_COUNT = "workgroup_attributions"


def drop_unused_arguments(state: ReductionState) -> Iterator[LazyCandidate]:
    def find_unused(function: Operation) -> list[int]:
        blocks, count = function.regions[0].blocks, len(get_function_type(function).inputs)
        return [
            i for i in range(count) if not blocks or (i < len(blocks[0].args) and blocks[0].args[i] not in state.users)
        ]

    functions = [function for function in state.functions if find_unused(function)]
    yield from CLEANUP.propose_in_chunks(
        state, functions, lambda working_copy, op: _drop_arguments(working_copy, op, find_unused(op)), ()
    )


def drop_attributions(state: ReductionState) -> Iterator[LazyCandidate]:
    """Drop unused memory attributions, the block arguments that follow the inputs of a kernel."""
    for function in filter(conventions.has_body, state.functions):
        args = function.body.args
        unused = [i for i in range(len(get_function_type(function).inputs), len(args)) if args[i] not in state.users]
        for start, stop in iter_coarse_spans(len(unused)):
            key = state.op_ids[function], start, stop
            yield BASIC.propose(state, key, _drop_attributions, function, unused[start:stop])


def drop_results(state: ReductionState) -> Iterator[LazyCandidate]:
    for function in state.functions:
        count = len(get_function_type(function).results)
        choices = [tuple(range(count))] if count else []
        if count > 1:
            choices += [(*range(kept), *range(kept + 1, count)) for kept in range(count)]
            choices += [(position,) for position in range(count)]
        for repair in (CLEANUP, BASIC):
            for positions in choices:
                key = state.op_ids[function], positions, repair
                yield repair.propose(state, key, _drop_results, function, positions)


def drop_arguments(state: ReductionState) -> Iterator[LazyCandidate]:
    """Replace a used argument with a constant. That is smaller if a caller had to create the constant."""
    for function in state.functions:
        for position in reversed(range(len(get_function_type(function).inputs))):
            for repair in (USE_CONSTANTS, replace(USE_CONSTANTS, erase_unused=False, drop_arguments=False)):
                key = state.op_ids[function], position, repair
                yield repair.propose(state, key, _drop_arguments, function, [position])


def _drop_arguments(working_copy: WorkingCopy, function: Operation, positions: Collection[int]) -> None:
    FunctionEditor(working_copy).drop_arguments(working_copy.ops[function], positions)


def _drop_attributions(working_copy: WorkingCopy, function: Operation, positions: Collection[int]) -> None:
    """Workgroup attributions come first, and an attribute holds their count."""
    copy, inputs = working_copy.ops[function], len(get_function_type(function).inputs)
    copy.body.args = conventions.drop_items(copy.body.args, positions)
    if isinstance(count := conventions.get_inherent(copy, _WORKGROUP_COUNT), IntAttr):
        dropped_count = sum(position < inputs + count.value for position in positions)
        conventions.set_inherent(copy, _WORKGROUP_COUNT, replace(count, value=count.value - dropped_count))


def _drop_results(working_copy: WorkingCopy, function: Operation, positions: Collection[int]) -> None:
    FunctionEditor(working_copy).change_results(working_copy.ops[function], positions)
