"""A plug-in for HEIR's `mod_arith` dialect: its type, declarations, semantics and generator rules.

    zerostep fuzz --plugin examples/heir_mod_arith.py --target heir-opt --passes canonicalize,mod-arith-to-arith

It omits `barrett_reduce` and operands of type `!rns.rns`, so the results of programs that use them are not compared.
"""

import operator
import re

from fuzzer import dialects
from fuzzer.dialects.declare import Op, props
from fuzzer.generators.edges import make_attribute
from fuzzer.generators.registry import rule
from fuzzer.generators.results import with_element
from fuzzer.ir.attribute_parser import parse_attribute
from fuzzer.ir.attributes import IntAttr
from fuzzer.ir.scanner import ParseError, compile_token
from fuzzer.ir.types import I32, Type, get_element_type, get_integer_type
from fuzzer.semantics.constants import evaluate_attribute
from fuzzer.semantics.custom_types import Representation, get_storage_type, register_type
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.integers import strict
from fuzzer.semantics.meanings import elementwise, register_constant
from fuzzer.semantics.values import UNKNOWN, width_of

# The type. A value is the stored integer, which is canonical if it is in [0, modulus).

TYPE_PATTERN = re.compile(r"!mod_arith\.int<\s*(\d+)\s*(?::\s*i(\d+)\s*)?>")


def get_modulus(type):
    match = TYPE_PATTERN.fullmatch(get_element_type(type))
    if not match or not int(match[1]):
        raise Unsupported(f"type {type}")
    return int(match[1])


def represent_type(type):
    if not (match := TYPE_PATTERN.fullmatch(type)):
        return None
    storage = get_integer_type(int(match[2] or 64))
    return Representation(storage, lambda value: value % get_modulus(type), "mod_arith.encapsulate")


register_type("mod_arith.int", represent_type)

# Declarations, which let zerostep parse and print the custom syntax.

LITERAL_TOKEN = compile_token(r"[^:]+")


def parse_constant(parser, op):
    """The text has the result's type, but the attribute has the storage type."""
    start, literal = parser.pos, parser.expect_token(LITERAL_TOKEN, "a constant")
    parser.expect(":")
    type = parser.parse_type()
    try:
        op.props["value"] = parse_attribute(f"{literal} : {get_storage_type(type)}")
    except ParseError as error:
        parser.fail(error.message, start)
    op.add_result(type)


def print_constant(printer, op):
    literal = str(op.props["value"]).rpartition(" : ")[0]
    is_splat = literal.startswith("dense") and "[" not in literal  # HEIR parses it only in the generic form.
    return f" {literal} : {op.result.type}" if literal and not is_splat and not op.attrs else None


CAST = "input: any -> output: any"
BINARY = "lhs: any, rhs: same(lhs) -> output: same(lhs)"
LIFT_TYPE = props.make_enum(("standard", "centered"), I32)
OPS = (
    Op("constant", "-> output: any", (parse_constant, print_constant), {"value": props.ANY}),
    Op("encapsulate", CAST, "$input $attrs : $type(input) -> $type(output)"),
    Op("lift", CAST, "$lift_type $input $attrs : $type(input) -> $type(output)", {"lift_type": LIFT_TYPE}),
    Op("mod_switch", CAST, "$input $attrs : $type(input) to $type(output)"),
    Op("reduce", "input: any -> output: same(input)", "$input $attrs : $type(input)"),
    Op("add sub mul subifge", BINARY, "$lhs, $rhs $attrs : $type(lhs)"),
    Op("mac", BINARY.replace(" ->", ", acc: same(lhs) ->"), "$lhs, $rhs, $acc $attrs : $type(lhs)"),
)
dialects.register_dialect("mod_arith", OPS)

# Semantics. `strict` propagates poison, and an UNKNOWN result is never reported as wrong.

ARITHMETIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "mac": lambda a, b, c: a * b + c}


