"""Affine loops and accesses, in the patterns that dependence analyses and loop transformations match."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from fuzzer.dialects.declare.shape import get_types, require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.loop_nests import ElementAccess, GeneratedBound, build_affine_loop, build_loop_nest, enter_loop
from fuzzer.generators.operand_sources import allocate_buffer, create_table
from fuzzer.generators.registry import rule
from fuzzer.generators.results import combine_values, emit_cast, pick_yields
from fuzzer.generators.rules.memref import draw_prefetch_flags, get_add_kind
from fuzzer.generators.rules.memref_views import create_alias
from fuzzer.generators.rules.scf import emit_invariant_if, pick_next_values
from fuzzer.generators.rules.scf_parallel import build_parallel_body
from fuzzer.generators.rules.vector_memory import pick_vectorizable
from fuzzer.generators.slices import make_int_list
from fuzzer.generators.subscripts import AffineOperands, add_constant, draw_affine_access
from fuzzer.ir.affine import AffineMap, make_identity_map
from fuzzer.ir.attributes import ArrayAttr, Attribute, DenseAttr
from fuzzer.ir.core import Block, Value
from fuzzer.ir.types import I32, INDEX, get_memref_type, get_tensor_type, get_vector_type


def _build_loop(b: Builder, carried: Sequence[Value] = ()) -> AbstractContextManager[Block]:
    count, lower, step = b.draw_trip_count(), b.pick((0, 0, 0, 0, 0, 1, 2, -3)), b.pick((1, 1, 1, 1, 2, 3))
    last = lower + max(count - 1, 0) * step
    upper = last + 1 + b.draw(step) if count else lower - b.draw(3)
    start, end = GeneratedBound.from_constant(lower), GeneratedBound.from_constant(upper)
    affine, variant = AffineOperands(b), b.draw(16)
    if b.odd():
        start, end = map(GeneratedBound.from_constant, (b.draw_number(Edge.BOUND), b.pick(Edge.BOUND.extreme)))
        step = max(b.draw_number(Edge.DIVISOR), 0)
    elif variant >= 11:
        # A symbolic or triangular bound. The map's other results keep the induction variable within its range.
        value = b.pick(b.dims) if b.dims and variant >= 13 else b.pick_symbol()
        term = affine.add_dim(value) if value in b.dims else affine.add_symbol(value)
        low, high = b.ranges.get(value, (0, 0))
        if variant == 15:
            start = GeneratedBound(affine.build_map(add_constant(term, lower - low)), affine.operands)
            last = max(last, upper - 1)
        elif variant % 2:
            end = GeneratedBound(affine.build_map(add_constant(term, upper - high)), affine.operands)
        else:
            end = GeneratedBound(affine.build_map(add_constant(term, b.draw(3)), upper), affine.operands)
    return build_affine_loop(b, start, end, step, (lower, last), carried)


def _draw_access(b: Builder, buffer: Value) -> ElementAccess:
    """Occasionally draw a memref access, which affine analyses must also account for."""
    return ElementAccess(b.pick_indices(buffer)) if b.draw(16) == 15 else draw_affine_access(b, buffer)


def _emit_statement(b: Builder, sources: Sequence[Value], target: Value, access: ElementAccess | None = None) -> None:
    """target[...] = f(sources[...])"""
    loaded = [(access if access and b.draw(4) < 3 else _draw_access(b, source)).load(b, source) for source in sources]
    if b.dims and b.draw(3) == 2:
        emit_cast(b, b.pick(b.dims), require_shaped(target).element)
    if b.draw(2):
        b.fill(2)
    elif sources and b.draw(4) == 3:
        emit_invariant_if(b, loaded[0])
    elif sources:
        combine_values(b, loaded[0], loaded[-1] if len(loaded) > 1 else b.scalar())
    (access or _draw_access(b, target)).store(b, pick_yields(b, [require_shaped(target).element])[0], target)


def _build_nest(b: Builder, depth: int, build_body: Callable[[], object], carried: Sequence[Value] = ()) -> list[Value]:
    with _build_loop(b, carried) as body:
        if depth > 1:
            inner = _build_nest(b, depth - 1, build_body, body.args[1:] if b.draw(4) < 3 else b.pick_values(1))
            values = inner if get_types(inner) == get_types(carried) else pick_next_values(b, body.args[1:])
        else:
            build_body()
            values = pick_next_values(b, body.args[1:])
        b.op("affine.yield", values)
    return b.block.ops[-1].results


@rule(4, safe=True)
def generate_loop(b: Builder) -> None:
    _build_nest(b, b.pick((1, 1, 2)), b.fill, b.pick_values())


@rule(5, safe=True)
def generate_perfect_nest(b: Builder) -> None:
    """The nest often reads the buffer that it writes, which creates a loop-carried dependence."""
    depth = b.pick((1, 2, 2, 3))
    rank = min(depth, 2)
    extents = (b.draw_extent() + 2 for _ in range(rank))
    target = b.value(get_memref_type(tuple(extents), b.draw_element())) if b.draw(2) else b.shaped("memref")
    sources = [target if b.draw(2) else b.shaped("memref") for _ in range(b.draw(3))]
    _build_nest(b, depth, lambda: _emit_statement(b, sources, target))


@rule(1.2, safe=True)
def generate_running_total(b: Builder) -> None:
    """A perfect nest whose innermost loop carries a value that only the stores use."""
    target = b.shaped("memref")
    initial = b.value(require_shaped(target).element)
    with build_loop_nest(b, b.draw_shape(b.draw_int(1, 2), static=True), affine=True):
        with _build_loop(b, [initial]) as body:
            total = combine_values(b, body.args[1], b.pick((initial, *b.dims)))
            draw_affine_access(b, target).store(b, total, target)
            b.op("affine.yield", [total])
        b.hide_value(b.locals[-1])


@rule(2, safe=True)
def generate_imperfect_nest(b: Builder) -> None:
    """Initialize an element, accumulate into it in an inner loop, and store the result."""
    source, target = b.shaped("memref"), b.shaped("memref")
    with _build_loop(b):
        access = draw_affine_access(b, target)
        if b.draw(2):
            access.store(b, b.value(require_shaped(target).element), target)
        if b.draw(2):
            with _build_loop(b):
                total = combine_values(b, access.load(b, target), _draw_access(b, source).load(b, source))
                access.store(b, total, target)
                b.op("affine.yield")
        else:
            (total,) = _build_nest(b, 1, lambda: _draw_access(b, source).load(b, source), [access.load(b, target)])
            access.store(b, total, target)
        if b.draw(2):
            b.fill(2)
        b.op("affine.yield", pick_yields(b, ()))


@rule(5, safe=True)
def generate_producer_and_consumer(b: Builder) -> None:
    """Each nest reads the previous nest's output, over one shape. A later nest may overwrite an earlier input."""
    first = b.shaped("memref", least=1)
    type = require_shaped(first)
    buffers = [first, allocate_buffer(b, type, stack=b.draw(2) == 1) if b.draw(2) else b.value(type), b.value(type)]
    for stage in range(1, b.pick((3, 3, 4))):
        sources = [buffers[stage - 1]] + [b.pick(buffers)] * b.draw(2)
        target = buffers[stage % 3] if b.draw(4) < 3 else b.pick(buffers)
        with build_loop_nest(b, type.shape, affine=True) as access:
            _emit_statement(b, sources, target, access)
        variant = b.draw(8)
        if variant == 7:
            b.fill(1)
        elif variant == 6:
            view = create_alias(b, target)
            _draw_access(b, view).store(b, b.value(type.element), view)


