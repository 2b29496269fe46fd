"""Floating-point kernels. A result is an interval if MLIR does not specify it exactly.

An op on an interval is evaluated at the endpoints, and at zero if the interval contains it. This suffices because
every function passed to `make_kernel` is monotonic on each side of zero. The tolerance of a derived value is
therefore tight, even after cancellation.
"""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import product

from fuzzer.semantics import summation
from fuzzer.semantics.integers import NO_FLAGS, Flags, Kernel
from fuzzer.semantics.rounding import FloatFormat
from fuzzer.semantics.values import (
    POISON,
    UNKNOWN,
    Approx,
    Datum,
    Indefinite,
    SumTerms,
    get_bounds,
    get_order_key,
    is_exact,
    merge_indefinite,
    merge_maskable,
)

RealFunction = Callable[..., float]
REASSOC: Flags = frozenset({"reassoc"})
INEXACT = frozenset({"reassoc", "contract", "arcp", "afn"})
_ANY_ZERO = (-0.0, 0.0)
_INEXACT_ULPS = 2  # The error bound of an op that has one of the `INEXACT` flags.
_AFN_FACTOR = 64  # Multiplies the error bound of a transcendental function under `afn`.


def make_hull(value: float, others: Sequence[float]) -> Datum:
    """Return the smallest interval that contains `value` and `others`."""
    values = [value, *others]
    if any(map(math.isnan, values)):
        return math.nan if all(map(math.isnan, values)) else UNKNOWN
    low, high = min(values), max(values)
    if not (low and high):
        low, high = min(values, key=get_order_key), max(values, key=get_order_key)
    if low == high and get_order_key(low) == get_order_key(high):
        return low
    return _make_interval(value, low, high, None)


def _make_interval(value: float, low: float, high: float, terms: SumTerms | None) -> Approx:
    interval = Approx(value)
    interval.low, interval.high, interval.terms = low, high, terms
    return interval


def _get_samples(value: Datum) -> tuple[Datum, ...]:
    if type(value) is not Approx:
        return (value,)
    low, high = value.low, value.high
    if low > 0 or high < 0:
        return low, high
    return low, high, math.copysign(0.0, low), math.copysign(0.0, high)


def _evaluate_corners(function: Callable[..., Datum], operands: Sequence[Datum]) -> list[Datum]:
    """Evaluate `function` at every combination of the extremes of `operands`."""
    return [function(*corner) for corner in product(*map(_get_samples, operands))]


def make_discrete_kernel(function: Callable[..., Datum]) -> Kernel:
    """Wrap a float-to-integer `function`. The result is UNKNOWN unless it is constant over the intervals."""

    def kernel(*operands: Datum) -> Datum:
        for value in operands:
            if type(value) is not float:
                break
        else:
            return function(*operands)
        if any(type(value) is Indefinite for value in operands):
            return merge_indefinite(*operands)
        first, *rest = _evaluate_corners(function, operands)
        return first if all(value == first for value in rest) else UNKNOWN

    return kernel


def apply_poison_flags(inner: Kernel, flags: Flags) -> Kernel:
    """Wrap `inner` so that a NaN under `nnan`, or an infinity under `ninf`, as operand or result gives poison."""
    nnan, ninf = "nnan" in flags, "ninf" in flags

    def kernel(*operands: Datum) -> Datum:
        result = inner(*operands)
        for value in (*operands, result):
            if isinstance(value, float):
                if (nnan and value != value) or (ninf and math.isinf(value)):
                    return POISON
                if ninf and any(map(math.isinf, get_bounds(value))):
                    return UNKNOWN
        return result

    return kernel if nnan or ninf else inner


