"""Patterns for `cf`."""

from fuzzer.dialects import arith
from fuzzer.dialects.cf import get_branch_operands
from fuzzer.engine.constants import match_integer, read_elements, read_integer
from fuzzer.engine.context import Context
from fuzzer.engine.editing import Rewrite
from fuzzer.engine.folds.rules import rewrites
from fuzzer.ir.attributes import Attribute
from fuzzer.ir.core import Block, Operation, Value

BRANCH_OPS = ("cf.br", "cf.cond_br", "cf.switch")


def get_feasible_edges(branch: Operation, condition: Attribute | None) -> list[tuple[Block, list[Value]]]:
    """Return each possible successor of `branch` with its arguments. `condition` is operand 0, if it is constant."""
    edges = [*zip(branch.successors, get_branch_operands(branch), strict=True)]
    flag = read_integer(condition)
    if flag is None or len(edges) == 1:
        return edges
    if branch.name == "cf.cond_br":
        return [edges[0 if flag else 1]]
    cases = read_elements(branch.props.get("case_values"))
    if cases is None:
        return edges
    return [edges[cases.index(flag) + 1 if flag in cases else 0]]


@rewrites("cf.cond_br", "cf.switch")
def branch_directly(op: Operation, context: Context) -> Rewrite | None:
    first, *others = get_feasible_edges(op, arith.get_constant_attribute(op.operands[0]))
    if any(other != first for other in others):
        return None
    return Rewrite([Operation("cf.br", first[1], successors=[first[0]])])


@rewrites("cf.assert")
def drop_true_assertion(op: Operation, context: Context) -> Rewrite | None:
    return Rewrite() if match_integer(op.operands[0]) else None
