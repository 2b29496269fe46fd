"""`loop-invariant-code-motion`: moves loop-invariant computations before the loop."""

from dataclasses import dataclass
from typing import ClassVar

from fuzzer.engine.analysis.effects import is_speculatable
from fuzzer.engine.analysis.structure import functions, is_loop, is_transparent
from fuzzer.engine.context import Context
from fuzzer.ir.core import Operation, Region, Value
from fuzzer.ir.dominance import find_reachable_blocks


@dataclass(frozen=True, slots=True)
class LoopInvariantCodeMotion:
    """Hoist invariant operations out of loops"""

    name: ClassVar[str] = "loop-invariant-code-motion"

    def run(self, root: Operation, context: Context) -> bool:
        hoister = _Hoister()
        for function in functions(root):
            hoister.visit_region(function.regions[0], min_depth=0)
        return hoister.changed


class _Hoister:
    """Moves each op directly to the outermost valid block, across any number of loops."""

    def __init__(self) -> None:
        self.block_stack: list[list[Operation]] = []  # The new op list of each enclosing block, outermost first.
        self.depths: dict[Value, int] = {}  # The index in `block_stack` of the block that defines each value.
        self.changed = False

    def visit_region(self, region: Region, min_depth: int) -> None:
        """`min_depth` is the depth of the outermost block that only loops separate from `region`."""
        depth, depths = len(self.block_stack), self.depths
        for block in find_reachable_blocks(region):
            self.block_stack.append([])
            depths.update(dict.fromkeys(block.args, depth))
            for op in block.ops:
                target_depth = depth
                if is_transparent(op.name):
                    for inner in op.regions:
                        self.visit_region(inner, min_depth if is_loop(op.name) else depth + 1)
                elif min_depth < depth and is_speculatable(op):  # The loop can have zero iterations.
                    target_depth = max([min_depth, *(depths[value] for value in op.operands)])
                    self.changed |= target_depth < depth
                self.block_stack[target_depth].append(op)
                for result in op.results:
                    depths[result] = target_depth
            block.set_ops(self.block_stack.pop())
