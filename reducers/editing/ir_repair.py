"""Turns an edited working copy into a candidate that is likely to verify."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from fuzzer.ir.core import Operation, Value
from fuzzer.ir.queries import collect_symbol_references
from fuzzer.ir.verifier import get_symbol_name
from reducers.editing import conventions
from reducers.editing.functions import FunctionEditor, get_function_type
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.editing.replacement_values import ReplacementKind, ValueReplacer, collect_defined_values
from reducers.editing.working_copy import WorkingCopy


@dataclass(frozen=True, slots=True)
class RepairOptions:
    """Dead code can trigger the failure, so a repair changes only what the edit left unused, and only on request."""

    preferred_kind: ReplacementKind = ReplacementKind.ARGUMENT
    number: int | None = None  # The value of new constants. The default is the erased value, if it is known.
    return_unused: bool = False  # Return newly unused values, so that the compiler does not eliminate them.
    erase_unused: bool = False  # Erase newly unused ops and symbols.
    drop_arguments: bool = False  # Drop newly unused arguments.

    def build_candidate(self, working_copy: WorkingCopy) -> ReductionState:
        working_copy.apply_edits()
        _erase_users_of_erased_symbols(working_copy)
        functions = FunctionEditor(working_copy)
        if self.return_unused:
            _return_unused_values(working_copy, functions)
        ValueReplacer(working_copy, functions, self.preferred_kind, self.number).replace_erased_values()
        if self.erase_unused:
            erase_unused_ops(working_copy, working_copy.was_used)
        if self.drop_arguments and _drop_unused_arguments(working_copy) and self.erase_unused:
            erase_unused_ops(working_copy, working_copy.was_used)
        return working_copy.build_state()

    def propose[*Args](
        self, state: ReductionState, key: Hashable, edit: Callable[[WorkingCopy, *Args], object], *args: *Args
    ) -> LazyCandidate:
        """Return a candidate that is built by calling `edit(working_copy, *args)` and repairing the result."""

        def build() -> ReductionState:
            working_copy = WorkingCopy(state)
            edit(working_copy, *args)
            return self.build_candidate(working_copy)

        return LazyCandidate(key, build)

    def propose_in_chunks(
        self,
        state: ReductionState,
        ops: Sequence[Operation],
        edit: Callable[[WorkingCopy, Operation], object],
        key: Hashable,
    ) -> Iterator[LazyCandidate]:
        """Propose to `edit` all `ops`, then smaller chunks, since an accepted candidate costs more than others."""

        def edit_chunk(working_copy: WorkingCopy, chunk: list[Operation]) -> None:
            for op in chunk:
                edit(working_copy, op)

        for chunk_key, chunk in state.iter_chunks(ops):
            yield self.propose(state, (key, chunk_key), edit_chunk, chunk)


BASIC = RepairOptions()
CLEANUP = RepairOptions(erase_unused=True, drop_arguments=True)
RETURN_UNUSED = RepairOptions(return_unused=True, erase_unused=True, drop_arguments=True)
FORWARD_OPERANDS = RepairOptions(ReplacementKind.OPERAND, erase_unused=True, drop_arguments=True)
USE_CONSTANTS = RepairOptions(ReplacementKind.CONSTANT, erase_unused=True, drop_arguments=True)


def select_repair(state: ReductionState) -> RepairOptions:
    """An executable program keeps its values as constants, since `@main` cannot gain arguments."""
    return USE_CONSTANTS if state.is_executable else CLEANUP


def _erase_users_of_erased_symbols(working_copy: WorkingCopy) -> None:
    state = working_copy.state
    if not state.references:
        return
    present = set(working_copy.module.walk())
    defined = {name for name, ops in state.symbols.items() if not present.isdisjoint(map(working_copy.ops.get, ops))}
    for op, names in state.references.items():
        if op in working_copy.ops and not defined.issuperset(names):
            working_copy.splice(working_copy.ops[op])
    working_copy.apply_edits()


def _count_uses(working_copy: WorkingCopy) -> Counter[Value]:
    return Counter(value for op in working_copy.module.walk() for value in op.operands)


def _find_function_definitions(working_copy: WorkingCopy) -> list[Operation]:
    return [op for op in working_copy.module.walk() if op.regions and conventions.has_body(op)]


def _return_unused_values(working_copy: WorkingCopy, functions: FunctionEditor) -> None:
    """Make each function return its newly unused values, and stop returning erased values."""
    uses = _count_uses(working_copy)
    erased = uses.keys() - collect_defined_values(working_copy.module)
    for function in _find_function_definitions(working_copy):
        returns = functions.find_returns(function)
        erased_positions = {i for return_op in returns for i, value in enumerate(return_op.operands) if value in erased}
        ops = returns[0].parent.ops if returns and returns[0].parent else []
        results = (result for op in ops if not conventions.is_source(op) for result in op.results)
        added = [value for value in results if not uses[value] and working_copy.was_used(value)]
        functions.change_results(function, erased_positions, added)


def erase_unused_ops(working_copy: WorkingCopy, should_erase: Callable[[Value], bool]) -> None:
    """Erase each unused op that has a result for which `should_erase` is true, and then unreferenced symbols."""
    state, uses, ops = working_copy.state, _count_uses(working_copy), working_copy.module.walk()
    implied_ops = conventions.collect_implied_ops(ops)
    for op in reversed(ops):
        unused = not any(uses[result] for result in op.results) and any(map(should_erase, op.results))
        if unused and op not in implied_ops and not (state.is_executable and _has_effects(op, state)):
            working_copy.splice(op)
            uses.subtract(value for inner in op.walk() if inner.parent for value in inner.operands)
            op.operands = []
    working_copy.apply_edits()
    while _erase_unreferenced_symbols(working_copy):
        working_copy.apply_edits()


def _has_effects(op: Operation, state: ReductionState) -> bool:
    """A heuristic: an op without results has a side effect, and a call can have one."""
    return any(
        (not inner.results and not state.is_terminator(inner)) or collect_symbol_references(inner)
        for inner in op.walk()
        if not conventions.is_source(inner) or inner.name == "func.call"
    )


def _erase_unreferenced_symbols(working_copy: WorkingCopy) -> bool:
    state = working_copy.state
    if not state.references:
        return False
    ops = working_copy.module.walk()
    referenced = {name for op in ops for name in collect_symbol_references(op)}
    unreferenced = {name for names in state.references.values() for name in names} - referenced
    # A function without callers is still compiled, so it is erased only from an executable program.
    erased = [op for op in ops if get_symbol_name(op) in unreferenced and op.parent and not state.is_entry(op)]
    erased = [op for op in erased if state.is_executable or not any(region.blocks for region in op.regions)]
    for op in erased:
        working_copy.splice(op)
    return bool(erased)


def _drop_unused_arguments(working_copy: WorkingCopy) -> bool:
    functions, uses, changed = FunctionEditor(working_copy), _count_uses(working_copy), False
    for function in _find_function_definitions(working_copy):
        inputs = function.body.args[: len(get_function_type(function).inputs)]
        unused = {
            i
            for i, arg in enumerate(inputs)
            if not uses[arg] and (working_copy.was_used(arg) or arg not in working_copy.originals)
        }
        if unused:
            functions.drop_arguments(function, unused)
            changed = True
    return changed
