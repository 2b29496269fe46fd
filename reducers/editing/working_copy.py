"""A mutable copy of the program of a `ReductionState`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count

from fuzzer import dialects
from fuzzer.case import Case, Program
from fuzzer.ir.attributes import Attribute
from fuzzer.ir.core import Block, Module, Operation, Region, Value
from reducers.editing.conventions import has_implied_region
from reducers.editing.reduction_state import ReductionState

OpFilter = Callable[[Operation], bool]


class WorkingCopy:
    """An edit can leave uses of erased values. `RepairOptions.build_candidate` replaces them."""

    def __init__(self, state: ReductionState, keep: OpFilter | None = None) -> None:
        """Copy only the ops that `keep` accepts, and their blocks' terminators, so that a small candidate is cheap."""
        self.state = state
        self.resources = state.resources
        self.ops: dict[Operation, Operation] = {}  # These three map originals to copies.
        self.values: dict[Value, Value] = {}
        self.blocks: dict[Block, Block] = {}
        self._splices: dict[Operation, list[Operation]] = {}
        self._replacements: dict[Value, Value] = {}
        source = state.module
        self.module = self.ops[source] = Module(self._copy_block_ops(source.body, keep))
        self.module.props, self.module.attrs = source.props.copy(), source.attrs.copy()
        self.module.location, self.module.aliases = source.location, source.aliases
        for op in self.ops.values():
            if op.operands:
                op.operands = [self.values.get(value, value) for value in op.operands]
            if op.successors:
                op.successors = [self.blocks[block] for block in op.successors]
        self.originals = {copy: original for original, copy in self.values.items()}

    def _copy_block_ops(self, block: Block, keep: OpFilter | None) -> Iterator[Operation]:
        for op in block.ops:
            if keep is None or keep(op):
                yield self._copy_op(op, keep)
            elif op is block.ops[-1] and self.state.is_terminator(op):
                yield self._copy_op(op, None)

    def _copy_op(self, op: Operation, keep: OpFilter | None) -> Operation:
        copy = self.ops[op] = Operation(op.name, op.operands, (), op.props.copy(), (), op.successors, op.attrs.copy())
        copy.location = op.location
        for result in op.results:
            self.values[result] = copy.add_result(result.type)
        for region in op.regions:
            copied = copy.add_region(Region())
            for block in region.blocks:
                ops = self._copy_block_ops(block, None if has_implied_region(op) else keep)
                self.blocks[block] = copied.append(Block([arg.type for arg in block.args], ops))
                self.values.update(zip(block.args, self.blocks[block].args, strict=True))
        return copy

    def splice(self, op: Operation, ops: Iterable[Operation] = ()) -> None:
        """Replace `op` with `ops`, which can include `op`, at the next `apply_edits`."""
        self._splices[op] = [*ops]

    def replace(self, old: Value, new: Value) -> None:
        """Replace the uses of `old` with `new` at the next `apply_edits`."""
        if self._resolve_value(new) is not old:
            self._replacements[old] = new

    def apply_edits(self) -> None:
        if self._splices or self._replacements:
            self._apply_edits_in(self.module)
            self._splices, self._replacements = {}, {}

    def _apply_edits_in(self, parent: Operation) -> None:
        for region in parent.regions:
            for block in region.blocks:
                block.set_ops(self._iter_spliced(block.ops))
                for op in block.ops:
                    op.operands = [self._resolve_value(value) for value in op.operands]
                    if op.regions:
                        self._apply_edits_in(op)

    def _iter_spliced(self, ops: list[Operation]) -> Iterator[Operation]:
        for op in ops:
            if op in self._splices:
                yield from self._iter_spliced(self._splices.pop(op))
            else:
                yield op

    def _resolve_value(self, value: Value) -> Value:
        while value in self._replacements:
            value = self._replacements[value]
        return value

    def was_used(self, value: Value) -> bool:
        return self.originals.get(value) in self.state.users

    def get_known_constant(self, value: Value) -> Attribute | None:
        """Return the constant that `value`, or its original, is known to equal."""
        return self.state.known_constants.get(self.originals.get(value, value))

    def build_state(self) -> ReductionState:
        """Return the current program, without repairs."""
        self.apply_edits()
        old = self.state.op_ids
        kept = {copy: old[op] for op, copy in self.ops.items()}
        ops = self.module.walk()
        new_ids = count(max(kept.values()) + 1)
        op_ids = {op: kept[op] if op in kept else next(new_ids) for op in ops}
        if self.resources.entries:
            self.resources = self.resources.filter_referenced(dialects.generic_text(self.module))
            self.module.resources = str(self.resources)
        case = Case(Program(self.module), self.state.case.pipeline)
        return replace(self.state, case=case, op_ids=op_ids, resources=self.resources, has_external_text=False)
