"""The vector dialect's ops on values. `transfers` has those on memory."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, repeat

from fuzzer.dialects.linalg_structure import get_indexing_maps
from fuzzer.ir.affine import AffineMap, Dim
from fuzzer.ir.core import Operation
from fuzzer.ir.types import DYNAMIC, FloatType, ShapedType, Type, get_element_type
from fuzzer.semantics import indexing, integers
from fuzzer.semantics.bits import get_bit_width, reinterpret_bits
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.floats import REASSOC
from fuzzer.semantics.indexing import gather_elements, get_strides, iterate_points, list_positions, scatter_elements
from fuzzer.semantics.integers import Kernel, select_value
from fuzzer.semantics.iteration import IterationSpace
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import register_yields, runs
from fuzzer.semantics.props import get_flags, get_int, get_ints, get_keyword
from fuzzer.semantics.reductions import make_combiner
from fuzzer.semantics.values import (
    POISON,
    Datum,
    Shaped,
    count_elements,
    get_static_shape,
    make_scalar,
    make_splat,
    merge_indefinite,
    require_definite,
)

_MASKABLE: dict[str, Kernel] = {}

register_yields("vector.yield")


def register_maskable[F: Kernel](name: str) -> Callable[[F], F]:
    """Like `runs`, for a function that also takes `mask=` if its op is inside a `vector.mask`."""

    def register_function(function: F) -> F:
        _MASKABLE[name] = function
        return runs(name)(function)

    return register_function


def decode_mask(mask: Shaped | None, size: int = 0) -> list[bool]:
    """Return whether each lane is enabled. Without a mask, all `size` lanes are."""
    return [True] * size if mask is None else [require_definite(element, "mask") != 0 for element in mask.elements]


@runs("vector.mask", variadic=True)
def _run_mask(machine: Machine, op: Operation, mask: Shaped, passthru: Shaped | None = None) -> list[Datum]:
    *inner, terminator = op.body.ops
    for masked_op in inner:
        if masked_op.name not in _MASKABLE:
            raise Unsupported(f"masked {masked_op.name}")
        result = _MASKABLE[masked_op.name](
            machine, masked_op, *(machine.frame[value] for value in masked_op.operands), mask=mask
        )
        machine.frame.update(zip(masked_op.results, [result], strict=False))
    results = [machine.frame[value] for value in terminator.operands]
    if passthru is None:
        return results
    if mask.shape != passthru.shape or any(_is_permuted(masked_op) for masked_op in inner):
        raise Unsupported("pass-through value whose lanes differ from the mask")
    return [
        Shaped(mask.shape, [*map(select_value, mask.elements, results[0].elements, passthru.elements, strict=False)])
    ]


def _is_permuted(op: Operation) -> bool:
    map = op.props.get("permutation_map")
    axes = [expr.position for expr in map.results if isinstance(expr, Dim)] if isinstance(map, AffineMap) else []
    return axes != sorted(axes)


def _wrap_scalar(value: Datum) -> Shaped:
    return value if type(value) is Shaped else Shaped((), [value])


def _make_result(op: Operation, elements: list[Datum]) -> Datum:
    type = op.results[0].type
    return Shaped(get_static_shape(type), elements) if isinstance(type, ShapedType) else elements[0]


@runs("vector.broadcast")
def _run_broadcast(machine: Machine, op: Operation, source: Datum) -> Shaped:
    return indexing.broadcast_elements(_wrap_scalar(source), get_static_shape(op.result.type))


@runs("vector.shape_cast")
def _run_shape_cast(machine: Machine, op: Operation, source: Shaped) -> Datum:
    return _make_result(op, source.elements)


@runs("vector.bitcast")
def _run_bitcast(machine: Machine, op: Operation, source: Shaped) -> Datum:
    return _make_result(
        op, reinterpret_bits(source.elements, get_element_type(op.operands[0].type), get_element_type(op.result.type))
    )


@runs("vector.transpose")
def _run_transpose(machine: Machine, op: Operation, source: Shaped) -> Shaped:
    return indexing.transpose_elements(source, get_ints(op.props["permutation"]))


@runs("vector.step")
def _run_step(machine: Machine, op: Operation) -> Datum:
    type = op.result.type
    return _make_result(
        op, [make_scalar(lane, get_element_type(type)) for lane in range(count_elements(get_static_shape(type)))]
    )


@runs("vector.to_elements", variadic=True)
def _run_to_elements(machine: Machine, op: Operation, source: Shaped) -> list[Datum]:
    return source.elements


def _get_element_range(op: Operation, shape: tuple[int, ...], dynamic: Sequence[Datum]) -> Datum:
    """Return the range of the elements at the op's position, or the op's indefinite result."""
    if any(type(index) is not int for index in dynamic):
        return merge_indefinite(*dynamic)
    static = get_ints(op.props["static_position"]) if "static_position" in op.props else [DYNAMIC] * len(dynamic)
    indices = indexing.fill_dynamic(static, iter(dynamic))
    if not all(0 <= index < extent for index, extent in zip(indices, shape, strict=False)):
        return POISON
    size = count_elements(shape[len(indices) :])
    start = indexing.linearize_indices(shape[: len(indices)], indices) * size
    return range(start, start + size)


@runs("vector.extract", "vector.extractelement")
def _run_extract(machine: Machine, op: Operation, source: Shaped, *dynamic: Datum) -> Datum:
    span = _get_element_range(op, source.shape, dynamic)
    return (
        _make_result(op, source.elements[span.start : span.stop])
        if type(span) is range
        else make_splat(op.result.type, span)
    )


@runs("vector.insert", "vector.insertelement")
def _run_insert(machine: Machine, op: Operation, value: Datum, destination: Shaped, *dynamic: Datum) -> Datum:
    span = _get_element_range(op, destination.shape, dynamic)
    return (
        scatter_elements(destination, span, _wrap_scalar(value).elements)
        if type(span) is range
        else make_splat(op.result.type, span)
    )


def _get_slice_positions(op: Operation, vector: Shaped, sizes: Sequence[int]) -> list[int]:
    if any(stride != 1 for stride in get_ints(op.props["strides"])):
        raise Unsupported("vector slice with strides")
    rank, offsets = len(vector.shape), get_ints(op.props["offsets"])
    offsets, sizes = (*offsets, *[0] * (rank - len(offsets))), (*[1] * (rank - len(sizes)), *sizes)
    return indexing.list_slice_positions(vector.shape, offsets, sizes)


@runs("vector.extract_strided_slice")
def _run_extract_strided_slice(machine: Machine, op: Operation, source: Shaped) -> Datum:
    return _make_result(
        op, [source.elements[index] for index in _get_slice_positions(op, source, get_static_shape(op.result.type))]
    )


@runs("vector.insert_strided_slice")
def _run_insert_strided_slice(machine: Machine, op: Operation, value: Shaped, destination: Shaped) -> Shaped:
    return scatter_elements(destination, _get_slice_positions(op, destination, value.shape), value.elements)


@runs("vector.shuffle")
def _run_shuffle(machine: Machine, op: Operation, first: Shaped, second: Shaped) -> Datum:
    both, size = first.elements + second.elements, count_elements(first.shape[1:])
    rows = ([POISON] * size if row < 0 else both[row * size : (row + 1) * size] for row in get_ints(op.props["mask"]))
    return _make_result(op, [element for row in rows for element in row])


@runs("vector.interleave")
def _run_interleave(machine: Machine, op: Operation, even: Shaped, odd: Shaped) -> Datum:
    return _make_result(op, [element for pair in zip(even.elements, odd.elements, strict=True) for element in pair])


@runs("vector.deinterleave")
def _run_deinterleave(machine: Machine, op: Operation, source: Shaped) -> list[Datum]:
    return [_make_result(op, source.elements[start::2]) for start in (0, 1)]


@runs("vector.create_mask")
def _run_create_mask(machine: Machine, op: Operation, *sizes: Datum) -> Datum:
    if any(type(size) is not int for size in sizes):
        return make_splat(op.result.type, merge_indefinite(*sizes))
    shape = get_static_shape(op.result.type) or (1,)
    machine.consume_fuel(count_elements(shape))
    return _make_result(op, [-all(map(int.__lt__, point, sizes, strict=False)) for point in iterate_points(shape)])


@runs("vector.constant_mask")
def _run_constant_mask(machine: Machine, op: Operation) -> Datum:
    return _run_create_mask(machine, op, *get_ints(op.props["mask_dim_sizes"]))


def _make_op_combiner(op: Operation) -> Kernel:
    kind = get_keyword(op.props["kind"]) if "kind" in op.props else "add"
    return make_combiner(kind, get_element_type(op.results[0].type), get_flags(op) | REASSOC)


def _accumulate_terms(
    op: Operation, initial: Datum, indices: Iterable[int], terms: Iterable[Datum], mask: Iterable[bool]
) -> Datum:
    combine, totals = _make_op_combiner(op), [*_wrap_scalar(initial).elements]
    for index, term, enabled in zip(indices, terms, mask, strict=False):
        if enabled:
            totals[index] = combine(totals[index], term)
    return _make_result(op, totals)


@register_maskable("vector.reduction")
def _run_reduction(
    machine: Machine, op: Operation, source: Shaped, *initial: Datum, mask: Shaped | None = None
) -> Datum:
    machine.consume_fuel(len(source.elements))
    enabled = decode_mask(mask, len(source.elements))
    terms = [*initial, *(element for element, is_enabled in zip(source.elements, enabled, strict=True) if is_enabled)]
    if not terms:
        raise Unsupported("reduction of no elements")
    return _accumulate_terms(op, terms[0], repeat(0), terms[1:], repeat(True))


@register_maskable("vector.multi_reduction")
def _run_multi_reduction(
    machine: Machine, op: Operation, source: Shaped, initial: Datum, mask: Shaped | None = None
) -> Datum:
    machine.consume_fuel(len(source.elements))
    reduced, kept = get_ints(op.props["reduction_dims"]), iter(get_strides(_wrap_scalar(initial).shape))
    indices = list_positions(
        0, source.shape, [0 if axis in reduced else next(kept) for axis in range(len(source.shape))]
    )
    return _accumulate_terms(op, initial, indices, source.elements, decode_mask(mask, len(indices)))


def _promote_elements(value: Shaped, source: Type, element: Type) -> list[Datum]:
    """Narrower integers are sign-extended, which does not change their representation."""
    if isinstance(source, FloatType) != isinstance(element, FloatType) or get_bit_width(source) > get_bit_width(
        element
    ):
        raise Unsupported("contraction into a narrower or different type")
    return value.elements


@register_maskable("vector.contract")
def _run_contract(
    machine: Machine, op: Operation, a: Shaped, b: Shaped, initial: Datum, mask: Shaped | None = None
) -> Datum:
    maps, shapes = get_indexing_maps(op), [a.shape, b.shape, _wrap_scalar(initial).shape]
    space, element = IterationSpace.infer(maps, shapes, range(maps[0].dims)), get_element_type(op.result.type)
    machine.consume_fuel(space.count_points(space.order))
    *reads, targets = (
        space.list_positions(map, shape, get_strides(shape)) for map, shape in zip(maps, shapes, strict=True)
    )
    factors = [
        map(_promote_elements(value, get_element_type(operand.type), element).__getitem__, indices)
        for value, operand, indices in zip((a, b), op.operands, reads, strict=False)
    ]
    return _accumulate_terms(
        op,
        initial,
        targets,
        map(make_combiner("mul", element, REASSOC), *factors, strict=False),
        decode_mask(mask, len(targets)),
    )


@register_maskable("vector.outerproduct")
def _run_outerproduct(
    machine: Machine, op: Operation, a: Shaped, b: Datum, *initial: Shaped, mask: Shaped | None = None
) -> Datum:
    if mask is not None and not initial:
        raise Unsupported("masked outer product without an accumulator")
    machine.consume_fuel(count_elements(get_static_shape(op.result.type)))
    multiply = make_combiner("mul", get_element_type(op.result.type), REASSOC if initial else integers.NO_FLAGS)
    products = [multiply(x, y) for x in a.elements for y in _wrap_scalar(b).elements]
    if not initial:
        return _make_result(op, products)
    return _accumulate_terms(op, initial[0], range(len(products)), products, decode_mask(mask, len(products)))


@runs("vector.scan")
def _run_scan(machine: Machine, op: Operation, source: Shaped, initial: Shaped) -> list[Shaped]:
    machine.consume_fuel(len(source.elements))
    axis = get_int(op.props["reduction_dim"])
    strides = get_strides(source.shape)
    combine = _make_op_combiner(op)
    starts = list_positions(0, initial.shape, strides[:axis] + strides[axis + 1 :])
    indices, scanned, totals = [], [], []
    for start, first in zip(starts, initial.elements, strict=True):
        line = gather_elements(source, [source.shape[axis]], [strides[axis]], start).elements
        running = [*accumulate(line if get_int(op.props["inclusive"]) else [first, *line[:-1]], combine)]
        indices += list_positions(start, [len(line)], [strides[axis]])
        scanned += running
        totals.append(running[-1])
    return [scatter_elements(source, indices, scanned), Shaped(initial.shape, totals)]
