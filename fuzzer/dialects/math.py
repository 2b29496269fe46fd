"""The math dialect."""

from fuzzer.dialects.arith import FAST, FASTMATH, check_same_shapes, make_elementwise
from fuzzer.dialects.declare import Op, mark_speculatable

_FLOAT_RESULT = FAST + " $attrs : $type(result)"

OPS = mark_speculatable(
    Op(
        "absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 log1p log2"
        " round roundeven rsqrt sin sinh sqrt tan tanh trunc",
        make_elementwise("floats", "operand"),
        "$operand" + _FLOAT_RESULT,
        FASTMATH,
    ),
    Op("atan2 copysign powf", make_elementwise("floats", "lhs", "rhs"), "$lhs, $rhs" + _FLOAT_RESULT, FASTMATH),
    Op("fma", make_elementwise("floats", "a", "b", "c"), "$a, $b, $c" + _FLOAT_RESULT, FASTMATH),
    Op("clampf", make_elementwise("floats", "value", "min", "max"), "$value to [$min, $max]" + _FLOAT_RESULT, FASTMATH),
    Op("sincos", make_elementwise("floats", "operand") + ", cos: same(result)", "$operand" + _FLOAT_RESULT, FASTMATH),
    Op("absi ctlz cttz ctpop", make_elementwise("ints", "operand"), "$operand $attrs : $type(result)"),
    Op(
        "fpowi",
        "lhs: floats, rhs: ints -> result: same(lhs)",
        "$lhs, $rhs" + FAST + " $attrs : $type(lhs), $type(rhs)",
        FASTMATH,
        check_same_shapes,
    ),
    Op(
        "isfinite isinf isnan isnormal",
        "operand: floats -> result: bool(operand)",
        "$operand" + FAST + " $attrs : $type(operand)",
        FASTMATH,
    ),
)
OPS += (Op("ipowi", make_elementwise("ints", "lhs", "rhs"), "$lhs, $rhs $attrs : $type(result)"),)
