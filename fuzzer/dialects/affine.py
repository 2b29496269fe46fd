"""The affine dialect."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from fuzzer.dialects import affine_maps
from fuzzer.dialects.affine_maps import InlineMap, format_applied, format_inline, parse_applied
from fuzzer.dialects.affine_values import check_map_operands
from fuzzer.dialects.arith import ATOMIC_KINDS
from fuzzer.dialects.declare import YIELD_SHAPE, YIELD_SYNTAX, Op, check_branches, check_yields, clauses
from fuzzer.dialects.declare.props import (
    INT_LIST,
    INTS,
    MAP,
    get_integers,
    make_array,
    make_enum,
    make_int,
    make_optional,
    make_prop,
)
from fuzzer.dialects.declare.shape import get_types
from fuzzer.dialects.static_dynamic_lists import check_mixed, merge_mixed
from fuzzer.ir.affine import AffineMap, IntegerSet, Sym
from fuzzer.ir.attributes import UNIT, ArrayAttr, DenseAttr, IntArray, IntAttr, UnitAttr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer
from fuzzer.ir.types import I32, INDEX, get_tensor_type

_SIDES = (("lower", "max"), ("upper", "min"))
_SYMBOL_MAP = AffineMap(0, 1, (Sym(0),))
_ATOMIC_KIND = make_enum(ATOMIC_KINDS)


class AffineBound(NamedTuple):
    """A lower bound is the maximum of the map's results, and an upper bound is the minimum."""

    map: AffineMap
    operands: list[Value]


def get_for_bounds(loop: Operation) -> tuple[AffineBound, AffineBound]:
    """Return the lower and the upper bound of an `affine.for`."""
    lower, upper, _ = loop.get_segments()
    return AffineBound(loop.get_prop("lowerBoundMap", AffineMap), lower), AffineBound(
        loop.get_prop("upperBoundMap", AffineMap), upper
    )


def get_parallel_bounds(loop: Operation) -> tuple[list[AffineBound], list[AffineBound]]:
    """Return the lower and the upper bounds of an `affine.parallel`, one per induction variable."""
    sides, operands = [], iter(loop.operands)
    for side, _ in _SIDES:
        map = loop.get_prop(f"{side}BoundsMap", AffineMap)
        inputs, results = list(islice(operands, map.dims + map.symbols)), iter(map.results)
        groups = [tuple(islice(results, size)) for size in _get_group_sizes(loop, side)]
        sides.append([AffineBound(AffineMap(map.dims, map.symbols, group), inputs) for group in groups])
    return sides[0], sides[1]


def is_disjoint(linearize: Operation) -> bool:
    """Unlike other flags, `disjoint` is stored as `false` when it is not set."""
    return str(linearize.props.get("disjoint", "false")) != "false"


def _get_group_sizes(loop: Operation, side: str) -> list[int]:
    sizes = [int(size) for size in loop.get_prop(f"{side}BoundsGroups", DenseAttr).decode_values()]
    return sizes * len(loop.body.args) if len(sizes) == 1 else sizes


def _parse_bound(parser: Parser, op: Operation, side: str, keyword: str) -> list[Value]:
    prop = f"{side}BoundMap"
    parser.accept_keyword(keyword)
    if parser.peek("%"):
        op.props[prop] = _SYMBOL_MAP
        return [clauses.parse_index(parser)]
    if parser.peek(("#", "affine_map")):
        return parse_applied(parser, op, prop)
    op.props[prop] = AffineMap(0, 0, (parser.parse_integer(),))
    return []


def _format_bound(printer: Printer, bound: AffineBound, keyword: str) -> str:
    map, operands = bound
    if len(map.results) > 1:
        return f"{keyword} {format_applied(printer, map, operands)}"
    if not operands and isinstance(map.results[0], int):
        return str(map.results[0])
    return printer.names[operands[0]] if map == _SYMBOL_MAP else format_applied(printer, map, operands)


def _parse_for(parser: Parser, op: Operation) -> None:
    variable = parser.parse_operand()
    parser.expect("=")
    lower = _parse_bound(parser, op, *_SIDES[0])
    parser.expect_keyword("to")
    upper = _parse_bound(parser, op, *_SIDES[1])
    op.props["step"] = IntAttr(parser.parse_integer() if parser.accept_keyword("step") else 1, INDEX)
    carried, initial = clauses.parse_iter_args(parser, op, "iter_args")
    clauses.set_segments(op, lower, upper, initial)
    clauses.parse_body(parser, op, "affine.yield", [(variable, INDEX), *carried])
    clauses.parse_attrs(parser, op)


