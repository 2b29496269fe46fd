"""The math dialect."""

from fuzzer.generators.builder import Builder
from fuzzer.generators.registry import rule
from fuzzer.generators.results import emit_cast, with_element
from fuzzer.generators.rules.arith import draw_fastmath, pick_fixed_width, pick_rhs, replace_nan
from fuzzer.ir.core import Value
from fuzzer.ir.types import I1, I32, I64


def _emit_approximate(b: Builder, name: str, *operands: Value) -> None:
    """In safe mode the result is returned directly, since a later op could amplify the permitted error arbitrarily."""
    if b.safe and b.depth > 1:
        return
    result = b.emit(name, operands, operands[0].type, **draw_fastmath(b))
    if b.safe:
        b.scope.results.append(b.hide_value(result))


@rule(2.5, safe=True, scalar=True, each="absf ceil floor round roundeven trunc sqrt")
def generate_exact(b: Builder, name: str) -> None:
    value = b.operand("float")
    b.emit(name, (value,), value.type, **draw_fastmath(b))


@rule(
    3,
    safe=True,
    scalar=True,
    each="acos acosh asin asinh atan atanh cos cosh sin sinh tan tanh "
    "cbrt erf exp exp2 expm1 log log10 log1p log2 rsqrt",
)
def generate_transcendental(b: Builder, name: str) -> None:
    _emit_approximate(b, name, b.operand("float"))


@rule(1, safe=True, scalar=True, each="powf atan2")
def generate_binary(b: Builder, name: str) -> None:
    value = b.operand("float")
    exponent = b.constant(b.pick((2, 0, 1, -1, 0.5, -0.5, 3, 0.75, -2)), value.type)
    _emit_approximate(b, name, value, exponent if b.draw(2) else pick_rhs(b, value))


@rule(0.4, safe=True, scalar=True)
def generate_fma(b: Builder) -> None:
    value = b.operand("float")
    _emit_approximate(b, "math.fma", value, pick_rhs(b, value), pick_rhs(b, value))


@rule(0.4, safe=True, scalar=True)
def generate_fpowi(b: Builder) -> None:
    value = b.operand("float")
    type = with_element(value.type, b.pick((I32, I64)))
    is_opaque = not b.safe and b.draw(2)
    _emit_approximate(b, "math.fpowi", value, b.value(type) if is_opaque else b.constant(b.draw_int(-3, 9), type))


@rule(0.4, safe=True, scalar=True)
def generate_copysign(b: Builder) -> None:
    value = b.operand("float")
    b.emit("math.copysign", (value, replace_nan(b, pick_rhs(b, value))), value.type)


@rule(1.5, safe=True, scalar=True, each="absi ctlz cttz ctpop")
def generate_bits(b: Builder, name: str) -> None:
    value = pick_fixed_width(b)
    b.emit(name, (value,), value.type)


@rule(0.6, safe=True, scalar=True)
def generate_ipowi(b: Builder) -> None:
    base = emit_cast(b, b.operand("int"), b.pick((I32, I64))) if b.safe else pick_fixed_width(b)
    is_opaque = not b.safe and b.draw(2)
    b.emit("math.ipowi", (base, b.value(base.type) if is_opaque else b.constant(b.draw(10), base.type)), base.type)


@rule(0.5, safe=True, scalar=True, releases="new", each="isnan isinf isfinite isnormal")
def generate_classify(b: Builder, name: str) -> None:
    value = b.operand("float")
    b.emit(name, (value,), with_element(value.type, I1))


@rule(0.4, scalar=True, releases="new", each="erfc clampf sincos")
def generate_recent(b: Builder, name: str) -> None:
    value = b.operand("float")
    bounds = (pick_rhs(b, value), pick_rhs(b, value)) if name == "math.clampf" else ()
    b.op(name, (value, *bounds), (value.type,) * (2 if name == "math.sincos" else 1))
