"""C++'s `int64_t`, with every operation checked as UBSan would check it.

Sizes, steps, bounds and indices are `Int64`. Values of the compiled program are not: they wrap at their bit width.
"""

from collections.abc import Sequence

from fuzzer.engine.faults import CheckedOperationError

MIN, MAX = -(2**63), 2**63 - 1


def is_int64(value: int) -> bool:
    return MIN <= value <= MAX


class Int64:
    """`/` and `%` truncate, as in C++. Not an `int` subclass, so an unchecked subscript or `range` rejects it."""

    __slots__ = ("_value",)

    def __init__(self, value: int) -> None:
        self._value = value if MIN <= value <= MAX else narrow(value, 64)

    def __int__(self) -> int:
        return self._value

    def __repr__(self) -> str:
        return str(self._value)

    def __hash__(self) -> int:
        return hash(self._value)

    def __bool__(self) -> bool:
        return self._value != 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int | Int64) and self._value == int(other)

    def __lt__(self, other: IntLike) -> bool:
        return self._value < int(other)

    def __le__(self, other: IntLike) -> bool:
        return self._value <= int(other)

    def __gt__(self, other: IntLike) -> bool:
        return self._value > int(other)

    def __ge__(self, other: IntLike) -> bool:
        return self._value >= int(other)

    def _check_overflow(self, result: int, operator: str, other: IntLike) -> Int64:
        if not MIN <= result <= MAX:
            raise CheckedOperationError(
                f"signed integer overflow: {self} {operator} {other} cannot be represented in type 'int64_t'"
            )
        return Int64(result)

    def __add__(self, other: IntLike) -> Int64:
        return self._check_overflow(self._value + int(other), "+", other)

    def __sub__(self, other: IntLike) -> Int64:
        return self._check_overflow(self._value - int(other), "-", other)

    def __mul__(self, other: IntLike) -> Int64:
        return self._check_overflow(self._value * int(other), "*", other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: int) -> Int64:
        return Int64(other) - self

    def __neg__(self) -> Int64:
        if self._value == MIN:
            raise CheckedOperationError(f"negation of {self} cannot be represented in type 'int64_t'")
        return Int64(-self._value)

    def _divide(self, operator: str, divisor: int) -> int:
        if divisor == 0:
            raise CheckedOperationError(f"division by zero: {self} {operator} 0")
        if self._value == MIN and divisor == -1:
            raise CheckedOperationError(f"division of {self} by -1 cannot be represented in type 'int64_t'")
        magnitude = abs(self._value) // abs(divisor)
        return magnitude if (self._value < 0) == (divisor < 0) else -magnitude

    def __truediv__(self, other: IntLike) -> Int64:
        return Int64(self._divide("/", int(other)))

    def __mod__(self, other: IntLike) -> Int64:
        return Int64(self._value - self._divide("%", int(other)) * int(other))

    def __rtruediv__(self, other: int) -> Int64:
        return Int64(other) / self

    def __rmod__(self, other: int) -> Int64:
        return Int64(other) % self

    def __lshift__(self, other: IntLike) -> Int64:
        amount = _check_shift_amount(other)
        if self._value < 0:
            raise CheckedOperationError(f"left shift of negative value {self}")
        if self._value << amount > MAX:
            raise CheckedOperationError(
                f"left shift of {self} by {amount} places cannot be represented in type 'int64_t'"
            )
        return Int64(self._value << amount)

    def __rshift__(self, other: IntLike) -> Int64:
        return Int64(self._value >> _check_shift_amount(other))


IntLike = Int64 | int


def _check_shift_amount(amount: IntLike) -> int:
    if amount < 0:
        raise CheckedOperationError(f"shift exponent {amount} is negative")
    if amount >= 64:
        raise CheckedOperationError(f"shift exponent {amount} is too large for 64-bit type 'int64_t'")
    return int(amount)


def ceil_div(dividend: Int64, divisor: IntLike) -> Int64:
    quotient = dividend / divisor
    return quotient + 1 if dividend % divisor and (dividend < 0) == (divisor < 0) else quotient


def try_add(left: IntLike, right: IntLike) -> Int64 | None:
    """Return `left + right`, or None on overflow."""
    return _try_convert(int(left) + int(right))


def try_sub(left: IntLike, right: IntLike) -> Int64 | None:
    return _try_convert(int(left) - int(right))


def try_mul(left: IntLike, right: IntLike) -> Int64 | None:
    return _try_convert(int(left) * int(right))


def _try_convert(value: int) -> Int64 | None:
    return Int64(value) if MIN <= value <= MAX else None


def narrow(value: IntLike, bits: int, *, signed: bool = True) -> int:
    """Convert `value` to an integer type of `bits` bits. Raise if the conversion changes the value."""
    minimum = -(1 << bits - 1) if signed else 0
    converted = (int(value) - minimum) % (1 << bits) + minimum
    if converted != value:
        type = f"{'' if signed else 'u'}int{bits}_t"
        raise CheckedOperationError(
            f"implicit conversion of value {value} to type '{type}' changed the value to {converted}"
        )
    return converted


def at[T](items: Sequence[T], index: IntLike) -> T:
    """Return `items[index]` with a bounds check. A negative `index` is out of bounds."""
    if not 0 <= index < len(items):
        raise CheckedOperationError(f"index {index} out of bounds for type 'element[{len(items)}]'")
    return items[int(index)]
