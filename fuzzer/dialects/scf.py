"""The scf dialect."""

from fuzzer.dialects.arith import get_constant_int
from fuzzer.dialects.declare import YIELD_SHAPE, YIELD_SYNTAX, Op, check_branches, check_yields, clauses, has_terminator
from fuzzer.dialects.declare.props import ANY, FLAG, INTS, make_array, make_optional
from fuzzer.dialects.declare.shape import get_types
from fuzzer.dialects.static_dynamic_lists import MixedList, check_mixed, merge_mixed
from fuzzer.ir.attributes import UNIT, IntArray
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer
from fuzzer.ir.types import I1, INDEX, get_function_type

_FORALL_BOUNDS = ("staticLowerBound", "staticUpperBound", "staticStep")


def get_forall_bounds(op: Operation) -> tuple[MixedList, MixedList, MixedList]:
    """Return the lower bounds, upper bounds and steps of an `scf.forall`."""
    static = [op.get_prop(name, IntArray) for name in _FORALL_BOUNDS]
    lower, upper, steps = map(merge_mixed, static, op.get_segments(), strict=False)
    return lower, upper, steps


def _parse_for(parser: Parser, op: Operation) -> None:
    if parser.accept_keyword("unsigned"):
        op.props["unsignedCmp"] = UNIT
    variable = parser.parse_operand()
    parser.expect("=")
    bounds = [parser.parse_operand()]
    for keyword in ("to", "step"):
        parser.expect_keyword(keyword)
        bounds.append(parser.parse_operand())
    carried, initial = clauses.parse_iter_args(parser, op, "iter_args")
    type = parser.parse_type() if parser.accept(":") else INDEX
    op.operands = clauses.resolve_uses(parser, bounds, [type] * 3) + initial
    clauses.parse_body(parser, op, "scf.yield", [(variable, type), *carried])
    clauses.parse_attrs(parser, op)


def _print_for(printer: Printer, op: Operation) -> str:
    variable, (lower, upper, step) = op.body.args[0], [printer.names[value] for value in op.operands[:3]]
    text = " unsigned" if "unsignedCmp" in op.props else ""
    text += f" {printer.names[variable]} = {lower} to {upper} step {step}"
    text += clauses.format_iter_args(printer, op, "iter_args")
    text += "" if variable.type == INDEX else f" : {variable.type}"
    return text + clauses.format_body(printer, op.regions[0]) + clauses.format_attrs(op, ("unsignedCmp",))


def _check_for(op: Operation) -> str | None:
    if get_types(op.operands[3:]) != get_types(op.results):
        return "needs one initial value for each result, of its type"
    if get_types(op.body.args) != get_types(op.operands[2:]):
        return "needs block arguments for its induction variable and each value that it carries"
    return check_yields(op)


def _parse_if(parser: Parser, op: Operation) -> None:
    op.operands = [parser.resolve_use(parser.parse_operand(), I1)]
    clauses.parse_branches(parser, op, "scf.yield")


def _print_if(printer: Printer, op: Operation) -> str:
    return f" {printer.format_values(op.operands)}{clauses.format_branches(printer, op)}{clauses.format_attrs(op)}"


def _parse_while(parser: Parser, op: Operation) -> None:
    arguments, initial = clauses.parse_assignments(parser) if parser.peek("(") else ([], [])
    parser.expect(":")
    type = parser.parse_function_type()
    op.operands = clauses.resolve_uses(parser, initial, type.inputs)
    clauses.add_results(op, type.results)
    parser.parse_region(op, list(zip(arguments, type.inputs, strict=True)))
    parser.expect_keyword("do")
    parser.parse_region(op)
    clauses.parse_attrs(parser, op, "attributes")


def _print_while(printer: Printer, op: Operation) -> str:
    carried = f" {clauses.format_assignments(printer, op.body.args, op.operands)}" if op.operands else ""
    type = get_function_type(tuple(get_types(op.operands)), tuple(get_types(op.results)))
    regions = f"{printer.format_region(op.regions[0], False)} do {printer.format_region(op.regions[1])}"
    return f"{carried} : {type} {regions}{clauses.format_attrs(op, keyword='attributes')}"


def _check_while(op: Operation) -> str | None:
    if not has_terminator(op.regions[0], "scf.condition") or not has_terminator(op.regions[1], "scf.yield"):
        return "needs its regions to end in 'scf.condition' and 'scf.yield'"
    before, after = op.body, op.regions[1].blocks[0]
    if not get_types(op.operands) == get_types(before.args) == get_types(after.ops[-1].operands):
        return "needs one list of types for its operands, its first region's arguments and its yield"
    if not get_types(op.results) == get_types(after.args) == get_types(before.ops[-1].operands[1:]):
        return "needs one list of types for its results, its second region's arguments and its condition"
    return None


def _parse_execute_region(parser: Parser, op: Operation) -> None:
    clauses.parse_arrow(parser, op)
    if parser.accept_keyword("no_inline"):
        op.props["no_inline"] = UNIT
    parser.parse_region(op)
    clauses.parse_attrs(parser, op)