def make_kernel(function: RealFunction, format: FloatFormat, flags: Flags = NO_FLAGS, ulps: int = 0) -> Kernel:
    """`function` takes doubles and must not raise. The result may differ from its rounded value by `ulps`."""
    round_to_format = format.round
    is_inexact, ignores_zero_sign = bool(flags & INEXACT) and function not in _NEVER_ROUNDS, "nsz" in flags
    if is_inexact:
        ulps = max(ulps * (_AFN_FACTOR if "afn" in flags else 1), _INEXACT_ULPS)

    def compute_interval(*operands: Datum) -> Datum:
        for operand in operands:
            if type(operand) is Indefinite:
                return merge_indefinite(*operands)
        value = function(*operands)
        if ignores_zero_sign:
            operands = tuple(
                make_hull(operand, [*get_bounds(operand), *_ANY_ZERO]) if operand == 0 else operand
                for operand in operands
            )
        candidates = _evaluate_corners(function, operands)
        if is_inexact and not math.isfinite(round_to_format(value)) and all(map(math.isfinite, operands)):
            return UNKNOWN  # In another order, it might not have overflowed.
        if ulps and not (_is_special(value) and all(map(_is_special, operands))):
            for end in [end for end in (min(candidates), max(candidates)) if math.isfinite(end)]:
                candidates += (end - ulps * format.get_ulp(end), end + ulps * format.get_ulp(end))
        candidates = [*map(round_to_format, candidates)]
        if ignores_zero_sign and 0 in candidates:
            candidates += _ANY_ZERO
        return make_hull(round_to_format(value), candidates)

    def compute_exact(*operands: Datum) -> Datum:
        for operand in operands:
            if type(operand) is not float:
                return compute_interval(*operands)
        return round_to_format(function(*operands))

    return apply_poison_flags(compute_interval if ulps or ignores_zero_sign else compute_exact, flags)


def _is_special(value: float) -> bool:
    """Return whether C specifies the exact results of its math functions at `value`."""
    return is_exact(value) and (value in (0, 1, -1) or not math.isfinite(value))


def _make_unordered_sum_kernel(function: RealFunction, format: FloatFormat, flags: Flags) -> Kernel:
    """The kernel adds or subtracts, and bounds the rounding error of every order of the accumulated terms."""
    in_order, largest = make_kernel(function, format, flags - INEXACT), 2.0 ** (format.max_exponent - 1)
    exact_units = 2.0**format.precision

    def add(a: Datum, b: Datum) -> Datum:
        result = in_order(a, b)
        if type(result) is Indefinite or not (math.isfinite(a) and math.isfinite(b)):
            return result
        terms = summation.merge_terms(a, b, subtract=function is operator.sub)
        if terms.magnitude_sum >= largest:
            return UNKNOWN  # In some order, it might overflow.
        low, high = get_bounds(result)
        if terms.magnitude_sum >= terms.granularity * exact_units:
            low, high = summation.bound_sum(terms, format)
            low, high = low or -0.0, high or 0.0
        elif high == 0:
            high = 0.0  # A reduction may start from a positive zero.
        return _make_interval(result, low, high, terms)

    return apply_poison_flags(add, flags)


def _make_unordered_product_kernel(format: FloatFormat, flags: Flags) -> Kernel:
    """A product that needs no rounding is the same when it is fused or reassociated."""
    inexact, in_order = make_kernel(operator.mul, format, flags), make_kernel(operator.mul, format, flags - INEXACT)
    smallest = format.smallest_normal

    def multiply(a: Datum, b: Datum) -> Datum:
        result = in_order(a, b)
        if type(result) is float and not (a and b):
            return result
        if type(result) is float and smallest <= abs(result) < math.inf and is_exact(a) and is_exact(b):
            (x, p), (y, q), (z, r) = a.as_integer_ratio(), b.as_integer_ratio(), result.as_integer_ratio()
            if x * y * r == z * p * q:
                return result
        return inexact(a, b)

    return multiply


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _compute_remainder(a: float, b: float) -> float:
    return math.fmod(a, b) if b and math.isfinite(a) else math.nan


def _compute_maximum(a: float, b: float) -> float:
    return math.nan if a != a or b != b else max(a, b, key=get_order_key)


def _compute_minimum(a: float, b: float) -> float:
    return math.nan if a != a or b != b else min(a, b, key=get_order_key)


def _compute_maxnum(a: float, b: float) -> float:
    return b if a != a else a if b != b else _compute_maximum(a, b)


def _compute_minnum(a: float, b: float) -> float:
    return b if a != a else a if b != b else _compute_minimum(a, b)


