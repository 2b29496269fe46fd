"""A case under reduction, with the analyses that reducer passes use."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from heapq import heappop, heappush
from typing import NamedTuple

from fuzzer import dialects
from fuzzer.case import Case, Pipeline, Program
from fuzzer.ir import core
from fuzzer.ir.attributes import Attribute
from fuzzer.ir.core import Block, Module, Operation, Value
from fuzzer.ir.queries import collect_symbol_references
from fuzzer.ir.verifier import get_symbol_name
from reducers.editing import conventions
from reducers.editing.conventions import InferredOpTraits
from reducers.editing.resources import Resources

ENTRY_POINT = "main"
_EXTRA_FUEL = 1000


@dataclass(frozen=True, eq=False)
class ReductionState:
    case: Case
    traits: InferredOpTraits | None = None  # None if the program is reduced as text.
    is_executable: bool = False  # If so, `@main` must take no arguments and return scalars.
    # An op keeps its id across candidates, so that a rejected edit of it is not tried again.
    op_ids: dict[Operation, int] = field(default_factory=dict)
    resources: Resources = field(default_factory=Resources)
    has_external_text: bool = False  # The text was not printed by zerostep.

    @staticmethod
    def parse(case: Case, is_executable: bool = False) -> ReductionState:
        """Raises ParseError."""
        module = case.program.module
        ops = module.walk()
        op_ids = {op: op_id for op_id, op in enumerate(ops)}
        traits, resources = InferredOpTraits.infer(ops), Resources.parse(module.resources)
        return ReductionState(case, traits, is_executable, op_ids, resources, has_external_text=True)

    def reassign_ids(self) -> ReductionState:
        return replace(self, op_ids={op: op_id for op_id, op in enumerate(self.op_ids)})

    def replace_pipeline(self, pipeline: Pipeline) -> ReductionState:
        return replace(self, case=Case(self.case.program, pipeline))

    @property
    def module(self) -> Module:
        return self.case.program.module

    def copy_as_text(self) -> Case:
        """Return the case without its IR, which takes far more memory than the text."""
        return Case(Program(self.case.program.text), self.case.pipeline)

    def is_smaller_than(self, other: ReductionState) -> bool:
        """This order is well-founded, so a reduction terminates."""
        if self._counts != other._counts:
            return self._counts < other._counts
        own_text, other_text = (state._canonical_text + str(state.case.pipeline) for state in (self, other))
        return (len(own_text), own_text) < (len(other_text), other_text)

    @cached_property
    def _canonical_text(self) -> str:
        """Only texts from one printer are comparable: zerostep's expands aliases, unlike a tool's."""
        return dialects.generic_text(self.module) if self.has_external_text else self.case.program.text

    @cached_property
    def _counts(self) -> tuple[int, int, int]:
        uses = sum(len(op.operands) + len(op.successors) for op in self.op_ids)
        return len(self.case.pipeline.passes), len(self.op_ids), uses

    @cached_property
    def ops(self) -> list[Operation]:
        """The ops that a pass may edit, parents first."""
        implied_ops = conventions.collect_implied_ops(self.op_ids)
        return [op for op in self.op_ids if op.parent and op not in implied_ops]

    @cached_property
    def statements(self) -> list[Operation]:
        """The editable ops that are neither terminators nor symbols."""
        return [op for op in self.ops if not self.is_terminator(op) and get_symbol_name(op) is None]

    @cached_property
    def functions(self) -> list[Operation]:
        return [op for op in self.ops if op.regions and conventions.get_signature(op) is not None]

    @cached_property
    def users(self) -> dict[Value, list[Operation]]:
        return core.collect_users(self.module)

    @cached_property
    def symbols(self) -> dict[str, list[Operation]]:
        """A name maps to several ops if nested modules reuse it."""
        symbols: dict[str, list[Operation]] = {}
        for op in self.ops:
            if (name := get_symbol_name(op)) is not None:
                symbols.setdefault(name, []).append(op)
        return symbols

    @cached_property
    def references(self) -> dict[Operation, list[str]]:
        """The names of this program's symbols that each op references."""
        names = ((op, [name for name in collect_symbol_references(op) if name in self.symbols]) for op in self.ops)
        return {op: referenced for op, referenced in names if referenced}

    @cached_property
    def known_constants(self) -> dict[Value, Attribute]:
        """For each value, a constant that it equals in at least one execution of its op."""
        from reducers.editing import constant_evaluation

        if self.is_executable:
            return constant_evaluation.observe_values(self.module, ENTRY_POINT)
        return constant_evaluation.fold_values(self.module)

    def is_as_executable_as(self, other: ReductionState) -> bool:
        """Whether this runs without undefined behavior or an infinite loop, which the oracle is slow to detect."""
        if not self.is_executable or not other._fuel:
            return True
        from reducers.editing import constant_evaluation

        return constant_evaluation.measure_fuel(self.module, ENTRY_POINT, 2 * other._fuel + _EXTRA_FUEL) is not None

    @cached_property
    def _fuel(self) -> int | None:
        from reducers.editing import constant_evaluation

        return constant_evaluation.measure_fuel(self.module, ENTRY_POINT)

    def is_entry(self, op: Operation) -> bool:
        return self.is_executable and get_symbol_name(op) == ENTRY_POINT

    def is_terminator(self, op: Operation) -> bool:
        return self.traits is not None and op.name in self.traits.terminators

    def get_terminator(self, block: Block) -> Operation | None:
        return block.ops[-1] if block.ops and self.is_terminator(block.ops[-1]) else None

    def iter_chunks(self, ops: Sequence[Operation]) -> Iterator[tuple[Hashable, list[Operation]]]:
        """Yield all `ops`, then halves, quarters and so on: larger chunks first, then later ones.

        A chunk is the ops whose ids share their high bits. Those bits are its key, which therefore stays valid after
        edits elsewhere. The next bit splits the chunk.
        """
        pending = [(0, 0, list(ops))] if ops else []
        while pending:
            chunk = heappop(pending)[2]
            op_ids = [self.op_ids[op] for op in chunk]
            low_bit_count = (min(op_ids) ^ max(op_ids)).bit_length()
            yield (low_bit_count, op_ids[0] >> low_bit_count), chunk
            for bit in (0, 1) if low_bit_count else ():
                half = [op for op in chunk if (self.op_ids[op] >> (low_bit_count - 1)) & 1 == bit]
                heappush(pending, (-len(half), -self.op_ids[half[0]], half))


class LazyCandidate(NamedTuple):
    """A candidate that is built only if the search reaches it. A rejected `key` is skipped until the round ends."""

    key: Hashable
    build: Callable[[], ReductionState | None]


ReducerPass = Callable[[ReductionState], Iterator[LazyCandidate]]
