"""The builtin dialect."""

from fuzzer.dialects.declare import Op, clauses
from fuzzer.dialects.declare.props import STRING, make_optional
from fuzzer.ir.attributes import StringAttr, SymbolRef
from fuzzer.ir.core import Block, Operation
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer


def _parse_module(parser: Parser, op: Operation) -> None:
    if parser.peek("@"):
        op.props["sym_name"] = StringAttr(parser.parse_symbol_name())
    clauses.parse_attrs(parser, op, "attributes")
    region = parser.parse_region(op)
    if not region.blocks:
        region.append(Block())


def _print_module(printer: Printer, op: Operation) -> str:
    name = f" {SymbolRef(op.get_prop('sym_name', StringAttr).value)}" if "sym_name" in op.props else ""
    attrs = clauses.format_attrs(op, ("sym_name",), "attributes")
    return f"{name}{attrs} {printer.format_region(op.regions[0], False)}"


def _check_module(op: Operation) -> str | None:
    if any("." not in name and name not in ("sym_name", "sym_visibility") for name in op.attrs):
        return "can only have attributes whose names start with a dialect"
    return "cannot have block arguments" if op.body.args else None


OPS = (
    Op(
        "module",
        "",
        (_parse_module, _print_module),
        {"sym_name": make_optional(STRING), "sym_visibility": make_optional(STRING)},
        check=_check_module,
        regions="1",
        pure=False,
        isolated=True,
        graph=True,
    ),
    Op(
        "unrealized_conversion_cast",
        "inputs: any* -> outputs: any*",
        "{ $inputs : $type(inputs)} to $type(outputs) $attrs",
        check_types=lambda op: None if op.results else "needs a result",
    ),
)
