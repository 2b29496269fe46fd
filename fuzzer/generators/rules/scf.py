"""Structured loops and conditionals."""

from collections.abc import Sequence
from dataclasses import dataclass

from fuzzer.dialects.arith import INT_PREDICATES
from fuzzer.dialects.declare.shape import get_types, require_shaped
from fuzzer.generators import edges
from fuzzer.generators.base_builder import classify_type
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.loop_nests import ElementAccess, enter_loop
from fuzzer.generators.operand_sources import emit_dim
from fuzzer.generators.registry import rule
from fuzzer.generators.results import combine_values, finish, pick_yields
from fuzzer.generators.rules.arith import pick_condition
from fuzzer.generators.slices import get_statics
from fuzzer.ir.attributes import UNIT, IntArray, IntAttr
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.types import I1, I8, I16, I32, I64, INDEX, IntegerType, Type, get_shaped_type

_EDGES = (Edge.BOUND, Edge.BOUND, Edge.DIVISOR)
_LESS = tuple(IntAttr(INT_PREDICATES.index(name)) for name in ("slt", "ult"))


@dataclass(frozen=True, slots=True)
class LoopRangeOperands:
    bounds: tuple[Value, Value, Value]  # Lower, upper and step.
    iv_range: tuple[int, int]  # Inclusive range of the induction variable. An estimate in unconstrained mode.
    trip_count: int


