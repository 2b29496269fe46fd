"""Checks, syntax and declarations that the tensor, memref and vector dialects share."""

from collections.abc import Sequence

from fuzzer.dialects.declare import Op
from fuzzer.dialects.declare.props import INT_LISTS, INTS, get_reassociation
from fuzzer.dialects.declare.shape import SEGMENTS, is_compatible, require_shaped
from fuzzer.dialects.static_dynamic_lists import SLICE_PROPS, check_mixed, check_reassociation, get_static_values
from fuzzer.ir.attributes import ArrayAttr, Attribute, DictAttr, OpaqueAttr, StringAttr, format_dict
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.parser import Parser
from fuzzer.ir.schema import Check
from fuzzer.ir.types import Shape, ShapedType, get_element_type

SLICE_SHAPE = "offsets: index*, sizes: index*, strides: index*"
SLICE_SYNTAX = "$mixed(offsets, static_offsets) $mixed(sizes, static_sizes) $mixed(strides, static_strides)"
SLICE = dict.fromkeys(SLICE_PROPS, INTS)
INTO_TYPES = " $attrs : $type(source) into $type(result)"
CAST_TYPES = " $attrs : $type(source) to $type(result)"


def make_index_check(base_index: int, trailing_count: int = 0) -> Check:
    """Return a check that operand `base_index` is followed by one index per dimension and `trailing_count` others."""

    def check_indices(op: Operation) -> str | None:
        rank = require_shaped(op.operands[base_index]).rank
        return None if len(op.operands) - base_index - 1 - trailing_count == rank else f"needs {rank} indices"

    return check_indices


def check_sizes(op: Operation, sizes: Sequence[Value]) -> str | None:
    expected = require_shaped(op.result).shape.count(None)
    return None if len(sizes) == expected else f"needs {expected} dynamic sizes"


def check_element_count(container: Value, elements: Sequence[Value]) -> str | None:
    type = require_shaped(container)
    return None if type.size == len(elements) else f"needs one value for each element of {type}"


def parse_iterator_dict(parser: Parser, dialect: str) -> dict[str, Attribute]:
    """Parse the leading dictionary of `linalg.generic` or `vector.contract`, whose iterator types can be strings."""
    start, attribute = parser.pos, parser.parse_attribute()
    if not isinstance(attribute, DictAttr):
        parser.fail("expected a dictionary with 'indexing_maps' and 'iterator_types'", start)
    entries = dict(attribute.entries)
    if isinstance(kinds := entries.get("iterator_types"), ArrayAttr):
        items = [
            OpaqueAttr(f"#{dialect}.iterator_type<{kind.value}>") if isinstance(kind, StringAttr) else kind
            for kind in kinds.items
        ]
        entries["iterator_types"] = ArrayAttr(tuple(items))
    return entries


def format_iterator_dict(op: Operation) -> str:
    kinds = [
        StringAttr(str(kind).partition("<")[2][:-1].strip()) for kind in op.get_prop("iterator_types", ArrayAttr).items
    ]
    props = {name: attribute for name, attribute in op.props.items() if name != SEGMENTS}
    return format_dict({**props, "iterator_types": ArrayAttr(tuple(kinds))})


def get_vector_shape(value: Value) -> Shape:
    """Return the shape of `value`, which is empty for a scalar."""
    return value.type.shape if isinstance(value.type, ShapedType) else ()


def parse_vector_type(parser: Parser) -> ShapedType:
    start, type = parser.pos, parser.parse_type()
    if not isinstance(type, ShapedType) or type.kind != "vector":
        parser.fail("expected a vector type", start)
    return type


def check_elements(*values: Value) -> str | None:
    elements = {get_element_type(value.type) for value in values}
    return None if len(elements) == 1 else f"mixes elements of {' and '.join(sorted(elements))}"


def check_compatible(a: Value, b: Value) -> str | None:
    """Check that `a` and `b` can have the same shape and element type at run time."""
    first, second = require_shaped(a), require_shaped(b)
    if first.ranked and second.ranked and not is_compatible(first.shape, second.shape):
        return f"needs {first} and {second} to have compatible shapes"
    return check_elements(a, b)


def check_permutation(order: Sequence[int], source: Value, result: Value) -> str | None:
    shape = require_shaped(source).shape
    if sorted(order) != list(range(len(shape))):
        return f"needs a permutation of {len(shape)} dimensions"
    if tuple([shape[dim] for dim in order]) != require_shaped(result).shape:
        return "needs its result's shape to be its source's, permuted"
    return check_elements(source, result)


def _check_dim(op: Operation) -> str | None:
    type = require_shaped(op.operands[0])
    return "needs a source that has dimensions" if type.ranked and not type.rank else None


def _check_collapse(op: Operation) -> str | None:
    source, result = op.operands[0], op.result
    shapes = require_shaped(source).shape, require_shaped(result).shape
    return check_elements(source, result) or check_reassociation(get_reassociation(op), *shapes)


def _check_expand(op: Operation) -> str | None:
    source, result = op.operands[0], op.result
    expanded = require_shaped(result).shape
    if len(get_static_values(op, "static_output_shape")) != len(expanded):
        return "needs an entry of its output shape for each dimension of its result"
    return (
        check_elements(source, result)
        or check_mixed(op, ["static_output_shape"], [op.operands[1:]])
        or check_reassociation(get_reassociation(op), expanded, require_shaped(source).shape)
    )


def _check_reshape(op: Operation) -> str | None:
    shape, result = require_shaped(op.operands[1]), require_shaped(op.result)
    if shape.rank != 1 or (result.ranked and shape.shape != (result.rank,)):
        return "needs a shape operand with one element for each dimension of the result"
    return check_elements(op.operands[0], op.result)


def declare_common_ops(kind: str) -> tuple[Op, ...]:
    """Return the declarations that the tensor and memref dialects share. `kind` is the dialect's name."""
    return (
        Op(
            "dim",
            f"source: any_{kind}, index: index -> result: index",
            "$attrs $source, $index : $type(source)",
            check_types=_check_dim,
        ),
        Op("rank", f"source: any_{kind} -> result: index", "$source $attrs : $type(source)"),
        Op(
            "collapse_shape",
            f"source: {kind} -> result: {kind}",
            "$source $reassociation" + INTO_TYPES,
            {"reassociation": INT_LISTS},
            check=_check_collapse,
            view=kind == "memref",
        ),
        Op(
            "expand_shape",
            f"source: {kind}, sizes: index* -> result: {kind}",
            "$source $reassociation output_shape $mixed(sizes, static_output_shape)" + INTO_TYPES,
            {"reassociation": INT_LISTS, "static_output_shape": INTS},
            check=_check_expand,
            view=kind == "memref",
        ),
        Op(
            "reshape",
            f"source: any_{kind}, shape: {kind} -> result: any_{kind}",
            "$source($shape) $attrs : $signature",
            check_types=_check_reshape,
            pure=kind == "tensor",
        ),
    )
