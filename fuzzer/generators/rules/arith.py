"""Integer and float arithmetic, on scalars, vectors and tensors."""

from fuzzer.dialects.arith import FLOAT_PREDICATES, INT_PREDICATES, ROUNDING_MODES
from fuzzer.generators import edges
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.operand_sources import has_literals
from fuzzer.generators.registry import rule
from fuzzer.generators.results import emit_cast, with_element
from fuzzer.ir.attributes import Attribute, IntAttr, OpaqueAttr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import (
    I1,
    I8,
    I16,
    I32,
    I64,
    INDEX,
    FloatType,
    IntegerType,
    get_element_type,
    get_float_type,
    get_integer_type,
    get_shaped_type,
)

_TOTAL_OPS = ("addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui")
_DIVISIONS = ("divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi")
_SHIFTS = ("shli", "shrsi", "shrui")
_BINARY = _TOTAL_OPS + _DIVISIONS + _SHIFTS
_FAMILIES = (
    ("addi", "subi"),
    ("addi", "subi", "muli"),
    ("andi", "ori", "xori"),
    _SHIFTS,
    ("maxsi", "minsi", "maxui", "minui"),
    ("muli", *_DIVISIONS),
)
_OVERFLOWS = tuple(OpaqueAttr(f"#arith.overflow<{flags}>") for flags in ("nsw", "nuw", "nsw, nuw"))
_FAST_MATH = tuple(OpaqueAttr(f"#arith.fastmath<{f}>") for f in ("fast", "nnan,ninf", "nsz", "reassoc", "contract"))
_FLOATS = tuple(map(get_float_type, ("f32", "f64", "f16", "bf16")))
_ORDERED, _GREATER, _LESS = (IntAttr(FLOAT_PREDICATES.index(name)) for name in ("ord", "ogt", "olt"))


def get_width(value: Value) -> int:
    element = get_element_type(value.type)
    assert isinstance(element, IntegerType | FloatType)
    return element.width


def pick_rhs(b: Builder, value: Value) -> Value:
    """Pick a second operand for `value`: a boundary constant, `value`, an operand of its producer, or any other."""
    variant = b.draw(8)
    if variant >= 5 and has_literals(value.type):
        return b.emit_literal(edges.draw_attribute(b.choices, value.type), value.type)
    if variant == 4:
        return value
    producer = value.owner
    if variant == 3 and isinstance(producer, Operation) and producer.name.startswith("arith."):
        return b.pick([operand for operand in producer.operands if operand.type == value.type] or [value])
    return b.value(value.type)


def draw_fastmath(b: Builder) -> dict[str, Attribute]:
    return {"fastmath": b.pick(_FAST_MATH)} if b.odd() else {}


def pick_divisor(b: Builder, dividend: Value, *, signed: bool) -> Value:
    """In safe mode, never 0, and never -1 if `signed`, for which `dividend` needs at least two bits."""
    type, width = dividend.type, get_width(dividend)
    if not b.safe:
        return b.constant(b.draw_number(Edge.DIVISOR), type) if b.draw(2) else pick_rhs(b, dividend)
    if b.draw(3) < 2 or width < 3:
        number = edges.draw_integer(b.choices, get_integer_type(width))
        return b.constant(1 if number == 0 or (signed and number == -1) else number, type)
    divisor = b.value(type)
    if signed:
        divisor = b.emit("arith.andi", (divisor, b.constant(-2, type)), type)
    return b.emit("arith.ori", (divisor, b.constant(2, type)), type)


def pick_shift(b: Builder, value: Value) -> Value:
    type, width = value.type, get_width(value)
    if not b.safe:
        return b.constant(b.pick((1, 0, width - 1, width, width + 1, -1)), type) if b.draw(2) else pick_rhs(b, value)
    if b.draw(3) < 2:
        return b.constant(b.pick((width - 1, 0, b.draw(width), b.draw(width))), type)
    return b.emit("arith.remui", (b.value(type), b.constant(width, type)), type)


