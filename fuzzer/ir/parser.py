"""Parses operations: the generic form of any dialect, and the custom syntax of ops that have a schema."""

import gc
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fuzzer.ir.attribute_parser import FLAT_LIST, MAX_KEY_LENGTH, TYPE_CACHE, AttributeParser, ParseCache, cache_value
from fuzzer.ir.attributes import Attribute, IntArray
from fuzzer.ir.core import Block, Module, Operation, Region, Value
from fuzzer.ir.scanner import COMMENT, SPACE, STRING, WORD, compile_token
from fuzzer.ir.schema import OpSchema
from fuzzer.ir.types import I32, FunctionType, Type

_SEGMENTS = "operandSegmentSizes"
_NAME = r"%[\w$.-]++"
_USE = compile_token(rf"{_NAME}(?:#\d++)?")
_LABEL = compile_token(r"\^[\w$.-]+")
_RESULT = re.compile(rf"{COMMENT}|({_NAME})(?:\s*:\s*(\d{{1,6}}))?", re.ASCII)
_RESULTS = compile_token(rf"(?P<only>{_NAME}) =|(?:{_NAME}(?:\s*:\s*\d{{1,6}})?{SPACE}(?:,{SPACE})?)++=")
_GENERIC_HEAD = compile_token(
    rf"(?P<name>{STRING}){SPACE}\((?P<operands>{SPACE}(?:{_NAME}(?:#\d++)?{SPACE}(?:,{SPACE})?)*+)\)"
)
_USES = re.compile(rf"{COMMENT}|({_NAME}(?:#\d+)?)", re.ASCII)
_RESOURCES = compile_token(rf'\{{-#(?:{STRING}|[^"#]++|#(?!-\}}))*+#-\}}')
_ARGUMENT_NAME = re.compile(_NAME, re.ASCII)
_ARGUMENT = compile_token(rf"({_NAME}){SPACE}:")
# A single-line generic op as MLIR prints it. The groups are its result, name, operands and remaining text.
_LINE = re.compile(
    rf'(?:({_NAME}) = )?"([^"\\\n]++)"\(([^)]{{0,{MAX_KEY_LENGTH}}}+)\)'
    rf"(?P<rest> [^\n]{{1,{MAX_KEY_LENGTH}}}+)(?<=[\w>)])\n *+{SPACE}",
    re.ASCII,
)
_PROPERTY_CACHE = ParseCache[dict[str, Attribute]](r"<\{[^}\n]*+\}>")


class Use(NamedTuple):
    """A reference to a value by name, before its type is known."""

    name: str
    offset: int


# Properties and attributes, by the op's name and the text between its operands and its type.
_dictionary_cache: dict[str, tuple[dict[str, Attribute], dict[str, Attribute]]] = {}


def clear_schema_cache() -> None:
    """Discard cached parse results that depend on which ops have a schema."""
    _dictionary_cache.clear()


