"""Patterns for `linalg`."""

from fuzzer.dialects.declare.clauses import set_segments
from fuzzer.engine.checked import Int64, at
from fuzzer.engine.constants import size_of, to_signed
from fuzzer.engine.context import Context
from fuzzer.engine.editing import Rewrite
from fuzzer.engine.fixes import Fix
from fuzzer.engine.folds.rules import rewrites
from fuzzer.ir.attributes import IntArray
from fuzzer.ir.core import Operation
from fuzzer.ir.types import DYNAMIC, ShapedType


@rewrites("linalg.pack")
def drop_needless_padding(op: Operation, context: Context) -> Rewrite | None:
    source, destination, padding, tiles = op.get_segments()
    if not padding or _needs_padding(op, context):
        return None
    set_segments(op, source, destination, [], tiles)
    return Rewrite([op])


def _needs_padding(op: Operation, context: Context) -> bool:
    """Return False only if every tile size is known to divide its dimension and the result has no extra tiles."""
    source, packed = op.operands[0].type, op.operands[1].type
    assert isinstance(source, ShapedType) and isinstance(packed, ShapedType)
    dynamic_tiles = iter(op.get_segments()[3])
    permutation = op.props.get("outer_dims_perm")
    order = permutation.values if isinstance(permutation, IntArray) and permutation.values else range(source.rank)
    dimensions, sizes = (
        op.get_prop("inner_dims_pos", IntArray).values,
        op.get_prop("static_inner_tiles", IntArray).values,
    )
    for dimension, size in zip(dimensions, sizes, strict=True):
        tile = size_of(next(dynamic_tiles)) if size == DYNAMIC else Int64(to_signed(size, 64))
        extent, tile_count = at(source.shape, dimension), at(packed.shape, order.index(dimension))
        if tile is None or extent is None or (tile == 0 and context.has_fix(Fix.PACK_ZERO_TILE)):
            return True
        if extent % tile or tile < 0 or tile_count not in (None, extent / tile):
            return True
    return False