def replace_nan(b: Builder, value: Value) -> Value:
    """In safe mode, replace NaN by a number, for ops that expose a NaN's sign or payload, which are unspecified."""
    if not b.safe:
        return value
    ordered = b.emit("arith.cmpf", (value, value), with_element(value.type, I1), predicate=_ORDERED)
    return b.emit("arith.select", (ordered, value, b.constant(1.5, value.type)), value.type)


def pick_fixed_width(b: Builder) -> Value:
    """Pick an integer operand that is not an index. Its width is capped, so that rules cannot keep doubling it."""
    value = b.operand("int")
    unsupported = get_element_type(value.type) == INDEX or get_width(value) > (64 if b.safe else 1024)
    return emit_cast(b, value, I64) if unsupported else value


def _emit_binary(b: Builder, name: str, left: Value) -> Value:
    short_name = name.removeprefix("arith.")
    if short_name in _DIVISIONS:
        signed = short_name.endswith("si")
        left = emit_cast(b, left, I8) if b.safe and signed and get_width(left) == 1 else left
        return b.emit(name, (left, pick_divisor(b, left, signed=signed)), left.type)
    right = pick_shift(b, left) if short_name in _SHIFTS else pick_rhs(b, left)
    if short_name not in _SHIFTS and b.draw(4) == 3:
        left, right = right, left
    if short_name in ("addi", "subi", "muli", "shli") and b.odd():
        return b.emit(name, (left, right), left.type, overflowFlags=b.pick(_OVERFLOWS))
    return b.emit(name, (left, right), left.type)


@rule(16, safe=True, scalar=True, each=" ".join(_BINARY))
def generate_binary(b: Builder, name: str) -> None:
    _emit_binary(b, name, b.operand("int"))


@rule(4, safe=True, scalar=True)
def generate_chain(b: Builder) -> None:
    """A chain of ops of one family, which is what most canonicalization patterns match."""
    family = b.pick(_FAMILIES)
    value = b.operand("int")
    for _ in range(b.draw_int(2, 3)):
        value = _emit_binary(b, f"arith.{b.pick(family)}", value)


@rule(1.5, safe=True, scalar=True, each="addi subi muli")
def generate_no_wrap(b: Builder, name: str) -> None:
    """The overflow flags hold, since the operands are extended from at most half the width."""
    narrow = pick_fixed_width(b)
    wide = with_element(narrow.type, get_integer_type(max(2 * get_width(narrow), 8)))
    signed = name == "arith.subi" or b.draw(2) == 0
    operands = [b.emit("arith.extsi" if signed else "arith.extui", (v,), wide) for v in (narrow, pick_rhs(b, narrow))]
    b.emit(name, operands, wide, overflowFlags=_OVERFLOWS[not signed])


@rule(1.5, safe=True, scalar=True, each="addui_extended mulsi_extended mului_extended")
def generate_extended(b: Builder, name: str) -> None:
    left = pick_fixed_width(b) if b.safe else b.operand("int")
    second = with_element(left.type, I1) if name == "arith.addui_extended" else left.type
    op = b.op(name, (left, pick_rhs(b, left)), (left.type, second))
    if b.draw(3) == 2:
        b.hide_value(b.pick(op.results))


def emit_compare(b: Builder, left: Value, right: Value) -> Value:
    is_float = isinstance(get_element_type(left.type), FloatType)
    predicate = IntAttr(b.draw(len(FLOAT_PREDICATES if is_float else INT_PREDICATES)))
    name = "arith.cmpf" if is_float else "arith.cmpi"
    return b.emit(name, (left, right), with_element(left.type, I1), predicate=predicate)


def pick_condition(b: Builder) -> Value:
    if b.draw(3) == 2:
        return b.value(I1)
    left = b.scalar()
    return emit_compare(b, left, pick_rhs(b, left))


