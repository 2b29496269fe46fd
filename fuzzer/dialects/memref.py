"""The memref dialect."""

import re
from functools import lru_cache

from fuzzer.dialects import shaped
from fuzzer.dialects.arith import ATOMIC_KINDS, check_constant_value, get_attribute_type
from fuzzer.dialects.declare import YIELD_SHAPE, YIELD_SYNTAX, Op, check_branches, clauses
from fuzzer.dialects.declare.props import (
    ANY,
    BOOL,
    FLAG,
    MAP,
    STRING,
    SYMBOL,
    VISIBILITY,
    make_enum,
    make_int,
    make_optional,
    make_prop,
)
from fuzzer.dialects.declare.shape import is_compatible, require_shaped
from fuzzer.dialects.static_dynamic_lists import SLICE_PROPS, check_mixed, check_slice, get_static_values
from fuzzer.ir.affine import AffineMap, Dim
from fuzzer.ir.affine_parser import parse_bare_map
from fuzzer.ir.attribute_parser import parse_attribute
from fuzzer.ir.attributes import UNIT, IntAttr, StringAttr, SymbolRef
from fuzzer.ir.core import Operation
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer
from fuzzer.ir.schema import SymbolTable
from fuzzer.ir.types import I1, I8, I32, I64, Shape, ShapedType, get_memref_type, get_tensor_type

_STRIDED = re.compile(r"strided<\[((?:(?:-?\d{1,19}+|\?)(?:, )?)*)\](?:, offset: (-?\d{1,19}|\?))?>")
ALIGNMENT = {"alignment": make_optional(make_int(I64, lambda value: value >= 0))}
ACCESS_HINTS = {"nontemporal": make_optional(BOOL, IntAttr(0, I1)), **ALIGNMENT}


def get_layout_text(type: ShapedType) -> str | None:
    """Return the text of a `strided<...>` or `affine_map<...>` layout, or None for the identity layout."""
    return type.extra[0] if type.extra and type.extra[0].startswith(("strided<", "affine_map<")) else None


def get_memory_space(type: ShapedType) -> str | None:
    return type.extra[-1] if len(type.extra) > (get_layout_text(type) is not None) else None


@lru_cache(1024)
def get_strides_and_offset(type: ShapedType) -> tuple[Shape, int | None] | None:
    """Each `?` is None. Returns None for an unranked type, or for one whose layout is an affine map."""
    text = get_layout_text(type)
    if text is None:
        strides: list[int | None] = [1]
        for extent in reversed(type.shape):
            strides.append(None if extent is None or strides[-1] is None else strides[-1] * extent)
        return (tuple(reversed(strides[:-1])), 0) if type.ranked else None
    if match := _STRIDED.fullmatch(text):
        *values, offset = [None if n == "?" else int(n) for n in re.findall(r"-?\d+|\?", f"{match[1]} {match[2] or 0}")]
        return (tuple(values), offset) if len(values) == type.rank else None
    return None


def format_strided_layout(strides: Shape, offset: int | None = 0) -> str:
    """Return MLIR's canonical text of a strided layout."""
    text = ", ".join(["?" if stride is None else str(stride) for stride in strides])
    return f"strided<[{text}]>" if offset == 0 else f"strided<[{text}], offset: {'?' if offset is None else offset}>"


def _check_alloc(op: Operation) -> str | None:
    (sizes, symbols), type = op.get_segments(), require_shaped(op.result)
    text, symbol_count = get_layout_text(type), 0
    if text:
        attribute = parse_attribute(text)
        symbol_count = attribute.symbols if isinstance(attribute, AffineMap) else text.count("?")
    if len(symbols) != symbol_count:
        return f"needs {symbol_count} symbols for its layout"
    return shaped.check_sizes(op, sizes)


def _check_view_types(op: Operation) -> str | None:
    if get_memory_space(require_shaped(op.operands[0])) != get_memory_space(require_shaped(op.result)):
        return "cannot change the memory space"
    return shaped.check_elements(op.operands[0], op.result)


