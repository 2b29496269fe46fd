"""The linalg dialect."""

import re
from dataclasses import replace

from fuzzer.dialects import linalg_pack
from fuzzer.dialects.declare import YIELD_SHAPE, Op, SyntaxFunctions, clauses
from fuzzer.dialects.declare.props import (
    INTS,
    MAP,
    STRING,
    Prop,
    get_integers,
    make_array,
    make_dialect_enum,
    make_int,
    make_optional,
)
from fuzzer.dialects.declare.shape import is_kind, require_shaped
from fuzzer.dialects.linalg_named import NAMED_OPS, build_implied_block
from fuzzer.dialects.linalg_structure import (
    MEMOIZED_MAPS,
    UNSEGMENTED,
    check_structure,
    get_block_types,
    get_default_maps,
    get_indexing_maps,
    split_operands,
)
from fuzzer.dialects.shaped import check_compatible, check_permutation, format_iterator_dict, parse_iterator_dict
from fuzzer.ir.attributes import ArrayAttr, DenseAttr, IntAttr, format_dict
from fuzzer.ir.core import Block, Operation, Region
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer
from fuzzer.ir.scanner import WORD
from fuzzer.ir.schema import Check
from fuzzer.ir.types import I64

_OPS_WITH_MAPS = ("matmul", "batch_matmul", "batch_reduce_matmul", "contract", "elementwise")
_LIST_PROPS = {"linalg.reduce": "dimensions", "linalg.broadcast": "dimensions", "linalg.transpose": "permutation"}
_MAPS = make_array(MAP)
_KIND = make_dialect_enum("#linalg.elementwise_kind", r"\w+")
_INTEGERS = re.compile(r"\[?-?\d{1,18}(?:\s*,\s*-?\d{1,18})*\]?")
_FACTORS = Prop(
    lambda value: isinstance(value, DenseAttr) and value.type.element == I64 and bool(_INTEGERS.fullmatch(value.body))
)


def build_region(op: Operation) -> None:
    """Add the region that MLIR builds for a named op, a transpose or a broadcast. Raises ValueError if none exists."""
    op.add_region(Region([_infer_block(op)]))


def _infer_block(op: Operation) -> Block:
    name = op.name.removeprefix("linalg.")
    if not op.operands:
        raise ValueError("it has no operands")
    if name == "elementwise":
        body = str(op.props.get("kind")).partition("<")[2].rstrip(">").removesuffix("_signed")
    else:
        body = NAMED_OPS[name].body if name in NAMED_OPS else "contract" if name == "contract" else "copy"
    return build_implied_block(body, get_block_types(op), "cast_unsigned" in str(op.props.get("cast")))


def _get_block_key(block: Block) -> list[object]:
    """Return a key that is equal for blocks that have the same ops and use only their own values."""
    indices = {value: index for index, value in enumerate(block.args)}
    key: list[object] = []
    for op in block.ops:
        props = {name: attribute for name, attribute in op.props.items() if not str(attribute).endswith("<none>")}
        key.append((op.name, [indices.get(value) for value in op.operands], props, op.attrs))
        for value in op.results:
            indices[value] = len(indices)
            key.append(value.type)
    return key


def _has_implied_region(op: Operation) -> bool:
    try:
        return _get_block_key(op.body) == _get_block_key(_infer_block(op))
    except ValueError:
        return False


def _add_implied_region(parser: Parser, op: Operation) -> None:
    try:
        build_region(op)
    except ValueError as error:
        parser.fail(f"the region of '{op.name}' cannot be built: {error}", op.offset)


def _parse_operands(parser: Parser, op: Operation) -> None:
    inputs, outputs = [
        clauses.parse_typed_group(parser) if parser.accept_keyword(word) else [] for word in ("ins", "outs")
    ]
    if op.name not in UNSEGMENTED:
        clauses.set_segments(op, inputs, outputs)
    else:
        op.operands = inputs + outputs
        clauses.add_results(op, [value.type for value in outputs if is_kind(value.type, "tensor")])


def _format_operands(printer: Printer, op: Operation) -> str:
    groups = zip(("ins", "outs"), split_operands(op), strict=True)
    return "".join([f" {word}{clauses.format_typed_group(printer, values)}" for word, values in groups if values])