@rule(5, safe=True, scalar=True, each="cmpi cmpf")
def generate_comparison(b: Builder, name: str) -> None:
    left = b.operand("int" if name == "arith.cmpi" else "float")
    emit_compare(b, left, pick_rhs(b, left))


@rule(3, safe=True, scalar=True)
def generate_select(b: Builder) -> None:
    left = b.operand(b.pick(("int", "int", "float")))
    right = pick_rhs(b, left)
    condition = emit_compare(b, left, right) if b.draw(2) else b.value(b.pick((I1, with_element(left.type, I1))))
    b.emit("arith.select", (condition, *b.pick(((left, right), (right, left)))), left.type)


def _emit_resize(b: Builder, name: str, value: Value) -> Value:
    width = get_width(value)
    widths = (8, 16, 32, 64, 1, *(type.width for type in b.config.integers))
    if name == "arith.trunci":
        if width <= 1:
            return _emit_resize(b, name, emit_cast(b, value, I32))
        target = b.pick([n for n in widths if n < width])
    else:
        target = b.pick([n for n in widths if n > width] or [2 * width])
    return b.emit(name, (value,), with_element(value.type, get_integer_type(target)))


@rule(6, safe=True, scalar=True, each="extsi extui trunci")
def generate_resize(b: Builder, name: str) -> None:
    value = _emit_resize(b, name, pick_fixed_width(b))
    if b.draw(3) == 2:
        _emit_resize(b, b.pick(("arith.trunci", "arith.extsi", "arith.extui")), value)


@rule(2, safe=True, scalar=True)
def generate_widened(b: Builder) -> None:
    """Extend, compute, then truncate or compare: the pattern that narrowing and range analyses match."""
    narrow = pick_fixed_width(b)
    wide = _emit_resize(b, b.pick(("arith.extsi", "arith.extui")), narrow)
    other = b.emit(b.pick(("arith.extsi", "arith.extui")), (pick_rhs(b, narrow),), wide.type)
    value = b.emit(f"arith.{b.pick(_TOTAL_OPS)}", (wide, other), wide.type)
    if b.draw(2):
        value = _emit_binary(b, f"arith.{b.pick(_SHIFTS + _DIVISIONS)}", value)
    if b.draw(3):
        b.emit("arith.trunci", (value,), narrow.type)
    else:
        emit_compare(b, value, pick_rhs(b, value))


@rule(2, safe=True, scalar=True)
def generate_clamped(b: Builder) -> None:
    """Restrict a value to a range that an analysis can infer, then emit ops that depend on the range."""
    value = b.operand("int")
    for name in b.pick((("andi",), ("maxsi", "minsi"), ("minui",), ("ori",), ("maxui", "minui"))):
        limit = b.constant(b.pick((7, -3, 0, 127, 255, -128, 100)), value.type)
        value = b.emit(f"arith.{name}", (value, limit), value.type)
    value = _emit_binary(b, f"arith.{b.pick(_BINARY)}", value)
    if b.draw(2):
        emit_compare(b, value, b.constant(b.draw_int(-4, 9), value.type))


@rule(2.5, safe=True, scalar=True, each="index_cast index_castui")
def generate_to_and_from_index(b: Builder, name: str) -> None:
    value = b.operand("int")
    for _ in range(b.draw_int(1, 2)):
        target = b.pick((I32, I64, I8, I16, I1)) if get_element_type(value.type) == INDEX else INDEX
        value = b.emit(name, (value,), with_element(value.type, target))


@rule(6, safe=True, scalar=True, each="addf subf mulf divf remf maximumf minimumf maxnumf minnumf")
def generate_float_binary(b: Builder, name: str) -> None:
    left = b.operand("float")
    if b.safe and name.endswith("numf"):  # For zeros of opposite signs, these ops may return either.
        right = b.constant(b.pick((1.0, -2.5, float("inf"), float("-inf"), float("nan"))), left.type)
    else:
        right = pick_rhs(b, left)
    b.emit(name, b.pick(((left, right), (left, right), (right, left))), left.type, **draw_fastmath(b))


