"""The vector dialect's ops that read and write memrefs and tensors."""

from fuzzer.dialects import shaped
from fuzzer.dialects.declare import Op, clauses
from fuzzer.dialects.declare.props import BOOL, MAP, get_integers, make_array
from fuzzer.dialects.declare.shape import is_kind, require_shaped
from fuzzer.dialects.memref import ACCESS_HINTS, ALIGNMENT
from fuzzer.ir import types
from fuzzer.ir.affine import AffineMap, Dim
from fuzzer.ir.attributes import ArrayAttr, IntAttr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer
from fuzzer.ir.schema import Check
from fuzzer.ir.types import I1, ShapedType, get_element_type


def _make_minor_identity(base: ShapedType, vector: ShapedType) -> AffineMap:
    """Return the default permutation map of a transfer."""
    if not base.rank and vector.shape == (1,):
        return AffineMap(0, 0, (0,))
    rank = vector.rank - (base.element.rank if isinstance(base.element, ShapedType) else 0)
    return AffineMap(base.rank, 0, tuple(map(Dim, range(max(0, base.rank - rank), base.rank))))


def _infer_mask_type(vector: ShapedType, permutation: AffineMap) -> ShapedType:
    """A mask has the dimension order of the base, and no broadcast dimensions."""
    dims = [
        (expr.position, dim) for dim, expr in enumerate(permutation.results[: vector.rank]) if isinstance(expr, Dim)
    ]
    order = [dim for _, dim in sorted(dims)]
    scalable = tuple([index for index, dim in enumerate(order) if dim in vector.scalable])
    return types.get_shaped_type("vector", tuple([vector.shape[dim] for dim in order]) or (1,), I1, (), scalable)


def _parse_transfer(parser: Parser, op: Operation) -> None:
    is_write = op.name == "vector.transfer_write"
    leading = parser.parse_items(parser.parse_operand)
    indices = parser.parse_list("[]", lambda: clauses.parse_index(parser))
    trailing = parser.parse_items(parser.parse_operand) if parser.accept(",") else []
    clauses.parse_attrs(parser, op)
    parser.expect(":")
    start, parsed_types = parser.pos, parser.parse_items(parser.parse_type)
    sides = [type for type in parsed_types if isinstance(type, ShapedType)]
    if len(parsed_types) != 2 or len(sides) != 2:
        parser.fail("expected a vector type, and a memref or tensor type", start)
    base, vector = sides[::-1] if is_write else sides
    permutation = op.attrs.setdefault("permutation_map", _make_minor_identity(base, vector))
    if not isinstance(permutation, AffineMap):
        parser.fail("the permutation map must be an affine map", start)
    op.attrs.setdefault("in_bounds", ArrayAttr((IntAttr(0, I1),) * len(permutation.results)))
    split = 0 if is_write else 1
    padding = [[value] for value in clauses.resolve_uses(parser, trailing[:split], [base.element] * split)]
    mask = [parser.resolve_use(use, _infer_mask_type(vector, permutation)) for use in trailing[split:]]
    groups = [[value] for value in clauses.resolve_uses(parser, leading, [vector, base] if is_write else [base])]
    clauses.set_segments(op, *groups, indices, *padding, mask)
    if not is_write or base.kind == "tensor":
        op.add_result(base if is_write else vector)


def _get_transfer_operands(op: Operation) -> tuple[Value, Value, list[Value]]:
    """Return the base, the vector and the indices."""
    groups = op.get_segments()
    if op.name == "vector.transfer_write":
        return op.operands[1], op.operands[0], groups[2]
    return op.operands[0], op.result, groups[1]


def _print_transfer(printer: Printer, op: Operation) -> str:
    base, vector, indices = _get_transfer_operands(op)
    leading = op.operands[: 2 if op.name == "vector.transfer_write" else 1]
    trailing = "".join([f", {printer.names[value]}" for value in op.operands[len(leading) + len(indices) :]])
    elided = [] if any(get_integers(op.props["in_bounds"])) else ["in_bounds"]
    if op.props["permutation_map"] == _make_minor_identity(require_shaped(base), require_shaped(vector)):
        elided.append("permutation_map")
    type_text = f"{vector.type}, {base.type}" if len(leading) == 2 else f"{base.type}, {vector.type}"
    operands = f"{printer.format_values(leading)}[{printer.format_values(indices)}]{trailing}"
    return f" {operands}{clauses.format_attrs(op, elided)} : {type_text}"


