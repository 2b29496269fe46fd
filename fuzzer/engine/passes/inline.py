"""`inline`: copies callees into their callers, from the leaves of the call graph up."""

from dataclasses import dataclass
from typing import ClassVar

from fuzzer.case import Pipeline
from fuzzer.dialects import arith
from fuzzer.engine import pipeline
from fuzzer.engine.analysis.structure import functions, is_top_level, open_ops
from fuzzer.engine.checked import Int64, try_mul
from fuzzer.engine.context import Context, EnginePass, PassDeclinedError
from fuzzer.engine.editing import STAGE_ATTR, Replacements, Rewrite, apply_rewrites
from fuzzer.engine.options import option
from fuzzer.engine.passes.symbol_dce import remove_dead_symbols
from fuzzer.errors import ZerostepError
from fuzzer.ir.core import Block, Operation, Value

_MAX_CALLEE_OPS = 300  # This also limits how much inlining can increase a caller's nesting depth.
_GROWTH_FACTOR, _GROWTH_OFFSET = 4, 1000  # A run adds at most factor * (ops in the program) + offset ops.


@dataclass(frozen=True, slots=True)
class Inline:
    """Inline calls, and simplify each function before it is inlined"""

    name: ClassVar[str] = "inline"
    default_pipeline: str = option("canonicalize", "The passes that simplify a function")
    op_pipelines: str = option("", "Pipelines that override it by op name, as in func.func(cse)")
    inlining_threshold: Int64 = option(
        Int64(2**32 - 1), "Maximum callee size, as a percentage of the caller's size", type="uint"
    )
    max_iterations: Int64 = option(Int64(4), "Maximum inlining rounds per function", type="uint")

    def run(self, root: Operation, context: Context) -> bool:
        if root.name != "builtin.module":
            return False
        cleanup_passes = self._build_cleanup_passes(root, context)
        order, inlinable = _sort_callees_first(functions(root), context)
        inliner = _Inliner(self, context, op_budget=_GROWTH_FACTOR * len(root.walk()) + _GROWTH_OFFSET)
        changed = False
        for function in order:
            changed |= sum(cleanup.run(function, context) for cleanup in cleanup_passes) > 0
            for _ in range(int(self.max_iterations)):
                if not inliner.inline_calls(function):
                    break
                changed = True
                for cleanup in cleanup_passes:
                    cleanup.run(function, context)
            if function in inlinable:
                inliner.register_callee(function)
        defined = set(order)
        return remove_dead_symbols(root, context, lambda op: op in defined) or changed

    def _build_cleanup_passes(self, root: Operation, context: Context) -> list[EnginePass]:
        try:
            specs = Pipeline.parse(f"any({self.op_pipelines})").passes
            text = ",".join(str(spec) for spec in specs if spec.anchor == ("func.func",))
            return pipeline.build_passes(Pipeline.parse(f"any({text or self.default_pipeline})"), context.passes)
        except ZerostepError as error:
            raise PassDeclinedError(root, f"has an invalid inliner pipeline: {error}") from error


def _sort_callees_first(definitions: list[Operation], context: Context) -> tuple[list[Operation], set[Operation]]:
    """Return `definitions` with callees before callers, and the set of those that cannot reach a recursive call."""
    callers: dict[Operation | None, list[Operation]] = {function: [] for function in definitions}
    pending_counts = {}
    for function in definitions:
        calls = (context.symbols.resolve_symbol(op, "callee") for op in open_ops(function) if op.name == "func.call")
        callees = {callee for callee in calls if callee in callers}
        pending_counts[function] = len(callees)
        for callee in callees:
            callers[callee].append(function)
    order = [function for function in definitions if not pending_counts[function]]
    for function in order:
        for caller in callers[function]:
            pending_counts[caller] -= 1
            if not pending_counts[caller]:
                order.append(caller)
    return order + [function for function in definitions if pending_counts[function]], set(order)


@dataclass(frozen=True, slots=True)
class _CalleeInfo:
    size: int
    needs_top_level: bool  # It has several blocks, or affine symbols that would be invalid in a nested region.


class _Inliner:
    def __init__(self, options: Inline, context: Context, op_budget: int) -> None:
        self.options, self.context, self.op_budget = options, context, op_budget
        self.callees: dict[Operation | None, _CalleeInfo] = {}

    def register_callee(self, function: Operation) -> None:
        ops, blocks = function.walk(), function.regions[0].blocks
        has_known_exits = all(block.ops[-1].successors or block.ops[-1].name == "func.return" for block in blocks)
        if len(ops) <= _MAX_CALLEE_OPS and has_known_exits and "no_inline" not in function.props | function.attrs:
            indices = [v for op in ops if op.name.startswith("affine.") for v in op.operands if v.type == "index"]
            self.callees[function] = _CalleeInfo(len(ops), any(map(_is_symbol_operand, indices)) or len(blocks) > 1)

    def inline_calls(self, caller: Operation) -> bool:
        rewrites: dict[Operation, Rewrite] = {}
        multi_block_calls: dict[Operation, Operation] = {}
        ops = open_ops(caller)
        limit = try_mul(self.options.inlining_threshold, len(ops))
        for call in ops:
            if call.name != "func.call" or "no_inline" in call.props or STAGE_ATTR in call.attrs:
                continue
            function = self.context.symbols.resolve_symbol(call, "callee")
            callee = self.callees.get(function)
            if function is None or callee is None or (callee.needs_top_level and call.parent_op is not caller):
                continue
            if callee.size > self.op_budget or (limit is not None and 100 * callee.size > limit):
                continue
            self.op_budget -= callee.size
            if len(function.regions[0].blocks) > 1:
                multi_block_calls[call] = function
            else:
                rewrite = rewrites[call] = Rewrite()
                rewrite.replace(call.results, rewrite.splice_block(function.clone().body, call.operands))
        apply_rewrites(caller, rewrites)
        if multi_block_calls:
            _split_at_calls(caller, multi_block_calls)
        return bool(rewrites or multi_block_calls)


def _is_symbol_operand(value: Value) -> bool:
    """Return whether the affine operand `value` is neither a constant nor an induction variable: its scope matters."""
    return arith.get_constant_attribute(value) is None and (is_top_level(value) or isinstance(value.owner, Operation))


def _split_at_calls(caller: Operation, callees: dict[Operation, Operation]) -> None:
    """Replace each call with a branch to a clone of its callee, whose returns branch to a continuation block."""
    region, replacements = caller.regions[0], Replacements()
    blocks, region.blocks = region.blocks, []
    for block in blocks:
        ops, block.ops = block.ops, []
        current = region.append(block)
        for op in ops:
            if op not in callees:
                current.append(op)
                continue
            clones, continuation = callees[op].clone().regions[0].blocks, Block(value.type for value in op.results)
            current.append(Operation("cf.br", op.operands, successors=clones[:1]))
            for clone in clones:
                if not clone.ops[-1].successors:
                    clone.append(Operation("cf.br", clone.ops.pop().operands, successors=[continuation]))
                region.append(clone)
            replacements.update(zip(op.results, continuation.args, strict=True))
            current = region.append(continuation)
    replacements.update_nested(caller)
