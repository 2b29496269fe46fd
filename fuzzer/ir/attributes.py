"""Attributes: immutable, hashable, and printed by `str`. A type is an attribute too."""

import re
from dataclasses import dataclass

from fuzzer.ir.affine import AffineMap, IntegerSet
from fuzzer.ir.literals import decode_elements, encode_elements, format_float, parse_float_literal
from fuzzer.ir.types import I64, FloatType, ShapedType, Type

_BARE_NAME = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)


@dataclass(frozen=True, slots=True)
class IntAttr:
    """`value` is not normalized: `255 : i8` and `-1 : i8` are distinct. `true` is 1."""

    value: int
    type: Type = I64

    def __str__(self) -> str:
        if self.type == "i1":
            return "true" if self.value else "false"
        return f"{self.value} : {self.type}"


@dataclass(frozen=True, slots=True)
class FloatAttr:
    """Stores the literal, to preserve NaN payloads and formats wider than a double."""

    literal: str
    type: FloatType

    @staticmethod
    def from_value(value: float, type: FloatType) -> FloatAttr:
        return FloatAttr(format_float(value, type), type)

    @property
    def value(self) -> float:
        """The nearest double, not rounded to `type`."""
        return parse_float_literal(self.literal, self.type)

    def __str__(self) -> str:
        return f"{self.literal} : {self.type}"


@dataclass(frozen=True, slots=True)
class StringAttr:
    value: str  # The source text between the quotes, with escapes not decoded.

    def __str__(self) -> str:
        return f'"{self.value}"'


@dataclass(frozen=True, slots=True)
class SymbolRef:
    name: str
    nested: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "::".join(f"@{quote_name(part)}" for part in (self.name, *self.nested))


@dataclass(frozen=True, slots=True)
class UnitAttr:
    def __str__(self) -> str:
        return "unit"


UNIT = UnitAttr()


@dataclass(frozen=True, slots=True)
class ArrayAttr:
    items: tuple[Attribute, ...]

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self.items))}]"


@dataclass(frozen=True, slots=True)
class IntArray:
    """`array<i64: 1, 2>`."""

    values: tuple[int, ...]
    element: Type = I64

    def __str__(self) -> str:
        items = [("true" if v else "false") if self.element == "i1" else str(v) for v in self.values]
        return f"array<{self.element}: {', '.join(items)}>" if items else f"array<{self.element}>"


@dataclass(frozen=True, slots=True)
class DictAttr:
    entries: tuple[tuple[str, Attribute], ...]

    def __str__(self) -> str:
        return format_dict(dict(self.entries))


@dataclass(frozen=True, slots=True)
class DenseAttr:
    """`dense<body> : type`. `body` is decoded on demand, because it can be 100 MB of weights."""

    body: str
    type: ShapedType

    @staticmethod
    def from_values(values: list[int] | list[float], type: ShapedType) -> DenseAttr:
        """`values` holds the elements in row-major order, or the single element of a splat."""
        return DenseAttr(encode_elements(values, type), type)

    def decode_values(self) -> list[int] | list[float]:
        """Return the elements in row-major order, one for a splat. Raises ValueError unless integers or floats."""
        return decode_elements(self.body, self.type)

    def __str__(self) -> str:
        return f"dense<{self.body}> : {self.type}"


@dataclass(frozen=True, slots=True)
class OpaqueAttr:
    """Any other attribute, such as `#arith.overflow<nsw>`, `strided<[1]>` or `dense_resource<w> : tensor<2xf32>`."""

    text: str
    type: Type | None = None

    def __str__(self) -> str:
        return self.text if self.type is None else f"{self.text} : {self.type}"


Attribute = (
    IntAttr
    | FloatAttr
    | StringAttr
    | SymbolRef
    | UnitAttr
    | ArrayAttr
    | IntArray
    | DictAttr
    | DenseAttr
    | OpaqueAttr
    | AffineMap
    | IntegerSet
    | Type
)


def quote_name(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else f'"{name}"'


def format_dict(entries: dict[str, Attribute]) -> str:
    items = [quote_name(k) if type(v) is UnitAttr else f"{quote_name(k)} = {v}" for k, v in entries.items()]
    return f"{{{', '.join(items)}}}"
