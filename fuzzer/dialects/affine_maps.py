"""The affine ops that apply a map to values: `apply`, `min`, `max`, and the loads and stores."""

from collections.abc import Sequence

from fuzzer.dialects.affine_values import check_map_operands, check_symbol_operands
from fuzzer.dialects.declare import Op, clauses
from fuzzer.dialects.declare.props import MAP
from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.ir.affine import AffineMap, Dim, Expr, IntegerSet, Sym, format_expr
from fuzzer.ir.affine_parser import parse_expr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer
from fuzzer.ir.types import INDEX, get_element_type


class InlineMap:
    """Parses affine expressions whose dimensions and symbols are SSA values, as in `%i + symbol(%n)`."""

    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        self.dims: dict[Value, Dim] = {}
        self.symbols: dict[Value, Sym] = {}

    def parse_expr(self) -> Expr:
        return parse_expr(self.parser, self._parse_variable)

    def _parse_variable(self) -> Expr:
        if not self.parser.accept_keyword("symbol"):
            return self.dims.setdefault(clauses.parse_index(self.parser), Dim(len(self.dims)))
        self.parser.expect("(")
        value = clauses.parse_index(self.parser)
        self.parser.expect(")")
        return self.symbols.setdefault(value, Sym(len(self.symbols)))

    def build_map(self, results: Sequence[Expr]) -> tuple[AffineMap, list[Value]]:
        return AffineMap(len(self.dims), len(self.symbols), tuple(results)), [*self.dims, *self.symbols]


def format_inline(printer: Printer, map: AffineMap, operands: Sequence[Value]) -> str:
    def format_variable(variable: Dim | Sym) -> str:
        if isinstance(variable, Dim):
            return printer.names[operands[variable.position]]
        return f"symbol({printer.names[operands[map.dims + variable.position]]})"

    return ", ".join([format_expr(expr, format_variable) for expr in map.results])


def parse_applied(parser: Parser, op: Operation, prop: str) -> list[Value]:
    """Parse `#map(%dim)[%symbol]`, or the same with a set, into the property `prop`, and return the operands."""
    start = parser.pos
    map = op.props[prop] = parser.parse_attribute()
    dims = parser.parse_list("()", lambda: clauses.parse_index(parser)) if parser.peek("(") else []
    symbols = parser.parse_list("[]", lambda: clauses.parse_index(parser)) if parser.peek("[") else []
    if not isinstance(map, AffineMap | IntegerSet) or (map.dims, map.symbols) != (len(dims), len(symbols)):
        parser.fail("expected an affine map or set, and a value for each of its dimensions and symbols", start)
    return dims + symbols


def format_applied(printer: Printer, map: AffineMap | IntegerSet, operands: Sequence[Value]) -> str:
    symbols = f"[{printer.format_values(operands[map.dims :])}]" if map.symbols else ""
    return f"{map}({printer.format_values(operands[: map.dims])}){symbols}"


def _parse_apply(parser: Parser, op: Operation) -> None:
    op.operands = parse_applied(parser, op, "map")
    clauses.parse_attrs(parser, op)
    op.add_result(INDEX)


def _print_apply(printer: Printer, op: Operation) -> str:
    return f" {format_applied(printer, op.get_prop('map', AffineMap), op.operands)}{clauses.format_attrs(op, ('map',))}"


def _check_apply(op: Operation) -> str | None:
    map = op.get_prop("map", AffineMap)
    if len(map.results) != 1:
        return "needs one expression"
    return _check_min_max(op) or check_symbol_operands(op, op.operands[map.dims :])


def _check_min_max(op: Operation) -> str | None:
    map = op.get_prop("map", AffineMap)
    if map.results and len(op.operands) == map.dims + map.symbols:
        return None
    return "needs at least one expression, and an operand for each dimension and symbol"


def _parse_access(parser: Parser, op: Operation) -> None:
    stored = []
    if op.name.endswith("store"):
        stored.append(parser.parse_operand())
        parser.expect(",")
    memref, inline = parser.parse_operand(), InlineMap(parser)
    op.props["map"], indices = inline.build_map(parser.parse_list("[]", inline.parse_expr))
    clauses.parse_attrs(parser, op)
    parser.expect(":")
    type = parser.parse_type()
    value_type = get_element_type(type)
    if "vector" in op.name:
        parser.expect(",")
        value_type = parser.parse_type()
    op.operands = [*[parser.resolve_use(use, value_type) for use in stored], parser.resolve_use(memref, type), *indices]
    if not stored:
        op.add_result(value_type)


def _print_access(printer: Printer, op: Operation) -> str:
    memref_index = 0 if op.results else 1
    indices = format_inline(printer, op.get_prop("map", AffineMap), op.operands[memref_index + 1 :])
    operands, attrs = printer.format_values(op.operands[: memref_index + 1]), clauses.format_attrs(op, ("map",))
    text = f" {operands}[{indices}]{attrs} : {op.operands[memref_index].type}"
    return f"{text}, {(op.results or op.operands)[0].type}" if "vector" in op.name else text


def _check_access(op: Operation) -> str | None:
    memref_index, map = 0 if op.results else 1, op.get_prop("map", AffineMap)
    memref = require_shaped(op.operands[memref_index])
    if len(map.results) != memref.rank:
        return f"needs {memref.rank} subscripts"
    if "vector" in op.name and get_element_type((op.results or op.operands)[0].type) != memref.element:
        return "needs its vector and its memref to have one element type"
    return check_map_operands(op, op.operands[memref_index + 1 :], map.dims + map.symbols, 0)


_APPLY, _ACCESS = (_parse_apply, _print_apply), (_parse_access, _print_access)
_MAP = {"map": MAP}
_INDEXED = "memref: memref, indices: index*"

OPS = (
    Op("apply", "operands: index* -> result: index", _APPLY, _MAP, check=_check_apply),
    Op("min max", "operands: index* -> result: index", _APPLY, _MAP, check=_check_min_max),
    Op("load", f"{_INDEXED} -> result: element(memref)", _ACCESS, _MAP, check=_check_access, reads="memref"),
    Op("store", f"value: element(memref), {_INDEXED}", _ACCESS, _MAP, check=_check_access, writes="memref"),
    Op("vector_load", f"{_INDEXED} -> result: vector", _ACCESS, _MAP, check=_check_access, reads="memref"),
    Op("vector_store", f"value: vector, {_INDEXED}", _ACCESS, _MAP, check=_check_access, writes="memref"),
)
