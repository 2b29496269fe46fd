"""Clauses of custom syntax that many ops share. Most `format_x` results include their leading space."""

from collections.abc import Container, Sequence

from fuzzer.dialects.declare.shape import SEGMENTS, get_types
from fuzzer.ir.attributes import IntArray, format_dict
from fuzzer.ir.core import Block, Operation, Region, Value
from fuzzer.ir.parser import Parser, Use
from fuzzer.ir.printer import Printer
from fuzzer.ir.types import DYNAMIC, I32, INDEX, Type, format_result_types


def resolve_uses(parser: Parser, uses: Sequence[Use], types: Sequence[Type]) -> list[Value]:
    if len(uses) != len(types):
        parser.fail(f"there are {len(uses)} values and {len(types)} types", uses[0].offset if uses else None)
    return list(map(parser.resolve_use, uses, types, strict=False))


def set_segments(op: Operation, *groups: Sequence[Value]) -> None:
    op.operands = [value for group in groups for value in group]
    op.props[SEGMENTS] = IntArray(tuple(map(len, groups)), I32)


def add_results(op: Operation, types: Sequence[Type]) -> None:
    op.results = [Value(type, op) for type in types]


def parse_index(parser: Parser) -> Value:
    return parser.resolve_use(parser.parse_operand(), INDEX)


def parse_attrs(parser: Parser, op: Operation, keyword: str = "") -> None:
    if parser.accept_keyword(keyword) if keyword else parser.peek("{") and not parser.peek("{-#"):
        op.attrs.update(parser.parse_dictionary())


def format_attrs(op: Operation, elided: Container[str] = (), keyword: str = "") -> str:
    """Format the attributes, and the properties that are not in `elided`."""
    entries = {name: value for name, value in (op.props | op.attrs).items() if name not in elided and name != SEGMENTS}
    return f" {keyword}{' ' if keyword else ''}{format_dict(entries)}" if entries else ""


def parse_typed_values(parser: Parser) -> list[Value]:
    """Parse an optional `%a, %b : i32, f32`."""
    if not parser.peek("%"):
        return []
    uses = parser.parse_items(parser.parse_operand)
    parser.expect(":")
    return resolve_uses(parser, uses, parser.parse_items(parser.parse_type))


def parse_typed_group(parser: Parser) -> list[Value]:
    """Parse `(%a, %b : i32, f32)`."""
    parser.expect("(")
    values = parse_typed_values(parser)
    parser.expect(")")
    return values


def format_typed_group(printer: Printer, values: Sequence[Value]) -> str:
    return f"({printer.format_values(values)} : {', '.join(get_types(values))})" if values else ""


def parse_arrow(parser: Parser, op: Operation) -> None:
    if parser.accept("->"):
        add_results(op, parser.parse_result_types())


def format_arrow(op: Operation) -> str:
    return f" -> {format_result_types(get_types(op.results))}" if op.results else ""


def parse_assignments(parser: Parser) -> tuple[list[Use], list[Use]]:
    """Parse `(%argument = %initial, ...)` and return the arguments and the initial values."""

    def parse_pair() -> tuple[Use, Use]:
        argument = parser.parse_operand()
        parser.expect("=")
        return argument, parser.parse_operand()

    pairs = parser.parse_list("()", parse_pair)
    return [argument for argument, _ in pairs], [initial for _, initial in pairs]


def format_assignments(printer: Printer, arguments: Sequence[Value], initial: Sequence[Value]) -> str:
    pairs = [f"{printer.names[a]} = {printer.names[b]}" for a, b in zip(arguments, initial, strict=True)]
    return f"({', '.join(pairs)})"


def parse_iter_args(parser: Parser, op: Operation, keyword: str) -> tuple[list[tuple[Use, Type]], list[Value]]:
    """Parse an optional `keyword(%argument = %initial) -> (type)` and set the results of `op`."""
    if not parser.accept_keyword(keyword):
        return [], []
    arguments, uses = parse_assignments(parser)
    parse_arrow(parser, op)
    initial = resolve_uses(parser, uses, get_types(op.results))
    return list(zip(arguments, get_types(initial), strict=True)), initial


def format_iter_args(printer: Printer, op: Operation, keyword: str) -> str:
    if not op.results:
        return ""
    pairs = format_assignments(printer, op.body.args[-len(op.results) :], op.operands[-len(op.results) :])
    return f" {keyword}{pairs} -> ({', '.join(get_types(op.results))})"


def parse_mixed(parser: Parser, brackets: str = "[]") -> tuple[IntArray, list[Value]]:
    """Parse `[%a, 4]` and return the static array and the values of its dynamic entries."""
    items = parser.parse_list(brackets, lambda: parse_index(parser) if parser.peek("%") else parser.parse_integer())
    static = IntArray(tuple([item if isinstance(item, int) else DYNAMIC for item in items]))
    return static, [item for item in items if isinstance(item, Value)]


def format_mixed(printer: Printer, items: Sequence[int | Value]) -> str:
    """Format `items` without the enclosing brackets."""
    return ", ".join([str(item) if isinstance(item, int) else printer.names[item] for item in items])


def parse_body(parser: Parser, op: Operation, terminator: str, arguments: Sequence[tuple[Use, Type]] = ()) -> None:
    """Parse a region, and append `terminator` if the text omits it."""
    region = parser.parse_region(op, arguments)
    block = region.blocks[-1] if region.blocks else region.append(Block())
    if block.ops:
        last = parser.get_schema(block.ops[-1].name)
        if last is not None and last.terminator:
            return
    terminator_op = block.append(Operation(terminator))
    terminator_op.offset = parser.pos
    if terminator == "scf.forall.in_parallel":
        terminator_op.add_region(Region([Block()]))


def format_body(printer: Printer, region: Region, entry_label: bool = False) -> str:
    ops = region.blocks[0].ops
    last = ops[-1]
    is_explicit = last.operands or last.attrs or last.location or (last.regions and len(last.walk()) > 1)
    # MLIR would treat a final unregistered op as the terminator.
    after_unknown = len(ops) > 1 and printer.get_schema is not None and printer.get_schema(ops[-2].name) is None
    return " " + printer.format_region(region, entry_label, terminators=bool(is_explicit or after_unknown))


def parse_branches(parser: Parser, op: Operation, terminator: str) -> None:
    """Parse everything after the condition of an `if`."""
    parse_arrow(parser, op)
    parse_body(parser, op, terminator)
    if parser.accept_keyword("else"):
        parse_body(parser, op, terminator)
    else:
        op.add_region(Region())
    parse_attrs(parser, op)


def format_branches(printer: Printer, op: Operation) -> str:
    text = format_arrow(op) + format_body(printer, op.regions[0])
    return f"{text} else{format_body(printer, op.regions[1])}" if op.regions[1].blocks else text
