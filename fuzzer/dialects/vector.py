"""The vector dialect."""

from fuzzer.dialects import shaped, vector_memory, vector_reductions
from fuzzer.dialects.arith import make_elementwise
from fuzzer.dialects.declare import YIELD_SHAPE, YIELD_SYNTAX, Op, check_yields, clauses
from fuzzer.dialects.declare.props import INT_LIST, INTS, STRING, get_integers, make_dialect_enum, make_optional
from fuzzer.dialects.declare.shape import get_types, require_shaped
from fuzzer.dialects.shaped import get_vector_shape, parse_vector_type
from fuzzer.dialects.static_dynamic_lists import check_mixed, get_static_values
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer
from fuzzer.ir.types import Shape, ShapedType

_PUNCTUATION = make_dialect_enum("#vector.punctuation", "no_punctuation newline comma open close")
_POISON_INDEX = -1


def _check_broadcast(op: Operation) -> str | None:
    source, result = get_vector_shape(op.operands[0]), get_vector_shape(op.result)
    if len(source) > len(result) or any(a not in (1, b) for a, b in zip(source[::-1], result[::-1], strict=False)):
        return "can only add leading dimensions, and stretch those of extent 1"
    return shaped.check_elements(op.operands[0], op.result)


def _check_shape_cast(op: Operation) -> str | None:
    if require_shaped(op.operands[0]).size != require_shaped(op.result).size:
        return "cannot change the number of elements"
    return shaped.check_elements(op.operands[0], op.result)


def _check_bitcast(op: Operation) -> str | None:
    sides = [require_shaped(op.operands[0]), require_shaped(op.result)]
    bits = {(type.shape[:-1], ((type.shape or (1,))[-1] or 0) * getattr(type.element, "width", 0)) for type in sides}
    return None if len(bits) == 1 else "needs the same leading extents, and as many bits in the last"


def _check_position(op: Operation, vector: Value, subvector: Value, dynamic: list[Value]) -> str | None:
    position, shape = get_static_values(op, "static_position"), get_vector_shape(vector)
    expected, actual = shape[len(position) :], get_vector_shape(subvector)
    # For `vector.insert`, MLIR checks only the rank of the inserted value.
    if len(position) + len(actual) != len(shape) or (actual != expected and op.name == "vector.extract"):
        return "needs its position and its part's shape to make up the whole vector's"
    if any(not _POISON_INDEX <= (index or 0) < (extent or 0) for index, extent in zip(position, shape, strict=False)):
        return "has a position that is out of bounds"
    return check_mixed(op, ["static_position"], [dynamic], allow_extra=True) or shaped.check_elements(vector, subvector)


def _check_strided_slice(op: Operation, shape: Shape, sizes: Shape) -> str | None:
    offsets = get_integers(op.props["offsets"])
    if set(get_integers(op.props["strides"])) - {1} or not len(offsets) == len(sizes) <= len(shape):
        return "needs unit strides, and an offset for each size"
    ranges = zip(offsets, sizes, shape, strict=False)
    if any(not 0 <= start <= (extent or 0) - (size or 0) for start, size, extent in ranges):
        return "takes a slice that is out of bounds"
    return shaped.check_elements(*op.operands, op.result)


def _check_extract_slice(op: Operation) -> str | None:
    shape, sizes = get_vector_shape(op.operands[0]), get_integers(op.props["sizes"])
    if get_vector_shape(op.result) != sizes + shape[len(sizes) :]:
        return "has sizes that do not give its result's shape"
    return _check_strided_slice(op, shape, sizes)


def _check_insert_slice(op: Operation) -> str | None:
    slice_shape, shape = map(get_vector_shape, op.operands)
    return _check_strided_slice(op, shape, (1,) * (len(shape) - len(slice_shape)) + slice_shape)


def _check_constant_mask(op: Operation) -> str | None:
    sizes, shape = get_integers(op.props["mask_dim_sizes"]), get_vector_shape(op.result) or (1,)
    if len(sizes) != len(shape) or any(not 0 <= n <= (extent or 0) for n, extent in zip(sizes, shape, strict=True)):
        return "needs a size within each extent"
    return "needs all of its sizes to be zero if one is" if any(sizes) and not all(sizes) else None


def _infer_shuffle_type(op: Operation) -> ShapedType:
    source = require_shaped(op.operands[0])
    return source.with_shape((len(get_integers(op.props["mask"])), *source.shape[1:]))


