"""Describes every structured linalg op as a loop nest: inputs, outputs, indexing maps and iterator types."""

from fuzzer.dialects.declare.props import get_integers
from fuzzer.dialects.declare.shape import get_types, is_kind
from fuzzer.dialects.linalg_named import NAMED_OPS, build_implied_maps
from fuzzer.ir.affine import AffineMap, Dim, make_identity_map
from fuzzer.ir.attributes import ArrayAttr, Attribute, DenseAttr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import Shape, ShapedType, Type

UNSEGMENTED = ("linalg.map", "linalg.reduce", "linalg.transpose", "linalg.broadcast")
MEMOIZED_MAPS = "linalg.memoized_indexing_maps"
"""The attribute in which MLIR caches a named op's indexing maps. MLIR does not validate it when parsing."""


def split_operands(op: Operation) -> tuple[list[Value], list[Value]]:
    if op.name not in UNSEGMENTED:
        inputs, outputs = op.get_segments()
        return inputs, outputs
    split = len(op.operands) // 2 if op.name == "linalg.reduce" else len(op.operands) - 1
    return op.operands[:split], op.operands[split:]


def get_indexing_maps(op: Operation) -> tuple[AffineMap, ...]:
    """Return one map per operand, from loop indices to the operand's subscripts."""
    attribute = op.props.get("indexing_maps") or op.attrs.get(MEMOIZED_MAPS)
    if isinstance(attribute, ArrayAttr):
        return tuple([item for item in attribute.items if isinstance(item, AffineMap)])
    return get_default_maps(op)


def get_default_maps(op: Operation) -> tuple[AffineMap, ...]:
    """Return the indexing maps that the op's name and its other properties imply."""
    name, shapes = op.name.removeprefix("linalg."), [_get_indexed_shape(value.type) for value in op.operands]
    spec = NAMED_OPS.get(name)
    if spec and spec.loops:
        return build_implied_maps(spec, _get_factors(op.props.get("strides")), _get_factors(op.props.get("dilations")))
    rank = max(map(len, shapes), default=0)
    identity = make_identity_map(rank)
    if name == "transpose":
        return AffineMap(rank, 0, tuple(map(Dim, _invert_permutation(get_integers(op.props["permutation"]))))), identity
    if name in ("broadcast", "reduce"):
        dropped = get_integers(op.props["dimensions"])
        projection = AffineMap(rank, 0, tuple([Dim(dim) for dim in range(rank) if dim not in dropped]))
        count = len(shapes) // 2
        return (projection, identity) if name == "broadcast" else (identity,) * count + (projection,) * count
    return tuple([identity if shape or name in ("map", "elementwise") else AffineMap(rank, 0, ()) for shape in shapes])


def get_reduction_flags(op: Operation) -> list[bool]:
    """Return, for each loop, True if it is a reduction and False if it is parallel."""
    if op.name == "linalg.generic":
        return ["reduction" in str(item) for item in op.get_prop("iterator_types", ArrayAttr).items]
    output = get_indexing_maps(op)[-1]
    return [Dim(dim) not in output.results for dim in range(output.dims)]


def get_block_types(op: Operation) -> list[Type]:
    """Return the element type of each tensor or memref operand, and the full type of any other operand."""
    types = get_types(op.operands)
    return [type.element if isinstance(type, ShapedType) and type.kind != "vector" else type for type in types]


def check_structure(op: Operation) -> str | None:
    outputs, maps, elements = split_operands(op)[1], get_indexing_maps(op), get_block_types(op)
    if get_types(op.results) != [value.type for value in outputs if is_kind(value.type, "tensor")]:
        return "needs one result for each output that is a tensor, of its type"
    if len({type.kind for type in get_types(op.operands) if isinstance(type, ShapedType)} - {"vector"}) > 1:
        return "cannot mix tensors and memrefs"
    if (
        get_types(op.body.args) != elements
        or get_types(op.body.ops[-1].operands) != elements[len(elements) - len(outputs) :]
    ):
        return "needs its region to take an element of each operand, and yield one for each output"
    if not maps or len(maps) != len(op.operands):
        return "needs one indexing map for each operand"
    extents: list[list[int | None]] = [[] for _ in get_reduction_flags(op)]
    for map, value in zip(maps, op.operands, strict=True):
        shape = _get_indexed_shape(value.type)
        if (map.dims, map.symbols, len(map.results)) != (len(extents), 0, len(shape)):
            return "needs each map to take every loop, and give a subscript for each dimension of its operand"
        for expr, extent in zip(map.results, shape, strict=True):
            if isinstance(expr, Dim):
                extents[expr.position].append(extent)
    if all(isinstance(expr, Dim | int) for map in maps for expr in map.results) and not all(extents):
        return "has a loop whose extent no operand gives"
    # MLIR compares extents only if the first extent of every loop is static.
    if all(sizes and sizes[0] for sizes in extents) and any(len(set(filter(None, sizes))) > 1 for sizes in extents):
        return "has operands whose extents disagree"
    return None


def _get_indexed_shape(type: Type) -> Shape:
    return type.shape if isinstance(type, ShapedType) and type.kind != "vector" else ()


def _get_factors(attribute: Attribute | None) -> tuple[int, ...]:
    return tuple(map(int, attribute.decode_values())) if isinstance(attribute, DenseAttr) else ()


def _invert_permutation(permutation: tuple[int, ...]) -> list[int]:
    return sorted(range(len(permutation)), key=permutation.__getitem__)
