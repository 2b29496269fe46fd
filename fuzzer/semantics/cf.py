"""The cf dialect."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from fuzzer.ir.core import Block, Operation
from fuzzer.semantics.faults import AssertionFailed, Unsupported
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import Jump, register_branch, runs
from fuzzer.semantics.props import get_ints
from fuzzer.semantics.values import Datum, make_scalar, require_definite


def _get_edges(op: Operation) -> list[tuple[Block, slice]]:
    """Return each successor with the slice of its arguments, in the operands after the first."""
    ends = accumulate(len(block.args) for block in op.successors)
    return [(block, slice(end - len(block.args), end)) for block, end in zip(op.successors, ends, strict=True)]


@register_branch("cf.br")
def _plan_br(op: Operation) -> Jump:
    return lambda *operands: (op.successors[0], operands)


@register_branch("cf.cond_br")
def _plan_cond_br(op: Operation) -> Jump:
    if_true, if_false = _get_edges(op)

    def jump(condition: Datum, *operands: Datum) -> tuple[Block, Sequence[Datum]]:
        block, arguments = if_true if require_definite(condition, "condition") else if_false
        return block, operands[arguments]

    return jump


@register_branch("cf.switch")
def _plan_switch(op: Operation) -> Jump:
    default, *edges = _get_edges(op)
    cases = [make_scalar(case, op.operands[0].type) for case in get_ints(op.props.get("case_values"))]
    by_case, case_counts = dict(zip(cases, edges, strict=True)), Counter(cases)

    def jump(flag: Datum, *operands: Datum) -> tuple[Block, Sequence[Datum]]:
        if case_counts[require_definite(flag, "condition")] > 1:
            raise Unsupported("switch with a repeated case")
        block, arguments = by_case.get(flag, default)
        return block, operands[arguments]

    return jump


@runs("cf.assert")
def _run_assert(machine: Machine, op: Operation, condition: Datum) -> None:
    if not require_definite(condition, "condition"):
        raise AssertionFailed("failed assertion")
