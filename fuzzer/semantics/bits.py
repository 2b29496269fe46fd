"""Bit casts between element types, for a little-endian target."""

import math
from collections.abc import Sequence

from fuzzer.ir.types import FloatType, Type
from fuzzer.semantics.rounding import get_float_format
from fuzzer.semantics.values import UNKNOWN, Datum, is_exact, merge_indefinite, width_of, wrap_integer


def get_bit_width(element: Type) -> int:
    return get_float_format(element).width if isinstance(element, FloatType) else width_of(element)


def _encode_bits(value: Datum, element: Type) -> Datum:
    if isinstance(value, float) and is_exact(value):
        return UNKNOWN if math.isnan(value) else get_float_format(element).encode_bits(value)
    return value % (1 << width_of(element)) if type(value) is int else merge_indefinite(value)


def _decode_bits(bits: int, element: Type) -> Datum:
    return (
        get_float_format(element).decode_bits(bits)
        if isinstance(element, FloatType)
        else wrap_integer(bits, width_of(element))
    )


def reinterpret_bits(values: Sequence[Datum], source: Type, target: Type) -> list[Datum]:
    """Split the bits of `values` into `target` elements. An element is indefinite if any of its bits is."""
    if source == target:
        return [*values]
    source_width, target_width = get_bit_width(source), get_bit_width(target)
    words = [_encode_bits(value, source) for value in values]
    results = []
    for start in range(0, len(words) * source_width, target_width):
        parts = words[start // source_width : (start + target_width - 1) // source_width + 1]
        if all(type(part) is int for part in parts):
            joined = sum(part << index * source_width for index, part in enumerate(parts))
            results.append(_decode_bits(joined >> start % source_width, target))
        else:
            results.append(merge_indefinite(*parts))
    return results
