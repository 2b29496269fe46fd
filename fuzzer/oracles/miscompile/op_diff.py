"""Finds the names of the ops that a pass rewrote."""

import re
from collections import Counter
from collections.abc import Iterable

from fuzzer.case import Program
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.queries import collect_op_names

# The ops that any small program needs to supply its inputs and return its results.
_BOILERPLATE_OP = re.compile(
    r"(builtin|func|llvm|ub)\..*|.*\.(constant|const|yield|condition|return)|cf\.br|index\.cast[su]|arith\.index_cast"
    r"|memref\.(global|get_global|alloca?|load|store|cast)|affine\.(load|store)|tensor\.(extract|empty|cast)"
    r"|vector\.extract"
)
_ARITHMETIC_PREFIXES = ("arith.", "index.", "math.")


def count_op_names(program: Program) -> Counter[str]:
    return Counter(collect_op_names(program.module))


def drop_boilerplate(op_names: Iterable[str]) -> set[str]:
    return {name for name in op_names if not _BOILERPLATE_OP.fullmatch(name)}


def select_signature_ops(op_names: Iterable[str]) -> tuple[str, ...]:
    """Arithmetic ops occur around every other op, so they are selected only if there is no other candidate."""
    non_constant = {name for name in op_names if not name.endswith(("constant", "const"))}
    candidates = drop_boilerplate(non_constant)
    non_arithmetic = {name for name in candidates if not name.startswith(_ARITHMETIC_PREFIXES)}
    return tuple(sorted(non_arithmetic or candidates or non_constant))


def _collect_live_ops(program: Program) -> list[Operation]:
    """Dead ops are excluded because the next rewrite erases them, whichever op it applies to."""
    used_values: set[Value] = set()
    live_ops: list[Operation] = []

    def visit_op(op: Operation) -> None:
        if op.results and used_values.isdisjoint(op.results):
            nested_ops = op.walk()
            uses_memref = any(value.type.startswith("memref") for nested in nested_ops for value in nested.operands)
            if not uses_memref and not any(nested.name.endswith(("call", "print")) for nested in nested_ops):
                return
        live_ops.append(op)
        used_values.update(op.operands)
        for child in reversed([child for region in op.regions for block in region.blocks for child in block.ops]):
            visit_op(child)

    visit_op(program.module)
    return live_ops


def _count_op_fingerprints(program: Program) -> Counter[tuple[object, ...]]:
    return Counter(
        (
            op.name,
            op.parent_op.name if op.parent_op and op.regions else "",
            tuple(value.type for value in op.operands),
            tuple(value.type for value in op.results),
            frozenset(item for item in op.props.items() if item[0] != "operandSegmentSizes"),
        )
        for op in _collect_live_ops(program)
    )


def find_rewritten_ops(before: Program, after: Program) -> set[str]:
    """One tool must have printed both programs, so that they have the same default properties."""
    return {str(name) for name, *_ in _count_op_fingerprints(before) - _count_op_fingerprints(after)}
