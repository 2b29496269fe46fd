"""Prints operations: in custom syntax if the op's schema has one, otherwise in the generic form."""

from collections.abc import Callable, Iterable
from typing import Any

from fuzzer.ir.attribute_parser import ALIAS_USE
from fuzzer.ir.attributes import format_dict
from fuzzer.ir.core import Block, Module, Operation, Region, Value
from fuzzer.ir.schema import OpSchema
from fuzzer.ir.types import format_result_types


class _ValueNames(dict[Value, str]):
    def __missing__(self, value: Value) -> str:
        name = self[value] = f"%{'arg' if type(value.owner) is Block else ''}{len(self)}"
        return name


class Printer:
    def __init__(self, get_schema: Callable[[str], OpSchema[Any, Printer] | None] | None = None) -> None:
        """Without `get_schema`, every op is printed in the generic form."""
        self.get_schema = get_schema
        self.names = _ValueNames()
        self.indent = ""
        self._labels: dict[Block, str] = {}

    def format_module(self, module: Module) -> str:
        text = self.format_operation(module) + "\n"
        return _format_aliases(text, module.aliases) + text + module.resources

    def format_operation(self, op: Operation) -> str:
        results = f"{self.format_values(op.results)} = " if op.results else ""
        schema = self.get_schema(op.name) if self.get_schema else None
        custom = schema.print(self, op) if schema else None
        text = self._format_generic(op) if custom is None else self._get_short_name(op) + custom
        return f"{results}{text} {op.location}" if op.location else results + text

    @staticmethod
    def _get_short_name(op: Operation) -> str:
        if op.name in ("func.return", "func.call"):
            parent = op.parent_op
            return op.name.removeprefix("func.") if parent and parent.name == "func.func" else op.name
        if op.name == "builtin.module" and (op.parent_op or op).name == op.name:
            return "module"
        return op.name

    def _format_generic(self, op: Operation) -> str:
        text = f'"{op.name}"({self.format_values(op.operands)})'
        if op.successors:
            text += f"[{', '.join(map(self.get_label, op.successors))}]"
        if op.props:
            text += f" <{format_dict(op.props)}>"
        if op.regions:
            text += f" ({', '.join(map(self.format_region, op.regions))})"
        if op.attrs:
            text += f" {format_dict(op.attrs)}"
        results = format_result_types([value.type for value in op.results])
        return f"{text} : ({', '.join([value.type for value in op.operands])}) -> {results}"

    def format_values(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.names.__getitem__, values))

    def format_arguments(self, values: Iterable[Value]) -> str:
        return ", ".join([f"{self.names[value]}: {value.type}" for value in values])

    def get_label(self, block: Block) -> str:
        return self._labels.setdefault(block, f"^bb{len(self._labels)}")

    def format_region(self, region: Region, entry_label: bool = True, terminators: bool = True) -> str:
        """Custom syntax can omit the entry block's label and implied terminators."""
        outer = self.indent
        inner = self.indent = outer + "  "
        lines = ["{"]
        for index, block in enumerate(region.blocks):
            if index or (entry_label and (block.args or not block.ops)):
                arguments = f"({self.format_arguments(block.args)})" if block.args else ""
                lines.append(f"{outer}{self.get_label(block)}{arguments}:")
            for op in block.ops if terminators else block.ops[:-1]:
                lines.append(inner + self.format_operation(op))
        self.indent = outer
        lines.append(outer + "}")
        return "\n".join(lines)


def _format_aliases(text: str, aliases: dict[str, str]) -> str:
    """Return the definitions of the aliases that `text` uses, directly or transitively."""
    if not aliases:
        return ""
    used, lines = set(ALIAS_USE.findall(text)), []
    for name, alias_text in reversed(aliases.items()):
        if name in used:
            used.update(ALIAS_USE.findall(alias_text))
            lines.append(f"{name} = {alias_text}\n")
    return "".join(reversed(lines))
