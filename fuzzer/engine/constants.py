"""Reads and creates constants of the compiled program, wrapped or rounded to their types."""

import math
from functools import lru_cache

from fuzzer.dialects.arith import get_constant_attribute
from fuzzer.engine.checked import Int64, is_int64
from fuzzer.ir.attributes import Attribute, DenseAttr, FloatAttr, IntAttr
from fuzzer.ir.core import Value
from fuzzer.ir.types import FloatType, IntegerType, Type

CONSTANT_OPS = frozenset({"arith.constant", "index.constant", "index.bool.constant"})
_MAX_INTEGER_WIDTH = 4096  # Folding wider integers is too slow.
# Bits of precision, and the exponents of the smallest and the largest normal number as `frexp` gives them.
_FLOAT_FORMATS = {"f16": (11, -13, 16), "bf16": (8, -125, 128), "f32": (24, -125, 128), "f64": (53, -1021, 1024)}


def to_signed(value: int, width: int) -> int:
    half = 1 << width >> 1
    return (value + half & (1 << width) - 1) - half


def to_unsigned(value: int, width: int) -> int:
    return value & (1 << width) - 1


def read_integer(attribute: Attribute | None) -> int | None:
    """Return the signed value of `attribute`, or None if it is not an integer constant."""
    if isinstance(attribute, IntAttr) and isinstance(attribute.type, IntegerType):
        return to_signed(attribute.value, attribute.type.width)
    return None


def match_integer(value: Value) -> int | None:
    return read_integer(get_constant_attribute(value))


def read_size(attribute: Attribute | None) -> Int64 | None:
    """Return `attribute` as a size, step, bound or index, or None if it is not an integer that fits in 64 bits."""
    number = read_integer(attribute)
    return Int64(number) if number is not None and is_int64(number) else None


def size_of(value: Value) -> Int64 | None:
    return read_size(get_constant_attribute(value))


def is_foldable(type: Type) -> bool:
    """Return whether `type` is a scalar type that both `arith.constant` and the engine's arithmetic support."""
    if isinstance(type, IntegerType):
        return not type.signedness and 0 < type.width <= _MAX_INTEGER_WIDTH
    return type in _FLOAT_FORMATS


def round_float(value: float, type: Type) -> float:
    """Round `value` to the nearest value of the float type `type`, with ties to even."""
    precision, min_exp, max_exp = _FLOAT_FORMATS[type]
    if precision == 53 or not math.isfinite(value):
        return value
    exponent = math.frexp(value)[1]
    ulp_exp = max(exponent, min_exp) - precision
    result = math.ldexp(round(math.ldexp(value, -ulp_exp)), ulp_exp) if exponent <= max_exp else math.inf
    return math.copysign(result if abs(result) < 2.0**max_exp else math.inf, value)


def make_scalar(value: float, type: Type) -> Attribute:
    """Return the attribute for `value`, wrapped or rounded to `type`, which must be foldable."""
    if isinstance(type, IntegerType):
        return IntAttr(int(value) & 1 if type.width == 1 else to_signed(int(value), type.width), type)
    assert isinstance(type, FloatType)
    return FloatAttr.from_value(round_float(value, type), type)


def read_elements(attribute: Attribute | None) -> tuple[float, ...] | None:
    """Return the elements of a scalar or dense constant, signed or rounded. A splat has a single element."""
    if isinstance(attribute, IntAttr | FloatAttr):
        return (_normalize_number(attribute.value, attribute.type),) if is_foldable(attribute.type) else None
    if isinstance(attribute, DenseAttr) and is_foldable(attribute.type.element) and attribute.type.size:
        return _read_dense_elements(attribute)
    return None


@lru_cache(16)
def _read_dense_elements(dense: DenseAttr) -> tuple[float, ...] | None:
    numbers = tuple(_normalize_number(number, dense.type.element) for number in dense.decode_values())
    if len(set(map(repr, numbers))) == 1:  # Compares by `repr`, because 0.0 == -0.0.
        return numbers[:1]
    return numbers if len(numbers) == dense.type.size else None


def _normalize_number(number: float, type: Type) -> float:
    return to_signed(int(number), type.width) if isinstance(type, IntegerType) else round_float(number, type)
