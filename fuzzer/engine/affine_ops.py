"""Builds and edits affine loops."""

from collections.abc import Sequence

from fuzzer.dialects.affine import AffineBound
from fuzzer.dialects.declare.clauses import set_segments
from fuzzer.engine.checked import Int64
from fuzzer.engine.expressions import build_binary
from fuzzer.ir.affine import AffineMap, Dim
from fuzzer.ir.attributes import IntAttr
from fuzzer.ir.core import Block, Operation, Region, Value
from fuzzer.ir.types import INDEX


def set_bounds(loop: Operation, lower: AffineBound, upper: AffineBound, init_values: Sequence[Value] = ()) -> None:
    set_segments(loop, lower.operands, upper.operands, init_values)
    loop.props.update(lowerBoundMap=lower.map, upperBoundMap=upper.map)


def create_empty_loop(
    lower: AffineBound, upper: AffineBound, step: Int64, init_values: Sequence[Value] = ()
) -> Operation:
    """Create an `affine.for` whose body has its block arguments but no ops, not even a terminator."""
    types = [value.type for value in init_values]
    loop = Operation("affine.for", (), types, {"step": IntAttr(int(step), INDEX)}, [Region([Block([INDEX, *types])])])
    set_bounds(loop, lower, upper, init_values)
    return loop


def build_offset_map(offset: Int64) -> AffineMap:
    return AffineMap(1, 0, (build_binary("+", Dim(0), int(offset)),))
