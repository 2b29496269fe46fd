"""Buffers and non-affine accesses."""

from fuzzer.dialects.arith import ATOMIC_KINDS
from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.edge_types import draw_edge_alloc_type
from fuzzer.generators.edges import Edge
from fuzzer.generators.loop_nests import ElementAccess
from fuzzer.generators.operand_sources import allocate_buffer, create_global, create_table
from fuzzer.generators.registry import rule
from fuzzer.generators.results import combine_values, finish
from fuzzer.generators.rules.arith import pick_condition
from fuzzer.generators.rules.memref_views import create_alias, emit_memref_cast, is_simple, pick_simple_buffer
from fuzzer.generators.subscripts import draw_access
from fuzzer.ir.attributes import Attribute, IntAttr
from fuzzer.ir.types import I1, I8, I32, INDEX, FloatType, Type, get_memref_type


@rule(3, safe=True)
def generate_load(b: Builder) -> None:
    buffer = b.pick_readable()
    ElementAccess(b.pick_indices(buffer)).load(b, buffer)


@rule(3, safe=True)
def generate_store(b: Builder) -> None:
    buffer = b.pick_indexable("memref")
    access = ElementAccess(b.pick_indices(buffer))
    access.store(b, b.value(require_shaped(buffer).element), buffer)
    if b.draw(3) == 2:
        b.fill(1)
        access.load(b, buffer)


@rule(2.5, safe=True, each="alloc alloca")
def generate_allocation(b: Builder, name: str) -> None:
    type = draw_edge_alloc_type(b) if b.draw_bool(b.config.edge_type_rate) else b.draw_shaped_type("memref")
    allocate_buffer(b, type, stack=name == "memref.alloca")


@rule(1.5, safe=True)
def generate_scratch(b: Builder) -> None:
    """Allocate a buffer, store to it, load from it and deallocate it."""
    start = len(b.locals)
    buffer = allocate_buffer(b, b.draw_shaped_type("memref"))
    access = draw_access(b, buffer)
    access.store(b, b.value(require_shaped(buffer).element), buffer)
    b.fill(2)
    access.load(b, buffer)
    b.op("memref.dealloc", (buffer,))
    if b.safe or not b.odd():
        b.locals[start:] = [value for value in b.locals[start:] if not value.type.startswith("memref")]


@rule(1.5, safe=True)
def generate_variable(b: Builder) -> None:
    """A small stack slot that is only loaded and stored, as mem2reg and SROA require."""
    element = b.draw_element()
    name = "memref.alloca" if b.scope.takes_arguments else "memref.alloc"
    slot = b.hide_value(b.grouped(name, ((), ()), (get_memref_type((2,) * b.draw(2), element),)).result)
    access = ElementAccess([b.constant(b.draw(2))] * require_shaped(slot).rank)
    if not b.odd():
        access.store(b, b.value(element), slot)
    with b.region() as then_block:
        access.store(b, combine_values(b, access.load(b, slot), b.scalar()), slot)
        b.op("scf.yield")
    b.op("scf.if", (pick_condition(b),), (), [then_block, None])
    access.load(b, slot)


@rule(1.5, safe=True)
def generate_global(b: Builder) -> None:
    with b.enter_prologue():
        buffer = create_global(b, get_memref_type(b.draw_shape(static=True), b.draw_element()), constant=b.draw(2) == 0)
    draw_access(b, buffer).load(b, buffer)


@rule(1.2, safe=True)
def generate_table_lookup(b: Builder) -> None:
    table = create_table(b)
    ElementAccess([b.known(b.draw_boundary_index(extent)) for extent in require_shaped(table).shape]).load(b, table)


@rule(1.5, safe=True)
def generate_copy(b: Builder) -> None:
    source = b.shaped("memref")
    target = b.get_unaliased(source.type, [source])
    if b.draw(3) == 2 and is_simple(require_shaped(source)):
        source = emit_memref_cast(b, source)
    b.op("memref.copy", (source, target))


@rule(1.2, safe=True)
def generate_dim(b: Builder) -> None:
    buffer = b.pick_indexable("memref")
    if require_shaped(buffer).rank and b.draw(4) < 3:
        b.emit("memref.dim", (buffer, b.position(require_shaped(buffer).rank)), INDEX)
    else:
        b.emit("memref.rank", (buffer,), INDEX)


@rule(0.8)
def generate_unranked(b: Builder) -> None:
    type = require_shaped(buffer := pick_simple_buffer(b))
    unranked = b.emit("memref.cast", (buffer,), type.with_shape(None)) if b.draw(2) else b.value(type.with_shape(None))
    variant = b.draw(4)
    if variant == 0:
        b.emit("memref.cast", (unranked,), type.with_shape(b.draw_shape()))
    elif variant == 1:
        b.emit("memref.dim", (unranked, b.index(Edge.POSITION)), INDEX)
    elif variant == 2:
        b.emit("memref.rank", (unranked,), INDEX)
    else:
        b.op("memref.copy", (unranked, b.value(unranked.type)))


