"""Globals that hold a model's state."""

from fuzzer.generators import edges
from fuzzer.generators.builder import Builder
from fuzzer.generators.operand_sources import has_literals
from fuzzer.generators.registry import rule
from fuzzer.ir.attributes import UNIT, Attribute, OpaqueAttr, StringAttr, SymbolRef


@rule(1)
def generate_global(b: Builder) -> None:
    type, name = b.draw_type() if b.odd() else b.draw_shaped_type("tensor"), b.create_name("state")
    op = b.declare_op("ml_program.global", sym_name=StringAttr(name), type=type, sym_visibility=StringAttr("private"))
    symbol: dict[str, Attribute] = {"global": SymbolRef(name)}
    mutable = b.draw(4) < 3
    if has_literals(type) and b.draw(4) < 3:
        op.props["value"] = edges.draw_attribute(b.choices, type)
    elif not mutable or b.draw(2):
        op.props["value"] = OpaqueAttr("#ml_program.extern", type)
    if not mutable:
        b.emit("ml_program.global_load_const", (), type, **symbol)
        return
    op.props["is_mutable"] = UNIT
    for _ in range(b.draw_int(1, 4)):
        if b.draw(2):
            b.op("ml_program.global_store", (b.value(type),), **symbol)
        else:
            b.emit("ml_program.global_load", (), type, **symbol)
        if b.draw(3) == 2:
            b.fill(1)
