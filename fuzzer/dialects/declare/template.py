"""Parses and prints custom syntax from a template, such as `"$source[$indices] $attrs : $type(source)"`.

| Element | Meaning |
|---|---|
| `$name` | The operands or the property of that name |
| `$type(name)` | The types of those operands or results; any that are not written must be exact or derived |
| `$signature` | All types, as `(operands) -> results` |
| `$mixed(name, prop)` | `[%a, 4]`: the operands `name` are the dynamic entries of the property `prop` |
| `$attrs` | The attributes, and the properties that are not named elsewhere |
| `$region` | The next region |
| `{...}` | Optional text, printed if the first `$name` in it has a value |

All other text is literal.
"""

import re
from collections.abc import Callable, Mapping
from itertools import count
from typing import NamedTuple

from fuzzer.dialects.declare import clauses
from fuzzer.dialects.declare.props import Prop
from fuzzer.dialects.declare.shape import DERIVED, EXACT, Groups, OpShape, get_types
from fuzzer.dialects.static_dynamic_lists import merge_mixed
from fuzzer.ir.attributes import IntArray
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.parser import Parser, Use
from fuzzer.ir.printer import Printer
from fuzzer.ir.scanner import compile_token
from fuzzer.ir.schema import Slot
from fuzzer.ir.types import DYNAMIC, Type, format_result_types

_ELEMENT = re.compile(r"\{(.*?)\}| ?\$(attrs)|\$(type|mixed)\((.*?)\)|\$(\w+)|([^${]+?)(?= ?\$attrs|[${]|$)")
_OPERAND_SEPARATOR = compile_token(r",(?=\s*%)")


class _ParseState:
    """The parts of one op that have been parsed so far."""

    __slots__ = ("op", "types", "uses", "values")

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.uses: dict[str, list[Use]] = {}
        self.types: dict[str, list[Type]] = {}
        self.values: Groups = {}


class _Element(NamedTuple):
    parse: Callable[[Parser, _ParseState], object]
    format: Callable[[Printer, Operation, Groups], str]
    is_next: Callable[[Parser], bool] | None = None  # Whether the element is next in the text.
    is_present: Callable[[Operation, Groups], bool] | None = None


class Template:
    def __init__(self, text: str, shape: OpShape, props: Mapping[str, Prop]) -> None:
        self.shape, self.props = shape, props
        self.elided: set[str] = set()
        self._mixed_lists: list[tuple[str, str]] = []
        self._region_indices = count()
        self.elements = self._compile_elements(text if text.startswith(("{", "(", "$attrs")) else f" {text}")

    def parse(self, parser: Parser, op: Operation) -> None:
        state = _ParseState(op)
        for element in self.elements:
            element.parse(parser, state)
        groups = []
        for slot in self.shape.operands:
            uses = state.uses.get(slot.name)
            if uses:
                groups.append(clauses.resolve_uses(parser, uses, self._resolve_types(slot, state, len(uses))))
            else:
                groups.append(state.values.get(slot.name, []))
        if self.shape.segmented:
            clauses.set_segments(op, *groups)
        else:
            op.operands = [value for group in groups for value in group]
        for slot in self.shape.results:
            for type in self._resolve_types(slot, state, 0 if slot.arity else 1):
                op.results.append(Value(type, op))

    def print(self, printer: Printer, op: Operation) -> str | None:
        groups = self.shape.group_values(op) or {}
        for name, prop in self._mixed_lists:
            if op.get_prop(prop, IntArray).values.count(DYNAMIC) != len(groups[name]):
                return None
        return "".join([element.format(printer, op, groups) for element in self.elements])

    def _resolve_types(self, slot: Slot, state: _ParseState, value_count: int) -> list[Type]:
        if slot.name in state.types:
            return state.types[slot.name]
        if slot.source:
            source_type = self._resolve_types(self.shape.slots[slot.source], state, 1)[0]
            return [DERIVED[slot.constraint](source_type)] * value_count
        return [EXACT[slot.constraint]] * value_count if slot.constraint in EXACT else []

    def _compile_elements(self, text: str) -> list[_Element]:
        elements = []
        for group, attrs, directive, arguments, name, literal in _ELEMENT.findall(text):
            if group:
                elements.append(_compile_optional(self._compile_elements(group)))
            elif attrs:
                elements.append(self._compile_attrs())
            elif directive == "type":
                elements.append(_compile_type(self.shape.slots[arguments]))
            elif directive:
                elements.append(self._compile_mixed(*arguments.split(", ")))
            elif name in self.props:
                self.elided.add(name)
                elements.append(_compile_prop(name, self.props[name]))
            elif name == "signature":
                elements.append(self._compile_signature())
            elif name == "region":
                elements.append(_compile_region(next(self._region_indices)))
            else:
                elements.append(_compile_operands(self.shape.slots[name]) if name else _compile_literal(literal))
        return elements

    def _compile_attrs(self) -> _Element:
        def format_element(printer: Printer, op: Operation, groups: Groups) -> str:
            if not op.attrs and self.elided.issuperset(op.props):
                return ""
            defaults = {name for name, attribute in op.props.items() if attribute == self.props[name].default}
            return clauses.format_attrs(op, self.elided | defaults)

        return _Element(lambda parser, state: clauses.parse_attrs(parser, state.op), format_element)

    def _compile_mixed(self, name: str, prop: str) -> _Element:
        def parse_element(parser: Parser, state: _ParseState) -> None:
            state.op.props[prop], state.values[name] = clauses.parse_mixed(parser)

        def format_element(printer: Printer, op: Operation, groups: Groups) -> str:
            return f"[{clauses.format_mixed(printer, merge_mixed(op.get_prop(prop, IntArray), groups[name]))}]"

        self.elided.add(prop)
        self._mixed_lists.append((name, prop))
        return _Element(parse_element, format_element)

    def _compile_signature(self) -> _Element:
        def parse_element(parser: Parser, state: _ParseState) -> None:
            start, type = parser.pos, parser.parse_function_type()
            inputs = list(type.inputs)
            for slot in self.shape.operands:
                use_count = len(state.uses.get(slot.name, state.values.get(slot.name, ())))
                state.types[slot.name], inputs = inputs[:use_count], inputs[use_count:]
            if inputs:
                parser.fail("there are more types than operands", start)
            for index, slot in enumerate(self.shape.results):  # The last slot takes all remaining types.
                end = None if slot is self.shape.results[-1] else index + 1
                state.types[slot.name] = list(type.results[index:end])

        return _Element(parse_element, lambda printer, op, _: format_signature(op))