def get_add_kind(type: Type) -> IntAttr:
    """Additions are the only atomic and reduction kinds whose enum values are the same in every release."""
    return IntAttr(ATOMIC_KINDS.index("addf" if isinstance(type, FloatType) else "addi"))


@rule(1, safe=True)
def generate_atomic_rmw(b: Builder) -> None:
    buffer = b.shaped("memref")
    element = require_shaped(buffer).element
    if element != INDEX:
        operands = (b.value(element), buffer, *b.pick_indices(buffer))
        b.emit("memref.atomic_rmw", operands, element, kind=get_add_kind(element))


@rule(0.7, releases="new")
def generate_atomic_rmw_of_any_kind(b: Builder) -> None:
    buffer = b.shaped("memref")
    element = require_shaped(buffer).element
    if element != INDEX:
        is_float = isinstance(element, FloatType)
        kinds = [kind for kind, name in enumerate(ATOMIC_KINDS) if name == "assign" or name.endswith("f") == is_float]
        operands = (b.value(element), buffer, *b.pick_indices(buffer))
        b.emit("memref.atomic_rmw", operands, element, kind=IntAttr(b.pick(kinds)))


@rule(0.5, safe=True)
def generate_generic_atomic_rmw(b: Builder) -> None:
    buffer = b.shaped("memref")
    element = require_shaped(buffer).element
    if element != INDEX:
        other = b.scalar()
        with b.region((element,), scalar=True) as body:
            b.op("memref.atomic_yield", [combine_values(b, body.args[0], other)])
        b.op("memref.generic_atomic_rmw", (buffer, *b.pick_indices(buffer)), (element,), [body])


@rule(0.6, safe=True)
def generate_alloca_scope(b: Builder) -> None:
    types = [b.draw_element() for _ in range(b.draw(2))]
    with b.region() as body:
        allocate_buffer(b, b.draw_shaped_type("memref"), stack=True)
        b.fill(2)
        finish(b, "memref.alloca_scope.return", types)
    b.op("memref.alloca_scope", (), types, [body])


@rule(0.8)
def generate_metadata(b: Builder) -> None:
    buffer = pick_simple_buffer(b)
    base = require_shaped(buffer).with_shape(())
    view = create_alias(b, buffer) if b.draw(4) else buffer
    if b.draw(4) < 3:
        b.op("memref.extract_strided_metadata", (view,), (base, *[INDEX] * (1 + 2 * require_shaped(view).rank)))
    else:
        b.emit("memref.extract_aligned_pointer_as_index", (view,), INDEX)


@rule(0.5)
def generate_bytes_as(b: Builder) -> None:
    byte_buffer, type = (
        b.value(get_memref_type((b.pick((2048, None, 0)),), I8)),
        get_memref_type(b.draw_shape(), b.draw_element()),
    )
    b.emit("memref.view", (byte_buffer, b.index(Edge.POSITION), *b.pick_sizes(type)), type)


@rule(0.5)
def generate_realloc(b: Builder) -> None:
    element = b.draw_element()
    type = get_memref_type(b.draw_shape(1), element)
    b.emit("memref.realloc", (b.value(get_memref_type(b.draw_shape(1), element)), *b.pick_sizes(type)), type)


@rule(0.4)
def generate_reshape(b: Builder) -> None:
    buffer, rank = pick_simple_buffer(b), b.pick((1, 2, 3, None))
    result = require_shaped(buffer).with_shape(b.draw_shape(rank) if rank else None)
    b.emit("memref.reshape", (buffer, b.value(get_memref_type((rank,), b.pick((INDEX, I32))))), result)


@rule(0.3)
def generate_memory_space_cast(b: Builder) -> None:
    type = require_shaped(buffer := pick_simple_buffer(b))
    b.emit(
        "memref.memory_space_cast", (buffer,), get_memref_type(type.shape, type.element, *b.pick((("1",), (), ("5",))))
    )


def draw_prefetch_flags(b: Builder) -> dict[str, Attribute]:
    flags = {name: IntAttr(b.draw(2), I1) for name in ("isWrite", "isDataCache")}
    return {**flags, "localityHint": IntAttr(b.draw(4), I32)}


@rule(0.2)
def generate_prefetch(b: Builder) -> None:
    buffer = b.shaped("memref")
    b.op("memref.prefetch", (buffer, *b.pick_indices(buffer)), **draw_prefetch_flags(b))


@rule(0.3, releases="new")
def generate_assume_alignment(b: Builder) -> None:
    buffer = b.shaped("memref")
    b.emit("memref.assume_alignment", (buffer,), buffer.type, alignment=IntAttr(b.pick((16, 1, 1 << 30)), I32))


@rule(0.2)
def generate_dma(b: Builder) -> None:
    source, tag, count = b.shaped("memref"), b.value(get_memref_type((1,), I32)), b.index(Edge.EXTENT)
    target, index = b.value(source.type), b.position(1)
    b.op("memref.dma_start", (source, *b.pick_indices(source), target, *b.pick_indices(target), count, tag, index))
    b.op("memref.dma_wait", (tag, index, count))
