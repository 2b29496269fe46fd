"""Parses types and attributes, and resolves their aliases."""

import re
from collections.abc import Callable

from fuzzer.ir import types
from fuzzer.ir.affine import AffineMap, make_identity_map
from fuzzer.ir.affine_parser import parse_map, parse_set
from fuzzer.ir.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    DenseAttr,
    DictAttr,
    FloatAttr,
    IntArray,
    IntAttr,
    OpaqueAttr,
    StringAttr,
    SymbolRef,
)
from fuzzer.ir.literals import is_int_in_range, parse_int_literal
from fuzzer.ir.scanner import QUOTED, SKIPPED_STRING, STRING, WORD, Scanner, compile_token
from fuzzer.ir.types import FloatType, FunctionType, IntegerType, ShapedType, Type

ALIAS_USE = re.compile(rf"{SKIPPED_STRING}|([#!][A-Za-z_][\w$-]*+)(?![.<])")
DIALECT_NAME = compile_token(r"[#!][\w$][\w$.-]*+")
FLAT_LIST = compile_token(r"\(([^()\n]*+)\)")
# A longer alias is not expanded inside other text, because nested aliases could double its size at every level.
_MAX_INLINED_LENGTH = 2000
MAX_ALIAS_GROWTH = 256 << 20
MAX_RANK = 500

_SCALAR = compile_token(
    r"(?:(?P<sign>[su]?)i(?P<width>\d{1,8})|index|none|b?f16|t?f32|f64|f80|f128|f[468]E\w+)(?![\w$.])"
)
_NAMED_TYPES = {"index": types.INDEX, "none": types.NONE}
_EXTENT = compile_token(r"(?:(?P<fixed>\d{1,99})|\[\s*(?P<scalable>\d{1,99})\s*\]|\?)\s*x")
_NUMBER = compile_token(r"-?(?:0x[0-9a-fA-F]++|\d++(?P<fraction>\.\d*+(?:[eE][-+]?\d+)?)?)")
_SYMBOL = compile_token(rf"@(?:[\w$.-]+|{STRING})")
_INT_ARRAY = compile_token(
    r"<\s*(?P<element>[su]?i\d{1,8})\s*(?::(?P<items>(?:\s*(?:-?\d{1,40}+|true|false)\s*,?)*+))?>"
)
_PLAIN_ELEMENTS = compile_token(r'<(?:"[^"\\]*+"|[^"<>/]*+)>')
_UNMATCHED_BRACKET = re.compile(r'[^"<>]*+>')
_OPAQUE_ATTRIBUTES = ("array", "dense_resource", "sparse", "loc")

MAX_KEY_LENGTH = 600
_MAX_CACHE_ENTRIES = 20_000


class ParseCache[T](dict[str, T]):
    """Parsed values by their source text, shared by all files. Most types and attributes occur repeatedly.

    `pattern` predicts where the next item ends. A value is cached only if the parser stops at that same offset.
    """

    def __init__(self, pattern: str) -> None:
        self.match_key = compile_token(pattern).match


_SIMPLE_TYPE = r"[a-z!][\w.]*+(?:<(?:[^<>\n]++|<[^<>\n]*+>)*+>)?+(?![$<-])"
TYPE_CACHE = ParseCache[Type](rf"{_SIMPLE_TYPE}|\([^()\n]*+\) -> (?:\([^()\n]*+\)|{_SIMPLE_TYPE})")
_ENTRY_CACHE = ParseCache[tuple[str, Attribute]](
    r"(?:[^,{}<(\[/\n]++|<(?:->|[^>\n])*+>|\([^)\n]*+\)|\[[^\]\n]*+\])++(?=[,}])"
)
_MAP_CACHE = ParseCache[AffineMap](r"<[^>\n]*+>[^>\n]*+>")