@rule(3, safe=True)
def generate_load(b: Builder) -> None:
    buffer = b.pick_readable()
    draw_affine_access(b, buffer).load(b, buffer)


@rule(3.5, safe=True)
def generate_table_lookup(b: Builder) -> None:
    table = create_table(b)
    ElementAccess((), AffineMap(0, 0, tuple(map(b.draw_boundary_index, require_shaped(table).shape)))).load(b, table)


@rule(2, safe=True)
def generate_store(b: Builder) -> None:
    buffer = b.pick_indexable("memref")
    draw_affine_access(b, buffer).store(b, b.value(require_shaped(buffer).element), buffer)


@rule(3, safe=True)
def generate_revisit(b: Builder) -> None:
    """Two accesses to one element, with arbitrary ops between them. The second may be in a loop."""
    buffer = b.shaped("memref")
    access, element = draw_affine_access(b, buffer), require_shaped(buffer).element

    def emit_access(is_store: int) -> object:
        if is_store:
            return access.store(b, b.value(element), buffer)
        return combine_values(b, access.load(b, buffer), b.value(element))

    emit_access(b.draw(4) < 3)
    variant = b.draw(4)
    if variant == 3:
        b.fill(2)
    elif variant:
        other = create_alias(b, buffer) if variant == 2 else buffer
        _draw_access(b, other).store(b, b.value(element), other)
    if b.draw(2):
        _build_nest(b, 1, lambda: [emit_access(index) for index in range(b.draw_int(1, 2))], b.pick_values(1))
    else:
        emit_access(b.draw(4) == 3)


