"""Edge-case numbers: for sizes and steps, and for a program's integer and float constants."""

import math
from enum import Enum
from functools import cache

from fuzzer.generators.choices import Choices
from fuzzer.ir.attributes import DenseAttr, FloatAttr, IntAttr
from fuzzer.ir.types import FloatType, IntegerType, ShapedType, Type

INT64_MAX = 2**63 - 1
_LARGE = (2**31 - 1, 2**31, 2**32, 2**62, INT64_MAX)
_MAX_DENSE_ELEMENTS = 64  # A larger constant is a splat.


class Edge(Enum):
    """The role of a number. Each member has a tuple of typical values and a tuple of extreme values."""

    DIVISOR = (1, 2, 3, 4, 2, 8), (*[0] * 12, -1, -1, -2, -INT64_MAX - 1, *_LARGE)
    BOUND = (0, 1, 2, 4, 5, 8, 16), (0, 0, -1, -1, -3, -8, 127, 128, 1000, -INT64_MAX, -INT64_MAX - 1, *_LARGE)
    EXTENT = (1, 2, 3, 4, 8), (0, 0, 0, 0, 0, -1, -1, -5, *_LARGE)
    POSITION = (0, 1, 0, 2), (-1, -1, -1, -2, 3, 4, 8, 9, 64, 1000, -INT64_MAX - 1, *_LARGE)

    def __init__(self, typical: tuple[int, ...], extreme: tuple[int, ...]) -> None:
        self.typical = typical
        self.extreme = extreme


def wrap_integer(value: int, width: int) -> int:
    """Return the low `width` bits of `value` as a signed integer, or as 0 or 1 if `width` is 1."""
    if width <= 1:
        return value & width
    half = 1 << width - 1
    return (value + half) % (2 * half) - half


@cache
def _compute_integer_boundaries(width: int) -> tuple[int, ...]:
    half = 1 << max(width - 1, 0)
    values = (0, 1, -1, -half, half - 1, 0, 1, -1, -half, 1 - half, half - 2, half // 2, 2, -2, width, width - 1)
    narrower = (n for bits in (7, 8, 15, 16, 31, 32) if bits < width - 1 for n in (2**bits, 2**bits - 1, -(2**bits)))
    return tuple(wrap_integer(n, width) for n in (*values, *values, *narrower))


def draw_integer(choices: Choices, type: IntegerType) -> int:
    variant = choices.draw(8)
    if variant < 4:
        value = choices.pick(_compute_integer_boundaries(type.width))
    elif variant < 7:
        value = wrap_integer(choices.draw(24) - 7, type.width)
    else:
        value = wrap_integer(choices.draw(1 << 16) * 0x9E3779B97F4A7C15, type.width)
    return value % (1 << type.width) if type.signedness == "u" else value


_TYPICAL_FLOATS = (0.0, 1.0, -0.0, -1.0, 2.0, 0.5, -0.5, 1.5, 2.5, -2.5, 3.0, 4.0, 0.25, -2.0, 7.0, -3.5)


def _compute_float_values(precision: int, max_exponent: int) -> tuple[float, ...]:
    """Return test values for a binary format with `precision` significand bits and `max_exponent`."""
    ulp = 2.0 ** (1 - precision)
    largest, min_normal, integral = (2 - ulp) * 2.0**max_exponent, 2.0 ** (1 - max_exponent), 2.0 ** (precision - 1)
    extremes = (largest, -largest, min_normal, min_normal * ulp, 1 + ulp, 0.5 - ulp / 4, integral + 1, integral - 0.5)
    return (*_TYPICAL_FLOATS, 0.0, -0.0, 1.0, math.inf, -math.inf, math.nan, math.nan, 128.0, -256.0, *extremes)


_FLOAT_FORMATS = {"f16": (11, 15), "bf16": (8, 127), "f32": (24, 127), "f64": (53, 1023)}
_FLOAT_VALUES = {name: _compute_float_values(*format) for name, format in _FLOAT_FORMATS.items()}


def draw_float(choices: Choices, type: FloatType) -> float:
    return choices.pick(_FLOAT_VALUES.get(type, _TYPICAL_FLOATS))


def make_attribute(value: float, type: Type) -> IntAttr | FloatAttr | DenseAttr:
    """Convert `value` to an attribute of `type`: a splat, if `type` is shaped."""
    if isinstance(type, IntegerType):
        return IntAttr(wrap_integer(int(value), type.width), type)
    if isinstance(type, FloatType):
        return FloatAttr.from_value(float(value), type)
    assert isinstance(type, ShapedType)
    if isinstance(type.element, IntegerType) and not type.element.signedness:
        return DenseAttr.from_values([wrap_integer(int(value), type.element.width)], type)
    return DenseAttr.from_values([value], type)


def draw_dense(choices: Choices, type: ShapedType) -> DenseAttr:
    size, element = type.size, type.element
    count = size if size and size <= _MAX_DENSE_ELEMENTS and choices.draw(2) else 1
    if isinstance(element, FloatType):
        return DenseAttr.from_values([draw_float(choices, element) for _ in range(count)], type)
    assert isinstance(element, IntegerType)
    return DenseAttr.from_values([draw_integer(choices, element) for _ in range(count)], type)


def draw_attribute(choices: Choices, type: Type) -> IntAttr | FloatAttr | DenseAttr:
    """Draw a constant of an integer or float type, or of a statically shaped type with such elements."""
    if isinstance(type, IntegerType):
        return IntAttr(draw_integer(choices, type), type)
    if isinstance(type, FloatType):
        return FloatAttr.from_value(draw_float(choices, type), type)
    assert isinstance(type, ShapedType)
    return draw_dense(choices, type)
