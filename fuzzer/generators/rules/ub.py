"""Poison."""

from fuzzer.generators.builder import Builder
from fuzzer.generators.registry import rule
from fuzzer.ir.attributes import OpaqueAttr
from fuzzer.ir.types import I1

_POISON = OpaqueAttr("#ub.poison")


@rule(1.2, scalar=True)
def generate_poison(b: Builder) -> None:
    """The type is usually one in use, so that other rules pick the poison as an operand."""
    b.emit("ub.poison", (), b.pick([b.draw_type(), *(value.type for value in b.get_visible_values())]), value=_POISON)


@rule(0.3, safe=True, scalar=True)
def generate_not_selected(b: Builder) -> None:
    value = b.scalar()
    poison = b.hide_value(b.emit("ub.poison", (), value.type, value=_POISON))
    taken = b.draw(2)
    b.emit("arith.select", (b.known(taken, I1), *((value, poison) if taken else (poison, value))), value.type)
