"""Computations on shapes, and the constraints that guard them."""

from fuzzer.dialects.declare.shape import get_types
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.forms import Forms
from fuzzer.generators.registry import rule
from fuzzer.generators.results import finish
from fuzzer.ir.attributes import DenseAttr
from fuzzer.ir.types import INDEX, Type, get_tensor_type

# An op returns `!shape.shape` or `!shape.size` if any operand may hold an error, so SIZE depends on SHAPE.
_FORMS = Forms(
    "shape",
    """
    const_shape: => !shape.shape; shape = $EXTENTS
    const_shape: => $FIXED; shape = $EXTENTS
    const_size: => !shape.size; value = $DIVISOR : index
    const_witness: => !shape.witness; passing = $BOOL
    broadcast: $FIXED, $FIXED => $SHAPE
    shape_of: tensor<$U$E> => $SHAPE
    shape_of: memref<$U$E> => $SHAPE
    add mul: $SIZE, `$SIZE|#EXTENT` => $SIZE
    div: $SIZE, `$SIZE|#DIVISOR` => $SIZE
    min max meet: !shape.size, !shape.size => !shape.size
    max min meet: !shape.shape, !shape.shape => !shape.shape
    shape_eq: $FIXED, $FIXED => i1
    any: $SHAPE, *$SHAPE => $SHAPE
    broadcast: $SHAPE, $SHAPE, *$SHAPE => $SHAPE
    broadcast: $FIXED, ?$OTHER => tensor<?xindex>
    concat: $SHAPE, $SHAPE => $SHAPE
    split_at: $SHAPE, #POSITION => $SHAPE, $SHAPE
    rank num_elements: $SHAPE => $SIZE
    get_extent: $SHAPE, #POSITION => $SIZE
    dim: tensor<$U$E>, #POSITION => index
    dim: tensor<$U$E>, !shape.size => !shape.size
    from_extents: *#EXTENT, ?!shape.size => !shape.shape
    from_extent_tensor: `$FIXED|tensor<?xindex>` => !shape.shape
    to_extent_tensor: $SHAPE => `tensor<?xindex>|$FIXED`
    index_to_size: #EXTENT => !shape.size
    size_to_index: $SIZE => index
    value_as_shape: tensor<$Dx$I> => $SHAPE
    with_shape: tensor<$U$E>, $SHAPE => !shape.value_shape
    value_of: !shape.value_shape => tensor<$U$E>
    shape_eq is_broadcastable: $SHAPE, *$SHAPE, ?$FIXED => i1
    cstr_broadcastable cstr_eq: $SHAPE, $SHAPE, *$SHAPE, ?$FIXED => !shape.witness
    cstr_require: i1 => !shape.witness; msg = "no"
    assuming_all: !shape.witness, *!shape.witness => !shape.witness
    debug_print: !shape.size => !shape.size
    """,
    SHAPE="`tensor<?xindex>|tensor<?xindex>|!shape.shape`",
    SIZE=lambda v: "!shape.size" if v.expand("$SHAPE") == "!shape.shape" else "index",
    RANK="`2|1|0|3`",
    FIXED="tensor<$RANKxindex>",
    OTHER="tensor<$RANK2xindex>",
    EXTENTS=lambda v: _make_extents([v.b.draw_number(Edge.EXTENT) for _ in range(int(v.expand("$RANK")))]),
)


def _make_extents(numbers: list[int]) -> DenseAttr:
    return DenseAttr.from_values(numbers, get_tensor_type((len(numbers),), INDEX))


@rule(4, each=_FORMS.names)
def generate_op(b: Builder, name: str) -> None:
    _FORMS.build(b, name)


@rule(0.7)
def generate_assuming(b: Builder) -> None:
    witness = _FORMS.build(b, b.pick(("cstr_broadcastable", "const_witness", "assuming_all", "cstr_require"))).result
    types = get_types(b.pick_values())
    with b.region() as body:
        b.fill()
        finish(b, "shape.assuming_yield", types)
    b.op("shape.assuming", (witness,), types, [body])


@rule(0.3)
def generate_reduce(b: Builder) -> None:
    shape = _FORMS.build(b, b.pick(("shape_of", "const_shape"))).result
    extent = Type("!shape.size") if shape.type == "!shape.shape" else INDEX
    carried = b.pick_values()
    with b.region((INDEX, extent, *get_types(carried))) as body:
        b.fill()
        finish(b, "shape.yield", get_types(carried))
    b.op("shape.reduce", (shape, *carried), get_types(carried), [body])
