"""Edge-case types: scalable vectors, layouts, unranked shapes and unusual element types."""

from fuzzer.generators.base_builder import BaseBuilder
from fuzzer.ir import affine
from fuzzer.ir.types import (
    F32,
    ShapedType,
    Type,
    get_complex_type,
    get_integer_type,
    get_memref_type,
    get_shaped_type,
    get_vector_type,
)


def make_scalable(b: BaseBuilder, type: ShapedType) -> ShapedType:
    positions = (b.pick((type.rank - 1, type.rank - 1, 0)),) if type.rank else ()
    return get_shaped_type("vector", type.shape, type.element, (), positions)


def draw_edge_container(b: BaseBuilder, kind: str) -> ShapedType:
    """Draw a ranked tensor or memref type with a layout, or with elements other than signless integers and floats."""
    shape = b.draw_shape()
    if kind == "memref" and shape and b.draw(2):
        return get_memref_type(shape, b.draw_element(), _draw_layout(b, len(shape)))
    elements = [
        get_complex_type(F32),
        get_integer_type(8, "u"),
        get_integer_type(32, "s"),
        get_vector_type((4,), F32),
        get_vector_type((), F32),
    ]
    if kind == "memref":
        elements += [get_memref_type(b.draw_shape(), b.draw_element()), get_memref_type(None, F32)]
    return get_shaped_type(kind, shape, b.pick(elements))


def draw_edge_alloc_type(b: BaseBuilder) -> ShapedType:
    """Draw an edge-case memref type without a strided layout, whose allocation would need symbol operands."""
    type = draw_edge_container(b, "memref")
    return b.draw_shaped_type("memref") if "strided" in type else type


def _draw_layout(b: BaseBuilder, rank: int) -> str:
    dims: list[affine.Expr] = [*map(affine.Dim, range(rank))]
    variant = b.draw(4)
    if variant < 2:
        strides = ", ".join([b.pick(("1", "?", "4", "-1", "64")) for _ in dims])
        return f"strided<[{strides}], offset: {b.pick(('?', '3', '0'))}>"
    if variant == 2:
        tile = b.pick((4, 1, 3, 32))
        dims[-1:] = affine.Binary("floordiv", dims[-1], tile), affine.Binary("mod", dims[-1], tile)
    else:
        dims = [affine.Binary("+", dims[-1], 2), *dims[:-1]]
    return str(affine.AffineMap(rank, 0, tuple(dims)))


def draw_edge_type(b: BaseBuilder) -> Type:
    variant = b.draw(5)
    if variant < 2:
        return draw_edge_container(b, ("memref", "tensor")[variant])
    if variant == 2:
        return get_shaped_type(b.pick(("tensor", "memref")), None, b.draw_element())
    if variant == 3:
        return make_scalable(b, b.draw_shaped_type("vector"))
    return b.pick(
        (get_complex_type(F32), get_integer_type(8, "u"), get_integer_type(16, "s"), Type("none"), Type("tuple<>"))
    )