def _print_execute_region(printer: Printer, op: Operation) -> str:
    head = clauses.format_arrow(op) + (" no_inline" if "no_inline" in op.props else "")
    return f"{head} {printer.format_region(op.regions[0], False)}{clauses.format_attrs(op, ('no_inline',))}"


def _check_execute_region(op: Operation) -> str | None:
    if not op.regions[0].blocks or op.body.args:
        return "needs an entry block with no arguments"
    for last in [block.ops[-1] for block in op.regions[0].blocks if block.ops]:
        if last.name == "scf.yield" and get_types(last.operands) != get_types(op.results):
            return "yields other types than those of its results"
    return None


def _parse_index_switch(parser: Parser, op: Operation) -> None:
    op.operands = [clauses.parse_index(parser)]
    clauses.parse_attrs(parser, op)
    if parser.accept("->"):
        clauses.add_results(op, parser.parse_items(parser.parse_type))
    cases = []
    while parser.accept_keyword("case"):
        cases.append(parser.parse_integer())
        parser.parse_region(op)
    op.props["cases"] = IntArray(tuple(cases))
    parser.expect_keyword("default")
    clauses.parse_body(parser, op, "scf.yield")
    op.regions.insert(0, op.regions.pop())


def _print_index_switch(printer: Printer, op: Operation) -> str:
    text = f" {printer.format_values(op.operands)}{clauses.format_attrs(op, ('cases',))}"
    text += f" -> {', '.join(get_types(op.results))}" if op.results else ""
    for case, region in zip(op.get_prop("cases", IntArray).values, op.regions[1:], strict=True):
        text += f"\n{printer.indent}case {case} {printer.format_region(region)}"
    return f"{text}\n{printer.indent}default{clauses.format_body(printer, op.regions[0], bool(op.body.args))}"


def _check_index_switch(op: Operation) -> str | None:
    cases = op.get_prop("cases", IntArray).values
    if not len(set(cases)) == len(cases) == len(op.regions) - 1:
        return "needs one region for each case, and no case twice"
    return check_yields(op)


def _parse_parallel(parser: Parser, op: Operation) -> None:
    variables, bounds = parser.parse_list("()", parser.parse_operand), []
    for separator in ("=", "to", "step"):
        parser.expect(separator)
        bounds.append(parser.parse_list("()", lambda: clauses.parse_index(parser)))
    initial = parser.parse_list("()", parser.parse_operand) if parser.accept_keyword("init") else []
    clauses.parse_arrow(parser, op)
    clauses.set_segments(op, *bounds, clauses.resolve_uses(parser, initial, get_types(op.results)))
    clauses.parse_body(parser, op, "scf.reduce", [(variable, INDEX) for variable in variables])
    clauses.parse_attrs(parser, op)


def _print_parallel(printer: Printer, op: Operation) -> str:
    lower, upper, steps, initial = map(printer.format_values, op.get_segments())
    text = f" ({printer.format_values(op.body.args)}) = ({lower}) to ({upper}) step ({steps})"
    text += f" init ({initial})" if initial else ""
    return text + clauses.format_arrow(op) + clauses.format_body(printer, op.regions[0]) + clauses.format_attrs(op)


def _check_parallel(op: Operation) -> str | None:
    lower, upper, steps, initial = op.get_segments()
    if not steps or not get_types(op.body.args) == get_types(lower) == get_types(upper) == get_types(steps):
        return "needs at least one induction variable, each with two bounds and a step"
    if any(step is not None and step <= 0 for step in map(get_constant_int, steps)):
        return "needs a constant step to be positive"
    return check_yields(op) if len(initial) == len(op.results) else "needs one initial value for each result"


def _parse_reduce(parser: Parser, op: Operation) -> None:
    if parser.peek("("):
        op.operands = clauses.parse_typed_group(parser)
        parser.parse_items(lambda: parser.parse_region(op))
    clauses.parse_attrs(parser, op)


def _print_reduce(printer: Printer, op: Operation) -> str | None:
    if not op.operands:
        return None if op.attrs else ""  # MLIR would parse the attributes as a region.
    regions = ", ".join(map(printer.format_region, op.regions))
    return f"{clauses.format_typed_group(printer, op.operands)} {regions}{clauses.format_attrs(op)}"


def _check_reduce(op: Operation) -> str | None:
    if len(op.regions) != len(op.operands):
        return "needs one region for each operand"
    for value, region in zip(op.operands, op.regions, strict=True):
        block = region.blocks[0]
        if get_types(block.args + block.ops[-1].operands) != [value.type] * 3:
            return "needs each region to combine two values of its operand's type"
    return None


def _parse_forall(parser: Parser, op: Operation) -> None:
    variables = parser.parse_list("()", parser.parse_operand)
    bounds: list[tuple[IntArray, list[Value]]] = []
    if parser.accept_keyword("in"):
        upper = clauses.parse_mixed(parser, "()")
        bounds = [(IntArray((0,) * len(variables)), []), upper, (IntArray((1,) * len(variables)), [])]
    else:
        for separator in ("=", "to", "step"):
            parser.expect(separator)
            bounds.append(clauses.parse_mixed(parser, "()"))
    op.props.update(zip(_FORALL_BOUNDS, [static for static, _ in bounds], strict=True))
    shared, initial = clauses.parse_iter_args(parser, op, "shared_outs")
    clauses.set_segments(op, *[dynamic for _, dynamic in bounds], initial)
    clauses.parse_body(parser, op, "scf.forall.in_parallel", [*[(variable, INDEX) for variable in variables], *shared])
    clauses.parse_attrs(parser, op)


