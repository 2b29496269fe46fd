"""Integer arithmetic at any width. A kernel is a function from scalars to a scalar."""

import operator
from collections.abc import Callable
from functools import lru_cache

from fuzzer.semantics.faults import UndefinedBehaviour, Unsupported
from fuzzer.semantics.values import (
    POISON,
    UNKNOWN,
    Address,
    Datum,
    make_use_fault,
    merge_indefinite,
    merge_maskable,
    wrap_integer,
)

Kernel = Callable[..., Datum]
Flags = frozenset[str]
NO_FLAGS: Flags = frozenset()
IntegerOperation = Callable[[int, int], int]


def divide_truncating(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def divide_ceiling(a: int, b: int) -> int:
    return -(-a // b)


def _compute_remainder(a: int, b: int) -> int:
    return a - b * divide_truncating(a, b)


def strict(function: Callable[..., Datum]) -> Kernel:
    """Return a kernel that calls `function` on integers, and propagates indefinite operands."""

    def kernel(*operands: Datum) -> Datum:
        for operand in operands:
            if type(operand) is not int:
                return merge_indefinite(*operands)
        return function(*operands)

    return kernel


def _make_signed_kernel(operation: IntegerOperation, width: int, flags: Flags) -> Kernel:
    sign_bit, mask = 1 << width - 1, (1 << width) - 1
    nsw, nuw = "nsw" in flags, "nuw" in flags
    propagate = merge_indefinite if operation in (operator.add, operator.sub, operator.xor) else merge_maskable

    def compute_wrapping(a: Datum, b: Datum) -> Datum:
        if type(a) is int and type(b) is int:
            return (operation(a, b) + sign_bit & mask) - sign_bit
        return propagate(a, b)

    def compute_checked(a: Datum, b: Datum) -> Datum:
        if type(a) is not int or type(b) is not int:
            return propagate(a, b)
        result = operation(a, b)
        if (nsw and not -sign_bit <= result < sign_bit) or (nuw and not 0 <= operation(a & mask, b & mask) <= mask):
            return POISON
        return (result + sign_bit & mask) - sign_bit

    return compute_checked if nsw or nuw else compute_wrapping


def _make_unsigned_kernel(operation: IntegerOperation, width: int, flags: Flags) -> Kernel:
    mask = (1 << width) - 1
    return _make_signed_kernel(lambda a, b: operation(a & mask, b & mask), width, flags)


def _make_division_kernel(operation: IntegerOperation, width: int, flags: Flags, signed: bool = True) -> Kernel:
    sign_bit, mask = 1 << width - 1, (1 << width) - 1
    is_exact = "exact" in flags

    def kernel(a: Datum, b: Datum) -> Datum:
        if type(b) is not int:
            raise make_use_fault(b, "divisor")
        if b == 0:
            raise UndefinedBehaviour("division by zero")
        if signed and b == -1 and (type(a) is not int or a == -sign_bit):
            # For a remainder, the fold hook returns 0 and the lowering traps. It is not documented.
            if type(a) is int and operation is not _compute_remainder:
                raise UndefinedBehaviour("signed division overflow")
            raise Unsupported("division that may overflow")
        if type(a) is not int:
            return merge_indefinite(a)
        if not signed:
            a, b = a & mask, b & mask
        return POISON if is_exact and a % b else (operation(a, b) + sign_bit & mask) - sign_bit

    return kernel


def _make_unsigned_division_kernel(operation: IntegerOperation, width: int, flags: Flags) -> Kernel:
    return _make_division_kernel(operation, width, flags, signed=False)


def _make_shift_kernel(operation: IntegerOperation, width: int, flags: Flags, signed: bool = True) -> Kernel:
    sign_bit, mask = 1 << width - 1, (1 << width) - 1
    nsw, nuw, is_exact = "nsw" in flags, "nuw" in flags, "exact" in flags

    def kernel(a: Datum, b: Datum) -> Datum:
        if type(a) is not int or type(b) is not int:
            return merge_maskable(a, b)
        if not 0 <= b < width:
            return POISON
        result = operation(a if signed else a & mask, b)
        if (
            (nsw and not -sign_bit <= result < sign_bit)
            or (nuw and (a & mask) << b > mask)
            or (is_exact and a % (1 << b))
        ):
            return POISON
        return (result + sign_bit & mask) - sign_bit

    return kernel


def _make_logical_shift_kernel(operation: IntegerOperation, width: int, flags: Flags) -> Kernel:
    return _make_shift_kernel(operation, width, flags, signed=False)


# Named as in the index dialect.
BINARY: dict[str, tuple[Callable[[IntegerOperation, int, Flags], Kernel], IntegerOperation]] = {
    "add": (_make_signed_kernel, operator.add),
    "sub": (_make_signed_kernel, operator.sub),
    "mul": (_make_signed_kernel, operator.mul),
    "and": (_make_signed_kernel, operator.and_),
    "or": (_make_signed_kernel, operator.or_),
    "xor": (_make_signed_kernel, operator.xor),
    "maxs": (_make_signed_kernel, max),
    "mins": (_make_signed_kernel, min),
    "maxu": (_make_unsigned_kernel, max),
    "minu": (_make_unsigned_kernel, min),
    "divs": (_make_division_kernel, divide_truncating),
    "ceildivs": (_make_division_kernel, divide_ceiling),
    "floordivs": (_make_division_kernel, operator.floordiv),
    "rems": (_make_division_kernel, _compute_remainder),
    "divu": (_make_unsigned_division_kernel, operator.floordiv),
    "ceildivu": (_make_unsigned_division_kernel, divide_ceiling),
    "remu": (_make_unsigned_division_kernel, operator.mod),
    "shl": (_make_shift_kernel, operator.lshift),
    "shrs": (_make_shift_kernel, operator.rshift),
    "shru": (_make_logical_shift_kernel, operator.rshift),
}


@lru_cache(1024)
def make_binary_kernel(name: str, width: int, flags: Flags = NO_FLAGS) -> Kernel:
    make_kernel, operation = BINARY[name]
    return make_kernel(operation, width, flags)


def make_comparison_kernel(predicate: str, width: int) -> Kernel:
    compare = getattr(operator, predicate[-2:])
    mask = (1 << width) - 1 if predicate[0] == "u" else -1

    def kernel(a: Datum, b: Datum) -> Datum:
        if (type(a) is int and type(b) is int) or (type(a) is type(b) is Address and predicate in ("eq", "ne")):
            return -1 if compare(a & mask, b & mask) else 0
        return merge_indefinite(a, b)

    return kernel


def make_resize_kernel(source_width: int, width: int, *, signed: bool, flags: Flags = NO_FLAGS) -> Kernel:
    """Return a kernel that extends or truncates from `source_width` to `width` bits."""
    mask = (1 << source_width) - 1
    nsw, nuw, nonnegative = "nsw" in flags, "nuw" in flags, "nneg" in flags
    if "exact" in flags:
        nsw, nuw = signed, not signed

    def kernel(a: Datum) -> Datum:
        if type(a) is not int:
            return merge_indefinite(a)
        result = wrap_integer(a if signed else a & mask, width)
        return POISON if (nsw and result != a) or (nuw and (a & mask) >> width) or (nonnegative and a < 0) else result

    return kernel


def select_value(condition: Datum, if_true: Datum, if_false: Datum) -> Datum:
    if type(condition) is int:
        return if_true if condition else if_false
    return POISON if condition is POISON else UNKNOWN
