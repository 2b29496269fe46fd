"""Patterns for `scf`. The loop patterns also apply to `affine.for`."""

from fuzzer.dialects.declare.clauses import set_segments
from fuzzer.engine.analysis.loops import get_init_values, match_counted_loop
from fuzzer.engine.analysis.structure import has_symbol_result
from fuzzer.engine.constants import match_integer
from fuzzer.engine.context import Context
from fuzzer.engine.editing import Rewrite
from fuzzer.engine.folds.rules import rewrites
from fuzzer.ir.attributes import IntArray
from fuzzer.ir.core import Operation, Region


def inline_region(op: Operation, region: Region) -> Rewrite | None:
    """Replace `op` with the contents of `region`, which has at most one block."""
    if has_symbol_result(op):
        return None
    rewrite = Rewrite()
    return rewrite.replace(op.results, rewrite.splice_block(region.blocks[0], ()) if region.blocks else ())


def get_taken_region(op: Operation, selector: int) -> Region:
    """Return the region that an `scf.if` or `scf.index_switch` executes for `selector`."""
    if op.name == "scf.if":
        return op.regions[0 if selector else 1]
    cases = op.get_prop("cases", IntArray).values
    return op.regions[cases.index(selector) + 1 if selector in cases else 0]


@rewrites("scf.if", "scf.index_switch")
def inline_taken_region(op: Operation, context: Context) -> Rewrite | None:
    selector = match_integer(op.operands[0])
    return None if selector is None else inline_region(op, get_taken_region(op, selector))


@rewrites("scf.execute_region")
def inline_single_block(op: Operation, context: Context) -> Rewrite | None:
    is_single_block = len(op.regions[0].blocks) == 1 and op.body.ops[-1].name == "scf.yield"
    return inline_region(op, op.regions[0]) if is_single_block and "no_inline" not in op.props else None


@rewrites("scf.for", "affine.for")
def remove_trivial_loop(op: Operation, context: Context) -> Rewrite | None:
    loop = match_counted_loop(op)
    if loop is None or loop.trip_count > 1 or (loop.trip_count == 1 and has_symbol_result(op)):
        return None
    rewrite, values = Rewrite(), get_init_values(op)
    if loop.trip_count == 1:
        values = rewrite.splice_block(op.body, [rewrite.add_constant(loop.bounds.lower, op.body.args[0].type), *values])
    return rewrite.replace(op.results, values)


@rewrites("scf.for", "affine.for")
def drop_unchanged_iter_args(op: Operation, context: Context) -> Rewrite | None:
    body, rewrite, kept = op.body, Rewrite([op]), []
    terminator = body.ops[-1]
    for row in zip(get_init_values(op), body.args[1:], terminator.operands, op.results, strict=True):
        init, argument, yielded, result = row
        if yielded is argument or yielded is init:
            rewrite.replace([argument, result], [init, init])
        else:
            kept.append(row)
    if not rewrite.values:
        return None
    inits, body.args[1:], terminator.operands, op.results = ([row[column] for row in kept] for column in range(4))
    if op.name == "affine.for":
        set_segments(op, *op.get_segments()[:2], inits)
    else:
        op.operands[3:] = inits
    return rewrite