def _print_for(printer: Printer, op: Operation) -> str | None:
    (lower, upper), step = get_for_bounds(op), op.get_prop("step", IntAttr).value
    if step < 0:  # MLIR rejects a negative step only in the custom syntax.
        return None
    start, end = _format_bound(printer, lower, "max"), _format_bound(printer, upper, "min")
    text = f" {printer.names[op.body.args[0]]} = {start} to {end}"
    text += ("" if step == 1 else f" step {step}") + clauses.format_iter_args(printer, op, "iter_args")
    attrs = clauses.format_attrs(op, ("lowerBoundMap", "upperBoundMap", "step"))
    return text + clauses.format_body(printer, op.regions[0]) + attrs


def _check_for(op: Operation) -> str | None:
    results = get_types(op.results)
    if get_types(op.get_segments()[2]) != results or get_types(op.body.args) != [INDEX, *results]:
        return "needs an index argument, and an initial value and an argument for each result"
    if not all(bound.map.results for bound in get_for_bounds(op)):
        return "has a bound with no expression"
    return _check_bounds(op, get_for_bounds(op)) or check_yields(op)


def _check_bounds(op: Operation, loop_bounds: Sequence[AffineBound]) -> str | None:
    for map, operands in loop_bounds:
        if error := check_map_operands(op, operands, map.dims, map.symbols):
            return error
    return None


def _parse_if(parser: Parser, op: Operation) -> None:
    op.operands = parse_applied(parser, op, "condition")
    clauses.parse_branches(parser, op, "affine.yield")


def _print_if(printer: Printer, op: Operation) -> str:
    condition = format_applied(printer, op.get_prop("condition", IntegerSet), op.operands)
    return f" {condition}{clauses.format_branches(printer, op)}{clauses.format_attrs(op, ('condition',))}"


def _check_if(op: Operation) -> str | None:
    condition = op.get_prop("condition", IntegerSet)
    return check_map_operands(op, op.operands, condition.dims, condition.symbols) or check_branches(op)


def _parse_parallel_bounds(parser: Parser, op: Operation, side: str, keyword: str) -> None:
    inline = InlineMap(parser)
    parse = inline.parse_expr
    groups = parser.parse_list(
        "()", lambda: parser.parse_list("()", parse) if parser.accept_keyword(keyword) else [parse()]
    )
    op.props[f"{side}BoundsMap"], operands = inline.build_map([expr for group in groups for expr in group])
    op.props[f"{side}BoundsGroups"] = DenseAttr.from_values(
        [len(group) for group in groups], get_tensor_type((len(groups),), I32)
    )
    op.operands += operands


def _parse_parallel(parser: Parser, op: Operation) -> None:
    variables = parser.parse_list("()", parser.parse_operand)
    for separator, side in zip(("=", "to"), _SIDES, strict=True):
        parser.expect(separator)
        _parse_parallel_bounds(parser, op, *side)
    steps = parser.parse_list("()", parser.parse_integer) if parser.accept_keyword("step") else [1] * len(variables)
    op.props["steps"] = ArrayAttr(tuple(map(IntAttr, steps)))
    kinds = parser.parse_list("()", lambda: _ATOMIC_KIND.parse(parser)) if parser.accept_keyword("reduce") else []
    op.props["reductions"] = ArrayAttr(tuple(kinds))
    clauses.parse_arrow(parser, op)
    clauses.parse_body(parser, op, "affine.yield", [(variable, INDEX) for variable in variables])
    clauses.parse_attrs(parser, op)


def _print_parallel(printer: Printer, op: Operation) -> str:
    def format_bound(bound: AffineBound, keyword: str) -> str:
        text = format_inline(printer, *bound)
        return f"{keyword}({text})" if len(bound.map.results) > 1 else text

    sides = zip(get_parallel_bounds(op), ("max", "min"), strict=True)
    lower, upper = [", ".join([format_bound(bound, keyword) for bound in side]) for side, keyword in sides]
    text, steps = f" ({printer.format_values(op.body.args)}) = ({lower}) to ({upper})", get_integers(op.props["steps"])
    if set(steps) - {1}:
        text += f" step ({', '.join(map(str, steps))})"
    if op.results:
        kinds = [f'"{ATOMIC_KINDS[kind]}"' for kind in get_integers(op.props["reductions"])]
        text += f" reduce ({', '.join(kinds)}){clauses.format_arrow(op)}"
    return text + clauses.format_body(printer, op.regions[0]) + clauses.format_attrs(op, op.props)


