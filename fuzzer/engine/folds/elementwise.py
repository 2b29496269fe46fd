"""Maps a function over scalar and dense constants."""

from collections.abc import Callable, Sequence

from fuzzer.engine.constants import is_foldable, make_scalar, read_elements, round_float, to_signed
from fuzzer.engine.context import Context
from fuzzer.engine.fixes import Fix
from fuzzer.engine.folds.rules import Constants
from fuzzer.ir.attributes import Attribute, DenseAttr
from fuzzer.ir.types import IntegerType, ShapedType, Type, get_element_type

_MAX_ELEMENTS = 1 << 16

ElementFunction = Callable[..., float | None]
"""Takes one element of each operand. Returns None if the result cannot be folded."""


def _map_elements(function: ElementFunction, constants: Constants, type: Type) -> list[float] | None:
    """Return the result elements, or a single element if all operands are splats."""
    columns = []
    for constant in constants:
        if constant is None or (isinstance(type, ShapedType) and not 0 < (type.size or 0) <= _MAX_ELEMENTS):
            return None
        if (column := read_elements(constant)) is None:
            return None
        columns.append(column)
    if not is_foldable(get_element_type(type)):
        return None
    count, results = max(map(len, columns)), []
    for row in zip(*(column * (count // len(column)) for column in columns), strict=True):
        if (result := function(*row)) is None:
            return None
        results.append(result)
    return results


def make_constant(numbers: Sequence[float], type: Type) -> Attribute:
    if not isinstance(type, ShapedType):
        return make_scalar(numbers[0], type)
    element = type.element
    if isinstance(element, IntegerType):
        return DenseAttr.from_values([to_signed(int(number), element.width) for number in numbers], type)
    return DenseAttr.from_values([round_float(number, element) for number in numbers], type)


def map_values(function: ElementFunction, constants: Constants, type: Type) -> Attribute | None:
    results = _map_elements(function, constants, type)
    return None if results is None else make_constant(results, type)


def map_to_bits(function: ElementFunction, constants: Constants, type: Type, context: Context) -> Attribute | None:
    """`map_values` for an `i1` result. Dense results are packed 8 per byte, and a splat is one byte of equal bits."""
    if not isinstance(type, ShapedType):
        return map_values(function, constants, type)
    bits = _map_elements(function, constants, type)
    if bits is None:
        return None
    buffer = bytearray((len(bits) + 7) // 8)
    for index, bit in enumerate(bits):
        buffer[index // 8] |= (int(bit) & 1) << index % 8
    if len(bits) == 1 and buffer[0] and context.has_fix(Fix.BOOL_SPLAT_MAP):
        buffer[0] = 0xFF
    return _unpack_bits(bytes(buffer), type)


def _unpack_bits(buffer: bytes, type: ShapedType) -> DenseAttr:
    if buffer in (b"\x00", b"\xff"):
        return DenseAttr.from_values([buffer[0] & 1], type)
    size = type.size or 0
    padded = buffer.ljust((size + 7) // 8, b"\x00")
    return DenseAttr.from_values([padded[index // 8] >> index % 8 & 1 for index in range(size)], type)