@rule(1.2, safe=True)
def generate_vector_access(b: Builder) -> None:
    buffer = pick_vectorizable(b, "memref")
    type = require_shaped(buffer)
    lanes = b.draw_int(1, min(type.shape[-1] or 4, 8))
    access, lane_type = draw_affine_access(b, buffer, lanes), get_vector_type((lanes,), type.element)
    assert access.map
    if b.draw(2):
        b.op("affine.vector_store", (b.value(lane_type), buffer, *access.operands), map=access.map)
        draw_affine_access(b, buffer).load(b, buffer)
    else:
        b.emit("affine.vector_load", (buffer, *access.operands), lane_type, map=access.map)


@rule(2.5, safe=True)
def generate_parallel(b: Builder) -> None:
    target = b.shaped("memref")
    type = require_shaped(target)
    extents = [4 if extent is None else extent for extent in type.shape]
    reduced = [b.draw_element("int" if b.safe else "") for _ in range(b.pick((0, 0, 1)))]
    reduced = [I32 if element == INDEX else element for element in reduced]
    steps = [b.pick((1, 1, 2, 3)) for _ in extents]
    with b.region((INDEX,) * type.rank, trip_count=math.prod(extents), scalar=b.safe or b.draw(2) == 0) as body:
        for induction, extent in zip(body.args, extents, strict=True):
            enter_loop(b, induction, (0, max(extent - 1, 0)), affine=True)
        value, *values = build_parallel_body(b, body.args or [b.constant(0)], [target], [type.element, *reduced])
        ElementAccess(body.args, make_identity_map(type.rank)).store(b, value, target)
        b.op("affine.yield", values)
    affine = AffineOperands(b)
    uppers = [
        [b.pick(Edge.BOUND.extreme) if b.odd() else n, *[affine.draw_expr(1) for _ in range(b.draw(8) == 7)]]
        for n in extents
    ]
    groups, reductions = get_tensor_type((type.rank,), I32), ArrayAttr(tuple(map(get_add_kind, reduced)))
    props: dict[str, Attribute] = {}
    props["lowerBoundsMap"] = AffineMap(0, 0, tuple(b.pick((0, 0, 1)) for _ in extents))
    props["lowerBoundsGroups"] = DenseAttr.from_values([1] * type.rank, groups)
    props["upperBoundsMap"] = affine.build_map(*(expr for group in uppers for expr in group))
    props["upperBoundsGroups"] = DenseAttr.from_values([len(group) for group in uppers], groups)
    props["steps"] = make_int_list(0 if b.odd() and b.odd() else step for step in steps)
    b.op("affine.parallel", affine.operands, reduced, [body], **props, reductions=reductions)


@rule(0.3)
def generate_prefetch(b: Builder) -> None:
    buffer = b.shaped("memref")
    access, flags = draw_affine_access(b, buffer), draw_prefetch_flags(b)
    assert access.map
    b.op("affine.prefetch", (buffer, *access.operands), map=access.map, **flags)


@rule(0.4)
def generate_dma(b: Builder) -> None:
    source, tag, count = b.shaped("memref"), b.value(get_memref_type((1,), I32)), b.index(Edge.EXTENT)
    target = b.value(get_memref_type(require_shaped(source).shape, require_shaped(source).element, "1"))
    buffers = {"src_map": source, "dst_map": target, "tag_map": tag}
    points = {name: draw_affine_access(b, buffer) for name, buffer in buffers.items()}
    operands = [value for name, buffer in buffers.items() for value in (buffer, *points[name].operands)]
    maps = {name: access.map for name, access in points.items() if access.map}
    b.op("affine.dma_start", (*operands, count)).attrs.update(maps)
    b.op("affine.dma_wait", (tag, *points["tag_map"].operands, count)).attrs["tag_map"] = maps["tag_map"]
