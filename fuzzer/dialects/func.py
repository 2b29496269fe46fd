"""The func dialect."""

from fuzzer.dialects.declare import YIELD_SHAPE, YIELD_SYNTAX, Op, clauses
from fuzzer.dialects.declare.props import FLAG, STRING, SYMBOL, VISIBILITY, make_array, make_optional, make_prop
from fuzzer.dialects.declare.shape import get_types
from fuzzer.ir.attributes import ArrayAttr, DictAttr, StringAttr, SymbolRef
from fuzzer.ir.core import Operation, Region
from fuzzer.ir.parser import Parser, Use
from fuzzer.ir.printer import Printer
from fuzzer.ir.schema import SymbolTable
from fuzzer.ir.types import FunctionType, Type, format_result_types, get_function_type

_NO_ATTRS = DictAttr(())
_SIDES = ("arg_attrs", "res_attrs")
_SIDE_PROPS = dict.fromkeys(_SIDES, make_optional(make_array(make_prop(DictAttr))))


def _parse_func(parser: Parser, op: Operation) -> None:
    names: list[Use] = []

    def parse_annotated() -> tuple[Type, DictAttr]:
        type = parser.parse_type()
        return type, DictAttr(tuple(parser.parse_dictionary().items())) if parser.peek("{") else _NO_ATTRS

    def parse_argument() -> tuple[Type, DictAttr]:
        if parser.peek("%"):
            names.append(parser.parse_operand())
            parser.expect(":")
        annotated_type = parse_annotated()
        parser.parse_location()
        return annotated_type

    for visibility in ("private", "public", "nested"):
        if parser.accept_keyword(visibility):
            op.props["sym_visibility"] = StringAttr(visibility)
    op.props["sym_name"] = StringAttr(parser.parse_symbol_name())
    inputs, results = parser.parse_list("()", parse_argument), []
    if parser.accept("->"):
        results = parser.parse_list("()", parse_annotated) if parser.peek("(") else [(parser.parse_type(), _NO_ATTRS)]
    type = op.props["function_type"] = get_function_type(tuple([t for t, _ in inputs]), tuple([t for t, _ in results]))
    for name, side in zip(_SIDES, (inputs, results), strict=True):
        if any(attrs.entries for _, attrs in side):
            op.props[name] = ArrayAttr(tuple([attrs for _, attrs in side]))
    clauses.parse_attrs(parser, op, "attributes")
    if names and len(names) != len(inputs):
        parser.fail("name all of the arguments, or none", names[0].offset)
    if parser.peek("{") and not parser.peek("{-#"):
        parser.parse_region(op, list(zip(names, type.inputs, strict=False)))
    else:
        op.add_region(Region())


def _format_annotated(op: Operation, side: str, texts: list[str]) -> str:
    if side in op.props:
        items = op.get_prop(side, ArrayAttr).items
        texts = [text if attrs == _NO_ATTRS else f"{text} {attrs}" for text, attrs in zip(texts, items, strict=True)]
    return ", ".join(texts)


def _print_func(printer: Printer, op: Operation) -> str:
    type, region = op.get_prop("function_type", FunctionType), op.regions[0]
    text = f" {op.get_prop('sym_visibility', StringAttr).value}" if "sym_visibility" in op.props else ""
    inputs = [printer.format_arguments([arg]) for arg in op.body.args] if region.blocks else list(map(str, type.inputs))
    text += f" {SymbolRef(op.get_prop('sym_name', StringAttr).value)}({_format_annotated(op, 'arg_attrs', inputs)})"
    if "res_attrs" in op.props:
        text += f" -> ({_format_annotated(op, 'res_attrs', list(type.results))})"
    elif type.results:
        text += f" -> {format_result_types(type.results)}"
    text += clauses.format_attrs(op, ("sym_name", "sym_visibility", "function_type", *_SIDES), "attributes")
    return f"{text} {printer.format_region(region, False)}" if region.blocks else text


def _check_func(op: Operation) -> str | None:
    type = op.get_prop("function_type", FunctionType)
    for side, types in zip(_SIDES, (type.inputs, type.results), strict=True):
        if side in op.props and len(op.get_prop(side, ArrayAttr).items) != len(types):
            return f"needs {len(types)} entries in '{side}'"
    if not op.regions[0].blocks:
        public = str(op.props.get("sym_visibility", '"public"')) == '"public"'
        return "has no body, and so cannot be public" if public else None
    if tuple(get_types(op.body.args)) != type.inputs:
        return "has arguments that do not match its type"
    return None


def _check_return(op: Operation) -> str | None:
    type = op.parent_op and op.parent_op.props.get("function_type")
    if isinstance(type, FunctionType) and tuple(get_types(op.operands)) == type.results:
        return None
    return "gives other types than its function returns"


def _check_callee(symbol: SymbolRef, type: Type, symbols: SymbolTable) -> str | None:
    callee = symbols.get(symbol.name)
    if callee is None or callee.name != "func.func":
        return f"names {symbol}, which is not a function"
    declared = callee.props.get("function_type")
    return None if declared == type else f"uses {symbol} as {type}, but it is {declared}"


def _get_call_type(op: Operation, first_argument: int = 0) -> FunctionType:
    return get_function_type(tuple(get_types(op.operands[first_argument:])), tuple(get_types(op.results)))


def _parse_call_indirect(parser: Parser, op: Operation) -> None:
    callee, arguments = parser.parse_operand(), parser.parse_list("()", parser.parse_operand)
    clauses.parse_attrs(parser, op)
    parser.expect(":")
    type = parser.parse_function_type()
    op.operands = clauses.resolve_uses(parser, [callee, *arguments], [type, *type.inputs])
    clauses.add_results(op, type.results)


def _print_call_indirect(printer: Printer, op: Operation) -> str:
    callee, *arguments = op.operands
    return f" {printer.names[callee]}({printer.format_values(arguments)}){clauses.format_attrs(op)} : {callee.type}"


OPS = (
    Op(
        "func",
        "",
        (_parse_func, _print_func),
        {
            "sym_name": STRING,
            "function_type": make_prop(FunctionType),
            "sym_visibility": VISIBILITY,
            "no_inline": FLAG,
            **_SIDE_PROPS,
        },
        check=_check_func,
        regions="n",
        pure=False,
        isolated=True,
    ),
    Op("return", YIELD_SHAPE, YIELD_SYNTAX, check=_check_return, parents="func.func", terminator=True),
    Op(
        "call",
        "arguments: any* -> results: any*",
        "$callee($arguments) $attrs : $signature",
        {"callee": SYMBOL, "no_inline": FLAG, **_SIDE_PROPS},
        check_symbols=lambda op, symbols: _check_callee(op.get_prop("callee", SymbolRef), _get_call_type(op), symbols),
        pure=False,
    ),
    Op(
        "call_indirect",
        "callee: any, arguments: any* -> results: any*",
        (_parse_call_indirect, _print_call_indirect),
        _SIDE_PROPS,
        check_types=lambda op: (
            None if op.operands[0].type == _get_call_type(op, 1) else "does not match its callee's type"
        ),
        pure=False,
    ),
    Op(
        "constant",
        "-> result: any",
        "$attrs $value : $type(result)",
        {"value": SYMBOL},
        check_symbols=lambda op, symbols: _check_callee(op.get_prop("value", SymbolRef), op.result.type, symbols),
    ),
)