def _parse_shuffle(parser: Parser, op: Operation) -> None:
    uses = parser.parse_items(parser.parse_operand)
    op.props["mask"] = INTS.parse(parser)
    clauses.parse_attrs(parser, op)
    parser.expect(":")
    op.operands = clauses.resolve_uses(parser, uses, parser.parse_items(lambda: parse_vector_type(parser)))
    op.add_result(_infer_shuffle_type(op))


def _print_shuffle(printer: Printer, op: Operation) -> str:
    mask = INTS.format(op.props["mask"]) + clauses.format_attrs(op, op.props)
    return f" {printer.format_values(op.operands)} {mask} : {', '.join(get_types(op.operands))}"


def _check_shuffle(op: Operation) -> str | None:
    first, second = map(get_vector_shape, op.operands)
    rows = sum([(shape or (1,))[0] or 0 for shape in (first, second)])
    if op.result.type != _infer_shuffle_type(op) or (len(first), first[1:]) != (len(second), second[1:]):
        return "needs a row of its result for each entry of its mask, and rows of one shape"
    if any(not _POISON_INDEX <= row < rows for row in get_integers(op.props["mask"])):
        return "has a mask entry that is out of bounds"
    return shaped.check_elements(*op.operands)


def _check_interleave(half: Value, full: Value) -> str | None:
    type = require_shaped(half)
    *leading, last = type.shape or (1,)
    doubled = type.with_shape((*leading, 2 * (last or 0)))
    return None if full.type == doubled else "needs one last extent to be twice the other"


def _parse_to_elements(parser: Parser, op: Operation) -> None:
    use = parser.parse_operand()
    clauses.parse_attrs(parser, op)
    parser.expect(":")
    type = parse_vector_type(parser)
    if (type.size or 0) > len(parser.text):  # Bounds memory: the text is too short to use that many results.
        parser.fail(f"{type} has too many elements to take apart", use.offset)
    op.operands = [parser.resolve_use(use, type)]
    clauses.add_results(op, [type.element] * (type.size or 0))


def _parse_mask(parser: Parser, op: Operation) -> None:
    uses = parser.parse_items(parser.parse_operand)
    region = parser.parse_region(op)
    block = region.blocks[0] if region.blocks else region.append(Block())
    if not block.ops or block.ops[-1].name != "vector.yield":
        block.append(Operation("vector.yield", block.ops[0].results if block.ops else ()))
    clauses.parse_attrs(parser, op)
    parser.expect(":")
    mask = parser.parse_type()
    clauses.parse_arrow(parser, op)
    op.operands = clauses.resolve_uses(parser, uses, [mask, *get_types(op.results)][: len(uses)])


def _print_mask(printer: Printer, op: Operation) -> str | None:
    if get_types(op.operands[1:]) not in ([], get_types(op.results)):
        return None
    body = printer.format_region(op.regions[0], terminators=len(op.body.ops) == 1 or bool(op.body.ops[-1].attrs))
    types = op.operands[0].type + clauses.format_arrow(op)
    return f" {printer.format_values(op.operands)} {body}{clauses.format_attrs(op)} : {types}"


def _check_mask(op: Operation) -> str | None:
    *masked, last = op.body.ops
    if op.body.args or len(masked) > 1 or (masked and masked[0].results != last.operands):
        return "needs its region to hold at most one op, and yield that op's results"
    return check_yields(op)


def _parse_print(parser: Parser, op: Operation) -> None:
    op.operands = clauses.parse_typed_values(parser)
    while parser.peek_keyword("str") or parser.peek_keyword("punctuation"):
        if parser.accept_keyword("str"):
            op.props["stringLiteral"] = parser.parse_string()
        else:
            parser.expect_keyword("punctuation")
            op.props["punctuation"] = _PUNCTUATION.parse(parser)
    clauses.parse_attrs(parser, op)


def _print_print(printer: Printer, op: Operation) -> str:
    text = "".join([f" {printer.names[value]} : {value.type}" for value in op.operands])
    text += f" str {op.props['stringLiteral']}" if "stringLiteral" in op.props else ""
    punctuation = _PUNCTUATION.format(op.props["punctuation"]) if "punctuation" in op.props else "<newline>"
    if punctuation != "<newline>" or not text:  # Otherwise the next line's result would parse as its operand.
        text += f" punctuation {punctuation}"
    return text + clauses.format_attrs(op, op.props)


def _check_print(op: Operation) -> str | None:
    return "cannot print both a value and a string" if op.operands and "stringLiteral" in op.props else None


