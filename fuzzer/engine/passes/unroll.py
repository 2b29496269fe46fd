"""`affine-loop-unroll`: unrolls innermost loops that have constant bounds."""

from dataclasses import dataclass
from typing import ClassVar

from fuzzer.dialects import affine
from fuzzer.engine.affine_ops import build_offset_map, create_empty_loop, set_bounds
from fuzzer.engine.analysis.loops import Range, get_init_values, make_constant_bound, match_counted_loop
from fuzzer.engine.analysis.structure import functions, has_symbol_result, open_ops
from fuzzer.engine.checked import Int64, try_add, try_mul
from fuzzer.engine.context import Context
from fuzzer.engine.editing import Rewrite, apply_rewrites
from fuzzer.engine.options import option
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import INDEX

_FULL_UNROLL = -1
_GROWTH_FACTOR, _GROWTH_OFFSET = 8, 1000  # A run adds at most factor * (ops in the function) + offset ops.


@dataclass(frozen=True, slots=True)
class Unroll:
    """Unroll innermost affine loops"""

    name: ClassVar[str] = "affine-loop-unroll"
    unroll_factor: Int64 = option(Int64(4), "Number of copies of the body; -1 to unroll fully")
    unroll_up_to_factor: bool = option(False, "Fully unroll a loop whose trip count is below the factor")
    cleanup_unroll: bool = option(False, "Fully unroll the remainder loop")
    unroll_full_threshold: Int64 = option(
        Int64(0), "With a factor of -1, unroll only loops up to this trip count, at any depth", type="uint"
    )
    unroll_num_reps: Int64 = option(Int64(1), "Number of times to unroll the innermost loops", type="uint")

    def run(self, root: Operation, context: Context) -> bool:
        return sum(self._unroll_function(function) for function in functions(root)) > 0

    def _unroll_function(self, function: Operation) -> bool:
        by_threshold = self.unroll_factor == _FULL_UNROLL and self.unroll_full_threshold > 0
        budget, rounds = Int64(_GROWTH_FACTOR * len(function.walk()) + _GROWTH_OFFSET), 0
        while by_threshold or rounds < self.unroll_num_reps:
            loops = {op: match_counted_loop(op) for op in open_ops(function) if op.name == "affine.for"}
            if by_threshold:
                threshold = self.unroll_full_threshold
                loops = {op: info for op, info in loops.items() if info and info.trip_count <= threshold}
            outer_ops = {ancestor for loop in loops for ancestor in loop.iter_ancestors()}
            rewrites = {}
            for loop, info in loops.items():
                if info is None or loop in outer_ops or has_symbol_result(loop):
                    continue
                if (factor := self._choose_factor(info.trip_count)) is None:
                    continue
                cost = try_mul(factor, 2 * len(loop.walk()))  # The remainder can be as large as the main loop.
                if cost is not None and cost <= budget:
                    budget -= cost
                    if rewrite := self._unroll_loop(loop, info.bounds, info.trip_count, factor):
                        rewrites[loop] = rewrite
            if not apply_rewrites(function, rewrites):
                break
            rounds += 1
        return rounds > 0

    def _choose_factor(self, trip_count: Int64) -> Int64 | None:
        factor = self.unroll_factor
        if factor == _FULL_UNROLL or (self.unroll_up_to_factor and trip_count < factor):
            return trip_count
        return factor if 1 < factor <= trip_count or factor == trip_count == 1 else None

    def _unroll_loop(self, loop: Operation, bounds: Range, trip_count: Int64, factor: Int64) -> Rewrite | None:
        rewrite, values = Rewrite(), get_init_values(loop)
        if factor == trip_count:
            return rewrite.replace(loop.results, _emit_iterations(rewrite, loop, bounds, Int64(0), trip_count, values))
        main_trips = trip_count - trip_count % factor
        length = try_mul(bounds.step, main_trips)
        end = None if length is None else try_add(bounds.lower, length)
        if end is None:
            return None
        lower, upper = make_constant_bound(bounds.lower), make_constant_bound(end)
        main_loop, body = create_empty_loop(lower, upper, bounds.step * factor, values), Rewrite()
        iv, *carried = main_loop.body.args
        for index in range(int(factor)):
            offset = Operation("affine.apply", [iv], [INDEX], {"map": build_offset_map(bounds.step * index)})
            carried = body.clone_block(loop.body, [body.add_op(offset).result if index else iv, *carried])
        main_loop.body.set_ops([*body.ops, Operation("affine.yield", carried)])
        values = rewrite.add_op(main_loop).results
        if trip_count - main_trips > 1 and not self.cleanup_unroll:
            set_bounds(rewrite.add_op(loop), make_constant_bound(end), affine.get_for_bounds(loop)[1], values)
            return rewrite
        return rewrite.replace(loop.results, _emit_iterations(rewrite, loop, bounds, main_trips, trip_count, values))


def _emit_iterations(
    rewrite: Rewrite, loop: Operation, bounds: Range, start: Int64, end: Int64, values: list[Value]
) -> list[Value]:
    """Clone the body of `loop` for each iteration in [`start`, `end`), and return the last yielded values."""
    for iteration in range(int(start), int(end)):
        values = rewrite.clone_block(loop.body, [rewrite.add_constant(bounds.lower + bounds.step * iteration), *values])
    return values
