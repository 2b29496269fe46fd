"""Rounding and bit encodings of the binary floating-point formats."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from struct import Struct

from fuzzer.semantics.faults import Unsupported


class RoundingMode(IntEnum):
    """Numbered as in the arith dialect."""

    NEAREST_EVEN = 0
    DOWNWARD = 1
    UPWARD = 2
    TOWARD_ZERO = 3
    NEAREST_AWAY = 4


@dataclass(frozen=True, slots=True, eq=False)
class FloatFormat:
    width: int
    precision: int  # Bits of the significand, including the implicit bit.
    max_exponent: int  # Every finite value is below 2 ** max_exponent.
    packing: Struct  # Packs a native format whose leading bits are those of this format.
    round: Callable[[float], float]

    @property
    def smallest_normal(self) -> float:
        return 2.0 ** (2 - self.max_exponent)

    def get_ulp(self, value: float) -> float:
        """Return the distance between adjacent floats at the finite `value`."""
        lowest = 3 - self.max_exponent
        return math.ldexp(1.0, (max(math.frexp(value)[1], lowest) if value else lowest) - self.precision)

    def round_exact(self, value: Fraction, mode: RoundingMode = RoundingMode.NEAREST_EVEN) -> float:
        """Round `value` once. Converting to a double first would round twice."""
        magnitude, sign = abs(value), -1.0 if value < 0 else 1.0
        exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
        exponent += magnitude >= Fraction(2) ** exponent
        unit = max(exponent, 3 - self.max_exponent) - self.precision
        units = magnitude / Fraction(2) ** unit
        toward_zero = mode in (RoundingMode.TOWARD_ZERO, RoundingMode.UPWARD if value < 0 else RoundingMode.DOWNWARD)
        if mode is RoundingMode.NEAREST_EVEN:
            significand = round(units)
        elif mode is RoundingMode.NEAREST_AWAY:
            significand = math.floor(units + Fraction(1, 2))
        else:
            significand = math.floor(units) if toward_zero else math.ceil(units)
        if significand.bit_length() + unit > self.max_exponent:
            return sign * (
                math.ldexp(2**self.precision - 1, self.max_exponent - self.precision) if toward_zero else math.inf
            )
        return sign * math.ldexp(significand, unit)

    def round_int(self, value: int) -> float:
        return self.round(float(value)) if value.bit_length() <= 53 else self.round_exact(Fraction(value))

    def encode_bits(self, value: float) -> int:
        return int.from_bytes(self.packing.pack(value)) >> self.packing.size * 8 - self.width

    def decode_bits(self, bits: int) -> float:
        size = self.packing.size
        return float(self.packing.unpack((bits % (1 << self.width) << size * 8 - self.width).to_bytes(size))[0])


def _make_native_format(width: int, precision: int, max_exponent: int, code: str) -> FloatFormat:
    packing = Struct(code)
    pack, unpack = packing.pack, packing.unpack

    def round_to_format(value: float) -> float:
        try:
            result: float = unpack(pack(value))[0]
        except OverflowError:
            return math.copysign(math.inf, value)
        return result

    return FloatFormat(width, precision, max_exponent, packing, round_to_format)


def _round_bf16(value: float) -> float:
    if not abs(value) < 2.0**128:
        return value * math.inf
    unit = _BF16.get_ulp(value)
    magnitude = abs(round(value / unit) * unit)
    return math.copysign(magnitude if magnitude < 2.0**128 else math.inf, value)


_BF16 = FloatFormat(16, 8, 128, Struct(">f"), _round_bf16)
_FORMATS = {
    "f16": _make_native_format(16, 11, 16, ">e"),
    "bf16": _BF16,
    "f32": _make_native_format(32, 24, 128, ">f"),
    "f64": FloatFormat(64, 53, 1024, Struct(">d"), float),
}


def get_float_format(type: str) -> FloatFormat:
    if type not in _FORMATS:
        raise Unsupported(f"type {type}")
    return _FORMATS[type]
