"""Branches: diamonds, switches, loops and unreachable blocks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fuzzer.dialects.declare.shape import get_types
from fuzzer.generators import edges
from fuzzer.generators.builder import Builder
from fuzzer.generators.loop_nests import enter_loop
from fuzzer.generators.registry import rule
from fuzzer.generators.results import combine_values, finish, pick_yields
from fuzzer.generators.rules.arith import pick_condition
from fuzzer.generators.rules.scf import emit_loop_test, emit_table_lookup
from fuzzer.ir.attributes import DenseAttr, IntArray, StringAttr
from fuzzer.ir.core import Block, Value
from fuzzer.ir.types import I1, I8, I32, I64, INDEX, Type, get_vector_type

Successor = tuple[Block, Sequence[Value]]


@contextmanager
def _allow_branches(b: Builder) -> Iterator[None]:
    """If the current region must have a single block, build inside an `scf.execute_region`."""
    if b.may_branch:
        yield
        return
    types = [b.draw_element()]
    with b.region(branches=True) as body:
        yield
        finish(b, "scf.yield", types)
    b.op("scf.execute_region", (), types, [body])


def _emit_br(b: Builder, block: Block, values: Sequence[Value]) -> None:
    b.op("cf.br", values).successors = [block]


def _emit_cond_br(b: Builder, condition: Value, on_true: Successor, on_false: Successor) -> None:
    b.grouped("cf.cond_br", ((condition,), on_true[1], on_false[1])).successors = [on_true[0], on_false[0]]


def _build_arm(b: Builder, join: Block) -> Successor:
    """Build a path to `join`: direct, through a block that only forwards its arguments, or through one with ops."""
    types, variant = get_types(join.args), b.draw(4)
    if variant == 3:
        return join, b.get_values(types)
    operands = b.get_values(types) if variant == 2 else b.pick_values(1)
    with b.enter_block(b.add_block(get_types(operands)), branches=True) as block:
        if variant < 2:
            b.fill(2)
        _emit_br(b, join, block.args if variant == 2 else pick_yields(b, types))
    return block, operands


def _create_join(b: Builder) -> Block:
    """The block is not yet added to the region, so that it can follow the arms."""
    return Block(get_types(b.pick_values()) or [b.draw_element()])


def _enter_join(b: Builder, join: Block) -> None:
    assert b.block.parent
    b.move_to_block(b.block.parent.append(join))


@rule(3, safe=True)
def generate_diamond(b: Builder) -> None:
    with _allow_branches(b):
        condition, join = pick_condition(b), _create_join(b)
        on_true = _build_arm(b, join)
        _emit_cond_br(b, condition, on_true, on_true if b.draw(8) == 7 else _build_arm(b, join))
        _enter_join(b, join)
        if b.draw(4) == 3:  # Branch on the same condition again, to trigger jump threading.
            join = _create_join(b)
            _emit_cond_br(b, condition, _build_arm(b, join), _build_arm(b, join))
            _enter_join(b, join)


@rule(1.5, safe=True)
def generate_switch(b: Builder) -> None:
    with _allow_branches(b):
        type, join = b.pick((I32, I64, I8)), _create_join(b)
        flag = b.value(type)
        cases = [*dict.fromkeys(edges.draw_integer(b.choices, type) for _ in range(b.draw(4)))]
        default = _build_arm(b, join)
        arms = [_build_arm(b, join) if b.draw(4) < 3 else default for _ in cases]
        groups = ((flag,), default[1], [value for _, values in arms for value in values])
        op = b.grouped("cf.switch", groups, case_operand_segments=IntArray(tuple(len(arm[1]) for arm in arms), I32))
        op.successors = [block for block, _ in (default, *arms)]
        if cases:
            op.props["case_values"] = DenseAttr.from_values(cases, get_vector_type((len(cases),), type))
        _enter_join(b, join)


@rule(3, safe=True)
def generate_loop(b: Builder) -> None:
    """A top-tested or bottom-tested loop. A guard, which may be constant, can skip it."""
    with _allow_branches(b):
        counter_type: Type = b.pick((INDEX, I32, I64))
        count, top_tested, carried = b.draw_trip_count(), b.draw(2), b.pick_values() or [b.scalar()]
        types = get_types(carried)
        header, exit_block = b.add_block([counter_type, *types]), Block(types)
        entry = header, [b.known(0, counter_type), *carried]
        if b.draw(8) == 7:
            _emit_cond_br(b, b.known(0, I1) if b.odd() else b.argument(I1), entry, (exit_block, carried))
        else:
            _emit_br(b, *entry)
        with b.enter_block(header, trip_count=count, branches=True):
            if top_tested:
                body = b.add_block()
                _emit_cond_br(b, emit_loop_test(b, header.args[0], count), (body, ()), (exit_block, header.args[1:]))
                b.move_to_block(body)
            enter_loop(b, header.args[0], (0, max(count - 1, 0)))
            if b.draw(4) == 3:
                emit_table_lookup(b, count)
            b.fill()
            values = pick_yields(b, types)
            values[0] = combine_values(b, header.args[1], values[0]) if b.safe else values[0]
            next_value = b.emit("arith.addi", (header.args[0], b.constant(1, counter_type)), counter_type)
            if top_tested:
                _emit_br(b, header, [next_value, *values])
            else:
                condition = emit_loop_test(b, next_value, count)
                _emit_cond_br(b, condition, (header, [next_value, *values]), (exit_block, values))
        _enter_join(b, exit_block)


@rule(1.5, safe=True)
def generate_dead_block(b: Builder) -> None:
    """A block with no predecessor, or guarded by a false condition. It may branch to live code or to itself."""
    with _allow_branches(b):
        join, operands = _create_join(b), b.pick_values()
        types = get_types(operands)
        with b.enter_block(b.add_block(types), branches=True) as dead:
            b.fill(2)
            variant = b.draw(3)
            if variant == 0:
                _emit_br(b, join, pick_yields(b, get_types(join.args)))
            elif variant == 1:
                _emit_br(b, dead, pick_yields(b, types))
            else:
                condition, yields = pick_condition(b), pick_yields(b, types)
                _emit_cond_br(b, condition, (dead, yields), (join, b.get_values(get_types(join.args))))
        live = join, b.get_values(get_types(join.args))
        if b.draw(2):
            _emit_cond_br(b, b.known(0, I1), (dead, operands), live)
        else:
            _emit_br(b, *live)
        _enter_join(b, join)


@rule(1)
def generate_cycle(b: Builder) -> None:
    """Blocks that branch to each other at random. The graph may be irreducible, or have no exit."""
    with _allow_branches(b):
        join = _create_join(b)
        blocks = [b.add_block(get_types(b.pick_values(1))) for _ in range(b.draw_int(1, 3))]

        def pick_successor() -> Successor:
            block = b.pick([*blocks, *blocks, join])
            return block, b.get_values(get_types(block.args))

        for block in blocks:
            with b.enter_block(block, branches=True):
                if b.draw(2):
                    b.fill(1)
                if b.draw(2):
                    _emit_cond_br(b, pick_condition(b), pick_successor(), pick_successor())
                else:
                    _emit_br(b, *pick_successor())
        _emit_cond_br(b, pick_condition(b), pick_successor(), pick_successor())
        _enter_join(b, join)


@rule(0.3, releases="new")
def generate_unreachable(b: Builder) -> None:
    with _allow_branches(b):
        with b.enter_block(b.add_block(), branches=True) as dead_end:
            b.fill(1)
            b.op("ub.unreachable")
        join = _create_join(b)
        _emit_cond_br(b, pick_condition(b), (dead_end, ()), _build_arm(b, join))
        _enter_join(b, join)


@rule(0.4)
def generate_assert(b: Builder) -> None:
    b.op("cf.assert", (pick_condition(b),), msg=StringAttr(b.pick(("failed", ""))))
