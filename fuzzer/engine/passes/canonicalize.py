"""`canonicalize`: applies folds and patterns until it reaches a fixed point."""

from dataclasses import dataclass
from itertools import count
from typing import ClassVar

from fuzzer.dialects import arith
from fuzzer.engine.analysis.structure import functions, is_transparent
from fuzzer.engine.checked import Int64
from fuzzer.engine.constants import CONSTANT_OPS
from fuzzer.engine.context import Context, PassDeclinedError
from fuzzer.engine.dead_code import remove_dead_ops, simplify_blocks
from fuzzer.engine.editing import Replacements, Rewrite, create_constant
from fuzzer.engine.folds import FOLDS, PATTERNS
from fuzzer.engine.options import option
from fuzzer.ir.attributes import Attribute
from fuzzer.ir.core import Block, Operation, Region, Value
from fuzzer.ir.dominance import find_reachable_blocks


@dataclass(frozen=True, slots=True)
class Canonicalize:
    """Fold operations, simplify control flow and remove dead code"""

    name: ClassVar[str] = "canonicalize"
    top_down: bool = option(True, "Rewrite an op before its nested ops")
    region_simplify: str = option(
        "normal", "The level of control flow simplification", values=("disabled", "normal", "aggressive")
    )
    max_iterations: Int64 = option(Int64(10), "Maximum sweeps over a function; -1 for no limit")
    max_num_rewrites: Int64 = option(Int64(-1), "Maximum rewrites per sweep; -1 for no limit")
    test_convergence: bool = option(False, "Fail if max-iterations is reached before convergence")
    disable_patterns: tuple[str, ...] = option((), "Names of the patterns to disable")
    enable_patterns: tuple[str, ...] = option((), "Names of the only patterns to apply")

    def run(self, root: Operation, context: Context) -> bool:
        changed = False
        for function in functions(root):
            for iteration in count():
                if iteration == self.max_iterations:
                    if self.test_convergence:
                        raise PassDeclinedError(function, f"did not converge in {iteration} iterations")
                    break
                sweep = _Sweep(self, context)
                changed |= sweep.run(function)
                if not sweep.needs_rerun:
                    break
            changed |= remove_dead_ops(function)
        return changed

    def is_pattern_enabled(self, name: str) -> bool:
        return name not in self.disable_patterns and (not self.enable_patterns or name in self.enable_patterns)


class _Sweep:
    """Visits each op of a function once, definitions first. Constants are deduplicated and moved to the entry block."""

    def __init__(self, options: Canonicalize, context: Context) -> None:
        self.options, self.context = options, context
        self.replacements = Replacements()
        self.constants: dict[tuple[str, Attribute], Operation] = {}
        self.rewrite_budget = int(options.max_num_rewrites)
        self.changed = False
        self.needs_rerun = False  # A rewrite might enable another on an op that was already visited.

    def run(self, function: Operation) -> bool:
        entry = function.body
        original_ops = entry.ops[:]
        self.visit_region(function.regions[0])
        entry.set_ops([*self.constants.values(), *entry.ops])
        return self.changed or entry.ops != original_ops

    def visit_region(self, region: Region) -> None:
        level = self.options.region_simplify
        if len(region.blocks) > 1 and level != "disabled":
            self.changed |= simplify_blocks(region, self.replacements, merge_identical=level == "aggressive")
        blocks = find_reachable_blocks(region)
        for block in blocks:
            self.visit_block(block)
        if len(blocks) < len(region.blocks):
            for block in set(region.blocks).difference(blocks):
                for op in block.ops:
                    self.replacements.update_nested(op)

    def visit_block(self, block: Block) -> None:
        worklist, kept = block.ops[::-1], []
        replacements, top_down = self.replacements, self.options.top_down
        while worklist:
            op = worklist.pop()
            name, op.parent = op.name, block
            if name in CONSTANT_OPS:
                existing = self.constants.setdefault((name, op.props["value"]), op)
                if existing is not op:
                    replacements[op.result] = existing.result
                    self.changed = True
                continue
            if replacements:
                replacements.update_operands(op)
            if op.regions and not top_down:
                self.visit_regions(op)
            if self.rewrite_budget and (name in FOLDS or name in PATTERNS) and (rewrite := self.try_rewrite(op)):
                replacements.update(rewrite.values)
                worklist.extend(reversed(rewrite.ops))
                self.rewrite_budget -= 1
                self.changed = True
                self.needs_rerun |= not self.rewrite_budget or not _is_whole_function_body(block)
                continue
            if op.regions and top_down:
                self.visit_regions(op)
            kept.append(op)
        block.ops = kept

    def visit_regions(self, op: Operation) -> None:
        if is_transparent(op.name):
            for region in op.regions:
                self.visit_region(region)
        else:
            self.replacements.update_nested(op)

    def try_rewrite(self, op: Operation) -> Rewrite | None:
        fold = FOLDS.get(op.name)
        folded = fold(op, [*map(arith.get_constant_attribute, op.operands)], self.context) if fold else None
        if isinstance(folded, Value):
            return Rewrite([], {op.result: folded})
        if folded is not None:
            constant = create_constant(folded, op.result.type)
            return Rewrite([constant], {op.result: constant.result})
        for pattern in PATTERNS.get(op.name, ()):
            if self.options.is_pattern_enabled(pattern.__name__) and (rewrite := pattern(op, self.context)):
                return rewrite
        return None


def _is_whole_function_body(block: Block) -> bool:
    """If `block` is a function's only block, a rewrite in it can only enable rewrites of later ops."""
    region = block.parent
    return bool(region and len(region.blocks) == 1 and region.parent and region.parent.name == "func.func")
