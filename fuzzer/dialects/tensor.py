"""The tensor dialect."""

from fuzzer.dialects import shaped
from fuzzer.dialects.declare import Op
from fuzzer.dialects.declare.props import FLAG, INTS, make_int
from fuzzer.dialects.declare.shape import get_types, is_compatible, require_shaped
from fuzzer.dialects.static_dynamic_lists import check_mixed, check_slice, get_static_values
from fuzzer.ir.attributes import IntAttr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import I64, INDEX

_PADS = ("static_low", "static_high")


def _check_slice_types(op: Operation, container: Value, slice: Value) -> str | None:
    shapes = require_shaped(container).shape, require_shaped(slice).shape
    return shaped.check_elements(container, slice) or check_slice(op, *shapes)


def _check_insert_slice(op: Operation) -> str | None:
    return _check_slice_types(op, op.operands[1], op.operands[0])


def _check_body(op: Operation) -> str | None:
    type = require_shaped(op.result)
    if get_types(op.body.args) != [INDEX] * type.rank or get_types(op.body.ops[-1].operands) != [type.element]:
        return f"needs its region to take {type.rank} indices and yield {type.element}"
    return None


def _check_pad(op: Operation) -> str | None:
    source, result = require_shaped(op.operands[0]).shape, require_shaped(op.result).shape
    low, high = (get_static_values(op, name) for name in _PADS)
    if not len(source) == len(result) == len(low) == len(high):
        return "needs a low and a high padding for each dimension"
    for extent, *parts in zip(result, source, low, high, strict=True):
        if None not in parts and extent != sum(filter(None, parts)):
            return "needs its result's extents to be the padded ones"
    return check_mixed(op, _PADS, op.get_segments()[1:], allow_extra=True) or _check_body(op)


def _check_concat(op: Operation) -> str | None:
    dim, result = op.get_prop("dim", IntAttr).value, require_shaped(op.result)
    inputs = [require_shaped(value) for value in op.operands]
    if (
        not inputs
        or not 0 <= dim < result.rank
        or {(t.rank, t.element) for t in inputs} != {(result.rank, result.element)}
    ):
        return "needs inputs of its result's rank and element type, and a dimension within that rank"
    extents = [type.shape[dim] for type in inputs]
    total = None if None in extents else sum(filter(None, extents))
    if all(is_compatible(result.shape, (*type.shape[:dim], total, *type.shape[dim + 1 :])) for type in inputs):
        return None
    return "needs its result's shape to be that of its inputs, joined"


_INSERT_SLICE = "$source into $dest" + shaped.SLICE_SYNTAX + " $attrs : $type(source) into $type(dest)"

OPS = (
    *shaped.declare_common_ops("tensor"),
    Op(
        "empty",
        "sizes: index* -> result: tensor",
        "($sizes) $attrs : $type(result)",
        check_types=lambda op: shaped.check_sizes(op, op.operands),
    ),
    Op(
        "cast",
        "source: any_tensor -> result: any_tensor",
        "$source" + shaped.CAST_TYPES,
        check_types=lambda op: shaped.check_compatible(op.operands[0], op.result),
    ),
    Op("bitcast", "source: any_tensor -> result: any_tensor", "$source" + shaped.CAST_TYPES),
    Op(
        "extract",
        "source: tensor, indices: index* -> result: element(source)",
        "$source[$indices] $attrs : $type(source)",
        check_types=shaped.make_index_check(0),
    ),
    Op(
        "insert",
        "scalar: element(dest), dest: tensor, indices: index* -> result: same(dest)",
        "$scalar into $dest[$indices] $attrs : $type(dest)",
        check_types=shaped.make_index_check(1),
    ),
    Op(
        "extract_slice",
        f"source: tensor, {shaped.SLICE_SHAPE} -> result: tensor",
        "$source" + shaped.SLICE_SYNTAX + shaped.CAST_TYPES,
        shaped.SLICE,
        check=lambda op: _check_slice_types(op, op.operands[0], op.result),
    ),
    Op(
        "insert_slice",
        f"source: tensor, dest: tensor, {shaped.SLICE_SHAPE} -> result: same(dest)",
        _INSERT_SLICE,
        shaped.SLICE,
        check=_check_insert_slice,
    ),
    Op(
        "parallel_insert_slice",
        f"source: tensor, dest: tensor, {shaped.SLICE_SHAPE}",
        _INSERT_SLICE,
        shaped.SLICE,
        check=_check_insert_slice,
        parents="scf.forall.in_parallel",
        pure=False,
    ),
    Op(
        "from_elements",
        "elements: element(result)* -> result: tensor",
        "{ $elements} $attrs : $type(result)",
        check_types=lambda op: shaped.check_element_count(op.result, op.operands),
    ),
    Op(
        "splat",
        "scalar: element(result), sizes: index* -> result: tensor",
        "$scalar{[$sizes]} $attrs : $type(result)",
        check_types=lambda op: shaped.check_sizes(op, op.operands[1:]),
    ),
    Op(
        "generate",
        "sizes: index* -> result: tensor",
        "{ $sizes} $region $attrs : $type(result)",
        check=lambda op: shaped.check_sizes(op, op.operands) or _check_body(op),
        regions="1",
        ends="tensor.yield",
        transparent=True,
    ),
    Op(
        "pad",
        "source: tensor, low: index*, high: index* -> result: tensor",
        "$source{ nofold$nofold} low$mixed(low, static_low) high$mixed(high, static_high) $region" + shaped.CAST_TYPES,
        {**dict.fromkeys(_PADS, INTS), "nofold": FLAG},
        check=_check_pad,
        regions="1",
        ends="tensor.yield",
    ),
    Op("yield", "value: any", "$value $attrs : $type(value)", parents="tensor.generate tensor.pad", terminator=True),
    Op(
        "concat",
        "inputs: tensor* -> result: tensor",
        "dim($dim) $inputs $attrs : $signature",
        {"dim": make_int(I64)},
        check=_check_concat,
    ),
)