class AttributeParser(Scanner):
    def __init__(self, text: str, file: str) -> None:
        super().__init__(text, file)
        self.alias_texts: dict[str, str] = {}
        self._type_aliases: dict[str, Type] = {}
        self._attribute_aliases: dict[str, Attribute] = {}
        self._alias_by_text: dict[str, str] = {}  # The aliases of long dialect types and attributes.
        self._in_alias = False
        self._alias_growth_budget = len(text) + MAX_ALIAS_GROWTH

    def parse_alias_definition(self) -> None:
        name = self.expect_token(DIALECT_NAME, "an alias")
        self.expect("=")
        self._in_alias = True
        if name.startswith("!"):
            self._define_alias(self._type_aliases, name, self.parse_type(), Type)
        else:
            self._define_alias(self._attribute_aliases, name, self.parse_attribute(), OpaqueAttr)
        self._in_alias = False

    def _define_alias[T](self, aliases: dict[str, T], name: str, value: T, make_opaque: Callable[[str], T]) -> None:
        text = self.alias_texts[name] = str(value)
        if len(text) > _MAX_INLINED_LENGTH and text.startswith(name[0]) and value == make_opaque(text):
            self._alias_by_text[text] = name
            value = make_opaque(name)
        aliases[name] = value

    def parse_cached[T](self, cache: ParseCache[T], parse: Callable[[], T]) -> T:
        limit = self.pos + MAX_KEY_LENGTH
        match = cache.match_key(self.text, self.pos, limit)
        if match is None or match.end() >= limit - 1:
            return parse()
        value = cache.get(match[1])
        if value is None:
            key = self.expand_aliases(match[1])
            value = cache.get(key)
            if value is None:
                value = parse()
                if self.pos == match.end():
                    cache_value(cache, key, value)
                return value
        self.pos = match.end()
        return value

    def expand_aliases(self, text: str) -> str:
        """Expand the short aliases in `text`, so that its meaning does not depend on the file."""
        return ALIAS_USE.sub(self._expand_alias, text) if self.alias_texts and ("#" in text or "!" in text) else text

    def scan_opaque(self) -> str:
        return self.expand_aliases(self.scan_balanced())

    def _expand_alias(self, use: re.Match[str]) -> str:
        text = self.alias_texts.get(use[1])
        return use[0] if text is None or len(text) > _MAX_INLINED_LENGTH or text.startswith("loc(") else text

    def _parse_dialect_item[T](self, aliases: dict[str, T], make_opaque: Callable[[str], T]) -> T:
        """Return the value of an alias, or `make_opaque` of the text of a dialect type or attribute."""
        start = self.pos
        name = self.expect_token(DIALECT_NAME, "a name")
        if self.text.startswith("<", start + len(name)):
            text = name + self.expand_aliases(self.scan_verbatim())
            return make_opaque(self._alias_by_text.get(text, text))
        if "." in name:
            return make_opaque(name)
        if name not in aliases:
            self.fail(f"the alias '{name}' is not defined", start)
        text = self.alias_texts[name]
        if len(text) > _MAX_INLINED_LENGTH and text not in self._alias_by_text:
            if self._in_alias:
                return make_opaque(name)
            self._alias_growth_budget -= len(text)
            if self._alias_growth_budget < 0:
                self.fail(f"aliases add more than {MAX_ALIAS_GROWTH >> 20} MB to the text, which is the limit", start)
        return aliases[name]

    def parse_type(self) -> Type:
        return self.parse_cached(TYPE_CACHE, self._parse_uncached_type)

    def _parse_uncached_type(self) -> Type:
        if match := self.match(_SCALAR):
            if match["width"]:
                return types.get_integer_type(int(match["width"]), match["sign"])
            return _NAMED_TYPES.get(match[1]) or types.get_float_type(match[1])
        if self.peek("("):
            inputs = self._parse_type_list()
            self.expect("->")
            return types.get_function_type(tuple(inputs), tuple(self.parse_result_types()))
        if self.peek("!"):
            return self._parse_dialect_item(self._type_aliases, Type)
        start, kind = self.pos, self.expect_token(WORD, "a type")
        if kind == "tuple":
            return Type(f"tuple<{', '.join(self.parse_list('<>', self.parse_type))}>")
        if kind not in ("tensor", "memref", "vector", "complex"):
            self.fail(f"expected a type, found '{kind}'", start)
        self.expect("<")
        self.enter_nesting()
        type = types.get_complex_type(self.parse_type()) if kind == "complex" else self._parse_shaped_type(kind)
        self.depth -= 1
        self.expect(">")
        return type

    def _parse_shaped_type(self, kind: str) -> ShapedType:
        ranked = not self.accept("*")
        if not ranked:
            self.expect("x")
        shape: list[int | None] = []
        scalable = []
        while extent := self.match(_EXTENT):
            if len(shape) == MAX_RANK:
                self.fail(f"this type has more than {MAX_RANK} dimensions, which is the limit", extent.start())
            if extent["scalable"]:
                scalable.append(len(shape))
            digits = extent["fixed"] or extent["scalable"]
            shape.append(self.require_int64(int(digits), extent.start()) if digits else None)
        element, extra = self.parse_type(), []
        while self.accept(","):
            attribute = self.parse_attribute()
            # MLIR drops an identity layout and memory space 0, so that each type has one canonical text.
            is_identity = (
                isinstance(attribute, AffineMap) and attribute.results == make_identity_map(attribute.dims).results
            )
            if kind != "memref" or not (is_identity or attribute == IntAttr(0)):
                extra.append(str(attribute).removesuffix(" : i64"))
        return types.get_shaped_type(kind, tuple(shape) if ranked else None, element, tuple(extra), tuple(scalable))

    def parse_function_type(self) -> FunctionType:
        start, type = self.pos, self.parse_type()
        if not isinstance(type, FunctionType):
            self.fail("expected a function type, such as '(i32) -> i32'", start)
        return type

    def parse_result_types(self) -> list[Type]:
        """Parse the types after `->`."""
        return self._parse_type_list() if self.peek("(") else [self.parse_type()]

    def _parse_type_list(self) -> list[Type]:
        if match := FLAT_LIST.match(self.text, self.pos):
            try:
                cached = [TYPE_CACHE[text] for text in match[2].split(", ")] if match[2] else []
            except KeyError:
                pass
            else:
                self.pos = match.end()
                return cached
        return self.parse_list("()", self.parse_type)

    def parse_symbol_name(self) -> str:
        return self.expect_token(_SYMBOL, "a symbol, such as '@name'")[1:].removeprefix('"').removesuffix('"')

    def parse_string(self) -> StringAttr:
        return StringAttr(self.expect_token(QUOTED, "a string that ends on its line")[1:-1])

    def parse_elements(self, type: ShapedType) -> Attribute:
        """Parse a constant such as `dense<1>`, whose `type` is implied by the op's syntax."""
        attribute = self.parse_attribute()
        if not isinstance(attribute, OpaqueAttr) or attribute.type:
            return attribute
        if attribute.text.startswith("dense<"):
            return DenseAttr(attribute.text.removeprefix("dense<").removesuffix(">"), type)
        return OpaqueAttr(attribute.text, type)

    def parse_dictionary(self) -> dict[str, Attribute]:
        return dict(self.parse_list("{}", self.parse_entry))

    def parse_entry(self) -> tuple[str, Attribute]:
        return self.parse_cached(_ENTRY_CACHE, self._parse_uncached_entry)

    def _parse_uncached_entry(self) -> tuple[str, Attribute]:
        is_quoted = self.peek('"')
        name = self.expect_token(QUOTED, "a name")[1:-1] if is_quoted else self.expect_token(WORD, "an attribute name")
        return name, self.parse_attribute() if self.accept("=") else UNIT

    def parse_attribute(self) -> Attribute:
        if number := self.match(_NUMBER):
            return self._convert_number(number)
        first = self.text[self.pos : self.pos + 1]
        if first == '"':
            string = self.parse_string()
            return OpaqueAttr(str(string), self.parse_type()) if self.accept(":") else string
        if first == "[":
            return ArrayAttr(tuple(self.parse_list("[]", self.parse_attribute)))
        if first == "{":
            return DictAttr(tuple(self.parse_dictionary().items()))
        if first == "@":
            names = [self.parse_symbol_name()]
            while self.accept("::"):
                names.append(self.parse_symbol_name())
            return SymbolRef(names[0], tuple(names[1:]))
        if first == "#":
            return self._parse_dialect_item(self._attribute_aliases, self._parse_type_suffix)
        return self._parse_keyword_attribute()

    def _convert_number(self, number: re.Match[str]) -> Attribute:
        literal, fractional = number[1], number["fraction"] is not None
        type = self.parse_type() if self.accept(":") else types.F64 if fractional else types.I64
        if isinstance(type, FloatType) and (fractional or literal.startswith("0x")):
            return FloatAttr(literal, type)
        if isinstance(type, IntegerType) and not fractional:
            return IntAttr(self._convert_in_range(literal, type, number.start()), type)
        self.fail(f"'{literal}' is not a literal of type {type}", number.start())

    def _convert_in_range(self, literal: str, type: Type, offset: int) -> int:
        value = self.convert_integer(literal, offset)
        return value if is_int_in_range(value, type) else self.fail(f"this integer is out of range for {type}", offset)

    def _parse_type_suffix(self, text: str) -> OpaqueAttr:
        return OpaqueAttr(text, self.parse_type() if self.accept(":") else None)

    def _parse_keyword_attribute(self) -> Attribute:
        start = self.pos
        word = match[1] if (match := self.match(WORD)) else ""
        if word in ("true", "false"):
            return IntAttr(parse_int_literal(word), types.I1)
        if word == "unit":
            return UNIT
        if word == "affine_map":
            return self.parse_cached(_MAP_CACHE, lambda: parse_map(self))
        if word == "affine_set":
            return parse_set(self)
        if word == "dense":
            return self._parse_dense()
        if word == "array" and (array := self.match(_INT_ARRAY)):
            signedness, width = array["element"].split("i")
            element = types.get_integer_type(int(width), signedness)
            literals = re.findall(r"-?\d+|true|false", array["items"] or "")
            return IntArray(tuple([self._convert_in_range(literal, element, start) for literal in literals]), element)
        if word == "strided":
            return OpaqueAttr(word + _normalize_spaces(self.scan_balanced()).replace(", offset: 0>", ">"))
        if word == "distinct":
            return OpaqueAttr(word + self.scan_balanced() + self.scan_opaque())
        if word in _OPAQUE_ATTRIBUTES:
            text = word + self.scan_opaque()
            return self._parse_type_suffix(text) if word in ("dense_resource", "sparse") else OpaqueAttr(text)
        self.pos = start
        if not word and not self.peek(("(", "!")):
            self.fail_expected("an attribute")
        return self.parse_type()

    def _parse_dense(self) -> Attribute:
        body = self._parse_dense_body().strip()
        if not self.accept(":"):
            return OpaqueAttr(f"dense<{body}>")
        type = self.parse_type()
        return DenseAttr(body, type) if isinstance(type, ShapedType) else OpaqueAttr(f"dense<{body}>", type)

    def _parse_dense_body(self) -> str:
        if plain := self.match(_PLAIN_ELEMENTS):
            return self.text[plain.start(1) + 1 : plain.end(1) - 1]  # Copy only once: it can be 100 MB.
        start, body = self.pos, self.scan_opaque()[1:-1].rstrip()
        # When printed, a body with an unmatched `>` would close early, and one that ends in `-` would form `->`.
        if _UNMATCHED_BRACKET.match(body) or body.endswith("-"):
            self.fail("these are not the elements of a constant", start)
        return body


def cache_value[T](cache: dict[str, T], key: str, value: T) -> None:
    """Skip a `key` that is too long or contains an alias, whose definition can differ between files."""
    if len(cache) > _MAX_CACHE_ENTRIES:
        cache.clear()
    if len(key) < 4 * MAX_KEY_LENGTH and not (("#" in key or "!" in key) and any(ALIAS_USE.findall(key))):
        cache[key] = value


def _normalize_spaces(text: str) -> str:
    return "".join(text.split()).replace(",", ", ").replace(":", ": ")


def parse_attribute(text: str) -> Attribute:
    """Parse text that is exactly one attribute or type, such as an entry of `ShapedType.extra`."""
    parser = AttributeParser(text, "<attribute>")
    attribute = parser.parse_attribute()
    if parser.pos < len(text):
        parser.fail_expected("the end of the attribute")
    return attribute


def parse_type(text: str) -> Type:
    return AttributeParser(text, "<type>").parse_type()
