"""Property kinds for op declarations: the attributes that each accepts, and its custom syntax."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import UnionType

from fuzzer.ir.affine import AffineMap
from fuzzer.ir.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    IntArray,
    IntAttr,
    OpaqueAttr,
    StringAttr,
    SymbolRef,
    UnitAttr,
)
from fuzzer.ir.core import Operation
from fuzzer.ir.parser import Parser
from fuzzer.ir.scanner import WORD
from fuzzer.ir.types import I1, I64, Type


@dataclass(frozen=True, slots=True)
class Prop:
    accepts: Callable[[Attribute], bool]
    parse: Callable[[Parser], Attribute] = Parser.parse_attribute
    format: Callable[[Attribute], str] = str
    required: bool = True
    default: Attribute | None = None  # Omitted from custom syntax.
    prefixes: tuple[str, ...] = ()  # How its text starts, if no keyword shows that it is present.


def make_prop(kind: type | UnionType) -> Prop:
    return Prop(lambda attribute: isinstance(attribute, kind))


def make_optional(prop: Prop, default: Attribute | None = None) -> Prop:
    return replace(prop, required=False, default=default)


def make_int(type: Type, is_allowed: Callable[[int], bool] = lambda _: True) -> Prop:
    return Prop(
        lambda attribute: isinstance(attribute, IntAttr) and attribute.type == type and is_allowed(attribute.value),
        lambda parser: IntAttr(parser.parse_integer(), type),
        lambda attribute: str(attribute).partition(" ")[0],
    )


def make_int_array(element: Type) -> Prop:
    """`array<i64: 1, 2>`, which is `[1, 2]` in custom syntax."""
    return Prop(
        lambda attribute: isinstance(attribute, IntArray) and attribute.element == element,
        lambda parser: IntArray(tuple(parser.parse_list("[]", parser.parse_integer)), element),
        lambda attribute: f"[{str(attribute)[:-1].partition(': ')[2]}]",
    )


def make_enum(words: tuple[str, ...], type: Type = I64) -> Prop:
    """An enumeration that is stored as an index into `words`."""

    def parse_value(parser: Parser) -> Attribute:
        return IntAttr(words.index(parse_keyword(parser, words)), type)

    int_prop = make_int(type, lambda value: 0 <= value < len(words))
    return Prop(int_prop.accepts, parse_value, lambda attribute: words[int(int_prop.format(attribute))], prefixes=words)


def make_dialect_enum(prefix: str, words: str) -> Prop:
    """One or more of `words` in a dialect attribute: `#arith.overflow<nsw, nuw>`, in custom syntax `<nsw, nuw>`."""
    word = f"(?:{'|'.join(words.split())})"
    pattern = re.compile(rf"{re.escape(prefix)}<\s*{word}\s*(?:,\s*{word}\s*)*>")
    return Prop(
        lambda attribute: isinstance(attribute, OpaqueAttr) and pattern.fullmatch(attribute.text) is not None,
        lambda parser: OpaqueAttr(prefix + parser.scan_balanced()) if parser.peek("<") else parser.parse_attribute(),
        lambda attribute: str(attribute).removeprefix(prefix),
        prefixes=("<", "#"),
    )


def make_flags(prefix: str, words: str) -> Prop:
    return make_optional(make_dialect_enum(prefix, f"none {words}"), OpaqueAttr(f"{prefix}<none>"))


def parse_keyword(parser: Parser, words: tuple[str, ...]) -> str:
    """Parse one of `words`, optionally quoted."""
    start = parser.pos
    expected = f"one of {', '.join(words)}"
    word = str(parser.parse_attribute())[1:-1] if parser.peek('"') else parser.expect_token(WORD, expected)
    return word if word in words else parser.fail(f"expected {expected}, found '{word}'", start)


def make_array(item: Prop) -> Prop:
    return Prop(lambda attribute: isinstance(attribute, ArrayAttr) and all(map(item.accepts, attribute.items)))


def get_integers(attribute: Attribute) -> tuple[int, ...]:
    """Return the integers of `array<i64: 1, 2>` or of `[1, 2]`."""
    if isinstance(attribute, ArrayAttr):
        return tuple([item.value for item in attribute.items if isinstance(item, IntAttr)])
    return attribute.values if isinstance(attribute, IntArray) else ()


def get_reassociation(op: Operation) -> list[tuple[int, ...]]:
    return [get_integers(group) for group in op.get_prop("reassociation", ArrayAttr).items]


def _format_int_list(attribute: Attribute) -> str:
    if isinstance(attribute, ArrayAttr):
        return f"[{', '.join(map(_format_int_list, attribute.items))}]"
    return str(attribute).removesuffix(" : i64")


ANY = Prop(lambda _: True)
STRING = Prop(make_prop(StringAttr).accepts, Parser.parse_string)
SYMBOL = Prop(lambda attribute: isinstance(attribute, SymbolRef) and not attribute.nested)
MAP = make_prop(AffineMap)
FLAG = Prop(make_prop(UnitAttr).accepts, lambda _: UNIT, lambda _: "", required=False)
BOOL = Prop(make_int(I1).accepts)
INTS = make_int_array(I64)
INT_LIST = replace(make_array(make_int(I64)), format=_format_int_list)
INT_LISTS = replace(make_array(INT_LIST), format=_format_int_list)
VISIBILITY = make_optional(Prop(lambda attribute: str(attribute) in ('"public"', '"private"', '"nested"')))
