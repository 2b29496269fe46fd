"""Parallel loops, free of races in safe mode, and loops with a schedule for software pipelining."""

import math
from collections.abc import Sequence

from fuzzer.dialects.declare.shape import get_types, require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.loop_nests import ElementAccess, enter_loop
from fuzzer.generators.registry import rule
from fuzzer.generators.results import combine_values, emit_cast, pick_yields
from fuzzer.generators.rules.scf import draw_loop_range
from fuzzer.generators.slices import Slice, draw_mixed, get_operands, get_statics
from fuzzer.ir.attributes import UNIT, IntAttr
from fuzzer.ir.core import Block, Value
from fuzzer.ir.types import INDEX, FloatType, Type, get_memref_type, get_tensor_type


def build_parallel_body(
    b: Builder, inductions: Sequence[Value], written: Sequence[Value], types: Sequence[Type]
) -> list[Value]:
    """Build a parallel loop's body, which reads only buffers outside `written` and computes scalars of `types`."""
    if b.draw(4):
        source = b.get_unaliased(b.shaped("memref").type, written)
        ElementAccess(b.pick_indices(source)).load(b, source)
    if b.draw(2):
        emit_cast(b, b.pick(inductions), types[0])
    b.fill()
    return pick_yields(b, types)


def _build_reducer(b: Builder, type: Type) -> Block:
    integer_ops = ("addi", "muli", "maxsi", "minui", "andi", "ori", "xori", "minsi", "maxui")
    name = b.pick(("addf", "mulf", "maximumf") if isinstance(type, FloatType) else integer_ops)
    with b.region((type, type), scalar=True) as body:
        value = b.emit(f"arith.{name}", body.args, type)
        if b.odd():
            b.fill(1)
            value = b.value(type)
        b.op("scf.reduce.return", (value,))
    return body


@rule(4, safe=True)
def generate_parallel(b: Builder) -> None:
    rank = b.pick((1, 1, 2, 2, 3) if b.trip_count == 1 else (1,))
    ranges = [draw_loop_range(b, allow_invalid_step=False) for _ in range(rank)]
    ranges = ranges[: 1 + (ranges[0].trip_count < 5)] if b.safe else ranges
    for _ in range(b.pick((1, 1, 2))):  # Adjacent loops over the same iteration space can be fused.
        initial = [b.scalar("int" if b.safe else "") for _ in range(b.pick((0, 0, 0, 1, 2)))]
        shape = tuple(loop.iv_range[1] - loop.iv_range[0] + 1 for loop in ranges)
        written = [] if initial and b.draw(2) else [b.value(get_memref_type(shape, b.draw_element()))]
        trip_count = math.prod(loop.trip_count for loop in ranges)
        with b.region((INDEX,) * len(ranges), trip_count=trip_count, scalar=b.safe or b.draw(2) == 0) as body:
            for induction, loop in zip(body.args, ranges, strict=True):
                enter_loop(b, induction, loop.iv_range)
            types = [*get_types(initial), *(require_shaped(buffer).element for buffer in written)]
            values = build_parallel_body(b, body.args, written, types)
            for buffer in written:
                indices = [_subtract_lower(b, v, loop.iv_range[0]) for v, loop in zip(body.args, ranges, strict=True)]
                ElementAccess(indices).store(b, values.pop(), buffer)
            b.op("scf.reduce", values, (), [_build_reducer(b, value.type) for value in values])
        groups = [[loop.bounds[index] for loop in ranges] for index in range(3)]
        b.grouped("scf.parallel", (*groups, initial), get_types(initial), [body])


def _subtract_lower(b: Builder, induction: Value, lower: int) -> Value:
    return b.emit("arith.subi", (induction, b.constant(lower)), INDEX) if lower else induction