@rule(1, safe=True, scalar=True)
def generate_negf(b: Builder) -> None:
    value = b.operand("float")
    b.emit("arith.negf", (value,), value.type, **draw_fastmath(b))


@rule(2, safe=True, scalar=True)
def generate_resize_float(b: Builder) -> None:
    value = b.operand("float")
    for _ in range(b.draw_int(1, 2)):
        target = b.pick([type for type in (*_FLOATS, *b.config.floats) if type.width != get_width(value)])
        if target.width < get_width(value) and b.odd():
            mode = IntAttr(b.draw(len(ROUNDING_MODES)), I32)
            value = b.emit("arith.truncf", (value,), with_element(value.type, target), roundingmode=mode)
        else:
            value = emit_cast(b, value, target)


@rule(2, safe=True, scalar=True, each="sitofp uitofp")
def generate_to_float(b: Builder, name: str) -> None:
    value = pick_fixed_width(b)
    value = b.emit(name, (value,), with_element(value.type, b.draw_element("float")))
    if b.draw(3) == 2:
        emit_compare(b, value, pick_rhs(b, value))


@rule(1.5, safe=True, scalar=True, each="fptosi fptoui")
def generate_to_integer(b: Builder, name: str) -> None:
    value, target = b.operand("float"), b.draw_element("int")
    type = value.type
    if b.safe:
        target = b.pick((I32, I8, I16, I64))
        limit = 2.0 ** min(target.width - (name == "arith.fptosi"), 15 if get_width(value) == 16 else 64)
        for predicate, bound in ((_LESS, limit), (_GREATER, -limit if name == "arith.fptosi" else -1)):
            operands = (value, b.constant(bound, type))
            in_range = b.emit("arith.cmpf", operands, with_element(type, I1), predicate=predicate)
            value = b.emit("arith.select", (in_range, value, b.constant(2.5, type)), type)
    b.emit(name, (value,), with_element(type, I64 if target == INDEX else target))


@rule(1, safe=True, scalar=True)
def generate_bitcast(b: Builder) -> None:
    if b.draw(2):
        value = replace_nan(b, b.operand("float"))
        b.emit("arith.bitcast", (value,), with_element(value.type, get_integer_type(get_width(value))))
    else:
        target = b.draw_element("float")
        value = emit_cast(b, b.operand("int"), get_integer_type(target.width))
        b.emit("arith.bitcast", (value,), with_element(value.type, target))


@rule(7, safe=True)
def generate_of_dense_constants(b: Builder) -> None:
    """Fold hooks have separate code for splats, for element lists, and for ops that change the element type."""
    family = b.pick(("int", "int", "float"))
    element = b.draw_element(family)
    shape = tuple(min(extent or 1, 8) for extent in b.draw_shape(b.draw_int(1, 2)))
    type = get_shaped_type(b.pick(("tensor", "vector")), shape, I64 if element in (INDEX, "i0") else element)
    left, right = (b.emit_literal(edges.draw_dense(b.choices, type), type) for _ in range(2))
    variant = b.draw(3)
    if variant == 0:
        emit_compare(b, left, right)
    elif family == "float":
        b.emit(f"arith.{b.pick(('addf', 'subf', 'mulf', 'divf', 'remf', 'maximumf', 'minimumf'))}", (left, right), type)
    elif variant == 1:
        b.emit(f"arith.{b.pick(_TOTAL_OPS)}", (left, right), type)
    else:
        _emit_resize(b, b.pick(("arith.trunci", "arith.extsi", "arith.extui")), b.pick((left, right)))


@rule(0.7)
def generate_select_anything(b: Builder) -> None:
    type = b.draw_type()
    b.emit("arith.select", (pick_condition(b), b.value(type), b.value(type)), type)
