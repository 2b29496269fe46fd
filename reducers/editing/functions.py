"""Changes the arguments and results of a function, and updates its calls."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from fuzzer.ir.attributes import ArrayAttr, DictAttr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.queries import collect_symbol_references
from fuzzer.ir.types import FunctionType, Type
from fuzzer.ir.verifier import get_symbol_name
from reducers.editing import conventions
from reducers.editing.conventions import drop_items
from reducers.editing.working_copy import WorkingCopy


class FunctionEditor:
    """Create it after the edit has moved the calls, because it caches the symbol users."""

    def __init__(self, working_copy: WorkingCopy) -> None:
        self._working_copy = working_copy

    @cached_property
    def _symbol_users(self) -> dict[str, list[Operation]]:
        users: dict[str, list[Operation]] = {}
        for op in self._working_copy.module.walk():
            for name in set(collect_symbol_references(op)):
                users.setdefault(name, []).append(op)
        return users

    def find_calls(self, function: Operation) -> list[Operation]:
        users = self._symbol_users.get(get_symbol_name(function) or "", [])
        return [op for op in users if is_call(op, function)]

    def _set_type(self, function: Operation, inputs: Iterable[Type], results: Iterable[Type]) -> None:
        """Also update the result type of each op that takes the function's address."""
        old = get_function_type(function)
        conventions.set_signature(function, inputs, results)
        for op in self._symbol_users.get(get_symbol_name(function) or "", []):
            if [result.type for result in op.results] == [old]:
                op.result.type = get_function_type(function)

    def find_returns(self, function: Operation) -> list[Operation]:
        terminators = map(self._working_copy.state.get_terminator, function.regions[0].blocks)
        count = len(get_function_type(function).results)
        return [op for op in terminators if op and not op.successors and len(op.operands) == count]

    def add_argument(self, function: Operation, value: Value) -> Value:
        """Add an argument for which each call passes `value`. The repair then replaces that use in each caller."""
        type = get_function_type(function)
        for call in self.find_calls(function):
            conventions.append_call_operand(call, value)
            _resize_attribute_array(call, "arg_attrs", (), 1)
        argument = Value(value.type, function.body)
        function.body.args.insert(len(type.inputs), argument)  # A kernel has more block arguments than inputs.
        self._set_type(function, (*type.inputs, value.type), type.results)
        _resize_attribute_array(function, "arg_attrs", (), 1)
        return argument

    def drop_arguments(self, function: Operation, positions: Collection[int]) -> None:
        type = get_function_type(function)
        for call in self.find_calls(function):
            first = len(call.operands) - len(type.inputs)
            conventions.drop_operands(call, {first + position for position in positions})
            _resize_attribute_array(call, "arg_attrs", positions, 0)
        for block in function.regions[0].blocks[:1]:
            block.args = drop_items(block.args, positions)
        self._set_type(function, drop_items(type.inputs, positions), type.results)
        _resize_attribute_array(function, "arg_attrs", positions, 0)

    def change_results(
        self,
        function: Operation,
        dropped: Collection[int],
        added: Sequence[Value] = (),
        visited: tuple[Operation, ...] = (),
    ) -> None:
        """Callers stop returning the `dropped` results. In an executable program, they also return the `added` ones."""
        type, returns, calls = get_function_type(function), self.find_returns(function), self.find_calls(function)
        is_executable = self._working_copy.state.is_executable
        added = [
            value for value in added if len(returns) == 1 and (not is_executable or conventions.is_scalar(value.type))
        ]
        kept = drop_items(type.results, dropped)
        if (max_count := conventions.get_max_result_count(function)) is not None:
            added = added[: max_count - len(kept)]
        if not dropped and not added:
            return
        for return_op in returns:
            return_op.operands = drop_items(return_op.operands, dropped) + added
            _update_return_name(return_op)
        self._set_type(function, type.inputs, [*kept, *(value.type for value in added)])
        _resize_attribute_array(function, "res_attrs", dropped, len(added))
        changes = []
        for call in calls:
            removed_values = [call.results[position] for position in dropped]
            call.results = drop_items(call.results, dropped)
            changes.append((call.parent_op, removed_values, [call.add_result(value.type) for value in added]))
            _resize_attribute_array(call, "res_attrs", dropped, len(added))
        visited = (*visited, function)
        for caller, removed_values, added_values in changes:
            if caller and caller not in visited and conventions.has_body(caller):
                operands = (item for return_op in self.find_returns(caller) for item in enumerate(return_op.operands))
                returned = {position for position, value in operands if value in removed_values}
                forwarded = added_values if is_executable and len(calls) == 1 else ()
                self.change_results(caller, returned, forwarded, visited)


def get_function_type(function: Operation) -> FunctionType:
    type = conventions.get_signature(function)
    assert type is not None
    return type


def is_call(op: Operation, function: Operation) -> bool:
    """Whether `op`, which references `function`, has the shape of a call. A kernel launch has extra operands first."""
    type = get_function_type(function)
    extra = len(op.operands) - len(type.inputs)
    operands_match = extra == 0 or (extra > 0 and conventions.get_inherent(op, conventions.SEGMENTS) is not None)
    takes_address = any(result.type == type for result in op.results)
    return operands_match and not op.regions and not takes_address and len(op.results) == len(type.results)


def _update_return_name(return_op: Operation) -> None:
    if return_op.name in ("spirv.Return", "spirv.ReturnValue"):  # Only SPIR-V has a separate op for each.
        return_op.name = "spirv.ReturnValue" if return_op.operands else "spirv.Return"


def _resize_attribute_array(op: Operation, name: str, dropped: Collection[int], added: int) -> None:
    """Update the array attribute `name`, which has one dictionary per argument or result."""
    items = conventions.get_inherent(op, name)
    if isinstance(items, ArrayAttr):
        conventions.set_inherent(op, name, ArrayAttr((*drop_items(items.items, dropped), *[DictAttr(())] * added)))