def format_signature(op: Operation) -> str:
    return f"({', '.join(get_types(op.operands))}) -> {format_result_types(get_types(op.results))}"


def _compile_region(index: int) -> _Element:
    return _Element(
        lambda parser, state: parser.parse_region(state.op),
        lambda printer, op, _: printer.format_region(op.regions[index]),
    )


def _compile_literal(text: str) -> _Element:
    tokens = [(token_text, token_text[0].isalpha()) for token_text in re.findall(r"\w+|->|\S", text)]

    def parse_element(parser: Parser, state: _ParseState) -> None:
        for token_text, is_word in tokens:
            if is_word:
                parser.expect_keyword(token_text)
            else:
                parser.expect(token_text)

    def is_next(parser: Parser) -> bool:
        return parser.peek_keyword(tokens[0][0]) if tokens[0][1] else parser.peek(tokens[0][0])

    return _Element(parse_element, lambda printer, op, groups: text, is_next if tokens else None)


def _compile_operands(slot: Slot) -> _Element:
    name = slot.name

    def parse_element(parser: Parser, state: _ParseState) -> None:
        if not slot.arity or parser.peek("%"):
            uses = state.uses[name] = [parser.parse_operand()]
            while slot.arity == "*" and parser.match(_OPERAND_SEPARATOR):
                uses.append(parser.parse_operand())

    return _Element(
        parse_element,
        lambda printer, op, groups: printer.format_values(groups[name]),
        lambda parser: parser.peek("%"),
        lambda _, groups: bool(groups[name]),
    )


def _compile_type(slot: Slot) -> _Element:
    name = slot.name

    def parse_element(parser: Parser, state: _ParseState) -> None:
        state.types[name] = parser.parse_items(parser.parse_type) if slot.arity == "*" else [parser.parse_type()]

    return _Element(
        parse_element,
        lambda printer, op, groups: ", ".join(get_types(groups[name])),
        is_present=lambda _, groups: bool(groups[name]),
    )


def _compile_prop(name: str, prop: Prop) -> _Element:
    def parse_element(parser: Parser, state: _ParseState) -> None:
        state.op.props[name] = prop.parse(parser)

    return _Element(
        parse_element,
        lambda printer, op, _: prop.format(op.props[name]),
        lambda parser: parser.peek(prop.prefixes),
        lambda op, _: op.props.get(name, prop.default) != prop.default,
    )


def _compile_optional(elements: list[_Element]) -> _Element:
    is_next = next((element.is_next for element in elements if element.is_next), None)
    is_present = next((element.is_present for element in elements if element.is_present), None)
    if is_next is None or is_present is None:
        raise ValueError("an optional group, `{...}`, needs a `$name` in it and a literal or a `$name` to start it")

    def parse_element(parser: Parser, state: _ParseState) -> None:
        if is_next(parser):
            for element in elements:
                element.parse(parser, state)

    def format_element(printer: Printer, op: Operation, groups: Groups) -> str:
        return "".join([element.format(printer, op, groups) for element in elements]) if is_present(op, groups) else ""

    return _Element(parse_element, format_element)
