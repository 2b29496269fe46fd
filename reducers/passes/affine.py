"""Shrinks affine maps and sets, and drops the operands that they no longer need."""

from collections.abc import Iterator
from dataclasses import replace

from fuzzer.ir.affine import AffineMap, Binary, Expr
from fuzzer.ir.core import Operation
from reducers.editing import conventions
from reducers.editing.ir_repair import CLEANUP
from reducers.editing.maps import Affine, drop_input, get_expressions, replace_expressions
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.editing.working_copy import WorkingCopy
from reducers.passes.shrinking import iter_shorter_tuples, list_smaller_numbers


def shrink_affine(state: ReductionState) -> Iterator[LazyCandidate]:
    for op in state.ops:
        maps = {name: value for name, value in conventions.get_attributes(op).items() if isinstance(value, Affine)}
        for index, (name, old) in enumerate(maps.items()):
            key = state.op_ids[op], name
            for position, operand in enumerate(_get_map_operands(op, list(maps.values()), index)):
                for number in (0, 1):
                    new = drop_input(old, position, number)
                    yield CLEANUP.propose(state, (key, position, number), _set_map, op, name, new, [operand])
            for choice, new in enumerate(_shrink_map(old)):
                yield CLEANUP.propose(state, (key, choice), _set_map, op, name, new, [])


def _get_map_operands(op: Operation, maps: list[Affine], index: int) -> range:
    """Return the operands of `maps[index]`: its operand group or, without groups, its part of the last operands."""
    counts, group = [affine.dims + affine.symbols for affine in maps], conventions.get_operand_group(op, index)
    if len(group) == counts[index]:
        return group
    start = len(op.operands) - sum(counts[index:])
    return range(start, start + counts[index]) if sum(counts) <= len(op.operands) else range(0)


def _shrink_map(old: Affine) -> Iterator[Affine]:
    if isinstance(old, AffineMap):
        yield from (replace(old, results=results) for results in iter_shorter_tuples(old.results) if results)
    else:
        yield from (replace(old, constraints=kept) for kept in iter_shorter_tuples(old.constraints) if kept)
    exprs = get_expressions(old)
    for position, expr in enumerate(exprs):
        for new in _shrink_expression(expr):
            yield replace_expressions(old, [*exprs[:position], new, *exprs[position + 1 :]])


def _shrink_expression(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, int):
        yield from list_smaller_numbers(expr)
        return
    yield 0
    if isinstance(expr, Binary):
        yield from (expr.left, expr.right)
        yield from (replace(expr, left=left) for left in _shrink_expression(expr.left) if left != 0)
        yield from (replace(expr, right=right) for right in _shrink_expression(expr.right) if right != 0)


def _set_map(working_copy: WorkingCopy, op: Operation, name: str, value: Affine, dropped: list[int]) -> None:
    conventions.set_inherent(working_copy.ops[op], name, value)
    conventions.drop_operands(working_copy.ops[op], dropped)