_NEVER_ROUNDS = (
    _compute_maximum,
    _compute_minimum,
    _compute_maxnum,
    _compute_minnum,
    operator.neg,
    abs,
    float,
    math.copysign,
)
BINARY: dict[str, RealFunction] = {
    "addf": operator.add,
    "subf": operator.sub,
    "mulf": operator.mul,
    "divf": divide,
    "remf": _compute_remainder,
    "maximumf": _compute_maximum,
    "minimumf": _compute_minimum,
    "maxnumf": _compute_maxnum,
    "minnumf": _compute_minnum,
}


def require_exact_operands(inner: Kernel) -> Kernel:
    """Wrap a discontinuous function, whose values at the ends of an interval do not bound it."""
    return lambda *operands: inner(*operands) if all(map(is_exact, operands)) else merge_indefinite(*operands)


@lru_cache(1024)
def make_binary_kernel(name: str, format: FloatFormat, flags: Flags = NO_FLAGS) -> Kernel:
    function, round_to_format = BINARY[name], format.round
    if flags & INEXACT and name == "mulf":
        return _make_unordered_product_kernel(format, flags)
    if name in ("addf", "subf"):
        if "reassoc" in flags:
            return _make_unordered_sum_kernel(function, format, flags)
        flags -= INEXACT  # Under `contract`, the interval of a product operand already covers the fused result.
    compute_interval = make_kernel(function, format, flags)
    if name == "divf" and "arcp" in flags:
        return lambda a, b: merge_maskable(a) if _has_extreme_reciprocal(b, format) else compute_interval(a, b)
    if name == "remf":
        return require_exact_operands(compute_interval)
    if name in ("maxnumf", "minnumf"):  # For zeros of opposite signs, these may return either.
        compute_any_zero = make_kernel(function, format, flags | {"nsz"})
        return lambda a, b: compute_any_zero(a, b) if _has_opposite_zeros(a, b) else compute_interval(a, b)

    def compute_exact(a: Datum, b: Datum) -> Datum:
        return round_to_format(function(a, b)) if type(a) is float and type(b) is float else compute_interval(a, b)

    return compute_interval if flags else compute_exact


def _has_extreme_reciprocal(divisor: Datum, format: FloatFormat) -> bool:
    """Return whether `1 / divisor` may overflow or be subnormal, which makes the `arcp` result inaccurate."""
    if not isinstance(divisor, float) or not divisor or not math.isfinite(divisor):
        return False
    return not format.smallest_normal <= abs(divisor) <= 1 / format.smallest_normal


def _has_opposite_zeros(a: Datum, b: Datum) -> bool:
    if not (isinstance(a, float) and isinstance(b, float)):
        return False
    return len({math.copysign(1.0, sample) for sample in (*_get_samples(a), *_get_samples(b)) if sample == 0}) == 2


def make_fma_kernel(format: FloatFormat, flags: Flags = NO_FLAGS) -> Kernel:
    if flags & INEXACT:
        multiply, add = make_binary_kernel("mulf", format, flags), make_binary_kernel("addf", format, flags)
        return lambda a, b, c: add(multiply(a, b), c)

    def compute_fused(a: float, b: float, c: float) -> float:
        if not (math.isfinite(a) and math.isfinite(b) and a and b):
            return a * b + c
        return format.round_exact(Fraction(a) * Fraction(b) + Fraction(c)) if math.isfinite(c) else c

    return make_kernel(compute_fused, format, flags)


def make_comparison_kernel(predicate: int, flags: Flags = NO_FLAGS) -> Kernel:
    """`predicate` is numbered as in `arith.cmpf`."""
    relations = ("", "=", ">", ">=", "<", "<=", "<>", "<=>", "=?", ">?", ">=?", "<?", "<=?", "<>?", "?", "<=>?")
    accepted = relations[predicate]

    def get_relation(a: float, b: float) -> str:
        return "<" if a < b else ">" if a > b else "=" if a == b else "?"

    def compare(a: Datum, b: Datum) -> Datum:
        if type(a) is float and type(b) is float:
            return -1 if get_relation(a, b) in accepted else 0
        if type(a) is Indefinite or type(b) is Indefinite:
            return merge_indefinite(a, b)
        possible = set(_evaluate_corners(get_relation, (a, b)))
        if {"<", ">"} <= possible:
            possible.add("=")
        results = {-1 if outcome in accepted else 0 for outcome in possible}
        return results.pop() if len(results) == 1 else UNKNOWN

    return apply_poison_flags(compare, flags)
