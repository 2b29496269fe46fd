"""The math dialect. Roots, roundings and `fma` are exact; the transcendental functions give an interval."""

import math
from collections.abc import Callable

from fuzzer.semantics import floats
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.floats import RealFunction
from fuzzer.semantics.integers import Kernel, strict
from fuzzer.semantics.meanings import ElementwiseOpInfo, elementwise
from fuzzer.semantics.rounding import FloatFormat, get_float_format
from fuzzer.semantics.values import POISON, UNKNOWN, Approx, Datum, Indefinite, merge_indefinite, width_of, wrap_integer


def _make_total(function: RealFunction, poles: dict[float, float] | None = None, is_odd: bool = False) -> RealFunction:
    """Wrap `function` so that it returns C's result where Python raises an exception."""

    def compute_total(a: float) -> float:
        try:
            return function(a)
        except OverflowError:
            return math.copysign(math.inf, a) if is_odd else math.inf
        except ValueError:
            return (poles or {}).get(a, math.nan)

    return compute_total


def _make_rounding(function: Callable[[float], int]) -> RealFunction:
    return lambda a: math.copysign(function(a), a) if math.isfinite(a) else a


def _round_half_away(a: float) -> int:
    fraction, whole = math.modf(abs(a))
    return int(whole) + (fraction >= 0.5)


def _compute_power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except OverflowError, ValueError:
        if base < 0 and exponent % 1:
            return math.nan
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf


_sqrt = _make_total(math.sqrt)
_EXACT: dict[str, RealFunction] = {
    "absf": abs,
    "sqrt": _sqrt,
    "ceil": _make_rounding(math.ceil),
    "floor": _make_rounding(math.floor),
    "trunc": _make_rounding(math.trunc),
    "round": _make_rounding(_round_half_away),
    "roundeven": _make_rounding(round),
}
_APPROXIMATE: dict[str, RealFunction] = {
    **{name: _make_total(getattr(math, name)) for name in ("acos", "acosh", "asin", "asinh", "atan", "cbrt", "cosh")},
    **{name: _make_total(getattr(math, name)) for name in ("erf", "erfc", "exp", "exp2", "expm1", "tanh")},
    **{name: _make_total(getattr(math, name), {0.0: -math.inf}) for name in ("log", "log2", "log10")},
    "log1p": _make_total(math.log1p, {-1.0: -math.inf}),
    "atanh": _make_total(math.atanh, {-1.0: -math.inf, 1.0: math.inf}),
    "sinh": _make_total(math.sinh, is_odd=True),
    "rsqrt": lambda a: floats.divide(1.0, _sqrt(a)),
    "powf": _compute_power,
}


def _get_max_ulps(format: FloatFormat) -> int:
    """Return the error bound. A 16-bit format is computed in a wider one and rounded once."""
    return 8 if format.width > 16 else 1


@elementwise(*(f"math.{name}" for name in _EXACT))
def _plan_exact(site: ElementwiseOpInfo) -> Kernel:
    flags = site.flags if site.name == "sqrt" else site.flags - floats.INEXACT
    return floats.make_kernel(_EXACT[site.name], get_float_format(site.result), flags)


@elementwise(*(f"math.{name}" for name in _APPROXIMATE))
def _plan_approximate(site: ElementwiseOpInfo) -> Kernel:
    format = get_float_format(site.result)
    return floats.make_kernel(_APPROXIMATE[site.name], format, site.flags, _get_max_ulps(format))


@elementwise("math.atan2")
def _plan_atan2(site: ElementwiseOpInfo) -> Kernel:
    """The result at the origin is UNKNOWN: C defines it, but MLIR does not, and folds it to NaN."""
    format = get_float_format(site.result)
    inner = floats.make_kernel(math.atan2, format, site.flags, _get_max_ulps(format))
    at_origin = floats.make_discrete_kernel(lambda y, x: y == x == 0)
    return lambda y, x: inner(y, x) if (is_origin := at_origin(y, x)) is False else merge_indefinite(is_origin)


def _make_periodic_kernel(name: str, site: ElementwiseOpInfo) -> Kernel:
    """The result is UNKNOWN for an interval that is wide enough to contain an extremum, or contains a pole."""
    format, function = get_float_format(site.result), _make_total(getattr(math, name))
    inner = floats.make_kernel(function, format, site.flags, _get_max_ulps(format))
    max_width = math.sqrt(format.get_ulp(1.0))

    def kernel(a: Datum) -> Datum:
        if type(a) is Approx and (a.high - a.low > max_width or (name == "tan" and function(a.low) > function(a.high))):
            return UNKNOWN
        return inner(a)

    return kernel