def _parse_generic(parser: Parser, op: Operation) -> None:
    op.attrs = parse_iterator_dict(parser, "linalg")
    _parse_operands(parser, op)
    if parser.accept_keyword("attrs"):
        parser.expect("=")
        clauses.parse_attrs(parser, op)
    parser.parse_region(op)
    clauses.parse_arrow(parser, op)


def _print_generic(printer: Printer, op: Operation) -> str:
    attrs = f" attrs = {format_dict(op.attrs)}" if op.attrs else ""
    head = f" {format_iterator_dict(op)}{_format_operands(printer, op)}{attrs}"
    return f"{head} {printer.format_region(op.regions[0])}{clauses.format_arrow(op)}"


def _parse_named(parser: Parser, op: Operation) -> None:
    for name in ("kind", "indexing_maps"):
        if parser.accept_keyword(name):
            parser.expect("=")
            op.props[name] = parser.parse_attribute()
    if parser.accept("<"):
        op.props.update(parser.parse_dictionary())
        parser.expect(">")
    clauses.parse_attrs(parser, op)
    _parse_operands(parser, op)
    clauses.parse_attrs(parser, op)
    clauses.parse_arrow(parser, op)
    if "cast" in op.attrs:
        op.props["cast"] = op.attrs.pop("cast")
    _add_implied_region(parser, op)
    if op.name.removeprefix("linalg.") in _OPS_WITH_MAPS and "indexing_maps" not in op.props:
        op.props["indexing_maps"] = ArrayAttr(get_default_maps(op))


def _print_named(printer: Printer, op: Operation) -> str | None:
    has_default_maps = op.name != "linalg.contract" and get_indexing_maps(op) == get_default_maps(op)
    if not _has_implied_region(op) or not (has_default_maps or "indexing_maps" in op.props):
        return None
    text = f" kind={op.props['kind']}" if "kind" in op.props else ""
    text += "" if has_default_maps else f" indexing_maps = {op.props['indexing_maps']}"
    attrs = clauses.format_attrs(op, ("kind", "indexing_maps", MEMOIZED_MAPS))
    return text + attrs + _format_operands(printer, op) + clauses.format_arrow(op)


def _check_named(op: Operation) -> str | None:
    spec = NAMED_OPS.get(op.name.removeprefix("linalg."))
    inputs, outputs = split_operands(op)
    if len(outputs) != 1 or (spec and len(inputs) != spec.input_count):
        return "has the wrong number of inputs or outputs"
    return check_structure(op)


def _parse_unsegmented(parser: Parser, op: Operation) -> None:
    """Parse `map`, `reduce`, `transpose` or `broadcast`."""
    payload = None
    if parser.accept("{"):
        payload = Operation(parser.expect_token(WORD, "an operation"))
        clauses.parse_attrs(parser, payload)
        parser.expect("}")
    _parse_operands(parser, op)
    if op.name in _LIST_PROPS:
        parser.expect_keyword(_LIST_PROPS[op.name])
        parser.expect("=")
        op.props[_LIST_PROPS[op.name]] = INTS.parse(parser)
    clauses.parse_attrs(parser, op)
    if payload and op.operands:
        block = op.add_region(Region([Block(get_block_types(op))])).blocks[0]
        *inputs, output = block.args
        payload.operands = inputs if op.name == "linalg.map" else [output, *inputs]
        parser.move_inherent_attrs(block.append(payload))
        block.append(Operation("linalg.yield", [payload.add_result(output.type)]))
    elif op.name in ("linalg.map", "linalg.reduce"):
        parser.parse_region(op, parser.parse_arguments())
    else:
        _add_implied_region(parser, op)


def _print_unsegmented(printer: Printer, op: Operation) -> str | None:
    text = _format_operands(printer, op)
    if op.name in _LIST_PROPS:
        text += f" {_LIST_PROPS[op.name]} = {INTS.format(op.props[_LIST_PROPS[op.name]])}"
    text += clauses.format_attrs(op, op.props)
    if op.name in ("linalg.map", "linalg.reduce"):
        return f"{text} ({printer.format_arguments(op.body.args)}) {printer.format_region(op.regions[0], False)}"
    return text if _has_implied_region(op) else None


