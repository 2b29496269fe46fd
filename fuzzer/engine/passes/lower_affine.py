"""`lower-affine`: lowers affine loops, conditions, maps and accesses to `scf`, `arith`, `memref` and `vector`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import ClassVar

from fuzzer.dialects import affine
from fuzzer.dialects.arith import ATOMIC_KINDS
from fuzzer.dialects.declare.clauses import set_segments
from fuzzer.dialects.declare.props import get_integers
from fuzzer.engine.analysis.loops import get_affine_step, get_init_values
from fuzzer.engine.checked import Int64, at
from fuzzer.engine.constants import is_foldable, to_signed
from fuzzer.engine.context import Context, PassDeclinedError
from fuzzer.engine.editing import Rewrite, apply_rewrites
from fuzzer.engine.expressions import DIVISION_OPS
from fuzzer.ir.affine import AffineMap, Binary, Dim, Expr, IntegerSet
from fuzzer.ir.core import Block, Operation, Region, Value
from fuzzer.ir.types import I1, FloatType, IntegerType

_ARITH_OPS = {"+": "addi", "*": "muli", "floordiv": "floordivsi", "ceildiv": "ceildivsi"}
_BOUND_OPS = ("maxsi", "minsi")  # The ops that combine the results of a lower and of an upper bound map.
_ACCESS_OPS = {
    "affine.load": "memref.load",
    "affine.store": "memref.store",
    "affine.prefetch": "memref.prefetch",
    "affine.vector_load": "vector.load",
    "affine.vector_store": "vector.store",
}
# For each kind of reduction, the op that combines two values and its identity at a given width.
_REDUCTIONS: dict[str, tuple[str, Callable[[int], float]]] = {
    "addf": ("addf", lambda width: 0.0),
    "mulf": ("mulf", lambda width: 1.0),
    "maximumf": ("maximumf", lambda width: -math.inf),
    "minimumf": ("minimumf", lambda width: math.inf),
    "maxnumf": ("maxnumf", lambda width: math.nan),
    "minnumf": ("minnumf", lambda width: math.nan),
    "addi": ("addi", lambda width: 0),
    "muli": ("muli", lambda width: 1),
    "andi": ("andi", lambda width: -1),
    "ori": ("ori", lambda width: 0),
    "xori": ("xori", lambda width: 0),
    "maxs": ("maxsi", lambda width: 1 << width - 1),
    "mins": ("minsi", lambda width: (1 << width - 1) - 1),
    "maxu": ("maxui", lambda width: 0),
    "minu": ("minui", lambda width: -1),
}


@dataclass(frozen=True, slots=True)
class LowerAffine:
    """Lower affine operations to scf, arith, memref and vector"""

    name: ClassVar[str] = "lower-affine"

    def run(self, root: Operation, context: Context) -> bool:
        rewrites = {}
        for op in root.walk():
            if op.name in _LOWERINGS:
                rewrite = rewrites[op] = Rewrite()
                rewrite.replace(op.results, _LOWERINGS[op.name](op, rewrite))
            elif op.name.startswith("affine.dma"):
                raise PassDeclinedError(op, "cannot be lowered")
        return apply_rewrites(root, rewrites)


def _expand_map(op: Operation, out: Rewrite, map: AffineMap, operands: Sequence[Value]) -> list[Value]:
    def expand_expr(expr: Expr) -> Value:
        if isinstance(expr, int):
            return out.add_constant(expr)
        if not isinstance(expr, Binary):
            return at(operands, expr.position + (0 if isinstance(expr, Dim) else map.dims))
        if expr.op in DIVISION_OPS and isinstance(expr.right, int) and expr.right <= 0:
            raise PassDeclinedError(op, f"has a {expr.op} by {expr.right}, which is not positive")
        left, right = expand_expr(expr.left), expand_expr(expr.right)
        if expr.op != "mod":
            return out.arith(_ARITH_OPS[expr.op], left, right)
        remainder = out.arith("remsi", left, right)
        is_negative = out.add_cmpi("slt", remainder, out.add_constant(0))
        return out.arith("select", is_negative, out.arith("addi", remainder, right), remainder)

    return [expand_expr(result) for result in map.results]


def _reduce_values(out: Rewrite, op_name: str, values: Sequence[Value]) -> Value:
    return reduce(partial(out.arith, op_name), values)


def _lower_map(op: Operation, out: Rewrite) -> list[Value]:
    values = _expand_map(op, out, op.get_prop("map", AffineMap), op.operands)
    result = _reduce_values(out, "maxsi" if op.name == "affine.max" else "minsi", values)
    if not out.ops and isinstance(result.owner, Operation) and result.owner.name in _LOWERINGS:
        # In a graph region or unreachable code, identity maps can form a cycle that has no replacement value.
        result = out.arith("addi", result, out.add_constant(0))
    return [result]


def _lower_access(op: Operation, out: Rewrite) -> list[Value]:
    map = op.get_prop("map", AffineMap)
    start = len(op.operands) - map.dims - map.symbols
    operands = op.operands[:start] + _expand_map(op, out, map, op.operands[start:])
    props = {name: value for name, value in op.props.items() if name != "map"}
    types = [value.type for value in op.results]
    return out.add_op(Operation(_ACCESS_OPS[op.name], operands, types, props, attrs=op.attrs)).results


def _move_regions(op: Operation, out: Rewrite, name: str, operands: list[Value]) -> Operation:
    for region in op.regions:
        for block in region.blocks:
            block.ops[-1].name = "scf.yield"
    return out.add_op(Operation(name, operands, [value.type for value in op.results], regions=op.regions))


def _lower_for(op: Operation, out: Rewrite) -> list[Value]:
    pairs = zip(_BOUND_OPS, affine.get_for_bounds(op), strict=True)
    bounds = [_reduce_values(out, op_name, _expand_map(op, out, *bound)) for op_name, bound in pairs]
    step = out.add_constant(get_affine_step(op))
    return _move_regions(op, out, "scf.for", [*bounds, step, *get_init_values(op)]).results


def _lower_if(op: Operation, out: Rewrite) -> list[Value]:
    condition = op.get_prop("condition", IntegerSet)
    map = AffineMap(condition.dims, condition.symbols, tuple(expr for expr, _ in condition.constraints))
    values, zero = _expand_map(op, out, map, op.operands), out.add_constant(0)
    pairs = zip(values, condition.constraints, strict=True)
    comparisons = [out.add_cmpi("eq" if is_equality else "sge", value, zero) for value, (_, is_equality) in pairs]
    predicate = reduce(partial(out.arith, "andi"), comparisons) if comparisons else out.add_constant(1, I1)
    return _move_regions(op, out, "scf.if", [predicate]).results


def _lower_parallel(op: Operation, out: Rewrite) -> list[Value]:
    if not op.body.args:
        raise PassDeclinedError(op, "has no dimensions, but scf.parallel requires at least one")
    lower, upper = (
        [_reduce_values(out, op_name, _expand_map(op, out, *bound)) for bound in bounds]
        for op_name, bounds in zip(_BOUND_OPS, affine.get_parallel_bounds(op), strict=True)
    )
    steps, identities, regions = [], [], []
    for step in _read_integers(op, "steps"):
        if step <= 0:
            raise PassDeclinedError(op, f"has the step {step}, which is not positive")
        steps.append(out.add_constant(step))
    for kind, result in zip(_read_integers(op, "reductions"), op.results, strict=True):
        reduction, type = _REDUCTIONS.get(at(ATOMIC_KINDS, kind)), result.type
        expected_type = FloatType if reduction and reduction[0].endswith("f") else IntegerType
        if reduction is None or not isinstance(type, expected_type) or not is_foldable(type):
            raise PassDeclinedError(op, f"has a reduction of {type} with no known identity")
        identities.append(out.add_constant(reduction[1](type.width), type))
        block, body = Block([type, type]), Rewrite()
        body.add_op(Operation("scf.reduce.return", [body.arith(reduction[0], *block.args)]))
        block.set_ops(body.ops)
        regions.append(Region([block]))
    lowered = _move_regions(op, out, "scf.parallel", [])
    set_segments(lowered, lower, upper, steps, identities)
    lowered.body.append(Operation("scf.reduce", lowered.body.ops.pop().operands, regions=regions))
    return lowered.results


def _read_integers(op: Operation, prop: str) -> list[Int64]:
    return [Int64(to_signed(number, 64)) for number in get_integers(op.props[prop])]


_LOWERINGS: dict[str, Callable[[Operation, Rewrite], list[Value]]] = {
    **dict.fromkeys(("affine.apply", "affine.min", "affine.max"), _lower_map),
    **dict.fromkeys(_ACCESS_OPS, _lower_access),
    "affine.for": _lower_for,
    "affine.if": _lower_if,
    "affine.parallel": _lower_parallel,
}
