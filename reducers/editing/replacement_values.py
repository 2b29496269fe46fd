"""Replaces each use of a value that an edit erased."""

from collections import ChainMap
from enum import Enum, auto

from fuzzer import dialects
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.types import Type
from reducers.editing import conventions
from reducers.editing.functions import FunctionEditor
from reducers.editing.working_copy import WorkingCopy

_MAX_SEARCHED_OPERANDS = 200

Scope = ChainMap[Type, Value]
"""The latest visible value of each type."""


class ReplacementKind(Enum):
    ARGUMENT = auto()  # A new argument of the function.
    OPERAND = auto()  # A value from which the erased value was computed.
    EARLIER = auto()  # The latest value of the same type.
    CONSTANT = auto()


ARGUMENT, OPERAND, EARLIER, CONSTANT = ReplacementKind
_FALLBACK_ORDER = {
    ARGUMENT: (ARGUMENT, CONSTANT, EARLIER),
    OPERAND: (OPERAND, EARLIER, ARGUMENT, CONSTANT),
    EARLIER: (EARLIER, ARGUMENT, CONSTANT),
    CONSTANT: (CONSTANT, EARLIER, ARGUMENT),
}


def collect_defined_values(root: Operation) -> set[Value]:
    return {value for op in root.walk() for value in conventions.get_defined_values(op)}


class ValueReplacer:
    def __init__(
        self, working_copy: WorkingCopy, functions: FunctionEditor, preferred_kind: ReplacementKind, number: int | None
    ) -> None:
        """New constants have the value `number`. If that is None, they have the erased value if known, or else zero."""
        self._working_copy, self._state, self._functions = working_copy, working_copy.state, functions
        self._preferred_kind, self._number = preferred_kind, number
        self._defined = collect_defined_values(working_copy.module)
        self._created_values: dict[tuple[Block, object], Value] = {}
        self._prologues: dict[Block, list[Operation]] = {}
        self._new_call_operands: set[tuple[Operation, Value]] = set()  # The uses that calls gained for new arguments.
        self._callers: dict[Operation, None] = {}

    def replace_erased_values(self) -> None:
        """An op is erased if one of its operands has no replacement."""
        self._repair_regions(self._working_copy.module, ChainMap(), self._working_copy.module.body)
        while self._callers:
            self._repair_regions(self._callers.popitem()[0], ChainMap(), self._working_copy.module.body)
        for block, ops in self._prologues.items():
            block.set_ops(ops + block.ops)

    def _repair_regions(self, parent: Operation, outer: Scope, constant_block: Block) -> None:
        """New constants go to `constant_block`, the outermost block whose values are certainly visible."""
        schema = dialects.get_op_schema(parent.name)
        isolated = conventions.get_signature(parent) is not None or (schema is not None and schema.isolated)
        for region in parent.regions:
            entry = ChainMap() if isolated else outer.new_child()
            for position, block in enumerate(region.blocks):
                scope = entry.new_child() if position else entry
                scope.update((arg.type, arg) for arg in block.args)
                inner = region.blocks[0] if isolated or schema is None else constant_block
                block.ops = [op for op in block.ops if self._repair_op(op, scope, inner)]

    def _repair_op(self, op: Operation, scope: Scope, constant_block: Block) -> bool:
        if not self._defined.issuperset(op.operands):
            operands = [
                value if value in self._defined else self._find_replacement(value, op, scope, constant_block)
                for value in op.operands
            ]
            if None in operands:
                self._defined -= collect_defined_values(op)
                return False
            op.operands = [value for value in operands if value]
        if op.regions:
            self._repair_regions(op, scope, constant_block)
        for result in op.results:
            scope.maps[0][result.type] = result
        return True

    def _find_replacement(self, erased: Value, user: Operation, scope: Scope, constant_block: Block) -> Value | None:
        preferred_kind = self._preferred_kind
        if (user, erased) in self._new_call_operands:
            preferred_kind = CONSTANT if self._state.is_executable else EARLIER
        elif preferred_kind is ARGUMENT and self._state.is_terminator(user) and erased.type in scope.maps[0]:
            preferred_kind = EARLIER  # This keeps the rest of the block live.
        for kind in _FALLBACK_ORDER[preferred_kind]:
            match kind:
                case ReplacementKind.ARGUMENT:
                    replacement = self._create_argument(erased, user)
                case ReplacementKind.OPERAND:
                    replacement = self._find_operand(erased)
                case ReplacementKind.EARLIER:
                    replacement = scope.get(erased.type)
                case ReplacementKind.CONSTANT:
                    replacement = self._create_constant(erased, constant_block)
            if replacement:
                return replacement
        if self._state.is_executable:
            return None
        cast = Operation("builtin.unrealized_conversion_cast", (), [erased.type])
        return self._add_to_prologue(constant_block, erased.type, cast)

    def _create_argument(self, erased: Value, user: Operation) -> Value | None:
        function = conventions.find_enclosing_function(user)
        if function is None or self._state.is_entry(function):
            return None
        if (function.body, erased) not in self._created_values:
            for call in self._functions.find_calls(function):
                self._new_call_operands.add((call, erased))
                self._callers[conventions.find_enclosing_function(call) or self._working_copy.module] = None
            self._created_values[function.body, erased] = argument = self._functions.add_argument(function, erased)
            self._defined.add(argument)
        return self._created_values[function.body, erased]

    def _find_operand(self, erased: Value) -> Value | None:
        """Return the nearest remaining value of the same type from which `erased` was computed."""
        queue = [erased]
        for value in queue:
            value = self._working_copy.values.get(value, value)
            if value in self._defined:
                if value.type == erased.type:
                    return value
            elif isinstance(value.owner, Operation) and len(queue) < _MAX_SEARCHED_OPERANDS:
                queue.extend(value.owner.operands)
        return None

    def _create_constant(self, erased: Value, constant_block: Block) -> Value | None:
        known_value = self._working_copy.get_known_constant(erased) if self._number is None else None
        value = known_value or conventions.create_literal(self._number or 0, erased.type)
        traits = self._state.traits
        if value is None or traits is None:
            return None
        constant = Operation(traits.constant, (), [erased.type], {"value": value})
        return self._add_to_prologue(constant_block, value, constant)

    def _add_to_prologue(self, block: Block, key: object, op: Operation) -> Value:
        if (block, key) not in self._created_values:
            self._created_values[block, key] = op.result
            self._defined.add(op.result)
            self._prologues.setdefault(block, []).append(op)
        return self._created_values[block, key]