def _check_dimensions(op: Operation) -> str | None:
    dims, rank = get_integers(op.props["dimensions"]), max(require_shaped(value).rank for value in op.operands)
    if len(op.operands) % 2 or not set(dims) <= set(range(rank)):
        return "needs an output for each input, and dimensions within their rank"
    return check_structure(op)


def _check_index(op: Operation) -> str | None:
    parent = op.parent_op
    if parent is None or not parent.name.startswith("linalg."):
        return "must stand directly in a structured op"
    kinds = parent.props.get("iterator_types")
    if isinstance(kinds, ArrayAttr) and op.get_prop("dim", IntAttr).value >= len(kinds.items):
        return "names a loop that its op does not have"
    return None


def _declare_structured(
    names: str,
    props: dict[str, Prop],
    shape: str = "inputs: any*, outputs: tensor|memref|vector* -> results: tensor*",
    syntax: SyntaxFunctions = (_parse_named, _print_named),
    check: Check = _check_named,
) -> Op:
    op = Op(names, shape, syntax, props, check=check, regions="1", ends="linalg.yield", pure=False)
    is_implied = names not in ("generic", "map", "reduce")
    return replace(op, pure_on_tensors=True, transparent=names == "generic", implied_region=is_implied)


_UNSEGMENTED_SYNTAX = (_parse_unsegmented, _print_unsegmented)
_ONE_TO_ONE = "input: tensor|memref, output: tensor|memref -> results: tensor*"
_VARIADIC = "first: tensor|memref, others: tensor|memref* -> results: tensor*"
_CAST = {"cast": make_optional(make_dialect_enum("#linalg.type_fn", "cast_signed cast_unsigned"))}
_STRIDED = [name for name, spec in NAMED_OPS.items() if "W" in spec.loops and "n" in spec.loops]

OPS = (
    *linalg_pack.OPS,
    _declare_structured(
        "generic",
        {
            "indexing_maps": _MAPS,
            "iterator_types": make_array(make_dialect_enum("#linalg.iterator_type", "parallel reduction")),
            "doc": make_optional(STRING),
            "library_call": make_optional(STRING),
        },
        syntax=(_parse_generic, _print_generic),
        check=check_structure,
    ),
    _declare_structured(" ".join([name for name in NAMED_OPS if name not in (*_STRIDED, *_OPS_WITH_MAPS, "copy")]), {}),
    _declare_structured(" ".join(_STRIDED), dict.fromkeys(("strides", "dilations"), make_optional(_FACTORS))),
    _declare_structured("copy", _CAST),
    _declare_structured("matmul batch_matmul batch_reduce_matmul", {"indexing_maps": make_optional(_MAPS), **_CAST}),
    _declare_structured("contract", {"indexing_maps": _MAPS, **_CAST}),
    _declare_structured("elementwise", {"kind": _KIND, "indexing_maps": make_optional(_MAPS)}),
    _declare_structured("map", {}, _VARIADIC, _UNSEGMENTED_SYNTAX, check_structure),
    _declare_structured("reduce", {"dimensions": INTS}, _VARIADIC, _UNSEGMENTED_SYNTAX, _check_dimensions),
    _declare_structured("broadcast", {"dimensions": INTS}, _ONE_TO_ONE, _UNSEGMENTED_SYNTAX, _check_dimensions),
    _declare_structured(
        "transpose",
        {"permutation": INTS},
        _ONE_TO_ONE,
        _UNSEGMENTED_SYNTAX,
        lambda op: check_permutation(get_integers(op.props["permutation"]), *op.operands) or check_structure(op),
    ),
    Op("yield", YIELD_SHAPE, "{ $values} $attrs{ : $type(values)}", terminator=True),
    Op(
        "index",
        "-> result: index",
        "$dim $attrs : $type(result)",
        {"dim": make_int(I64, lambda dim: dim >= 0)},
        check=_check_index,
    ),
    Op(
        "softmax",
        "input: tensor|memref, output: tensor|memref -> results: tensor*",
        "$attrs dimension($dimension) ins($input : $type(input)) outs($output : $type(output)){ -> $type(results)}",
        {"dimension": make_int(I64)},
        lambda op: check_compatible(*op.operands),
        pure=False,
        pure_on_tensors=True,
    ),
)
