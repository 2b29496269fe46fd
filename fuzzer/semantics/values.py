"""The values of a running program.

| MLIR type        | Python value                                                           |
|------------------|------------------------------------------------------------------------|
| integer, index   | `int`, the bits read as signed, so a true `i1` is -1                   |
| float            | `float`, rounded to the type; `Approx` where MLIR allows a range       |
| custom type      | As for its storage type; see `custom_types`                            |
| any scalar       | `POISON`, `UNINITIALIZED` or `UNKNOWN`                                 |
| tensor, vector   | `Shaped`, whose elements are scalars                                   |
| memref           | `memory.View`                                                          |
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

from fuzzer.ir.core import Operation
from fuzzer.ir.types import FloatType, IntegerType, ShapedType, Type, get_element_type
from fuzzer.ir.verifier import get_symbol_name
from fuzzer.semantics.custom_types import get_representation, get_storage_type
from fuzzer.semantics.faults import Fault, UndefinedBehaviour, Unsupported
from fuzzer.semantics.rounding import get_float_format

Datum = Any
"""Any of the values above. The IR type determines which one."""

MAX_ELEMENTS = 1 << 22
_MAX_INTEGER_WIDTH = 4096


class Indefinite(Enum):
    POISON = "poison"
    UNINITIALIZED = "uninitialized"  # An arbitrary value. Unlike poison, `and` with zero can discard it.
    UNKNOWN = "unknown"  # MLIR does not specify the value, such as the bits of a NaN.


POISON, UNINITIALIZED, UNKNOWN = Indefinite.POISON, Indefinite.UNINITIALIZED, Indefinite.UNKNOWN


class SumTerms(NamedTuple):
    """A summary of the addends of a sum whose order is unspecified."""

    term_count: int
    magnitude_sum: float
    granularity: float  # A power of two that divides each addend, or zero if one is inexact.
    low: float  # The sum of their lower bounds, in double precision.
    high: float
    addends: tuple[tuple[float, float], ...]  # The bounds of each, or empty if there are too many to keep.


class Approx(float):
    """A float in the interval from `low` to `high`. Its own value is the result of in-order evaluation."""

    __slots__ = ("high", "low", "terms")
    low: float
    high: float
    terms: SumTerms | None  # Set if it is a sum whose order is unspecified.


class Address(int):
    """The address of a buffer. Only its equality with another address is known."""

    __slots__ = ()


@dataclass(slots=True)
class Shaped:
    """An immutable tensor or vector, in row-major order."""

    shape: tuple[int, ...]
    elements: list[Datum]


def wrap_integer(number: int, width: int) -> int:
    """Return the low `width` bits of `number` as a signed integer."""
    sign_bit = 1 << width - 1
    return (number + sign_bit & sign_bit + sign_bit - 1) - sign_bit


def width_of(type: Type) -> int:
    if not isinstance(type, IntegerType) or not 0 < type.width <= _MAX_INTEGER_WIDTH:
        raise Unsupported(f"type {type}")
    return type.width


def make_scalar(number: float, type: Type) -> Datum:
    """Convert `number` to a value of `type`, by wrapping, rounding or normalizing it."""
    if isinstance(type, FloatType):
        return get_float_format(type).round(float(number))
    if not isinstance(type, IntegerType) and (representation := get_representation(type)):
        return make_scalar(
            representation.normalize(make_scalar(number, representation.storage)), representation.storage
        )
    return wrap_integer(int(number), width_of(type))


def count_elements(shape: Sequence[int]) -> int:
    """Return the number of elements. Raises a Fault if an extent is invalid or the count exceeds the limit."""
    for extent in shape:
        if type(extent) is not int:
            raise make_use_fault(extent, "size")
        if extent < 0:
            raise UndefinedBehaviour("negative size")
    size = math.prod(shape)
    if size > MAX_ELEMENTS or (not size and math.prod(filter(None, shape)) > MAX_ELEMENTS):
        raise Unsupported("too many elements")
    return size


def get_static_shape(type: Type) -> tuple[int, ...]:
    """Return the shape of `type`, which is empty for a scalar."""
    if not isinstance(type, ShapedType):
        return ()
    if type.size is None:
        raise Unsupported(f"type {type}")
    return tuple(extent or 0 for extent in type.shape)


def make_splat(type: Type, element: Datum) -> Datum:
    """Return a value of the static `type` whose elements all equal `element`."""
    if not isinstance(type, ShapedType) or type.kind == "memref":
        return element
    shape = get_static_shape(type)
    return Shaped(shape, [make_splat(type.element, element)] * count_elements(shape))


def merge_indefinite(*operands: Datum) -> Indefinite:
    """Return the result of an op that has an indefinite operand."""
    if POISON in operands:
        return POISON
    return UNINITIALIZED if UNINITIALIZED in operands and UNKNOWN not in operands else UNKNOWN


def merge_maskable(*operands: Datum) -> Indefinite:
    """Return the indefinite result of an op, such as `and`, that can discard an uninitialized operand."""
    return POISON if POISON in operands else UNKNOWN


def make_use_fault(value: Datum, role: str) -> Fault:
    """Return the fault for using the indefinite `value` as a `role`, such as "index", that requires a number."""
    if value is POISON or (value is UNINITIALIZED and role not in ("condition", "mask", "loop bound")):
        return UndefinedBehaviour(f"{value.value} {role}")
    return Unsupported(f"unspecified {role}")


def require_definite(value: Datum, role: str) -> int:
    if type(value) is not int:
        raise make_use_fault(value, role)
    return value


def get_bounds(value: float) -> tuple[float, float]:
    return (value.low, value.high) if isinstance(value, Approx) else (value, value)


def is_exact(value: float) -> bool:
    """Return whether `value` is a single number. An order-independent sum is an interval of one point."""
    return not isinstance(value, Approx) or get_order_key(value.low) == get_order_key(value.high)


def get_order_key(value: float) -> tuple[float, float]:
    """Return a sort key that orders -0.0 before 0.0."""
    return value, math.copysign(1.0, value)


def may_equal(a: float, b: float) -> bool:
    """Return whether MLIR allows `a` and `b` to be equal. All NaNs are equal, and -0.0 differs from 0.0."""
    if isinstance(a, int):
        return a == b
    if a != a or b != b:
        return a != a and b != b
    (a_low, a_high), (b_low, b_high) = get_bounds(a), get_bounds(b)
    return get_order_key(a_low) <= get_order_key(b_high) and get_order_key(b_low) <= get_order_key(a_high)


def format_value(value: Datum, type: Type) -> str:
    """Format a scalar, tensor or vector. A float has the fewest digits that round-trip in its type."""
    element = get_storage_type(get_element_type(type))
    if isinstance(value, Shaped):
        items = [format_value(item, element) for item in value.elements]
        for axis in reversed(range(len(value.shape))):
            row_size, row_count = value.shape[axis], math.prod(value.shape[:axis])
            items = [f"[{', '.join(items[row * row_size : (row + 1) * row_size])}]" for row in range(row_count)]
        return items[0]
    if isinstance(value, Indefinite):
        return str(value.value)
    if isinstance(value, Address):
        return str(UNKNOWN.value)
    if isinstance(value, Operation):
        return f"@{get_symbol_name(value)}"
    if isinstance(value, float):
        round_to_type = get_float_format(element).round
        candidates = (float(f"{value:.{digits}g}") for digits in range(1, 18))
        return repr(next((item for item in candidates if round_to_type(item) == value), math.nan))
    if isinstance(element, IntegerType) and (element.width == 1 or element.signedness == "u"):
        return str(value % (1 << element.width))
    return str(value)
