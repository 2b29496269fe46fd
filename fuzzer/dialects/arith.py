"""The arith dialect."""

from collections.abc import Callable

from fuzzer.dialects.declare import Op, clauses, mark_speculatable
from fuzzer.dialects.declare.props import FLAG, make_enum, make_flags, make_optional, make_prop
from fuzzer.dialects.declare.shape import is_compatible, is_signless
from fuzzer.ir.attributes import Attribute, DenseAttr, FloatAttr, IntAttr, OpaqueAttr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.literals import has_matching_size, is_int_in_range
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer
from fuzzer.ir.schema import Check
from fuzzer.ir.types import I1, I32, INDEX, FloatType, IntegerType, ShapedType, Type, get_element_type

# Each name's index is its enum value.
INT_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
FLOAT_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
)
ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
ATOMIC_KINDS = (
    *("addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu"),
    *("minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori"),
)

FASTMATH = {"fastmath": make_flags("#arith.fastmath", "reassoc nnan ninf nsz arcp contract afn fast")}
_OPTIONAL_FASTMATH = {"fastmath": make_optional(FASTMATH["fastmath"])}
FAST = "{ fastmath$fastmath}"
_OVERFLOW = {"overflowFlags": make_flags("#arith.overflow", "nsw nuw")}
TYPED = make_prop(IntAttr | FloatAttr | DenseAttr | OpaqueAttr)


def get_constant_attribute(value: Value) -> Attribute | None:
    """Return the attribute of the constant op that defines `value`, if there is one."""
    op = value.owner
    if isinstance(op, Operation) and op.name in ("arith.constant", "index.constant", "index.bool.constant"):
        return op.props.get("value")
    return None


def get_constant_int(value: Value) -> int | None:
    """The result is not normalized: it is 255 for `255 : i8`."""
    attribute = get_constant_attribute(value)
    return attribute.value if isinstance(attribute, IntAttr) else None


def get_attribute_type(attribute: Attribute) -> Type | None:
    return attribute.type if isinstance(attribute, IntAttr | FloatAttr | DenseAttr | OpaqueAttr) else None


def check_constant_value(attribute: Attribute, type: Type) -> str | None:
    """Check that `attribute` is a valid constant of `type`."""
    if get_attribute_type(attribute) != type:
        return f"needs a value of type {type}"
    if isinstance(attribute, IntAttr) and not is_int_in_range(attribute.value, type):
        return f"has a value that is out of range for {type}"
    if isinstance(attribute, DenseAttr) and not has_matching_size(attribute.body, attribute.type):
        return f"has elements that do not fill {type}"
    return None


def _parse_constant(parser: Parser, op: Operation) -> None:
    clauses.parse_attrs(parser, op)
    start = parser.pos
    attribute = op.props["value"] = parser.parse_attribute()
    op.add_result(get_attribute_type(attribute) or parser.fail("expected a constant and its type", start))


def _check_constant(op: Operation) -> str | None:
    type = op.results[0].type
    if isinstance(type, IntegerType) and type.signedness:
        return "needs its integer to be signless"
    return check_constant_value(op.props["value"], type)


def check_same_shapes(op: Operation) -> str | None:
    types = [value.type for value in op.operands + op.results]
    shaped = [type for type in types if isinstance(type, ShapedType)]
    ranked = [type for type in shaped if type.ranked]
    if len(shaped) in (0, len(types)) and all(
        (type.kind, type.scalable) == (shaped[0].kind, ranked[0].scalable)
        and is_compatible(type.shape, ranked[0].shape)
        for type in ranked
    ):
        return None
    return "needs its operands and results to have one shape"


def _make_cast_check(is_allowed: Callable[[Type, Type], bool]) -> Check:
    def check_cast(op: Operation) -> str | None:
        source, target = op.operands[0].type, op.result.type
        if not is_allowed(get_element_type(source), get_element_type(target)):
            return f"cannot cast {source} to {target}"
        return check_same_shapes(op)

    return check_cast


def _get_width(type: Type) -> int:
    return type.width if isinstance(type, IntegerType | FloatType) else -1


def is_index_cast(source: Type, target: Type) -> bool:
    return (source == INDEX) != (target == INDEX)


_CHECK_EXTENSION = _make_cast_check(lambda source, target: _get_width(source) < _get_width(target))
_CHECK_TRUNCATION = _make_cast_check(lambda source, target: _get_width(source) > _get_width(target))


def _parse_select(parser: Parser, op: Operation) -> None:
    uses = parser.parse_items(parser.parse_operand)
    clauses.parse_attrs(parser, op)
    parser.expect(":")
    first = parser.parse_type()
    condition, type = (first, parser.parse_type()) if parser.accept(",") else (I1, first)
    op.operands = clauses.resolve_uses(parser, uses, (condition, type, type))
    op.add_result(type)


