"""The index dialect."""

from fuzzer.dialects.arith import INT_PREDICATES
from fuzzer.generators import edges
from fuzzer.generators.builder import Builder
from fuzzer.generators.registry import rule
from fuzzer.generators.rules.arith import pick_divisor, pick_rhs, pick_shift
from fuzzer.ir.attributes import IntAttr, OpaqueAttr
from fuzzer.ir.core import Value
from fuzzer.ir.types import I1, I8, I16, I32, I64, INDEX


def _pick_operand(b: Builder) -> Value:
    if b.draw_bool(b.config.constant_rate):
        return b.emit("index.constant", (), INDEX, value=IntAttr(edges.draw_integer(b.choices, INDEX), INDEX))
    return b.value(INDEX)


@rule(2.5, safe=True, scalar=True, each="add sub mul and or xor maxs maxu mins minu")
def generate_binary(b: Builder, name: str) -> None:
    value = _pick_operand(b)
    for _ in range(b.draw_int(1, 2)):
        value = b.emit(name, (value, pick_rhs(b, value)), INDEX)


@rule(2, safe=True, scalar=True, each="divs divu ceildivs ceildivu floordivs rems remu")
def generate_division(b: Builder, name: str) -> None:
    value = _pick_operand(b)
    b.emit(name, (value, pick_divisor(b, value, signed=name.endswith("s"))), INDEX)


@rule(0.7, safe=True, scalar=True, each="shl shrs shru")
def generate_shift(b: Builder, name: str) -> None:
    value = _pick_operand(b)
    b.emit(name, (value, pick_shift(b, value)), INDEX)


@rule(1, safe=True, scalar=True)
def generate_cmp(b: Builder) -> None:
    left = _pick_operand(b)
    right = b.constant(0) if b.draw(4) == 3 else pick_rhs(b, left)
    b.emit("index.cmp", (left, right), I1, pred=OpaqueAttr(f"#index<cmp_predicate {b.pick(INT_PREDICATES)}>"))


@rule(1, safe=True, scalar=True, each="casts castu")
def generate_cast(b: Builder, name: str) -> None:
    value = _pick_operand(b) if b.draw(2) else b.scalar("int")
    for _ in range(b.draw_int(1, 2)):
        value = b.emit(name, (value,), b.pick((I32, I64, I8, I16, I1)) if value.type == INDEX else INDEX)


@rule(0.2, scalar=True)
def generate_nullary(b: Builder) -> None:
    b.emit("index.sizeof", (), INDEX)
    b.emit("index.bool.constant", (), I1, value=IntAttr(b.draw(2), I1))
