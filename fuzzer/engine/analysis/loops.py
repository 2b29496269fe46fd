"""The bounds and trip counts of `scf.for` and `affine.for`."""

from typing import NamedTuple

from fuzzer.dialects import affine
from fuzzer.dialects.affine import AffineBound
from fuzzer.engine.checked import Int64, ceil_div, is_int64, try_sub
from fuzzer.engine.constants import is_foldable, match_integer, size_of, to_signed, to_unsigned
from fuzzer.engine.expressions import evaluate_map
from fuzzer.ir.affine import AffineMap
from fuzzer.ir.attributes import IntAttr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import IntegerType


def make_constant_bound(value: Int64) -> AffineBound:
    return AffineBound(AffineMap(0, 0, (int(value),)), [])


def evaluate_bound(bound: AffineBound) -> list[Int64] | None:
    return evaluate_map(bound.map, [size_of(operand) for operand in bound.operands])


class Range(NamedTuple):
    lower: Int64
    upper: Int64
    step: Int64

    def trips(self) -> Int64 | None:
        """Return the trip count, or None if `upper - lower` overflows 64 bits. `step` must be positive."""
        span = try_sub(max(self.upper, self.lower), self.lower)
        return None if span is None else ceil_div(span, self.step)


def get_affine_step(loop: Operation) -> Int64:
    return Int64(to_signed(loop.get_prop("step", IntAttr).value, 64))


def get_init_values(loop: Operation) -> list[Value]:
    return loop.operands[len(loop.operands) - len(loop.results) :]


def get_constant_range(loop: Operation) -> Range | None:
    """Return the bounds and the step of `loop` if they are all constants. The step can have any sign."""
    if loop.name == "affine.for":
        lower, upper = map(evaluate_bound, affine.get_for_bounds(loop))
        return Range(max(lower), min(upper), get_affine_step(loop)) if lower and upper else None
    numbers = []
    for value in loop.operands[:3]:
        number = match_integer(value)
        if number is None or not isinstance(value.type, IntegerType) or not is_foldable(value.type):
            return None
        numbers.append(to_unsigned(number, value.type.width) if "unsignedCmp" in loop.props else number)
    return Range(*map(Int64, numbers)) if all(map(is_int64, numbers)) else None


class CountedLoop(NamedTuple):
    bounds: Range
    trip_count: Int64


def match_counted_loop(loop: Operation) -> CountedLoop | None:
    """Return the range and the trip count of `loop` if it has constant bounds and a positive constant step."""
    bounds = get_constant_range(loop)
    trip_count = bounds.trips() if bounds and bounds.step > 0 else None
    return None if bounds is None or trip_count is None else CountedLoop(bounds, trip_count)
