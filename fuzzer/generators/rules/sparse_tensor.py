"""Sparse tensors in many encodings: the dialect's own ops, and linalg kernels for the sparsifier."""

import re

from fuzzer.dialects.declare.shape import get_types, require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.forms import Forms, VariableBindings, format_dims
from fuzzer.generators.operand_sources import has_literals
from fuzzer.generators.registry import rule
from fuzzer.generators.results import emit_cast, finish, pick_yields
from fuzzer.ir.affine import AffineMap, Binary, Dim
from fuzzer.ir.attributes import UNIT, ArrayAttr, IntAttr, OpaqueAttr
from fuzzer.ir.core import Block, Value
from fuzzer.ir.types import (
    F32,
    F64,
    I1,
    INDEX,
    FloatType,
    IntegerType,
    Shape,
    ShapedType,
    Type,
    get_complex_type,
    get_tensor_type,
)

_FORMATS = ("compressed", "dense", "compressed", "dense", "loose_compressed", "compressed(nonordered)")
_WIDTHS = ("", "", "", ", posWidth = 32, crdWidth = 32", ", posWidth = 8, crdWidth = 8", ", crdWidth = 16")
_KERNELS = (
    "i i > i, ij ij > ij, ij > ij, ij > ji, ijk ijk > ijk, ij j > i, ik kj > ij, i i >, ij >, ij > i, ij > j, "
    "i j > ij, ij ik kj > ij, ijk jk > i, bik bkj > bij, i > ij, ii > i, > ij, ij ji > ij, ij  > ij"
)


def _draw_encoding(b: Builder, rank: int) -> str:
    order = b.choices.shuffle(range(rank)) if b.draw(4) == 3 else [*range(rank)]
    coordinates, formats = [f"d{index}" for index in order], [b.pick(_FORMATS) for _ in order]
    variant = b.draw(10)
    if variant in (5, 6) and rank > 1:  # Coordinate lists.
        start, layout = b.draw(rank - 1), b.pick(("", "", "soa"))
        formats[start:] = ["compressed(nonunique)", *[f"singleton(nonunique{layout and ', soa'})"] * (rank - start - 2)]
        formats.append(f"singleton({layout})" if layout else "singleton")
    elif variant == 7:  # Blocks.
        size = b.pick((2, 2, 4, 3))
        coordinates = [f"{expr} {op} {size}" for op in ("floordiv", "mod") for expr in coordinates]
        formats += ["dense"] * rank
    elif variant == 8 and b.draw(2):
        coordinates[-1:] = f"{coordinates[-1]} floordiv 4", f"{coordinates[-1]} mod 4"
        formats = [*["dense"] * rank, "structured[2, 4]"]
    elif variant == 8:
        formats[0] = "batch"
    levels = ", ".join(f"{expr} : {format}" for expr, format in zip(coordinates, formats, strict=True))
    names = ", ".join(f"d{index}" for index in range(rank))
    return f"#sparse_tensor.encoding<{{ map = ({names}) -> ({levels}){b.pick(_WIDTHS)} }}>"


def _draw_element(b: Builder) -> Type:
    return get_complex_type(b.pick((F32, F64))) if b.odd() else b.draw_element()


def _draw_shape(b: Builder, rank: int | None = None) -> Shape:
    """The verifier rejects empty sparse tensors."""
    return tuple(n if n != 0 else None for n in b.draw_shape(rank or b.pick((2, 1, 2, 3))))


def _draw_sparse_type(b: Builder, shape: Shape, element: Type) -> ShapedType:
    return get_tensor_type(shape, element, _draw_encoding(b, len(shape)))


def _pick_sparse_type(b: Builder) -> ShapedType:
    tensors = [value for value in b.get_visible_values() if value.type.startswith("tensor")]
    existing = b.pick_recent([value for value in tensors if "map = (" in value.type and "slice" not in value.type])
    return require_shaped(existing) if existing else _draw_sparse_type(b, _draw_shape(b), _draw_element(b))


