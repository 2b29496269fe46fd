"""The tosa dialect, except control flow and variables. All of its ops have the same custom syntax."""

from collections.abc import Mapping

from fuzzer.dialects.arith import TYPED, get_attribute_type
from fuzzer.dialects.declare import Op, clauses
from fuzzer.dialects.declare.props import ANY, BOOL, INTS, Prop, get_integers, make_int, make_int_array, make_optional
from fuzzer.dialects.declare.shape import is_compatible, require_shaped
from fuzzer.dialects.declare.template import format_signature
from fuzzer.ir.attributes import Attribute, IntAttr, OpaqueAttr
from fuzzer.ir.core import Operation
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer
from fuzzer.ir.scanner import compile_token
from fuzzer.ir.schema import Check
from fuzzer.ir.types import I32, ShapedType

_ENUMS = {"nan_mode": "nan_mode", "rounding_mode": "rounding_mode", "mode": "resize_mode"}
_BARE_ENUM = compile_token(rf"({'|'.join(_ENUMS)})\s*=\s*([A-Z_]+)")
_NAN_MODE = {"nan_mode": make_optional(ANY, OpaqueAttr("#tosa.nan_mode<PROPAGATE>"))}
_AXIS = {"axis": make_int(I32)}
_POOL = dict.fromkeys(("kernel", "stride", "pad"), INTS)
_CONVOLUTION = {"acc_type": ANY, "local_bound": make_optional(BOOL), "stride": INTS}


def _parse_op(parser: Parser, op: Operation) -> None:
    def parse_entry() -> tuple[str, Attribute]:
        bare = parser.match(_BARE_ENUM)
        return (bare[2], OpaqueAttr(f"#tosa.{_ENUMS[bare[2]]}<{bare[3]}>")) if bare else parser.parse_entry()

    uses = parser.parse_items(parser.parse_operand) if parser.peek("%") else []
    if parser.peek("{"):
        op.attrs = dict(parser.parse_list("{}", parse_entry))
    parser.expect(":")
    type = parser.parse_function_type()
    op.operands = clauses.resolve_uses(parser, uses, type.inputs)
    clauses.add_results(op, type.results)


def _print_op(printer: Printer, op: Operation) -> str | None:
    if op.name == "tosa.const":  # MLIR has no custom syntax for it.
        return None
    elided = [name for name, prop in _NAN_MODE.items() if op.props.get(name) == prop.default]
    operands = f" {printer.format_values(op.operands)}" if op.operands else ""
    return f"{operands}{clauses.format_attrs(op, elided)} : {format_signature(op)}"


def _check_elementwise(op: Operation) -> str | None:
    """Check that each extent of an input is 1 or equals the result's."""
    ranked = [type for type in map(require_shaped, op.operands) if type.ranked]
    result = require_shaped(op.result)
    if len({type.rank for type in [*ranked, result] if type.ranked}) > 1:
        return "needs its operands and result to have one rank"
    for dim, extents in enumerate(zip(*[type.shape for type in ranked], strict=True)):
        sizes = set(extents) - {1, None}
        if len(sizes) > 1 or (result.ranked and not is_compatible([*sizes] or [None], [result.shape[dim]])):
            return "has shapes that do not broadcast to its result's"
    return None


def _check_same_elements(op: Operation) -> str | None:
    if len({require_shaped(value).element for value in op.operands + op.results}) > 1:
        return None if "!quant" in format_signature(op) else "needs one element type throughout"
    return _check_elementwise(op)


def _check_reshape(op: Operation) -> str | None:
    source, result = require_shaped(op.operands[0]), require_shaped(op.result)
    return None if is_compatible([source.size], [result.size]) else "cannot change the number of elements"


def _check_transpose(op: Operation) -> str | None:
    source, result, order = require_shaped(op.operands[0]), require_shaped(op.result), get_integers(op.props["perms"])
    if sorted(order) != list(range(source.rank if source.ranked else len(order))):
        return "needs a permutation of its input's dimensions"
    if source.ranked and result.ranked and not is_compatible([source.shape[dim] for dim in order], result.shape):
        return "needs its result's shape to be its input's, permuted"
    return None


