"""`cse`: replaces an op with an equivalent op that dominates it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

from fuzzer.dialects import is_pure
from fuzzer.engine.analysis.effects import can_write, is_load
from fuzzer.engine.analysis.structure import functions, is_transparent
from fuzzer.engine.context import Context
from fuzzer.engine.dead_code import remove_dead_ops
from fuzzer.engine.editing import Replacements
from fuzzer.ir.core import Block, Operation, Region
from fuzzer.ir.dominance import build_dominator_tree

_ExpressionTable = dict[Hashable, Operation]


@dataclass(frozen=True, slots=True)
class CSE:
    """Eliminate common subexpressions"""

    name: ClassVar[str] = "cse"

    def run(self, root: Operation, context: Context) -> bool:
        changed = False
        for function in functions(root):
            replacements = Replacements()
            _visit_region(function.regions[0], {}, replacements)
            changed |= remove_dead_ops(function) or bool(replacements)
        return changed


def _visit_region(region: Region, available: _ExpressionTable, replacements: Replacements) -> None:
    """Restores `available` before it returns. The entries of a block are the newest, so popping removes them."""
    tree = build_dominator_tree(region) if len(region.blocks) > 1 else {block: [] for block in region.blocks}
    worklist, initial_size = [(block, len(available)) for block in region.blocks[:1]], len(available)
    while worklist:
        block, inherited_size = worklist.pop()
        _truncate_table(available, inherited_size)
        _visit_block(block, available, replacements)
        worklist.extend((child, len(available)) for child in tree[block])
    _truncate_table(available, initial_size)
    for block in region.blocks:
        if block not in tree:
            for op in block.ops:
                replacements.update_nested(op)


def _truncate_table(available: _ExpressionTable, size: int) -> None:
    for _ in range(len(available) - size):
        available.popitem()


def _visit_block(block: Block, available: _ExpressionTable, replacements: Replacements) -> None:
    block_local: _ExpressionTable = {}  # Valid only in this block: loads since the last write, and `linalg.index`.
    kept = []
    for op in block.ops:
        if replacements:
            replacements.update_operands(op)
        if op.results and not op.regions and (is_pure(op.name) or is_load(op.name)):
            key = (op.name, *op.operands, *[value.type for value in op.results], *op.props.items(), *op.attrs.items())
            table = block_local if is_load(op.name) or op.name == "linalg.index" else available
            if (existing := table.setdefault(key, op)) is not op:
                replacements.update(zip(op.results, existing.results, strict=True))
                continue
        elif block_local and can_write(op):
            block_local.clear()
        if is_transparent(op.name):
            for region in op.regions:
                _visit_region(region, available, replacements)
        elif op.regions:
            replacements.update_nested(op)
        kept.append(op)
    block.ops = kept