@elementwise("math.sin", "math.cos", "math.tan")
def _plan_trigonometric(site: ElementwiseOpInfo) -> Kernel:
    return _make_periodic_kernel(site.name, site)


@elementwise("math.sincos")
def _plan_sincos(site: ElementwiseOpInfo) -> Kernel:
    sin, cos = _make_periodic_kernel("sin", site), _make_periodic_kernel("cos", site)
    return lambda a: (sin(a), cos(a))


@elementwise("math.fma", "vector.fma")
def _plan_fma(site: ElementwiseOpInfo) -> Kernel:
    return floats.make_fma_kernel(get_float_format(site.result), site.flags)


@elementwise("math.copysign")
def _plan_copysign(site: ElementwiseOpInfo) -> Kernel:
    inner = floats.make_kernel(math.copysign, get_float_format(site.result), site.flags)
    either_sign = floats.make_hull(1.0, [-1.0])
    return floats.apply_poison_flags(lambda a, b: inner(a, either_sign if b != b else b), site.flags)


@elementwise("math.clampf")
def _plan_clampf(site: ElementwiseOpInfo) -> Kernel:
    format = get_float_format(site.result)
    minimum = floats.make_binary_kernel("minnumf", format, site.flags)
    maximum = floats.make_binary_kernel("maxnumf", format, site.flags)
    is_greater = floats.make_discrete_kernel(lambda low, high: low > high)

    def kernel(value: Datum, low: Datum, high: Datum) -> Datum:
        if any(operand != operand for operand in (value, low, high)):
            return UNKNOWN
        is_inverted = is_greater(low, high)
        return (
            maximum(minimum(value, high), low)
            if is_inverted is False
            else POISON
            if is_inverted is True
            else is_inverted
        )

    return kernel


@elementwise("math.isnan", "math.isinf", "math.isfinite", "math.isnormal")
def _plan_classify(site: ElementwiseOpInfo) -> Kernel:
    smallest = get_float_format(site.source).smallest_normal
    predicates: dict[str, Callable[[float], bool]] = {
        "isnan": math.isnan,
        "isinf": math.isinf,
        "isfinite": math.isfinite,
        "isnormal": lambda a: smallest <= abs(a) < math.inf,
    }
    predicate = predicates[site.name]
    inner = floats.apply_poison_flags(floats.make_discrete_kernel(lambda a: -predicate(a)), site.flags)
    return floats.require_exact_operands(inner) if site.name == "isnormal" else inner


@elementwise("math.fpowi")
def _plan_fpowi(site: ElementwiseOpInfo) -> Kernel:
    format = get_float_format(site.result)

    def kernel(base: Datum, exponent: Datum) -> Datum:
        if type(base) is Indefinite or type(exponent) is not int:
            return merge_indefinite(base, exponent)
        # A lowering may use repeated multiplication and a reciprocal, which accumulates error and may overflow.
        magnitude = abs(_compute_power(base, abs(exponent)))
        is_extreme = (
            base != 0
            and math.isfinite(base)
            and not format.smallest_normal <= magnitude < 2.0 ** (format.max_exponent - 2)
        )
        if abs(exponent) > 1 << format.precision - 4 or (exponent < 0 and is_extreme):
            return UNKNOWN
        return floats.make_kernel(
            lambda a: _compute_power(a, exponent), format, site.flags, _get_max_ulps(format) + abs(exponent)
        )(base)

    return kernel


@elementwise("math.ipowi")
def _plan_ipowi(site: ElementwiseOpInfo) -> Kernel:
    width = width_of(site.result)

    def compute_power(base: int, exponent: int) -> int:
        if exponent < 0 and (base == 0 or width == 1):
            raise Unsupported("negative integer power of zero or of an i1")
        if exponent < 0 and abs(base) > 1:
            return 0
        return wrap_integer(pow(base, abs(exponent), 1 << width), width)

    return strict(compute_power)


def count_leading_zeros(value: int, width: int) -> int:
    return 0 if value < 0 else width - value.bit_length()


_INTEGER_UNARY: dict[str, Callable[[int, int], int]] = {
    "absi": lambda a, width: abs(a),
    "ctlz": count_leading_zeros,
    "cttz": lambda a, width: (a & -a).bit_length() - 1 if a else width,
    "ctpop": lambda a, width: (a % (1 << width)).bit_count(),
}


@elementwise(*(f"math.{name}" for name in _INTEGER_UNARY))
def _plan_integer_unary(site: ElementwiseOpInfo) -> Kernel:
    function, width = _INTEGER_UNARY[site.name], width_of(site.result)
    return strict(lambda a: wrap_integer(function(a, width), width))