@rule(2.5, safe=True)
def generate_forall(b: Builder) -> None:
    """Each iteration writes one element of a memref, or one slice of a shared tensor."""
    output = b.shaped(b.pick(("tensor", "memref")), least=1)
    type = require_shaped(output)
    shared = [output] if type.kind == "tensor" else []
    extents = [4 if extent is None else extent for extent in type.shape]
    lower = [draw_mixed(b, b.pick((0, 0, 0, 1)), Edge.BOUND, dynamic_rate=0.1) for _ in extents]
    upper = [draw_mixed(b, extent, Edge.BOUND) for extent in extents]
    steps = [0 if b.odd() and b.odd() else draw_mixed(b, b.pick((1, 1, 2)), Edge.DIVISOR, 0.1) for _ in extents]
    arguments = (*(INDEX,) * type.rank, *get_types(shared))
    with b.region(arguments, trip_count=math.prod(extents), scalar=b.safe or b.draw(2) == 0) as body:
        inductions = body.args[: type.rank]
        for induction, extent in zip(inductions, extents, strict=True):
            enter_loop(b, induction, (0, max(extent - 1, 0)))
        (value,) = build_parallel_body(b, inductions, [output], [type.element])
        ones = (1,) * type.rank
        tile = [b.emit("tensor.from_elements", (value,), get_tensor_type(ones, type.element))] if shared else []
        if not shared:
            ElementAccess(inductions).store(b, value, output)
        with b.region() as writes:
            if shared and not b.odd():
                slice = Slice(inductions, ones, ones, ones)
                b.grouped("tensor.parallel_insert_slice", (tile, body.args[-1:], *slice.groups), **slice.props)
        b.op("scf.forall.in_parallel", (), (), [writes])
    statics = {"staticLowerBound": get_statics(lower), "staticUpperBound": get_statics(upper)}
    groups = (get_operands(lower), get_operands(upper), get_operands(steps), shared)
    b.grouped("scf.forall", groups, get_types(shared), [body], **statics, staticStep=get_statics(steps))


@rule(8, safe=True)
def generate_scheduled_loop(b: Builder) -> None:
    """A loop of loads, arithmetic and a store, with a schedule for `test-scf-pipelining`."""
    loop, carried = draw_loop_range(b), [b.scalar() for _ in range(b.draw(3))]
    source = b.shaped("memref")
    target = b.shaped("memref") if b.draw(2) else b.argument(b.draw_shaped_type("memref"))
    with b.region((INDEX, *get_types(carried)), trip_count=loop.trip_count, scalar=True) as body:
        enter_loop(b, body.args[0], loop.iv_range)
        loaded = ElementAccess(b.pick_indices(source)).load(b, source)
        combine_values(b, loaded, b.scalar())
        b.fill(2)
        (stored,) = pick_yields(b, [require_shaped(target).element])
        ElementAccess(b.pick_indices(target)).store(b, stored, target)
        b.op("scf.yield", [combine_values(b, old, b.pick((loaded, stored))) for old in body.args[1:]])
    _assign_schedule(b, body)
    b.op("scf.for", (*loop.bounds, *carried), get_types(carried), [body]).attrs["__test_pipelining_loop__"] = UNIT


def _find_recurrences(body: Block, *, distinct: bool) -> list[tuple[int, int]]:
    """Return the op index pairs (first, last) where `first` depends on `last` of the previous iteration."""
    *ops, terminator = body.ops
    pairs = []
    for argument, next_value in zip(body.args[1:], terminator.operands, strict=True):
        last = next(index for index, op in enumerate(ops) if op is next_value.owner)
        pairs += [(i, last) for i, op in enumerate(ops) if any(argument in nested.operands for nested in op.walk())]
    # In safe mode, available buffers never overlap. In unconstrained mode, one may be a view of another.
    accesses = [(i, op.operands[op.name == "memref.store"]) for i, op in enumerate(ops) if op.name.startswith("mem")]
    pairs += [(first, last) for first, one in accesses for last, other in accesses if one is other or not distinct]
    return pairs


def _assign_schedule(b: Builder, body: Block) -> None:
    """Stages are non-decreasing along the body, which preserves the order within an iteration.

    A recurrence may span two stages if later stages run first in the kernel, and otherwise lies within one.
    """
    ops, recurrences, late_first = body.ops[:-1], _find_recurrences(body, distinct=b.safe), b.draw(4) < 3
    stages: list[int] = []
    for index in range(len(ops)):
        limits = [stages[first] + late_first for first, last in recurrences if first < index <= last]
        stages.append(min([stages[-1] + b.pick((0, 1, 0, 1, 1, 2)), 3, *limits]) if stages else 0)
    order = sorted(range(len(ops)), key=lambda index: -stages[index] if late_first else 0)
    for position, index in enumerate(order):
        ops[index].attrs["__test_pipelining_stage__"] = IntAttr(stages[index])
        ops[index].attrs["__test_pipelining_op_order__"] = IntAttr(position)