def _print_select(printer: Printer, op: Operation) -> str:
    condition = "" if op.operands[0].type == I1 else f"{op.operands[0].type}, "
    return f" {printer.format_values(op.operands)}{clauses.format_attrs(op)} : {condition}{op.result.type}"


def make_elementwise(kind: str, *operands: str) -> str:
    """Return the shape declaration of an op whose `operands` and result have the same type."""
    return f"{', '.join(f'{name}: same(result)' for name in operands)} -> result: {kind}"


_INTS, _FLOATS = make_elementwise("ints", "lhs", "rhs"), make_elementwise("floats", "lhs", "rhs")
_RESULT = " $attrs : $type(result)"
CAST = " $attrs : $type(in) to $type(out)"

OPS = mark_speculatable(
    Op(
        "constant",
        "-> result: any",
        (_parse_constant, lambda printer, op: f"{clauses.format_attrs(op, ('value',))} {op.props['value']}"),
        {"value": TYPED},
        check=_check_constant,
    ),
    Op("addi subi muli shli", _INTS, "$lhs, $rhs{ overflow$overflowFlags}" + _RESULT, _OVERFLOW),
    Op("shrsi shrui", _INTS, "$lhs, $rhs{ exact$isExact}" + _RESULT, {"isExact": FLAG}),
    Op("andi ori xori maxsi maxui minsi minui", _INTS, "$lhs, $rhs" + _RESULT),
    Op(
        "addui_extended",
        "lhs: same(sum), rhs: same(sum) -> sum: ints, overflow: bool(sum)",
        "$lhs, $rhs $attrs : $type(sum), $type(overflow)",
    ),
    Op("mulsi_extended mului_extended", _INTS + ", high: same(result)", "$lhs, $rhs" + _RESULT),
    Op("addf subf mulf divf remf maximumf minimumf maxnumf minnumf", _FLOATS, "$lhs, $rhs" + FAST + _RESULT, FASTMATH),
    Op("negf", make_elementwise("floats", "operand"), "$operand" + FAST + _RESULT, FASTMATH),
    Op("extsi extui", "in: fixed_ints -> out: fixed_ints", "$in" + CAST, check_types=_CHECK_EXTENSION),
    Op(
        "trunci",
        "in: fixed_ints -> out: fixed_ints",
        "$in{ overflow$overflowFlags}" + CAST,
        _OVERFLOW,
        _CHECK_TRUNCATION,
    ),
    Op("extf", "in: floats -> out: floats", "$in" + FAST + CAST, _OPTIONAL_FASTMATH, _CHECK_EXTENSION),
    Op(
        "truncf",
        "in: floats -> out: floats",
        "$in{ $roundingmode}" + FAST + CAST,
        {"roundingmode": make_optional(make_enum(ROUNDING_MODES, I32)), **_OPTIONAL_FASTMATH},
        _CHECK_TRUNCATION,
    ),
    Op("sitofp uitofp", "in: fixed_ints -> out: floats", "$in" + CAST, check_types=check_same_shapes),
    Op("fptosi fptoui", "in: floats -> out: fixed_ints", "$in" + CAST, check_types=check_same_shapes),
    Op(
        "index_cast index_castui",
        "in: ints|memref -> out: ints|memref",
        "$in" + CAST,
        check_types=_make_cast_check(lambda a, b: is_signless(a) and is_signless(b) and is_index_cast(a, b)),
    ),
    Op(
        "bitcast",
        "in: fixed_ints|floats|memref -> out: fixed_ints|floats|memref",
        "$in" + CAST,
        check_types=_make_cast_check(lambda source, target: _get_width(source) == _get_width(target)),
    ),
    Op(
        "cmpi",
        "lhs: ints, rhs: same(lhs) -> result: bool(lhs)",
        "$predicate, $lhs, $rhs $attrs : $type(lhs)",
        {"predicate": make_enum(INT_PREDICATES)},
    ),
    Op(
        "cmpf",
        "lhs: floats, rhs: same(lhs) -> result: bool(lhs)",
        "$predicate, $lhs, $rhs" + FAST + " $attrs : $type(lhs)",
        {"predicate": make_enum(FLOAT_PREDICATES), **FASTMATH},
    ),
    Op(
        "select",
        "condition: bools, if_true: same(result), if_false: same(result) -> result: any",
        (_parse_select, _print_select),
        check_types=lambda op: None if op.operands[0].type == I1 else check_same_shapes(op),
    ),
)
OPS += (
    Op("divsi divui", _INTS, "$lhs, $rhs{ exact$isExact}" + _RESULT, {"isExact": FLAG}, divides=True),
    Op("ceildivsi ceildivui floordivsi remsi remui", _INTS, "$lhs, $rhs" + _RESULT, divides=True),
)