def draw_loop_range(b: Builder, type: IntegerType = INDEX, *, allow_invalid_step: bool = True) -> LoopRangeOperands:
    """Without `allow_invalid_step`, a non-positive step is never a literal, for ops whose verifier checks it."""
    count, lower, step = b.draw_trip_count(), b.pick((0, 0, 0, 0, 1, 2, -1, -6)), b.pick((1, 1, 1, 2, 3, 4))
    if type.width == 8 and count and b.draw(2):  # Each value fits the type, but upper - lower overflows it.
        lower, step = -120, min(240 // count, 120)
    last = lower + max(count - 1, 0) * step
    upper = last + 1 + b.draw(step) if count else lower - b.draw(4)
    if b.safe and type == INDEX and b.draw(5) == 4:
        shortened = b.emit("arith.subi", (b.constant(upper), b.pick_symbol()), INDEX)
        b.used.add(shortened)
        return LoopRangeOperands((b.known(lower), shortened, b.known(step)), (lower, last), count)
    numbers = [b.pick(edge.extreme) if b.odd(edge) else n for edge, n in zip(_EDGES, (lower, upper, step), strict=True)]
    start, end, stride = [b.value(type) if not b.safe and b.draw(8) == 7 else b.known(n, type) for n in numbers]
    if not b.safe and type == INDEX and b.draw(6) == 5:
        end = emit_dim(b) or end
    if not allow_invalid_step and b.ranges.get(stride, (0, 0))[0] <= 0:
        stride = b.emit("arith.addi", (stride, b.constant(0)), INDEX)
    return LoopRangeOperands((start, end, stride), (lower, last), count)


def emit_loop_test(b: Builder, counter: Value, limit: int) -> Value:
    """Emit `counter < limit`, for a counter that increases from zero."""
    bound = b.value(counter.type) if not b.safe and b.draw(3) == 2 else b.known(limit, counter.type)
    return b.emit("arith.cmpi", (counter, bound), I1, predicate=b.pick(_LESS))


def pick_next_values(b: Builder, carried: Sequence[Value]) -> list[Value]:
    """Pick a loop's yields: usually accumulated; sometimes unchanged, swapped, invariant or an induction variable."""
    values = pick_yields(b, get_types(carried))
    for index, old in enumerate(carried):
        variant = b.draw(8)
        if variant < 5 and classify_type(old.type).endswith(("int", "float")) and not old.type.startswith("memref"):
            values[index] = combine_values(b, old, values[index]) if variant < 3 or b.safe else values[index]
        elif variant == 7 and not b.safe:
            values[index] = b.pick([value for value in (*carried, *b.inductions) if value.type == old.type])
    return values


def _use_induction(b: Builder, induction: Value) -> None:
    """Scale and offset `induction`, the pattern that range folding and strength reduction match."""
    value = induction
    for _ in range(b.draw(3)):
        other = b.known(b.draw_int(-4, 5), value.type) if b.draw(3) else b.value(value.type)
        value = b.emit(b.pick(("arith.muli", "arith.addi", "arith.subi")), (value, other), value.type)


def emit_table_lookup(b: Builder, count: int) -> None:
    """Index a constant table by a loop counter, which an optimistic analysis initially assumes to be constant."""
    type = get_shaped_type(b.pick(("vector", "tensor")), (max(count, 2),), b.pick((I32, I8, I64)))
    table, index = b.emit_literal(edges.draw_dense(b.choices, type), type), b.position(type.size)
    if type.kind == "vector":
        b.emit("vector.extract", (table, index), type.element, static_position=get_statics([index]))
    else:
        b.emit("tensor.extract", (table, index), type.element)


def emit_invariant_if(b: Builder, value: Value) -> Value:
    """Emit an `scf.if` whose condition is invariant in the function, while the values that it captures are not."""
    with b.region() as then_block:
        b.op("scf.yield", [combine_values(b, value, b.scalar())])
    with b.region() as else_block:
        finish(b, "scf.yield", [value.type])
    return b.op("scf.if", (b.argument(I1),), (value.type,), [then_block, else_block]).result


def _build_nest(
    b: Builder, depth: int, carried: Sequence[Value], ranges: list[LoopRangeOperands] | None = None
) -> Operation:
    """With `ranges`, all bounds are computed outside and the nest is perfect."""
    loop = ranges[-depth] if ranges else draw_loop_range(b, INDEX if b.draw(4) < 3 else b.pick((I32, I8, I16, I64)))
    types = get_types(carried)
    with b.region((loop.bounds[0].type, *types), trip_count=loop.trip_count) as body:
        enter_loop(b, body.args[0], loop.iv_range)
        if depth > 1 and ranges:
            b.op("scf.yield", _build_nest(b, depth - 1, body.args[1:], ranges).results)
        else:
            _use_induction(b, body.args[0])
            b.fill()
            if depth > 1:
                _build_nest(b, depth - 1, body.args[1:] if b.draw(2) else b.pick_values())
            elif not carried:
                buffer = b.pick_indexable("memref")
                ElementAccess(b.pick_indices(buffer)).store(
                    b, pick_yields(b, [require_shaped(buffer).element])[0], buffer
                )
            b.op("scf.yield", pick_next_values(b, body.args[1:]))
    return b.op("scf.for", (*loop.bounds, *carried), types, [body])


@rule(6, safe=True)
def generate_counted_loop(b: Builder) -> None:
    _build_nest(b, b.pick((1, 1, 1, 2)), b.pick_values())


@rule(3, safe=True)
def generate_perfect_nest(b: Builder) -> None:
    outer, ranges = b.trip_count, []
    for _ in range(b.pick((2, 2, 3))):
        ranges.append(draw_loop_range(b))
        b.trip_count *= max(ranges[-1].trip_count, 1)
    b.trip_count = outer
    _build_nest(b, len(ranges), b.pick_values(), ranges)


@rule(0.5, safe=True, releases="new")
def generate_unsigned_loop(b: Builder) -> None:
    type, carried = b.pick((I8, I16, I32)), b.scalar()
    count, step = b.draw_trip_count(), b.draw_int(1, 3)
    lower = (1 << type.width - 1) - b.draw_int(-2, 6)  # The range crosses the signed maximum.
    bounds = [b.known(n, type) for n in (lower, lower + count * step, 0 if b.odd() else step)]
    with b.region((type, carried.type), trip_count=count) as body:
        combine_values(b, body.args[1], body.args[0])
        b.fill(2)
        finish(b, "scf.yield", [carried.type])
    b.op("scf.for", (*bounds, carried), [carried.type], [body], unsignedCmp=UNIT)


def _build_branch(b: Builder, types: Sequence[Type]) -> Block:
    with b.region() as body:
        if b.draw(4) < 3:
            b.fill(2)
        finish(b, "scf.yield", types)
    return body


def _emit_if(b: Builder, condition: Value) -> None:
    types = get_types(b.pick_values()) or ([b.draw_element()] if b.scalar_only else [])
    branches = [_build_branch(b, types), _build_branch(b, types) if types or b.draw(2) else None]
    b.op("scf.if", (condition,), types, branches)


@rule(4, safe=True, scalar=True)
def generate_if(b: Builder) -> None:
    condition = pick_condition(b)
    _emit_if(b, condition)
    variant = b.draw(6)
    if variant >= 4:  # Canonicalization merges adjacent ops with equal or opposite conditions.
        _emit_if(b, condition if variant == 4 else b.emit("arith.xori", (condition, b.constant(1, I1)), I1))


@rule(1, safe=True)
def generate_nested_if(b: Builder) -> None:
    types, outer, inner = get_types(b.pick_values()), pick_condition(b), pick_condition(b)
    fallback = b.get_values(types)
    with b.region() as then_block:
        with b.region() as inner_else:
            b.op("scf.yield", fallback if b.draw(2) else b.get_values(types))
        b.op("scf.yield", b.op("scf.if", (inner,), types, [_build_branch(b, types), inner_else]).results)
    with b.region() as else_block:
        b.op("scf.yield", fallback)
    b.op("scf.if", (outer,), types, [then_block, else_block if types else None])


@rule(3.5, safe=True)
def generate_while(b: Builder) -> None:
    """`scf.condition` may duplicate, drop or reorder the forwarded values."""
    type, count, step = b.pick((I32, INDEX, I64, I8)), b.draw_trip_count(), b.pick((1, 1, 2, 3))
    initial = [b.known(0, type), *b.pick_values()]
    types = get_types(initial)
    with b.region(types, trip_count=count + 1) as before:
        condition = emit_loop_test(b, before.args[0], count * step)
        forwarded = [*before.args[1:]]
        variant = b.draw(4)
        if variant == 3:
            _emit_if(b, condition)
        elif variant == 2:
            b.fill(2)
        if variant >= 2:
            last_type = b.locals[-1].type
            forwarded += pick_yields(b, [last_type if classify_type(last_type) in ("int", "float") else I1])
        forwarded += [b.pick([*forwarded, before.args[0]]) for _ in range(b.draw(3))]
        forwarded = [before.args[0], *(b.choices.shuffle(forwarded) if b.draw(2) else forwarded)]
        b.op("scf.condition", (condition, *forwarded))
    with b.region(get_types(forwarded), trip_count=count) as after:
        enter_loop(b, after.args[0], (0, max(count * step - 1, 0)))
        if b.draw(4):
            b.used.difference_update(after.args[1:])
        if b.draw(8) == 7:
            emit_table_lookup(b, count * step)
        if b.draw(2):
            b.fill()
        values = pick_yields(b, types[1:])
        stride = b.known(0 if b.odd(Edge.DIVISOR) else step, type)
        b.op("scf.yield", (b.emit("arith.addi", (after.args[0], stride), type), *values))
    op = b.op("scf.while", initial, get_types(forwarded), [before, after])
    if b.draw(3) == 2:
        b.hide_value(b.pick(op.results))


@rule(1, safe=True)
def generate_index_switch(b: Builder) -> None:
    types = get_types(b.pick_values())
    cases = tuple(dict.fromkeys(b.pick((0, 1, 2, 3, -1, 1 << 32, (1 << 32) + 1)) for _ in range(b.draw(4))))
    flag = b.value(INDEX) if b.draw(2) else b.position(4)
    b.op("scf.index_switch", (flag,), types, [_build_branch(b, types) for _ in (None, *cases)], cases=IntArray(cases))


@rule(0.8, safe=True)
def generate_execute_region(b: Builder) -> None:
    types = get_types(b.pick_values())
    with b.region(branches=True) as body:
        b.fill()
        finish(b, "scf.yield", types)
    b.op("scf.execute_region", (), types, [body])