class Parser(AttributeParser):
    def __init__(self, text: str, file: str, get_schema: Callable[[str], OpSchema[Parser, Any] | None]) -> None:
        super().__init__(text, file)
        self.get_schema = get_schema
        self._values: dict[str, Value] = {}
        self._region_names: list[str] = []  # The names that go out of scope when the current region ends.
        self._forward_references: dict[str, tuple[Value, int]] = {}  # Used, but not yet defined.
        self._blocks: dict[str, tuple[Block, int]] = {}

    def parse_module(self) -> Module:
        # Parsing creates no garbage, and the garbage collector would take a third of the time.
        gc_enabled = gc.isenabled()
        gc.disable()
        try:
            return self._parse_top_level()
        finally:
            if gc_enabled:
                gc.enable()

    def _parse_top_level(self) -> Module:
        module, resources = Module(), []
        while self.pos < len(self.text):
            if self.peek(("#", "!")):
                self.parse_alias_definition()
            elif self.peek("{-#"):
                resources += [self.expect_token(_RESOURCES, "a resource section that ends in '#-}'"), "\n"]
            else:
                module.body.append(self.parse_operation())
        self._check_values_defined()
        self._check_blocks_defined()
        module.aliases, module.resources = self.alias_texts, "".join(resources)
        ops = module.body.ops
        if len(ops) == 1 and ops[0].name == "builtin.module" and [len(r.blocks) for r in ops[0].regions] == [1]:
            explicit = ops[0]
            module.props, module.attrs, module.location = explicit.props, explicit.attrs, explicit.location
            module.offset = explicit.offset
            module.body.set_ops(explicit.body.ops)
        return module

    def parse_operation(self) -> Operation:
        start = self.pos
        names = self.match(_RESULTS)
        head = self.match(_GENERIC_HEAD)
        op = self._parse_generic(head) if head else self._parse_custom()
        op.offset = start
        if self.text.startswith("loc", self.pos):
            op.location = self.parse_location()
        if names and names["only"] and len(op.results) == 1:
            op.results[0] = self._define_value(names["only"], op.results[0], start)
        elif names:
            self._define_results(op, names[1], start)
        return op

    def parse_location(self) -> str | None:
        return "loc" + self.scan_opaque() if self.accept_keyword("loc") else None

    def _parse_generic(self, head: re.Match[str]) -> Operation:
        op = Operation(head["name"][1:-1])
        if self.peek("["):
            op.successors = self.parse_list("[]", self.parse_successor)
        self._parse_optional_props(op)
        if self.accept("(") and not self.accept(")"):
            self.parse_region(op)
            while self.accept(","):
                self.parse_region(op)
            self.expect(")")
        self._parse_optional_attrs(op)
        self.expect(":")
        type = self.parse_function_type()
        names = [name for name in _USES.findall(head["operands"]) if name] if head["operands"] else ()
        if len(names) != len(type.inputs):
            self.fail(f"'{op.name}' has {len(names)} operands and {len(type.inputs)} types", head.start())
        offset = head.start("operands")
        for name, expected_type in zip(names, type.inputs, strict=True):
            value = self._values.get(name)
            if value is None or value.type != expected_type:
                offset = self.text.index(name, offset)
                value = self.resolve_use(Use(name, offset), expected_type)
            op.operands.append(value)
        for result in type.results:
            op.results.append(Value(result, op))
        return op

    def _parse_properties(self) -> dict[str, Attribute]:
        self.expect("<")
        entries = self.parse_dictionary()
        self.expect(">")
        return entries

    def _parse_optional_props(self, op: Operation) -> None:
        if self.peek("<"):
            op.props = self.parse_cached(_PROPERTY_CACHE, self._parse_properties).copy()

    def _parse_optional_attrs(self, op: Operation) -> None:
        if self.peek("{"):
            op.attrs = self.parse_dictionary()
            self.move_inherent_attrs(op)
        if _SEGMENTS not in op.props and (schema := self.get_schema(op.name)) and schema.segment_count:
            op.props[_SEGMENTS] = IntArray((0,) * schema.segment_count, I32)

    def _parse_custom(self) -> Operation:
        start, name = self.pos, self.expect_token(WORD, "an operation")
        schema = self.get_schema(name)
        if "." not in name:
            schema = self.get_schema(f"builtin.{name}") or self.get_schema(f"func.{name}")
        if schema is None:
            self.fail(f"the custom syntax of '{name}' is not known; print it with --mlir-print-op-generic", start)
        op = Operation(schema.name)
        op.offset = start
        schema.parse(self, op)
        if op.attrs:
            self.move_inherent_attrs(op)
        return op

    def move_inherent_attrs(self, op: Operation) -> None:
        """Move the attributes that the op's schema declares as properties from `attrs` to `props`."""
        if schema := self.get_schema(op.name):
            for name in [name for name in op.attrs if name in schema.props]:
                op.props[name] = op.attrs.pop(name)

    def _define_results(self, op: Operation, text: str, offset: int) -> None:
        groups = [(name, int(count or 1)) for name, count in _RESULT.findall(text) if name]
        if sum(count for _, count in groups) != len(op.results):
            self.fail(f"'{op.name}' has {len(op.results)} results, and another number is named", offset)
        names = [f"{name}#{i}" if i else name for name, count in groups for i in range(count)]
        op.results = [self._define_value(name, result, offset) for name, result in zip(names, op.results, strict=True)]

    def _define_value(self, name: str, value: Value, offset: int) -> Value:
        """Bind `name` and return its value. The placeholder of a forward reference replaces `value`."""
        if name in self._values:
            self.fail(f"'{name}' is defined twice", offset)
        if name in self._forward_references:
            placeholder, use_offset = self._forward_references.pop(name)
            if placeholder.type != value.type:
                self.fail(f"'{name}' has type {value.type}, but is used as {placeholder.type}", use_offset)
            placeholder.owner, value = value.owner, placeholder
        self._values[name] = value
        self._region_names.append(name)
        return value

    def parse_operand(self) -> Use:
        match = self.match(_USE) or self.fail_expected("a value, such as '%name'")
        return Use(match[1], match.start())

    def resolve_use(self, use: Use, type: Type) -> Value:
        name = use.name.removesuffix("#0")
        value = self._values.get(name)
        if value is None:
            value = self._forward_references.setdefault(name, (Value(type, Block()), use.offset))[0]
        if value.type != type:
            self.fail(f"'{use.name}' has type {value.type}, but is used as {type}", use.offset)
        return value

    def parse_arguments(self) -> list[tuple[Use, Type]]:
        """Parse `(%name: type, ...)`. The arguments' locations are discarded."""
        if flat := FLAT_LIST.match(self.text, self.pos):
            pairs = [item.partition(": ") for item in flat[2].split(", ")]
            if all(type in TYPE_CACHE and _ARGUMENT_NAME.fullmatch(name) for name, _, type in pairs):
                self.pos = flat.end()
                return [(Use(name, flat.start()), TYPE_CACHE[type]) for name, _, type in pairs]
        return self.parse_list("()", self._parse_argument)

    def _parse_argument(self) -> tuple[Use, Type]:
        match = self.match(_ARGUMENT) or self.fail_expected("an argument, such as '%name: i32'")
        type = self.parse_type()
        if self.text.startswith("loc", self.pos):
            self.parse_location()
        return Use(match[2], match.start()), type

    def parse_successor(self) -> Block:
        start, label = self.pos, self.expect_token(_LABEL, "a block, such as '^name'")
        return self._blocks.setdefault(label, (Block(), start))[0]

    def parse_region(self, op: Operation, arguments: Sequence[tuple[Use, Type]] = ()) -> Region:
        """Parse `{...}` as the next region of `op`. `arguments` are entry arguments that custom syntax declares."""
        self.expect("{")
        self.enter_nesting()
        region = op.add_region(Region())
        outer = self._values, self._region_names, self._forward_references, self._blocks
        schema = self.get_schema(op.name)
        isolated = schema is not None and schema.isolated
        self._region_names, self._blocks = [], {}
        if isolated:
            self._values, self._forward_references = {}, {}
        if arguments or not self.peek(("^", "}")):
            self._parse_block(region.append(Block()), arguments)
        while not self.accept("}"):
            start, block = self.pos, self.parse_successor()
            if block.parent:
                self.fail("this block is defined twice", start)
            arguments = self.parse_arguments() if self.peek("(") else ()
            self.expect(":")
            self._parse_block(region.append(block), arguments)
        self._check_blocks_defined()
        if isolated:
            self._check_values_defined()
        for name in self._region_names:
            del self._values[name]
        self._values, self._region_names, self._forward_references, self._blocks = outer
        self.depth -= 1
        return region

    def _parse_block(self, block: Block, arguments: Sequence[tuple[Use, Type]]) -> None:
        block.args = [self._define_value(use.name, Value(type, block), use.offset) for use, type in arguments]
        text, ops = self.text, block.ops
        while True:
            start, line = self.pos, _LINE.match(text, self.pos)
            op = line and self._parse_line(line)
            if op is None:
                self.pos = start
                if text.startswith(("}", "^"), start):
                    return
                op = self.parse_operation()
            op.parent = block
            ops.append(op)

    def _parse_line(self, line: re.Match[str]) -> Operation | None:
        """Fast path for most generic ops. Returns None if the op needs `parse_operation`."""
        result, name, operands, rest = line.groups()
        middle, colon, signature = rest.rpartition(" : (")
        if not colon or "({" in middle or self.text.startswith("loc", line.end()):
            return None
        op = Operation(name)
        cached = _dictionary_cache.get(key := name + middle) or _dictionary_cache.get(key := self.expand_aliases(key))
        if cached is None:
            self.advance(line.start("rest"))
            self._parse_optional_props(op)
            self._parse_optional_attrs(op)
            if self.pos != line.start("rest") + len(middle) + 1:
                return None
            cache_value(_dictionary_cache, key, cached := (op.props, op.attrs))
        op.props, op.attrs = cached[0].copy(), cached[1].copy()
        type = TYPE_CACHE.get("(" + signature)
        op.offset, self.pos = line.span()
        if type is None:
            self.pos = line.start("rest") + len(middle) + len(" : ")
            type = self.parse_type()
            op.location = self.parse_location()
        values, names = self._values, operands.split(", ") if operands else ()
        if not isinstance(type, FunctionType) or len(names) != len(type.inputs):
            return None
        for index, use in enumerate(names):
            value = values.get(use) or values.get(use.removesuffix("#0"))
            if value is None or value.type != type.inputs[index]:
                return None
            op.operands.append(value)
        if len(type.results) != (result is not None):
            return None
        if result:
            op.results.append(self._define_value(result, Value(type.results[0], op), op.offset))
        return op

    def _check_values_defined(self) -> None:
        for name, (_, offset) in self._forward_references.items():
            self.fail(f"'{name}' is not defined", offset)

    def _check_blocks_defined(self) -> None:
        for label, (block, offset) in self._blocks.items():
            if block.parent is None:
                self.fail(f"the block '{label}' is not defined", offset)