def _check_transfer(op: Operation) -> str | None:
    base, vector, indices = _get_transfer_operands(op)
    permutation, mask = op.get_prop("permutation_map", AffineMap), op.get_segments()[3]
    source, type = require_shaped(base), require_shaped(vector)
    if not len(indices) == permutation.dims == source.rank:
        return f"needs {source.rank} indices, and a permutation map of as many dimensions"
    if not isinstance(source.element, ShapedType) and len(permutation.results) != type.rank:
        return "needs a result of its permutation map for each dimension of its vector"
    if len(get_integers(op.props["in_bounds"])) != len(permutation.results):
        return "needs an entry of 'in_bounds' for each result of its permutation map"
    if mask and mask[0].type != _infer_mask_type(type, permutation):
        return f"needs its mask to be {_infer_mask_type(type, permutation)}"
    if op.name == "vector.transfer_write" and bool(op.results) != is_kind(base.type, "tensor"):
        return "has a result if and only if it writes to a tensor"
    return None


def _make_check(base_index: int, vector_count: int) -> Check:
    """The base is operand `base_index`. The last `vector_count` operands have one shape, and the last is the data."""
    check_indices = shaped.make_index_check(base_index, vector_count)

    def check_access(op: Operation) -> str | None:
        data = op.operands[-1] if vector_count else (op.results or op.operands)[0]
        if len({require_shaped(value).shape for value in op.operands[len(op.operands) - vector_count :]}) > 1:
            return "needs its vectors to have one shape"
        if get_element_type(require_shaped(op.operands[base_index]).element) != get_element_type(data.type):
            return "needs its base and its vector to have one element type"
        return check_indices(op)

    return check_access


def _declare_access(names: str, shape: str, syntax: str, check_types: Check) -> Op:
    return Op(names, shape, syntax, ALIGNMENT, check_types, pure=False, pure_on_tensors="tensor" in shape)


_TRANSFER = (_parse_transfer, _print_transfer)
_TRANSFER_PROPS = {"permutation_map": MAP, "in_bounds": make_array(BOOL)}
_UNMASKED = "$base[$indices] $attrs : $type(base), $type(data)"
_BASE = "base: memref, indices: index*"
_MASKED_SHAPE = f"{_BASE}, mask: mask, data: vector"
_MASKED = "$base[$indices], $mask, $data $attrs : $type(base), $type(mask), $type(data)"
_INDEXED = "$base[$indices] [$offsets], $mask, $data $attrs : $type(base), $type(offsets), $type(mask), $type(data)"
_INDEXED_SHAPE = "base: memref|tensor, indices: index*, offsets: vector, mask: mask, data: vector"
_LOAD_RESULT = " -> result: same(data)"

OPS = (
    Op(
        "transfer_read",
        "base: memref|tensor, indices: index*, padding: element(base), mask: mask? -> result: vector",
        _TRANSFER,
        _TRANSFER_PROPS,
        check=_check_transfer,
        pure=False,
        pure_on_tensors=True,
    ),
    Op(
        "transfer_write",
        "data: vector, base: memref|tensor, indices: index*, mask: mask? -> result: same(base)?",
        _TRANSFER,
        _TRANSFER_PROPS,
        check=_check_transfer,
        pure=False,
        pure_on_tensors=True,
    ),
    Op("type_cast", "source: memref -> result: memref", "$source" + shaped.CAST_TYPES),
    Op("load", f"{_BASE} -> data: vector", _UNMASKED, ACCESS_HINTS, _make_check(0, 0), reads="base"),
    Op("store", f"data: vector, {_BASE}", "$data, " + _UNMASKED, ACCESS_HINTS, _make_check(1, 0), writes="base"),
    _declare_access(
        "maskedload expandload", _MASKED_SHAPE + _LOAD_RESULT, _MASKED + " into $type(result)", _make_check(0, 2)
    ),
    _declare_access("maskedstore compressstore", _MASKED_SHAPE, _MASKED, _make_check(0, 2)),
    _declare_access("gather", _INDEXED_SHAPE + _LOAD_RESULT, _INDEXED + " into $type(result)", _make_check(0, 3)),
    _declare_access(
        "scatter", _INDEXED_SHAPE + " -> result: same(base)?", _INDEXED + "{ -> $type(result)}", _make_check(0, 3)
    ),
)