def _check_realloc(op: Operation) -> str | None:
    if any(type.rank != 1 or get_layout_text(type) for type in map(require_shaped, (op.operands[0], op.result))):
        return "needs memrefs of rank 1 with no layout"
    return _check_view_types(op) or shaped.check_sizes(op, op.operands[1:])


def _get_static_layout(type: ShapedType) -> Shape | None:
    """Return the strides followed by the offset, or None if the layout is not strided or the memref is empty."""
    strided_layout = get_strides_and_offset(type)
    return (*strided_layout[0], strided_layout[1]) if strided_layout and 0 not in type.shape else None


def _check_cast(op: Operation) -> str | None:
    source, result = require_shaped(op.operands[0]), require_shaped(op.result)
    if not source.ranked and not result.ranked:
        return "needs one side to be ranked"
    if error := shaped.check_compatible(op.operands[0], op.result) or _check_view_types(op):
        return error
    before, after = _get_static_layout(source), _get_static_layout(result)
    if before and after:
        extents = zip((*source.shape, 0), (*result.shape, 0), before, after, strict=True)
        if any(1 not in (m, n) and not is_compatible([a], [b]) for m, n, a, b in extents):
            return "cannot change a static stride or offset"
    return None


def _check_subview(op: Operation) -> str | None:
    source, result = require_shaped(op.operands[0]), require_shaped(op.result)
    if error := _check_view_types(op) or check_slice(op, source.shape, result.shape):
        return error
    before, after = _get_static_layout(source), _get_static_layout(result)
    if before and after:
        offset, remaining = before[-1], []
        offsets, steps = get_static_values(op, "static_offsets"), get_static_values(op, "static_strides")
        for stride, start, step in zip(before[:-1], offsets, steps, strict=True):
            increment = multiply_static(stride, start)
            offset = None if offset is None or increment is None else offset + increment
            remaining.append(multiply_static(stride, step))
        if max(abs(number or 0) for number in (offset, *remaining)) >= 2**63:
            return None
        unmatched = iter(remaining)
        if offset != after[-1] or not all(stride in unmatched for stride in after[:-1]):
            return f"needs its result's layout to follow {format_strided_layout(tuple(remaining), offset)}"
    return None


def multiply_static(a: int | None, b: int | None) -> int | None:
    """Multiply strides or offsets, where None represents `?`."""
    return 0 if 0 in (a, b) else None if a is None or b is None else a * b


def _check_reinterpret_cast(op: Operation) -> str | None:
    if error := _check_view_types(op) or check_mixed(op, SLICE_PROPS, op.get_segments()[1:]):
        return error
    result = require_shaped(op.result)
    offsets, sizes, strides = (get_static_values(op, name) for name in SLICE_PROPS)
    if (len(offsets), len(sizes), len(strides)) != (1, result.rank, result.rank):
        return f"needs one offset, and {result.rank} sizes and strides"
    static_layout = _get_static_layout(result) or ()
    pairs = [*zip(result.shape, sizes, strict=True), *zip(static_layout, (*strides, *offsets), strict=False)]
    return "does not match its result's type" if any(a is not None and a != b for a, b in pairs) else None


def _check_view(op: Operation) -> str | None:
    source = require_shaped(op.operands[0])
    if (
        source.rank != 1
        or source.element != I8
        or get_memory_space(source) != get_memory_space(require_shaped(op.result))
    ):
        return "needs a source of bytes with one dimension, in its result's memory space"
    return shaped.check_sizes(op, op.operands[2:])


def _parse_transpose(parser: Parser, op: Operation) -> None:
    source = parser.parse_operand()
    op.props["permutation"] = parse_bare_map(parser)
    clauses.parse_attrs(parser, op)
    parser.expect(":")
    op.operands = [parser.resolve_use(source, parser.parse_type())]
    parser.expect_keyword("to")
    op.add_result(parser.parse_type())


