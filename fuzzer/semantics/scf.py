"""The scf dialect."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from fuzzer.ir.core import Block, Operation, collect_users
from fuzzer.semantics.faults import DataRace, UndefinedBehaviour, Unsupported
from fuzzer.semantics.indexing import fill_dynamic, linearize_indices, list_positions
from fuzzer.semantics.integers import Kernel
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import planned, register_yields, runs
from fuzzer.semantics.props import get_ints, group_operands
from fuzzer.semantics.reductions import is_commutative_reduction
from fuzzer.semantics.speculation import make_poison_results
from fuzzer.semantics.tensor import get_insert_positions, get_slice_layout
from fuzzer.semantics.values import POISON, UNKNOWN, Datum, Shaped, make_splat, require_definite, width_of, wrap_integer

register_yields("scf.yield", "scf.condition", "scf.reduce", "scf.reduce.return", "scf.forall.in_parallel")


def get_induction_range(lower: Datum, upper: Datum, step: Datum, limit: int = 1 << 63) -> range:
    """Return the values of an induction variable. `limit` is the exclusive maximum of its type."""
    if require_definite(step, "step") <= 0:
        raise UndefinedBehaviour("step that is not positive")
    values = range(require_definite(lower, "loop bound"), require_definite(upper, "loop bound"), step)
    if values and values[-1] + step >= limit:  # Analyses use the trip count, but the lowering wraps.
        raise Unsupported("induction variable that overflows")
    return values


def iterate_parallel_points(machine: Machine, *bounds: Sequence[Datum]) -> Iterator[tuple[int, ...]]:
    """Iterate with data race detection. `bounds` are the lower bounds, the upper bounds and the steps."""
    axes = [get_induction_range(*axis) for axis in zip(*bounds, strict=True)]
    size = math.prod((axis[-1] - axis[0]) // axis.step + 1 if axis else 0 for axis in axes)
    machine.consume_fuel(size)
    return machine.memory.iterate_parallel(product(*axes) if size else ())


@runs("scf.for", variadic=True)
def _run_for(
    machine: Machine, op: Operation, lower: Datum, upper: Datum, step: Datum, *inits: Datum
) -> Sequence[Datum]:
    if (lower is POISON or upper is POISON) and machine.may_be_hoisted(op):
        return make_poison_results(op)
    width, body, run = width_of(op.operands[0].type), op.body, machine.get_iteration_runner(op)
    carried: Sequence[Datum] = inits
    if "unsignedCmp" in op.props:
        if require_definite(step, "step") < 0:
            raise Unsupported("unsigned step with its sign bit set")
        lower, upper = (require_definite(bound, "loop bound") % (1 << width) for bound in (lower, upper))
        for value in get_induction_range(lower, upper, step, 1 << width):
            carried = run(body, (wrap_integer(value, width), *carried))
    else:
        for value in get_induction_range(lower, upper, step, 1 << width - 1):
            carried = run(body, (value, *carried))
    return carried


@runs("scf.while", variadic=True)
def _run_while(machine: Machine, op: Operation, *inits: Datum) -> list[Datum]:
    before, after = (region.blocks[0] for region in op.regions)
    carried: Sequence[Datum] = inits
    while True:
        condition, *forwarded = machine.run_block(before, carried)
        if not require_definite(condition, "condition"):
            return forwarded
        carried = machine.run_block(after, forwarded)


@runs("scf.if", variadic=True)
def _run_if(machine: Machine, op: Operation, condition: Datum) -> list[Datum]:
    if condition is POISON and machine.may_be_hoisted(op):
        return make_poison_results(op)
    blocks = op.regions[0 if require_definite(condition, "condition") else 1].blocks
    return machine.run_block(blocks[0]) if blocks else []


@planned("scf.index_switch", variadic=True)
def _plan_index_switch(machine: Machine, op: Operation) -> Kernel:
    default, *regions = op.regions
    by_case = dict(zip(get_ints(op.props["cases"]), regions, strict=True))
    return lambda flag: machine.run_region(by_case.get(require_definite(flag, "condition"), default))


@runs("scf.execute_region", variadic=True)
def _run_execute_region(machine: Machine, op: Operation) -> list[Datum]:
    return machine.run_region(op.regions[0])


@runs("scf.parallel", variadic=True)
def _run_parallel(machine: Machine, op: Operation, *operands: Datum) -> list[Datum]:
    *bounds, inits = group_operands(op, operands)
    combiners = [region.blocks[0] for region in op.body.ops[-1].regions]
    machine.reduction_blocks.update(combiners)
    is_commutative = [
        all(is_commutative_reduction(block, arg, block.ops[-1].operands[0]) for arg in block.args)
        for block in combiners
    ]
    totals = [*inits]
    for point in iterate_parallel_points(machine, *bounds):
        for index, value in enumerate(machine.run_block(op.body, point)):
            (total,) = machine.run_block(combiners[index], (totals[index], value))
            totals[index] = total if is_commutative[index] else make_splat(op.results[index].type, UNKNOWN)
    return totals


def _get_read_positions(machine: Machine, user: Operation, output: Shaped, body: Block) -> Sequence[int]:
    """Return the positions of the shared `output` that `user` may have read in the last iteration."""
    if user.name in ("tensor.dim", "tensor.parallel_insert_slice"):
        return ()
    if user.parent is not body or user.name not in ("tensor.extract", "tensor.extract_slice"):
        return range(len(output.elements))
    rest = [machine.frame[value] for value in user.operands[1:]]
    return (
        [linearize_indices(output.shape, rest)]
        if user.name == "tensor.extract"
        else list_positions(*get_slice_layout(user, output, rest))
    )


@planned("scf.forall", variadic=True)
def _plan_forall(machine: Machine, op: Operation) -> Kernel:
    body, uses = op.body, collect_users(op)
    statics = [get_ints(op.props[name]) for name in ("staticLowerBound", "staticUpperBound", "staticStep")]
    shared = body.args[len(statics[0]) :]

    def run_loop(*operands: Datum) -> list[Datum]:
        *dynamic, outputs = group_operands(op, operands)
        bounds = [fill_dynamic(static, iter(rest), "loop bound") for static, rest in zip(statics, dynamic, strict=True)]
        results = [Shaped(output.shape, [*output.elements]) for output in outputs]
        writers: dict[tuple[int, int], tuple[int, ...]] = {}
        reads = []
        for point in iterate_parallel_points(machine, *bounds):
            machine.run_block(body, (*point, *outputs))
            for output_index, arg in enumerate(shared):
                for user in uses.get(arg, ()):
                    reads.append((point, output_index, _get_read_positions(machine, user, outputs[output_index], body)))
                    machine.consume_fuel(len(reads[-1][2]) >> 2)
            for insert in body.ops[-1].body.ops:
                if insert.name != "tensor.parallel_insert_slice":
                    raise Unsupported(f"op {insert.name}")
                source, destination, *rest = (machine.frame[value] for value in insert.operands)
                output_index = shared.index(insert.operands[1])
                machine.consume_fuel(len(source.elements))
                for index, element in zip(
                    get_insert_positions(insert, source, destination, rest), source.elements, strict=True
                ):
                    if (output_index, index) in writers and not machine.options.order:
                        raise DataRace("data race")
                    writers[output_index, index], results[output_index].elements[index] = point, element
        # Once bufferized, a shared output is updated in place, so such a read may see the old value or the new.
        if any(
            writers.get((output_index, index), point) != point
            for point, output_index, indices in reads
            for index in indices
        ):
            raise Unsupported("read of an element that another iteration writes")
        return results

    return run_loop