def _get_tensor_type(bindings: VariableBindings) -> ShapedType:
    type = bindings.expand_type("$T")
    assert isinstance(type, ShapedType)
    return type


def _get_buffer_type(bindings: VariableBindings, width: str, *, strided: bool = False) -> str:
    """Return the memref type of the positions, coordinates or values. It has a dimension per batch level."""
    type, bits = _get_tensor_type(bindings), re.search(rf"{width} = (\d+)", bindings.expand("$T"))
    element = f"i{bits[1]}" if bits else "index" if width != "value" else type.element
    batches = format_dims(tuple(type.shape[int(index)] for index in re.findall(r"d(\d) : batch", type)))
    strided = strided and "singleton" in type and "soa" not in type and not batches
    return f"memref<{batches}?x{element}{', strided<[?], offset: ?>' * strided}>"


def _pick_level(bindings: VariableBindings) -> int:
    levels = re.findall(r" : (\w+)", bindings.expand("$T"))
    stored = [index for index, format in enumerate(levels) if "compressed" in format]
    return bindings.b.pick(range(len(levels)) if bindings.b.odd() or not stored else stored)


_FORMS = Forms(
    "sparse_tensor",
    """
    convert: $DENSE => $T
    convert: $T => $DENSE
    convert: $OTHER => $T
    new: !llvm.ptr => $T
    out: $T, !llvm.ptr
    print: $T
    load: $T => $T; `hasInserts|`
    number_of_entries: $T => index
    lvl: $T, #ZERO => index
    values: $T => $VALUES
    positions: $T => $POSITIONS; level = $LEVEL : index
    coordinates: $T => $COORDINATES; level = $LEVEL : index
    concatenate: $PART, `$PART|tensor<$FIXED$F>` => $LONGER; dimension = 0 : index
    expand: $T => memref<?x$SCALAR>, memref<?xi1>, memref<?xindex>, index
    push_back: #EXTENT, memref<?x$SCALAR>, $SCALAR, ?index => memref<?x$SCALAR>, index; `|inbounds`
    sort: index, memref<?x$I>, *memref<?x$SCALAR>; perm_map = affine_map<`(i) -> (i)|(i, j) -> (j, i)`>;
        `|ny = 1 : index`; algorithm = $ALGORITHM
    reorder_coo: $UNORDERED => $ORDERED; algorithm = $ALGORITHM
    coordinates_buffer: $ORDERED => memref<?xindex>
    assemble: tensor<$Nxindex>, tensor<$N2xindex>, tensor<$N2x$F> => $CSR
    assemble: tensor<2xindex>, tensor<$Nx2xindex>, tensor<$Nx$F> => $ORDERED
    disassemble: $CSR, $LIST, $LIST, tensor<$Dx$F> => $LIST, $LIST, tensor<$Dx$F>, index, index, index
    slice.offset slice.stride: $SLICE => index; dim = 0 : index
    has_runtime_library: => i1
    """,
    T=lambda v: _pick_sparse_type(v.b),
    SCALAR=lambda v: _get_tensor_type(v).element,
    DENSE=lambda v: get_tensor_type(_get_tensor_type(v).shape, _get_tensor_type(v).element),
    OTHER=lambda v: _draw_sparse_type(v.b, _get_tensor_type(v).shape, _get_tensor_type(v).element),
    REST="`|4x|1x3x`",
    FIXED="2x$REST",
    PART=lambda v: f"tensor<$FIXED$F, {_draw_encoding(v.b, v.expand('$FIXED').count('x'))}>",
    LONGER=lambda v: (
        f"tensor<`4|?`x$REST$F{v.b.draw(2) * (', ' + _draw_encoding(v.b, v.expand('$FIXED').count('x')))}>"
    ),
    VALUES=lambda v: _get_buffer_type(v, "value"),
    POSITIONS=lambda v: _get_buffer_type(v, "posWidth"),
    COORDINATES=lambda v: _get_buffer_type(v, "crdWidth", strided=True),
    LEVEL=_pick_level,
    MATRIX="tensor<`4x8|1x1|2x3`x$F, #sparse_tensor.encoding<{ map = (d0, d1) ->",
    CSR="$MATRIX (d0 : dense, d1 : compressed) }>>",
    ORDERED="$MATRIX (d0 : compressed(nonunique), d1 : singleton) }>>",
    UNORDERED="$MATRIX (d0 : compressed(nonunique, nonordered), d1 : singleton(nonordered)) }>>",
    ALGORITHM="#sparse_tensor<SparseTensorSortAlgorithm "
    "`hybrid_quick_sort|insertion_sort_stable|quick_sort|heap_sort`>",
    LIST="tensor<$D2xindex>",
    SLICE="tensor<?x$F, #sparse_tensor.encoding<{ map = (d0 : #sparse_tensor<slice(`1|0|?`, ?, `2|1|?`)>) -> "
    "(d0 : compressed) }>>",
)