def _print_transpose(printer: Printer, op: Operation) -> str:
    permutation = str(op.props["permutation"]).removeprefix("affine_map<")[:-1]
    types = f"{op.operands[0].type} to {op.result.type}"
    return f" {printer.format_values(op.operands)} {permutation}{clauses.format_attrs(op, op.props)} : {types}"


def _check_transpose(op: Operation) -> str | None:
    results = op.get_prop("permutation", AffineMap).results
    order = [expr.position if isinstance(expr, Dim) else -1 for expr in results]
    return shaped.check_permutation(order, op.operands[0], op.result)


def _check_metadata(op: Operation) -> str | None:
    source = require_shaped(op.operands[0])
    base = get_memref_type((), source.element, *filter(None, [get_memory_space(source)]))
    if op.result.type == base and len(op.results) == 2 + 2 * source.rank:
        return None
    return f"needs to give {base}, an offset, and a size and a stride for each dimension"


def _parse_global(parser: Parser, op: Operation) -> None:
    if parser.peek('"'):
        op.props["sym_visibility"] = parser.parse_string()
    if parser.accept_keyword("constant"):
        op.props["constant"] = UNIT
    op.props["sym_name"] = StringAttr(parser.parse_symbol_name())
    parser.expect(":")
    start, type = parser.pos, parser.parse_type()
    if not isinstance(type, ShapedType):
        parser.fail("expected a memref type", start)
    op.props["type"] = type
    if parser.accept("="):
        uninitialized = parser.accept_keyword("uninitialized")
        op.props["initial_value"] = (
            UNIT if uninitialized else parser.parse_elements(get_tensor_type(type.shape, type.element))
        )
    clauses.parse_attrs(parser, op)


def _print_global(printer: Printer, op: Operation) -> str:
    text = f" {op.props['sym_visibility']}" if "sym_visibility" in op.props else ""
    text += " constant" if "constant" in op.props else ""
    text += f" {SymbolRef(op.get_prop('sym_name', StringAttr).value)} : {op.props['type']}"
    if value := op.props.get("initial_value"):
        literal = str(value).removesuffix(f" : {get_attribute_type(value)}")
        text += " = uninitialized" if value == UNIT else f" = {literal}"
    return text + clauses.format_attrs(op, op.props.keys() - {"alignment"})


def _check_global(op: Operation) -> str | None:
    type, value = op.get_prop("type", ShapedType), op.props.get("initial_value", UNIT)
    if type.kind != "memref" or type.size is None:
        return "needs a memref type of static shape"
    return None if value == UNIT else check_constant_value(value, get_tensor_type(type.shape, type.element))


def _check_get_global(op: Operation, symbols: SymbolTable) -> str | None:
    name = op.get_prop("name", SymbolRef)
    global_op = symbols.get(name.name)
    if global_op is None or global_op.name != "memref.global":
        return f"names {name}, which is not a global"
    return None if global_op.props.get("type") == op.result.type else f"needs the type of {name}"


def _parse_alloca_scope(parser: Parser, op: Operation) -> None:
    clauses.parse_arrow(parser, op)
    clauses.parse_body(parser, op, "memref.alloca_scope.return")
    clauses.parse_attrs(parser, op)


def _print_alloca_scope(printer: Printer, op: Operation) -> str:
    return clauses.format_arrow(op) + clauses.format_body(printer, op.regions[0]) + clauses.format_attrs(op)


