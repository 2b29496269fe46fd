"""Converts between numbers and MLIR's literals, including the bodies of dense constants."""

import math
import re
import struct

from fuzzer.ir.types import FloatType, IntegerType, ShapedType, Type

# For each float type, its `struct` format and the number of low bits of that format that the type omits.
_PACKING = {"f16": (">e", 0), "bf16": (">f", 16), "f32": (">f", 0), "f64": (">d", 0)}
_ELEMENT = re.compile(r"[^\s,\[\]]+")


def _get_packing(type: FloatType) -> tuple[str, int]:
    if type not in _PACKING:
        raise ValueError(f"the bit layout of {type} is not known")
    return _PACKING[type]


def _decode_float(bits: int, type: FloatType) -> float:
    code, dropped_bits = _get_packing(type)
    if bits >> type.width:
        raise ValueError(f"{bits:#x} is too wide for {type}")
    return float(struct.unpack(code, (bits << dropped_bits).to_bytes(struct.calcsize(code)))[0])


def parse_float_literal(literal: str, type: FloatType) -> float:
    return _decode_float(int(literal, 16), type) if literal.startswith("0x") else float(literal)


def format_float(value: float, type: FloatType) -> str:
    if not math.isfinite(value):
        code, dropped_bits = _get_packing(type)
        return f"0x{int.from_bytes(struct.pack(code, value)) >> dropped_bits:X}"
    short = f"{value:.6e}"
    return short if float(short) == value else f"{value:.16e}"


def parse_int_literal(literal: str) -> int:
    if literal in ("true", "false"):
        return int(literal == "true")
    return int(literal, 16 if "x" in literal else 10)


def is_int_in_range(value: int, type: Type) -> bool:
    """Return whether MLIR accepts `value` for `type`. A signless type accepts the signed and the unsigned range."""
    if not isinstance(type, IntegerType):
        return False
    if value < 0:
        return type.signedness != "u" and (~value).bit_length() < type.width
    return not value or value.bit_length() <= type.width - (type.signedness == "s" or type == "index")


def has_matching_size(body: str, type: ShapedType) -> bool:
    """Return whether `body` has as many elements as `type`. A splat matches any static shape."""
    if not body.startswith("[") or not isinstance(type.element, IntegerType | FloatType):
        return type.ranked and None not in type.shape
    return type.size in (0, body.count(",") + 1)


def decode_elements(body: str, type: ShapedType) -> list[int] | list[float]:
    element = type.element
    if not isinstance(element, IntegerType | FloatType):
        raise ValueError(f"elements of type {element} are not plain numbers")
    if not body.startswith('"0x'):
        literals = _ELEMENT.findall(body)
        if isinstance(element, FloatType):
            return [parse_float_literal(literal, element) for literal in literals]
        return [parse_int_literal(literal) for literal in literals]
    data, size = bytes.fromhex(body[3:-1]), type.size or 0
    if element.width == 1 and len(data) != size:  # Eight elements per byte; a splat is 0x00 or 0xff.
        if data in (b"\x00", b"\xff"):
            return [data[0] & 1]
        return [byte >> bit & 1 for byte in data for bit in range(8)][:size]
    stride = max(1, (element.width + 7) // 8)
    words = [int.from_bytes(data[start : start + stride], "little") for start in range(0, len(data), stride)]
    return [_decode_float(word, element) for word in words] if isinstance(element, FloatType) else words


def encode_elements(values: list[int] | list[float], type: ShapedType) -> str:
    element = type.element
    if isinstance(element, FloatType):
        items = [format_float(value, element) for value in values]
    else:
        items = [("true" if value else "false") if element == "i1" else str(value) for value in values]
    if not items or type.size == 0:
        return ""
    if len(set(items)) == 1:
        return items[0]
    for extent in reversed(type.shape):
        step = extent or 1
        items = [f"[{', '.join(items[start : start + step])}]" for start in range(0, len(items), step)]
    return items[0]
