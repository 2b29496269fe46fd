"""Affine arithmetic and conditions."""

import math

from fuzzer.dialects.declare.shape import get_types
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.registry import rule
from fuzzer.generators.results import finish
from fuzzer.generators.slices import draw_mixed, get_operands, get_statics
from fuzzer.generators.subscripts import AffineOperands
from fuzzer.ir.affine import IntegerSet
from fuzzer.ir.attributes import UNIT
from fuzzer.ir.core import Block, Operation
from fuzzer.ir.types import INDEX


@rule(3, safe=True, scalar=True)
def generate_apply(b: Builder) -> None:
    """Chain the ops, so that canonicalization composes their maps."""
    outer = b.dims
    for _ in range(b.pick((1, 1, 2, 3))):
        affine = AffineOperands(b)
        expr = affine.draw_expr(b.draw_int(1, 2) if b.safe else b.draw_int(1, 3))
        b.dims = [b.emit("affine.apply", affine.operands, INDEX, map=affine.build_map(expr))]
    b.dims = outer


@rule(2, safe=True, scalar=True, each="min max")
def generate_extremum(b: Builder, name: str) -> None:
    affine = AffineOperands(b)
    count = b.draw_int(1, 3)
    results = [affine.draw_expr(b.draw(3)) if b.draw(4) < 3 else b.draw_number(Edge.BOUND) for _ in range(count)]
    b.emit(name, affine.operands, INDEX, map=affine.build_map(*results))


def _emit_if(b: Builder) -> Operation:
    affine, types = AffineOperands(b), get_types(b.pick_values())
    count = 0 if b.odd() else b.draw_int(1, 2)
    constraints = tuple((affine.draw_expr(b.draw_int(1, 2)), b.draw(4) == 3) for _ in range(count)) or ((0, True),)
    branches: list[Block | None] = [None, None]
    for index in range(2 if types else b.draw_int(1, 2)):
        with b.region() as branches[index]:
            b.fill(2)
            finish(b, "affine.yield", types)
    condition = IntegerSet(len(affine.dims), len(affine.symbols), constraints)
    return b.op("affine.if", affine.operands, types, branches, condition=condition)


@rule(3, safe=True, releases="new")
def generate_if(b: Builder) -> None:
    _emit_if(b)


@rule(3, releases="old")
def generate_if_with_attribute(b: Builder) -> None:
    op = _emit_if(b)
    op.attrs, op.props = op.props, {}


@rule(1.5, safe=True, scalar=True, releases="new")
def generate_linearize(b: Builder) -> None:
    """Linearize, delinearize or do both, with or without a bound for the outermost index."""
    extents = [b.draw_extent() for _ in range(b.draw_int(1, 3))]
    basis = [draw_mixed(b, extent, Edge.DIVISOR) for extent in extents][b.draw(2) if len(extents) > 1 else 0 :]
    static, dynamic, variant = get_statics(basis), get_operands(basis), b.draw(4)
    indices = [b.position(extent) for extent in extents] if variant % 2 else []
    for step in range(1 + variant // 2):
        if (variant + step) % 2:
            op = b.grouped("affine.linearize_index", (indices, dynamic), (INDEX,), static_basis=static)
            if b.draw(2):
                op.props["disjoint"] = UNIT
        else:
            linear = indices or [b.position(math.prod(extents))]
            op = b.op("affine.delinearize_index", linear + dynamic, [INDEX] * len(extents), static_basis=static)
        indices = op.results


@rule(0.7, scalar=True, releases="old")
def generate_delinearize_by_operands(b: Builder) -> None:
    basis = [b.index(Edge.DIVISOR) for _ in range(b.draw_int(1, 3))]
    b.op("affine.delinearize_index", (b.index(Edge.BOUND), *basis), get_types(basis))