_UNARY = "source: vector -> result: vector"

OPS = (
    *vector_memory.OPS,
    *vector_reductions.OPS,
    Op(
        "broadcast",
        "source: any -> result: vector",
        "$source" + shaped.CAST_TYPES,
        check_types=_check_broadcast,
        speculatable=True,
    ),
    Op("shape_cast", _UNARY, "$source" + shaped.CAST_TYPES, check_types=_check_shape_cast),
    Op("bitcast", _UNARY, "$source" + shaped.CAST_TYPES, check_types=_check_bitcast),
    Op(
        "extract",
        "source: vector, position: index* -> result: any",
        "$source$mixed(position, static_position) $attrs : $type(result) from $type(source)",
        {"static_position": INTS},
        check=lambda op: _check_position(op, op.operands[0], op.result, op.operands[1:]),
    ),
    Op(
        "insert",
        "source: any, dest: same(result), position: index* -> result: vector",
        "$source, $dest $mixed(position, static_position)" + shaped.INTO_TYPES,
        {"static_position": INTS},
        check=lambda op: _check_position(op, op.result, op.operands[0], op.operands[2:]),
    ),
    Op(
        "extract_strided_slice",
        _UNARY,
        "$source" + shaped.CAST_TYPES,
        dict.fromkeys(("offsets", "sizes", "strides"), INT_LIST),
        check=_check_extract_slice,
    ),
    Op(
        "insert_strided_slice",
        "source: vector, dest: same(result) -> result: vector",
        "$source, $dest" + shaped.INTO_TYPES,
        dict.fromkeys(("offsets", "strides"), INT_LIST),
        check=_check_insert_slice,
    ),
    Op(
        "from_elements",
        "elements: element(result)* -> result: vector",
        "$elements $attrs : $type(result)",
        check_types=lambda op: shaped.check_element_count(op.result, op.operands),
    ),
    Op(
        "to_elements",
        "source: vector -> elements: element(source)*",
        (
            _parse_to_elements,
            lambda printer, op: (
                f" {printer.format_values(op.operands)}{clauses.format_attrs(op)} : {op.operands[0].type}"
            ),
        ),
        check_types=lambda op: shaped.check_element_count(op.operands[0], op.results),
    ),
    Op(
        "transpose",
        _UNARY,
        "$source, $permutation" + shaped.CAST_TYPES,
        {"permutation": INTS},
        check=lambda op: shaped.check_permutation(get_integers(op.props["permutation"]), op.operands[0], op.result),
    ),
    Op(
        "shuffle",
        "a: vector, b: vector -> result: vector",
        (_parse_shuffle, _print_shuffle),
        {"mask": INTS},
        check=_check_shuffle,
    ),
    Op(
        "interleave",
        "a: vector, b: same(a) -> result: vector",
        "$a, $b $attrs : $type(a) -> $type(result)",
        check_types=lambda op: _check_interleave(op.operands[0], op.result),
    ),
    Op(
        "deinterleave",
        "source: vector -> even: vector, odd: same(even)",
        "$source $attrs : $type(source) -> $type(even)",
        check_types=lambda op: _check_interleave(op.result, op.operands[0]),
    ),
    Op("fma", make_elementwise("vector", "a", "b", "c"), "$a, $b, $c $attrs : $type(result)"),
    Op(
        "constant_mask",
        "-> result: mask",
        "$mask_dim_sizes $attrs : $type(result)",
        {"mask_dim_sizes": INTS},
        check=_check_constant_mask,
    ),
    Op(
        "create_mask",
        "sizes: index* -> result: mask",
        "$sizes $attrs : $type(result)",
        check_types=lambda op: (
            None if len(op.operands) == max(1, len(get_vector_shape(op.result))) else "needs a size for each extent"
        ),
    ),
    Op(
        "mask",
        "mask: mask, pass_through: any? -> results: any*",
        (_parse_mask, _print_mask),
        check=_check_mask,
        regions="1",
        ends="vector.yield",
    ),
    Op("yield", YIELD_SHAPE, YIELD_SYNTAX, terminator=True),
    Op("step", "-> result: vector", "$attrs : $type(result)"),
    Op("vscale", "-> result: index", "$attrs"),
    Op(
        "print",
        "source: any?",
        (_parse_print, _print_print),
        {"punctuation": make_optional(_PUNCTUATION), "stringLiteral": make_optional(STRING)},
        check=_check_print,
        pure=False,
    ),
)
