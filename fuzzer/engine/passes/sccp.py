"""`sccp`: sparse conditional constant propagation. Values start as undefined and blocks as dead, optimistically."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from fuzzer.engine.analysis.effects import can_write
from fuzzer.engine.analysis.loops import get_init_values
from fuzzer.engine.analysis.structure import collect_blocks, functions, is_transparent
from fuzzer.engine.constants import CONSTANT_OPS, is_foldable, read_integer
from fuzzer.engine.context import Context
from fuzzer.engine.editing import Replacements, create_constant
from fuzzer.engine.folds import FOLDS
from fuzzer.engine.folds.cf import BRANCH_OPS, get_feasible_edges
from fuzzer.engine.folds.scf import get_taken_region
from fuzzer.engine.symbols import count_references, is_private
from fuzzer.ir.attributes import Attribute, DenseAttr, FloatAttr, IntAttr, SymbolRef
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.types import FunctionType, get_element_type
from fuzzer.ir.verifier import get_symbol_name

_SELECTION_OPS = ("scf.if", "scf.index_switch")
_CONDITIONAL_OPS = (*_SELECTION_OPS, "cf.cond_br", "cf.switch")
_COUNTED_LOOPS = ("scf.for", "affine.for")
_YIELDING_OPS = (*_SELECTION_OPS, *_COUNTED_LOOPS, "affine.if")


@dataclass(frozen=True, slots=True)
class SCCP:
    """Propagate constants through branches, regions and calls"""

    name: ClassVar[str] = "sccp"

    def run(self, root: Operation, context: Context) -> bool:
        blocks = {function: collect_blocks(function) for function in functions(root)}
        solver = _Solver(root, blocks, context)
        solver.solve_constants()
        return sum(_materialize_constants(function, body, solver.lattice) for function, body in blocks.items()) > 0


class _Solver:
    """A value has no `lattice` entry while it is undefined, then a constant, and finally None (overdefined).

    Branches, calls and yields forward each value separately, so an update's cost is independent of their operand count.
    """

    def __init__(self, root: Operation, blocks: dict[Operation, list[Block]], context: Context) -> None:
        self.context = context
        self.lattice: dict[Value, Attribute | None] = {}
        self.live_blocks: set[Block] = set()
        self.worklist: list[Operation] = []
        self.flow_targets: dict[Value, list[Value]] = {}  # The values that each value is forwarded to.
        self.dependents: dict[Value, list[Operation]] = {}  # The ops that fold or branch on each value.
        self.callees: dict[Operation, Operation] = {}
        self.return_values = {function: _create_return_values(function) for function in blocks}
        for op in [op for body in blocks.values() for block in body for op in block.ops]:
            for value in _get_key_operands(op):
                self.dependents.setdefault(value, []).append(op)
            if op.name == "func.call" and (callee := context.symbols.resolve_symbol(op, "callee")) in blocks:
                self.callees[op] = callee
        is_whole_program = root.parent is None and any(map(is_private, blocks))
        ref_counts = count_references(root.walk()) if is_whole_program else Counter()
        ref_counts.subtract(call.get_prop("callee", SymbolRef).name for call in self.callees)
        for function in blocks:
            if not (is_whole_program and is_private(function)) or ref_counts[get_symbol_name(function) or ""]:
                self.enter_block(function.body)  # Unknown callers can pass any arguments.

    def solve_constants(self) -> None:
        while self.worklist:
            batch, self.worklist = self.worklist, []
            for op in dict.fromkeys(batch):
                if op.parent in self.live_blocks:
                    self.visit_op(op)

    def join_value(self, start: Value, constant: Attribute | None) -> None:
        lattice, updates = self.lattice, [(start, constant)]
        while updates:
            value, constant = updates.pop()
            if value in lattice:
                if lattice[value] is None or lattice[value] == constant:
                    continue
                constant = None
            lattice[value] = constant
            self.worklist.extend(self.dependents.get(value, ()))
            if value in self.flow_targets:
                updates += [(target, constant) for target in self.flow_targets[value]]

    def mark_overdefined(self, values: Sequence[Value]) -> None:
        for value in values:
            self.join_value(value, None)

    def add_flows(self, sources: Sequence[Value], targets: Sequence[Value]) -> None:
        for source, target in zip(sources, targets, strict=True):
            self.flow_targets.setdefault(source, []).append(target)
            if source in self.lattice:
                self.join_value(target, self.lattice[source])

    def enter_block(self, block: Block, arguments: Sequence[Value] | None = None) -> None:
        if block not in self.live_blocks:
            self.live_blocks.add(block)
            self.worklist.extend(block.ops)
        if arguments is None:
            self.mark_overdefined(block.args)
        else:
            self.add_flows(arguments, block.args)

    def visit_op(self, op: Operation) -> None:
        try:
            constants = [self.lattice[value] for value in _get_key_operands(op)]
        except KeyError:
            return  # The op is revisited when that operand gets a lattice value.
        name = op.name
        if name in CONSTANT_OPS:
            value = op.props["value"]
            self.join_value(op.result, value if isinstance(value, IntAttr | FloatAttr | DenseAttr) else None)
        elif name in FOLDS:
            self.visit_foldable(op, constants)
        elif name in BRANCH_OPS:
            for block, arguments in get_feasible_edges(op, constants[0] if constants else None):
                self.enter_block(block, arguments)
        elif op in self.callees:
            self.enter_block(self.callees[op].body, op.operands)
            self.add_flows(self.return_values[self.callees[op]], op.results)
        elif is_transparent(name):
            self.enter_regions(op, constants)
        else:
            self.mark_overdefined(op.results)
            for block in op.successors:
                self.enter_block(block)
            if op.parent and op is op.parent.ops[-1] and not op.successors:
                self.visit_terminator(op)

    def visit_foldable(self, op: Operation, constants: list[Attribute | None]) -> None:
        folded = FOLDS[op.name](op, constants, self.context)
        if isinstance(folded, Value):
            folded = self.lattice[folded] if folded in op.operands else None
        self.join_value(op.result, folded)

    def enter_regions(self, op: Operation, constants: list[Attribute | None]) -> None:
        if op.name in _COUNTED_LOOPS:
            self.mark_overdefined(op.body.args[:1])
            self.enter_block(op.body, [op.body.args[0], *get_init_values(op)])
            self.add_flows(op.body.args[1:], op.results)
            return
        selector = read_integer(constants[0]) if op.name in _SELECTION_OPS else None
        for region in op.regions if selector is None else [get_taken_region(op, selector)]:
            if region.blocks:
                self.enter_block(region.blocks[0])
        if op.name not in _YIELDING_OPS:
            self.mark_overdefined(op.results)

    def visit_terminator(self, terminator: Operation) -> None:
        parent = terminator.parent_op
        if parent is None or not (parent.name in _YIELDING_OPS or parent in self.return_values):
            return
        results = self.return_values.get(parent, parent.results)
        targets = parent.body.args[1:] if parent.name in _COUNTED_LOOPS else results
        if terminator.name in ("func.return", "scf.yield", "affine.yield"):
            self.add_flows(terminator.operands, targets)
        else:
            self.mark_overdefined(targets)  # An unknown terminator can yield any values.


def _get_key_operands(op: Operation) -> list[Value]:
    """Return the operands that determine the result or the successor of `op`. Others are forwarded or irrelevant."""
    if op.name in FOLDS:
        return op.operands
    return op.operands[:1] if op.name in _CONDITIONAL_OPS else []


def _create_return_values(function: Operation) -> list[Value]:
    """Create a placeholder for each result of `function`. Returns flow into it, and it flows into call results."""
    return [Value(type, function) for type in function.get_prop("function_type", FunctionType).results]


def _materialize_constants(function: Operation, blocks: list[Block], lattice: dict[Value, Attribute | None]) -> bool:
    """Replace each value that is constant in `lattice` with a constant op in the entry block of `function`."""
    constants: dict[Attribute, Operation] = {}
    replacements = Replacements()
    used = {value for op in function.walk() for value in op.operands}
    for block in blocks:
        results = [value for op in block.ops if op.name not in CONSTANT_OPS for value in op.results]
        for value in (*block.args, *results):
            if (
                (constant := lattice.get(value)) is not None
                and value in used
                and is_foldable(get_element_type(value.type))
            ):
                replacements[value] = constants.setdefault(constant, create_constant(constant, value.type)).result
    if not replacements:
        return False
    for block in blocks:
        block.ops = [
            op for op in block.ops if not (op.results and all(map(replacements.get, op.results))) or can_write(op)
        ]
    function.body.set_ops([*constants.values(), *function.body.ops])
    replacements.update_nested(function)
    return True
