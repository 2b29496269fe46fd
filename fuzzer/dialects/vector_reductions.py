"""The vector dialect's ops that combine elements: reductions, scans and products."""

from fuzzer.dialects import shaped
from fuzzer.dialects.arith import FAST, FASTMATH
from fuzzer.dialects.declare import Op, clauses
from fuzzer.dialects.declare.props import (
    BOOL,
    INTS,
    MAP,
    get_integers,
    make_array,
    make_dialect_enum,
    make_int,
    make_optional,
)
from fuzzer.dialects.declare.shape import get_types, require_shaped
from fuzzer.dialects.shaped import get_vector_shape, parse_vector_type
from fuzzer.ir import types
from fuzzer.ir.affine import AffineMap, Dim
from fuzzer.ir.attributes import ArrayAttr, IntAttr, OpaqueAttr
from fuzzer.ir.core import Operation
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer
from fuzzer.ir.types import I64, ShapedType, get_element_type

_KIND = make_dialect_enum(
    "#vector.kind", "add mul minui minsi minnumf maxui maxsi maxnumf and or xor minimumf maximumf"
)
_OPTIONAL_KIND = make_optional(_KIND, OpaqueAttr("#vector.kind<add>"))


def _check_kind(op: Operation) -> str | None:
    kind, element = _KIND.format(op.props["kind"]), get_element_type(op.result.type)
    if kind not in ("<add>", "<mul>") and kind.endswith("f>") != isinstance(element, types.FloatType):
        return f"cannot combine {element} by {kind}"
    return None


def _check_accumulator(op: Operation, dims: tuple[int, ...]) -> str | None:
    source = get_vector_shape(op.operands[0])
    if get_vector_shape(op.operands[1]) != tuple([extent for dim, extent in enumerate(source) if dim not in dims]):
        return "needs an accumulator with the extents that are not reduced"
    return shaped.check_elements(*op.operands)


def _infer_outer_type(lhs: ShapedType, rhs: types.Type) -> ShapedType:
    if not isinstance(rhs, ShapedType) or rhs.kind != "vector":
        return lhs
    scalable = lhs.scalable + tuple([lhs.rank + dim for dim in rhs.scalable])
    return types.get_shaped_type("vector", lhs.shape + rhs.shape, lhs.element, (), scalable)


def _parse_outerproduct(parser: Parser, op: Operation) -> None:
    uses = parser.parse_items(parser.parse_operand)
    clauses.parse_attrs(parser, op)
    parser.expect(":")
    lhs = parse_vector_type(parser)
    parser.expect(",")
    rhs = parser.parse_type()
    op.operands = clauses.resolve_uses(parser, uses, [lhs, rhs, _infer_outer_type(lhs, rhs)][: max(2, len(uses))])
    op.add_result(_infer_outer_type(lhs, rhs))


def _print_outerproduct(printer: Printer, op: Operation) -> str:
    return f" {printer.format_values(op.operands)}{clauses.format_attrs(op)} : {', '.join(get_types(op.operands[:2]))}"


def _check_outerproduct(op: Operation) -> str | None:
    lhs, rhs = require_shaped(op.operands[0]), op.operands[1]
    if lhs.rank != 1 or len(get_vector_shape(rhs)) > 1 or op.result.type != _infer_outer_type(lhs, rhs.type):
        return "needs operands of rank 1, and a result with both their extents"
    return None


def _parse_contract(parser: Parser, op: Operation) -> None:
    op.attrs = shaped.parse_iterator_dict(parser, "vector")
    uses = parser.parse_items(parser.parse_operand)
    clauses.parse_attrs(parser, op)
    parser.expect(":")
    factors = parser.parse_items(parser.parse_type)[:2]  # MLIR ignores additional types.
    parser.expect_keyword("into")
    op.operands = clauses.resolve_uses(parser, uses, [*factors, op.add_result(parser.parse_type()).type])


def _print_contract(printer: Printer, op: Operation) -> str:
    text = f" {shaped.format_iterator_dict(op)} {printer.format_values(op.operands)}"
    text += clauses.format_attrs(op, op.props)
    return f"{text} : {', '.join(get_types(op.operands[:2]))} into {op.result.type}"


def _check_contract(op: Operation) -> str | None:
    maps = [item for item in op.get_prop("indexing_maps", ArrayAttr).items if isinstance(item, AffineMap)]
    loop_count = len(op.get_prop("iterator_types", ArrayAttr).items)
    expected = [(loop_count, len(get_vector_shape(value))) for value in op.operands]
    if [(map.dims, len(map.results)) for map in maps] != expected:
        return "needs a map from every loop to each operand's subscripts"
    extents: dict[object, int | None] = {}
    for map, value in zip(maps, op.operands, strict=True):
        for expr, extent in zip(map.results, get_vector_shape(value), strict=True):
            if isinstance(expr, Dim) and extents.setdefault(expr, extent) != extent:
                return "has operands whose extents disagree"
    return None


OPS = (
    Op(
        "reduction",
        "source: vector, acc: element(source)? -> result: element(source)",
        "$kind, $source{, $acc}" + FAST + shaped.INTO_TYPES,
        {"kind": _KIND, **FASTMATH},
        lambda op: "needs a vector of rank 0 or 1" if len(get_vector_shape(op.operands[0])) > 1 else None,
        _check_kind,
    ),
    Op(
        "multi_reduction",
        "source: vector, acc: same(result) -> result: any",
        "$kind, $source, $acc $attrs $reduction_dims : $type(source) to $type(result)",
        {"kind": _KIND, "reduction_dims": INTS},
        check=lambda op: _check_accumulator(op, get_integers(op.props["reduction_dims"])),
    ),
    Op(
        "scan",
        "source: vector, initial: vector -> result: same(source), last: same(initial)",
        "$kind, $source, $initial $attrs : $type(source), $type(initial)",
        {"kind": _KIND, "reduction_dim": make_int(I64), "inclusive": BOOL},
        check=lambda op: _check_accumulator(op, (op.get_prop("reduction_dim", IntAttr).value,)) or _check_kind(op),
    ),
    Op(
        "outerproduct",
        "lhs: vector, rhs: any, acc: same(result)? -> result: vector",
        (_parse_outerproduct, _print_outerproduct),
        {"kind": _OPTIONAL_KIND},
        _check_outerproduct,
    ),
    Op(
        "contract",
        "lhs: vector, rhs: vector, acc: same(result) -> result: any",
        (_parse_contract, _print_contract),
        {
            "indexing_maps": make_array(MAP),
            "iterator_types": make_array(make_dialect_enum("#vector.iterator_type", "parallel reduction")),
            "kind": _OPTIONAL_KIND,
        },
        check=_check_contract,
    ),
)