def _print_forall(printer: Printer, op: Operation) -> str:
    bounds = get_forall_bounds(op)
    lower, upper, steps = [clauses.format_mixed(printer, items) for items in bounds]
    normalized = set(bounds[0]) <= {0} and set(bounds[2]) <= {1}
    text = f" ({printer.format_values(op.body.args[: len(bounds[0])])})"
    text += f" in ({upper})" if normalized else f" = ({lower}) to ({upper}) step ({steps})"
    text += clauses.format_iter_args(printer, op, "shared_outs") + clauses.format_body(printer, op.regions[0])
    return text + clauses.format_attrs(op, _FORALL_BOUNDS)


def _check_forall(op: Operation) -> str | None:
    *dynamic, shared = op.get_segments()
    rank, *others = {len(op.get_prop(name, IntArray).values) for name in _FORALL_BOUNDS}
    if others or get_types(op.body.args) != [INDEX] * rank + get_types(shared):
        return "needs block arguments for its induction variables and its shared outputs"
    if get_types(shared) != get_types(op.results):
        return "needs one shared output for each result, of its type"
    return check_mixed(op, _FORALL_BOUNDS, dynamic)


def _parse_in_parallel(parser: Parser, op: Operation) -> None:
    region = parser.parse_region(op)
    if not region.blocks:
        region.append(Block())
    clauses.parse_attrs(parser, op)


def _check_in_parallel(op: Operation) -> str | None:
    shared = op.parent.args if op.parent else []
    for child in op.body.ops:
        if child.name == "tensor.parallel_insert_slice" and not any(value in shared for value in child.operands[1:2]):
            return "may only insert into a shared output"
    return None


OPS = (
    Op(
        "for",
        "lower: int, upper: same(lower), step: same(lower), initial: any* -> results: any*",
        (_parse_for, _print_for),
        {"unsignedCmp": FLAG},
        check=_check_for,
        regions="1",
        ends="scf.yield",
        loop=True,
        transparent=True,
    ),
    Op(
        "if",
        "condition: i1 -> results: any*",
        (_parse_if, _print_if),
        check=check_branches,
        regions="1?",
        ends="scf.yield",
        transparent=True,
    ),
    Op(
        "while",
        "initial: any* -> results: any*",
        (_parse_while, _print_while),
        check=_check_while,
        regions="11",
        loop=True,
        transparent=True,
    ),
    Op(
        "condition",
        "condition: i1, values: any*",
        "($condition) $attrs{ $values : $type(values)}",
        parents="scf.while",
        terminator=True,
    ),
    Op(
        "yield",
        YIELD_SHAPE,
        YIELD_SYNTAX,
        parents="scf.for scf.if scf.while scf.execute_region scf.index_switch",
        terminator=True,
    ),
    Op(
        "execute_region",
        "-> results: any*",
        (_parse_execute_region, _print_execute_region),
        {"no_inline": FLAG},
        check=_check_execute_region,
        regions="n",
        transparent=True,
    ),
    Op(
        "index_switch",
        "flag: index -> results: any*",
        (_parse_index_switch, _print_index_switch),
        {"cases": INTS},
        check=_check_index_switch,
        regions="1*",
        ends="scf.yield",
        transparent=True,
    ),
    Op(
        "parallel",
        "lower: index*, upper: index*, steps: index*, initial: any* -> results: any*",
        (_parse_parallel, _print_parallel),
        check=_check_parallel,
        regions="1",
        ends="scf.reduce",
        loop=True,
        transparent=True,
    ),
    Op(
        "reduce",
        YIELD_SHAPE,
        (_parse_reduce, _print_reduce),
        check=_check_reduce,
        regions="*",
        ends="scf.reduce.return",
        parents="scf.parallel",
        terminator=True,
    ),
    Op("reduce.return", "value: any", "$value $attrs : $type(value)", parents="scf.reduce", terminator=True),
    Op(
        "forall",
        "lower: index*, upper: index*, steps: index*, shared: tensor* -> results: any*",
        (_parse_forall, _print_forall),
        {**dict.fromkeys(_FORALL_BOUNDS, INTS), "mapping": make_optional(make_array(ANY))},
        check=_check_forall,
        regions="1",
        ends="scf.forall.in_parallel",
        loop=True,
        transparent=True,
    ),
    Op(
        "forall.in_parallel",
        "",
        (
            _parse_in_parallel,
            lambda printer, op: (
                f" {printer.format_region(op.regions[0], bool(op.body.args))}{clauses.format_attrs(op)}"
            ),
        ),
        check=_check_in_parallel,
        regions="1",
        parents="scf.forall",
        terminator=True,
        graph=True,
    ),
)