def center_residue(value, modulus):
    """Return the representative of `value` in [-modulus / 2, modulus / 2)."""
    return (value + modulus // 2) % modulus - modulus // 2


@register_constant("mod_arith.constant")
def evaluate_constant(machine, op):
    return evaluate_attribute(machine, op.props["value"])


@elementwise("mod_arith.encapsulate")
def plan_encapsulate(site):
    get_modulus(site.result)  # Rejects `!rns.rns`.
    return lambda value: value


@elementwise("mod_arith.reduce")
def plan_reduce(site):
    modulus = get_modulus(site.source)
    return strict(lambda value: value % modulus)


@elementwise("mod_arith.lift")
def plan_lift(site):
    modulus, is_centered = get_modulus(site.source), site.props["lift_type"].value == 1
    return strict(lambda value: center_residue(value, modulus) if is_centered else value % modulus)


@elementwise(*(f"mod_arith.{name}" for name in ARITHMETIC))
def plan_arithmetic(site):
    """HEIR defines these ops only for canonical operands."""
    modulus, compute = get_modulus(site.result), ARITHMETIC[site.name]
    return strict(lambda *values: compute(*values) % modulus if 0 <= min(values) <= max(values) < modulus else UNKNOWN)


@elementwise("mod_arith.mod_switch")
def plan_mod_switch(site):
    """It preserves the centered value. HEIR does not specify the sign of the midpoint, `modulus // 2`."""
    source, target = get_modulus(site.source), get_modulus(site.result)
    return strict(lambda x: center_residue(x, source) % target if 0 <= x < source and x != source // 2 else UNKNOWN)


@elementwise("mod_arith.subifge")
def plan_subifge(site):
    """HEIR does not specify the signedness of the comparison, which matters only for a negative operand."""
    width_of(site.result)  # Rejects other types than integers.
    return strict(lambda a, b: UNKNOWN if a < 0 or b < 0 else a - b if a >= b else a)


# Generator rules. In safe mode, every value that other rules can use is canonical.

MODULI = ((17, 8), (7681, 16), (65537, 32), (2**31 - 1, 32), (256, 10), (2**61 - 1, 64))  # With the storage width.
EDGE_MODULI = ((1, 2), (2, 3), (127, 8), (2**32, 34), (2**64 - 2**32 + 1, 65), (2**127 - 1, 128))


def draw_element_type(b):
    modulus, width = b.pick(EDGE_MODULI if b.odd() else MODULI)
    return Type(f"!mod_arith.int<{modulus} : i{width}>")


def pick_type(b):
    """Pick the type of an existing value, or draw a scalar or tensor type."""
    values = [value for value in b.get_visible_values() if TYPE_PATTERN.fullmatch(get_element_type(value.type))]
    if existing := b.pick_recent([value for value in values if not value.type.startswith("memref")]):
        return existing.type
    element = draw_element_type(b)
    return element if b.scalar_only or b.draw(3) < 2 else b.draw_shaped_type("tensor", 1, element)


def pick_operand(b, type):
    """Pick a value or create a constant, often one that a fold hook has a special case for."""
    if not b.draw_bool(b.config.constant_rate) or None in getattr(type, "shape", ()):
        return b.value(type)
    modulus = get_modulus(type)
    number = b.pick((-1, modulus)) if b.odd() else b.pick((0, 1, 2, -1, -2, modulus // 2, b.draw(1 << 16))) % modulus
    return b.emit("mod_arith.constant", (), type, value=make_attribute(number, get_storage_type(type)))


@rule(8, safe=True, scalar=True, each="add sub mul mac", dialect="mod_arith")
def generate_arithmetic(b, name):
    type = pick_type(b)
    b.emit(name, [pick_operand(b, type) for _ in range(3 if name == "mod_arith.mac" else 2)], type)


@rule(2, safe=True, scalar=True, dialect="mod_arith")
def generate_encapsulate(b):
    type = pick_type(b)
    value = b.emit("mod_arith.encapsulate", [b.value(get_storage_type(type))], type)
    if not b.odd():
        b.emit("mod_arith.reduce", [b.hide_value(value)], type)


@rule(2, safe=True, scalar=True, dialect="mod_arith")
def generate_lift(b):
    value = pick_operand(b, pick_type(b))
    b.emit("mod_arith.lift", [value], get_storage_type(value.type), lift_type=IntAttr(b.draw(2), I32))


# These two rules are not safe, because their results are UNKNOWN for some arguments.


@rule(1, scalar=True, dialect="mod_arith")
def generate_mod_switch(b):
    value = pick_operand(b, pick_type(b))
    b.emit("mod_arith.mod_switch", [value], with_element(value.type, draw_element_type(b)))


@rule(0.5, scalar=True, dialect="mod_arith")
def generate_subifge(b):
    type = get_storage_type(pick_type(b))
    b.emit("mod_arith.subifge", [b.value(type), b.value(type)], type)