OPS = (
    *shaped.declare_common_ops("memref"),
    Op(
        "alloc alloca",
        "sizes: index*, symbols: index* -> result: memref",
        "($sizes){[$symbols]} $attrs : $type(result)",
        ALIGNMENT,
        _check_alloc,
        allocates=True,
    ),
    Op("dealloc", "memref: any_memref", "$memref $attrs : $type(memref)", frees="memref"),
    Op(
        "realloc",
        "source: memref, size: index? -> result: memref",
        "$source{($size)}" + shaped.CAST_TYPES,
        ALIGNMENT,
        _check_realloc,
        pure=False,
    ),
    Op(
        "load",
        "memref: memref, indices: index* -> result: element(memref)",
        "$memref[$indices] $attrs : $type(memref)",
        ACCESS_HINTS,
        shaped.make_index_check(0),
        reads="memref",
    ),
    Op(
        "store",
        "value: element(memref), memref: memref, indices: index*",
        "$value, $memref[$indices] $attrs : $type(memref)",
        ACCESS_HINTS,
        shaped.make_index_check(1),
        writes="memref",
    ),
    Op(
        "atomic_rmw",
        "value: element(memref), memref: memref, indices: index* -> result: element(memref)",
        "$kind $value, $memref[$indices] $attrs : ($type(value), $type(memref)) -> $type(result)",
        {"kind": make_enum(ATOMIC_KINDS)},
        shaped.make_index_check(1),
        pure=False,
    ),
    Op(
        "copy",
        "source: any_memref, target: any_memref",
        "$source, $target $attrs : $type(source) to $type(target)",
        check_types=lambda op: shaped.check_compatible(*op.operands),
        reads="source",
        writes="target",
    ),
    Op("cast", "source: any_memref -> result: any_memref", "$source" + shaped.CAST_TYPES, {}, _check_cast, view=True),
    Op(
        "memory_space_cast",
        "source: any_memref -> result: any_memref",
        "$source" + shaped.CAST_TYPES,
        check_types=lambda op: shaped.check_compatible(op.operands[0], op.result),
    ),
    Op(
        "subview",
        f"source: memref, {shaped.SLICE_SHAPE} -> result: memref",
        "$source" + shaped.SLICE_SYNTAX + shaped.CAST_TYPES,
        shaped.SLICE,
        check=_check_subview,
        view=True,
    ),
    Op(
        "reinterpret_cast",
        f"source: any_memref, {shaped.SLICE_SHAPE} -> result: memref",
        "$source to offset: $mixed(offsets, static_offsets), sizes: $mixed(sizes, static_sizes),"
        " strides: $mixed(strides, static_strides)" + shaped.CAST_TYPES,
        shaped.SLICE,
        check=_check_reinterpret_cast,
        view=True,
    ),
    Op(
        "view",
        "source: memref, shift: index, sizes: index* -> result: memref",
        "$source[$shift][$sizes]" + shaped.CAST_TYPES,
        check_types=_check_view,
        view=True,
    ),
    Op(
        "transpose",
        "source: memref -> result: memref",
        (_parse_transpose, _print_transpose),
        {"permutation": MAP},
        check=_check_transpose,
        view=True,
    ),
    Op(
        "assume_alignment",
        "memref: memref -> result: same(memref)",
        "$memref, $alignment $attrs : $type(memref)",
        {"alignment": make_int(I32, lambda value: value > 0 and value.bit_count() == 1)},
    ),
    Op(
        "extract_strided_metadata",
        "source: memref -> base: memref, numbers: index*",
        "$source : $type(source) -> $type(base), $type(numbers) $attrs",
        check_types=_check_metadata,
    ),
    Op(
        "extract_aligned_pointer_as_index",
        "source: any_memref -> result: index",
        "$source : $type(source) -> $type(result) $attrs",
    ),
    Op(
        "global",
        "",
        (_parse_global, _print_global),
        {
            "sym_name": STRING,
            "sym_visibility": VISIBILITY,
            "type": make_prop(ShapedType),
            "initial_value": make_optional(ANY),
            "constant": FLAG,
            **ALIGNMENT,
        },
        check=_check_global,
        pure=False,
    ),
    Op(
        "get_global",
        "-> result: memref",
        "$name : $type(result) $attrs",
        {"name": SYMBOL},
        check_symbols=_check_get_global,
        speculatable=True,
    ),
    Op(
        "alloca_scope",
        "-> results: any*",
        (_parse_alloca_scope, _print_alloca_scope),
        check=check_branches,
        regions="1",
        ends="memref.alloca_scope.return",
        transparent=True,
    ),
    Op("alloca_scope.return", YIELD_SHAPE, YIELD_SYNTAX, parents="memref.alloca_scope", terminator=True),
)
