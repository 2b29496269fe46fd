"""Dead code elimination and control flow simplification."""

from collections import Counter

from fuzzer.engine.analysis.effects import can_write
from fuzzer.engine.analysis.structure import is_transparent
from fuzzer.engine.editing import Replacements
from fuzzer.ir.core import Block, Operation, Region, Value
from fuzzer.ir.dominance import find_reachable_blocks


def remove_dead_ops(function: Operation) -> bool:
    return _sweep_region(function.regions[0], set())


def _sweep_region(region: Region, used: set[Value]) -> bool:
    """Remove dead ops in reverse order, so that every use of a value is visited before its definition."""
    blocks, changed = find_reachable_blocks(region), False
    if len(blocks) < len(region.blocks):
        for block in set(region.blocks).difference(blocks):
            used.update(value for op in block.ops for inner in op.walk() for value in inner.operands)
    for block in reversed(blocks):
        live_ops: list[Operation] = []
        for op in reversed(block.ops):
            if live_ops and used.isdisjoint(op.results) and not can_write(op):  # Always keeps the terminator.
                continue
            live_ops.append(op)
            used.update(op.operands)
            if is_transparent(op.name):
                for inner in op.regions:
                    changed |= _sweep_region(inner, used)
            elif op.regions:
                used.update(value for inner in op.walk() for value in inner.operands)
        if len(live_ops) < len(block.ops):
            block.ops, changed = live_ops[::-1], True
    return changed


def simplify_blocks(region: Region, replacements: Replacements, *, merge_identical: bool) -> bool:
    """Remove unreachable blocks, and merge each block into its predecessor if a `cf.br` is its only entry."""
    if merge_identical:
        _merge_return_blocks(region)
    order = find_reachable_blocks(region)
    in_degree = Counter(successor for block in order for successor in block.ops[-1].successors)
    live = set(order)
    for block in order:
        while block in live and (branch := block.ops[-1]).name == "cf.br" and in_degree[branch.successors[0]] == 1:
            successor = branch.successors[0]
            replacements.update(zip(successor.args, branch.operands, strict=True))
            block.ops.pop()
            for op in successor.ops:
                block.append(op)
            live.remove(successor)
    changed = len(live) < len(region.blocks)
    region.blocks = [block for block in region.blocks if block in live]
    return changed


def _merge_return_blocks(region: Region) -> None:
    """Redirect branches so that, of the blocks that only return the same values, just one stays reachable."""
    block_by_operands: dict[tuple[Value, ...], Block] = {}
    merged = {
        block: block_by_operands.setdefault(tuple(block.ops[0].operands), block)
        for block in region.blocks[1:]
        if not block.args and block.ops[0].name == "func.return"
    }
    for block in region.blocks:
        block.ops[-1].successors = [merged.get(successor, successor) for successor in block.ops[-1].successors]
