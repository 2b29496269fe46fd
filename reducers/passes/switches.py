"""Drops the cases of a switch. The first successor or region is the default, and each other one has a case value."""

from collections.abc import Iterator
from dataclasses import replace

from fuzzer.ir.attributes import DenseAttr, IntArray
from fuzzer.ir.core import Operation
from reducers.editing import conventions
from reducers.editing.conventions import drop_items
from reducers.editing.dense import create_dense_list, expand_elements
from reducers.editing.ir_repair import CLEANUP
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.editing.working_copy import WorkingCopy
from reducers.passes.shrinking import iter_coarse_spans


def drop_cases(state: ReductionState) -> Iterator[LazyCandidate]:
    for op in state.ops:
        target_count = len(op.successors or op.regions)
        if target_count > 1 and ("cases" in op.props or "case_values" in op.props):
            for start, stop in iter_coarse_spans(target_count - 1):
                yield CLEANUP.propose(state, (state.op_ids[op], start, stop), _drop_cases, op, range(start, stop))


def _drop_cases(working_copy: WorkingCopy, original: Operation, cases: range) -> None:
    op, targets = working_copy.ops[original], [case + 1 for case in cases]
    if op.successors:
        conventions.drop_operands(
            op, [position for target in targets for position in conventions.get_successor_operands(op, target)]
        )
    op.successors, op.regions = drop_items(op.successors, targets), drop_items(op.regions, targets)
    for name in ("cases", "case_operand_segments"):
        if isinstance(entries := op.props.get(name), IntArray):
            op.props[name] = replace(entries, values=tuple(drop_items(entries.values, cases)))
    if isinstance(values := op.props.get("case_values"), DenseAttr):
        if kept := drop_items(expand_elements(values), cases):
            op.props["case_values"] = create_dense_list(kept, values.type)
        else:
            del op.props["case_values"]