def _check_axis(op: Operation) -> str | None:
    source, axis = require_shaped(op.operands[0]), op.get_prop("axis", IntAttr).value
    return "has an axis that its input does not" if source.ranked and not 0 <= axis < max(1, source.rank) else None


def _check_const(op: Operation) -> str | None:
    values_type, type = get_attribute_type(op.props["values"]), require_shaped(op.result)
    has_shape = isinstance(values_type, ShapedType) and values_type.shape == type.shape
    return None if has_shape else f"needs values of type {type}"


def _declare_op(names: str, inputs: str, props: Mapping[str, Prop] | None = None, check: Check | None = None) -> Op:
    """`inputs` has a "t" for each tensor operand and an "s" for each shape operand."""
    operands = [f"input{index}: {'any_tensor' if kind == 't' else 'any'}" for index, kind in enumerate(inputs)]
    return Op(names, f"{', '.join(operands)} -> result: any_tensor", (_parse_op, _print_op), props or {}, check=check)


OPS = (
    Op("const", "-> result: tensor", (_parse_op, _print_op), {"values": TYPED}, check=_check_const),
    Op("const_shape", "-> result: any", (_parse_op, _print_op), {"values": TYPED}),
    Op("concat", "inputs: any_tensor* -> result: any_tensor", (_parse_op, _print_op), _AXIS),
    _declare_op(
        "abs bitwise_not ceil clz cos erf exp floor log logical_not reciprocal rsqrt sigmoid sin tanh",
        "t",
        check=_check_same_elements,
    ),
    _declare_op("cast identity", "t", check=_check_elementwise),
    _declare_op(  # Releases before 21 name `intdiv` `int_div`.
        "add sub pow intdiv int_div bitwise_and bitwise_or bitwise_xor logical_and logical_or logical_xor"
        " logical_left_shift logical_right_shift",
        "tt",
        check=_check_same_elements,
    ),
    _declare_op("arithmetic_right_shift", "tt", {"round": BOOL}, _check_same_elements),
    _declare_op("maximum minimum", "tt", _NAN_MODE, _check_same_elements),
    _declare_op("equal greater greater_equal", "tt", check=_check_elementwise),
    _declare_op("select", "ttt", check=_check_elementwise),
    _declare_op("mul negate scatter", "ttt"),
    _declare_op("gather table", "tt"),
    _declare_op("matmul", "tttt"),
    _declare_op("clamp", "t", {"min_val": ANY, "max_val": ANY, **_NAN_MODE}, _check_same_elements),
    _declare_op("reduce_all reduce_any reduce_product reduce_sum reverse", "t", _AXIS, _check_axis),
    _declare_op("reduce_max reduce_min argmax", "t", {**_AXIS, **_NAN_MODE}, _check_axis),
    _declare_op("reshape", "ts", check=_check_reshape),
    _declare_op("tile", "ts"),
    _declare_op("slice", "tss"),
    _declare_op("pad", "tst"),
    _declare_op("resize", "tsss", {"mode": ANY}),
    _declare_op("transpose", "t", {"perms": make_int_array(I32)}, _check_transpose),
    _declare_op(
        "rescale",
        "ttttt",
        {"rounding_mode": ANY, **dict.fromkeys(("scale32", "per_channel", "input_unsigned", "output_unsigned"), BOOL)},
    ),
    _declare_op("max_pool2d", "t", {**_POOL, **_NAN_MODE}),
    _declare_op("avg_pool2d", "ttt", {**_POOL, "acc_type": ANY}),
    _declare_op("conv2d conv3d depthwise_conv2d", "ttttt", {**_CONVOLUTION, "pad": INTS, "dilation": INTS}),
    _declare_op("transpose_conv2d", "ttttt", {**_CONVOLUTION, "out_pad": INTS}),
)
