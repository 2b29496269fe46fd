"""The cf dialect."""

from fuzzer.dialects.declare import Op, clauses
from fuzzer.dialects.declare.props import STRING, make_int_array, make_optional, make_prop
from fuzzer.dialects.declare.shape import get_types
from fuzzer.ir.attributes import DenseAttr, IntArray
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer
from fuzzer.ir.types import I1, I32, IntegerType, get_vector_type

_I32S = make_int_array(I32)


def get_branch_operands(op: Operation) -> list[list[Value]]:
    """Return the operands that the branch `op` passes to each of its successors."""
    if op.name == "cf.br":
        return [op.operands]
    _, first, rest = op.get_segments()
    if op.name == "cf.cond_br":
        return [first, rest]
    groups, start = [first], 0
    for size in op.get_prop("case_operand_segments", IntArray).values:
        groups.append(rest[start : start + size])
        start += size
    return groups


def get_case_values(switch: Operation) -> list[int]:
    """Return one value for each successor after the default. Raises ValueError unless they are numbers."""
    if "case_values" not in switch.props:
        return []
    cases = switch.get_prop("case_values", DenseAttr)
    values = [int(value) for value in cases.decode_values()]
    return values * (len(switch.successors) - 1) if len(values) == 1 else values


def _parse_target(parser: Parser, op: Operation) -> list[Value]:
    op.successors.append(parser.parse_successor())
    return clauses.parse_typed_group(parser) if parser.peek("(") else []


def _format_targets(printer: Printer, op: Operation) -> list[str]:
    pairs = zip(op.successors, get_branch_operands(op), strict=True)
    return [printer.get_label(block) + clauses.format_typed_group(printer, values) for block, values in pairs]


def _check_targets(op: Operation) -> str | None:
    for block, values in zip(op.successors, get_branch_operands(op), strict=True):
        if get_types(values) != get_types(block.args):
            return "passes other types than its successor takes"
    return None


def _parse_br(parser: Parser, op: Operation) -> None:
    op.operands = _parse_target(parser, op)
    clauses.parse_attrs(parser, op)


def _parse_cond_br(parser: Parser, op: Operation) -> None:
    condition = parser.resolve_use(parser.parse_operand(), I1)
    if parser.accept_keyword("weights"):
        parser.expect("(")
        op.props["branch_weights"] = _I32S.parse(parser)
        parser.expect(")")
    parser.expect(",")
    taken = _parse_target(parser, op)
    parser.expect(",")
    clauses.set_segments(op, [condition], taken, _parse_target(parser, op))
    clauses.parse_attrs(parser, op)


def _print_cond_br(printer: Printer, op: Operation) -> str:
    return f" {', '.join([printer.names[op.operands[0]], *_format_targets(printer, op)])}{clauses.format_attrs(op)}"


def _parse_switch(parser: Parser, op: Operation) -> None:
    use = parser.parse_operand()
    parser.expect(":")
    flag = parser.resolve_use(use, parser.parse_type())
    parser.expect(",")
    parser.expect("[")
    parser.expect_keyword("default")
    parser.expect(":")
    default, values, cases = _parse_target(parser, op), [], []
    while parser.accept(","):
        values.append(parser.parse_integer())
        parser.expect(":")
        cases.append(_parse_target(parser, op))
    parser.expect("]")
    if values:
        if not isinstance(flag.type, IntegerType):
            parser.fail("the flag must be an integer", use.offset)
        op.props["case_values"] = DenseAttr.from_values(values, get_vector_type((len(values),), flag.type))
    op.props["case_operand_segments"] = IntArray(tuple(map(len, cases)), I32)
    clauses.set_segments(op, [flag], default, [value for case in cases for value in case])
    clauses.parse_attrs(parser, op)


def _print_switch(printer: Printer, op: Operation) -> str:
    flag, cases = op.operands[0], zip(["default", *get_case_values(op)], _format_targets(printer, op), strict=True)
    lines = ",\n".join([f"{printer.indent}  {value}: {target}" for value, target in cases])
    attrs = clauses.format_attrs(op, ("case_values", "case_operand_segments"))
    return f" {printer.names[flag]} : {flag.type}, [\n{lines}\n{printer.indent}]{attrs}"


def _check_switch(op: Operation) -> str | None:
    sizes, cases = op.get_prop("case_operand_segments", IntArray).values, op.props.get("case_values")
    if len(sizes) + 1 != len(op.successors) or sum(sizes) != len(op.get_segments()[2]) or min(sizes, default=0) < 0:
        return "needs one group of operands for each case"
    if isinstance(cases, DenseAttr) and (cases.type.element, cases.type.size) != (op.operands[0].type, len(sizes)):
        return "needs one value of the flag's type for each case"
    try:
        return _check_targets(op) if len(get_case_values(op)) == len(sizes) else "needs one value for each case"
    except ValueError:
        return "needs its case values to be integers"


OPS = (
    Op("assert", "condition: i1", "$condition, $msg $attrs", {"msg": STRING}, pure=False),
    Op(
        "br",
        "values: any*",
        (_parse_br, lambda printer, op: f" {_format_targets(printer, op)[0]}{clauses.format_attrs(op)}"),
        check=_check_targets,
        successors=1,
        terminator=True,
    ),
    Op(
        "cond_br",
        "condition: i1, if_true: any*, if_false: any*",
        (_parse_cond_br, _print_cond_br),
        {"branch_weights": make_optional(_I32S)},
        check=_check_targets,
        successors=2,
        terminator=True,
    ),
    Op(
        "switch",
        "flag: integer, default: any*, cases: any*",
        (_parse_switch, _print_switch),
        {"case_values": make_optional(make_prop(DenseAttr)), "case_operand_segments": _I32S},
        check=_check_switch,
        successors=None,
        terminator=True,
    ),
)