def _check_parallel(op: Operation) -> str | None:
    rank, input_count = len(get_integers(op.props["steps"])), 0
    for side, _ in _SIDES:
        map = op.get_prop(f"{side}BoundsMap", AffineMap)
        input_count += map.dims + map.symbols
        try:
            sizes = _get_group_sizes(op, side)
        except ValueError, OverflowError:
            return "needs its groups of bounds to be integers"
        if not len(sizes) == len(op.body.args) == rank or sum(sizes) != len(map.results) or min(sizes, default=1) < 1:
            return "needs two groups of bounds and a step for each induction variable"
    if input_count > len(op.operands) or len(get_integers(op.props["reductions"])) != len(op.results):
        return "needs an operand for each input of its maps, and a reduction for each result"
    lower, upper = get_parallel_bounds(op)
    return _check_bounds(op, lower[:1] + upper[:1]) or check_yields(op)


def _parse_delinearize(parser: Parser, op: Operation) -> None:
    linear = clauses.parse_index(parser)
    parser.expect_keyword("into")
    op.props["static_basis"], basis = clauses.parse_mixed(parser, "()")
    op.operands = [linear, *basis]
    clauses.parse_attrs(parser, op)
    parser.expect(":")
    clauses.add_results(op, parser.parse_items(parser.parse_type))


def _format_basis(printer: Printer, op: Operation, dynamic: Sequence[Value]) -> str:
    basis = clauses.format_mixed(printer, merge_mixed(op.get_prop("static_basis", IntArray), dynamic))
    return f"({basis}){clauses.format_attrs(op, op.props)} : {', '.join(get_types(op.results))}"


def _print_delinearize(printer: Printer, op: Operation) -> str | None:
    linear, *basis = op.operands
    return f" {printer.names[linear]} into {_format_basis(printer, op, basis)}" if op.results else None


def _check_basis(op: Operation, indices: Sequence[Value], dynamic: Sequence[Value]) -> str | None:
    if len(indices) - len(op.get_prop("static_basis", IntArray).values) not in (0, 1):
        return "needs a basis element for each index, the first being optional"
    return check_mixed(op, ["static_basis"], [dynamic])


def _check_delinearize(op: Operation) -> str | None:
    if error := _check_basis(op, op.results, op.operands[1:]):
        return error
    basis = merge_mixed(op.get_prop("static_basis", IntArray), op.operands[1:])
    return "needs a static basis to be positive" if any(isinstance(n, int) and n <= 0 for n in basis) else None


def _parse_linearize(parser: Parser, op: Operation) -> None:
    if parser.accept_keyword("disjoint"):
        op.props["disjoint"] = UNIT
    indices = parser.parse_list("[]", lambda: clauses.parse_index(parser))
    parser.expect_keyword("by")
    op.props["static_basis"], basis = clauses.parse_mixed(parser, "()")
    clauses.set_segments(op, indices, basis)
    clauses.parse_attrs(parser, op)
    parser.expect(":")
    op.add_result(parser.parse_type())


def _print_linearize(printer: Printer, op: Operation) -> str:
    indices, basis = op.get_segments()
    flag = " disjoint" if is_disjoint(op) else ""
    return f"{flag} [{printer.format_values(indices)}] by {_format_basis(printer, op, basis)}"


OPS = (
    *affine_maps.OPS,
    Op(
        "for",
        "lower: index*, upper: index*, initial: any* -> results: any*",
        (_parse_for, _print_for),
        {"lowerBoundMap": MAP, "upperBoundMap": MAP, "step": make_int(INDEX)},
        check=_check_for,
        regions="1",
        ends="affine.yield",
        loop=True,
        transparent=True,
    ),
    Op(
        "if",
        "operands: index* -> results: any*",
        (_parse_if, _print_if),
        {"condition": make_prop(IntegerSet)},
        check=_check_if,
        regions="1?",
        ends="affine.yield",
        transparent=True,
    ),
    Op(
        "parallel",
        "operands: index* -> results: any*",
        (_parse_parallel, _print_parallel),
        {
            **{f"{side}BoundsMap": MAP for side, _ in _SIDES},
            **{f"{side}BoundsGroups": make_prop(DenseAttr) for side, _ in _SIDES},
            "steps": INT_LIST,
            "reductions": make_array(_ATOMIC_KIND),
        },
        check=_check_parallel,
        regions="1",
        ends="affine.yield",
        loop=True,
        transparent=True,
    ),
    Op("yield", YIELD_SHAPE, YIELD_SYNTAX, parents="affine.for affine.if affine.parallel", terminator=True),
    Op(
        "delinearize_index",
        "linear: index, basis: index* -> indices: index*",
        (_parse_delinearize, _print_delinearize),
        {"static_basis": INTS},
        check=_check_delinearize,
    ),
    Op(
        "linearize_index",
        "indices: index*, basis: index* -> linear: index",
        (_parse_linearize, _print_linearize),
        {"static_basis": INTS, "disjoint": make_optional(make_prop(UnitAttr | IntAttr))},
        check=lambda op: _check_basis(op, *op.get_segments()),
    ),
)