@rule(4, each=_FORMS.names)
def generate_op(b: Builder, name: str) -> None:
    _FORMS.build(b, name)


@rule(0.7)
def generate_foreach(b: Builder) -> None:
    source, carried = b.value(type := _pick_sparse_type(b)), b.pick_values()
    with b.region((*[INDEX] * type.rank, type.element, *get_types(carried))) as body:
        b.fill()
        finish(b, "sparse_tensor.yield", get_types(carried))
    b.op("sparse_tensor.foreach", (source, *carried), get_types(carried), [body])


@rule(1.5)
def generate_tensor_op(b: Builder) -> None:
    """The sparsifier has dedicated rewrites for these tensor ops."""
    source, variant = b.value(type := _pick_sparse_type(b)), b.draw(5)
    if variant == 0:
        updated = b.emit("tensor.insert", (b.value(type.element), source, *b.pick_indices(source)), type)
        b.emit("sparse_tensor.load", (updated,), type, hasInserts=UNIT)
    elif variant == 1:
        b.emit("tensor.dim", (source, b.constant(b.draw(type.rank))), INDEX)
    elif variant == 2:
        groups = ArrayAttr((ArrayAttr(tuple(map(IntAttr, range(type.rank)))),))
        size = type.size if (type.size or 0) < 1 << 62 else None
        b.emit("tensor.collapse_shape", (source,), _draw_sparse_type(b, (size,), type.element), reassociation=groups)
    elif variant == 3:
        b.emit("tensor.cast", (source,), type.with_shape((None,) * type.rank))
    else:
        result = _draw_sparse_type(b, (None,) * b.draw_int(1, 3), type.element)
        b.emit("tensor.reshape", (source, b.value(get_tensor_type((result.rank,), INDEX))), result)


@rule(6)
def generate_kernel(b: Builder) -> None:
    reads, _, write = b.pick(_KERNELS.split(", ")).partition(">")
    accesses = [*reads.removesuffix(" ").split(" "), write.strip()] if reads else [write.strip()]
    loops = list(dict.fromkeys("".join(accesses)))
    extents, element = dict(zip(loops, _draw_shape(b, len(loops)), strict=True)), _draw_element(b)
    operands: list[Value] = []
    maps = []
    for access in accesses:
        shape = tuple(extents[loop] for loop in access)
        results: list[Dim | Binary] = [Dim(loops.index(loop)) for loop in access]
        if results and len(operands) + 2 < len(accesses) and b.odd():  # The input subscript of a convolution.
            results[0], shape = Binary("+", results[0], Dim(len(loops) - 1)), (None, *shape[1:])
        type = _draw_sparse_type(b, shape, element) if shape and b.draw(3) < 2 else get_tensor_type(shape, element)
        is_empty = len(operands) + 1 == len(accesses) and b.draw(2)
        operands.append(b.emit("tensor.empty", b.pick_sizes(type), type) if is_empty else b.value(type))
        maps.append(AffineMap(len(loops), 0, tuple(results)))
    with b.region([element] * len(operands), scalar=True) as body:
        *inputs, accumulator = body.args
        value = inputs[0] if inputs else accumulator
        for other in inputs[1:] or [value] * b.draw(2):
            value = _emit_binary(b, value, other)
        if b.draw(4) == 3:
            value = _emit_unary(b, value, len(loops))
        if len(loops) > len(accesses[-1]) or b.draw(4) == 3:
            value = _emit_reduce(b, accumulator, value)
        b.op("linalg.yield", (value,))
    kinds = [OpaqueAttr(f"#linalg.iterator_type<{'parallel' if loop in write else 'reduction'}>") for loop in loops]
    props = {"indexing_maps": ArrayAttr(tuple(maps)), "iterator_types": ArrayAttr(tuple(kinds))}
    b.grouped("linalg.generic", (operands[:-1], operands[-1:]), (operands[-1].type,), [body], **props)


def _emit_arithmetic(b: Builder, left: Value, right: Value) -> Value:
    if isinstance(left.type, IntegerType):
        names = "arith.addi arith.muli arith.addi arith.muli arith.subi arith.andi arith.xori arith.divsi arith.shli"
    elif isinstance(left.type, FloatType):
        names = "arith.addf arith.mulf arith.addf arith.mulf arith.subf arith.divf arith.maximumf"
    else:
        names = "complex.add complex.mul complex.sub complex.div"
    return b.emit(b.pick(names.split()), (left, right), left.type)


def _build_branch(b: Builder, type: Type, arity: int) -> Block:
    """Build a region of a semiring op, which computes the result where an entry is present or absent."""
    with b.region([type] * arity) as body:
        value = _emit_arithmetic(b, body.args[0], body.args[-1]) if arity and b.draw(4) < 3 else None
        b.op("sparse_tensor.yield", (value or (body.args[0] if arity else _create_invariant(b, type)),))
    return body


def _create_invariant(b: Builder, type: Type) -> Value:
    return b.constant(b.draw(2), type) if has_literals(type) else b.argument(type)


def _emit_binary(b: Builder, left: Value, right: Value) -> Value:
    if b.draw(4) < 3:
        return _emit_arithmetic(b, left, _create_invariant(b, left.type) if b.odd() else right)
    regions = [_build_branch(b, left.type, arity) if b.draw(3) < 2 else None for arity in (2, 1, 1)]
    sides = zip(("left_identity", "right_identity"), regions[1:], strict=True)
    identities = {side: UNIT for side, body in sides if not body and b.draw(2)}
    return b.op("sparse_tensor.binary", (left, right), (left.type,), regions, **identities).result


def _emit_unary(b: Builder, value: Value, loop_count: int) -> Value:
    variant, type = b.draw(4), value.type
    if variant == 0 or not has_literals(type):
        regions = [_build_branch(b, type, arity) if b.draw(3) < 2 else None for arity in (1, 0)]
        return b.op("sparse_tensor.unary", (value,), (type,), regions).result
    if variant == 1:
        with b.region((type,)) as body:
            b.op("sparse_tensor.yield", (emit_cast(b, body.args[0], I1),))
        return b.op("sparse_tensor.select", (value,), (type,), [body]).result
    if variant == 2:
        index = b.emit("linalg.index", (), INDEX, dim=IntAttr(b.draw(loop_count)))
        return _emit_arithmetic(b, value, emit_cast(b, index, type))
    b.fill(2)
    return pick_yields(b, (type,))[0]


def _emit_reduce(b: Builder, accumulator: Value, value: Value) -> Value:
    if b.draw(4) < 3:
        return _emit_arithmetic(b, accumulator, value)
    operands = (accumulator, value, _create_invariant(b, value.type))
    return b.op("sparse_tensor.reduce", operands, (value.type,), [_build_branch(b, value.type, 2)]).result
